/* Paths, booleans, lower limits and the other things that a table's row may ask for. */
#include <stdlib.h>

#include "fixture.h"

typedef struct {
    const char *file;
    bool on;
    double life, loss, extra;
    tela_vector size;
} row_params;

static const char *const automatic[] = {"auto", NULL};

/* clang-format off */
#define KEY(member, kind) .key = #member, .type = TELA_PARAM_##kind, .offset = offsetof(row_params, member)
static const tela_param rows[] = {
    {KEY(file, PATH), "none", "", "a file"},
    {KEY(on, BOOLEAN), "false", "", "a switch"},
    {KEY(life, NUMBER), "1 h", "min", "a time", .min = 1},
    {KEY(loss, NUMBER), "0.004", "", "a rate", TELA_PER_STEP},
    {KEY(size, VECTOR), "auto", "mm", "a size", .words = automatic, .least = 2, .most = 3, .implied = "[5 mm, 6 mm]"},
    {0}};
static const tela_param outputs[] = {{KEY(extra, NUMBER), "3", "", "a key of the model's own"}, {0}};
/* clang-format on */

static const tela_schema schema = {
    "rows", "", rows, sizeof(row_params), "{duration: 1 d, model: rows}", .output = outputs};

static tela_config *read_in_folder(const char *yaml, const char *key, const char *value)
{
    tela_scenario *scenario = NULL;
    tela_config *config = NULL;
    assert_ok(tela_scenario_parse(yaml, "some/where/a.yaml", &scenario, &error));
    if (key) assert_ok(tela_scenario_set(scenario, key, value, &error));
    assert_ok(tela_config_create(scenario, &schema, &config, &error));
    tela_scenario_destroy(scenario);
    return config;
}

static const row_params *values_of(const tela_config *config)
{
    return config->params;
}

static void a_path_starts_from_where_it_was_typed(void **state)
{
    (void)state;
    static const struct {
        const char *yaml, *set, *path;
    } cases[] = {{"file: b.png", NULL, "some/where/b.png"},
                 {"file: ../b.png", NULL, "some/where/../b.png"},
                 {"file: /b.png", NULL, "/b.png"},
                 {"file: b.png", "c.png", "c.png"},
                 {"file: b.png", "none", NULL},
                 {"seed: 1", NULL, NULL}};
    for (int i = 0; i < TELA_COUNT(cases); i++) {
        tela_config *config =
            read_in_folder(cases[i].yaml, cases[i].set ? "file" : NULL, cases[i].set);
        if (cases[i].path)
            assert_string_equal(values_of(config)->file, cases[i].path);
        else
            assert_null(values_of(config)->file);
        tela_config_destroy(config);
    }
}

static tela_status keep_as_copy(void *user, const tela_input *input, const char **copy,
                                tela_error *cause)
{
    (void)user;
    (void)cause;
    assert_string_equal(input->key, "file");
    *copy = "inputs/b.png";
    return TELA_OK;
}

static void a_copy_is_written_in_place_of_the_path(void **state)
{
    (void)state;
    tela_config *config = read_in_folder("file: b.png", NULL, NULL);
    assert_ok(tela_config_keep_inputs(config, keep_as_copy, NULL, &error));
    char *yaml = written(config);
    assert_has(yaml, "file: inputs/b.png\n");
    assert_string_equal(values_of(config)->file, "some/where/b.png");
    free(yaml);
    tela_config_destroy(config);
}

static void booleans_take_the_usual_words(void **state)
{
    (void)state;
    static const char *const words[] = {"false", "true", "No", "YES", "off", "on", "0", "1"};
    for (int i = 0; i < TELA_COUNT(words); i++) {
        tela_config *config = read_in_folder("seed: 1", "on", words[i]);
        assert_int_equal(values_of(config)->on, i % 2);
        tela_config_destroy(config);
    }
}

static void an_item_of_a_word_comes_from_the_list_that_it_implies(void **state)
{
    (void)state;
    tela_config *config = read_in_folder("output: {extra: 4}", "size.0", "1 mm");
    assert_vector(values_of(config)->size, 2, 1, 6, 0);
    assert_exactly(values_of(config)->extra, 4);
    tela_config_destroy(config);
}

static void refusals_say_what_is_expected(void **state)
{
    (void)state;
    static const refusal cases[] = {
        {"on: maybe", "a.yaml:1: on: cannot be \"maybe\"; expected true or false"},
        {"file: [a, b]", "file: cannot be a list of 2; expected a path, or none"},
        {"life: 59 s", "life: must be at least 1 min, not \"59 s\""},
        {"loss: 0.2 /h", "expected a plain number per step, without a unit, such as 0.004"}};
    for (int i = 0; i < TELA_COUNT(cases); i++) {
        tela_config *config = NULL;
        assert_fails(try_config(&schema, cases[i].yaml, NULL, &config, &error), TELA_BAD_INPUT,
                     cases[i].message);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_path_starts_from_where_it_was_typed),
        cmocka_unit_test(a_copy_is_written_in_place_of_the_path),
        cmocka_unit_test(booleans_take_the_usual_words),
        cmocka_unit_test(an_item_of_a_word_comes_from_the_list_that_it_implies),
        cmocka_unit_test(refusals_say_what_is_expected),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
