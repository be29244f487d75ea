/* What a model tells the planner. Work is counted in **points**: the thing that a step mostly goes
 * over, such as a fluid node or a cell. Other work counts as the points that take as long, so that
 * the time of a step is in proportion to them at any size. */
#ifndef TELA_MODELS_COST_H
#define TELA_MODELS_COST_H

#include "models/model.h"

enum { TELA_ON_CPU, TELA_ON_GPU, TELA_PLACES };

static inline int tela_place_of(const tela_device *device)
{
    return device->kind == TELA_DEVICE_CUDA ? TELA_ON_GPU : TELA_ON_CPU;
}

/* What a probe calls this machine, and a history too unless it is told otherwise. */
static inline const char *tela_local_name(int place)
{
    return place == TELA_ON_GPU ? "local_gpu" : "local";
}

/* For one point, in bytes. */
typedef struct {
    double moved;  /* read and written in a step; where arithmetic binds, what takes as long */
    double halo;   /* sent in a step, if it lies in a border one point deep */
    double memory; /* held; it serves only a workload that gives its own points */
} tela_point_sizes;

/* Points that are spread evenly over a span of the lattice. */
typedef struct {
    tela_span span;
    double points;
} tela_patch;

typedef TELA_LIST(tela_patch) tela_patches;

/* The planner fills in the scenario's steps, and 1 for `rounds`, `reach` and `overhead`. It frees
 * the lists. */
typedef struct {
    double steps;
    double points;    /* the mean over the steps */
    double low, high; /* the same, in a run that turns out light or heavy; 0 if it is certain */

    double memory_bytes[TELA_PLACES]; /* `peak_bytes` of a run on one rank */
    double replicated_bytes;          /* of those, what every rank holds a copy of */
    double border_bytes;              /* more, for the halos of each of two ranks */

    /* Where the work is in a typical step, on any scale; or none if it is even. The ranks' boxes
     * are fitted to `loads`, as the model's `weigh` would give them, or else to the patches. */
    tela_patches patches;
    tela_loads loads;
    int reach;      /* of a halo, in points of the lattice */
    int further[3]; /* added to that along each axis */
    double rounds;  /* in which ranks exchange halos, in a step */

    double overhead; /* the fixed cost of a step, over that of the model's trials */
    bool serial;     /* one core, or one card, does it all */
    /* Shares of a step's two parts, where one run has a card to itself. A trial is not so run. */
    struct {
        double bytes, overhead;
    } lone_gpu_saves;
} tela_forecast;

/* Sees the pilot's state at time zero and after each stretch. Gives the steps in the next, or 0. */
typedef int64_t tela_pilot_watch(void *user, void *state, int64_t step);

/* Runs the scenario with some changes, on the CPU, until `watch` or the scenario ends it. A
 * forecast bounds its pilots by counted work and not by time, so that a plan can be repeated. */
typedef struct {
    tela_status (*fly)(void *context, const tela_override *changes, int count,
                       tela_pilot_watch *watch, void *user, tela_error *error);
    void *context;
} tela_pilot;

/* A scenario that `tela probe` times, from after its first steps until it ends or time is up. */
typedef struct {
    const char *yaml;
    int64_t untimed_steps;
} tela_trial;

typedef struct tela_cost {
    const char *points_name; /* "fluid nodes" */

    /* `config` has not been prepared if a workload with its own points could not be. */
    tela_point_sizes (*sizes)(const tela_config *config, int place);

    /* Where `point_steps` is NULL it may not use the pilot. */
    tela_status (*forecast)(const tela_config *config, const tela_outline *outline,
                            tela_pilot pilot, tela_forecast *forecast, tela_error *error);

    /* This rank's points, summed over its steps. Only its rise during an `advance` is read. NULL if
     * the work does not follow the state. */
    double (*point_steps)(const void *state);

    /* How a point's bytes change with the size of a world of the usual shape, on any scale; or NULL
     * if they do not. It prices a recorded run of another size. */
    double (*usual_bytes)(double points, int place);

    /* One that is beyond the cache, and one so small that the fixed cost of a step shows. A GPU
     * takes the CPU's small one unless it has its own. */
    tela_trial large[TELA_PLACES], small, small_on_gpu;
} tela_cost;

#endif
