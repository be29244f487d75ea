#ifndef TELA_RUN_RUN_H
#define TELA_RUN_RUN_H

#include "models/model.h"

/* tela_run for any model, built in or not. */
tela_status tela_run_model(const tela_model *model, const tela_scenario *scenario,
                           const tela_run_options *options, char **text, tela_error *error);

#endif
