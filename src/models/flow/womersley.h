/* The profile of pulsing flow in a straight pipe (Womersley, 1955). */
#ifndef TELA_FLOW_WOMERSLEY_H
#define TELA_FLOW_WOMERSLEY_H

#include "models/flow/case.h"
#include "models/flow/world.h"

/* An inflow is `terms[0]` plus, for each harmonic k, terms[2k - 1] cos + terms[2k] sin. */
typedef struct {
    double terms[FLOW_TERMS];
} flow_harmonics;

flow_harmonics flow_harmonics_of(const flow_opening *opening, const flow_drive *drive);

/* The velocity at a place and time is the sum of its shapes times these, over the area. */
void flow_womersley_terms(const flow_harmonics *harmonics, double periods,
                          double terms[FLOW_TERMS]);

/* `number` is Womersley's, of the first harmonic, and `reach` is 1 at the wall. */
void flow_womersley_shapes(double number, double reach, float shapes[FLOW_TERMS]);

#endif
