/* What the keeper wants to know of a plate, found where the plate is. */
#ifndef TELA_VIEW_APPRAISAL_H
#define TELA_VIEW_APPRAISAL_H

#include "space/stretch.h"
#include "view/plate.h"

/* ---- Its range ---- */

/* Whole numbers in the same order as the floats. It is its own inverse. */
TELA_RULE int32_t tela_ordinal(int32_t bits)
{
    return bits < 0 ? bits ^ 0x7fffffff : bits;
}

/* Ordinals of the highest value and of the lowest one's negative, so both only rise. */
typedef struct {
    int32_t high, below;
} tela_extremes;

typedef struct {
    tela_plate plate;
    tela_extremes *found;
} tela_ranging;

typedef struct {
    tela_extremes ends;
    bool begun;
} tela_part_range;

enum { TELA_NO_ORDINAL = -0x7fffffff };

TELA_RULE void tela_range_stretch(const tela_ranging *job, int64_t item, tela_part_range *part)
{
    const tela_stretch run = tela_stretch_of(job->plate.mesh.count, item);
    int32_t high = part->begun ? part->ends.high : TELA_NO_ORDINAL,
            below = part->begun ? part->ends.below : TELA_NO_ORDINAL;
    for (int x = 0; x < run.count; x++) {
        const uint32_t bits = tela_float_bits(job->plate.values[run.index + x]);
        const int32_t ordinal = tela_ordinal((int32_t)bits),
                      finite = -((bits & 0x7f800000) != 0x7f800000);
        high = tela_max(high, (ordinal & finite) | (TELA_NO_ORDINAL & ~finite));
        below = tela_max(below, (~ordinal & finite) | (TELA_NO_ORDINAL & ~finite));
    }
    part->ends.high = high, part->ends.below = below;
    part->begun = true;
}

TELA_RULE void tela_merge_range(const tela_ranging *job, const tela_part_range *part)
{
    if (!part->begun) return;
    tela_raise(&job->found->high, part->ends.high);
    tela_raise(&job->found->below, part->ends.below);
}

/* ---- Its error ---- */

typedef struct {
    tela_plate plates[TIERS], exact;
    int tier;
    float gap;     /* the miss where only one of the two is empty */
    float *misses; /* at each exact point for which that tier speaks, and else 0 */
} tela_testing;

TELA_RULE void tela_test_point(const tela_testing *job, int64_t index)
{
    const tela_mesh *mesh = &job->exact.mesh;
    const tela_span indices = {{0, 0, 0}, {mesh->count[0], mesh->count[1], mesh->count[2]}};
    const tela_point at = tela_span_point(&indices, index),
                     point = tela_mesh_point(mesh, at.x, at.y, at.z);
    job->misses[index] = 0;
    if (tela_best_plate(job->plates, point) != job->tier) return;
    const float kept = tela_plate_at(&job->plates[job->tier], tela_middle_of(point)),
                exact = job->exact.values[index];
    job->misses[index] = tela_is_value(kept) == tela_is_value(exact) ? kept - exact : job->gap;
}

/* ---- Where it bends so sharply that it must be missing something ---- */

typedef struct {
    tela_plate plate;
    float kink;
    tela_bounds *found;
} tela_feeling;

TELA_RULE void tela_feel_stretch(const tela_feeling *job, int64_t item, tela_bounds *part)
{
    const tela_mesh *mesh = &job->plate.mesh;
    const tela_stretch run = tela_stretch_of(mesh->count, item);
    if (run.first.y == 0 || run.first.y + 1 == mesh->count[1]) return;
    const float *row = job->plate.values + run.index;
    int first = run.count, last = -1;
    for (int x = 0; x < run.count; x++) {
        const int rough =
            -(fabsf(row[x - mesh->count[0]] - 2 * row[x] + row[x + mesh->count[0]]) > job->kink);
        first = tela_min(first, (x & rough) | (run.count & ~rough));
        last = tela_max(last, x | ~rough);
    }
    if (last < 0) return;
    tela_bounds_include(part, tela_mesh_point(mesh, run.first.x + first, run.first.y, run.first.z));
    tela_bounds_include(part, tela_mesh_point(mesh, run.first.x + last, run.first.y, run.first.z));
}

TELA_RULE void tela_merge_feeling(const tela_feeling *job, const tela_bounds *part)
{
    tela_contribute_bounds(job->found, part);
}

#endif
