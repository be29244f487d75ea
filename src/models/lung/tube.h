/* The geometry of one airway: all that lies within a radius of a segment. Lengths are in voxels.
 * Only + - * / and the square root are used, which every machine rounds alike. */
#ifndef TELA_LUNG_TUBE_H
#define TELA_LUNG_TUBE_H

#include "space/span.h"

/* What all the tubes of a generation share. */
typedef struct {
    double length, radius;
    double cosine, sine; /* of the angle to the parent */
} lung_tube_shape;

typedef struct {
    const lung_tube_shape *shape;
    double start[3], end[3];
    double direction[3], side[3]; /* its children part along `side` */
} lung_tube;

static inline lung_tube lung_tube_child(const lung_tube *parent, const lung_tube_shape *shape,
                                        int sign, int dimensions)
{
    const double *d = parent->direction, *w = parent->side, sine = sign * shape->sine;
    const double across[3] = {d[1] * w[2] - d[2] * w[1], d[2] * w[0] - d[0] * w[2],
                              d[0] * w[1] - d[1] * w[0]};
    lung_tube child = {shape};
    for (int axis = 0; axis < 3; axis++) {
        child.direction[axis] = d[axis] * shape->cosine + w[axis] * sine;
        child.side[axis] =
            dimensions == 3 ? across[axis] : w[axis] * shape->cosine - d[axis] * sine;
        child.start[axis] = parent->end[axis];
        child.end[axis] = parent->end[axis] + shape->length * child.direction[axis];
    }
    return child;
}

/* Holds every voxel whose centre is within `radius` of the segment from a to b. */
static inline tela_span lung_span_around(const double a[3], const double b[3], double radius)
{
    tela_span span;
    for (int axis = 0; axis < 3; axis++) {
        /* The cast rounds towards zero, which the margins allow for. */
        span.from[axis] = (int)((a[axis] < b[axis] ? a[axis] : b[axis]) - radius) - 1;
        span.to[axis] = (int)((a[axis] < b[axis] ? b[axis] : a[axis]) + radius) + 1;
    }
    return span;
}

/* From a point to the tube's axis. */
static inline double lung_tube_distance(const lung_tube *tube, const double point[3])
{
    double along = 0, square = 0;
    for (int axis = 0; axis < 3; axis++)
        along += (point[axis] - tube->start[axis]) * tube->direction[axis];
    along = along < 0 ? 0 : along > tube->shape->length ? tube->shape->length : along;
    for (int axis = 0; axis < 3; axis++) {
        const double gap = point[axis] - tube->start[axis] - along * tube->direction[axis];
        square += gap * gap;
    }
    return sqrt(square);
}

/* The stretch of x over which the line through (y, z) is inside. It is empty if low > high. */
typedef struct {
    double low, high;
} lung_chord;

static inline void lung_chord_include(lung_chord *chord, double x)
{
    if (x < chord->low) chord->low = x;
    if (x > chord->high) chord->high = x;
}

/* A tube is convex, so the chord runs between the outermost crossings of its wall and its ends. */
static inline lung_chord lung_tube_chord(const lung_tube *tube, double y, double z)
{
    const double *d = tube->direction, square = tube->shape->radius * tube->shape->radius;
    const double dy = y - tube->start[1], dz = z - tube->start[2];
    const double slant = d[1] * d[1] + d[2] * d[2], skew = dy * d[2] - dz * d[1];
    lung_chord chord = {INFINITY, -INFINITY};
    if (slant > 1e-18) { /* or else the line runs along the tube, and meets only its ends */
        const double room = slant * square - skew * skew, ahead = dy * d[1] + dz * d[2];
        if (room < 0) return chord;
        const double half = sqrt(room);
        int crossings = 0;
        for (int sign = -1; sign <= 1; sign += 2) {
            const double dx = (d[0] * ahead + sign * half) / slant, along = dx * d[0] + ahead;
            if (along < 0 || along > tube->shape->length) continue;
            lung_chord_include(&chord, tube->start[0] + dx);
            crossings++;
        }
        if (crossings == 2) return chord;
    }
    for (int end = 0; end < 2; end++) {
        const double *centre = end ? tube->end : tube->start;
        const double room =
            square - (y - centre[1]) * (y - centre[1]) - (z - centre[2]) * (z - centre[2]);
        if (room < 0) continue;
        lung_chord_include(&chord, centre[0] - sqrt(room));
        lung_chord_include(&chord, centre[0] + sqrt(room));
    }
    return chord;
}

#endif
