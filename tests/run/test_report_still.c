#include "check.h"

#include "run/report_parts.h"
#include "run/sim.h"

static void keep_warning(void *user, const char *message)
{
    tela_error_format(user, "%s", message);
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
static tela_status fail_to_read(void *state, int field, tela_box box, int64_t stride, float *values,
                                tela_error *error)
{
    (void)state, (void)field, (void)box, (void)stride, (void)values;
    return tela_fail(error, TELA_DEVICE, "the device is lost");
}

static void a_failure_to_draw_only_warns(void **state)
{
    (void)state;
    const char *yaml = NULL;
    tela_scenario *scenario = NULL;
    tela_sim *sim = NULL;
    tela_report *report = NULL;
    tela_error warning = {""};
    const tela_options options = {TELA_DEVICE_CPU, 1, .warn = keep_warning, .user = &warning};
    assert_ok(tela_example("lung/quick", &yaml, &error));
    assert_ok(tela_scenario_parse(yaml, "quick.yaml", &scenario, &error));
    assert_ok(tela_sim_create(scenario, &options, &sim, &error));
    tela_setup *setup = &sim->setup;
    assert_ok(tela_report_create(setup->model, setup->config, &setup->outline, setup->steps,
                                 setup->step_s, &report, &error));
    tela_report_draw(report, sim);
    assert_non_null(report->still.data);

    const tela_model *sound = setup->model;
    tela_model broken = *sound;
    broken.read_field = fail_to_read;
    setup->model = &broken;
    tela_report_draw(report, sim);
    setup->model = sound;
    assert_null(report->still.data);
    assert_string_equal(warning.message, "the report has no rendered picture: the device is lost");

    tela_report_destroy(report);
    tela_sim_destroy(sim);
    tela_scenario_destroy(scenario);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_failure_to_draw_only_warns)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
