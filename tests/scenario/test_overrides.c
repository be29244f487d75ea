/* --set KEY=VALUE */
#include "fixture.h"

static void assert_equivalent(const char *yaml, const char *const *sets, const char *outcome)
{
    tela_config *overridden = toy(yaml, sets);
    tela_config *typed = toy(outcome, NULL);
    assert_same_config(overridden, typed);
    assert_round_trip(overridden);
    tela_config_destroy(overridden);
    tela_config_destroy(typed);
}

static void the_last_override_beats_the_file(void **state)
{
    (void)state;
    tela_config *config = toy("seed: 2\ncells.fast.decay: 1 /h",
                              SETS("seed=3", " seed = 4", "cells.fast.speed=1mm/h"));
    assert_int_equal(config->seed, 4);
    assert_exactly(params_of(config)->cells.fast.speed, 1000);
    assert_exactly(params_of(config)->cells.fast.decay, 1);
    tela_config_destroy(config);
}

static void an_override_can_mend_a_file(void **state)
{
    (void)state;
    assert_equivalent("duration: 14", SETS("duration=14d"), "duration: 14 d");
}

static void an_index_changes_one_item(void **state)
{
    (void)state;
    assert_equivalent("", SETS("world.size.1=7mm"), "world.size: [1 mm, 7 mm, 3 mm]");
    assert_equivalent("world.size: [4 mm, 5 mm]", SETS("world.size.0=1um", "world.size.0=2um"),
                      "world.size: [2 um, 5 mm]");
    assert_equivalent("", SETS("cells.plain.life.0=2d", "cells.plain.life.1=3d"),
                      "cells.plain.life: [2 d, 3 d]");
    assert_equivalent("regions: [{name: a, pressure: 0}]", SETS("regions.0.pressure=1Pa"),
                      "regions: [{name: a, pressure: 1 Pa}]");
}

static void the_next_index_appends(void **state)
{
    (void)state;
    assert_equivalent("regions: [{pressure: 0}]", SETS("regions.1={pressure: 1 Pa}"),
                      "regions: [{pressure: 0}, {pressure: 1 Pa}]");
    assert_equivalent("", SETS("events.0.at=1d", "events.0.set.world.share=1"),
                      "events: [{at: 1 d, set: {world.share: 1}}]");
}

static void mappings_merge_and_lists_replace(void **state)
{
    (void)state;
    assert_equivalent("world: {share: 1, layers: 2}", SETS("world={layers: 5, size: [1mm,2mm]}"),
                      "world: {share: 1, layers: 5, size: [1 mm, 2 mm]}");
    assert_equivalent("regions: [{name: a, pressure: 0}, {pressure: 0}]",
                      SETS("regions=[{pressure: 1 Pa}]"), "regions: [{pressure: 1 Pa}]");
    assert_equivalent("events: [{at: 0, set: {world.share: 1}}]", SETS("events=[]"), "");
}

static void names_keep_their_dots_and_case(void **state)
{
    (void)state;
    assert_equivalent("inlets: {A: {pressure: 0}, A.1: {pressure: 0}}",
                      SETS("inlets.A.1.pressure=1Pa", "inlets.a.pressure=2Pa"),
                      "inlets: {A: {pressure: 0}, A.1: {pressure: 1 Pa}, a: {pressure: 2 Pa}}");
}

static void a_bad_override_is_quoted_in_place_of_a_line(void **state)
{
    (void)state;
    static const refusal rows[] = {
        {"", "--set world.shar=1: unknown key \"world.shar\"; did you mean \"world.share\"?",
         "world.shar=1"},
        {"duration: 1 d", "--set duration=3: duration: \"3\" has no unit", "duration=3"},
        {"", "--set world.size.0=1h: world.size: \"1h\" is in units of time", "world.size.0=1h"},
        {"", "--set world.size.3=1m: world.size: there is no item \"3\"; count from 0 to 2",
         "world.size.3=1m"},
        {"", "--set world.size.-1=1m: world.size: there is no item \"-1\"", "world.size.-1=1m"},
        {"",
         "--set world.origin.0=0: world.origin: there is no item \"0\", since it has none; give "
         "the whole list",
         "world.origin.0=0"},
        {"", "--set regions.1.name=a: regions: there is no item \"1.name\"", "regions.1.name=a"},
        {"", "--set world.size[0]=1m: unknown key \"world.size[0]\"; write an index after a dot",
         "world.size[0]=1m"},
        {"", "--set world.size=[1m: not valid YAML", "world.size=[1m"},
        {"", "--set =1: the key is missing; write KEY=VALUE", "=1"}};
    assert_refusals(rows);
}

/* As from a shell variable that was never set. */
static void an_empty_override_is_refused(void **state)
{
    (void)state;
    static const refusal rows[] = {{"", "--set seed=: seed: the value is missing", "seed="},
                                   {"",
                                    "--set cells.fast=: cells.fast: the value is missing; give one "
                                    "of its keys, such as \"speed\"",
                                    "cells.fast="}};
    assert_refusals(rows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_last_override_beats_the_file),
        cmocka_unit_test(an_override_can_mend_a_file),
        cmocka_unit_test(an_index_changes_one_item),
        cmocka_unit_test(the_next_index_appends),
        cmocka_unit_test(mappings_merge_and_lists_replace),
        cmocka_unit_test(names_keep_their_dots_and_case),
        cmocka_unit_test(a_bad_override_is_quoted_in_place_of_a_line),
        cmocka_unit_test(an_empty_override_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
