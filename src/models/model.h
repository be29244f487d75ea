/* A model is one table. Runs, snapshots and reports work from it, and none of them names a model.
 */
#ifndef TELA_MODELS_MODEL_H
#define TELA_MODELS_MODEL_H

#include <jansson.h>

#include "core/text.h"
#include "device/device.h"
#include "formats/series.h"
#include "scenario/config.h"

typedef struct {
    const char *name;
    const char *unit; /* "" for none */
    const char *help;
    /* For a field of small whole numbers, what 0, 1, ... mean; ends with NULL. Else NULL. */
    const char *const *codes;
} tela_field;

/* Point (i, j, k) is the cube of side `spacing` whose lowest corner is (i, j, k) * spacing. */
typedef struct {
    int64_t size[3];
    int dimensions;
    double spacing; /* m */
} tela_lattice;

/* What a scenario asks for, known without building it. */
typedef struct {
    tela_lattice lattice;
    const tela_field *fields; /* outlives the simulation */
    int field_count;
    int column_count;
    tela_box focus;       /* where the model expects things to happen, for sizing snapshots */
    double memory_bytes;  /* of state on the device, early in the run */
    const char *size_key; /* the key to blame if that is too much */
    const char *size_advice;
} tela_outline;

typedef struct tela_model {
    tela_schema schema;

    /* The length of a step, in seconds. */
    double (*step_s)(const tela_config *config);

    /* Refuses what no single key's range can, and is quick at any size. Adds to `derived` the
     * numbers that follow from the scenario, each name ending in its unit. `device` is for
     * warnings. */
    tela_status (*check)(const tela_config *config, const tela_device *device,
                         tela_outline *outline, json_t *derived, tela_error *error);

    /* Builds the state at time zero from a checked config, declares the columns of `series` and
     * adds its first row. All three outlive the state. *state is for `destroy` even after a
     * failure. */
    tela_status (*create)(const tela_config *config, tela_device *device, tela_series *series,
                          void **state, tela_error *error);

    /* Takes up to `steps` steps, adds the rows that are due and waits for the device. Fewer are
     * `done` only on failure, or if the model has finished. */
    tela_status (*advance)(void *state, int64_t steps, int64_t *done, tela_error *error);

    /* Applies an event before the next step: new parameters, or an act at a place. */
    tela_status (*act)(void *state, const tela_event *event, tela_error *error);

    /* Reads every `stride`th point of a box inside the lattice into host memory, x fastest. */
    tela_status (*read_field)(void *state, int field, tela_box box, int64_t stride, float *values,
                              tela_error *error);

    /* The box in which something has happened, to which snapshots are cropped. Never empty. */
    tela_status (*extent)(void *state, tela_box *box, tela_error *error);

    /* The sum of the hashes of the state's records, whatever their layout or order. */
    tela_status (*hash)(void *state, uint64_t *hash, tela_error *error);

    /* Adds the headline numbers to a JSON object. */
    tela_status (*results)(void *state, json_t *results, tela_error *error);

    /* If not NULL, gives a series finer than the output's, for the report. */
    const tela_series *(*history)(void *state);

    void (*destroy)(void *state); /* accepts NULL */

    const struct tela_panels *panels; /* its part of report.html; see models/panels.h */
    const struct tela_writer *writer; /* its own files, or NULL; see models/writer.h */

    /* After `advance` fails with TELA_NO_MEMORY the state is still whole, at the last step done,
     * and can be read. A run then ends with all its results so far. */
    bool whole_without_memory;
} tela_model;

/* The built-in models, ending with NULL. */
extern const tela_model *const tela_models[];

#endif
