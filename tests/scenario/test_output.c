/* The keys that say what a run writes: `probes` and `output`. */
#include "fixture.h"

static void probes_keep_their_names_and_order(void **state)
{
    (void)state;
    tela_config *config = toy("probes:\n  edge: [0.2 mm, 4 mm, 2 mm]\n  A-1.b: [0, -5 um]\n",
                              SETS("probes.A-1.b.0=1mm", "probes.deep=[1 cm, 0]"));
    const tela_vector *points = config->probes.items;
    assert_int_equal(config->probes.count, 3);
    assert_string_equal(config->probes.names[0], "edge");
    assert_vector(points[0], 3, 0.0002, 0.004, 0.002);
    assert_string_equal(config->probes.names[1], "A-1.b");
    assert_vector(points[1], 2, 0.001, -5e-6, 0);
    assert_string_equal(config->probes.names[2], "deep");
    assert_vector(points[2], 2, 0.01, 0, 0);
    tela_config_destroy(config);

    config = toy("probes: {edge: [0, 0]}", SETS("probes={}"));
    assert_int_equal(config->probes.count, 0);
    tela_config_destroy(config);
}

static void a_probe_is_a_point_with_a_name_fit_for_a_column(void **state)
{
    (void)state;
    static const refusal rows[] = {
        {"probes:\n  a,b: [0]", "a.yaml:3: probes: \"a,b\" cannot be a name; use up to 64 letters"},
        {"probes:\n  -a: [0]", "a.yaml:3: probes: \"-a\" cannot be a name"},
        {"probes:\n  \"\": [0]", "a.yaml:3: probes: \"\" cannot be a name"},
        {"probes:\n  a: [1, 2]", "a.yaml:3: probes.a: \"1\" has no unit; expected a length"},
        {"probes:\n  a: 1 mm", "a.yaml:3: probes.a: cannot be \"1 mm\"; expected a list"},
        {"probes: [[0, 0]]", "a.yaml:2: probes: expected a section of \"key: value\" lines"}};
    assert_refusals(rows);
}

static void by_default_every_step_is_a_row_and_the_end_a_snapshot(void **state)
{
    (void)state;
    tela_config *config = toy("", NULL);
    assert_int_equal(config->output.series.word, TELA_SERIES_AUTO);
    assert_int_equal(config->output.fields.word, TELA_FIELDS_END);
    assert_int_equal(config->output.checkpoint.word, 0);
    assert_int_equal(config->output.region.kind, TELA_SHAPE_NONE);
    assert_int_equal(config->output.stride.word, 0);
    assert_int_equal(config->output.include.count, 0);
    tela_config_destroy(config);
}

static void output_takes_times_words_and_names(void **state)
{
    (void)state;
    tela_config *config =
        toy("output: {series: 30 min, fields: never, stride: 4, include: [tnf, cells]}", NULL);
    assert_int_equal(config->output.series.word, -1);
    assert_exactly(config->output.series.value, 1800);
    assert_int_equal(config->output.fields.word, TELA_FIELDS_NEVER);
    assert_exactly(config->output.stride.value, 4);
    assert_int_equal(config->output.include.count, 2);
    assert_string_equal(((const char *const *)config->output.include.items)[1], "cells");
    tela_config_destroy(config);

    config = toy("output: {fields: 1 d, include: tnf}", NULL);
    assert_exactly(config->output.fields.value, 86400);
    assert_int_equal(config->output.include.count, 1);
    tela_config_destroy(config);
}

static void a_region_replaces_the_word_before_it(void **state)
{
    (void)state;
    tela_config *configs[] = {
        toy("output:\n  region: {box: {from: [0, 0], to: [1 m, 2 m]}}", NULL),
        toy("output.region.from: [0, 0]\noutput.region.to: [1 m, 2 m]", NULL),
        toy("output.region: all", SETS("output.region={box: {from: [0, 0], to: [1 m, 2 m]}}"))};
    for (int i = 0; i < TELA_COUNT(configs); i++) {
        assert_int_equal(configs[i]->output.region.kind, TELA_SHAPE_BOX);
        assert_vector(configs[i]->output.region.to, 2, 1, 2, 0);
        tela_config_destroy(configs[i]);
    }
}

static tela_shape sphere_after(const char *set)
{
    tela_config *config =
        toy("output.region: {sphere: {centre: [1 m, 2 m], radius: 3 m}}", SETS(set));
    assert_round_trip(config);
    const tela_shape region = config->output.region;
    tela_config_destroy(config);
    return region;
}

static void a_later_region_replaces_one_of_another_kind(void **state)
{
    (void)state;
    assert_int_equal(sphere_after("output.region=all").kind, TELA_SHAPE_ALL);
    assert_int_equal(sphere_after("output.region=auto").kind, TELA_SHAPE_NONE);
    const tela_shape box = sphere_after("output.region={from: [0, 0], to: [1 m, 2 m]}");
    assert_int_equal(box.kind, TELA_SHAPE_BOX);
    assert_vector(box.to, 2, 1, 2, 0);
    const tela_shape sphere = sphere_after("output.region.sphere.radius=4m");
    assert_exactly(sphere.radius, 4);
    assert_vector(sphere.centre, 2, 1, 2, 0);
}

static void bad_output_keys_are_refused(void **state)
{
    (void)state;
    static const refusal rows[] = {
        {"output.series: 0 h", "a.yaml:2: output.series: must be above zero"},
        {"output.series: 10", "a.yaml:2: output.series: \"10\" has no unit"},
        {"output.fields: nevr",
         "a.yaml:2: output.fields: cannot be \"nevr\"; did you mean \"never\"?"},
        {"output.fields: false", "a.yaml:2: output.fields: cannot be \"false\"; expected a time, "
                                 "such as 1 h, or end or never"},
        {"output.stride: 1.5", "a.yaml:2: output.stride: must be a whole number"},
        {"output.region: all\noutput.region.to: [0]", "a.yaml:3: \"output.region\" is given twice"},
        {"output.region.to: [0]\noutput.region: all", "a.yaml:3: \"output.region\" is given twice"},
        {"output.stride: 0", "a.yaml:2: output.stride: must be above zero"},
        {"output.include: [[a]]",
         "a.yaml:2: output.include.0: cannot be a list of 1; expected a name"},
        {"output.checkpoint: 0 d", "a.yaml:2: output.checkpoint: must be above zero"}};
    assert_refusals(rows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(probes_keep_their_names_and_order),
        cmocka_unit_test(a_probe_is_a_point_with_a_name_fit_for_a_column),
        cmocka_unit_test(by_default_every_step_is_a_row_and_the_end_a_snapshot),
        cmocka_unit_test(output_takes_times_words_and_names),
        cmocka_unit_test(a_region_replaces_the_word_before_it),
        cmocka_unit_test(a_later_region_replaces_one_of_another_kind),
        cmocka_unit_test(bad_output_keys_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
