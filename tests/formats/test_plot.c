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
static drawn_curve draw(tela_series *series)
{
    const tela_plot plot = {"title", 340, 240, series, 1, "hours", {{1}}, 1};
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
            tela_series series = flat_series(rows, values[i]);
            const drawn_curve curve = draw(&series);
            assert_true(curve.points == 2 && curve.top >= 0 && curve.bottom <= 240);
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
        cmocka_unit_test(steps_are_round),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
