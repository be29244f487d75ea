#include "check.h"

#include <stdio.h>
#include <unistd.h>

#include "models/wound/patterns.h"
#include "models/wound/results.h"

/* ---- Constructed curves ---- */

/* Flat at `first` until `start_h`, up to `top` at `peak_h`, then down as fast to `last`. */
typedef struct {
    const char *name;
    double first, start_h, top, peak_h, last;
} tent;

enum { NEUTROPHILS, MACROPHAGES, FIBROBLASTS, DIVISIONS, HA, COLLAGEN, HEALED, DAMAGE, TENTS };

typedef struct {
    tent of[TENTS];
} course;

static const course textbook = {{{"wound_neutrophils", 100, 0, 900, 24, 100},
                                 {"wound_macrophages", 50, 0, 400, 72, 50},
                                 {"wound_fibroblasts", 1000, 40, 2000, 100, 1100},
                                 {"divisions", 0, 20, 5000, 120, 5000},
                                 {"hyaluronan", 0, 60, 0.7, 110, 0.3},
                                 {"collagen", 0, 50, 1.4, 116, 1.4},
                                 {"healed", 0, 60, 1, 119, 1},
                                 {"damaged_mm3", 1, 0, 1, 1, 1}}};

static double height_of(tent t, double time_h)
{
    const double slope = (t.top - t.first) / (t.peak_h - t.start_h);
    return fmax(t.top - slope * fabs(time_h - t.peak_h), time_h < t.peak_h ? t.first : t.last);
}

/* Rows are `early_h` apart on the first day, and `late_h` after it. */
static tela_series series_of(const course *c, double end_h, double early_h, double late_h)
{
    tela_series series = {0};
    assert_ok(tela_series_add_column(&series, &error, "time_h"));
    for (int i = 0; i < TENTS; i++)
        assert_ok(tela_series_add_column(&series, &error, "%s", c->of[i].name));
    double time_h = 0;
    while (time_h <= end_h) {
        double *row = NULL;
        assert_ok(tela_series_add_row(&series, &row, &error));
        row[0] = time_h;
        for (int i = 0; i < TENTS; i++) row[1 + i] = height_of(c->of[i], time_h);
        time_h += time_h < 24 ? early_h : late_h;
    }
    return series;
}

/* Frees the series. */
static json_t *results_of(tela_series series)
{
    json_t *results = json_object();
    assert_ok(wound_results(&series, results, &error));
    assert_int_equal(json_object_size(results), 12);
    tela_series_free(&series);
    return results;
}

/* NaN for null. */
static double number(const json_t *results, const char *key)
{
    const json_t *value = json_object_get(results, key);
    require(json_is_number(value) || json_is_null(value), "%s is missing", key);
    return json_is_null(value) ? NAN : json_number_value(value);
}

/* Bit n is set if pattern n is not in the list. */
static unsigned patterns_missed(const json_t *results)
{
    const json_t *met = json_object_get(results, "patterns_met");
    assert_true(json_is_array(met));
    unsigned missed = (2U << PATTERNS) - 2;
    for (size_t i = 0; i < json_array_size(met); i++)
        missed ^= 1U << json_integer_value(json_array_get(met, i));
    return missed;
}

/* Collagen is round on top, which a tent is not: it stays level for a while, then falls. */
static json_t *two_weeks_of(course c)
{
    tela_series series = series_of(&c, 336, 0.5, 0.5);
    for (int64_t row = 0; row < series.rows; row++)
        if (tela_series_at(&series, row, 0) > c.of[COLLAGEN].peak_h + 24)
            series.values[row * series.columns + 1 + COLLAGEN] *= 0.8;
    return results_of(series);
}

static void a_textbook_course_meets_every_pattern(void **unused)
{
    (void)unused;
    json_t *results = two_weeks_of(textbook);
    assert_int_equal(patterns_missed(results), 0);
    assert_near(number(results, "neutrophil_peak_h"), 24, 1e-9);
    assert_near(number(results, "macrophage_peak_h"), 72, 1e-9);
    assert_near(number(results, "fibroblast_peak_h"), 100, 1e-9);
    assert_near(number(results, "collagen_peak_h"), 128, 0.2);
    assert_near(number(results, "days_to_heal"), 113.5 / 24, 1e-9);
    assert_near(number(results, "healed"), 1, 0);
    assert_near(number(results, "collagen"), 1.12, 1e-9);
    assert_near(number(results, "hyaluronan"), 0.3, 0);
    json_decref(results);
}

static void each_pattern_can_fail_alone(void **unused)
{
    (void)unused;
    static const struct {
        int pattern, column;
        tent instead;
    } cases[] = {
        {1, NEUTROPHILS, {"wound_neutrophils", 100, 9, 900, 24, 100}},
        {2, NEUTROPHILS, {"wound_neutrophils", 100, 0, 900, 10, 100}},
        {3, NEUTROPHILS, {"wound_neutrophils", 100, 0, 900, 24, 600}},
        {4, MACROPHAGES, {"wound_macrophages", 50, 0, 400, 100, 50}},
        {5, DIVISIONS, {"divisions", 0, 40, 5000, 120, 5000}},
        {6, FIBROBLASTS, {"wound_fibroblasts", 1000, 40, 2000, 100, 1500}},
        {7, HA, {"hyaluronan", 0, 60, 0.7, 110, 0.65}},
        {8, MACROPHAGES, {"wound_macrophages", 50, 0, 400, 55, 50}},
        {9, HA, {"hyaluronan", 0, 60, 1.1, 110, 0.3}},
        {10, COLLAGEN, {"collagen", 0, 41.3, 1.4, 107, 1.4}},
        {11, COLLAGEN, {"collagen", 0, 50, 1.4, 80, 1.4}},
        {12, COLLAGEN, {"collagen", 0, 50, 1.2, 116, 1.2}},
    };
    for (int i = 0; i < TELA_COUNT(cases); i++) {
        course changed = textbook;
        changed.of[cases[i].column] = cases[i].instead;
        json_t *results = two_weeks_of(changed);
        assert_int_equal(patterns_missed(results), 1U << cases[i].pattern);
        json_decref(results);
    }
}

static void close_rows_do_not_pull_a_peak_towards_them(void **unused)
{
    (void)unused;
    json_t *results = results_of(series_of(&textbook, 96, 1.0 / 32, 0.5));
    assert_near(number(results, "neutrophil_peak_h"), 24, 0.05);
    assert_true(isnan(number(results, "days_to_heal")));
    assert_true(json_is_null(json_object_get(results, "patterns_met")));
    json_decref(results);
}

static void healing_counts_from_the_last_relapse(void **unused)
{
    (void)unused;
    tela_series series = series_of(&textbook, 336, 24, 24);
    series.values[9 * series.columns + 1 + HEALED] = 0.89;
    json_t *results = results_of(series);
    assert_near(number(results, "days_to_heal"), 10, 0);
    json_decref(results);
}

static void without_an_injury_noise_is_not_a_response(void **unused)
{
    (void)unused;
    course control = textbook;
    control.of[DAMAGE] = (tent){"damaged_mm3", 0, 0, 0, 1, 0};
    control.of[HEALED] = (tent){"healed", 1, 0, 1, 1, 1};
    json_t *results = two_weeks_of(control);
    assert_int_equal(json_array_size(json_object_get(results, "patterns_met")), 0);
    assert_true(isnan(number(results, "neutrophil_peak_h")));
    assert_near(number(results, "days_to_heal"), 0, 0);
    json_decref(results);
}

static void flat_columns_and_single_rows_have_no_peak(void **unused)
{
    (void)unused;
    course flat = textbook;
    flat.of[NEUTROPHILS] = (tent){"wound_neutrophils", 7, 0, 7, 1, 7};
    json_t *results = two_weeks_of(flat);
    assert_true(isnan(number(results, "neutrophil_peak_h")));
    assert_int_equal(patterns_missed(results), 1U << 1 | 1U << 2 | 1U << 3 | 1U << 8);
    json_decref(results);

    results = results_of(series_of(&textbook, 0, 1, 1));
    assert_near(number(results, "healed"), 0, 0);
    assert_true(isnan(number(results, "collagen_peak_h")));
    assert_true(json_is_null(json_object_get(results, "patterns_met")));
    json_decref(results);
}

/* ---- The prototype's curves, and what the specification measured on them ---- */

static tela_series read_csv(FILE *file)
{
    tela_series series = {0};
    char line[2048], *rest = NULL;
    require(fgets(line, sizeof line, file), "no header");
    for (char *name = strtok_r(line, ",\r\n", &rest); name; name = strtok_r(NULL, ",\r\n", &rest))
        assert_ok(tela_series_add_column(&series, &error, "%s", name));
    while (fgets(line, sizeof line, file)) {
        double *row = NULL;
        assert_ok(tela_series_add_row(&series, &row, &error));
        rest = line;
        for (int i = 0; i < series.columns; i++) row[i] = strtod(i > 0 ? rest + 1 : rest, &rest);
    }
    return series;
}

/* `expected` has every measure of every pattern, in order. */
static void check_reference(const char *path, const double *expected)
{
    FILE *file = fopen(path, "r");
    require(file, "cannot open %s", path);
    tela_series series = read_csv(file);
    assert_int_equal(fclose(file), 0);

    tela_check checks[PATTERNS];
    assert_int_equal(wound_judge_patterns(&series, checks), PATTERNS);
    for (int i = 0; i < PATTERNS; i++) {
        require(checks[i].met, "pattern %d is not met", i + 1);
        for (int j = 0; j < checks[i].measure_count; j++, expected++) {
            /* The table came from every step; after 12 h these files have a row every 2 h. */
            const tela_measure *measure = &checks[i].measures[j];
            const double tolerance = !measure->unit[0] ? 0.011 : *expected < 12 ? 0 : 1.5;
            require(fabs(measure->value - *expected) <= tolerance, "pattern %d: %s is %g, not %g",
                    i + 1, measure->name, measure->value, *expected);
        }
    }
    tela_series_free(&series);
}

#define REFERENCE(name) SHARED_FOLDER "/reference/wound/" name ".csv"

static void the_reference_curves_give_the_published_measures(void **unused)
{
    (void)unused;
    static const double expected[][16] = {
        {3.5, 20, 0.09, 79, 21, 0.07, 63, 103, 0.66, 24, 0.65, 0, 0.98, 62, 110, 1.13},
        {2.5, 17, 0.03, 76, 20, 0.07, 63, 102, 0.64, 26, 0.69, 0, 0.98, 62, 109, 1.13},
        {3.5, 22, 0.39, 82, 21, 0.19, 64, 105, 0.70, 23, 0.61, 0, 0.99, 63, 119, 1.12},
        {5, 31, 0.37, 77, 22, 0.26, 65, 110, 0.78, 32, 0.55, 0, 1.00, 65, 141, 1.14}};
    check_reference(REFERENCE("human"), expected[0]);
    check_reference(REFERENCE("human-2d"), expected[1]);
    check_reference(REFERENCE("biopsy"), expected[2]);
    check_reference(REFERENCE("rat"), expected[3]);
}

/* A test of its own to CTest, which shows a skip only for a whole program. */
static int test_against_reference(void)
{
    enum { SKIPPED = 77 };
    if (access(SHARED_FOLDER, F_OK) != 0) {
        print_message("skipped: there is no reference data at %s\n", SHARED_FOLDER);
        return SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_reference_curves_give_the_published_measures),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

int main(int count, char **arguments)
{
    if (count > 1 && strcmp(arguments[1], "reference") == 0) return test_against_reference();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_textbook_course_meets_every_pattern),
        cmocka_unit_test(each_pattern_can_fail_alone),
        cmocka_unit_test(close_rows_do_not_pull_a_peak_towards_them),
        cmocka_unit_test(healing_counts_from_the_last_relapse),
        cmocka_unit_test(without_an_injury_noise_is_not_a_response),
        cmocka_unit_test(flat_columns_and_single_rows_have_no_peak),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
