/* The shape of a wound's curves, and the twelve patterns of healing that they should follow. */
#ifndef TELA_WOUND_PATTERNS_H
#define TELA_WOUND_PATTERNS_H

#include "models/panels.h"

enum { PATTERNS = 12 };

/* The time in hours around which a column is near its maximum. NaN if it never rises above its
 * first row, or if nothing was ever damaged, so that any rise is noise. */
double wound_peak_h(const tela_series *series, const char *column);

/* Measures every pattern, in the order of their numbers, and returns PATTERNS. Returns 0 if the
 * series is shorter than the 14 days that they describe. */
int wound_judge_patterns(const tela_series *series, tela_check *checks);

#endif
