/* From fields to what a ray meets. The shown layers are mixed once into a volume of light and
 * density, so that a ray reads one array however many there are. */
#ifndef TELA_VIEW_STAIN_H
#define TELA_VIEW_STAIN_H

#include "space/stretch.h"
#include "view/plate.h"

enum { TELA_SHADES = 256, TELA_BRICK_BITS = 3 };

typedef enum { STAIN_TINT, STAIN_MAP, STAIN_SOLID, STAIN_BALLS } tela_stain_kind;

/* A shown layer. */
typedef struct {
    tela_plate plates[TIERS];
    tela_stain_kind kind;
    bool log, even;
    float low, per_range; /* of the logarithm, if it has that */
    float density;        /* at full strength, as a share of the most */
    uint32_t shown_codes;
    int apart;           /* of balls: one is drawn for the cells of a cube with this side */
    float densities[32]; /* of a solid, by code */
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

/* Specks are stained this many at a time, a layer after another, in loops that become vectors. */
#ifdef __CUDACC__
enum { TELA_DAB = 1 };
#else
enum { TELA_DAB = 128 };
#endif

/* Points of a volume's mesh, along x. */
typedef struct {
    tela_point first;
    int stride, count;
    int64_t index;
} tela_dab;

/* A plate's values there. One that is coarser than the volume has them blended into `room`. */
TELA_RULE const float *tela_values_of(const tela_plate *plate, tela_dab dab, float room[TELA_DAB])
{
    const tela_mesh *mesh = &plate->mesh;
    if (mesh->stride == dab.stride) return plate->values + dab.index;
#ifdef __CUDACC__
    room[0] = tela_plate_at(plate, tela_middle_of(dab.first));
#else
    const tela_stencil s = tela_stencil_at(mesh, tela_middle_of(dab.first), true);
    const float *at = plate->values + tela_mesh_index(mesh, s.low[0], s.low[1], s.low[2]);
    const int64_t y = tela_mesh_index(mesh, 0, s.step[1], 0),
                  z = tela_mesh_index(mesh, 0, 0, s.step[2]);
    const int last =
        tela_min(mesh->count[0] - 1 - s.low[0], dab.count * dab.stride / mesh->stride + 2);
    float line[TELA_DAB / 2 + 4] = {0};
    for (int x = 0; x <= last; x++)
        line[x] = tela_blend(tela_blend(at[x], at[y + x], s.weight[1]),
                             tela_blend(at[z + x], at[z + y + x], s.weight[1]), s.weight[2]);
    const float per_point = 1 / (float)mesh->stride;
    const int start = dab.first.x - mesh->first[0] - s.low[0] * mesh->stride;
    for (int x = 0; x < dab.count; x++) {
        const float along =
            tela_minf(tela_maxf((float)(start + x * dab.stride) * per_point, 0), (float)last);
        const int low = (int)along;
        room[x] = tela_blend(line[low], line[low + 1], along - (float)low);
    }
#endif
    return room;
}

/* Tints add up as light does, and count as one layer. Layers then mix by their densities. */
typedef struct {
    float tint[3][TELA_DAB], tint_density[TELA_DAB], sum[4][TELA_DAB];
} tela_mixture;

TELA_RULE void tela_mix_in(tela_mixture *mix, int x, const float colour[3], float density)
{
    TELA_UNROLL
    for (int i = 0; i < 3; i++) mix->sum[i][x] += density * colour[i];
    mix->sum[3][x] += density;
}

TELA_RULE void tela_add_solid(tela_mixture *mix, const tela_stain *stain, const float *values,
                              int count)
{
    for (int x = 0; x < count; x++)
        if (values[x] >= 0 && values[x] < 32 && stain->shown_codes >> (int)values[x] & 1)
            tela_mix_in(mix, x, stain->colours[(int)values[x]], stain->densities[(int)values[x]]);
}

TELA_RULE void tela_find_shares(const tela_stain *stain, const float *values, int count,
                                float shares[TELA_DAB])
{
    const float low = stain->low, per_range = stain->per_range;
    if (stain->log) {
        for (int x = 0; x < count; x++) shares[x] = values[x] > 0 ? logf(values[x]) : low;
        values = shares;
    }
    for (int x = 0; x < count; x++) {
        const float share = (values[x] - low) * per_range;
        shares[x] = share > 0 ? tela_minf(share, 1) : 0;
    }
}

/* NaN has a share of 0, which is empty unless the stain is even. */
TELA_RULE void tela_add_amount(tela_mixture *mix, const tela_stain *stain, const float *values,
                               const float *shares, int count)
{
    const float density = stain->density;
    if (stain->kind == STAIN_MAP) {
        for (int x = 0; x < count; x++) {
            const float strength = stain->even && tela_is_value(values[x]) ? 1 : shares[x];
            tela_mix_in(mix, x, stain->colours[(int)(shares[x] * (TELA_SHADES - 1))],
                        density * strength);
        }
        return;
    }
    const float tint[3] = {stain->colours[0][0], stain->colours[0][1], stain->colours[0][2]};
    for (int x = 0; x < count; x++) {
        TELA_UNROLL
        for (int i = 0; i < 3; i++) mix->tint[i][x] += shares[x] * tint[i];
        mix->tint_density[x] = tela_maxf(mix->tint_density[x], density * shares[x] * shares[x]);
    }
}

TELA_RULE void tela_stain_dab(const tela_staining *job, tela_dab dab)
{
    tela_mixture mix;
    memset(&mix, 0, sizeof mix);
    float *heights = job->volume.heights;
    for (const tela_stain *stain = job->stains; stain < job->stains + job->stain_count; stain++) {
        const tela_plate *plate = &stain->plates[job->tier];
        if (stain->kind == STAIN_BALLS || !plate->values) continue;
        float room[TELA_DAB], shares[TELA_DAB];
        const float *values = tela_values_of(plate, dab, room);
        if (stain->kind == STAIN_SOLID) {
            tela_add_solid(&mix, stain, values, dab.count);
            continue;
        }
        tela_find_shares(stain, values, dab.count, shares);
        tela_add_amount(&mix, stain, values, shares, dab.count);
        for (int x = 0; heights && x < dab.count; x++) heights[dab.index + x] = shares[x];
        heights = NULL; /* the first amount gives them */
    }
    for (int x = 0; heights && x < dab.count; x++) heights[dab.index + x] = 0;
    tela_speck *specks = job->volume.specks + dab.index;
    for (int x = 0; x < dab.count; x++) {
        const float tint[3] = {tela_minf(mix.tint[0][x], 1), tela_minf(mix.tint[1][x], 1),
                               tela_minf(mix.tint[2][x], 1)};
        tela_mix_in(&mix, x, tint, mix.tint_density[x]);
        const float scale = TELA_FULL_SPECK / tela_maxf(mix.sum[3][x], 1);
        TELA_UNROLL
        for (int i = 0; i < 4; i++)
            specks[x].part[i] =
                (uint16_t)(int)tela_minf(mix.sum[i][x] * scale + 0.5F, TELA_FULL_SPECK);
    }
}

TELA_RULE void tela_stain_stretch(const tela_staining *job, int64_t item)
{
    const tela_mesh *mesh = &job->volume.mesh;
    const tela_stretch run = tela_stretch_of(mesh->count, item);
    for (int x = 0; x < run.count; x += TELA_DAB) {
        const tela_dab dab = {tela_mesh_point(mesh, run.first.x + x, run.first.y, run.first.z),
                              mesh->stride, tela_min(run.count - x, TELA_DAB), run.index + x};
        tela_stain_dab(job, dab);
    }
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
