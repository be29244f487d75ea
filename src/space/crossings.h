/* The links of a lattice that pass through a triangle, found exactly.
 *
 * Corners are rounded to 2^-20 of the spacing, and every decision is the sign of an integer. A tie
 * is broken as if all nodes lay an infinitesimal (e, e^2, e^3) further on (Edelsbrunner and
 * Muecke's simulation of simplicity). So no link meets an edge and no node lies on the surface, and
 * all directions agree on what is inside: a link from inside to outside always has a crossing. */
#ifndef TELA_SPACE_CROSSINGS_H
#define TELA_SPACE_CROSSINGS_H

#include "space/voxels.h"

/* Nodes along an axis. With more the integers would overflow. */
enum { TELA_LONGEST_LATTICE = 1 << 20 };

/* Of the link from `node` to `node` + the direction. */
typedef struct {
    tela_point node;
    bool leaves; /* it goes the way that the triangle faces */
    double fraction;
} tela_crossing;

typedef TELA_LIST(tela_crossing) tela_crossings;

/* Appends those of links from nodes in `box`. The direction's steps are -1, 0 or 1, and the first
 * that is not 0 is 1. Only the origin and spacing of `voxels` are used. The time goes as the
 * triangle's length plus its area, not as its bounding box. */
tela_status tela_find_crossings(const tela_surface *surface, int32_t triangle,
                                const tela_voxels *voxels, tela_point direction, tela_span box,
                                tela_crossings *crossings, tela_error *error);

/* The index of the segment that holds a node, or -1 (voxels.c). */
int32_t tela_voxels_segment(const tela_voxels *voxels, tela_point node);

#endif
