/* How a run's results change with the spacing of its lattice, and where they are heading. */
#ifndef TELA_RUN_EXTRAPOLATE_H
#define TELA_RUN_EXTRAPOLATE_H

#include <jansson.h>

#include "core/text.h"

enum { TELA_MOST_LEVELS = 8 };

typedef struct {
    int count;    /* from 2 to TELA_MOST_LEVELS, the coarsest first */
    double ratio; /* of each spacing to the next */
    double spacings[TELA_MOST_LEVELS];
    json_t *results[TELA_MOST_LEVELS];
} tela_levels;

/* Adds a member to `trends` for each number that all levels have, under its dotted key. A list of
 * numbers counts as its length. `skipped` has keys of the top level, and is NULL or ends with it.
 */
tela_status tela_extrapolate(const tela_levels *levels, const char *const *skipped, json_t *trends,
                             tela_error *error);

/* Appends those as a table. */
void tela_text_add_trends(tela_text *text, const tela_levels *levels, json_t *trends);

#endif
