/* Richardson's extrapolation, on results whose limit and order are known. */
#include <math.h>

#include "check.h"
#include "run/extrapolate.h"

static double member(const json_t *trends, const char *key, const char *name)
{
    return json_number_value(json_object_get(json_object_get(trends, key), name));
}

static void assert_no_estimate(const json_t *trends, const char *key, const char *trend)
{
    const json_t *entry = json_object_get(trends, key);
    assert_string_equal(json_string_value(json_object_get(entry, "trend")), trend);
    assert_true(json_is_null(json_object_get(entry, "estimate")));
}

static void each_kind_of_result_has_its_trend(void **state)
{
    (void)state;
    tela_levels levels = {3, 2, {4, 2, 1}};
    for (int i = 0; i < levels.count; i++) {
        const double h = levels.spacings[i];
        levels.results[i] = json_pack("{sf s{s[ff]} sf sf sf sf sf sn sf}", "second", 10 - h * h,
                                      "at", "first", 3 * (1 + h), 4 * (1 + h), "slow", pow(h, 0.25),
                                      "wild", 1 / h, "swinging", i == 1 ? 2.0 : 1.0, "settled",
                                      i == 0 ? 2.0 : 1.0, "zero", 0.0, "unknown", "cost", h);
    }
    json_t *trends = json_object();
    assert_ok(tela_extrapolate(&levels, (const char *const[]){"cost", NULL}, trends, &error));

    assert_near(member(trends, "second", "order"), 2, 1e-12);
    assert_near(member(trends, "second", "estimate"), 10, 1e-12);
    assert_near(member(trends, "second", "change"), 3.0 / 9, 1e-12);
    assert_near(member(trends, "second", "error"), -0.1, 1e-12);
    assert_near(member(trends, "at.first", "order"), 1, 1e-12);
    assert_near(member(trends, "at.first", "estimate"), 5, 1e-12);
    assert_no_estimate(trends, "slow", "converges slowly");
    assert_no_estimate(trends, "wild", "not converging");
    assert_no_estimate(trends, "swinging", "oscillates");
    assert_no_estimate(trends, "settled", "settled");
    assert_no_estimate(trends, "zero", "unchanged");
    assert_int_equal(json_object_size(trends), 7);

    json_decref(trends);
    for (int i = 0; i < levels.count; i++) json_decref(levels.results[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_kind_of_result_has_its_trend)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
