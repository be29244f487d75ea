/* What stands behind a tela_config. */
#ifndef TELA_SCENARIO_STORE_H
#define TELA_SCENARIO_STORE_H

#include "scenario/common.h"

typedef struct {
    void *object;
    void (*destroy)(void *object);
    int holders;
} tela_attachment;

struct tela_config_store {
    tela_config config;
    tela_arena arena;
    tela_setting *root;     /* at time zero */
    tela_setting *defaults; /* the same, had nothing been given */
    tela_values *values;
    const char **warnings;
    int warning_count;
    tela_attachment *attachment;
    tela_arena timeline; /* the ordered events and their parameters, which a schedule replaces */
};

/* Checks the events, orders them, and works out the parameters after each. Those within one step
 * keep their file order, but for doses; with a `step_s` of zero, only those at the very same time
 * do. */
tela_status tela_timeline_build(tela_config *config, double step_s, tela_error *error);

#endif
