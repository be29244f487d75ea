/* The run folder's checkpoints/: which to keep, and which to go on from. */
#ifndef TELA_RUN_CHECKPOINTS_H
#define TELA_RUN_CHECKPOINTS_H

#include "formats/checkpoint.h"
#include "run/folder.h"

#define TELA_SAVED_SCENARIO "run/scenario"

/* The last checkpoint of a folder that is whole. */
typedef struct {
    tela_checkpoint *file; /* NULL if there is none, and then the next three are zeros */
    int64_t steps;
    double time_s;
    char *scenario_yaml;
    tela_path path;
    int damaged; /* how many later ones were passed over */
} tela_saved;

/* Among those up to step `latest`. Names each damaged one in a warning, and changes nothing. *saved
 * is for tela_saved_close even after a failure. */
tela_status tela_checkpoints_find(const tela_folder *folder, int64_t latest,
                                  const tela_options *options, tela_saved *saved,
                                  tela_error *error);
void tela_saved_close(tela_saved *saved);

/* Renames those that were passed over, so that they are kept and no longer count. */
tela_status tela_checkpoints_set_aside(const tela_folder *folder, const tela_saved *saved,
                                       tela_error *error);

/* These go before and after the writing of the checkpoint of `steps`. The second waits until its
 * name is on the disk, and only then removes all but it and the one before. */
tela_status tela_checkpoints_begin(const tela_folder *folder, int64_t steps, tela_path *path,
                                   tela_error *error);
tela_status tela_checkpoints_end(const tela_folder *folder, tela_error *error);

#endif
