/* Cells as balls. They are listed once for each edition of the copy, so that a frame need not
 * search the plates for them. */
#ifndef TELA_VIEW_BALLS_H
#define TELA_VIEW_BALLS_H

#include "view/stain.h"

enum { BALL_CODE_BITS = 4, BALL_STAIN_BITS = 5 };

typedef struct __attribute__((aligned(16))) {
    tela_point point;
    uint16_t what;  /* its stain, and then its code */
    uint16_t apart; /* it stands for the cells of a cube with this side */
} tela_ball;

typedef struct {
    const tela_stain *stains;
    int stain, tier;
    tela_ball *balls;
    int64_t room, *count; /* which goes on past the room */
} tela_listing;

/* A coarse plate has only some of the cells. Of a finer one, no more are taken than were asked. */
TELA_RULE bool tela_is_drawn(const tela_stain *stain, int tier, tela_point point)
{
    uint32_t lot = (uint32_t)point.x * 0x9e3779b1U + (uint32_t)point.y * 0x85ebca77U +
                   (uint32_t)point.z * 0xc2b2ae3dU;
    lot = (lot ^ lot >> 15) * 0x2c1b3c6dU;
    lot = (lot ^ lot >> 12) * 0x297a2d39U;
    const float side = (float)stain->plates[tier].mesh.stride / (float)stain->apart;
    return (float)(lot >> 8) < (1 << 24) * side * side * side &&
           tela_best_plate(stain->plates, point) == tier;
}

/* A bit for each of up to 32 values that is a shown code. */
TELA_RULE uint32_t tela_shown_among(const tela_stain *stain, const float *values, int count)
{
    uint32_t shown = 0;
    for (int n = 0; n < count; n++) {
        const float code = tela_minf(tela_maxf(values[n], 0), 31);
        shown |= ((stain->shown_codes & ~1U) >> (int)code & 1) << n;
    }
    return shown;
}

/* An item is a row of a plate. */
TELA_RULE void tela_list_row(const tela_listing *job, int64_t row)
{
    const tela_stain *stain = &job->stains[job->stain];
    const tela_mesh *mesh = &stain->plates[job->tier].mesh;
    const int y = (int)(row % mesh->count[1]), z = (int)(row / mesh->count[1]);
    const int apart = tela_clamp(mesh->stride, stain->apart, 0xffff);
    for (int first = 0; first < mesh->count[0]; first += 32) {
        const float *values = stain->plates[job->tier].values + row * mesh->count[0] + first;
        uint32_t drawn = 0;
        TELA_EACH_BIT(n, tela_shown_among(stain, values, tela_min(mesh->count[0] - first, 32)))
            drawn |= (uint32_t)tela_is_drawn(stain, job->tier,
                                             tela_mesh_point(mesh, first + (int)n, y, z))
                     << n;
        if (drawn == 0) continue;
        int64_t place = tela_add(job->count, tela_count_bits(drawn), TELA_SHARED);
        if (place + tela_count_bits(drawn) > job->room) continue;
        TELA_EACH_BIT(n, drawn) {
            const tela_ball ball = {tela_mesh_point(mesh, first + (int)n, y, z),
                                    (uint16_t)(job->stain << BALL_CODE_BITS | (int)values[n]),
                                    (uint16_t)apart};
            job->balls[place++] = ball;
        }
    }
}

#endif
