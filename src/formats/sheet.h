/* A table of text, as people and spreadsheets save it. docs/input-files.md lists the forms. */
#ifndef TELA_FORMATS_SHEET_H
#define TELA_FORMATS_SHEET_H

#include "formats/sheet_number.h"
#include "formats/sheet_row.h"

enum {
    TELA_MOST_TABLE_BYTES = 1 << 30,
    TELA_MOST_PREAMBLE_BYTES = 64 << 10 /* of titles and comments above the header */
};

typedef struct tela_sheet tela_sheet;

/* Only its reader can tell a header from a title. */
typedef struct {
    /* Looks at the headings of each line that may be the header, and last at those of the one
     * that is. It refuses with TELA_BAD_INPUT, and need not say where. */
    tela_status (*accept)(void *context, const tela_sheet *sheet, tela_error *error);
    void *context;
    int bare_columns; /* if not 0, a table of so many may do without a header */
} tela_sheet_header;

struct tela_sheet {
    const char *path;
    tela_sheet_row headings; /* none if the table is bare, or the file holds nothing */
    tela_sheet_row row;      /* the one in hand */
    int64_t rows, line;      /* the line is that of the row in hand, or else of the header */
    int columns;
    int least_width; /* of the rows so far, with their empty cells; 0 before the first */
    char separator;
    bool is_aligned; /* a short row would not show which of its cells is missing */
    tela_sheet_clues clues, *column_clues;
    tela_text text;
    tela_sheet_cursor next;
};

/* `path` outlives *sheet, which is for tela_sheet_free even after a failure. Every row is seen to
 * be well formed. */
tela_status tela_sheet_open(const char *path, tela_sheet_header header, tela_sheet *sheet,
                            tela_error *error);

/* Gives `take` each row in turn, and starts its refusal with the file and line. */
tela_status tela_sheet_read(tela_sheet *sheet,
                            tela_status (*take)(void *context, const tela_sheet *sheet,
                                                tela_error *error),
                            void *context, tela_error *error);

void tela_sheet_free(tela_sheet *sheet);

/* Of the row in hand. A short row has empty cells at its end, and so has column -1. */
static inline const char *tela_sheet_cell(const tela_sheet *sheet, int column)
{
    return column >= 0 && column < sheet->row.count ? sheet->row.cells.at[column] : "";
}

static inline tela_sheet_marks tela_sheet_marks_of(const tela_sheet *sheet, int column)
{
    return tela_sheet_judge(sheet->column_clues[column], sheet->clues, sheet->separator);
}

/* That cell as a finite number. `what` starts the message. */
static inline tela_status tela_sheet_value(const tela_sheet *sheet, int column, const char *what,
                                           double *value, tela_error *error)
{
    return tela_sheet_number(tela_sheet_marks_of(sheet, column), tela_sheet_cell(sheet, column),
                             what, value, error);
}

/* The column that `name` means, or -1. Two that it may mean are refused. */
tela_status tela_sheet_find(const tela_sheet *sheet, const char *name, int *column,
                            tela_error *error);

#endif
