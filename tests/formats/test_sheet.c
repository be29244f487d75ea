/* Tables as people save them: each gives the numbers that were meant, or says why it cannot. */
#include "formats/scratch.h"

#include <math.h>

#include "formats/heading.h"
#include "formats/sheet.h"

enum { MOST_ROWS = 12 };

/* A time in seconds and a length in millimetres, among any other columns. */
typedef struct {
    int columns[2], count;
    double units[2], values[MOST_ROWS][2];
    tela_error error;
} reading;

static tela_status take_header(void *context, const tela_sheet *sheet, tela_error *error)
{
    static const char *const names[] = {"time", "size"}, *const units[] = {"s", "mm"};
    reading *read = context;
    for (int i = 0; i < 2; i++) {
        TELA_TRY(tela_sheet_find(sheet, names[i], &read->columns[i], error));
        if (read->columns[i] < 0) return tela_fail(error, TELA_BAD_INPUT, "no %s", names[i]);
        read->units[i] = tela_heading_size(sheet->headings.cells.at[read->columns[i]], units[i]);
        if (isnan(read->units[i])) return tela_fail(error, TELA_BAD_INPUT, "no unit");
    }
    return TELA_OK;
}

static tela_status take_row(void *context, const tela_sheet *sheet, tela_error *error)
{
    reading *read = context;
    require(read->count < MOST_ROWS, "too many rows");
    double *values = read->values[read->count++];
    for (int i = 0; i < 2; i++) {
        TELA_TRY(tela_sheet_value(sheet, read->columns[i], "it", &values[i], error));
        values[i] *= read->units[i];
    }
    return TELA_OK;
}

static tela_status read_text(const char *text, int bare_columns, reading *read)
{
    (void)unlink("t.csv"); /* emptying a file makes some file systems wait for the disk */
    FILE *file = fopen("t.csv", "wb");
    require(file && fputs(text, file) >= 0 && fclose(file) == 0, "cannot write");
    *read = (reading){0};
    tela_sheet sheet;
    tela_status status = tela_sheet_open(
        "t.csv", (tela_sheet_header){take_header, read, bare_columns}, &sheet, &read->error);
    if (status == TELA_OK && sheet.headings.count == 0) *read = (reading){{0, 1}, 0, {1, 1}};
    if (status == TELA_OK) status = tela_sheet_read(&sheet, take_row, read, &read->error);
    tela_sheet_free(&sheet);
    return status;
}

static void assert_reads(const char *text, int bare_columns, const reading *meant)
{
    reading read;
    const tela_status status = read_text(text, bare_columns, &read);
    require(status == TELA_OK, "%s\nin\n%s", read.error.message, text);
    require(read.count == meant->count, "%d rows in\n%s", read.count, text);
    for (int i = 0; i < 2 * read.count; i++) {
        const double got = read.values[i / 2][i % 2], wanted = meant->values[i / 2][i % 2];
        require(fabs(got - wanted) <= 1e-12 * fabs(wanted), "%g for %g in\n%s", got, wanted, text);
    }
}

static const reading two_rows = {.count = 2, .values = {{0.5, 1250.25}, {2, -3}}};

static void every_form_gives_the_same_numbers(void **state)
{
    (void)state;
    static const char *const forms[] = {
        "time_s,size_mm\n0.5,1250.25\n2,-3",
        "time_s,size_mm\n0.5,1250.25\n\uFEFFtime_s,size_mm\n2,-3",
        "\uFEFFTime (s);Size [mm]\r\n0,5;1.250,25\r\n;\r\n2;\u22123\r\n",
        "TIME_MS\tSIZE_UM\r500\t1,250,250\r2000\t-3e3\r",
        "Time/s|\"Size, \u00B5m\"\n.5|1\u202F250\u00A0250\n2.|-3'000\n",
        "\"time_s\",\"size_mm\"\n\"0,5\",\"1250,25\"\n\"2\",\"-3\"\n",
        "sep=;\nSize (Millimetres);Time in seconds\n1250,25;0,500\n-3;2,000\n",
        "Time (s)  Size (mm)\n 0,5  1250,25\n 2\t-3 # the last\n",
        "Growth, \"as measured\n\nRows,2\nOrigin,0,0\ntime_s,size_mm\n0.5,1250.25\n2,-3\n",
        "\"Two\nlines\",\n12 wells\n2024-01-03\ntime_s,size_mm\n0.5,1250.25\n2,-3\n",
        "time (ms) against size (m)\ntime_s,size_mm\n0.5,1250.25\n2,-3\n",
        "When,What\nTime,Size,Note\n(s),[mm],\n0.5,1250.25,a\n2,-3\n",
        "time_s,size\ns,mm\n0.5,1250.25\n\n2,-3\n",
        "\"Time..s.\" \"size.mm\"\n\"1\" 0.5 1250.25\n\"2\" 2 -3\n",
        "\"time_s\"\t\"size_mm\"\t\"note\"\n\"1\"\t0.5\t1250.25\t\"\"\n\"2\"\t2\t-3\tNA\n",
        "\"time_s\",\"size_mm\"\n\"0.5\",\"1250.25\",\n\"2\",\"-3\",\n",
        "% Time_s_,Size_mm_,note\n0.5,1250.25,\n2,-3,\n",
        "time_s,size_mm\n# was time_h,size_m\n0.5,1250.25\n2,-3\n",
        "# by NumPy\n# time_ms,size_mm\n500 1250.25\n2000 -3\n",
        "#time size\n#ms mm\n500,1250.25\n\"# gone, too\",\n# 1,1\n2000,-3\nNA,NA\n",
        "id,time_s,note,size_mm\nP #1,0.5,\"a \"\"b\"\",\n3,4\",1250.25\n5\" dish,2,#f00,-3,,\n"};
    for (int i = 0; i < TELA_COUNT(forms); i++) {
        assert_reads(forms[i], 0, &two_rows);
        assert_reads(forms[i], 2, &two_rows);
    }
}

static void a_bare_table_shows_its_separator(void **state)
{
    (void)state;
    static const char *const forms[] = {"0.5,1250.25\n2,-3\n", "0.5, 1250.25\n2, -3\n",
                                        "0,5;1250,25\n2;-3\n", "0,5 1250,25\n2 -3\n",
                                        "# size (m) by time (h)\n0.5\t\t1250.25\n2\t-3\n"};
    for (int i = 0; i < TELA_COUNT(forms); i++) assert_reads(forms[i], 2, &two_rows);
}

#define HEAD "time_s,size_mm\n"

static void a_spare_comma_need_not_split_a_number(void **state)
{
    (void)state;
    const reading meant = {.count = 2, .values = {{1, 250}, {2, 5}}};
    assert_reads("time_s,size_mm,well\n1,250,7,\n2,5,8,\n", 0, &meant);
    assert_reads(HEAD "1,250,\n2,5\n", 0, &meant);
}

static void doubt_is_refused_with_its_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {HEAD "1,\"1,200\"\n", "t.csv:2: it is \"1,200\", whose comma may mark thousands"},
        {"time_s\tsize_mm\n0.5\t1,200\n", "t.csv:2: it is \"1,200\", whose comma"},
        {"time_s;size_mm\n0,5;1\n1;1.200\n", "t.csv:3: it is \"1.200\", whose point"},
        {"time_s;size_mm\n1;1.200\n", "t.csv:2: it is \"1.200\", whose point"},
        {"time_s\tsize_mm\n1\t500\n2\t1.250\n", "t.csv:3: it is \"1.250\", whose point"},
        {"time_s;size_mm;date\n1;1.250;03.01\n", "t.csv:2: it is \"1.250\", whose point"},
        {"time_s,size_mm,wells\n1,\"1,250\",\"1,2\"\n", "t.csv:2: it is \"1,250\", whose comma"},
        {HEAD "1,2\n3;4\n", "t.csv:3: \"3;4\" is one cell"},
        {HEAD "1,2\n#3,4\n", "t.csv:3: this may be a row or a comment"},
        {"time_s\t\tsize_mm\tsd\n1\t2\t3\n", "t.csv:2: this row has 3 of the 4 cells"},
        {"time_s,size_mm,note\n1,2,\"\n3,4,\"\n", "t.csv:2: a cell starts with a quotation mark"},
        {HEAD "#\u00A1DIV/0!,1\n", "t.csv:2: it cannot be"},
        {"id,time_s,sise_mm\na,1,2\nExported by hand\n", "t.csv:1: no size"},
        {HEAD "0,5,1\n", "t.csv:2: this row has more cells than the table's 2 columns"},
        {"time_s,size_mm,note\n0.5,900,\n1.5,1,250,\n",
         "t.csv:3: this row has more commas than others, so \"1,250\" may be one number"},
        {"time_s,size_mm,note\n0.5,1,250.5,\n1.5,900,a\n", "t.csv:2: this row has more commas"},
        {"time_s,size_mm,sd,note\n0.5,4\n1.5,4,5,,\n", "t.csv:3: this row has more commas"},
        {"time_s note size_mm\n1 2\n", "t.csv:2: this row has 2 of the 3 cells"},
        {HEAD "1,2\n3,\"4\n5,6\n", "t.csv:3: a cell starts with a quotation mark"},
        {HEAD "1,\"2\"3\n", "t.csv:2: a cell starts with a quotation mark"},
        {"time_s,size_mm,note\n1,2,\"a\nb\"\n3,NA\n", "t.csv:4: it is missing"},
        {HEAD "1,2 mm\n", "give the number alone"},
        {HEAD "1,(2)\n", "it cannot be \"(2)\""},
        {HEAD "1,2-\n", "it cannot be \"2-\""},
        {HEAD "1,12 34\n", "it cannot be \"12 34\""},
        {HEAD "1,1.2.3\n", "it cannot be \"1.2.3\""},
        {HEAD "1,1e999\n", "it cannot be \"1e999\""},
        {HEAD "#REF!,1\n", "t.csv:2: it cannot be \"#REF!\""},
        {HEAD "none,yet\n1,2\n", "t.csv:2: it is missing"},
        {"A title\ntime,size\n1,2\n", "t.csv:2: no unit"},
        {"A title\n1,2\n", "t.csv:1: no time"},
        {"time_s,size_mm,Size (um)\n1,2,3\n", "two columns give size, \"size_mm\" and"},
        {HEAD "ms,mm\n1,2\n", "t.csv:1: the column \"time_s\" has the unit \"ms\" in the next"}};
    for (int i = 0; i < 2 * TELA_COUNT(cases); i++) {
        reading read;
        assert_int_equal(read_text(cases[i / 2][0], i % 2 * 2, &read), TELA_BAD_INPUT);
        require(strstr(read.error.message, cases[i / 2][1]), "%s", read.error.message);
    }
}

static void a_heading_gives_its_unit(void **state)
{
    (void)state;
    static const struct {
        const char *heading, *unit;
        double size;
    } cases[] = {{"inlet_flow_L_min", "mL/min", 1e3},
                 {"Flow_Ml_S", "mL/s", 1},
                 {"Flow_Ml_s", "s", NAN},
                 {"flow_mL_per_min", "mL/h", 60},
                 {"Q (cc/sec)", "mL/s", 1},
                 {"Flow (litres per minute)", "L/min", 1},
                 {"Q/(mL/s)", "mL/s", 1},
                 {"Flow (gal/s)", "s", NAN},
                 {"copies_per_ml", "/uL", 1e-3},
                 {"Time_S", "ms", 1e3},
                 {"x (\u03BCm)", "nm", 1e3},
                 {"glucose_mM", "uM", 1e3},
                 {"time (s) of day 3", "s", 1},
                 {"IFN_g_ng_ml", "ug/L", 1},
                 {"Level..ng.mL.", "ug/L", 1},
                 {"Level [ng/mL]:Y1", "ug/L", 1},
                 {"Q (mL/(s))", "s", NAN},
                 {"s", "s", NAN},
                 {"flow_m_l_s", "mL/s", NAN},
                 {"Flow N L S", "mL/s", NAN},
                 {"flow_A_L_s", "mL/s", 1e3},
                 {"Well A (ng/mL)", "ug/L", 1},
                 {"Flow Ul S", "mL/s", 1e-3},
                 {"Flow mL per s", "mL/s", 1},
                 {"rate (/(mm^3 h))", "/mL/h", 1e3},
                 {"day (2) x [um]", "um", 1}};
    for (int i = 0; i < TELA_COUNT(cases); i++) {
        const double size = tela_heading_size(cases[i].heading, cases[i].unit);
        require(isnan(cases[i].size) ? isnan(size) : size == cases[i].size, "%s is %g",
                cases[i].heading, size);
    }
    assert_true(tela_headings_match("Level (\u00B5g/mL)", "level_ug_ml"));
    assert_false(tela_headings_match("CD8+", "CD8-"));
    assert_false(tela_headings_match("times", "time_s"));
}

/* ---- Tables in styles drawn at random ---- */

static int draw(uint64_t *seed, int count)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (int)((*seed >> 33) % (uint64_t)count);
}

static void add_number(tela_text *text, int thousandths, int places, const char marks[2],
                       bool quoted)
{
    const int whole = thousandths / 1000;
    tela_text_add(text, quoted ? "\"" : "");
    if (marks[1] && whole >= 1000)
        tela_text_format(text, "%d%c%03d", whole / 1000, marks[1], whole % 1000);
    else
        tela_text_format(text, "%d", whole);
    if (places > 0)
        tela_text_format(text, "%c%0*d", marks[0], places,
                         thousandths % 1000 / (int)pow(10, 3 - places));
    tela_text_add(text, quoted ? "\"" : "");
}

/* Returns whether some number of each column has a decimal mark that can be nothing else. */
static bool write_table(uint64_t *seed, tela_text *text, reading *meant, bool *grouped)
{
    static const char marks[][2] = {{'.', 0}, {',', 0}, {'.', ','}, {',', '.'}, {',', ' '}};
    static const char *const titles[] = {"", "Run 3, again\n\n", "# a note\n", "Wells;4\n"};
    const char *style = marks[draw(seed, TELA_COUNT(marks))], separator = ",;\t| "[draw(seed, 5)];
    const char *end = draw(seed, 2) ? "\n" : "\r\n";
    const bool quoted = style[0] == separator || style[1] == separator || draw(seed, 4) == 0;
    tela_text_format(text, "%sTime (s)%csize_mm%s", titles[draw(seed, 4)], separator, end);
    *meant = (reading){.count = 1 + draw(seed, MOST_ROWS)};
    *grouped = style[1] == '.' || style[1] == ',';
    bool is_plain[2] = {false, false};
    for (int i = 0; i < 2 * meant->count; i++) {
        const int places = draw(seed, 4), step = (int)pow(10, 3 - places);
        const int thousandths = draw(seed, (int)pow(10, 3 + draw(seed, 6))) / step * step;
        meant->values[i / 2][i % 2] = thousandths / 1000.0;
        add_number(text, thousandths, places, style, quoted);
        tela_text_format(text, "%.*s", i % 2 ? 2 : 1, i % 2 ? end : (char[]){separator, 0});
        is_plain[i % 2] |= places == 1 || places == 2;
    }
    return is_plain[0] && is_plain[1];
}

static void no_style_is_misread(void **state)
{
    (void)state;
    uint64_t seed = 12;
    int read_count = 0;
    for (int i = 0; i < 2000; i++) {
        tela_text text = {0};
        reading meant, read;
        bool grouped = false;
        const bool is_plain = write_table(&seed, &text, &meant, &grouped);
        assert_false(text.failed);
        /* Thousands with no decimals to tell them by look just like another locale's decimals. */
        if (is_plain || !grouped) {
            const bool refused = read_text(text.data, 0, &read) != TELA_OK;
            if (refused && (grouped || !is_plain))
                require(strstr(read.error.message, "thousands or decimals"), "%s", text.data);
            else
                assert_reads(text.data, 0, &meant), read_count++;
        }
        tela_text_free(&text);
    }
    assert_true(read_count > 1000);
}

static void a_label_reads_back_in_any_table(void **state)
{
    (void)state;
    static const double values[] = {2.125, 0.125, 1234.5, 7, 1.125e-7};
    for (int i = 0; i < 2 * TELA_COUNT(values); i++) {
        const tela_label label = tela_sheet_label(".,"[i % 2], values[i / 2], 6);
        double value = 0;
        assert_ok(tela_sheet_number((tela_sheet_marks){0}, label.text, "it", &value, &error));
        assert_true(value == values[i / 2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(every_form_gives_the_same_numbers),
                                       scratch_test(a_bare_table_shows_its_separator),
                                       scratch_test(a_spare_comma_need_not_split_a_number),
                                       scratch_test(doubt_is_refused_with_its_line),
                                       scratch_test(no_style_is_misread),
                                       cmocka_unit_test(a_heading_gives_its_unit),
                                       cmocka_unit_test(a_label_reads_back_in_any_table)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
