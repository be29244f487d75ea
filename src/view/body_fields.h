/* A body's fields anywhere inside it or on its wall, and the streamlines through it. */
#ifndef TELA_VIEW_BODY_FIELDS_H
#define TELA_VIEW_BODY_FIELDS_H

#include "core/maths.h"
#include "space/node_index.h"
#include "view/rays.h"

typedef struct {
    int32_t corners[3];
    int32_t is_wall; /* or else it closes an opening */
} tela_facet;

/* A specimen and its skin, on the device. */
typedef struct {
    tela_node_index index;
    const float *nodes, *wall; /* their values */
    int node_width, wall_width;
    const tela_place *vertices, *normals;
    const tela_facet *facets;
} tela_figure;

/* One number of a node or a vertex, or the length of three. A width of 0 is none. */
typedef struct {
    bool on_wall;
    int first, width;
} tela_quantity;

/* A place, which may be on a facet. */
typedef struct {
    tela_place place;
    int32_t facet; /* or -1 */
    float weights[3];
} tela_spot;

TELA_RULE tela_place tela_way_of(tela_place vector)
{
    const tela_place origin = {{0, 0, 0}};
    return tela_towards(origin, vector, 1 / sqrtf(tela_maxf(tela_dot(vector, vector), 1e-30F)));
}

/* Interpolates up to three numbers over those of the nodes around that there are, and returns the
 * share of the weight that those have. */
TELA_RULE float tela_blend_nodes(const tela_figure *figure, tela_place place, tela_quantity what,
                                 tela_place *blend)
{
    const tela_node_index *index = &figure->index;
    int low[3];
    float high[3], sum = 0;
    TELA_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const float along =
            (place.at[axis] - 0.5F - (float)index->corner[axis]) / (float)index->stride;
        low[axis] = tela_floor(along);
        high[axis] = along - (float)low[axis];
        blend->at[axis] = 0;
    }
    for (int n = 0; n < 8; n++) {
        const int64_t node =
            tela_node_number(index, low[0] + (n & 1), low[1] + (n >> 1 & 1), low[2] + (n >> 2));
        if (node < 0) continue;
        const float weight = (n & 1 ? high[0] : 1 - high[0]) * (n & 2 ? high[1] : 1 - high[1]) *
                                 (n & 4 ? high[2] : 1 - high[2]) +
                             1e-6F;
        const float *values = figure->nodes + node * figure->node_width + what.first;
        TELA_UNROLL
        for (int i = 0; i < 3; i++) blend->at[i] += i < what.width ? weight * values[i] : 0;
        sum += weight;
    }
    TELA_UNROLL
    for (int i = 0; i < 3; i++) blend->at[i] /= sum;
    return sum;
}

TELA_RULE tela_place tela_normal_at(const tela_figure *figure, const tela_spot *spot)
{
    tela_place normal = {{0, 0, 0}};
    TELA_UNROLL
    for (int n = 0; n < 3; n++)
        normal = tela_towards(normal, figure->normals[figure->facets[spot->facet].corners[n]],
                              spot->weights[n]);
    return tela_way_of(normal);
}

/* NaN where it is not known. On the wall, a field of the nodes has its value from just inside. */
TELA_RARE_RULE float tela_quantity_at(const tela_figure *figure, const tela_spot *spot,
                                      tela_quantity what)
{
    const tela_facet *facet = spot->facet >= 0 ? &figure->facets[spot->facet] : 0;
    const bool on_wall = facet && facet->is_wall;
    if (what.width == 0 || (what.on_wall && !on_wall)) return tela_bits_float(~0U);
    tela_place value = {{0, 0, 0}};
    if (what.on_wall) {
        for (int n = 0; n < 3 * what.width; n++)
            value.at[n / 3] += spot->weights[n % 3] *
                               figure->wall[(int64_t)facet->corners[n % 3] * figure->wall_width +
                                            what.first + n / 3];
    } else {
        const float inwards = -0.5F * (float)figure->index.stride;
        (void)tela_blend_nodes(
            figure,
            on_wall ? tela_towards(spot->place, tela_normal_at(figure, spot), inwards)
                    : spot->place,
            what, &value); /* with no node it is NaN */
    }
    return what.width == 1 ? value.at[0] : sqrtf(tela_dot(value, value));
}

/* ---- A click ---- */

enum { TELA_MOST_QUANTITIES = 32 };

typedef struct {
    tela_figure figure;
    tela_quantity quantities[TELA_MOST_QUANTITIES];
    tela_spot spot;
    float *values;
} tela_gauging;

TELA_RULE void tela_gauge_spot(const tela_gauging *job, int64_t index)
{
    job->values[index] = tela_quantity_at(&job->figure, &job->spot, job->quantities[index]);
}

/* ---- Streamlines ---- */

enum { TELA_MOST_LINES = 256 };

typedef struct {
    tela_place place, inwards; /* on an inlet */
} tela_seed;

typedef struct {
    tela_place *places; /* `room` for each line */
    int32_t *lengths;
    int room;
} tela_lines;

typedef struct {
    tela_figure figure;
    tela_quantity velocity;
    const tela_seed *seeds;
    tela_lines lines;
} tela_tracing;

/* False outside the nodes, and where nothing moves. */
TELA_RULE bool tela_heading_at(const tela_tracing *job, tela_place place, tela_place *heading)
{
    const bool moves = tela_blend_nodes(&job->figure, place, job->velocity, heading) > 0.2F &&
                       tela_dot(*heading, *heading) > 1e-24F;
    *heading = tela_way_of(*heading);
    return moves;
}

/* By the midpoint rule, a node at a time. While an inlet flows backwards, so does the tracing. */
TELA_RULE void tela_trace_line(const tela_tracing *job, int64_t line)
{
    const tela_seed seed = job->seeds[line];
    float step = (float)job->figure.index.stride;
    tela_place *places = job->lines.places + line * job->lines.room, heading, middle,
               place = tela_towards(seed.place, seed.inwards, step);
    int length = 0;
    while (length < job->lines.room && tela_heading_at(job, place, &heading)) {
        if (length == 0 && tela_dot(heading, seed.inwards) < 0) step = -step;
        places[length++] = place;
        if (!tela_heading_at(job, tela_towards(place, heading, step / 2), &middle) ||
            tela_dot(heading, middle) < 0)
            break;
        place = tela_towards(place, middle, step);
    }
    job->lines.lengths[line] = length;
}

#endif
