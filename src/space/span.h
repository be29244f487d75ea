/* Points and boxes of a lattice, as rules use them. */
#ifndef TELA_SPACE_SPAN_H
#define TELA_SPACE_SPAN_H

#include "core/maths.h"
#include "device/atomic.h"

typedef struct {
    int x, y, z;
} tela_point;

/* The points from `from` up to, but not including, `to`. */
typedef struct {
    int from[3], to[3];
} tela_span;

/* A run of a list, and the key of a record that belongs in none (buckets.h). */
enum { TELA_DROP = -1 };

typedef struct {
    int32_t start, count;
} tela_bucket;

TELA_RULE tela_point tela_point_plus(tela_point a, tela_point b)
{
    const tela_point sum = {a.x + b.x, a.y + b.y, a.z + b.z};
    return sum;
}

TELA_RULE int tela_span_length(const tela_span *span, int axis)
{
    return tela_max(0, span->to[axis] - span->from[axis]);
}

/* Its lines along x. */
TELA_RULE int64_t tela_span_rows(const tela_span *span)
{
    return (int64_t)tela_span_length(span, 1) * tela_span_length(span, 2);
}

TELA_RULE int64_t tela_span_points(const tela_span *span)
{
    return tela_span_length(span, 0) * tela_span_rows(span);
}

/* Point `index` of a span, counting x fastest. */
TELA_RULE tela_point tela_span_point(const tela_span *span, int64_t index)
{
    const int width = span->to[0] - span->from[0], length = span->to[1] - span->from[1];
    const int64_t row = index / width;
    const tela_point point = {span->from[0] + (int)(index % width),
                              span->from[1] + (int)(row % length),
                              span->from[2] + (int)(row / length)};
    return point;
}

TELA_RULE bool tela_span_holds(const tela_span *span, tela_point point)
{
    return (point.x >= span->from[0]) & (point.x < span->to[0]) & (point.y >= span->from[1]) &
           (point.y < span->to[1]) & (point.z >= span->from[2]) & (point.z < span->to[2]);
}

/* The inverse of tela_span_point. */
TELA_RULE int64_t tela_span_index(const tela_span *span, tela_point point)
{
    const int64_t row = (int64_t)(point.z - span->from[2]) * (span->to[1] - span->from[1]) +
                        (point.y - span->from[1]);
    return row * (span->to[0] - span->from[0]) + (point.x - span->from[0]);
}

TELA_RULE tela_span tela_span_overlap(tela_span a, tela_span b)
{
    TELA_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        a.from[axis] = tela_max(a.from[axis], b.from[axis]);
        a.to[axis] = tela_min(a.to[axis], b.to[axis]);
    }
    return a;
}

/* Any span covers an empty one. */
TELA_RULE bool tela_span_covers(tela_span outer, tela_span inner)
{
    const tela_span shared = tela_span_overlap(outer, inner);
    return tela_span_points(&shared) == tela_span_points(&inner);
}

/* The smallest span that holds both. */
TELA_RULE tela_span tela_span_hull(tela_span a, tela_span b)
{
    if (tela_span_points(&a) == 0) return b;
    if (tela_span_points(&b) == 0) return a;
    for (int axis = 0; axis < 3; axis++) {
        a.from[axis] = tela_min(a.from[axis], b.from[axis]);
        a.to[axis] = tela_max(a.to[axis], b.to[axis]);
    }
    return a;
}

/* A bounding box that threads build together. Both corners are kept as numbers that only rise, so
 * zeros are the empty box. */
typedef struct {
    int32_t below[3]; /* TELA_FAR - from */
    int32_t to[3];
} tela_bounds;

enum { TELA_FAR = 1 << 30 };

TELA_RULE void tela_bounds_include(tela_bounds *bounds, tela_point point)
{
    const int at[3] = {point.x, point.y, point.z};
    TELA_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        bounds->below[axis] = tela_max(bounds->below[axis], TELA_FAR - at[axis]);
        bounds->to[axis] = tela_max(bounds->to[axis], at[axis] + 1);
    }
}

/* As tela_contribute. */
TELA_RULE void tela_contribute_bounds(tela_bounds *total, const tela_bounds *part)
{
    TELA_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        tela_contribute_max(&total->below[axis], part->below[axis]);
        tela_contribute_max(&total->to[axis], part->to[axis]);
    }
}

TELA_RULE tela_span tela_bounds_span(const tela_bounds *bounds)
{
    tela_span span = {{0, 0, 0}, {0, 0, 0}};
    for (int axis = 0; bounds->to[0] > 0 && axis < 3; axis++) {
        span.from[axis] = TELA_FAR - bounds->below[axis];
        span.to[axis] = bounds->to[axis];
    }
    return span;
}

#endif
