#include "formats/scratch.h"

#include "formats/csv.h"

static tela_csv *open_table(tela_series *series, const char *second_column)
{
    tela_csv *csv = NULL;
    assert_ok(tela_series_add_column(series, &error, "time_s"));
    assert_ok(tela_series_add_column(series, &error, "%s", second_column));
    assert_ok(tela_csv_open("table.csv", series, &csv, &error));
    return csv;
}

static void add_row(tela_series *series, double time, double value)
{
    double *row = NULL;
    assert_ok(tela_series_add_row(series, &row, &error));
    row[0] = time;
    row[1] = value;
}

static void counts_are_exact_and_the_rest_have_nine_digits(void **state)
{
    (void)state;
    tela_series series = {0};
    tela_csv *csv = open_table(&series, "value");
    add_row(&series, -0.0, 123456789012345);
    add_row(&series, 0.1 + 0.2, 1.0 / 3);
    assert_ok(tela_csv_flush(csv, &error));
    add_row(&series, 1e300, -NAN);
    add_row(&series, -1e-30, INFINITY);
    assert_ok(tela_csv_flush(csv, &error));
    assert_ok(tela_csv_close(csv, &error));
    assert_string_equal(contents("table.csv"), "time_s,value\n0,123456789012345\n0.3,0.333333333\n"
                                               "1e+300,nan\n-1e-30,inf\n");
    tela_series_free(&series);
}

static void awkward_names_are_quoted(void **state)
{
    (void)state;
    tela_series series = {0};
    assert_ok(tela_csv_close(open_table(&series, "a,\"b\""), &error));
    assert_string_equal(contents("table.csv"), "time_s,\"a,\"\"b\"\"\"\n");
    tela_series_free(&series);
}

static void a_full_disk_leaves_whole_rows(void **state)
{
    (void)state;
    tela_series series = {0};
    tela_csv *csv = open_table(&series, "n");
    add_row(&series, 1, 2);
    assert_ok(tela_csv_flush(csv, &error));
    add_row(&series, 3, 456789);
    const rlim_t limit = limit_file_size(17);
    const tela_status status = tela_csv_flush(csv, NULL);
    limit_file_size(limit);
    assert_int_equal(status, TELA_IO);
    assert_string_equal(contents("table.csv"), "time_s,n\n1,2\n");

    assert_ok(tela_csv_flush(csv, &error));
    assert_string_equal(contents("table.csv"), "time_s,n\n1,2\n3,456789\n");
    assert_ok(tela_csv_close(csv, &error));
    tela_series_free(&series);
}

static void a_table_reads_back_while_it_grows(void **state)
{
    (void)state;
    const char text[] = "time_s,\"a,\"\"b\"\"\"\n0,nan\n1.5,-inf\n2,1e-30\n3,4";
    assert_ok(tela_file_write("table.csv", text, strlen(text), &error));
    tela_series series = {0};
    assert_ok(tela_csv_read("table.csv", &series, &error));
    assert_int_equal(tela_series_find(&series, "a,\"b\""), 1);
    assert_int_equal(series.rows, 3);
    assert_true(isnan(tela_series_at(&series, 0, 1)) && tela_series_at(&series, 1, 1) == -INFINITY);
    assert_near(tela_series_at(&series, 1, 0), 1.5, 0);
    assert_near(tela_series_at(&series, 2, 1), 1e-30, 0);
    tela_series_free(&series);
}

static void a_damaged_table_is_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{"t,n\n1,2\n3\n", "table.csv:3: this is not a row of 2"},
                                           {"t,n\n1,2,3\n", "table.csv:2: "},
                                           {"t,n\n1,two\n", "table.csv:2: "},
                                           {"t,t\n", "table.csv:1: two columns"},
                                           {"", "has no header"}};
    for (int i = 0; i < TELA_COUNT(cases); i++) {
        assert_ok(tela_file_write("table.csv", cases[i][0], strlen(cases[i][0]), &error));
        tela_series series = {0};
        assert_fails(tela_csv_read("table.csv", &series, &error), TELA_BAD_INPUT, cases[i][1]);
        tela_series_free(&series);
    }
}

static void each_of_many_columns_is_found(void **state)
{
    (void)state;
    enum { COLUMNS = 1000 };
    tela_series series = {0};
    for (int i = 0; i < COLUMNS; i++) assert_ok(tela_series_add_column(&series, &error, "p%d", i));
    for (int i = 0; i < COLUMNS; i++)
        assert_int_equal(tela_series_find(&series, series.names[i]), i);
    assert_int_equal(tela_series_find(&series, "p"), -1);
    free(series.names[0]);
    series.names[0] = series.names[--series.columns];
    tela_series_reindex(&series);
    assert_int_equal(tela_series_find(&series, "p0"), -1);
    assert_int_equal(tela_series_find(&series, "p999"), 0);
    tela_series_free(&series);
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(counts_are_exact_and_the_rest_have_nine_digits),
                                       scratch_test(awkward_names_are_quoted),
                                       scratch_test(a_table_reads_back_while_it_grows),
                                       scratch_test(a_damaged_table_is_refused),
                                       scratch_test(a_full_disk_leaves_whole_rows),
                                       cmocka_unit_test(each_of_many_columns_is_found)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
