/* Stamping and sorting spheres, against the plainest way to get the same answer. */
#include <stdlib.h>

#include "core/hash.h"
#include "core/random.h"
#include "devices.h"
#include "space/claims.h"
#include "space/crowd.h"
#include "space/reading.h"
#include "space/stamp.h"

enum { SPHERES = 60, EMPTY = -1 };

static const tela_frame frame = {{1024, 1024, 1024}, 2};

/* The first is a giant, and the last two coincide. */
static void scatter(tela_quad *places, float *numbers)
{
    for (int i = 0; i < SPHERES; i++) {
        const tela_draw draw = tela_random((tela_rng){5, 0}, (uint64_t)i, 0);
        for (int axis = 0; axis < 3; axis++)
            places[i].at[axis] = 80 * tela_unit(draw.word[axis]) - 40;
        places[i].at[TELA_RADIUS] = i == 0 ? 70 : 1 + 9 * tela_unit(draw.word[3]);
        numbers[i] = (float)i;
    }
    places[SPHERES - 1] = places[SPHERES - 2];
}

static int deepest_at(const tela_quad *places, tela_point point)
{
    const int at[3] = {point.x, point.y, point.z};
    int best = EMPTY;
    float least = 1;
    for (int i = 0; i < SPHERES; i++) {
        float d[3];
        for (int axis = 0; axis < 3; axis++)
            d[axis] = ((float)at[axis] - 511.5F) * 2 - places[i].at[axis];
        const float reach = TELA_CLAIM_REACH * places[i].at[TELA_RADIUS],
                    share = (d[0] * d[0] + (d[1] * d[1] + d[2] * d[2])) / (reach * reach);
        if (share < 1 && share <= least) least = share, best = i;
    }
    return best;
}

static void each_point_has_the_sphere_that_it_lies_deepest_in(void **state)
{
    static const struct {
        tela_box box;
        int stride, gap; /* the second between the points that are checked */
    } windows[] = {{{{480, 490, 500}, {540, 530, 520}}, 1, 1},
                   {{{1, 2, 3}, {1024, 1024, 1024}}, 23, 1},
                   {{{512, 512, 512}, {513, 513, 513}}, 1, 1},
                   {{{0, 0, 0}, {9, 9, 9}}, 2, 1},
                   {{{412, 412, 470}, {612, 612, 550}}, 1, 37}}; /* of two slabs */
    tela_device *device = open_or_skip(*state);
    tela_quad places[SPHERES];
    float numbers[SPHERES];
    scatter(places, numbers);
    tela_sphere_field field = {frame, SPHERES, .empty = EMPTY};
    assert_int_equal(
        tela_device_store(device, (void *)&field.places, places, sizeof places, "places", NULL),
        TELA_OK);
    assert_int_equal(
        tela_device_store(device, (void *)&field.values, numbers, sizeof numbers, "values", NULL),
        TELA_OK);
    for (int i = 0; i < TELA_COUNT(windows); i++) {
        const tela_window_view view = tela_view_of(windows[i].box, windows[i].stride, NULL);
        const int64_t count = tela_span_points(&view.points);
        float *values = calloc((size_t)count + 1, sizeof *values);
        require(values, "no memory");
        assert_int_equal(
            tela_read_stamped(device, &field, windows[i].box, windows[i].stride, values, NULL),
            TELA_OK);
        for (int64_t at = 0; at < count; at += windows[i].gap)
            assert_int_equal((int)values[at], deepest_at(places, tela_view_point(&view, at)));
        free(values);
    }
    tela_device_close(device);
}

/* Ids that are scattered, that differ only in their low bytes, and that repeat. */
static void sights_are_sorted_with_their_values(void **unused)
{
    (void)unused;
    static const uint64_t masks[] = {UINT64_MAX, 0xfffff, 3};
    tela_device *device = open_or_skip(&on_cpu);
    const tela_sights sights = {1U << 4, 70000, calloc(70000, (size_t)tela_sight_bytes(1U << 4))};
    require(sights.records, "no memory");
    for (int m = 0; m < TELA_COUNT(masks); m++) {
        for (int64_t i = 0; i < sights.count; i++) {
            const uint64_t id = tela_hash(0, (uint64_t)i) & masks[m];
            memcpy(tela_sight_at(&sights, i)->id, &id, sizeof id);
            *tela_sight_value(&sights, i, 4) = (float)i;
        }
        tela_sort_sights(device, &sights);
        uint64_t last = 0, sum = 0;
        for (int64_t i = 0; i < sights.count; i++) {
            const uint64_t id = tela_sight_id(tela_sight_at(&sights, i)),
                           number = (uint64_t)*tela_sight_value(&sights, i, 4);
            assert_true(id >= last && id == (tela_hash(0, number) & masks[m]));
            last = id, sum += number;
        }
        assert_int_equal(sum, sights.count * (sights.count - 1) / 2);
    }
    tela_device_close(device);
    free(sights.records);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EACH_DEVICE(each_point_has_the_sphere_that_it_lies_deepest_in),
        cmocka_unit_test(sights_are_sorted_with_their_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
