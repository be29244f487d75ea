/* What the heart model tells the planner. A point is a cell. */
#include "models/cost.h"

#include "models/heart/effort.h"
#include "models/heart/solver.h"
#include "models/heart/state.h"

/* A workload that gives its own points is tissue, whatever its shape. */
static tela_point_sizes sizes(const tela_config *config, int place)
{
    const heart_params *params = config->params;
    const heart_case *heart = heart_case_of(config);
    heart_effort effort;
    if (!heart || (config->plan.points.word < 0 && heart->shape != HEART_BOX) ||
        heart_effort_of(config, &effort, NULL) != TELA_OK) {
        const bool is_double = params->solver.precision == HEART_DOUBLE;
        effort = heart_usual_effort(is_double);
        return (tela_point_sizes){effort.moved[place], (double)tela_real_bytes(is_double),
                                  effort.held[place]};
    }
    const double cells = (double)heart->cells,
                 voxels = (double)heart->size[0] * heart->size[1] * heart->size[2],
                 real = (double)tela_real_bytes(heart->scheme.precision == HEART_DOUBLE);
    /* A border is sent at each sub-step, with its empty voxels. */
    return (tela_point_sizes){effort.moved[place] / cells,
                              real * heart->scheme.substeps * voxels / cells,
                              effort.held[place] / cells};
}

/* ---- Where the cells are ---- */

/* Judged by every `stride`th voxel of its middle row. */
static double cells_in(const heart_case *heart, tela_span span, int stride)
{
    const int y = (span.from[1] + span.to[1]) / 2, z = (span.from[2] + span.to[2]) / 2;
    double seen = 0, cells = 0;
    for (int x = span.from[0]; x < span.to[0]; x += stride) {
        cells += heart_kind_at(heart, (tela_point){x, y, z}) != HEART_NO_CELL;
        seen++;
    }
    return cells / seen * (double)tela_span_points(&span);
}

/* A patch is as much as is never cut, so a small tissue has the loads of its run. */
static tela_status list_patches(const heart_case *heart, const tela_sharing *sharing,
                                tela_patches *patches, tela_error *error)
{
    const double most_patches = 65536, most_looks = 1 << 22;
    const int *size = heart->size;
    int edges[3] = {0};
    double count = INFINITY;
    for (int scale = 1; count > most_patches; scale *= 2) {
        count = 1;
        for (int axis = 0; axis < 3; axis++) {
            edges[axis] = sharing->grain[axis] > 0 ? scale * sharing->grain[axis] : size[axis];
            count *= ceil((double)size[axis] / edges[axis]);
        }
    }
    const int stride = (int)ceil(count * edges[0] / most_looks);
    for (int z = 0; z < size[2]; z += edges[2])
        for (int y = 0; y < size[1]; y += edges[1])
            for (int x = 0; x < size[0]; x += edges[0]) {
                const tela_span span = {{x, y, z},
                                        {tela_min(x + edges[0], size[0]),
                                         tela_min(y + edges[1], size[1]),
                                         tela_min(z + edges[2], size[2])}};
                const tela_patch patch = {span, cells_in(heart, span, stride)};
                if (patch.points > 0)
                    TELA_TRY(TELA_APPEND(patches, patch, "the plan's patches", error));
            }
    return TELA_OK;
}

/* ---- The forecast ---- */

/* A trial's step has two loops, and its fixed cost on an H200 is 5.7 us. That of a relay is 1.8 us,
 * and the fibre takes 2.8 us on an H100 if it fits in one block. */
static double overhead_of(const heart_case *heart)
{
    if (heart->scheme.method == HEART_ADAPTIVE) return 0;
    const double bare = 1 / (1 + (double)heart->cells / 1e5); /* long loops hide their launches */
    if (heart->shape != HEART_SINOATRIAL)
        return bare * (heart->kind_count + heart->scheme.substeps) / 2;
    double threads = 0;
    for (int kind = 0; kind < heart->kind_count; kind++)
        threads += ceil((double)heart->kinds[kind].cells / TELA_BATCH) * TELA_BATCH;
    const bool is_one_block = threads <= HEART_FIBRE_THREADS &&
                              heart_fibre_rounds(heart) <= HEART_FIBRE_ROUNDS &&
                              heart->scheme.method == HEART_RUSH_LARSEN;
    return is_one_block ? 2.8 / 5.7 : (heart->kind_count + 2) / 2.0;
}

static tela_status forecast_run(const tela_config *config, const tela_outline *outline,
                                tela_pilot pilot, tela_forecast *forecast, tela_error *error)
{
    (void)pilot;
    const heart_case *heart = heart_case_of(config);
    heart_effort effort;
    TELA_TRY(heart_effort_of(config, &effort, error));
    forecast->points = (double)heart->cells;
    for (int place = 0; place < TELA_PLACES; place++)
        forecast->memory_bytes[place] = effort.held[place];
    forecast->replicated_bytes = effort.replicated;
    forecast->overhead = overhead_of(heart);
    forecast->lone_gpu_saves.bytes = effort.relay_saves;
    forecast->lone_gpu_saves.overhead = heart_suits_relay(heart) ? 1 - 1.8 / 5.7 : 0;
    forecast->serial = heart->shape != HEART_BOX;
    if (forecast->serial) return TELA_OK;
    forecast->rounds = heart->scheme.substeps;
    if (heart->cells == (int64_t)heart->size[0] * heart->size[1] * heart->size[2]) return TELA_OK;
    return list_patches(heart, &outline->sharing, &forecast->patches, error);
}

/* Cells at rest all read one row of the table, which is quicker. So the sheets are narrow, beats
 * are short, and waves keep crossing them. */
#define SHEET(size)                                                                             \
    "{model: heart, duration: 20 s, output: {fields: never},"                                   \
    " tissue: {shape: box, size: [" size "], spacing: 0.25 mm,"                                 \
    "  conductivity: {along: 0.154 mm^2/ms, across: 0.154 mm^2/ms}},"                           \
    " cell: {scale: {g_Kr: 100, g_Ks: 100}}, probes: {corner: [0 mm, 0 mm]},"                   \
    " stimuli: [{box: {from: [0 mm, 0 mm], to: [1 mm, 10 m]}, duration: 2 ms, period: 50 ms}]," \
    " solver: {method: rush_larsen, precision: single, dt: 0.02 ms}}"

const tela_cost heart_cost = {
    .points_name = "cells",
    .sizes = sizes,
    .forecast = forecast_run,
    .large = {[TELA_ON_CPU] = {SHEET("32 mm, 1024 mm"), 4},
              [TELA_ON_GPU] = {SHEET("32 mm, 8192 mm"), 250}},
    .small = {SHEET("4 mm, 0.5 mm"), 250},
};
