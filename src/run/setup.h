/* A scenario that has passed every check, with the device that it would run on. Making one is quick
 * at any size and writes nothing. */
#ifndef TELA_RUN_SETUP_H
#define TELA_RUN_SETUP_H

#include "models/cost.h"
#include "models/writer.h"
#include "run/snapshot_plan.h"

typedef struct {
    const tela_model *model;
    tela_config *config;
    tela_device *device;
    tela_outline outline;
    json_t *derived;
    double step_s;
    int64_t steps;
    int64_t series_every;     /* steps */
    int64_t checkpoint_every; /* steps; 0 for never */
    tela_snapshot_plan snapshots;
    double writer_bytes; /* of the model's own files */
} tela_setup;

/* Makes `auto` the CPU for a model with no GPU path, and refuses it a GPU. */
tela_status tela_suit_device(const tela_model *model, tela_device_kind *kind, tela_error *error);

/* `options` may be NULL. *setup is for tela_setup_close even after a failure. */
tela_status tela_setup_open(const tela_scenario *scenario, const tela_options *options,
                            tela_setup *setup, tela_error *error);

/* The same for a run that is only to be looked at, on a machine that may be too small for it. */
tela_status tela_setup_outline(const tela_scenario *scenario, tela_setup *setup, tela_error *error);

/* The model's forecast of the work, for a model that has a `cost`. *forecast is for
 * tela_forecast_free even after a failure. */
tela_status tela_setup_forecast(const tela_setup *setup, tela_pilot pilot, tela_forecast *forecast,
                                tela_error *error);
void tela_forecast_free(tela_forecast *forecast);

/* The model's checks and that of memory, for a config that has gained an event. */
tela_status tela_setup_review(const tela_setup *setup, tela_error *error);

int64_t tela_model_steps(const tela_model *model, double duration_s, double step_s);

/* How many steps come before an event; INT64_MAX if the run ends first. */
int64_t tela_setup_event_step(const tela_setup *setup, const tela_event *event);

/* Fewer than `steps` if the model expects to end early. */
int64_t tela_setup_likely_steps(const tela_setup *setup);

int64_t tela_setup_rows(const tela_setup *setup);

/* The run as the model's writer sees it, but for what exists only once it has started. */
tela_writing tela_setup_writing(const tela_setup *setup);

/* The most that the folder holds at a time. */
int64_t tela_setup_checkpoints(const tela_setup *setup);

/* Of the run folder, if things happen where the model expects and nothing compresses. */
double tela_setup_disk_bytes(const tela_setup *setup);

void tela_setup_close(tela_setup *setup);

#endif
