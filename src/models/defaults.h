/* Each calls a model's hook, or does its work if the model has left it out. */
#ifndef TELA_MODELS_DEFAULTS_H
#define TELA_MODELS_DEFAULTS_H

#include "models/model.h"

tela_status tela_model_hash(const tela_model *model, void *state, int rank, uint64_t *hash,
                            tela_error *error);

tela_status tela_model_results(const tela_model *model, void *state, const tela_series *series,
                               json_t *results, tela_error *error);

#endif
