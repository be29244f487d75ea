/* The ray caster, for a CPU and a GPU alike. Cells are first drawn as balls into a buffer of
 * depths. Each pixel's ray then gathers light from the volumes, as far as its ball. */
#ifndef TELA_VIEW_RAYS_H
#define TELA_VIEW_RAYS_H

#if defined __AVX2__ && !defined __CUDACC__
#include <immintrin.h>
#endif

#include "core/lanes.h"
#include "view/balls.h"

/* The most density, as the share of light that is lost over one point. */
#define TELA_THICKEST 2.0F

/* A pixel's ball is one number that rises with nearness, so that threads need only raise it. */
enum { BALL_SHADE_BITS = 5, BALL_DEPTH_BITS = 17 };
enum { BALL_DEPTH_SHIFT = BALL_SHADE_BITS + BALL_CODE_BITS + BALL_STAIN_BITS };

typedef struct {
    int width, height;
    tela_place corner;               /* of the picture, at its top left */
    tela_place right, down, forward; /* unit vectors */
    tela_place lamp;                 /* towards the light */
    float pixel;                     /* its side, in points */
    float nearest, deepest;          /* along `forward`, of all that is shown on any rank */
    tela_span shown, all_shown;      /* on this rank, and on any */
    int flat_axis;                   /* along which the whole is one point thick, or -1 */
    float relief;                    /* the height of a surface plot, in points; or 0 */
    float background[3];
    bool alone; /* no other rank's picture goes behind this one */

    tela_volume volumes[TIERS]; /* the finest first */
    int volume_count;
    const tela_stain *stains;
    const tela_ball *cells;

    int32_t *balls;   /* these three by pixel; NULL if there are no balls */
    uint32_t *pixels; /* 0xAARRGGBB, with the colours times the cover */
    float *depths;    /* of what shows most */
} tela_casting;

TELA_RULE float tela_dot(tela_place a, tela_place b)
{
    return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2];
}

TELA_RULE tela_place tela_towards(tela_place from, tela_place direction, float distance)
{
    TELA_UNROLL
    for (int axis = 0; axis < 3; axis++) from.at[axis] += distance * direction.at[axis];
    return from;
}

/* ---- Sampling ---- */

typedef struct {
    float part[4];
} tela_glow;

/* Two neighbours along x. */
TELA_RULE tela_lanes tela_speck_pair(const tela_speck *at)
{
#ifdef __CUDACC__
    const tela_speck pair[2] = {at[0], at[1]};
    tela_lanes lanes;
    TELA_EACH_LANE(lane) lanes[lane] = pair[lane / 4].part[lane % 4];
    return lanes;
#elif defined __AVX2__
    return (tela_lanes)_mm256_cvtepi32_ps(_mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)at)));
#else
    typedef uint16_t parts __attribute__((vector_size(2 * sizeof(tela_speck))));
    parts pair;
    memcpy(&pair, at, sizeof pair);
    return __builtin_convertvector(__builtin_convertvector(pair, tela_lane_mask), tela_lanes);
#endif
}

TELA_RULE tela_glow tela_glow_in(const tela_volume *volume, tela_stencil s)
{
    const tela_mesh *mesh = &volume->mesh;
    const tela_speck *at = volume->specks + tela_mesh_index(mesh, s.low[0], s.low[1], s.low[2]);
    const int64_t y = tela_mesh_index(mesh, 0, s.step[1], 0),
                  z = tela_mesh_index(mesh, 0, 0, s.step[2]);
    const float up = s.weight[1], on = s.weight[2];
    const tela_lanes pair =
        (1 - on) * ((1 - up) * tela_speck_pair(at) + up * tela_speck_pair(at + y)) +
        on * ((1 - up) * tela_speck_pair(at + z) + up * tela_speck_pair(at + z + y));
    tela_glow glow;
    TELA_UNROLL
    for (int i = 0; i < 4; i++) glow.part[i] = tela_blend(pair[i], pair[4 + i], s.weight[0]);
    return glow;
}

/* The finest that holds a place, or else the coarsest. */
TELA_RULE const tela_volume *tela_volume_at(const tela_casting *job, tela_place place)
{
    const tela_point point = {tela_floor(place.at[0]), tela_floor(place.at[1]),
                              tela_floor(place.at[2])};
    int i = 0;
    while (i + 1 < job->volume_count && !tela_span_holds(&job->volumes[i].mesh.span, point)) i++;
    return &job->volumes[i];
}

TELA_RULE float tela_height_at(const tela_casting *job, tela_place place)
{
    place.at[2] = 0.5F;
    const tela_volume *volume = tela_volume_at(job, place);
    const tela_plate heights = {volume->mesh, volume->heights};
    return 1 + job->relief * tela_plate_at(&heights, place);
}

/* `normal` need not be a unit vector, and may point either way. */
TELA_RULE float tela_lighting(const tela_casting *job, tela_place normal)
{
    return 0.66F + 0.42F * fabsf(tela_dot(normal, job->lamp)) / sqrtf(tela_dot(normal, normal));
}

/* ---- Balls ---- */

/* A ball that stands for many cells is drawn larger: on a plane, so that it covers what they would.
 */
TELA_RULE void tela_splat_ball(const tela_casting *job, int64_t index)
{
    const tela_ball ball = job->cells[index];
    if (!tela_span_holds(&job->shown, ball.point)) return;
    tela_place centre = tela_middle_of(ball.point);
    if (job->relief > 0) centre.at[2] = tela_height_at(job, centre);
    const float side = job->flat_axis >= 0 ? (float)ball.apart : sqrtf((float)ball.apart),
                radius = tela_maxf(0.48F * side, 0.5F * job->pixel);
    const int32_t what = ball.what;
    const tela_place offset = tela_towards(centre, job->corner, -1);
    const float x = tela_dot(offset, job->right) / job->pixel,
                y = tela_dot(offset, job->down) / job->pixel;
    const float reach = radius / job->pixel, depth = tela_dot(offset, job->forward);
    const float per_depth = ((1 << BALL_DEPTH_BITS) - 2) / (job->deepest - job->nearest);
    const int right = (int)tela_minf(x + reach + 0.5F, (float)job->width),
              bottom = (int)tela_minf(y + reach + 0.5F, (float)job->height);
    if (!(x + reach > 0 && y + reach > 0 && x - reach < (float)job->width &&
          y - reach < (float)job->height))
        return;
    for (int row = (int)tela_maxf(y - reach + 0.5F, 0); row < bottom; row++)
        for (int column = (int)tela_maxf(x - reach + 0.5F, 0); column < right; column++) {
            const float across = ((float)column + 0.5F - x) / reach,
                        down = ((float)row + 0.5F - y) / reach;
            const float left = 1 - across * across - down * down;
            if (left <= 0) continue;
            const float bulge = sqrtf(left), lit = 0.79F * bulge - 0.35F * across - 0.5F * down;
            const float nearness = (job->deepest - depth + radius * bulge) * per_depth;
            const int32_t shade = (int32_t)(tela_maxf(lit, 0) * 0.99F * (1 << BALL_SHADE_BITS));
            tela_raise(&job->balls[row * job->width + column],
                       tela_clamp((int32_t)nearness, 1, (1 << BALL_DEPTH_BITS) - 1)
                               << BALL_DEPTH_SHIFT |
                           what << BALL_SHADE_BITS | shade);
        }
}

/* ---- Rays ---- */

typedef struct {
    tela_place origin;
    float colour[3], cover;
    float most, depth; /* the largest part of the cover from one sample, and where that was */
} tela_ray;

typedef struct {
    float enters, leaves;
    int face; /* the axis of the one that it enters by */
} tela_passage;

TELA_RULE tela_passage tela_passage_through(const tela_casting *job, tela_place origin,
                                            tela_span span, float taller)
{
    tela_passage passage = {-1e30F, 1e30F, 0};
    TELA_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const float slope = job->forward.at[axis],
                    per_step = 1 / (fabsf(slope) > 1e-9F ? slope : 1e-9F);
        const float low = ((float)span.from[axis] - origin.at[axis]) * per_step;
        const float high =
            ((float)span.to[axis] + (axis == 2 ? taller : 0) - origin.at[axis]) * per_step;
        if (tela_minf(low, high) > passage.enters) passage.face = axis;
        passage.enters = tela_maxf(passage.enters, tela_minf(low, high));
        passage.leaves = tela_minf(passage.leaves, tela_maxf(low, high));
    }
    return passage;
}

/* `colour` is times `weight`. Of what lies behind, it hides `cover`. */
TELA_RULE void tela_gather(tela_ray *ray, const float colour[3], float weight, float cover,
                           float depth)
{
    const float seen = (1 - ray->cover) * cover, scale = seen / weight;
    TELA_UNROLL
    for (int i = 0; i < 3; i++) ray->colour[i] += scale * colour[i];
    ray->cover += seen;
    if (seen <= ray->most) return;
    ray->most = seen;
    ray->depth = depth;
}

/* A plane has no depth to add up, so all but the faintest density shows in full. Its points are
 * squares once they are larger than pixels. */
TELA_RULE void tela_gather_plane(const tela_casting *job, tela_ray *ray, tela_place place,
                                 float depth, float light)
{
    const tela_volume *volume = tela_volume_at(job, place);
    const bool blends = volume->mesh.stride > 1 || job->pixel > 0.5F;
    const tela_glow glow = tela_glow_in(volume, tela_stencil_at(&volume->mesh, place, blends));
    if (glow.part[3] > 0)
        tela_gather(ray, glow.part, glow.part[3] / light, tela_minf(glow.part[3] / 256, 1), depth);
    const float bare[3] = {0.5F, 0.5F, 0.55F};
    tela_gather(ray, bare, 1 / light, 0.14F, depth);
}

TELA_RULE void tela_cross_plane(const tela_casting *job, tela_ray *ray)
{
    const int axis = job->flat_axis;
    const float slope = job->forward.at[axis];
    if (fabsf(slope) < 1e-6F) return;
    const float depth = ((float)job->shown.from[axis] + 0.5F - ray->origin.at[axis]) / slope;
    const tela_place place = tela_towards(ray->origin, job->forward, depth);
    for (int i = 0; i < 3; i++)
        if (!(place.at[i] >= (float)job->shown.from[i] && place.at[i] < (float)job->shown.to[i]))
            return;
    tela_gather_plane(job, ray, place, depth, 1);
}

TELA_RULE void tela_meet_relief(const tela_casting *job, tela_ray *ray, float end)
{
    const tela_passage passage =
        tela_passage_through(job, ray->origin, job->shown, job->relief + 0.01F);
    const float leaves = tela_minf(passage.leaves, end),
                step = tela_maxf(1.5F * job->pixel, (leaves - passage.enters) / 1024);
    const int steps = leaves > passage.enters ? (int)((leaves - passage.enters) / step) + 2 : 0;
    for (int n = 0; n < steps; n++) {
        const float depth = tela_minf(passage.enters + (float)n * step, leaves);
        tela_place place = tela_towards(ray->origin, job->forward, depth);
        if (place.at[2] > tela_height_at(job, place)) continue;
        const float gap = tela_maxf(job->pixel, (float)tela_volume_at(job, place)->mesh.stride);
        tela_place normal = {{0, 0, 2 * gap}};
        for (int axis = 0; axis < 2; axis++)
            for (int side = -1; side <= 1; side += 2) {
                tela_place beside = place;
                beside.at[axis] += (float)side * gap;
                normal.at[axis] -= (float)side * tela_height_at(job, beside);
            }
        place.at[2] = 0.5F;
        tela_gather_plane(job, ray, place, depth, tela_lighting(job, normal));
        return;
    }
}

/* How much further the ray goes in this brick if that is empty, and else 0. */
TELA_RULE float tela_empty_reach(const tela_casting *job, const tela_volume *volume, tela_stencil s)
{
    const tela_span bricks = tela_bricks_of(&volume->mesh);
    const tela_point brick = {s.low[0] >> TELA_BRICK_BITS, s.low[1] >> TELA_BRICK_BITS,
                              s.low[2] >> TELA_BRICK_BITS};
    if (volume->bricks[tela_span_index(&bricks, brick)]) return 0;
    float reach = 1e30F;
    TELA_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const float slope = job->forward.at[axis], side = 1 << TELA_BRICK_BITS;
        const float within = (float)(s.low[axis] & ((1 << TELA_BRICK_BITS) - 1)) + s.weight[axis];
        reach =
            tela_minf(reach, (slope > 0 ? side - within : within) / tela_maxf(fabsf(slope), 1e-9F));
    }
    return reach * (float)volume->mesh.stride;
}

/* Where the density rises steeply there is a surface. Elsewhere it is the face of the box that
 * shows. */
TELA_RULE float tela_light_at(const tela_casting *job, const tela_ray *ray, tela_passage passage)
{
    tela_place normal = {{0, 0, 0}};
    const tela_place place = tela_towards(ray->origin, job->forward, ray->depth);
    const tela_volume *volume = tela_volume_at(job, place);
    const float gap = 1.5F * (float)volume->mesh.stride;
    for (int axis = 0; axis < 3 && ray->depth > passage.enters + 2 * gap; axis++)
        for (int side = -1; side <= 1; side += 2) {
            tela_place beside = place;
            beside.at[axis] += (float)side * gap;
            normal.at[axis] +=
                (float)side *
                tela_glow_in(volume, tela_stencil_at(&volume->mesh, beside, true)).part[3];
        }
    if (tela_dot(normal, normal) < 1e4F) {
        TELA_UNROLL
        for (int axis = 0; axis < 3; axis++) normal.at[axis] = axis == passage.face;
    }
    return tela_lighting(job, normal);
}

#define TELA_OPAQUE 0.98F

TELA_RULE void tela_march(const tela_casting *job, const tela_volume *volume, tela_ray *ray,
                          float depth, float end)
{
    const float step = tela_maxf((float)volume->mesh.stride, 0.5F * job->pixel);
    while (depth < end && ray->cover < TELA_OPAQUE) {
        const float length = tela_minf(step, end - depth), middle = depth + 0.5F * length;
        const tela_stencil s =
            tela_stencil_at(&volume->mesh, tela_towards(ray->origin, job->forward, middle), true);
        const tela_glow glow = tela_glow_in(volume, s);
        float skipped = 0;
        if (glow.part[3] > 0) {
            /* 1 - exp(-x), nearly. */
            const float x = glow.part[3] * (length * TELA_THICKEST / TELA_FULL_SPECK),
                        grown = x + 0.5F * x * x;
            tela_gather(ray, glow.part, glow.part[3], grown / (1 + grown), middle);
        } else {
            skipped = step * floorf(tela_empty_reach(job, volume, s) / step);
        }
        const float next = depth + step + skipped;
        if (next <= depth) return; /* too far away for a float to tell */
        depth = next;
    }
}

/* Each stretch of the ray is marched through the finest volume that holds it. */
TELA_RULE void tela_cross_volumes(const tela_casting *job, tela_ray *ray, float end)
{
    const tela_passage passage = tela_passage_through(job, ray->origin, job->shown, 0);
    end = tela_minf(end, passage.leaves);
    for (float depth = passage.enters; depth < end && ray->cover < TELA_OPAQUE;) {
        float until = end;
        int i = 0;
        for (; i + 1 < job->volume_count; i++) {
            const tela_passage in =
                tela_passage_through(job, ray->origin, job->volumes[i].mesh.span, 0);
            if (in.enters >= in.leaves || in.leaves <= depth) continue;
            until = tela_minf(until, in.enters > depth ? in.enters : in.leaves);
            if (in.enters <= depth) break;
        }
        tela_march(job, &job->volumes[i], ray, depth, until);
        depth = until;
    }
    if (ray->cover == 0) return;
    const float light = tela_light_at(job, ray,
                                      tela_passage_through(job, ray->origin, job->all_shown, 0)),
                filled = ray->cover < TELA_OPAQUE ? 1 : 1 / ray->cover;
    for (int i = 0; i < 3; i++) ray->colour[i] *= light * filled;
    ray->cover *= filled;
}

TELA_RULE void tela_gather_ball(const tela_casting *job, tela_ray *ray, int32_t ball, float depth)
{
    const int32_t what = ball >> BALL_SHADE_BITS;
    const tela_stain *stain = &job->stains[what >> BALL_CODE_BITS & ((1 << BALL_STAIN_BITS) - 1)];
    const float light =
        0.35F + 0.8F * (float)(ball & ((1 << BALL_SHADE_BITS) - 1)) / (1 << BALL_SHADE_BITS);
    tela_gather(ray, stain->colours[what & ((1 << BALL_CODE_BITS) - 1)], 1 / light, 1, depth);
}

TELA_RULE tela_place tela_origin_of(const tela_casting *job, int column, int row)
{
    return tela_towards(tela_towards(job->corner, job->right, ((float)column + 0.5F) * job->pixel),
                        job->down, ((float)row + 0.5F) * job->pixel);
}

TELA_RULE uint32_t tela_pixel_of(const tela_ray *ray, const float background[3])
{
    uint32_t pixel = (uint32_t)(255 * tela_minf(ray->cover, 1) + 0.5F);
    for (int i = 0; i < 3; i++) {
        const float channel = ray->colour[i] + (1 - ray->cover) * background[i];
        pixel = pixel << 8 | (uint32_t)(255 * tela_minf(channel, 1) + 0.5F);
    }
    return pixel;
}

TELA_RULE void tela_cast_pixel(const tela_casting *job, int64_t index)
{
    const int row = (int)index / job->width, column = (int)index - row * job->width;
    tela_ray ray = {tela_origin_of(job, column, row), {0, 0, 0}, 0, 0, 0};
    const int32_t ball = job->balls ? job->balls[index] : 0;
    const float end = ball == 0 ? 1e30F
                                : job->deepest - (float)(ball >> BALL_DEPTH_SHIFT) *
                                                     (job->deepest - job->nearest) /
                                                     ((1 << BALL_DEPTH_BITS) - 2);
    if (job->volume_count > 0 && job->relief > 0)
        tela_meet_relief(job, &ray, end);
    else if (job->volume_count > 0 && job->flat_axis < 0)
        tela_cross_volumes(job, &ray, end);
    else if (job->volume_count > 0 && ball == 0)
        tela_cross_plane(job, &ray);
    if (ball != 0) tela_gather_ball(job, &ray, ball, end);

    const float black[3] = {0, 0, 0};
    job->pixels[index] = tela_pixel_of(&ray, job->alone ? job->background : black);
    job->depths[index] = ray.depth;
}

#endif
