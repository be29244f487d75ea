/* Ranks that share a seeded random world get what each of them gets alone. */
#include "models/wound/random_worlds.h"
#include "ranks.h"

/* Neutrophils leap further than a box is wide. Then they go just under a tile, so that rivals come
 * from two strips away. */
static const char long_moves[] = "- {at: 20 h, set: {cells.neutrophils.motility: 0.05 mm^2/h}}\n"
                                 "- {at: 24 h, set: {cells.neutrophils.motility: 6800 um^2/h}}\n"
                                 "- {at: 24 h, set: {cells.neutrophils.speed: 0 um/h}}\n";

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
            assert_same_state(alone, shared);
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
