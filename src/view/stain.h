/* From fields to what a ray meets. The shown layers are mixed once into a volume of light and
 * density, so that a ray reads one array however many there are. */
#ifndef TELA_VIEW_STAIN_H
#define TELA_VIEW_STAIN_H

#include "view/plate.h"

enum { TELA_SHADES = 256, TELA_BRICK_BITS = 3 };

typedef enum { STAIN_TINT, STAIN_MAP, STAIN_SOLID, STAIN_BALLS } tela_stain_kind;

/* A shown layer. */
typedef struct {
    tela_plate plates[TIERS];
    uint32_t alike; /* a bit for each plate that has its volume's mesh */
    tela_stain_kind kind;
    bool log;
    float low, per_range; /* of the logarithm, if it has that */
    float density;        /* at full strength, as a share of the most */
    uint32_t shown_codes;
    float colours[TELA_SHADES][3]; /* by share, or by code */
} tela_stain;

/* Red, green and blue times the density, and then the density. */
typedef struct __attribute__((aligned(8))) {
    uint16_t part[4];
} tela_speck;

#define TELA_FULL_SPECK 65535.0F

typedef struct {
    tela_mesh mesh;
    tela_speck *specks; /* with one to spare */
    uint8_t *bricks;    /* whether each cube of specks, or those just past it, has any density */
    float *heights;     /* of a surface plot, from 0 to 1; or NULL */
} tela_volume;

typedef struct {
    tela_volume volume;
    int tier;
    const tela_stain *stains;
    int stain_count;
} tela_staining;

TELA_RULE float tela_share_of(const tela_stain *stain, float value)
{
    const float along = !stain->log ? value : value > 0 ? logf(value) : stain->low;
    const float share = (along - stain->low) * stain->per_range;
    return share > 0 ? tela_minf(share, 1) : 0;
}

TELA_RULE int tela_shown_code(const tela_stain *stain, float value)
{
    return value >= 0 && value < 32 && stain->shown_codes >> (int)value & 1 ? (int)value : -1;
}

/* Tints add up as light does, and count as one layer. Layers then mix by their densities. */
typedef struct {
    float tint[3], tint_density, sum[4], height;
} tela_mixture;

TELA_RULE void tela_mix_in(tela_mixture *mix, const float colour[3], float density)
{
    for (int i = 0; i < 3; i++) mix->sum[i] += density * tela_minf(colour[i], 1);
    mix->sum[3] += density;
}

TELA_RULE void tela_add_stain(tela_mixture *mix, const tela_stain *stain, float value)
{
    if (stain->kind == STAIN_SOLID) {
        const int code = tela_shown_code(stain, value);
        if (code >= 0) tela_mix_in(mix, stain->colours[code], stain->density);
        return;
    }
    const float share = tela_share_of(stain, value);
    if (mix->height < 0) mix->height = share;
    if (stain->kind == STAIN_MAP) {
        tela_mix_in(mix, stain->colours[(int)(share * (TELA_SHADES - 1))], stain->density * share);
        return;
    }
    for (int i = 0; i < 3; i++) mix->tint[i] += share * stain->colours[0][i];
    mix->tint_density = tela_maxf(mix->tint_density, stain->density * share * share);
}

TELA_RULE void tela_stain_speck(const tela_staining *job, tela_point point, int64_t index)
{
    tela_mixture mix = {{0, 0, 0}, 0, {0, 0, 0, 0}, -1};
    for (const tela_stain *stain = job->stains; stain < job->stains + job->stain_count; stain++) {
        if (stain->kind == STAIN_BALLS) continue;
        const int tier = tela_span_holds(&stain->plates[job->tier].mesh.span, point)
                             ? job->tier
                             : tela_best_plate(stain->plates, point);
        if (tier < 0) continue;
        const tela_plate *plate = &stain->plates[tier];
        const bool alike = tier == job->tier && stain->alike >> tier & 1;
        tela_add_stain(
            &mix, stain,
            alike ? plate->values[index]
                  : tela_plate_at(plate, tela_middle_of(point), stain->kind != STAIN_SOLID));
    }
    tela_mix_in(&mix, mix.tint, mix.tint_density);
    const float scale = TELA_FULL_SPECK / tela_maxf(mix.sum[3], 1);
    tela_speck speck;
    for (int i = 0; i < 4; i++)
        speck.part[i] = (uint16_t)tela_minf(mix.sum[i] * scale + 0.5F, TELA_FULL_SPECK);
    job->volume.specks[index] = speck;
    if (job->volume.heights) job->volume.heights[index] = tela_maxf(mix.height, 0);
}

/* An item is a run of specks along x: a whole row for a CPU thread, and one speck on a GPU. */
TELA_RULE void tela_stain_run(const tela_staining *job, int64_t item)
{
    const tela_mesh *mesh = &job->volume.mesh;
#ifdef __CUDACC__
    const int row = (int)(item / mesh->count[0]), first = (int)(item % mesh->count[0]),
              end = first + 1;
#else
    const int row = (int)item, first = 0, end = mesh->count[0];
#endif
    for (int x = first; x < end; x++)
        tela_stain_speck(job, tela_mesh_point(mesh, x, row % mesh->count[1], row / mesh->count[1]),
                         (int64_t)row * mesh->count[0] + x);
}

/* ---- Bricks ---- */

TELA_RULE tela_span tela_bricks_of(const tela_mesh *mesh)
{
    tela_span bricks = {{0, 0, 0}, {0, 0, 0}};
    for (int axis = 0; axis < 3; axis++)
        bricks.to[axis] = (mesh->count[axis] + (1 << TELA_BRICK_BITS) - 1) >> TELA_BRICK_BITS;
    return bricks;
}

TELA_RULE void tela_mark_brick(const tela_volume *volume, int64_t index)
{
    const tela_mesh *mesh = &volume->mesh;
    const tela_span bricks = tela_bricks_of(mesh);
    const tela_point brick = tela_span_point(&bricks, index);
    const int side = 1 << TELA_BRICK_BITS;
    bool any = false;
    for (int z = brick.z * side; !any && z <= tela_min(brick.z * side + side, mesh->count[2] - 1);
         z++)
        for (int y = brick.y * side; y <= tela_min(brick.y * side + side, mesh->count[1] - 1); y++)
            for (int x = brick.x * side; x <= tela_min(brick.x * side + side, mesh->count[0] - 1);
                 x++)
                any |= volume->specks[tela_mesh_index(mesh, x, y, z)].part[3] != 0;
    volume->bricks[index] = any;
}

#endif
