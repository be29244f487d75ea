#include "formats/sheet.h"

#include <stdlib.h>
#include <string.h>

#include "core/number.h"
#include "formats/file.h"
#include "formats/heading.h"
#include "formats/sheet_header.h"
#include "scenario/encoding.h"

/* ---- Rows ---- */

static bool is_empty(const tela_sheet_row *row)
{
    for (int i = 0; i < row->count; i++)
        if (!tela_sheet_is_missing(row->cells.at[i])) return false;
    return true;
}

/* As where two files were joined. */
static bool repeats_header(const tela_sheet *sheet)
{
    if (sheet->row.count != sheet->headings.count) return false;
    for (int i = 0; i < sheet->row.count; i++)
        if (strcmp(sheet->row.cells.at[i], sheet->headings.cells.at[i]) != 0) return false;
    return true;
}

/* A row with another separator than the table's is one cell. */
static bool is_parted_otherwise(const tela_sheet *sheet)
{
    const char *cell = sheet->row.cells.at[0];
    return sheet->row.count == 1 && sheet->columns > 1 && strpbrk(cell, ",;|\t ") &&
           tela_is_digit(cell[strlen(cell) - 1]);
}

/* An unquoted "1,250" pushes the later cells along. If the last was empty the row still fits, and
 * differs only by a comma that the header and some other row lack. No table has one number to a
 * row, so two cells are never one. */
static tela_status check_for_split_number(const tela_sheet *sheet, tela_error *error)
{
    const tela_sheet_row *row = &sheet->row;
    const bool is_wider = sheet->least_width > 0 && row->width > sheet->least_width &&
                          row->width > sheet->columns && row->width > sheet->headings.width;
    if (sheet->separator != ',' || !is_wider || row->count <= 2) return TELA_OK;
    for (int i = 1; i < row->count; i++) {
        tela_phrase joined = {""};
        tela_phrase_add(&joined, "%s,%s", row->cells.at[i - 1], row->cells.at[i]);
        if (tela_sheet_is_number(joined.text))
            return tela_fail(error, TELA_BAD_INPUT,
                             "this row has more commas than others, so %s may be one number; write "
                             "numbers with no commas, and give every row as many cells",
                             tela_quote(joined.text).text);
    }
    return TELA_OK;
}

static tela_status check_width(const tela_sheet *sheet, tela_error *error)
{
    const tela_sheet_row *row = &sheet->row;
    if (is_parted_otherwise(sheet))
        return tela_fail(error, TELA_BAD_INPUT,
                         "%s is one cell; part it as the header is, or start it with \"# \"",
                         tela_quote(row->cells.at[0]).text);
    if (row->width < sheet->columns && sheet->is_aligned)
        return tela_fail(error, TELA_BAD_INPUT,
                         "this row has %d of the %d cells, and does not show which is missing; "
                         "give one for each heading, with NA for an empty one",
                         row->width, sheet->columns);
    if (row->count <= sheet->columns) return check_for_split_number(sheet, error);
    return tela_fail(
        error, TELA_BAD_INPUT,
        "this row has more cells than the table's %d columns; name every column%s", sheet->columns,
        sheet->separator == ',' ? ", write numbers with a decimal point and no commas, "
                                  "and quote text that has one"
                                : ", and quote text that has the separator");
}

/* "#1,4,5" may be a row that was struck out, or that of sample #1. */
static tela_status skip_comment(tela_sheet *sheet, tela_error *error)
{
    tela_sheet_cursor row = {sheet->next.at + 1, sheet->next.line};
    const bool is_numbered = *sheet->next.at == '#' && tela_is_digit(*row.at);
    tela_sheet_skip_line(&sheet->next);
    if (!is_numbered) return TELA_OK;
    TELA_TRY(tela_sheet_split(&row, sheet->separator, sheet->columns, &sheet->row, error));
    if (sheet->row.width < sheet->columns) return TELA_OK;
    return tela_fail(error, TELA_BAD_INPUT,
                     "this may be a row or a comment; take the \"#\" out, or put a space after it");
}

/* Leaves the row without cells at the end. */
static tela_status next_row(tela_sheet *sheet, tela_error *error)
{
    while (*sheet->next.at) {
        sheet->line = sheet->next.line;
        if (tela_sheet_comment(sheet->next.at)) {
            TELA_TRY(skip_comment(sheet, error));
            continue;
        }
        TELA_TRY(
            tela_sheet_split(&sheet->next, sheet->separator, sheet->columns, &sheet->row, error));
        if (!is_empty(&sheet->row) && !repeats_header(sheet)) return check_width(sheet, error);
    }
    sheet->row.count = 0;
    return TELA_OK;
}

static tela_status locate(const tela_sheet *sheet, tela_status status, tela_error *error)
{
    if (status == TELA_BAD_INPUT)
        tela_error_locate(error, (tela_origin){sheet->path, (int)sheet->line});
    return status;
}

tela_status tela_sheet_read(tela_sheet *sheet,
                            tela_status (*take)(void *context, const tela_sheet *sheet,
                                                tela_error *error),
                            void *context, tela_error *error)
{
    const tela_sheet_cursor first = sheet->next;
    const int64_t header_line = sheet->line;
    tela_status status = next_row(sheet, error);
    while (status == TELA_OK && sheet->row.count > 0) {
        status = take(context, sheet, error);
        if (status == TELA_OK) status = next_row(sheet, error);
    }
    (void)locate(sheet, status, error);
    sheet->next = first;
    sheet->line = header_line;
    return status;
}

/* ---- The file ---- */

static tela_status survey_row(void *context, const tela_sheet *sheet, tela_error *error)
{
    (void)error;
    tela_sheet *surveyed = context;
    for (int i = 0; i < sheet->row.count; i++) {
        tela_sheet_clues *column = &surveyed->column_clues[i];
        tela_sheet_note_clue(column, sheet->row.cells.at[i]);
        surveyed->clues.points |= column->points;
        surveyed->clues.commas |= column->commas;
    }
    if (sheet->rows == 0 || sheet->row.width < sheet->least_width)
        surveyed->least_width = sheet->row.width;
    surveyed->rows++;
    return TELA_OK;
}

static tela_status load(tela_sheet *sheet, tela_error *error)
{
    tela_text *text = &sheet->text;
    const tela_status status =
        tela_file_text_up_to(sheet->path, TELA_MOST_TABLE_BYTES, "a table", text, error);
    TELA_TRY(status == TELA_IO ? TELA_BAD_INPUT : status);
    TELA_TRY(tela_text_clean(text, "a table", error));
    sheet->next = (tela_sheet_cursor){text->data, 1};
    if (strlen(text->data) == text->length) return TELA_OK;
    int line = 1;
    for (const char *at = text->data; *at; at++) line += *at == '\n';
    return tela_fail_at(((tela_origin){sheet->path, line}), error,
                        "this is not text, as it has a zero byte; save the table as CSV in UTF-8");
}

tela_status tela_sheet_open(const char *path, tela_sheet_header header, tela_sheet *sheet,
                            tela_error *error)
{
    *sheet = (tela_sheet){.path = path};
    TELA_TRY(load(sheet, error));
    TELA_TRY(locate(sheet, tela_sheet_find_header(sheet, header, error), error));
    sheet->column_clues = calloc((size_t)sheet->columns + 1, sizeof *sheet->column_clues);
    if (!sheet->column_clues) return tela_out_of_memory(error, "a table");
    return tela_sheet_read(sheet, survey_row, sheet, error);
}

void tela_sheet_free(tela_sheet *sheet)
{
    tela_sheet_row_free(&sheet->headings);
    tela_sheet_row_free(&sheet->row);
    tela_text_free(&sheet->text);
    free(sheet->column_clues);
}

/* ---- Columns ---- */

static bool is_same(const char *heading, const char *name)
{
    return strcmp(heading, name) == 0;
}

tela_status tela_sheet_find(const tela_sheet *sheet, const char *name, int *column,
                            tela_error *error)
{
    static bool (*const tests[])(const char *, const char *) = {is_same, tela_headings_match,
                                                                tela_heading_names};
    const char *const *headings = sheet->headings.cells.at;
    *column = -1;
    for (int test = 0; test < TELA_COUNT(tests) && *column < 0; test++) {
        for (int i = 0; i < sheet->headings.count; i++) {
            if (!tests[test](headings[i], name)) continue;
            if (*column >= 0)
                return tela_fail(error, TELA_BAD_INPUT,
                                 "two columns give %.80s, %s and %s; keep one", name,
                                 tela_quote(headings[*column]).text, tela_quote(headings[i]).text);
            *column = i;
        }
    }
    return TELA_OK;
}
