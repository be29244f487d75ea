/* Files of a model's own in the run folder, such as those that another program's scripts read. */
#ifndef TELA_MODELS_WRITER_H
#define TELA_MODELS_WRITER_H

#include "models/model.h"

/* Files that count as results: they keep a second run out of a folder, and --force removes them. */
typedef struct {
    const char *folder;  /* inside the run folder, or "." */
    const char *pattern; /* of their names, as a shell has them */
    /* For a file that a user might have written too: how Tela's starts. Any other is renamed.
     * Only a scenario in the model's dialect gets such a file. */
    const char *mark;
    /* The name's last "_" is followed by the step, from 0, after which the file shows the state. A
     * resumed run keeps the earlier ones of these, and writes all other files again. */
    bool numbered;
} tela_own_files;

/* A run, as its writer sees it. All of it outlives the writer. */
typedef struct {
    const tela_model *model;
    const tela_config *config;
    const tela_device *device; /* for warnings */
    const tela_lattice *lattice;
    int64_t steps, rows; /* that are planned, the row at time zero included */
    /* These are NULL for `check`. */
    const tela_series *series;
    tela_reader state;
    const char *folder;
} tela_writing;

typedef struct tela_writer {
    const tela_own_files *files; /* ends with a NULL pattern */

    /* Refuses what cannot be written, before any file is touched, and says how much would be. */
    tela_status (*check)(const tela_writing *run, double *disk_bytes, tela_error *error);

    /* Called at time zero, or with the series so far when a run resumes. *writer is for `close`
     * even after a failure. */
    tela_status (*open)(const tela_writing *run, void **writer, tela_error *error);

    /* The most steps that may follow the first `done` before `record` must see the state. */
    int64_t (*steps_to_wait)(const void *writer, int64_t done);

    /* Writes what is due after `done` steps. It may be called twice for the last of them. */
    tela_status (*record)(void *writer, int64_t done, bool is_last, tela_error *error);

    /* Writes the rows that are left, without reading the state, and frees the writer. */
    tela_status (*close)(void *writer, tela_error *error);
} tela_writer;

#endif
