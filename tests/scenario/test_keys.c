/* Keys that are unknown or given twice, and finding the model. */
#include "fixture.h"
#include "scenario/spelling.h"

static void an_unknown_key_suggests_the_nearest(void **state)
{
    (void)state;
    static const refusal rows[] = {
        {"world:\n  shaer: 1",
         "a.yaml:3: unknown key \"world.shaer\"; did you mean \"world.share\"?"},
        {"Duration: 1 d", "a.yaml:2: unknown key \"Duration\"; did you mean \"duration\"?"},
        {"cell.fast.speed: 0",
         "a.yaml:2: unknown key \"cell.fast.speed\"; did you mean \"cells.fast.speed\"?"},
        {"world:\nlayers: 2", "a.yaml:3: unknown key \"layers\"; did you mean \"world.layers\"?"},
        {"world:\n  seed: 2", "a.yaml:3: unknown key \"world.seed\"; did you mean \"seed\"?"},
        {"regions: [{presure: 0}]",
         "a.yaml:2: unknown key \"regions.0.presure\"; did you mean \"regions.0.pressure\"?"},
        {"seed.x: 2", "a.yaml:2: unknown key \"seed.x\"; did you mean \"seed\"?"},
        {"cells: {fast: {zzz: 1}}",
         "a.yaml:2: unknown key \"cells.fast.zzz\"; the keys here are speed, decay, life"},
        {"world: {share:1}",
         "a.yaml:2: unknown key \"world.share:1\"; put a colon and a space after the key"}};
    assert_refusals(rows);
}

static void a_key_given_twice_is_refused_however_it_is_spelled(void **state)
{
    (void)state;
    static const refusal rows[] = {
        {"seed: 1\nseed: 1", "a.yaml:3: \"seed\" is given twice, first on line 2; keep one"},
        {"world: {}\nseed: 1\nworld: {}", "a.yaml:4: \"world\" is given twice, first on line 2"},
        {"world: {share: 0, share: 1}", "a.yaml:2: \"share\" is given twice; keep one"},
        {"world.share: 0\nworld:\n  share: 1",
         "a.yaml:4: \"world.share\" is given twice, first on line 2"},
        {"world.size: [1 m, 1 m]\nworld.size.0: 2 m", "a.yaml:3: \"world.size\" is given twice"},
        {"probes: {a: [0]}\nprobes.a: [0]", "a.yaml:3: \"probes.a\" is given twice"},
        {"events: [{at: 0, set: {world.share: 0, world: {share: 1}}}]",
         "a.yaml:2: \"events.0.set.world.share\" is given twice"}};
    assert_refusals(rows);
}

static void edit_distances_are_the_textbook_ones(void **state)
{
    (void)state;
    assert_int_equal(tela_edit_distance("kitten", "sitting"), 3);
    assert_int_equal(tela_edit_distance("intention", "execution"), 5);
    assert_int_equal(tela_edit_distance("", "abc"), 3);
    assert_int_equal(tela_edit_distance("center", "centre"), 1);
    assert_int_equal(tela_edit_distance("Half-Life", "half_life"), 0);
}

static tela_status find_model(const char *yaml, const char *override, int *index, tela_error *cause)
{
    tela_scenario *scenario = NULL;
    assert_ok(tela_scenario_parse(yaml, "a.yaml", &scenario, &error));
    if (override) assert_ok(tela_scenario_set(scenario, "model", override, &error));
    const tela_status status = tela_scenario_model(scenario, SETS("toy", "wound"), index, cause);
    tela_scenario_destroy(scenario);
    return status;
}

static void the_model_is_the_one_required_key(void **state)
{
    (void)state;
    int index = -1;
    assert_ok(find_model("model: wound", NULL, &index, &error));
    assert_int_equal(index, 1);
    assert_ok(find_model("model: wound", "toy", &index, &error));
    assert_int_equal(index, 0);
    assert_fails(find_model("seed: 1", NULL, &index, &error), TELA_BAD_INPUT,
                 "a.yaml: the key \"model\" is missing; add a line \"model: NAME\", where NAME is "
                 "toy or wound");
    assert_fails(find_model("modle: toy", NULL, &index, &error), TELA_BAD_INPUT,
                 "a.yaml:1: unknown key \"modle\"; did you mean \"model\"?");
    assert_fails(find_model("model: WOUND", NULL, &index, &error), TELA_BAD_INPUT,
                 "a.yaml:1: model: \"WOUND\" is not a known model; did you mean \"wound\"?");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unknown_key_suggests_the_nearest),
        cmocka_unit_test(a_key_given_twice_is_refused_however_it_is_spelled),
        cmocka_unit_test(edit_distances_are_the_textbook_ones),
        cmocka_unit_test(the_model_is_the_one_required_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
