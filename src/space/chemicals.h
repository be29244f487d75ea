/* Diffusing chemicals as cells meet them: sensing, and secreting. diffusion.h owns and steps them.
 *
 * A field that has diffused is smooth, so it is stored as the coefficients of quadratic B-splines
 * on a coarse grid. Chemicals that need the same spacing lie side by side in one wide grid, which
 * makes all eight one vector. A chemical with a spacing of its own gets a narrow grid. */
#ifndef TELA_SPACE_CHEMICALS_H
#define TELA_SPACE_CHEMICALS_H

#include "core/lanes.h"
#include "space/span.h"

enum { TELA_TAPS = 3 };

/* How one point along an axis depends on the coefficients. */
typedef struct __attribute__((aligned(16))) {
    int32_t first;
    float value[TELA_TAPS];
    float slope[TELA_TAPS]; /* per point */
} tela_spline;

typedef struct {
    int size[3];    /* coefficients, on all ranks together */
    tela_span held; /* those that this rank's arrays have room for */
    int lanes;      /* floats in one: TELA_LANES, or 1 in a narrow grid */
    int chemical;   /* of a narrow grid */
    int z_taps;     /* 1 in a sheet */
    tela_spline *splines[3];
    float *coefficients;
    int64_t *sources; /* secreted in this step, in whole quanta so that order is nothing */
    double per_quantum[TELA_LANES]; /* by chemical; 0 for those of other grids */
    tela_span live;                 /* all other coefficients are zero */
} tela_grid;

typedef struct {
    int grid_count;
    tela_grid grids[TELA_LANES];
} tela_chemicals;

/* Of every chemical. The slopes are per point. */
typedef struct {
    tela_lanes level, slope[3];
} tela_reading;

TELA_RULE int64_t tela_grid_index(const tela_grid *grid, int x, int y, int z)
{
    const tela_point point = {x, y, z};
    return tela_span_index(&grid->held, point);
}

/* From one coefficient's index to that of the next along an axis. */
TELA_RULE int64_t tela_grid_stride(const tela_grid *grid, int axis)
{
    const int64_t line = grid->held.to[0] - grid->held.from[0];
    return axis == 0 ? 1 : axis == 1 ? line : line * (grid->held.to[1] - grid->held.from[1]);
}

TELA_RULE tela_lanes tela_grid_load(const tela_grid *grid, bool wide, int64_t index)
{
    if (wide) return tela_lanes_load(grid->coefficients + index * TELA_LANES);
    tela_lanes lanes = tela_lanes_of(0);
    TELA_EACH_LANE(lane) lanes[lane] = lane == grid->chemical ? grid->coefficients[index] : 0;
    return lanes;
}

/* The coefficients that the points of a span depend on. `splines` must be where the caller runs. */
TELA_RULE tela_span tela_grid_support(const tela_grid *grid, tela_spline *const splines[3],
                                      const tela_span *points)
{
    tela_span support;
    TELA_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        support.from[axis] = splines[axis][points->from[axis]].first;
        support.to[axis] =
            splines[axis][points->to[axis] - 1].first + (axis == 2 ? grid->z_taps : TELA_TAPS);
    }
    return support;
}

TELA_RULE void tela_grid_read(const tela_grid *grid, bool wide, tela_point point, bool slopes,
                              tela_reading *reading)
{
    const tela_spline x = grid->splines[0][point.x], y = grid->splines[1][point.y];
    const tela_spline *z = &grid->splines[2][point.z];
    const tela_lanes zero = tela_lanes_of(0);
    const int64_t corner = tela_grid_index(grid, x.first, y.first, z->first);
    for (int k = 0; k < grid->z_taps; k++) {
        tela_lanes plane = zero, plane_dx = zero, plane_dy = zero;
        TELA_UNROLL
        for (int j = 0; j < TELA_TAPS; j++) {
            const int64_t start =
                corner + j * tela_grid_stride(grid, 1) + k * tela_grid_stride(grid, 2);
            tela_lanes row = zero, row_dx = zero;
            TELA_UNROLL
            for (int i = 0; i < TELA_TAPS; i++) {
                const tela_lanes coefficient = tela_grid_load(grid, wide, start + i);
                row += x.value[i] * coefficient;
                if (slopes) row_dx += x.slope[i] * coefficient;
            }
            plane += y.value[j] * row;
            if (slopes) plane_dx += y.value[j] * row_dx;
            if (slopes) plane_dy += y.slope[j] * row;
        }
        reading->level += z->value[k] * plane;
        if (slopes) reading->slope[0] += z->value[k] * plane_dx;
        if (slopes) reading->slope[1] += z->value[k] * plane_dy;
        if (slopes) reading->slope[2] += z->slope[k] * plane;
    }
}

/* Splines can dip a little below zero where the true field is nearly zero. */
TELA_RULE tela_reading tela_sense(const tela_chemicals *chemicals, tela_point point, bool slopes)
{
    const tela_lanes zero = tela_lanes_of(0);
    tela_reading reading = {zero, {zero, zero, zero}};
    for (int g = 0; g < chemicals->grid_count; g++) {
        const tela_grid *grid = &chemicals->grids[g];
        if (grid->lanes == TELA_LANES)
            tela_grid_read(grid, true, point, slopes, &reading);
        else
            tela_grid_read(grid, false, point, slopes, &reading);
    }
    return reading;
}

/* The level of one of a grid's chemicals. Most of a grid is often empty. */
TELA_RULE float tela_grid_level(const tela_grid *grid, int chemical, tela_point point)
{
    const tela_span at = {{point.x, point.y, point.z}, {point.x + 1, point.y + 1, point.z + 1}};
    const tela_span taps = tela_grid_support(grid, grid->splines, &at);
    TELA_UNROLL
    for (int axis = 0; axis < 3; axis++)
        if (taps.to[axis] <= grid->live.from[axis] || taps.from[axis] >= grid->live.to[axis])
            return 0;
    const tela_spline x = grid->splines[0][point.x], y = grid->splines[1][point.y];
    const int lanes = grid->lanes;
    const int64_t line = lanes * tela_grid_stride(grid, 1),
                  layer = lanes * tela_grid_stride(grid, 2);
    const float *corner = grid->coefficients + (lanes > 1 ? chemical : 0) +
                          lanes * tela_grid_index(grid, taps.from[0], taps.from[1], taps.from[2]);
    float level = 0;
    for (int k = 0; k < grid->z_taps; k++, corner += layer) {
        float plane = 0;
        TELA_UNROLL
        for (int j = 0; j < TELA_TAPS; j++) {
            const float *row = corner + j * line;
            plane += y.value[j] *
                     (x.value[0] * row[0] + x.value[1] * row[lanes] + x.value[2] * row[2 * lanes]);
        }
        level += grid->splines[2][point.z].value[k] * plane;
    }
    return level;
}

/* One share of the next, for threads that take every `apart`th row each. */
TELA_RULE tela_lanes tela_ceiling_share(const tela_chemicals *chemicals, const tela_span *points,
                                        int first, int apart)
{
    tela_lanes most = tela_lanes_of(0);
    for (int g = 0; g < chemicals->grid_count; g++) {
        const tela_grid *grid = &chemicals->grids[g];
        const bool wide = grid->lanes == TELA_LANES;
        const tela_span span =
            tela_span_overlap(tela_grid_support(grid, grid->splines, points), grid->live);
        for (int z = span.from[2]; z < span.to[2]; z++)
            for (int y = span.from[1] + first; y < span.to[1]; y += apart) {
                tela_lanes row = tela_lanes_of(0);
                for (int x = span.from[0]; x < span.to[0]; x++)
                    row = tela_lanes_max(
                        row, tela_grid_load(grid, wide, tela_grid_index(grid, x, y, z)));
                most = tela_lanes_max(most, row);
            }
    }
    return 1.0001F * most; /* the shares are rounded */
}

/* No point of the span senses more than this, since a spline's weights are shares of one. */
TELA_RULE tela_lanes tela_ceiling(const tela_chemicals *chemicals, const tela_span *points)
{
    return tela_ceiling_share(chemicals, points, 0, 1);
}

TELA_RULE void tela_add_quanta(int64_t *sources, int lanes, const double *quanta, double share)
{
#ifdef __CUDACC__
    TELA_UNROLL
    for (int lane = 0; lane < lanes; lane++)
        if (quanta[lane] != 0)
            tela_add(&sources[lane], tela_nearest(share * quanta[lane]), TELA_SHARED);
#else
    /* tela_nearest on four lanes at once, which compilers do not find on their own. */
    typedef double reals __attribute__((vector_size(32), aligned(8), may_alias));
    typedef int64_t wholes __attribute__((vector_size(32), aligned(8), may_alias));
    if (lanes == 1) sources[0] += tela_nearest(share * quanta[0]);
    for (int lane = 0; lane + 4 <= lanes; lane += 4) {
        const reals shifted = share * *(const reals *)&quanta[lane] + TELA_ROUNDING_SHIFT;
        *(wholes *)&sources[lane] += (wholes)shifted - tela_double_bits(TELA_ROUNDING_SHIFT);
    }
#endif
}

/* `x` is the spline of one point of the row, or the sum of several that start alike. */
TELA_RULE void tela_grid_add(const tela_grid *grid, int lanes, tela_spline x, tela_point row,
                             const double *quanta)
{
    const tela_spline y = grid->splines[1][row.y];
    const tela_spline *z = &grid->splines[2][row.z];
    const int64_t line = lanes * tela_grid_stride(grid, 1),
                  layer = lanes * tela_grid_stride(grid, 2);
    int64_t *corner = grid->sources + lanes * tela_grid_index(grid, x.first, y.first, z->first);
    for (int k = 0; k < grid->z_taps; k++, corner += layer) {
        const double up = z->value[k];
        TELA_UNROLL
        for (int j = 0; j < TELA_TAPS; j++) {
            TELA_UNROLL
            for (int i = 0; i < TELA_TAPS; i++)
                tela_add_quanta(corner + j * line + i * lanes, lanes, quanta,
                                up * y.value[j] * x.value[i]);
        }
    }
}

/* Takes from `points` the lowest and those that share its coefficients, and sums their splines. */
TELA_RULE tela_spline tela_take_alike(const tela_spline *splines, uint32_t *points)
{
    tela_spline sum = splines[tela_lowest_bit(*points)];
    for (*points &= *points - 1; *points != 0; *points &= *points - 1) {
        const tela_spline *next = &splines[tela_lowest_bit(*points)];
        if (next->first != sum.first) break;
        TELA_UNROLL
        for (int i = 0; i < TELA_TAPS; i++) sum.value[i] += next->value[i];
    }
    return sum;
}

/* As tela_secrete, for one of a grid's chemicals. */
TELA_RULE void tela_grid_secrete(const tela_grid *grid, int chemical, tela_point start,
                                 uint32_t points, float amount)
{
    const double own = amount * grid->per_quantum[chemical];
    double quanta[TELA_LANES];
    TELA_EACH_LANE(lane) quanta[lane] = lane == chemical ? own : 0;
    for (uint32_t left = own != 0 ? points : 0; left != 0;) {
        const tela_spline x = tela_take_alike(grid->splines[0] + start.x, &left);
        if (grid->lanes == TELA_LANES)
            tela_grid_add(grid, TELA_LANES, x, start, quanta);
        else
            tela_grid_add(grid, 1, x, start, &own);
    }
}

/* As tela_secrete, for all of one grid's chemicals. */
TELA_RULE void tela_secrete_into(const tela_grid *grid, tela_point start, uint32_t points,
                                 tela_lanes amounts)
{
    double quanta[TELA_LANES], total = 0;
    TELA_EACH_LANE(lane) quanta[lane] = amounts[lane] * grid->per_quantum[lane];
    TELA_EACH_LANE(lane) total += quanta[lane];
    for (uint32_t left = total != 0 ? points : 0; left != 0;) {
        const tela_spline x = tela_take_alike(grid->splines[0] + start.x, &left);
        if (grid->lanes == TELA_LANES)
            tela_grid_add(grid, TELA_LANES, x, start, quanta);
        else
            tela_grid_add(grid, 1, x, start, &total); /* the other chemicals are 0 */
    }
}

/* Raises each chemical by `amounts`, steadily over this step, at up to 32 points of a row: bit n of
 * `points` is the one n past `start`. The amounts must not pass the `most_secreted` of diffusion.h,
 * and a CPU thread must be alone within its `halo`. */
TELA_RULE void tela_secrete(const tela_chemicals *chemicals, tela_point start, uint32_t points,
                            tela_lanes amounts)
{
    for (int g = 0; g < chemicals->grid_count; g++)
        tela_secrete_into(&chemicals->grids[g], start, points, amounts);
}

#endif
