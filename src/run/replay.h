/* A run folder's snapshots, as something to draw. */
#ifndef TELA_RUN_REPLAY_H
#define TELA_RUN_REPLAY_H

#include "run/setup.h"
#include "view/renderer.h"

typedef struct tela_replay tela_replay;

/* It only reads the folder. *replay is for tela_replay_close even after a failure. */
tela_status tela_replay_open(const char *folder, tela_replay **replay, tela_error *error);

/* Of its scenario.yaml. */
const tela_setup *tela_replay_setup(const tela_replay *replay);
const tela_series *tela_replay_series(const tela_replay *replay);

/* The model's opening look, or for one snapshot its closing look, cut to what the snapshots hold.
 */
tela_look tela_replay_look(const tela_replay *replay);

/* Those of its setup, or fewer if the model finished early. */
int64_t tela_replay_steps(const tela_replay *replay);

int tela_replay_count(const tela_replay *replay); /* at least 1 */
int64_t tela_replay_step(const tela_replay *replay, int snapshot);

/* It lasts until the next call. */
tela_status tela_replay_subject(tela_replay *replay, int snapshot, tela_subject *subject,
                                tela_error *error);

void tela_replay_close(tela_replay *replay); /* accepts NULL */

#endif
