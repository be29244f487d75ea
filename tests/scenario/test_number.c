/* Decimal numbers, against the C library's own in the C locale. */
#include <float.h>
#include <locale.h>
#include <stdio.h>

#include "core/number.h"
#include "fixture.h"

static void reading_stops_where_the_number_does(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        double value;
        const char *rest;
    } rows[] = {{"0", 0, ""},         {"-1.5e3", -1500, ""},   {"+.5", 0.5, ""},
                {"5.", 5, ""},        {"010", 10, ""},         {"1E-2mm", 0.01, "mm"},
                {"2e", 2, "e"},       {"2e+x", 2, "e+x"},      {"1,5", 1, ",5"},
                {"1.2.3", 1.2, ".3"}, {"0x1F", 0, "x1F"},      {"1e-999", 0, ""},
                {"1_000", 1, "_000"}, {"0e99999999999", 0, ""}};
    for (int i = 0; i < TELA_COUNT(rows); i++) {
        double value = NAN;
        const char *rest = tela_number_read(rows[i].text, &value);
        require(rest, "%s was not read", rows[i].text);
        assert_string_equal(rest, rows[i].rest);
        assert_exactly(value, rows[i].value);
    }
}

static void words_are_not_numbers(void **state)
{
    (void)state;
    static const char *const texts[] = {"", "-", ".", "-.", "e3", "inf", ".nan", "--1", " 1"};
    double value = 0;
    for (int i = 0; i < TELA_COUNT(texts); i++) assert_null(tela_number_read(texts[i], &value));
    assert_non_null(tela_number_read("1e99999999999999999999", &value));
    assert_true(isinf(value));
}

static void random_decimals_read_as_strtod_reads_them(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 20000; trial++) {
        char text[96];
        const int digits = 1 + random_below(&seed, 60);
        const int point = random_below(&seed, digits);
        int length = 0;
        for (int i = 0; i < digits; i++) {
            if (i == point) text[length++] = '.';
            text[length++] = (char)('0' + random_below(&seed, 10));
        }
        (void)snprintf(text + length, 16, "e%d", random_below(&seed, 700) - 370);
        double value = NAN;
        assert_non_null(tela_number_read(text, &value));
        require(value == strtod(text, NULL), "%s read as %.17g", text, value);
    }
}

static void seventeen_digits_give_any_double_back(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int trial = 0; trial < 20000; trial++) {
        const uint64_t bits = next_random(&seed);
        double value = 0;
        memcpy(&value, &bits, sizeof value);
        if (isfinite(value)) assert_exactly(tela_number_round(value, 17), value);
    }
    assert_string_equal(tela_number_label(-DBL_MAX, 17).text, "-1.7976931348623157e+308");
    assert_exactly(tela_number_round(0.1 + 0.2, 12), 0.3);
    assert_true(isinf(tela_number_round(INFINITY, 12)));
}

/* A program that embeds the library may have called setlocale. */
static void a_locale_with_a_decimal_comma_changes_nothing(void **state)
{
    (void)state;
    if (!setlocale(LC_NUMERIC, "de_DE.UTF-8") && !setlocale(LC_NUMERIC, "fr_FR.UTF-8")) {
        print_message("skipped: neither de_DE.UTF-8 nor fr_FR.UTF-8 is installed\n");
        skip();
    }
    const tela_label label = tela_number_label(-1.25e-7, 6);
    tela_config *config = toy("duration: 1.5 h", NULL);
    assert_non_null(setlocale(LC_NUMERIC, "C"));
    assert_string_equal(label.text, "-1.25e-07");
    assert_exactly(config->duration, 5400);
    tela_config_destroy(config);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reading_stops_where_the_number_does),
        cmocka_unit_test(words_are_not_numbers),
        cmocka_unit_test(random_decimals_read_as_strtod_reads_them),
        cmocka_unit_test(seventeen_digits_give_any_double_back),
        cmocka_unit_test(a_locale_with_a_decimal_comma_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
