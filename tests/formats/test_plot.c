#include "check.h"

#include "formats/plot.h"

static tela_series flat_series(int64_t rows, double value)
{
    tela_series series = {0};
    assert_ok(tela_series_add_column(&series, &error, "time_h"));
    assert_ok(tela_series_add_column(&series, &error, "value"));
    for (int64_t i = 0; i < rows; i++) {
        double *row = NULL;
        assert_ok(tela_series_add_row(&series, &row, &error));
        row[0] = (double)i;
        row[1] = value;
    }
    return series;
}

typedef struct {
    int points;
    double top, bottom; /* y grows downwards */
} drawn_curve;

/* Frees the series. */
static drawn_curve draw_on(tela_series *series, bool logarithmic)
{
    const tela_plot plot = {
        "title", 340, 240, series, 1, "hours", {{1}}, 1, .logarithmic = logarithmic};
    tela_text svg = {0};
    tela_plot_svg(&plot, &svg);
    require(!strstr(svg.data, "nan") && !strstr(svg.data, "inf"), "%s", svg.data);

    drawn_curve curve = {0, INFINITY, -INFINITY};
    const char *points = strstr(svg.data, "points=");
    require(points, "no curve in %s", svg.data);
    for (const char *at = strchr(points, ','); at; at = strchr(at + 1, ',')) {
        curve.top = fmin(curve.top, strtod(at + 1, NULL));
        curve.bottom = fmax(curve.bottom, strtod(at + 1, NULL));
        curve.points++;
    }
    tela_text_free(&svg);
    tela_series_free(series);
    return curve;
}

static drawn_curve draw(tela_series *series)
{
    return draw_on(series, false);
}

static void thinning_keeps_a_single_peak_and_trough(void **unused)
{
    (void)unused;
    tela_series few = flat_series(3, 5), many = flat_series(100000, 5);
    few.values[2 * 1 + 1] = many.values[2 * 31415 + 1] = 9;
    few.values[2 * 2 + 1] = many.values[2 * 31417 + 1] = 1;
    const drawn_curve whole = draw(&few), thinned = draw(&many);
    assert_int_equal(whole.points, 3);
    assert_in_range(thinned.points, 250, 2 * 340);
    assert_true(whole.top < whole.bottom);
    assert_near(thinned.top, whole.top, 0);
    assert_near(thinned.bottom, whole.bottom, 0);
}

static void awkward_series_stay_inside_the_plot(void **unused)
{
    (void)unused;
    const double values[] = {0, -3, 1e-200, 1e200};
    for (int i = 0; i < TELA_COUNT(values); i++) {
        for (int rows = 1; rows <= 2; rows++) {
            for (int logarithmic = 0; logarithmic <= 1; logarithmic++) {
                tela_series series = flat_series(rows, values[i]);
                const drawn_curve curve = draw_on(&series, logarithmic);
                assert_true(curve.points == 2 && curve.top >= 0 && curve.bottom <= 240);
            }
        }
    }
}

static void values_that_are_not_numbers_are_left_out(void **unused)
{
    (void)unused;
    tela_series series = flat_series(5, 1);
    series.values[3] = NAN;
    series.values[5] = INFINITY;
    assert_int_equal(draw(&series).points, 3);
}

/* The height, in pixels, of a fall from 1e6. */
static double fall_to(double value)
{
    tela_series series = flat_series(2, 1e6);
    series.values[3] = value;
    const drawn_curve curve = draw_on(&series, true);
    return curve.bottom - curve.top;
}

static void a_logarithmic_axis_spans_whole_decades_down_to_a_foot(void **unused)
{
    (void)unused;
    const double full = fall_to(1e5);
    assert_near(fall_to(pow(10, 5.5)), full / 2, 0.1);
    assert_near(fall_to(pow(10, 2.5)), full * 3.5 / 4, 0.1);
    assert_near(fall_to(1e-30), full, 0.1);
}

static void steps_are_round(void **unused)
{
    (void)unused;
    assert_near(tela_round_step(1), 1, 0);
    assert_near(tela_round_step(0.11), 0.2, 1e-15);
    assert_near(tela_round_step(420), 500, 0);
    assert_near(tela_round_step(5.1), 10, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(thinning_keeps_a_single_peak_and_trough),
        cmocka_unit_test(awkward_series_stay_inside_the_plot),
        cmocka_unit_test(values_that_are_not_numbers_are_left_out),
        cmocka_unit_test(a_logarithmic_axis_spans_whole_decades_down_to_a_foot),
        cmocka_unit_test(steps_are_round),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
