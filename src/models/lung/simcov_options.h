/* SIMCoV's options, under the names of both its programs, and the keys that they stand for. */
#ifndef TELA_LUNG_SIMCOV_OPTIONS_H
#define TELA_LUNG_SIMCOV_OPTIONS_H

#include "scenario/dialect.h"

typedef enum { SIMCOV_CPU, SIMCOV_GPU, SIMCOV_PROGRAMS } simcov_program;

/* How a value is written and what becomes of it. */
typedef enum {
    OPTION_NUMBER,
    OPTION_STEPS,
    OPTION_FLAG,
    OPTION_SEED,
    OPTION_DURATION,
    OPTION_GRID,
    OPTION_LUNG,
    OPTION_AXIS, /* one item of either */
    OPTION_LUNG_MODEL,
    OPTION_COORDINATES,
    OPTION_FOCI,
    OPTION_FLOOR,
    OPTION_SAMPLE_PERIOD,
    OPTION_SAMPLE_SIZE,
    OPTION_SERIES_PERIOD,
    OPTION_FOLDER,
    OPTION_RENAMED, /* a number whose name has been retired */
    OPTION_IDLE     /* tunes SIMCoV's speed or its messages, and does nothing here */
} simcov_kind;

typedef struct {
    const char *names[SIMCOV_PROGRAMS]; /* NULL if a program lacks it */
    simcov_kind kind;
    const char *key;
    size_t offset; /* in lung_params, of a number, steps or a flag */
} simcov_option;

enum { SIMCOV_MOST_OPTIONS = 64 };

extern const simcov_option simcov_options[];
extern const int simcov_option_count;

/* The smallest V_min of SIMCoV-CPU, which has no option for it. */
#define SIMCOV_FLOOR 1e-10

/* NULL if the program has no such option. */
const simcov_option *simcov_find(simcov_program program, const char *name);

/* The name that `typed` is most likely a slip for, or NULL. */
const char *simcov_nearest(simcov_program program, const char *typed);

/* Gives the option's keys their values. `value` is NULL for a name alone. */
tela_status simcov_translate(tela_import *import, const simcov_option *option, const char *value);

#endif
