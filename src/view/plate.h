/* A plate is one field, sampled evenly over a box. The reduced copy of a field is a few plates, of
 * which the finest that covers a place speaks for it. */
#ifndef TELA_VIEW_PLATE_H
#define TELA_VIEW_PLATE_H

#include "core/maths.h"
#include "space/span.h"

/* What the plates are for: the whole lattice, the part where anything has happened, the part of
 * that which is rough, and what each of two cameras is close to. */
enum { TIER_WHOLE, TIER_ACTIVE, TIER_ROUGH, TIER_CLOSE, TIERS = TIER_CLOSE + 2 };

/* Every `stride`th point of `span`, from `first` on. Zeros are the mesh with none. */
typedef struct {
    tela_span span;
    int stride;
    int first[3], count[3];
} tela_mesh;

typedef struct {
    tela_mesh mesh;
    float *values;
} tela_plate;

typedef struct {
    float at[3];
} tela_place;

/* A field is NaN where it has nothing to show. */
TELA_RULE bool tela_is_value(float value)
{
    return (tela_float_bits(value) & 0x7fffffff) <= 0x7f800000;
}

TELA_RULE int64_t tela_mesh_points(const tela_mesh *mesh)
{
    return (int64_t)mesh->count[0] * mesh->count[1] * mesh->count[2];
}

TELA_RULE int64_t tela_mesh_index(const tela_mesh *mesh, int x, int y, int z)
{
    return ((int64_t)z * mesh->count[1] + y) * mesh->count[0] + x;
}

TELA_RULE tela_point tela_mesh_point(const tela_mesh *mesh, int x, int y, int z)
{
    const tela_point point = {mesh->first[0] + x * mesh->stride, mesh->first[1] + y * mesh->stride,
                              mesh->first[2] + z * mesh->stride};
    return point;
}

TELA_RULE tela_place tela_middle_of(tela_point point)
{
    const tela_place place = {
        {(float)point.x + 0.5F, (float)point.y + 0.5F, (float)point.z + 0.5F}};
    return place;
}

/* The samples around a place: the lowest, how far on the next is along each axis, and its weight.
 */
typedef struct {
    int low[3], step[3];
    float weight[3];
} tela_stencil;

TELA_RULE tela_stencil tela_stencil_at(const tela_mesh *mesh, tela_place place, bool blends)
{
    tela_stencil stencil;
    const float per_point = 1 / (float)mesh->stride;
    TELA_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const float along = (place.at[axis] - 0.5F - (float)mesh->first[axis]) * per_point;
        const float held = tela_minf(tela_maxf(along, 0), (float)(mesh->count[axis] - 1));
        stencil.low[axis] = (int)(blends ? held : held + 0.5F);
        stencil.weight[axis] = blends ? held - (float)stencil.low[axis] : 0;
        stencil.step[axis] = stencil.low[axis] < mesh->count[axis] - 1;
    }
    return stencil;
}

TELA_RULE float tela_blend(float from, float to, float weight)
{
    return from + (to - from) * weight;
}

TELA_RULE float tela_plate_at(const tela_plate *plate, tela_place place)
{
    const tela_mesh *mesh = &plate->mesh;
    const tela_stencil s = tela_stencil_at(mesh, place, true);
    const float *at = plate->values + tela_mesh_index(mesh, s.low[0], s.low[1], s.low[2]);
    if (s.weight[0] + s.weight[1] + s.weight[2] == 0) return *at;
    const int64_t x = s.step[0], y = tela_mesh_index(mesh, 0, s.step[1], 0),
                  z = tela_mesh_index(mesh, 0, 0, s.step[2]);
    const float near = tela_blend(tela_blend(at[0], at[x], s.weight[0]),
                                  tela_blend(at[y], at[y + x], s.weight[0]), s.weight[1]);
    const float far = tela_blend(tela_blend(at[z], at[z + x], s.weight[0]),
                                 tela_blend(at[z + y], at[z + y + x], s.weight[0]), s.weight[1]);
    return tela_blend(near, far, s.weight[2]);
}

/* Of a field's plates, the one that speaks for a point; or -1. The whole one is the last
 * resort, so that the others have no holes. */
TELA_RULE int tela_best_plate(const tela_plate plates[TIERS], tela_point point)
{
    int best = -1;
    for (int tier = TIERS - 1; tier >= 0; tier--) {
        if (!tela_span_holds(&plates[tier].mesh.span, point)) continue;
        if (best < 0 || (tier != TIER_WHOLE && plates[tier].mesh.stride < plates[best].mesh.stride))
            best = tier;
    }
    return best;
}

#endif
