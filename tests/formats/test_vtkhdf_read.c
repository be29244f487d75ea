#include "formats/scratch.h"

#include "formats/vtkhdf.h"
#include "formats/vtkhdf_read.h"

enum { STRIDE = 3, MOST_READ = 12 };

static const int64_t corner[3] = {30, 6, 9};

/* Exact in a float, and different for any two points that a mistake would confuse. */
static float value_at(int array, const int64_t point[3])
{
    const int64_t sum = point[0] + 1009 * point[1] + 100003 * point[2];
    return (float)(sum % (array == 0 ? 16777213 : 251));
}

static tela_status give(void *user, int array, tela_box box, float *values, tela_error *error)
{
    (void)user;
    (void)error;
    int64_t at[3];
    for (at[2] = box.from[2]; at[2] < box.to[2]; at[2]++)
        for (at[1] = box.from[1]; at[1] < box.to[1]; at[1]++)
            for (at[0] = box.from[0]; at[0] < box.to[0]; at[0]++) *values++ = value_at(array, at);
    return TELA_OK;
}

static void write_snapshot(const int64_t size[3], int version)
{
    static const char *const codes[] = {"none", NULL};
    static const tela_vtkhdf_array arrays[] = {{"amount", "", ""}, {"kind", "", "", codes}};
    json_int_t to[3];
    for (int axis = 0; axis < 3; axis++) to[axis] = corner[axis] + (size[axis] - 1) * STRIDE + 1;
    json_t *notes =
        json_pack("{si si s[iii] s[III]}", "format_version", version, "stride", STRIDE, "from",
                  (int)corner[0], (int)corner[1], (int)corner[2], "to", to[0], to[1], to[2]);
    const tela_vtkhdf_image image = {{size[0], size[1], size[2]},
                                     .spacing = 1,
                                     .arrays = arrays,
                                     .array_count = 2,
                                     .notes = notes,
                                     .read = give};
    assert_ok(tela_vtkhdf_write("a.hdf", &image, &error));
    json_decref(notes);
}

static void check_reading(tela_vtkhdf *file, const int64_t size[3], int array, tela_box box,
                          int64_t stride)
{
    float values[MOST_READ * MOST_READ * MOST_READ];
    const float *next = values;
    assert_ok(tela_vtkhdf_read(file, array ? "kind" : "amount", box, stride, values, &error));
    int64_t at[3], nearest[3];
    for (at[2] = box.from[2]; at[2] < box.to[2]; at[2] += stride) {
        for (at[1] = box.from[1]; at[1] < box.to[1]; at[1] += stride) {
            for (at[0] = box.from[0]; at[0] < box.to[0]; at[0] += stride) {
                for (int axis = 0; axis < 3; axis++) {
                    const double place = round((double)(at[axis] - corner[axis]) / STRIDE);
                    nearest[axis] = (int64_t)fmin(fmax(place, 0), (double)size[axis] - 1);
                }
                assert_near(*next++, value_at(array, nearest), 0);
            }
        }
    }
}

static void points_come_from_the_nearest_stored_one(void **state)
{
    (void)state;
    /* A sheet and a block, each of two chunks. The smaller cache holds one chunk at a time. */
    static const int64_t sizes[][3] = {{1100, 1001, 1}, {100, 110, 101}};
    for (int i = 0; i < 2 * TELA_COUNT(sizes); i++) {
        const int64_t *size = sizes[i / 2];
        if (i % 2 == 0) write_snapshot(size, 1);
        tela_vtkhdf *file = NULL;
        assert_ok(tela_vtkhdf_open("a.hdf", 1, i % 2 ? 1 : SIZE_MAX, &file, &error));
        tela_box beyond = tela_vtkhdf_box(file), middle;
        for (int axis = 0; axis < 3; axis++) {
            assert_int_equal(beyond.from[axis], corner[axis]);
            middle.from[axis] = (beyond.from[axis] + beyond.to[axis] - MOST_READ) / 2;
            middle.to[axis] = middle.from[axis] + MOST_READ;
            beyond.from[axis] -= 5;
            beyond.to[axis] += 50;
        }
        for (int array = 0; array < 2; array++) {
            check_reading(file, size, array, middle, 1);
            check_reading(file, size, array, beyond, size[2] > 1 ? 37 : 307);
        }
        tela_vtkhdf_close(file);
    }
}

static void a_missing_array_is_zeros(void **state)
{
    (void)state;
    write_snapshot((int64_t[]){4, 4, 4}, 1);
    tela_vtkhdf *file = NULL;
    assert_ok(tela_vtkhdf_open("a.hdf", 1, SIZE_MAX, &file, &error));
    assert_true(tela_vtkhdf_has(file, "kind") && !tela_vtkhdf_has(file, "other"));
    float values[3] = {1, 1, 1};
    assert_ok(tela_vtkhdf_read(file, "other", (tela_box){.to = {4, 1, 1}}, 2, values, &error));
    assert_true(values[0] == 0 && values[1] == 0 && values[2] == 1);
    tela_vtkhdf_close(file);
}

static void other_files_are_refused(void **state)
{
    (void)state;
    tela_vtkhdf *file = NULL;
    assert_fails(tela_vtkhdf_open("a.hdf", 1, 0, &file, &error), TELA_IO, "No such file");
    write_snapshot((int64_t[]){4, 4, 4}, 2);
    assert_fails(tela_vtkhdf_open("a.hdf", 1, 0, &file, &error), TELA_BAD_INPUT, "a newer Tela");
    assert_int_equal(truncate("a.hdf", 1000), 0);
    assert_fails(tela_vtkhdf_open("a.hdf", 2, 0, &file, &error), TELA_BAD_INPUT, "is damaged");
    assert_null(file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(points_come_from_the_nearest_stored_one),
                                       scratch_test(a_missing_array_is_zeros),
                                       scratch_test(other_files_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
