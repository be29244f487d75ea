/* Ranks that share a seeded random lung get what each of them gets alone. */
#include "models/lung/random_worlds.h"
#include "ranks.h"

static void assert_same_run(tela_sim *alone, tela_sim *shared, int steps_at_once)
{
    while (tela_sim_steps_left(alone) > 0) {
        assert_ok(tela_sim_step(alone, steps_at_once, &error));
        assert_ok(tela_sim_step(shared, steps_at_once, &error));
        assert_same_state(alone, shared);
    }
}

/* TELA_WORLDS asks for more of them. */
static void ranks_change_nothing(void **state)
{
    static const char *const more[] = {"", PROBES, EVENTS, EVENTS PROBES, ""};
    const tela_options options = *(const tela_options *)*state;
    tela_device_close(open_or_skip(&options));
    const char *asked = getenv("TELA_WORLDS");
    const int worlds = asked ? (int)strtol(asked, NULL, 10) : WORLDS / 2;
    int rebalances = 0;
    for (int world = 0; world < worlds; world++) {
        const lung_yaml yaml = write_world(world, 0.03, more[world % TELA_COUNT(more)]);
        tela_sim *alone = create_from(yaml.text, one_thread),
                 *shared = create_from(yaml.text, shared_among_ranks(options));
        /* So the boxes move whenever that gains anything. */
        shared->partition.sharing.review_steps = 37;
        shared->partition.sharing.moving_steps = 0;
        assert_same_run(alone, shared, 100);
        rebalances += shared->balance.rebalances;
        tela_sim_destroy(alone);
        tela_sim_destroy(shared);
    }
    assert_int_equal(rebalances > 0, launch.ranks > 1);
}

static void ranks_far_apart_seldom_meet(void **state)
{
    const tela_options options = *(const tela_options *)*state;
    tela_device_close(open_or_skip(&options));
    tela_sim *alone = create_lesions(one_thread),
             *shared = create_lesions(shared_among_ranks(options));
    assert_same_run(alone, shared, 150);
    assert_true(latest(shared, "t_cells_tissue") > 1000);
    if (launch.ranks == 2) assert_in_range(shared->balance.traffic.rounds / 2, 5, 30);
    tela_sim_destroy(alone);
    tela_sim_destroy(shared);
}

/* The ranks start out of touch, and then the virus, the chemokine and the T cells each cross. */
static void a_lesion_may_grow_into_another_box(void **state)
{
    const tela_options options = *(const tela_options *)*state;
    tela_device_close(open_or_skip(&options));
    const char *yaml = "model: lung\nduration: 500 min\noutput: {series: 7 min}\n"
                       "tissue: {size: [3.6 mm, 0.3 mm]}\n"
                       "infection: {foci: 0, sites: [{position: [0.6 mm, 0.1 mm]},\n"
                       "  {position: [3 mm, 0.1 mm]}]}\n"
                       "epithelium: {incubation: 1 min, expressing: 30 min}\n"
                       "virus: {infectivity: 1, production: 100, diffusion: 1}\n"
                       "t_cells: {generation: 1e10, delay: 30 min, tissue_life: 2 h}\n";
    tela_sim *alone = create_from(yaml, one_thread),
             *shared = create_from(yaml, shared_among_ranks(options));
    shared->partition.sharing.moving_steps = INT32_MAX;
    assert_ok(tela_sim_step(alone, 10, &error));
    assert_ok(tela_sim_step(shared, 10, &error));
    if (launch.ranks == 2) assert_int_equal(shared->balance.traffic.messages, 0);
    assert_same_run(alone, shared, 250);
    assert_near(latest(shared, "affected_voxels"), 720 * 60, 0);
    tela_sim_destroy(alone);
    tela_sim_destroy(shared);
}

static void a_bad_argument_on_one_rank_fails_on_all(void **unused)
{
    (void)unused;
    tela_sim *sim = create_world(1, 0.03, shared_among_ranks(on_cpu));
    const tela_box corner = {.to = {1, 1, 1}};
    float value = -1;
    assert_fails(
        tela_sim_read_field(sim, "virions", corner, 1, launch.rank == 0 ? NULL : &value, &error),
        TELA_BAD_INPUT, "values is NULL");
    assert_ok(tela_sim_read_field(sim, "cell_state", corner, 1, launch.rank == 0 ? &value : NULL,
                                  &error));
    assert_near(value, launch.rank == 0 ? 1 : -1, 0);
    tela_sim_destroy(sim);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EACH_DEVICE(ranks_change_nothing),
        ON_EACH_DEVICE(ranks_far_apart_seldom_meet),
        ON_EACH_DEVICE(a_lesion_may_grow_into_another_box),
        cmocka_unit_test(a_bad_argument_on_one_rank_fails_on_all),
    };
    return run_on_ranks(tests);
}
