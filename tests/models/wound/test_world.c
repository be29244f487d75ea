/* Properties of whole simulations, over seeded random worlds: what the series counts is what the
 * fields hold, and neither the device, the threads nor the shortcuts change a bit. */
#include "models/wound/names.h"
#include "models/wound/random_worlds.h"

static void assert_fields_match_series(tela_sim *sim)
{
    static const char *const all[] = {"neutrophils", "macrophages", "fibroblasts"};
    static const char *const active[] = {"active_neutrophils", "active_macrophages",
                                         "active_fibroblasts"};
    size_t count = 0;
    float *cells = read_all(sim, "cells", 1, &count), *tissue = read_all(sim, "tissue", 1, &count);
    float *damage = read_all(sim, "damage", 1, &count);
    int by_code[1 + 2 * KINDS] = {0}, damaged = 0;
    for (size_t i = 0; i < count; i++) {
        by_code[(int)cells[i]]++;
        damaged += (int)damage[i];
        require(tissue[i] != EPITHELIUM || cells[i] == 0, "a cell is in the epithelium");
        require(tissue[i] >= TISSUE || (cells[i] <= 2 * FIBROBLAST && damage[i] == 0),
                "a fibroblast or damage is outside the tissue");
    }
    /* Two cells on one patch would count once here. */
    for (int kind = 0; kind < KINDS; kind++) {
        assert_near(by_code[1 + 2 * kind] + by_code[2 + 2 * kind], latest(sim, all[kind]), 0);
        assert_near(by_code[2 + 2 * kind], latest(sim, active[kind]), 0);
    }
    assert_near(damaged * 0.015 * 0.015 * 0.015, latest(sim, "damaged_mm3"), 1e-12);
    free(cells);
    free(tissue);
    free(damage);
}

static void the_series_counts_what_the_fields_hold(void **unused)
{
    (void)unused;
    double divisions = 0;
    for (int world = 0; world < WORLDS; world++) {
        tela_sim *sim = create_world(world, "", one_thread);
        for (int step = 0; step < STEPS; step += 10) {
            assert_ok(tela_sim_step(sim, 10, &error));
            assert_fields_match_series(sim);
        }
        divisions += latest(sim, "divisions");
        tela_sim_destroy(sim);
    }
    assert_true(divisions > 1000);
}

static void assert_same_run(int world, const char *more, tela_options options)
{
    tela_sim *usual = create_world(world, "", one_thread),
             *other = create_world(world, more, options);
    assert_same_state(usual, other);
    assert_ok(tela_sim_step(usual, STEPS, &error));
    assert_ok(tela_sim_step(other, STEPS, &error));
    assert_same_state(usual, other);
    tela_sim_destroy(usual);
    tela_sim_destroy(other);
}

static void threads_and_vectors_change_nothing(void **unused)
{
    (void)unused;
    for (int world = 0; world < WORLDS; world++)
        assert_same_run(world, "",
                        (tela_options){.device = TELA_DEVICE_CPU,
                                       .threads = 2 + world % 3,
                                       .simd = (tela_simd)(world % 4),
                                       .keep_threads = true});
}

static void keeping_cells_as_bits_changes_nothing(void **unused)
{
    (void)unused;
    for (int world = 0; world < WORLDS; world += 2) assert_same_run(world, ALL_LISTED, one_thread);
}

static void a_gpu_gives_the_same_bits(void **unused)
{
    (void)unused;

    tela_device_close(open_or_skip(&on_gpu));
    for (int world = 0; world < 4 * WORLDS; world++)
        assert_same_run(world, world % 5 == 4 ? ALL_LISTED : "", on_gpu);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_series_counts_what_the_fields_hold),
        cmocka_unit_test(threads_and_vectors_change_nothing),
        cmocka_unit_test(keeping_cells_as_bits_changes_nothing),
        cmocka_unit_test(a_gpu_gives_the_same_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
