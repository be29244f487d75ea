/* The loops of diffusion.c. All but the sweep are written once, here. */
#ifndef TELA_SPACE_DIFFUSION_KERNELS_H
#define TELA_SPACE_DIFFUSION_KERNELS_H

#include "core/hash.h"
#include "device/kernels.h"
#include "space/chemicals.h"

/* A banded matrix for each lane, times every line of a box along one axis. Each result is summed
 * from its lowest column up, so the size of the box does not change a bit of it. */
typedef struct {
    tela_grid grid;
    int axis, half;
    const float *weights; /* [row][column - row + half][lane] */
    float *input, *output;
    tela_span from, to; /* where input is not zero, and what to write; alike on the other axes */
    /* Only in the last sweep of a step, which drops what is negligible and bounds the rest. */
    tela_bounds *live;
    float negligible[TELA_LANES];
} tela_sweep;

typedef struct {
    tela_grid grid;
    tela_span span;
    float *moments;
    double quantum[TELA_LANES]; /* by lane, less what decays within the step */
} tela_intake;

/* The mean over a region is a weighted sum of coefficients: by row, then by plane. */
typedef struct {
    tela_grid grid;
    tela_span span;
    float *weights;
    double *rows, *planes; /* TELA_LANES in each */
} tela_gauge;

typedef struct {
    tela_grid grid;
    int64_t *hash;
} tela_grid_hash;

typedef struct {
    tela_status (*sweep)(const tela_device *, const tela_sweep *, tela_error *);
    tela_status (*take_in)(const tela_device *, const tela_intake *, tela_error *);
    tela_status (*sum_rows)(const tela_device *, const tela_gauge *, int64_t, tela_error *);
    tela_status (*sum_planes)(const tela_device *, const tela_gauge *, int64_t, tela_error *);
    tela_status (*hash)(const tela_device *, const tela_grid_hash *, int64_t, tela_error *);
} tela_diffusion_kernels;

TELA_DECLARE_KERNELS(tela_diffusion_kernels, tela_diffusion_kernels);

/* Where row `row` of a span starts in its grid, counting y fastest. */
TELA_RULE int64_t tela_row_start(const tela_grid *grid, const tela_span *span, int64_t row)
{
    const int length = span->to[1] - span->from[1];
    return tela_grid_index(grid, span->from[0], span->from[1] + (int)row % length,
                           span->from[2] + (int)row / length);
}

/* Moves one lane of one coefficient's sources into its moment. */
TELA_RULE void tela_take_in(const tela_intake *job, int64_t at, int lane)
{
    const int64_t quanta = job->grid.sources[at + lane];
    if (quanta == 0) return;
    job->moments[at + lane] += (float)((double)quanta * job->quantum[lane]);
    job->grid.sources[at + lane] = 0;
}

TELA_RULE void tela_sum_row(const tela_gauge *job, int64_t row)
{
    const int width = tela_span_length(&job->span, 0);
    const int64_t start = tela_row_start(&job->grid, &job->span, row);
    tela_lanes sum = tela_lanes_of(0);
    for (int x = 0; x < width; x++)
        sum += job->weights[row * width + x] *
               tela_grid_load(&job->grid, job->grid.lanes == TELA_LANES, start + x);
    TELA_EACH_LANE(lane) job->rows[row * TELA_LANES + lane] = sum[lane];
}

/* An item is one lane of one plane. */
TELA_RULE void tela_sum_plane(const tela_gauge *job, int64_t item)
{
    const int length = tela_span_length(&job->span, 1);
    const double *rows = job->rows + item / TELA_LANES * length * TELA_LANES + item % TELA_LANES;
    double sum = 0;
    for (int y = 0; y < length; y++) sum += rows[y * TELA_LANES];
    job->planes[item] = sum;
}

TELA_RULE void tela_hash_row(const tela_grid_hash *job, int64_t row, uint64_t *sum)
{
    const int64_t start = tela_row_start(&job->grid, &job->grid.live, row);
    for (int x = 0; x < tela_span_length(&job->grid.live, 0); x++) {
        const tela_lanes levels =
            tela_grid_load(&job->grid, job->grid.lanes == TELA_LANES, start + x);
        TELA_EACH_LANE(lane)
            if (levels[lane] != 0)
                *sum += tela_hash(tela_hash((uint64_t)lane, (uint64_t)(start + x)),
                                  tela_float_bits(levels[lane]));
    }
}

TELA_RULE void tela_merge_grid_hash(const tela_grid_hash *job, const uint64_t *sum)
{
    tela_contribute(job->hash, (int64_t)*sum);
}

#define TELA_DIFFUSION_LOOPS                                \
    TELA_LOOP(sum_rows, tela_gauge, 1024, tela_sum_row)     \
    TELA_LOOP(sum_planes, tela_gauge, 1024, tela_sum_plane) \
    TELA_REDUCTION(hash_rows, tela_grid_hash, 256, uint64_t, tela_hash_row, tela_merge_grid_hash)

#endif
