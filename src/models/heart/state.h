/* The heart model's state on one rank, and the parts of its solver. */
#ifndef TELA_HEART_STATE_H
#define TELA_HEART_STATE_H

#include "equations/rosenbrock.h"
#include "models/heart/case.h"
#include "models/heart/kernels.h"
#include "space/probes.h"

/* The most steps that are launched without waiting for the device. */
enum { HEART_STRETCH = 256 };

/* The most places of a strand whose voltages are kept for its pictures. */
enum { HEART_HISTORY_PLACES = 64 };

typedef TELA_LIST(int32_t) heart_places;

/* Every rank has them all. */
typedef struct {
    double voltage;
    heart_tracker tracker;
    TELA_LIST(double) activations;
} heart_probe;

/* A kind of cell on this rank. */
typedef struct {
    tela_cell equations; /* as they are now */
    double *bases;
    heart_places places;
    tela_cells cells;
} heart_population;

/* A stimulus that is on, or will be again. */
typedef struct {
    int32_t *places; /* on the device */
    int64_t count;
    bool is_placed;
    double drive; /* mV/ms, in this stretch */
} heart_electrode;

typedef struct {
    int rank;
    tela_span piece;
} heart_border;

/* One cell under the adaptive solver. Its steps take no notice of the run's, which read it from the
 * arc that they fall in. */
typedef struct {
    tela_rosenbrock solver;
    tela_course behind, ahead; /* the ends of that arc */
    tela_arc arc;
    bool has_arc;
} heart_lone;

typedef struct {
    const tela_config *config;
    const heart_case *heart;
    tela_device *device;
    const tela_partition *partition;
    tela_series *series, history;
    int64_t steps;
    int applied; /* events */

    heart_population *populations; /* by kind */
    heart_probe *probes;
    heart_census census; /* over all ranks, after the last stretch */
    bool has_warned_of_range, has_warned_of_evaluator;
    int64_t timed_steps;
    double timed_s;

    heart_lone lone;

    /* In steps of fixed length. */
    const heart_kernels *kernels;
    bool is_double;
    heart_world world;
    void *buffers[4];      /* the world's voltages, with their margins */
    heart_baton *batons;   /* likewise */
    int32_t first, length; /* the places from this rank's first voxel to its last */
    heart_census *counts;  /* on the device */
    int64_t *trace;        /* the bits of the world's */
    tela_probes history_readings;
    TELA_LIST(heart_electrode) electrodes; /* by stimulus */
    TELA_LIST(heart_border) borders;
    tela_recording *stretch; /* on a GPU, the launches of so many steps with no stimulus */
    int stretch_steps, last_steps;
} heart_state;

static inline bool heart_is_adaptive(const heart_state *state)
{
    return state->heart->scheme.method == HEART_ADAPTIVE;
}

static inline const heart_params *heart_params_now(const heart_state *state)
{
    return tela_config_params(state->config, state->applied);
}

static inline int32_t heart_place_at(const heart_state *state, tela_point voxel)
{
    return (int32_t)tela_span_index(&state->world.held, voxel);
}

/* ---- solver.c ---- */

/* Drops any state, and makes that of time zero under the parameters now in force. */
tela_status heart_build(heart_state *state, tela_error *error);

/* ---- tissue.c ---- */

tela_status heart_build_tissue(heart_state *state, tela_error *error);
void heart_drop_tissue(heart_state *state);

/* Whether any voxel has a rate towards that one of heart_neighbours. */
bool heart_is_coupled(const heart_survey *survey, int neighbour);

/* The world's `reach`, if so many are. */
int heart_reach_for(int neighbours);

bool heart_maps_apd(const heart_case *heart);

/* Gives a kind's cells the equations that it now has. */
tela_status heart_define_cells(heart_state *state, int kind, tela_error *error);

/* One of the world's arrays. *mirror is for tela_mirror_close even after a failure. */
tela_status heart_mirror(const heart_state *state, void *array, size_t item_bytes,
                         tela_mirror *mirror, tela_error *error);

/* The number of the cell at a place among those of its kind, or -1. */
int64_t heart_cell_at(const heart_population *population, int32_t place);

/* ---- fibre.c ---- */

/* The world's `factors` and `rounds`. */
tela_status heart_factorise_fibre(heart_state *state, const heart_survey *survey,
                                  tela_error *error);

/* Of one wave: its leading site and its times of conduction. Each is NaN if there is none. */
typedef struct {
    double leading_site, node_ms, atrium_ms;
} heart_wave;

tela_status heart_trace_wave(const heart_state *state, heart_wave *wave, tela_error *error);

/* ---- pulses.c ---- */

/* What a stimulus adds to the voltage's rate from `time` on. It lowers *until to when that changes.
 * With a `dt`, edges fall on the nearest step, and both times count steps. */
double heart_drive_of(const heart_stimulus *stimulus, double dt, double time, double *until);

/* Sets the electrodes for the next step, and lowers *steps to how long they stay so. */
tela_status heart_set_electrodes(heart_state *state, int64_t *steps, tela_error *error);

/* ---- step.c ---- */

/* Up to *steps, which it lowers to those that it took. */
tela_status heart_step_tissue(heart_state *state, int64_t *steps, tela_error *error);

/* For when the kernels or their arrays change. */
void heart_forget_stretch(heart_state *state);

/* Holds rounds. It fails if a cell has blown up. */
tela_status heart_take_census(heart_state *state, tela_error *error);

/* ---- lone.c ---- */

tela_status heart_build_lone(heart_state *state, tela_error *error);
void heart_drop_lone(heart_state *state);
tela_status heart_step_lone(heart_state *state, int64_t steps, tela_error *error);

/* Takes `course`, which starts as `behind`, on to the run's own time. */
tela_status heart_catch_up(heart_state *state, tela_course *course, tela_error *error);

/* For the equations that the cell now has. */
tela_status heart_define_lone(heart_state *state, tela_error *error);

/* ---- probes.c ---- */

tela_status heart_declare_columns(heart_state *state, tela_error *error);

/* The history's columns after the time, and the voxel of each. */
int heart_history_columns(const heart_case *heart);
tela_point heart_history_voxel(const heart_case *heart, int column);

/* A probe has this voltage after the step that the state has got to. */
tela_status heart_show_probe(heart_state *state, int number, double voltage, tela_error *error);

/* How many steps to the next row of the series or the history. */
int64_t heart_steps_to_row(const heart_state *state);

/* Those that are due. */
tela_status heart_add_rows(heart_state *state, tela_error *error);

/* ---- faults.c ---- */

/* Says where the first cell blew up, once some rank's census has a fault. Holds rounds. */
tela_status heart_report_fault(heart_state *state, tela_error *error);

/* Warns of a run that has ended without a whole beat. */
void heart_remark_on_end(const heart_state *state);

#endif
