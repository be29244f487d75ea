/* Defaults, and the type and range of each kind of key. */
#include "fixture.h"

static void a_file_says_only_what_differs(void **state)
{
    (void)state;
    tela_config *config = toy("world:\n  share: 25 %\ncells:\n", NULL);
    const struct toy_world *world = &params_of(config)->world;
    assert_exactly(world->share, 0.25);
    assert_int_equal(config->seed, 1);
    assert_exactly(config->duration, 172800);
    assert_vector(world->size, 3, 1000, 2000, 3000);
    assert_int_equal(world->origin.count, 0);
    assert_int_equal(world->layers, 3);
    assert_int_equal(world->medium, MEDIUM_AIR);
    assert_int_equal(config->event_count + config->probes.count, 0);
    tela_config_destroy(config);
}

static void the_outermost_preset_wins_and_the_file_beats_it(void **state)
{
    (void)state;
    tela_config *config = toy("cells: {slow: {decay: 9 /h}}", NULL);
    const struct toy_cells *cells = &params_of(config)->cells;
    assert_exactly(cells->plain.speed, 60);
    assert_exactly(cells->plain.decay, 2);
    assert_exactly(cells->plain.life.high, 24);
    assert_exactly(cells->fast.speed, 600);
    assert_exactly(cells->fast.decay, 4);
    assert_exactly(cells->slow.speed, 6);
    assert_exactly(cells->slow.decay, 9);
    assert_exactly(cells->slow.life.low, 1);
    assert_exactly(cells->slow.life.high, 48);
    tela_config_destroy(config);
}

static void each_kind_of_key_is_stored_in_its_own_unit(void **state)
{
    (void)state;
    tela_config *config = toy("seed: 9223372036854775807\n"
                              "world: {size: [1 cm, 5 um], origin: [-1 mm, 0, 2 mm], share: 1,\n"
                              "        offset: -2 nm, layers: 1e1, medium: blood}\n"
                              "regions: [{pressure: 1 kPa}, {name: apex, pressure: 0}]\n"
                              "inlets: {LAD.2: {pressure: 10 dyn/cm^2}}\n",
                              NULL);
    const toy_params *params = params_of(config);
    assert_int_equal(config->seed, INT64_MAX);
    assert_vector(params->world.size, 2, 10000, 5, 0);
    assert_vector(params->world.origin, 3, -1000, 0, 2000);
    assert_exactly(params->world.share, 1);
    assert_exactly(params->world.offset, -0.002);
    assert_int_equal(params->world.layers, 10);
    assert_int_equal(params->world.medium, MEDIUM_BLOOD);

    const toy_inlet *regions = params->regions.items;
    assert_int_equal(params->regions.count, 2);
    assert_string_equal(regions[0].name, "unnamed");
    assert_exactly(regions[0].pressure, 1000);
    assert_string_equal(regions[1].name, "apex");
    assert_int_equal(params->inlets.count, 1);
    assert_string_equal(params->inlets.names[0], "LAD.2");
    assert_exactly(((const toy_inlet *)params->inlets.items)->pressure, 1);
    tela_config_destroy(config);
}

static void a_bad_value_gets_its_line_key_cause_and_an_example(void **state)
{
    (void)state;
    static const refusal rows[] = {
        {"duration: 14", "a.yaml:2: duration: \"14\" has no unit; expected a time, such as 2 d"},
        {"cells:\n  fast:\n    speed: 3 um", "a.yaml:4: cells.fast.speed: \"3 um\" is in units of "
                                             "length; expected a speed, such as 10 um/min"},
        {"world:\n  size:\n  - 1 mm\n  - 2 h",
         "a.yaml:5: world.size: \"2 h\" is in units of time; expected a length, such as 1 mm"},
        {"duration:", "a.yaml:2: duration: the value is missing; expected a time, such as 2 d"},
        {"duration: [1 d]", "a.yaml:2: duration: a list of 1 is not a number; expected a time"},
        {"duration: .inf", "a.yaml:2: duration: \".inf\" is not a number"},
        {"world.size: 1 mm", "a.yaml:2: world.size: cannot be \"1 mm\"; expected a list of 2 to 3 "
                             "in brackets, such as [1 mm, 2 mm, 3 mm]"},
        {"world.size: [1 m, 1 m, 1 m, 1 m]", "a.yaml:2: world.size: cannot be a list of 4"},
        {"world.origin: atuo",
         "a.yaml:2: world.origin: cannot be \"atuo\"; did you mean \"auto\"?"},
        {"world.medium: water",
         "a.yaml:2: world.medium: cannot be \"water\"; expected air or blood"},
        {"world.medium: Blood",
         "a.yaml:2: world.medium: cannot be \"Blood\"; did you mean \"blood\"?"},
        {"world: 3", "a.yaml:2: world: expected a section of \"key: value\" lines, not \"3\"; one "
                     "of its keys is \"size\""},
        {"regions:\n- name: a", "a.yaml:3: regions.0.pressure: the value is missing; expected a "
                                "pressure, such as 1 mmHg"}};
    assert_refusals(rows);
}

static void an_impossible_value_gets_the_limit_in_the_users_unit(void **state)
{
    (void)state;
    static const refusal rows[] = {
        {"duration: -1 d", "a.yaml:2: duration: must be zero or more, not \"-1 d\""},
        {"world.size: [1 mm, 0]", "a.yaml:2: world.size: must be above zero, not \"0\""},
        {"world.share: 1.001", "a.yaml:2: world.share: must be at most 1, not \"1.001\""},
        {"world.share: 101 %", "a.yaml:2: world.share: must be at most 100 %"},
        {"cells.fast.speed: 7 mm/h", "a.yaml:2: cells.fast.speed: must be at most 6 mm/h"},
        {"cells.fast.life: [2 d, 3 h]",
         "a.yaml:2: cells.fast.life: \"2 d\" is above \"3 h\"; write [low, high]"},
        {"world.layers: 2.5",
         "a.yaml:2: world.layers: cannot be \"2.5\"; expected a whole number, such as 3"},
        {"world.layers: 11", "a.yaml:2: world.layers: must be at most 10"},
        {"seed: -1", "a.yaml:2: seed: must be zero or more"},
        {"seed: 9223372036854775808", "a.yaml:2: seed: must be at most 9223372036854775807"},
        {"seed: 1e30", "a.yaml:2: seed: must be at most 9223372036854775807"}};
    assert_refusals(rows);
}

static void assert_blames(const tela_config *config, const char *key, const char *message)
{
    tela_error error;
    assert_int_equal(tela_config_fail(config, key, &error, "is %s", "odd"), TELA_BAD_INPUT);
    assert_string_equal(error.message, message);
}

static void a_models_own_refusal_points_to_where_the_value_came_from(void **state)
{
    (void)state;
    tela_config *config = toy("world:\n  size:\n  - 1 mm\n  - 2 mm\n", SETS("world.size.0=3mm"));
    assert_blames(config, "world.size.0", "--set world.size.0=3mm: world.size.0: is odd");
    assert_blames(config, "world.size.1", "a.yaml:5: world.size.1: is odd");
    assert_blames(config, "world.share", "a.yaml:2: world.share: is odd");
    assert_blames(config, "cells.fast.speed", "a.yaml: cells.fast.speed: is odd");
    tela_config_destroy(config);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_says_only_what_differs),
        cmocka_unit_test(the_outermost_preset_wins_and_the_file_beats_it),
        cmocka_unit_test(each_kind_of_key_is_stored_in_its_own_unit),
        cmocka_unit_test(a_bad_value_gets_its_line_key_cause_and_an_example),
        cmocka_unit_test(an_impossible_value_gets_the_limit_in_the_users_unit),
        cmocka_unit_test(a_models_own_refusal_points_to_where_the_value_came_from),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
