/* A table of numbers that gains a row as a run goes on. The first column is time. */
#ifndef TELA_FORMATS_SERIES_H
#define TELA_FORMATS_SERIES_H

#include "core/status.h"

/* Start from {0}. */
typedef struct {
    int columns;
    char **names;
    int64_t rows, capacity;
    double *values; /* row after row */
    int64_t every;  /* steps between rows */
    int64_t last;   /* the run's last step, which gets a row too */
    int *slots;     /* a hash table of the names: 1 + a column, or 0; NULL if none was added */
    int slot_count;
} tela_series;

/* Only before the first row. A name that is already there is TELA_BAD_INPUT. */
tela_status tela_series_add_column(tela_series *series, tela_error *error, const char *format, ...)
    TELA_PRINTF(3, 4);

/* Whether the state after `step` steps gets a row. */
static inline bool tela_series_due(const tela_series *series, int64_t step)
{
    return step % series->every == 0 || step == series->last;
}

/* Appends a row of zeros for the caller to fill. */
tela_status tela_series_add_row(tela_series *series, double **row, tela_error *error);

/* Call it after taking some of `names` out. */
void tela_series_reindex(tela_series *series);

/* The index of a column, or -1. */
int tela_series_find(const tela_series *series, const char *name);

static inline double tela_series_at(const tela_series *series, int64_t row, int column)
{
    return series->values[row * series->columns + column];
}

void tela_series_free(tela_series *series);

#endif
