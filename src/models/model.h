/* A model is one table. Runs, snapshots, checkpoints and reports work from it, and none of them
 * names a model.
 *
 * Each rank has a state of its own, for its box of the partition. `start`, `load`, `advance` and
 * `act` are called on all ranks together and may hold rounds (comm/comm.h). The others may not. */
#ifndef TELA_MODELS_MODEL_H
#define TELA_MODELS_MODEL_H

#include <jansson.h>

#include "core/text.h"
#include "device/device.h"
#include "formats/records.h"
#include "formats/series.h"
#include "scenario/config.h"
#include "space/body.h"
#include "space/crowd.h"
#include "space/partition.h"

typedef struct {
    const char *name;
    const char *unit; /* "" for none */
    const char *help;
    /* For a field of small whole numbers, what 0, 1, ... mean; ends with NULL. Else NULL. */
    const char *const *codes;
    bool unchanging;
} tela_field;

/* Point (i, j, k) is the cube of side `spacing` whose lowest corner is origin + (i, j, k) spacing.
 */
typedef struct {
    int64_t size[3];
    int dimensions;
    double spacing, origin[3]; /* m */
} tela_lattice;

/* In m. Spheres' places are measured from it. */
static inline double tela_lattice_middle(const tela_lattice *lattice, int axis)
{
    return lattice->origin[axis] + lattice->spacing * (double)lattice->size[axis] / 2;
}

static inline tela_frame tela_frame_of(const tela_lattice *lattice)
{
    const tela_frame frame = {{(int)lattice->size[0], (int)lattice->size[1], (int)lattice->size[2]},
                              (float)(1e6 * lattice->spacing)};
    return frame;
}

enum { TELA_OUTLOOK_SPANS = 64 };

/* A rough forecast for a world of spheres. */
typedef struct {
    int64_t steps;                          /* after which the run ends, perhaps early */
    double spheres[TELA_OUTLOOK_SPANS + 1]; /* at even times from zero until then */
} tela_outlook;

/* What a scenario asks for, known without building it. */
typedef struct {
    tela_lattice lattice;
    const tela_field *fields; /* outlives the simulation */
    int field_count;
    int column_count;
    int64_t series_steps; /* between rows if the scenario says `auto`; 0 stands for 1 */
    tela_box focus;       /* where the model expects things to happen, for sizing snapshots */
    double memory_bytes;  /* of state on the device, early in the run */
    const char *size_key; /* the key to blame if that is too much */
    const char *size_advice;
    tela_sharing sharing; /* zeros if it runs on one rank only */
    tela_body body;       /* from the model's `body`; or zeros */
    bool of_spheres;      /* the model has a `crowd` */
    tela_outlook outlook; /* if it has */
} tela_outline;

/* All of it outlives the state. The boxes change only before `start` or `load`. */
typedef struct {
    const tela_config *config; /* checked */
    tela_device *device;
    const tela_partition *partition;
    tela_series *series; /* the same on every rank */
} tela_context;

/* Where a saved state had got to. No event of this step has applied yet. */
typedef struct {
    int64_t steps;
    int events; /* that have applied: the first of the config's */
} tela_moment;

/* A model's `read_field`, or that of a whole simulation, with what it reads from. */
typedef struct {
    tela_status (*read)(void *from, int field, tela_box box, int64_t stride, float *values,
                        tela_error *error);
    void *from;
    /* Only that of a whole simulation of spheres has this. */
    tela_status (*pour_spheres)(void *from, tela_choice choice, tela_sink sink, tela_error *error);
} tela_reader;

/* What to do about a run that has diverged. */
typedef struct {
    char advice[240]; /* for the user, if the run is to stop */
    const char *key;  /* if not NULL, it may instead start again with `value` for this */
    tela_label value;
    char change[64]; /* that, in words */
} tela_remedy;

typedef struct tela_model {
    tela_schema schema;

    /* If not NULL, comes before all that follows, and attaches to the config whatever is too costly
     * to work out twice. No event may change that. `device` is for warnings; without one, only
     * `step_s` will be called. */
    tela_status (*prepare)(tela_config *config, const tela_device *device, tela_error *error);

    /* The length of a step, in seconds. */
    double (*step_s)(const tela_config *config);

    /* Refuses what no single key's range can, and is quick at any size. Adds to `derived` the
     * numbers that follow from the scenario, each name ending in its unit. `device` is for
     * warnings. */
    tela_status (*check)(const tela_config *config, const tela_device *device,
                         tela_outline *outline, json_t *derived, tela_error *error);

    /* If not NULL, appends to what `tela check` prints. */
    void (*brief)(const tela_config *config, tela_text *text);

    /* Builds what no step changes, and declares the series' columns. `start` or `load` follows.
     * *state is for `destroy` even after a failure. */
    tela_status (*create)(const tela_context *context, void **state, tela_error *error);

    /* Builds this rank's part of the state at time zero, and adds the first row. */
    tela_status (*start)(void *state, tela_error *error);

    /* Takes up to `steps` steps, adds the rows that are due and waits for the device. Fewer are
     * `done` only on failure, or if the model has finished. */
    tela_status (*advance)(void *state, int64_t steps, int64_t *done, tela_error *error);

    /* For when `advance` gives TELA_DIVERGED; or NULL. */
    tela_remedy (*remedy)(const tela_config *config);

    /* Applies an event before the next step: new parameters, or an act at a place. */
    tela_status (*act)(void *state, const tela_event *event, tela_error *error);

    /* The config has gained an event, so its `events` have moved; `applied` of them have applied.
     * Returns false if the state must be started or loaded again to make room for what is to come.
     * NULL if the model keeps nothing of them. */
    bool (*amend)(void *state, int applied);

    /* Reads every `stride`th point of a box inside this rank's into host memory, x fastest. */
    tela_status (*read_field)(void *state, int field, tela_box box, int64_t stride, float *values,
                              tela_error *error);

    /* The same into memory on the state's GPU, which spares the viewer two crossings; or NULL. */
    tela_status (*show_field)(void *state, int field, tela_box box, int64_t stride, float *values,
                              tela_error *error);

    /* A world that fills little of its box has these two, and snapshots and pictures then come from
     * them alone. The second gives this rank's records of a part, as `save` does. Of the nodes, it
     * may leave out any that are not among every `stride`th point of `box`. */
    tela_body (*body)(const tela_config *config);
    tela_status (*exhibit)(void *state, tela_part part, tela_box box, int64_t stride,
                           tela_sink sink, tela_error *error);

    /* A world of spheres has this, and snapshots and pictures then come from its crowd. */
    tela_crowd (*crowd)(void *state);

    /* A box in which something has happened. Snapshots are cropped to the hull of the ranks' boxes,
     * unless all are empty. NULL stands for the rank's whole box. */
    tela_status (*extent)(void *state, tela_box *box, tela_error *error);

    /* The sum of the hashes of this rank's records, whatever their layout or order. Rank 0 speaks
     * for what all ranks have. If NULL, the engine hashes what `save` gives. */
    tela_status (*hash)(void *state, uint64_t *hash, tela_error *error);

    /* Of its records, ending with a NULL name; or NULL if it has no `save` and `load`. */
    const tela_table *tables;

    /* Gives this rank's records, a few megabytes at a time, and changes nothing. It is called
     * only after a step, unless it stands in for `hash`. */
    tela_status (*save)(void *state, tela_sink sink, tela_error *error);

    /* Drops any state that it has, and takes that of its box from `source`. It adds no row. A
     * record that no run could have saved is TELA_BAD_INPUT. */
    tela_status (*load)(void *state, tela_moment moment, tela_source source, tela_error *error);

    /* Adds the work of a step in this rank's box; before `start`, what it expects. May be NULL. */
    tela_status (*weigh)(void *state, tela_loads *loads, tela_error *error);

    /* Adds the headline numbers to a JSON object. NULL stands for the series' last row. */
    tela_status (*results)(void *state, json_t *results, tela_error *error);

    /* If not NULL, gives a series finer than the output's for the report, or that of the panels'
     * kymograph. `load` leaves it be. */
    tela_series *(*history)(void *state);

    /* Accepts NULL. May be NULL if all of the state is the device's, which frees it. */
    void (*destroy)(void *state);

    const struct tela_rulebook *rulebook; /* if it takes rules; see rules/book.h */
    const struct tela_cost *cost;         /* for the planner, or NULL; see models/cost.h */
    const struct tela_panels *panels;     /* its part of report.html; see models/panels.h */
    const struct tela_scene *scene;       /* of the viewer, or NULL; see models/look.h */
    const struct tela_writer *writer;     /* its own files, or NULL; see models/writer.h */

    /* Without it the context's device is always the CPU, whose memory the host can touch. A model
     * with a `cost` must have it, since the planner tries both. */
    bool runs_on_gpu;

    /* After `advance` fails with TELA_NO_MEMORY the state is still whole, at the last step done,
     * and can be read. A run then ends with all its results so far. */
    bool whole_without_memory;

    bool rounds_steps; /* a run ends at the step nearest its duration, not the first that is past */

    /* For a model that finishes once it has converged, else NULL: the live key that says when, and
     * its value under `params`. A smaller one takes the same steps and then more, and 0 takes all.
     */
    const char *tolerance_key;
    double (*tolerance)(const tela_config *prepared, const void *params);

    /* For `tela converge`: the key that sets the lattice's spacing, or NULL if the model has none
     * to refine; and those results that describe the method and are no answer, ending with NULL. */
    const char *spacing_key;
    const char *const *method_results;

    const char *timed_result; /* one that comes from the clock, and so never repeats; or NULL */
} tela_model;

/* Those of this build, ending with NULL. cmake/Models.cmake writes the list. */
extern const tela_model *const tela_models[];

#endif
