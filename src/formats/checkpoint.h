/* A checkpoint's file: HDF5, behind a few lines of text that give its format and a checksum of all
 * the rest. It holds named tables of records, arrays and texts, and a name may have slashes. */
#ifndef TELA_FORMATS_CHECKPOINT_H
#define TELA_FORMATS_CHECKPOINT_H

#include <jansson.h>

#include "core/text.h"
#include "formats/records.h"
#include "formats/series.h"

/* It goes up when a reader of the old form would go wrong, which a new member does not make it. */
enum { TELA_CHECKPOINT_VERSION = 1 };

typedef struct {
    tela_number_type type;
    int64_t rows, columns;
    void *values; /* row after row */
} tela_array;

/* ---- checkpoint_write.c ---- */

typedef struct tela_draft tela_draft;

/* `notes` are strings and numbers, and become attributes of the root. *draft is for
 * tela_draft_finish even after a failure. */
tela_status tela_draft_create(const char *path, json_t *notes, tela_draft **draft,
                              tela_error *error);

/* Stores each of `tables` as GROUP/NAME, and holds under a megabyte of each at a time. */
tela_status tela_draft_add_tables(tela_draft *draft, const char *group, const tela_table *tables,
                                  tela_source source, tela_error *error);
tela_status tela_draft_add_array(tela_draft *draft, const char *name, tela_array array,
                                 tela_error *error);
tela_status tela_draft_add_text(tela_draft *draft, const char *name, const char *text,
                                tela_error *error);
tela_status tela_draft_add_series(tela_draft *draft, const char *name, const tela_series *series,
                                  tela_error *error);

/* If `status`, that of filling it, is TELA_OK, seals the file, waits for the disk and gives it its
 * name. After any failure `path` is as it was before. Frees the draft. */
tela_status tela_draft_finish(tela_draft *draft, tela_status status, tela_error *error);

/* ---- checkpoint_read.c. What is missing or has the wrong form is TELA_BAD_INPUT. ---- */

typedef struct tela_checkpoint tela_checkpoint;

/* Checks every byte before HDF5 sees any. A failure is because the file is *damaged, or else
 * because it is from a later release or cannot be opened; *file is then NULL. */
tela_status tela_checkpoint_open(const char *path, tela_checkpoint **file, bool *damaged,
                                 tela_error *error);

/* These two read a note. */
tela_status tela_checkpoint_number(tela_checkpoint *file, const char *name, double *number,
                                   tela_error *error);
tela_status tela_checkpoint_word(tela_checkpoint *file, const char *name, tela_label *word,
                                 tela_error *error);

/* Members are found by name, and one that the file lacks is zeros. So a table that it lacks is
 * empty. */
tela_status tela_checkpoint_pour(tela_checkpoint *file, const char *group, const tela_table *tables,
                                 tela_sink sink, tela_error *error);

/* Takes the `type` of *array and fills in the rest, with no rows if the file lacks it. `values` is
 * for free even after a failure, and so is *text. */
tela_status tela_checkpoint_array(tela_checkpoint *file, const char *name, tela_array *array,
                                  tela_error *error);
tela_status tela_checkpoint_text(tela_checkpoint *file, const char *name, char **text,
                                 tela_error *error);

/* Appends the rows. Columns are found by name, and one that the file lacks is NaN. */
tela_status tela_checkpoint_series(tela_checkpoint *file, const char *name, tela_series *series,
                                   tela_error *error);

void tela_checkpoint_close(tela_checkpoint *file); /* accepts NULL */

#endif
