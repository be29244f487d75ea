/* Ranks that share a seeded random world get what each of them gets alone. */
#include "models/wound/random_worlds.h"
#include "ranks.h"
#include "run/sim.h"

/* Neutrophils leap further than a box is wide. Then they go just under a tile, so that rivals come
 * from two strips away. */
static const char long_moves[] = "- {at: 20 h, set: {cells.neutrophils.motility: 0.05 mm^2/h}}\n"
                                 "- {at: 24 h, set: {cells.neutrophils.motility: 6800 um^2/h}}\n"
                                 "- {at: 24 h, set: {cells.neutrophils.speed: 0 um/h}}\n";

static void assert_same_as_alone(tela_sim *alone, tela_sim *shared)
{
    uint64_t hashes[2];
    assert_ok(tela_sim_hash(alone, &hashes[0], &error));
    assert_ok(tela_sim_hash(shared, &hashes[1], &error));
    assert_int_equal(hashes[0], hashes[1]);
    const tela_series_view first = tela_sim_series(alone), second = tela_sim_series(shared);
    assert_int_equal(first.rows, second.rows);
    assert_memory_equal(first.values, second.values,
                        (size_t)(first.rows * first.columns) * sizeof(double));
    tela_box extents[2];
    assert_ok(tela_sim_extent(alone, &extents[0], &error));
    assert_ok(tela_sim_extent(shared, &extents[1], &error));
    assert_memory_equal(&extents[0], &extents[1], sizeof *extents);
}

static void ranks_change_nothing(void **state)
{
    static const char *const events[] = {"", long_moves, FINER_GRID, ALL_LISTED};
    const tela_options options = *(const tela_options *)*state;
    tela_device_close(open_or_skip(&options));
    for (int world = 0; world < WORLDS / 2; world++) {
        const char *more = events[world % TELA_COUNT(events)];
        tela_sim *alone = create_world(world, more, one_thread),
                 *shared = create_world(world, more, shared_among_ranks(options));
        /* So the boxes move whenever that gains anything. */
        shared->partition.sharing.review_steps = 2;
        shared->partition.sharing.moving_steps = 0;
        for (int step = 0; step < STEPS; step += 10) {
            assert_ok(tela_sim_step(alone, 10, &error));
            assert_ok(tela_sim_step(shared, 10, &error));
            assert_same_as_alone(alone, shared);
        }
        tela_sim_destroy(alone);
        tela_sim_destroy(shared);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {ON_EACH_DEVICE(ranks_change_nothing)};
    return run_on_ranks(tests);
}
