/* Loops over the cells' contacts. An item is TELA_FLOATS cells, unless it says otherwise. */
#ifndef TELA_TUMOUR_MECHANICS_H
#define TELA_TUMOUR_MECHANICS_H

#include "models/tumour/world.h"

/* ---- Relaxation ----
 *
 * Nesterov's descent feels the forces where momentum would carry each cell. Between sweeps only
 * those places are kept, and a cell's own follows from them. */

typedef struct {
    tumour_world world;
    const tela_quad *from;
    tela_quad *to;
    float lead; /* how many of its next moves `to` is ahead of a cell */
    float centroid[3], compaction;
} tumour_sweep;

/* An item is one cell. */
TELA_RULE void tumour_look_ahead(const tumour_sweep *job, int64_t i)
{
    tela_quad place = job->from[i];
    const tela_quad motion = job->world.motion[i];
    TELA_EACH_OF(axis, 3) place.at[axis] += job->lead * motion.at[axis];
    job->to[i] = place;
}

typedef struct {
    tela_floats apart[3], distance, radius;
} tumour_link;

TELA_RULE tumour_link tumour_link_at(const tumour_sweep *job, tela_quads place, int64_t entry)
{
    const tela_quads other = tela_partners_of(&job->world.lists, entry, job->from);
    tumour_link link;
    TELA_EACH_OF(axis, 3) link.apart[axis] = place.at[axis] - other.at[axis];
    /* Coincident cells, and a cell that fills up its own list, then push in no direction. */
    link.distance = tela_floats_root(tela_at_least(tela_square_distances(place, other), 1e-12F));
    link.radius = other.at[TELA_RADIUS];
    return link;
}

TELA_RULE void tumour_add_push(const tumour_rates *p, tela_floats radius, tumour_link link,
                               tela_floats force[3])
{
    const tela_floats push = tumour_repulsion(p, radius, link.radius, link.distance);
    TELA_EACH_OF(axis, 3) force[axis] += push * link.apart[axis];
}

TELA_RULE void tumour_relax(const tumour_sweep *job, int64_t batch)
{
    const tumour_world *world = &job->world;
    const tumour_rates *p = &world->rates;
    const int64_t i = batch * TELA_FLOATS;
    tela_quads place = tela_quads_load(job->from + i);
    const tela_floats radius = place.at[TELA_RADIUS];
    tela_floats force[3] = {tela_floats_of(0), tela_floats_of(0), tela_floats_of(0)};
    const tela_rows rows = tela_rows_of(&world->lists, i);
    if (rows.first < rows.end) {
        /* One contact's root is under way during the last one's division. */
        tumour_link link = tumour_link_at(job, place, rows.first);
        for (int64_t entry = rows.first + TELA_SLICE; entry < rows.end; entry += TELA_SLICE) {
            const tumour_link next = tumour_link_at(job, place, entry);
            tumour_add_push(p, radius, link, force);
            link = next;
        }
        tumour_add_push(p, radius, link, force);
    }

    tela_quads motion = tela_quads_load(world->motion + i);
    const tela_floats mobility = tela_floats_load(world->mobility + i);
    TELA_EACH_OF(axis, 3) {
        force[axis] -= tumour_compaction(job->compaction, motion.at[VOLUME],
                                         place.at[axis] - job->centroid[axis]);
        motion.at[axis] *= p->momentum;
    }
    tela_floats move[3];
    tumour_move(p, radius, mobility, motion.at, force, move);
    TELA_EACH_OF(axis, 3) {
        place.at[axis] += (1 + job->lead) * move[axis] - motion.at[axis];
        motion.at[axis] = move[axis];
    }
    tela_quads_store(job->to + i, place);
    tela_quads_store(world->motion + i, motion);
}

/* ---- What a contact conducts ---- */

/* A cell's constants in the transport's equations. A guest has no volume there. */
enum { TERM_VOLUME, TERM_EXPOSED, TERM_CONDUCTANCE, TERM_LIVE };

typedef struct {
    tumour_world world;
    tela_quad *tiling; /* in the first of each: 1 for a cell whose contacts tile it */
    tela_quad *terms;
    float probe_area;
} tumour_facing;

TELA_RULE void tumour_measure_faces(const tumour_facing *job, int64_t batch)
{
    const tumour_world *world = &job->world;
    const int64_t i = batch * TELA_FLOATS;
    const tela_quads place = tela_quads_load(world->place + i);
    const tela_floats radius = place.at[TELA_RADIUS], none = tela_floats_of(0);
    const tela_floats degree = tela_floats_load(world->lists.degree + i);
    tela_floats stiffness = none, tiled = none, row = none;
    const tela_rows rows = tela_rows_of(&world->lists, i);
    for (int64_t entry = rows.first; entry < rows.end; entry += TELA_SLICE, row += 1) {
        const tela_quads other = tela_partners_of(&world->lists, entry, world->place);
        const tumour_face face = tumour_face_of(&world->rates, radius, other.at[TELA_RADIUS],
                                                tela_square_distances(place, other));
        const tela_floats conductance = tela_if_less(row, degree, face.area_per_distance, none);
        tela_floats_store(world->conductance + entry, conductance);
        tiled += conductance * face.square_distance;
        stiffness +=
            tela_if_less(row, degree, tumour_stiffness(radius, other.at[TELA_RADIUS]), none);
    }
    tela_floats_store(world->mobility + i, tumour_mobility(radius, stiffness));
    const tela_quads tiling = {
        {tiled / (6 * tela_quads_load(world->motion + i).at[VOLUME]), none, none, none}};
    tela_quads_store(job->tiling + i, tiling);
}

TELA_RULE void tumour_scale_faces(const tumour_facing *job, int64_t batch)
{
    const tumour_world *world = &job->world;
    const int64_t i = batch * TELA_FLOATS;
    const tela_floats own = tela_quads_load(job->tiling + i).at[0];
    tela_quads terms = tela_quads_of(job->tiling[i]);
    terms.at[TERM_CONDUCTANCE] = tela_floats_of(0);
    const tela_rows rows = tela_rows_of(&world->lists, i);
    for (int64_t entry = rows.first; entry < rows.end; entry += TELA_SLICE) {
        const tela_floats other = tela_partners_of(&world->lists, entry, job->tiling).at[0];
        const tela_floats conductance =
            tumour_conductance(tela_floats_load(world->conductance + entry), own, other);
        tela_floats_store(world->conductance + entry, conductance);
        terms.at[TERM_CONDUCTANCE] += conductance;
    }
    TELA_EACH_OF(lane, TELA_FLOATS) {
        const uint32_t flags = world->life[i + lane].flags;
        TELA_FLOAT_AT(terms.at[TERM_VOLUME], lane) =
            flags & TELA_GUEST ? 0 : world->motion[i + lane].at[VOLUME];
        TELA_FLOAT_AT(terms.at[TERM_EXPOSED], lane) =
            job->probe_area * (float)(world->wetted[i + lane] >> 1);
        TELA_FLOAT_AT(terms.at[TERM_LIVE], lane) = flags & CELL_DEAD ? 0 : 1;
    }
    tela_quads_store(job->terms + i, terms);
}

#endif
