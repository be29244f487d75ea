/* The wound model's headline numbers, which follow from its series alone. */
#ifndef TELA_WOUND_RESULTS_H
#define TELA_WOUND_RESULTS_H

#include <jansson.h>

#include "formats/series.h"

/* Adds them to a JSON object. One that the series does not define, such as the peak of a flat
 * curve, is null. */
tela_status wound_results(const tela_series *series, json_t *results, tela_error *error);

#endif
