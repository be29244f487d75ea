/* The layer on a real table, and on the scenarios written for it. */
#include <glob.h>
#include <stdio.h>

#include "fixture.h"
#include "models/wound/params.h"

static void defaults_arrive_in_micrometres_and_hours(void **state)
{
    (void)state;
    tela_config *config = NULL;
    assert_ok(try_config(&wound_schema, "model: wound", NULL, &config, &error));
    const wound_params *params = config->params;
    assert_exactly(params->step, 0.5);
    assert_vector(params->tissue.size, 3, 1650, 20850, 15090);
    assert_exactly(params->chemicals[TNF].diffusivity, 54000);
    assert_exactly(params->chemicals[TGF].diffusivity, 46800);
    assert_exactly(params->chemicals[IL10].baseline, 58);
    assert_exactly(params->cells.kinds[FIBROBLAST].density, 2.35e-5);
    assert_exactly(params->cells.kinds[MACROPHAGE].secretes[IL10], 2.5e6);
    assert_exactly(params->cells.kinds[NEUTROPHIL].secretes[IL10], 0);
    assert_exactly(params->matrix.proteins[COLLAGEN].half_life, 96);
    assert_round_trip(config);
    tela_config_destroy(config);
}

/* Drops a letter from the last word of each key, and goes on into the sections. */
static int check_slips(const tela_param *table, const char *section)
{
    int checked = 0;
    for (const tela_param *row = table; row->key; row++) {
        char key[128];
        (void)snprintf(key, sizeof key, "%s%s.", section, row->key);
        if (row->type == TELA_PARAM_RECORD) checked += check_slips(row->children, key);
        if (strlen(row->key) < 5) continue; /* "il6" is as near to "il8" */
        char slip[128];
        char advice[128];
        (void)snprintf(slip, sizeof slip, "%s%.2s%s=0", section, row->key, row->key + 3);
        (void)snprintf(advice, sizeof advice, "did you mean \"%s%s\"?", section, row->key);
        tela_config *config = NULL;
        assert_fails(try_config(&wound_schema, "model: wound", SETS(slip), &config, &error),
                     TELA_BAD_INPUT, advice);
        checked++;
    }
    return checked;
}

static void a_slip_in_any_key_leads_back_to_it(void **state)
{
    (void)state;
    assert_true(check_slips(wound_param_table, "") > 80);
}

static void every_reference_scenario_is_read_as_it_is(void **state)
{
    (void)state;
    static const char pattern[] = TELA_SHARED "/scenarios/wound/*.yaml";
    glob_t files = {0};
    if (glob(pattern, 0, NULL, &files) != 0) {
        print_message("skipped: there is no %s\n", pattern);
        skip();
    }
    for (size_t i = 0; i < files.gl_pathc; i++) {
        tela_scenario *scenario = NULL;
        tela_config *config = NULL;
        assert_ok(tela_scenario_read(files.gl_pathv[i], NULL, &scenario, &error));
        assert_ok(tela_config_create(scenario, &wound_schema, &config, &error));
        assert_round_trip(config);
        tela_config_destroy(config);
        tela_scenario_destroy(scenario);
    }
    globfree(&files);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(defaults_arrive_in_micrometres_and_hours),
        cmocka_unit_test(a_slip_in_any_key_leads_back_to_it),
        cmocka_unit_test(every_reference_scenario_is_read_as_it_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
