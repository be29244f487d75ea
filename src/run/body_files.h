/* The snapshots of a world that has a body: a file of its nodes, and one of its wall. */
#ifndef TELA_RUN_BODY_FILES_H
#define TELA_RUN_BODY_FILES_H

#include "run/folder.h"
#include "run/sim.h"
#include "space/specimen.h"

/* Of the state as it is, for each part that the plan has. `notes` become attributes of both. */
tela_status tela_write_body(tela_sim *sim, const tela_folder *folder, json_t *notes,
                            tela_error *error);

/* What the files of a step cover, and a bit for each of the body's arrays that they hold. */
tela_status tela_survey_body(const tela_body *body, const tela_folder *folder, int64_t step,
                             tela_window *window, uint32_t *held, tela_error *error);

tela_status tela_read_body(const tela_body *body, const tela_folder *folder, int64_t step,
                           const tela_skin *skin, tela_specimen *specimen, tela_error *error);

#endif
