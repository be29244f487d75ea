/* What a step of a heart costs, from its cells' equations and without building it. */
#ifndef TELA_HEART_EFFORT_H
#define TELA_HEART_EFFORT_H

#include "models/cost.h"
#include "models/heart/case.h"

/* In bytes, of all the cells. */
typedef struct {
    double moved[TELA_PLACES], held[TELA_PLACES];
    double replicated;  /* of those held */
    double relay_saves; /* a share of those that a GPU moves */
} heart_effort;

tela_status heart_effort_of(const tela_config *config, heart_effort *effort, tela_error *error);

/* For one cell of a large slab of the default cells, stepped by Rush-Larsen. */
heart_effort heart_usual_effort(bool is_double);

/* About as many as the fibre's cyclic reduction takes. */
int heart_fibre_rounds(const heart_case *heart);

#endif
