#include "formats/sheet_header.h"

#include <math.h>
#include <string.h>

#include "formats/heading.h"

#define SEPARATORS ";\t,| " /* a line that has several is likeliest to be split at the first */

/* A line that may be the header. */
typedef struct {
    tela_sheet_cursor start, end;
    char separator; /* 0 for no line */
    bool is_comment;
} candidate;

typedef struct {
    tela_sheet *sheet;
    tela_sheet_header header;
    candidate accepted, refused; /* the last of each */
} search;

static bool line_has(const char *line, char separator)
{
    return separator == ' ' || memchr(line, separator, strcspn(line, "\n"));
}

/* Into the row in hand. A title need not be well formed, and then has no cells. */
static tela_status peek(tela_sheet *sheet, tela_sheet_cursor *cursor, char separator,
                        tela_error *error)
{
    const tela_status status =
        tela_sheet_split(cursor, separator, TELA_MOST_COLUMNS, &sheet->row, error);
    return status == TELA_BAD_INPUT ? TELA_OK : status;
}

static bool has_number(const tela_sheet_row *row)
{
    for (int i = 0; i < row->count; i++)
        if (tela_sheet_is_number(row->cells.at[i])) return true;
    return false;
}

/* ---- A row of units under the names ---- */

/* " (unit)" for a cell of "unit", "(unit)" or "[unit]"; empty for any other. */
static tela_phrase unit_ending(const char *cell)
{
    tela_phrase heading = {"x"}, ending = {""};
    tela_phrase_add(&heading, *cell == '(' || *cell == '[' ? " %s" : " (%s)", cell);
    if (tela_heading_names(heading.text, "x")) tela_phrase_add(&ending, "%s", heading.text + 1);
    return ending;
}

static bool is_row_of_units(const tela_sheet_row *row)
{
    for (int i = 0; i < row->count; i++)
        if (unit_ending(row->cells.at[i]).text[0]) return !has_number(row);
    return false;
}

static tela_status join_units(tela_sheet *sheet, tela_text *joined, tela_error *error)
{
    for (int i = 0; i < sheet->headings.count; i++) {
        const char *name = sheet->headings.cells.at[i];
        const tela_phrase below = unit_ending(tela_sheet_cell(sheet, i));
        const tela_phrase unit = tela_heading_unit(below.text);
        const double own = unit.text[0] ? tela_heading_size(name, unit.text) : 1;
        if (!isnan(own) && own != 1)
            return tela_fail(error, TELA_BAD_INPUT,
                             "the column %s has the unit %s in the next row; keep one",
                             tela_quote(name).text, tela_quote(tela_sheet_cell(sheet, i)).text);
        tela_text_format(joined, "%s%s", name, isnan(own) ? below.text : "");
        /* One that cannot be read must not pass for none. */
        const char *cell = tela_sheet_cell(sheet, i);
        if (!unit.text[0] && strchr(cell, '/') && !tela_sheet_is_missing(cell))
            tela_text_format(joined, " (%s)", cell);
        tela_text_add_bytes(joined, "", 1);
    }
    return TELA_OK;
}

static tela_status take_units(tela_sheet *sheet, candidate *line, tela_error *error)
{
    tela_sheet_cursor next = line->end;
    const char *comment = tela_sheet_comment(next.at);
    if (comment) next.at = comment;
    TELA_TRY(peek(sheet, &next, line->separator, error));
    if ((line->is_comment && !comment) || sheet->row.count > sheet->headings.count ||
        !is_row_of_units(&sheet->row))
        return TELA_OK;
    line->end = next;
    tela_text joined = {0};
    const tela_status status = join_units(sheet, &joined, error);
    tela_text_free(&sheet->headings.text);
    sheet->headings.text = joined;
    TELA_TRY(tela_sheet_index(&sheet->headings, error));
    return status;
}

/* ---- Each line in turn ---- */

static tela_status try_header(const search *seek, candidate *line, tela_error *error)
{
    tela_sheet *sheet = seek->sheet;
    sheet->line = line->start.line;
    line->end = line->start;
    TELA_TRY(
        tela_sheet_split(&line->end, line->separator, TELA_MOST_COLUMNS, &sheet->headings, error));
    TELA_TRY(take_units(sheet, line, error));
    return seek->header.accept(seek->header.context, sheet, error);
}

/* A header comes after titles and has no number, and unlike a remark it is parted as rows are. */
static bool is_more_to_blame(const search *seek, candidate line)
{
    const char earlier = seek->refused.separator;
    return !earlier ||
           (!has_number(&seek->sheet->headings) && (line.separator != ' ' || earlier == ' '));
}

static tela_status try_line(search *seek, tela_sheet_cursor *cursor, tela_error *error)
{
    const char *comment = tela_sheet_comment(cursor->at);
    candidate line = {{comment ? comment : cursor->at, cursor->line}, .is_comment = comment};
    tela_sheet_skip_line(cursor);
    if (comment && seek->accepted.separator && !seek->accepted.is_comment) return TELA_OK;
    tela_sheet_cursor after = *cursor;
    bool is_first = true;
    for (const char *separator = SEPARATORS; *separator; separator++) {
        if (!line_has(line.start.at, *separator)) continue;
        line.separator = *separator;
        const tela_status status = try_header(seek, &line, error);
        if (status == TELA_OK) {
            seek->accepted = line;
            seek->sheet->columns = seek->sheet->headings.count;
            *cursor = line.end;
        }
        if (status != TELA_BAD_INPUT) return status;
        if (is_first && !comment && is_more_to_blame(seek, line)) seek->refused = line;
        if (is_first && !comment && line.end.at > cursor->at) after = line.end;
        is_first = false;
    }
    *cursor = after;
    return TELA_OK;
}

/* If the line is a row, *separator is the one that shows it; else 0. Under a header any number
 * does. Without one it takes a number at the start, since notes such as "Rows,40" have others. */
static tela_status find_row(const search *seek, tela_sheet_cursor start, char *separator,
                            tela_error *error)
{
    const tela_sheet_row *row = &seek->sheet->row;
    const candidate *above = &seek->accepted;
    tela_sheet_cursor cursor = start;
    *separator = above->separator;
    if (*separator) {
        TELA_TRY(peek(seek->sheet, &cursor, *separator, error));
        const bool fits = !above->is_comment || row->width == seek->sheet->columns;
        if (fits && has_number(row)) return TELA_OK;
    }
    /* Blanks come first here, as "0,5 1,5" is two numbers. */
    for (const char *next = "; ,|"; (*separator = *next); next++) {
        cursor = start;
        TELA_TRY(peek(seek->sheet, &cursor, *separator, error));
        const bool is_title = *next == ' ' && row->count > 1 && !above->separator &&
                              !tela_sheet_is_number(row->cells.at[1]);
        if (row->count > 1 && tela_sheet_is_number(row->cells.at[0]) && !is_title) break;
    }
    return TELA_OK;
}

/* Empty, or Excel's "sep=;". */
static bool is_idle(const char *line)
{
    const char end = line[strspn(line, SEPARATORS "\"")];
    return !end || end == '\n' || strncmp(line + (*line == '"'), "sep=", strlen("sep=")) == 0;
}

/* Leaves `next` at the first row, or at the end. */
static tela_status seek_row(search *seek, char *separator, tela_error *error)
{
    tela_sheet *sheet = seek->sheet;
    tela_sheet_cursor *cursor = &sheet->next;
    *separator = 0;
    while (*cursor->at && cursor->at - sheet->text.data <= TELA_MOST_PREAMBLE_BYTES) {
        if (is_idle(cursor->at)) {
            tela_sheet_skip_line(cursor);
            continue;
        }
        if (!tela_sheet_comment(cursor->at)) TELA_TRY(find_row(seek, *cursor, separator, error));
        if (*separator) return TELA_OK;
        TELA_TRY(try_line(seek, cursor, error));
    }
    if (!*cursor->at || seek->accepted.separator || seek->refused.separator) return TELA_OK;
    sheet->line = cursor->line;
    return tela_fail(error, TELA_BAD_INPUT, "over %d KiB come before the header; take some out",
                     TELA_MOST_PREAMBLE_BYTES >> 10);
}

/* R's write.table starts each row with its name, in quotes, and gives that column no heading. */
static tela_status allow_for_row_names(tela_sheet *sheet, tela_sheet_header header,
                                       tela_error *error)
{
    tela_sheet_cursor first = sheet->next;
    if (*first.at != '"' || first.at[strcspn(first.at, "\n") - 1] == sheet->separator)
        return TELA_OK;
    TELA_TRY(peek(sheet, &first, sheet->separator, error));
    if (sheet->row.width != sheet->headings.width + 1) return TELA_OK;
    tela_text shifted = {0}, *names = &sheet->headings.text;
    tela_text_add_bytes(&shifted, "", 1);
    tela_text_add_bytes(&shifted, names->data, names->length);
    tela_text_free(names);
    *names = shifted;
    TELA_TRY(tela_sheet_index(&sheet->headings, error));
    sheet->columns = sheet->headings.count;
    sheet->is_aligned = true;
    return header.accept(header.context, sheet, error);
}

tela_status tela_sheet_find_header(tela_sheet *sheet, tela_sheet_header header, tela_error *error)
{
    search seek = {sheet, header};
    char separator = 0;
    TELA_TRY(seek_row(&seek, &separator, error));
    /* NumPy writes its header as a comment. Where none is needed, one that does not fit is prose.
     */
    candidate found = seek.accepted;
    if (found.is_comment && header.bare_columns && sheet->row.width != sheet->columns)
        found.separator = 0;
    if (!found.separator) found = seek.refused;
    if (!found.separator && (header.bare_columns || !separator)) {
        sheet->headings.count = 0;
        sheet->columns = header.bare_columns;
        sheet->separator = (char)(separator ? separator : ',');
        return TELA_OK;
    }
    if (!found.separator) found = (candidate){sheet->next, .separator = separator};
    TELA_TRY(try_header(&seek, &found, error));
    sheet->columns = sheet->headings.count;
    sheet->separator = (char)(found.is_comment && separator ? separator : found.separator);
    sheet->next = found.end;
    sheet->is_aligned = sheet->separator == ' ';
    for (int i = 1; i < sheet->columns; i++) sheet->is_aligned |= !*sheet->headings.cells.at[i];
    return found.is_comment ? TELA_OK : allow_for_row_names(sheet, header, error);
}
