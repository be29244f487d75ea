/* The flow model on the host, and the files that work on it. */
#ifndef TELA_FLOW_STATE_H
#define TELA_FLOW_STATE_H

#include "models/flow/kernels.h"
#include "models/flow/solver.h"
#include "models/flow/womersley.h"

/* What one of the lattice's units is in SI. */
typedef struct {
    double length, time, speed, pressure, flow, viscosity;
} flow_units;

enum { FLOW_MOST_CHUNKS = 4 };

/* The state has one buffer, a little longer than itself. A step moves it down by `shift` and the
 * next moves it back, a chunk at a time, each into memory that the chunks before have done with. */
typedef struct {
    char *buffer;
    int shift; /* pages */
    bool is_down;
    int chunk_count;
    int32_t chunks[FLOW_MOST_CHUNKS + 1]; /* the first pack of each */
} flow_shuttle;

typedef struct {
    flow_pack pack;
    tela_point place;
    int64_t rank; /* in whatever order they are being put */
} flow_placed_pack;

typedef TELA_LIST(flow_placed_pack) flow_packs;

/* Where this rank's nodes are. */
typedef struct {
    flow_directory directory;
    TELA_LIST(flow_strip) strips;
    int64_t pages;
    int32_t *owned; /* by slot in one plane: the number of this rank's own pack there, or -1 */
    flow_packs near, own; /* in the window and in the box, only while it is built */
} flow_layout;

typedef enum { FLOW_STATE_HALO, FLOW_STRESS_HALO, FLOW_HALOS } flow_halo;

/* The stored packs that go to another rank and that come from it. */
typedef struct {
    int rank;
    tela_bucket out, in;
} flow_border;

typedef struct {
    TELA_LIST(flow_border) borders;
    int32_t *packs; /* on the device */
} flow_borders;

/* An opening's drive, as it stands. */
typedef struct {
    flow_drive drive;
    flow_harmonics harmonics;
    double share;  /* of the inflow that its circuit expects */
    double charge; /* that it expects on its capacitor from inlets with a pressure */
} flow_driver;

/* In SI units. */
typedef struct {
    int32_t at[3], probe;
    double now[FLOW_PROBE_VALUES], sum[FLOW_PROBE_VALUES], mean[FLOW_PROBE_VALUES];
} flow_probe;

typedef struct {
    double area, wss, tawss, osi;
} flow_patch_means;

typedef struct {
    const tela_config *config;
    const flow_case *vessel;
    tela_device *device;
    const tela_partition *partition;
    tela_series *series;
    const flow_kernels *kernels;
    flow_units units;

    flow_world world;
    flow_layout layout;
    flow_shuttle shuttle;
    flow_borders halos[FLOW_HALOS];
    flow_tap *taps; /* these three on the device */
    flow_push *device_pushes;
    void *findings;
    int32_t tap_count;

    double convergence; /* as it stands */
    flow_driver *drivers;
    flow_push *pushes;
    int64_t *sums; /* room for any that go round the ranks */

    /* The same on every rank. The first two are copies of the device's. */
    flow_circuit circuit;
    flow_account *accounts;
    flow_probe *probes;
    flow_patch_means *patches;
    int64_t walls_sampled_at;
    int64_t timed_steps;
    double timed_s;
} flow_state;

/* The most steps between two waits for the device. */
enum { FLOW_STRETCH = 128 };

/* A loop's items for so many packs. */
static inline int64_t flow_items(const flow_state *flow, int64_t packs)
{
    return flow->device->kind == TELA_DEVICE_CUDA ? packs * FLOW_PACK : packs;
}

static inline size_t flow_value_bytes(flow_form form)
{
    return form.half ? sizeof(uint16_t) : sizeof(float);
}

/* Of any row. */
static inline tela_bucket flow_segments_of(const tela_voxels *voxels, int y, int z)
{
    if ((unsigned)y >= (unsigned)voxels->size[1] || (unsigned)z >= (unsigned)voxels->size[2])
        return (tela_bucket){0, 0};
    const int32_t *row = voxels->rows + (int64_t)z * voxels->size[1] + y;
    return (tela_bucket){row[0], row[1] - row[0]};
}

/* ---- Building this rank's part, in this order ---- */

/* A link that crosses an opening. */
typedef struct {
    tela_point ghost;
    int32_t opening;
    flow_ghost_link link;
} flow_crossing;

typedef TELA_LIST(flow_crossing) flow_crossings;

tela_status flow_lay_out(flow_state *flow, tela_error *error); /* layout.c */
tela_status flow_cut_walls(flow_state *flow, flow_crossings *crossings,
                           tela_error *error); /* walls.c */
tela_status flow_place_ghosts(flow_state *flow, flow_crossings *crossings,
                              tela_error *error);                   /* ghosts.c */
tela_status flow_place_probes(flow_state *flow, tela_error *error); /* probes.c */
tela_status flow_find_borders(flow_state *flow, tela_error *error); /* halos.c */
tela_status flow_make_room(flow_state *flow, tela_error *error);    /* shuttle.c */

/* solver.c. All of those, in place of any earlier part, with the blood at rest. */
tela_status flow_build(flow_state *flow, tela_error *error);

/* layout.c. The last is this rank's own pack that holds a node, or -1. */
double flow_shadow_of(const tela_lumen *lumen, int axis);
int flow_axis_for(const tela_lumen *lumen);
int32_t flow_own_pack(const flow_state *flow, tela_point node);

/* layout.c. Within `margin` nodes of the ball that holds its rim, and `depth` of its plane. */
bool flow_is_near_opening(const flow_case *vessel, tela_point node, double margin, double depth);

/* layout.c. A load for each stretch of a row, of at most so many nodes. */
enum { FLOW_LONGEST_LOAD = 4 * FLOW_PACK };
tela_status flow_weigh_span(const tela_voxels *voxels, tela_span own, tela_loads *loads,
                            tela_error *error);

/* shuttle.c */
int flow_chunks_for(tela_device_kind kind, double packs);
flow_shuttle flow_shuttle_for(tela_device_kind kind, int64_t packs); /* with only its chunks */
void *flow_state_when(const flow_state *flow, bool is_down);

/* viscosity.c */
tela_status flow_set_rates(flow_state *flow, tela_error *error);

/* ---- drive.c ---- */

void flow_set_drives(flow_state *flow, const void *params);
void flow_push_at(const flow_state *flow, int64_t step, flow_push *pushes);
void flow_charge_capacitors(flow_state *flow);

/* ---- Stepping. Every rank calls these. ---- */

tela_status flow_exchange(flow_state *flow, flow_halo halo, tela_error *error); /* halos.c */

/* step.c. The first has the ghosts filled for the step to come, and leaves their sums. */
tela_status flow_fill_ghosts(flow_state *flow, tela_error *error);
tela_status flow_send_accounts(flow_state *flow, tela_error *error);

/* probes.c */
tela_status flow_read_probes(flow_state *flow, tela_error *error);

/* measure.c. The first takes whatever samples, tests and rows are due. */
tela_status flow_measure(flow_state *flow, tela_error *error);
tela_status flow_sum_patches(flow_state *flow, tela_error *error);
bool flow_has_converged(const flow_state *flow);

/* results.c */
tela_status flow_add_columns(flow_state *flow, tela_error *error);
tela_status flow_add_row(flow_state *flow, tela_error *error);

/* fields.c. Clears the device's findings, for a loop to add to. */
tela_status flow_clear_findings(flow_state *flow, size_t bytes, tela_error *error);
flow_scales flow_scales_of(const flow_state *flow);

static inline double flow_mean_of(const double pair[2])
{
    return 0.5 * (pair[0] + pair[1]);
}

static inline bool flow_has_period(const flow_state *flow)
{
    return flow->vessel->period_steps > 0 && flow->circuit.tests > 0;
}

#endif
