/* Properties of whole simulations, over seeded random worlds: the tiles give what a plain dense
 * grid does, the series counts what the fields hold, and neither the device nor the threads change
 * a bit. */
#include "models/lung/names.h"
#include "models/lung/random_worlds.h"

static double mean_of_block(const float *levels, const int64_t size[3], int64_t voxel)
{
    const int64_t at[3] = {voxel % size[0], voxel / size[0] % size[1], voxel / size[0] / size[1]};
    double sum = 0, count = 0;
    for (int way = 0; way < 27; way++) {
        const int64_t x = at[0] + way % 3 - 1, y = at[1] + way / 3 % 3 - 1, z = at[2] + way / 9 - 1;
        if (x < 0 || y < 0 || z < 0 || x >= size[0] || y >= size[1] || z >= size[2]) continue;
        sum += levels[x + size[0] * (y + size[1] * z)];
        count++;
    }
    return sum / count;
}

static void tiles_step_a_field_as_a_dense_grid_does(void **unused)
{
    (void)unused;
    for (int world = 0; world < 6; world++) {
        tela_sim *sim = create_world(world, 0, one_thread);
        const tela_box grid = tela_sim_lattice(sim);
        for (int round = 0; round < 20; round++) {
            size_t count = 0;
            float *before = read_all(sim, "virions", 1, &count);
            assert_ok(tela_sim_step(sim, 1, &error));
            float *after = read_all(sim, "virions", 1, &count);
            for (size_t i = 0; i < count; i++) {
                const double level = (1 - clearance) *
                                     ((1 - virus_diffusion) * before[i] +
                                      virus_diffusion * mean_of_block(before, grid.to, (int64_t)i));
                if (fabs(level / virus_floor - 1) > 1e-5)
                    assert_near(after[i], level < virus_floor ? 0 : level, 1e-6 * level);
            }
            free(before);
            free(after);
            assert_ok(tela_sim_step(sim, round, &error));
        }
        tela_sim_destroy(sim);
    }
}

static void assert_fields_match_series(tela_sim *sim)
{
    static const char *const states[] = {"healthy", "incubating", "expressing", "apoptotic",
                                         "dead"};
    size_t count = 0;
    float *cells = read_all(sim, "cell_state", 1, &count),
          *t_cells = read_all(sim, "t_cells", 1, &count);
    float *virions = read_all(sim, "virions", 1, &count),
          *chemokine = read_all(sim, "chemokine", 1, &count);
    double by_state[CELL_STATES] = {0}, sums[4] = {0};
    for (size_t i = 0; i < count; i++) {
        by_state[(int)cells[i]]++;
        sums[0] += virions[i];
        sums[1] += chemokine[i];
        sums[2] += t_cells[i]; /* two on one voxel would count once */
        sums[3] += chemokine[i] > 0 || cells[i] > HEALTHY;
    }
    for (int state = HEALTHY; state < CELL_STATES; state++)
        assert_near(latest(sim, states[state - HEALTHY]), by_state[state], 0);
    assert_near(latest(sim, "virions"), sums[0], 1e-6 * sums[0]);
    assert_near(latest(sim, "chemokine"), sums[1], 1e-6 * sums[1]);
    assert_near(latest(sim, "t_cells_tissue"), sums[2], 0);
    assert_near(latest(sim, "affected_voxels"), sums[3], 0);
    free(cells);
    free(t_cells);
    free(virions);
    free(chemokine);
}

static void the_series_counts_what_the_fields_hold(void **unused)
{
    (void)unused;
    double apoptotic = 0;
    for (int world = 0; world < WORLDS; world++) {
        tela_sim *sim = create_world(world, 0.03, one_thread);
        for (int step = 0; step < STEPS; step += 50) {
            assert_fields_match_series(sim);
            assert_ok(tela_sim_step(sim, 50, &error));
            apoptotic += latest(sim, "apoptotic");
        }
        tela_sim_destroy(sim);
    }
    assert_true(apoptotic > 1000);
}

static void assert_same_run(int world, tela_options options)
{
    tela_sim *usual = create_world(world, 0.03, one_thread),
             *other = create_world(world, 0.03, options);
    for (int step = 0; step < STEPS; step += 100) {
        assert_ok(tela_sim_step(usual, 100, &error));
        assert_ok(tela_sim_step(other, 100, &error));
        assert_same_state(usual, other);
    }
    tela_sim_destroy(usual);
    tela_sim_destroy(other);
}

static void threads_and_vectors_change_nothing(void **unused)
{
    (void)unused;
    for (int world = 0; world < WORLDS; world++)
        assert_same_run(world, (tela_options){.device = TELA_DEVICE_CPU,
                                              .threads = 2 + world % 3,
                                              .simd = (tela_simd)(world % 4),
                                              .keep_threads = true});
}

static void stepping_lesions_apart_changes_nothing(void **options)
{
    tela_device_close(open_or_skip(*options));
    tela_sim *apart = create_lesions(on_cpu),
             *together = create_lesions(*(const tela_options *)*options);
    assert_ok(tela_sim_step(apart, 300, &error));
    while (tela_sim_steps_left(together) > 0) assert_ok(tela_sim_step(together, 1, &error));
    assert_true(latest(apart, "t_cells_tissue") > 1000);
    assert_same_state(apart, together);
    tela_sim_destroy(apart);
    tela_sim_destroy(together);
}

static void a_gpu_gives_the_same_bits(void **unused)
{
    (void)unused;
    tela_device_close(open_or_skip(&on_gpu));
    for (int world = 0; world < 4 * WORLDS; world++) assert_same_run(world, on_gpu);
}

static void snapshots_are_whole_once_t_cells_have_arrived_anywhere(void **unused)
{
    (void)unused;
    tela_sim *sim = create_from("{model: lung, tissue.size: [2 mm, 2 mm], events: ["
                                "{at: 3 min, set: {chemokine.floor: 0}},"
                                "{at: 5 min, set: {chemokine.floor: 1e-6}}]}",
                                one_thread);
    const tela_box grid = tela_sim_lattice(sim);
    tela_box extent;
    assert_ok(tela_sim_step(sim, 2, &error));
    assert_ok(tela_sim_extent(sim, &extent, &error));
    assert_in_range(extent.to[0] - extent.from[0], 1, 64);
    assert_ok(tela_sim_step(sim, 200, &error));
    assert_ok(tela_sim_extent(sim, &extent, &error));
    assert_memory_equal(&extent, &grid, sizeof grid);
    tela_sim_destroy(sim);
}

/* With no floor the virus spreads a voxel in every step, which is as far as tiles are asked for. */
static void a_gpu_that_steps_ahead_gives_the_same_bits(void **unused)
{
    (void)unused;
    tela_device_close(open_or_skip(&on_gpu));
    const char *const worlds[] = {LESIONS,
                                  LESIONS "virus.floor: 0\nt_cells.follow_gradient: true\n"};
    for (int world = 0; world < TELA_COUNT(worlds); world++) {
        tela_sim *usual = create_from(worlds[world], on_cpu),
                 *ahead = create_from(worlds[world], on_gpu);
        for (int steps = 13; tela_sim_steps_left(usual) > 0; steps += 29) {
            assert_ok(tela_sim_step(usual, steps, &error));
            assert_ok(tela_sim_step(ahead, steps, &error));
            assert_same_state(usual, ahead);
        }
        tela_sim_destroy(usual);
        tela_sim_destroy(ahead);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tiles_step_a_field_as_a_dense_grid_does),
        cmocka_unit_test(the_series_counts_what_the_fields_hold),
        cmocka_unit_test(threads_and_vectors_change_nothing),
        ON_EACH_DEVICE(stepping_lesions_apart_changes_nothing),
        cmocka_unit_test(snapshots_are_whole_once_t_cells_have_arrived_anywhere),
        cmocka_unit_test(a_gpu_gives_the_same_bits),
        cmocka_unit_test(a_gpu_that_steps_ahead_gives_the_same_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
