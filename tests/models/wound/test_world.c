/* Properties of whole simulations, over seeded random worlds: what the series counts is what the
 * fields hold, and neither the device, the threads nor the shortcuts change a bit. */
#include <stdio.h>

#include "models/worlds.h"
#include "models/wound/names.h"

enum { WORLDS = 12, STEPS = 30 };

/* Small, crowded and hurried, so that every rule has its turn within a few steps. `more` adds
 * events. */
static tela_sim *create_world(int world, const char *more, tela_options options)
{
    char height[32] = "", text[2048];
    if (world % 3 != 0)
        (void)snprintf(height, sizeof height, ", %.0f um", pick(world, 0, 150, 600));
    const int length = snprintf(
        text, sizeof text,
        "model: wound\nseed: %d\nduration: %d h\nstep: 1 h\n"
        "tissue: {size: [%.0f um, %.0f um%s], capillaries: {spacing: %.0f um, radius: 20 um}}\n"
        "wound: {size: [0.2 mm, 0.4 mm, 0.3 mm], severity: %.2f}\n"
        "chemicals: {il8: {diffusivity: %.0f um^2/min}}\n"
        "treatment: {voice: speech}\nmatrix: {lysis: {rate: 0.1 /h, mmp8: %.0f pg/mL}}\n"
        "cells: {reach: %.0f um, neutrophils: {density: %.0f /mm^3, active_life: [2 h, 9 h]},\n"
        "  fibroblasts: {motility: %.0f um^2/h, division: 0.2 /h, divides_after: 2 h,\n"
        "    builds_after: [3 h, 6 h], stand_down: 0.5 /h}}\n"
        "events:\n- {at: 9 h, injure: {sphere: {centre: [0.2 mm, 0.1 mm, 0.1 mm], radius: 90 "
        "um}}}\n"
        "- {at: 15 h, set: {treatment.voice: resonant, cells.neutrophils.speed: 300 um/h}}\n%s",
        world, STEPS, pick(world, 1, 250, 900), pick(world, 2, 400, 1500), height,
        pick(world, 3, 90, 200), pick(world, 4, 0.3, 1),
        world % 4 == 0 ? pick(world, 5, 0, 100) : 900, pick(world, 6, 20, 400),
        pick(world, 7, 10, 200), pick(world, 8, 3000, 60000), pick(world, 9, 10, 3000), more);
    assert_in_range(length, 1, sizeof text - 1);
    return create_from(text, options);
}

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

/* Fibroblasts that may ever jump far are all listed, even if that time never comes. */
static void keeping_cells_as_bits_changes_nothing(void **unused)
{
    (void)unused;
    for (int world = 0; world < WORLDS; world += 2)
        assert_same_run(world, "- {at: 99 d, set: {cells.fibroblasts.motility: 1000 cm^2/h}}",
                        one_thread);
}

static void a_gpu_gives_the_same_bits(void **unused)
{
    (void)unused;

    tela_device_close(open_or_skip(&on_gpu));
    for (int world = 0; world < 4 * WORLDS; world++)
        assert_same_run(
            world,
            world % 5 == 4 ? "- {at: 99 d, set: {cells.fibroblasts.motility: 1000 cm^2/h}}" : "",
            on_gpu);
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
