/* Boxes cover the lattice once, and follow the work. */
#include "check.h"
#include "core/random.h"
#include "space/partition.h"

/* One process plays them all: it holds every load, so it needs no sums. */
static tela_comm as_ranks(int ranks)
{
    return (tela_comm){.ranks = ranks};
}

static int pick(int trial, uint64_t what, int count)
{
    return (int)(tela_random((tela_rng){4, 0}, what, (uint32_t)trial).word[0] % (uint32_t)count);
}

static tela_partition fitted(int ranks, tela_span lattice, tela_sharing sharing, tela_loads *loads)
{
    tela_comm comm = as_ranks(ranks);
    tela_partition partition;
    assert_ok(tela_partition_create(&comm, lattice, sharing, &partition, &error));
    assert_ok(tela_partition_fit(&partition, &comm, loads, &error));
    return partition;
}

static void add_load(tela_loads *loads, tela_point at, int work)
{
    const tela_load load = {at, work};
    assert_ok(TELA_APPEND(loads, load, "loads", &error));
}

static void assert_covers_once(const tela_partition *partition)
{
    int64_t points = 0;
    for (int rank = 0; rank < partition->ranks; rank++) {
        const tela_span *box = &partition->boxes[rank];
        points += tela_span_points(box);
        for (int axis = 0; axis < 3; axis++) {
            const int grain = partition->sharing.grain[axis];
            assert_int_equal(grain > 0 ? box->from[axis] % grain : box->from[axis], 0);
        }
    }
    assert_int_equal(points, tela_span_points(&partition->lattice));
    for (int64_t i = 0; i < points; i++) {
        const tela_point point = tela_span_point(&partition->lattice, i);
        assert_true(
            tela_span_holds(&partition->boxes[tela_partition_owner(partition, point)], point));
    }
}

static void assert_interior_is_out_of_reach(tela_partition *partition, int reach)
{
    for (partition->rank = 0; partition->rank < partition->ranks; partition->rank++) {
        const tela_span interior = tela_partition_interior(partition, reach);
        for (int other = 0; other < partition->ranks; other++) {
            const tela_span shared =
                tela_span_overlap(interior, tela_partition_around(partition, other, reach));
            assert_int_equal(tela_span_points(&shared),
                             other == partition->rank ? tela_span_points(&interior) : 0);
        }
    }
}

static void every_point_has_one_owner(void **unused)
{
    (void)unused;
    for (int trial = 0; trial < 300; trial++) {
        tela_span lattice = {0};
        tela_sharing sharing = {.clearance = pick(trial, 6, 9)};
        for (int axis = 0; axis < 3; axis++) {
            lattice.to[axis] = 1 + pick(trial, axis, 30);
            sharing.grain[axis] = pick(trial, 3 + axis, 9);
        }
        tela_loads loads = {0};
        for (int i = pick(trial, 7, 20); i > 0; i--)
            add_load(
                &loads,
                tela_span_point(&lattice, pick(trial, 100 + i, (int)tela_span_points(&lattice))),
                pick(trial, 200 + i, 50));
        tela_partition partition = fitted(1 + pick(trial, 8, 17), lattice, sharing, &loads);
        assert_covers_once(&partition);
        assert_interior_is_out_of_reach(&partition, pick(trial, 9, 6));
        tela_partition_free(&partition);
        free(loads.at);
    }
}

static double fullest_over_mean(const tela_partition *partition, const tela_loads *loads)
{
    double work[64] = {0}, all = 0, fullest = 0;
    for (int64_t i = 0; i < loads->count; i++) {
        all += loads->at[i].work;
        fullest = fmax(fullest,
                       work[tela_partition_owner(partition, loads->at[i].at)] += loads->at[i].work);
    }
    return fullest / all * partition->ranks;
}

static void a_disc_in_a_corner_is_shared_evenly(void **unused)
{
    (void)unused;
    tela_loads loads = {0};
    for (int y = 0; y < 400; y++)
        for (int x = 0; x < 400; x++)
            if (hypot(x - 200, y - 200) < 200) add_load(&loads, (tela_point){x, y, 0}, 1);
    for (int ranks = 2; ranks <= 64; ranks += 1 + ranks / 4) {
        tela_partition partition =
            fitted(ranks, (tela_span){.to = {5000, 3000, 1}}, (tela_sharing){{1, 1, 1}}, &loads);
        assert_near(fullest_over_mean(&partition, &loads), 1, 0.05);
        tela_partition_free(&partition);
    }
    free(loads.at);
}

static void a_cut_takes_a_gap_that_is_nearly_even(void **unused)
{
    (void)unused;
    static const struct {
        int first_end, second_start, cut;
    } cases[] = {{510, 1510, 1010}, {800, 1800, 500}};
    for (int i = 0; i < TELA_COUNT(cases); i++) {
        tela_loads loads = {0};
        for (int x = 0; x < 2000; x++)
            if (x < cases[i].first_end || x >= cases[i].second_start)
                add_load(&loads, (tela_point){x, 0, 0}, 1);
        tela_partition partition =
            fitted(2, (tela_span){.to = {2000, 1, 1}}, (tela_sharing){{1, 0, 0}, 100}, &loads);
        assert_int_equal(partition.boxes[1].from[0], cases[i].cut);
        tela_partition_free(&partition);
        free(loads.at);
    }
}

static void a_load_outside_is_refused(void **unused)
{
    (void)unused;
    tela_loads loads = {0};
    tela_comm comm = as_ranks(2);
    tela_partition partition =
        fitted(2, (tela_span){.to = {9, 9, 9}}, (tela_sharing){{1, 1, 1}}, &loads);
    add_load(&loads, (tela_point){0, 9, 0}, 1);
    assert_fails(tela_partition_fit(&partition, &comm, &loads, &error), TELA_BAD_INPUT, "outside");
    tela_partition_free(&partition);
    free(loads.at);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_point_has_one_owner),
        cmocka_unit_test(a_disc_in_a_corner_is_shared_evenly),
        cmocka_unit_test(a_cut_takes_a_gap_that_is_nearly_even),
        cmocka_unit_test(a_load_outside_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
