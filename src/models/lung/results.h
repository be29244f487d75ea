/* The lung model's headline numbers, which follow from its series. */
#ifndef TELA_LUNG_RESULTS_H
#define TELA_LUNG_RESULTS_H

#include <jansson.h>

#include "formats/series.h"

/* Adds them to a JSON object. The series has the columns of names.h, and at least its first row.
 * `foci` counts all that are scheduled. */
tela_status lung_results(const tela_series *series, int64_t foci, json_t *results,
                         tela_error *error);

#endif
