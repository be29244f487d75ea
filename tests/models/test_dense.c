/* The ready-made hooks with more than one field, and the hash that comes from their records. */
#include "check.h"
#include "models/defaults.h"
#include "models/dense.h"

enum { FIELDS = 2, SIDE = 12, POINTS = SIDE * SIDE * SIDE }; /* more than a batch of records */

static const tela_model model = {.tables = tela_dense_tables, .save = tela_dense_save};
static const tela_config config;
static const tela_partition partition = {.lattice = {.to = {SIDE, SIDE, SIDE}}};
static const tela_shape all = {TELA_SHAPE_BOX, .to = {{SIDE, SIDE, SIDE}, 3}},
                        corner = {TELA_SHAPE_BOX, .to = {{1, 2, 3}, 3}};

static int open_device(void **device)
{
    return tela_device_open(&(tela_options){TELA_DEVICE_CPU}, (tela_device **)device, NULL);
}

static int close_device(void **device)
{
    tela_device_close(*device);
    return 0;
}

static tela_dense *filled(tela_device *device, int field, const tela_shape *shape)
{
    void *dense = NULL;
    const tela_context context = {&config, device, &partition};
    assert_ok(tela_dense_create(&context, FIELDS, &dense, &error));
    tela_dense_fill(dense, field, shape, 1, 0.5F);
    return dense;
}

static uint64_t hash_of(tela_dense *dense)
{
    uint64_t hash = 0;
    assert_ok(tela_model_hash(&model, dense, 0, &hash, &error));
    return hash;
}

static tela_status copy(tela_dense *to, tela_dense *from)
{
    return tela_dense_load(to, (tela_moment){7}, (tela_source){tela_dense_save, from}, NULL);
}

static void a_load_replaces_every_field(void **device)
{
    tela_dense *from = filled(*device, 1, &all), *to = filled(*device, 0, &corner);
    assert_int_equal(copy(to, from), TELA_OK);
    assert_int_equal(to->steps, 7);
    for (int i = 0; i < FIELDS * POINTS; i++) assert_true(to->now[i] == (i < POINTS ? 0 : 0.5F));
    assert_true(hash_of(to) == hash_of(from));
}

static void a_load_refuses_what_no_run_saves(void **device)
{
    tela_dense *from = filled(*device, 1, &corner), *to = filled(*device, 0, &corner);
    to->fields = 1;
    assert_int_equal(copy(to, from), TELA_BAD_INPUT);
    to->fields = FIELDS;
    from->now[0] = NAN;
    assert_int_equal(copy(to, from), TELA_BAD_INPUT);
}

static void the_hash_knows_fields_places_and_values(void **device)
{
    tela_dense *dense = filled(*device, 0, &corner);
    const uint64_t first = hash_of(dense);
    assert_true(hash_of(filled(*device, 1, &corner)) != first);
    dense->now[0] = 0.25F;
    assert_true(hash_of(dense) != first);
    dense->now[0] = 0;
    dense->now[1] = 0.5F;
    assert_true(hash_of(dense) != first);
}

static void a_reading_keeps_to_its_field_and_stride(void **device)
{
    static const float expected[] = {0.5F, 0, 0, 0, 0.5F, 0, 0, 0};
    float values[TELA_COUNT(expected)];
    const tela_box box = {.to = {3, 3, 3}};
    assert_int_equal(tela_dense_read_field(filled(*device, 1, &corner), 1, box, 2, values, NULL),
                     TELA_OK);
    assert_memory_equal(values, expected, sizeof expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_load_replaces_every_field),
                                       cmocka_unit_test(a_load_refuses_what_no_run_saves),
                                       cmocka_unit_test(the_hash_knows_fields_places_and_values),
                                       cmocka_unit_test(a_reading_keeps_to_its_field_and_stride)};
    return cmocka_run_group_tests(tests, open_device, close_device);
}
