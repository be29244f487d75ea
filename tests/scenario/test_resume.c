/* Changing a scenario whose run is under way. */
#include "fixture.h"

#define RUN                                                                  \
    "model: toy\ninlets.a.pressure: 1 Pa\nevents:\n"                         \
    "  - {at: 1 h, set: {world.share: 0.25, cells.fast.life: [2 h, 3 h]}}\n" \
    "  - {at: 9 h, set: {world.medium: blood}}\n"

static tela_config *amended(double reached_s, const char *const *sets)
{
    tela_scenario *scenario = NULL;
    tela_config *config = NULL;
    assert_ok(tela_scenario_resume(RUN, "a.yaml", reached_s, &scenario, &error));
    for (; sets && *sets; sets++) assert_ok(assign(scenario, *sets, &error));
    assert_ok(tela_config_create(scenario, &toy_schema, &config, &error));
    tela_scenario_destroy(scenario);
    assert_ok(tela_config_schedule(config, 60, &error));
    return config;
}

static void live_keys_become_one_event_however_they_are_nested(void **state)
{
    (void)state;
    tela_config *config =
        amended(5400, SETS("world={share: 0.5, layers: 4}", "cells.fast.life.1=4 h", "seed=3"));
    const toy_params *start = config->params, *after = config->events[1].params;
    assert_true(config->event_count == 3 && config->seed == 3 && start->world.layers == 4);
    assert_true(start->cells.fast.life.high == 24 && after->world.share == 0.5);
    assert_true(after->cells.fast.life.low == 2 && after->cells.fast.life.high == 4);
    char *yaml = written(config);
    assert_has(yaml, "- {at: 90 min, set: {world.share: 0.5, cells.fast.life.1: 4 h}}\n");
    free(yaml);
    assert_round_trip(config);
    tela_config_destroy(config);
}

static void the_event_falls_on_the_very_step(void **state)
{
    (void)state;
    const double lengths_s[] = {60, 1800, 86400, 1000.0 / 7, 2e-5};
    for (int i = 0; i < TELA_COUNT(lengths_s); i++) {
        for (int64_t steps = 0; steps < INT32_MAX; steps = 7 * steps + 1) {
            tela_config *config = amended((double)steps * lengths_s[i], SETS("world.share=1"));
            const tela_event *event = config->events;
            while (event->index != 2) event++;
            assert_int_equal(tela_step_at(event->at, lengths_s[i]), steps);
            tela_config_destroy(config);
        }
    }
}

static void values_that_are_in_force_add_no_event(void **state)
{
    (void)state;
    tela_config *config = amended(7200, SETS("world.share=25 %")), *same = amended(7200, NULL);
    assert_same_config(config, same);
    assert_round_trip(config);
    tela_config_destroy(config);
    tela_config_destroy(same);
}

static void only_the_past_is_held_fixed(void **state)
{
    (void)state;
    static const struct {
        const char *set, *refusal;
    } rows[] = {
        {"world.size=[0.1 cm, 2 mm, 3000 um]"},
        {"events.0.at=60 min"},
        {"events.1.at=2 h"},
        {"inlets.b.pressure=2 Pa"},
        {"output.stride=2"},
        {"world.size=[1 mm, 2 mm]", "world.size: this was [1 mm, 2 mm, 3 mm] when"},
        {"world.origin=[0, 0, 0]", "world.origin: this was auto when"},
        {"regions.0.pressure=1 Pa", "regions: this was [] when"},
        {"events.0.at=3 h", "has happened already"},
        {"events.0.set.world.medium=blood", "has happened already"},
        {"events.1.at=119 min", "events.1: the checkpoint is past"},
    };
    tela_config *earlier = amended(7200, NULL);
    for (int i = 0; i < TELA_COUNT(rows); i++) {
        tela_config *config = amended(7200, SETS(rows[i].set));
        if (rows[i].refusal)
            assert_fails(tela_config_check_past(earlier, config, 120, 60, &error), TELA_BAD_INPUT,
                         rows[i].refusal);
        else
            assert_ok(tela_config_check_past(earlier, config, 120, 60, &error));
        tela_config_destroy(config);
    }
    tela_config_destroy(earlier);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(live_keys_become_one_event_however_they_are_nested),
        cmocka_unit_test(the_event_falls_on_the_very_step),
        cmocka_unit_test(values_that_are_in_force_add_no_event),
        cmocka_unit_test(only_the_past_is_held_fixed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
