/* Puts a model's headline numbers into the summary's `results`. */
#ifndef TELA_MODELS_RESULTS_H
#define TELA_MODELS_RESULTS_H

#include <jansson.h>
#include <stdbool.h>

#include "core/status.h"

typedef struct {
    const char *key;
    double value; /* NaN, if the run does not define it, is written as null */
    bool whole;   /* a count, which is written in full */
} tela_result;

tela_status tela_results_add(json_t *results, const tela_result *numbers, int count,
                             tela_error *error);

#endif
