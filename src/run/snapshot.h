/* Writes a run's snapshots and their index into fields/. */
#ifndef TELA_RUN_SNAPSHOT_H
#define TELA_RUN_SNAPSHOT_H

#include "run/folder.h"
#include "run/sim.h"

/* Takes a snapshot of the state as it is, unless it has one already, and appends its record to the
 * JSON array `records`: file, step, time_s, from, to, stride and a note that says these in words.
 */
tela_status tela_snapshot_take(tela_sim *sim, const tela_folder *folder, json_t *records,
                               tela_error *error);

#endif
