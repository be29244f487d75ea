/* An ellipsoid or a box on a lattice. It holds the points whose centres lie in it. */
#ifndef TELA_SPACE_REGION_H
#define TELA_SPACE_REGION_H

#include "space/span.h"

typedef struct {
    tela_span span; /* around it, and inside the lattice; all of a box */
    bool round;
    double centre[3], radius[3]; /* in points */
} tela_region;

TELA_RULE bool tela_region_holds(const tela_region *region, tela_point point)
{
    const int at[3] = {point.x, point.y, point.z};
    double distance = 0;
    TELA_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        if (at[axis] < region->span.from[axis] || at[axis] >= region->span.to[axis]) return false;
        if (!region->round) continue;
        const double along = (at[axis] + 0.5 - region->centre[axis]) / region->radius[axis];
        distance += along * along;
    }
    return distance <= 1 + 1e-9; /* so that rounding does not decide a point on the surface */
}

/* Whether it holds any point of `span`. If so, it holds the one nearest its centre. */
TELA_RULE bool tela_region_touches(const tela_region *region, tela_span span)
{
    span = tela_span_overlap(span, region->span);
    if (tela_span_points(&span) == 0) return false;
    int at[3];
    TELA_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const double centre = region->centre[axis];
        at[axis] = centre < span.from[axis]  ? span.from[axis]
                   : centre >= span.to[axis] ? span.to[axis] - 1
                                             : (int)centre;
    }
    const tela_point nearest = {at[0], at[1], at[2]};
    return tela_region_holds(region, nearest);
}

#endif
