/* The state as others see it: fields, snapshots, records and the hash. None of it shows how packs
 * are laid out. */
#ifndef TELA_FLOW_READOUT_H
#define TELA_FLOW_READOUT_H

#include "core/hash.h"
#include "models/flow/gauges.h"
#include "models/flow/names.h"
#include "space/window.h"

/* From the lattice's units to SI. */
typedef struct {
    float speed, pressure, viscosity;
    float reference; /* Pa */
} flow_scales;

TELA_RULE bool flow_has_blood(const flow_world *world, int64_t pack, int lane)
{
    return world->packs[pack].cuts >> (FLOW_BLOOD_SHIFT + lane) & 1;
}

TELA_RULE tela_point flow_place_of(const flow_world *world, int64_t pack, int lane)
{
    const tela_point along = {lane, 0, 0};
    return tela_point_plus(world->places[pack], flow_unturned(world->directory.axis, along));
}

TELA_RULE flow_real flow_field_of(const flow_seen *seen, const flow_scales *scales, int field)
{
    if (field == FLOW_PRESSURE) return scales->reference + (scales->pressure / 3) * seen->density;
    if (field == FLOW_VISCOSITY) return scales->viscosity * seen->viscosity;
    if (field != FLOW_SPEED) return scales->speed * seen->velocity[field - FLOW_VELOCITY];
    flow_real speed = flow_square(seen->velocity);
    for (int n = 0; n < FLOW_WIDTH; n++) FLOW_LANE(speed, n) = sqrtf(FLOW_LANE(speed, n));
    return scales->speed * speed;
}

/* ---- Fields ---- */

typedef struct {
    flow_world world;
    flow_scales scales;
    int field;
    tela_window_view window; /* all zeros to begin with */
} flow_view;

/* Whether a window has any point in a pack's row. */
TELA_RULE bool flow_may_show(const tela_window_view *window, int axis, tela_point place)
{
    tela_point row = flow_turned(axis, place);
    row.x = flow_turned(axis, window->corner).x;
    return tela_view_index(window, flow_unturned(axis, row)) >= 0;
}

TELA_RULE void flow_view_pack(const flow_view *view, int64_t index)
{
    const flow_world *world = &view->world;
    const flow_item item = flow_item_of(index);
    if (!flow_may_show(&view->window, world->directory.axis, world->places[item.pack])) return;
    flow_real values = flow_all(FLOW_IN_BLOOD);
    if (view->field != FLOW_LUMEN) {
        flow_seen seen;
        flow_look(world, item, &seen);
        values = flow_field_of(&seen, &view->scales, view->field);
    }
    for (int n = 0; n < FLOW_WIDTH; n++) {
        const int64_t point =
            tela_view_index(&view->window, flow_place_of(world, item.pack, item.lane + n));
        if (point >= 0 && flow_has_blood(world, item.pack, item.lane + n))
            view->window.values[point] = FLOW_LANE(values, n);
    }
}

TELA_RULE bool flow_same_node(tela_point one, tela_point other)
{
    return one.x == other.x && one.y == other.y && one.z == other.z;
}

TELA_RULE float flow_wall_field(const flow_shear *shear, int field)
{
    if (field == FLOW_WSS) return flow_length(shear->now);
    if (field == FLOW_RRT) return flow_residence(shear->tawss, shear->osi);
    return field == FLOW_TAWSS ? shear->tawss : shear->osi;
}

/* A node's first sample speaks for all of them. */
TELA_RULE void flow_view_sample(const flow_view *view, int64_t index)
{
    const flow_sample *samples = view->world.samples;
    const tela_point node = samples[index].node;
    const int64_t point = tela_view_index(&view->window, node);
    if (point < 0 || (index > 0 && flow_same_node(samples[index - 1].node, node))) return;
    float sum = 0, area = 0;
    for (; index < view->world.sample_count && flow_same_node(samples[index].node, node); index++) {
        const flow_shear *shear = &view->world.shears[index];
        area += flow_area_of(&samples[index]);
        sum += flow_area_of(&samples[index]) * flow_wall_field(shear, view->field);
    }
    view->window.values[point] = view->field == FLOW_LUMEN ? (float)FLOW_AT_WALL : sum / area;
}

/* ---- Records ---- */

/* A pack's record is the place of its first node, and then its planes. */
TELA_RULE int64_t flow_record_bytes(int planes)
{
    return (int64_t)sizeof(tela_point) + (int64_t)planes * FLOW_PACK * (int64_t)sizeof(float);
}

typedef struct {
    tela_point at;
    int32_t direction;
    float now[3], sum[3], size_sum, tawss, osi;
} flow_shear_record;

typedef struct {
    flow_world world;
    flow_scales scales;
    char *records;
    int64_t first; /* pack or sample */
    bool earlier;  /* and not the state */
    int32_t *fault;
} flow_batch;

TELA_RULE int flow_planes_in(const flow_batch *job)
{
    return job->earlier ? 3 : flow_plane_count(job->world.form);
}

/* Here and in the next, an item is a whole pack. */
TELA_RULE void flow_save_pack(const flow_batch *job, int64_t index)
{
    const flow_world *world = &job->world;
    const int64_t pack = job->first + index;
    tela_point *at = (tela_point *)(job->records + index * flow_record_bytes(flow_planes_in(job)));
    float *values = (float *)(at + 1);
    *at = world->places[pack];
    for (int n = 0; n < flow_planes_in(job) * FLOW_PACK; n++)
        values[n] =
            job->earlier
                ? world->earlier[3 * pack * FLOW_PACK + n]
                : flow_stored(world, n / FLOW_PACK,
                              flow_node_in(&world->packs[pack], FLOW_OWN_ROW, n % FLOW_PACK));
}

/* The host has put the number of its pack in place of its x. */
TELA_RULE void flow_load_pack(const flow_batch *job, int64_t index)
{
    const flow_world *world = &job->world;
    const tela_point *at =
        (const tela_point *)(job->records + index * flow_record_bytes(flow_planes_in(job)));
    const float *values = (const float *)(at + 1);
    const int64_t pack = at->x;
    for (int n = 0; n < flow_planes_in(job) * FLOW_PACK; n++) {
        const int64_t place = (int64_t)(n / FLOW_PACK) * FLOW_PLANE +
                              flow_node_in(&world->packs[pack], FLOW_OWN_ROW, n % FLOW_PACK);
        if (job->earlier)
            world->earlier[3 * pack * FLOW_PACK + n] = values[n];
        else if (world->form.half)
            ((uint16_t *)world->now)[place] = tela_half_below(FLOW_HALF_SCALE * values[n]);
        else
            ((float *)world->now)[place] = values[n];
    }
}

TELA_RULE void flow_save_shear(const flow_batch *job, int64_t index)
{
    flow_shear_record *record = (flow_shear_record *)job->records + index;
    const flow_sample *sample = &job->world.samples[job->first + index];
    record->at = sample->node;
    record->direction = sample->direction;
    memcpy(&record->direction + 1, &job->world.shears[job->first + index], sizeof(flow_shear));
}

TELA_RULE bool flow_comes_before(const flow_sample *sample, const flow_shear_record *record)
{
    if (sample->node.z != record->at.z) return sample->node.z < record->at.z;
    if (sample->node.y != record->at.y) return sample->node.y < record->at.y;
    return sample->node.x < record->at.x;
}

TELA_RULE void flow_load_shear(const flow_batch *job, int64_t index)
{
    const flow_shear_record *record = (const flow_shear_record *)job->records + index;
    const flow_sample *samples = job->world.samples;
    int low = 0;
    for (int high = job->world.sample_count; low < high;) {
        const int middle = low + (high - low) / 2;
        if (flow_comes_before(&samples[middle], record))
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < job->world.sample_count && flow_same_node(samples[low].node, record->at); low++) {
        if (samples[low].direction != record->direction) continue;
        memcpy(&job->world.shears[low], (const char *)record + sizeof *record - sizeof(flow_shear),
               sizeof(flow_shear));
        return;
    }
    tela_raise(job->fault, 1);
}

/* ---- Snapshots ---- */

typedef struct {
    flow_batch batch;
    const int32_t *packs; /* that it counts */
} flow_showing;

TELA_RULE void flow_show_pack(const flow_showing *showing, int64_t index)
{
    const flow_batch *job = &showing->batch;
    flow_item item = flow_item_of(index);
    flow_shown_node *shown = (flow_shown_node *)job->records + item.pack * FLOW_PACK + item.lane;
    item.pack = showing->packs[job->first + item.pack];
    flow_seen seen;
    flow_look(&job->world, item, &seen);
    for (int field = FLOW_VELOCITY; field <= FLOW_VISCOSITY; field++) {
        const flow_real values = flow_field_of(&seen, &job->scales, field);
        for (int n = 0; n < FLOW_WIDTH; n++) {
            if (!flow_has_blood(&job->world, item.pack, item.lane + n)) continue;
            const tela_point place = flow_place_of(&job->world, item.pack, item.lane + n);
            memcpy(shown[n].at, &place, sizeof place);
            *(field == FLOW_VISCOSITY  ? &shown[n].viscosity
              : field == FLOW_PRESSURE ? &shown[n].pressure
                                       : &shown[n].velocity[field - FLOW_VELOCITY]) =
                FLOW_LANE(values, n);
        }
    }
}

TELA_RULE void flow_show_sample(const flow_batch *job, int64_t index)
{
    const flow_sample *sample = &job->world.samples[job->first + index];
    const flow_shear *shear = &job->world.shears[job->first + index];
    flow_shown_sample *shown = (flow_shown_sample *)job->records + index;
    memcpy(shown->at, &sample->node, sizeof shown->at);
    for (int c = 0; c < 3; c++) {
        shown->position[c] = (float)shown->at[c] + 0.5F + flow_offset_of(sample, c);
        shown->values.shear[c] = shear->now[c];
    }
    shown->area = flow_area_of(sample);
    shown->values.wss = flow_length(shear->now);
    shown->values.tawss = shear->tawss, shown->values.osi = shear->osi;
}

/* ---- The hash ---- */

typedef struct {
    flow_world world;
    int64_t *sum;
} flow_hashing;

TELA_RULE uint64_t flow_place_hash(tela_point place)
{
    return tela_hash(tela_hash((uint64_t)place.x, (uint64_t)place.y), (uint64_t)place.z);
}

/* Items are the packs, and then the samples. What a sample last showed depends on the output, so
 * only its sums count. */
TELA_RULE void flow_hash_item(const flow_hashing *job, int64_t index, uint64_t *sum)
{
    const flow_world *world = &job->world;
    const bool is_pack = index < world->pack_count;
    uint64_t hash = flow_place_hash(is_pack ? world->places[index]
                                            : world->samples[index - world->pack_count].node);
    uint32_t any = 0;
    for (int n = 0; n < (is_pack ? flow_plane_count(world->form) * FLOW_PACK : 1); n++) {
        const uint32_t bits = tela_float_bits(
            is_pack ? flow_stored(world, n / FLOW_PACK,
                                  flow_node_in(&world->packs[index], FLOW_OWN_ROW, n % FLOW_PACK))
                    : world->shears[index - world->pack_count].size_sum);
        hash = tela_hash(hash, bits);
        any |= bits;
    }
    if (any != 0) *sum += hash;
}

TELA_RULE void flow_merge_hash(const flow_hashing *job, const uint64_t *sum)
{
    tela_contribute(job->sum, (int64_t)*sum);
}

/* ---- Halos ---- */

typedef struct __attribute__((aligned(16))) {
    uint32_t words[4];
} flow_crumb;

/* Between a letter and some packs of some planes, a crumb at a time. */
typedef struct {
    flow_crumb *pages, *letter;
    const int32_t *slots;
    int planes, crumbs; /* of a pack, and in each of those */
    bool outwards;
} flow_carrying;

TELA_RULE void flow_carry(const flow_carrying *job, int64_t index)
{
    const int64_t part = index / job->crumbs,
                  slot = job->slots[part / job->planes] + part % job->planes * FLOW_PAGE;
    flow_crumb *stored = job->pages + slot * job->crumbs + index % job->crumbs;
    if (job->outwards)
        job->letter[index] = *stored;
    else
        *stored = job->letter[index];
}

#endif
