/* The run folder's inputs/: copies of the files that a scenario names, and an index of them. */
#ifndef TELA_RUN_INPUTS_H
#define TELA_RUN_INPUTS_H

#include "run/folder.h"
#include "scenario/config.h"

/* Copies each input, or only notes its path and hash if it is large, and has `config` written with
 * the new paths from then on. Then removes an earlier run's copies, except those still in use. */
tela_status tela_inputs_keep(tela_config *config, const tela_folder *folder, tela_error *error);

#endif
