/* Which packs a rank stores, the order that it sweeps them in, and the memory for them. */
#include <stdlib.h>

#include "models/flow/state.h"

static const char *const label = "the blood's nodes";

/* The first is in nodes, and is as far as any loop looks. The second is in packs, at each end of a
 * plane, for loads that run past a strip. */
enum { HALO_REACH = FLOW_PACK, MARGIN = 2 };

static tela_bucket segments_of(const tela_voxels *voxels, int y, int z)
{
    const int32_t *row = voxels->rows + (int64_t)z * voxels->size[1] + y;
    return (tela_bucket){row[0], row[1] - row[0]};
}

/* A bit for each of a pack's nodes. */
uint32_t flow_blood_along(const tela_voxels *voxels, tela_point first)
{
    if ((unsigned)first.y >= (unsigned)voxels->size[1] ||
        (unsigned)first.z >= (unsigned)voxels->size[2])
        return 0;
    const tela_bucket row = segments_of(voxels, first.y, first.z);
    uint32_t blood = 0;
    for (int i = row.start; i < row.start + row.count; i++) {
        const tela_segment segment = voxels->segments.at[i];
        blood |= ((1U << tela_clamp(segment.to - first.x, 0, FLOW_PACK)) - 1) &
                 -(1U << tela_clamp(segment.from - first.x, 0, FLOW_PACK));
    }
    return blood;
}

/* ---- The directory ---- */

/* A gap of one pack is stored too, since a pack beside it may need those on both sides. */
static tela_status add_strips(flow_layout *layout, const tela_voxels *voxels, int y, int z,
                              tela_error *error)
{
    const tela_span *window = &layout->directory.window;
    const tela_bucket row = segments_of(voxels, y, z);
    const int64_t before = layout->strips.count;
    for (int i = row.start; i < row.start + row.count; i++) {
        const int from = tela_max(voxels->segments.at[i].from, window->from[0]),
                  to = tela_min(voxels->segments.at[i].to, window->to[0]);
        if (from >= to) continue;
        const flow_strip strip = {from / FLOW_PACK, (to + FLOW_PACK - 1) / FLOW_PACK,
                                  layout->stored};
        if (layout->strips.count == before ||
            strip.from > layout->strips.at[layout->strips.count - 1].to + 1)
            TELA_TRY(TELA_APPEND(&layout->strips, strip, label, error));
        flow_strip *last = &layout->strips.at[layout->strips.count - 1];
        last->to = strip.to;
        if (last->to - last->from > INT32_MAX / FLOW_PACK - 2 * MARGIN - last->first)
            return tela_fail(error, TELA_NO_MEMORY,
                             "a rank holds at most 2,000 million nodes; use more ranks, or a wider "
                             "lattice.spacing");
        layout->stored = last->first + last->to - last->from;
    }
    return TELA_OK;
}

static tela_status make_directory(flow_state *flow, tela_error *error)
{
    flow_layout *layout = &flow->layout;
    flow_directory *directory = &layout->directory;
    directory->window = tela_partition_around(flow->partition, flow->partition->rank, HALO_REACH);
    const tela_span *window = &directory->window;
    const size_t row_bytes = (size_t)(tela_span_rows(window) + 1) * sizeof *directory->rows;
    int32_t *row = directory->rows = malloc(row_bytes);
    if (!row) return tela_out_of_memory(error, label);
    layout->stored = MARGIN;
    *row = 0;
    for (int z = window->from[2]; z < window->to[2]; z++)
        for (int y = window->from[1]; y < window->to[1]; y++) {
            TELA_TRY(add_strips(layout, &flow->vessel->voxels, y, z, error));
            *++row = (int32_t)layout->strips.count;
        }
    layout->stored += MARGIN;
    directory->strips = layout->strips.at;

    flow_directory *copy = &flow->world.directory;
    copy->window = *window;
    TELA_TRY(
        tela_device_store(flow->device, &copy->rows, directory->rows, row_bytes, label, error));
    return tela_device_store(flow->device, &copy->strips, directory->strips,
                             (size_t)layout->strips.count * sizeof(flow_strip), label, error);
}

int32_t flow_own_pack(const flow_layout *layout, tela_point node)
{
    const int32_t stored = flow_node_at(&layout->directory, node, 0);
    return stored < 0 ? -1 : layout->owned[stored / FLOW_PACK];
}

/* ---- Packs ---- */

static flow_pack pack_at(const flow_directory *directory, tela_point place, uint32_t blood)
{
    flow_pack pack = {.cuts = blood << FLOW_BLOOD_SHIFT, .first_return = -1};
    const int32_t own = flow_node_at(directory, place, 0);
    for (int row = 0; row < TELA_COUNT(pack.rows); row++) {
        const int32_t beside = flow_node_at(
            directory, (tela_point){place.x, place.y + row % 3 - 1, place.z + row / 3 - 1}, 1);
        pack.rows[row] = beside < 0 ? own : beside;
    }
    return pack;
}

static tela_status add_packs(flow_state *flow, int y, int z, tela_error *error)
{
    flow_layout *layout = &flow->layout;
    const tela_span own = tela_own_box(flow->partition);
    const tela_bucket strips = flow_strips_of(&layout->directory, y, z);
    for (int i = strips.start; i < strips.start + strips.count; i++)
        for (int x = layout->strips.at[i].from; x < layout->strips.at[i].to; x++) {
            const tela_point place = {x * FLOW_PACK, y, z};
            const uint32_t blood = flow_blood_along(&flow->vessel->voxels, place);
            if (blood == 0 || !tela_span_holds(&own, place)) continue;
            const flow_placed_pack placed = {pack_at(&layout->directory, place, blood), place};
            TELA_TRY(TELA_APPEND(&layout->packs, placed, label, error));
        }
    return TELA_OK;
}

/* A GPU's block takes packs from a few rows that lie side by side both ways, so that most of what
 * it pulls is in its own cache. A CPU's cache holds whole layers. */
static int bundle_side(const tela_device *device)
{
    if (getenv("FB")) return atoi(getenv("FB"));
    return device->kind == TELA_DEVICE_CUDA ? 4 : 1;
}

static tela_status list_packs(flow_state *flow, tela_error *error)
{
    const tela_span own = tela_own_box(flow->partition);
    const int side = bundle_side(flow->device);
    for (int z = own.from[2]; z < own.to[2]; z += side)
        for (int y = own.from[1]; y < own.to[1]; y++)
            for (int layer = z; layer < z + side; layer++)
                TELA_TRY(add_packs(flow, y, layer, error));
    return TELA_OK;
}

tela_status flow_lay_out(flow_state *flow, tela_error *error)
{
    flow_layout *layout = &flow->layout;
    TELA_TRY(make_directory(flow, error));
    TELA_TRY(list_packs(flow, error));
    layout->owned = malloc((size_t)layout->stored * sizeof *layout->owned);
    if (!layout->owned) return tela_out_of_memory(error, label);
    memset(layout->owned, 0xff, (size_t)layout->stored * sizeof *layout->owned);
    flow->world.pack_count = (int32_t)layout->packs.count;
    for (int32_t i = 0; i < flow->world.pack_count; i++)
        layout->owned[layout->packs.at[i].pack.rows[FLOW_OWN_ROW] / FLOW_PACK] = i;
    return TELA_OK;
}

/* ---- The shuttle ---- */

/* With many chunks a CPU writes to lines that it has lately read, and so need not fetch them. A GPU
 * idles at the end of each, and has only enough to save memory. */
int flow_chunks_for(const tela_device *device, double packs)
{
    if (getenv("FC")) return atoi(getenv("FC"));
    if (device->kind == TELA_DEVICE_CUDA) return packs < 100000 ? 1 : 4;
    return (int)fmin(fmax(packs / (4096.0 * device->threads), 1), FLOW_MOST_CHUNKS);
}

/* The nodes that some packs read. They include those that they write. */
static tela_segment reach_of(const flow_placed_pack *first, const flow_placed_pack *end)
{
    tela_segment reach = {INT32_MAX, 0};
    for (; first < end; first++)
        for (int row = 0; row < TELA_COUNT(first->pack.rows); row++) {
            reach.from = tela_min(reach.from, first->pack.rows[row] - FLOW_PACK);
            reach.to = tela_max(reach.to, first->pack.rows[row] + 2 * FLOW_PACK);
        }
    return reach;
}

/* No chunk may write where it, or one that comes after it either way, has yet to read. */
static void plan_shuttle(flow_state *flow)
{
    flow_shuttle *shuttle = &flow->shuttle;
    const flow_placed_pack *packs = flow->layout.packs.at;
    tela_segment reaches[FLOW_MOST_CHUNKS];
    *shuttle = (flow_shuttle){
        shuttle->buffer, .chunk_count = flow->world.pack_count > 0
                                            ? flow_chunks_for(flow->device, flow->world.pack_count)
                                            : 0};
    for (int chunk = 0; chunk < shuttle->chunk_count; chunk++) {
        shuttle->chunks[chunk + 1] =
            (int32_t)((int64_t)flow->world.pack_count * (chunk + 1) / shuttle->chunk_count);
        reaches[chunk] =
            reach_of(packs + shuttle->chunks[chunk], packs + shuttle->chunks[chunk + 1]);
        for (int before = 0; before <= chunk; before++)
            shuttle->shift =
                tela_max((int)shuttle->shift, reaches[before].to - reaches[chunk].from);
    }
}

flow_planes flow_planes_when(const flow_state *flow, bool is_down)
{
    const flow_shuttle *shuttle = &flow->shuttle;
    flow_planes planes = {{0}};
    for (int plane = 0; plane < flow_plane_count(flow->world.form); plane++)
        planes.at[plane] =
            shuttle->buffer + (size_t)(plane * shuttle->plane + (is_down ? 0 : shuttle->shift)) *
                                  flow_value_bytes(flow->world.form);
    return planes;
}

static tela_status send_packs(flow_state *flow, tela_error *error)
{
    enum { AT_ONCE = 512 };
    flow_world *world = &flow->world;
    const size_t count = (size_t)world->pack_count;
    TELA_TRY(
        tela_device_reserve(flow->device, &world->packs, count * sizeof(flow_pack), label, error));
    TELA_TRY(tela_device_reserve(flow->device, &world->places, count * sizeof(tela_point), label,
                                 error));
    for (size_t first = 0; first < count; first += AT_ONCE) {
        flow_pack packs[AT_ONCE];
        tela_point places[AT_ONCE];
        const size_t some = count - first < AT_ONCE ? count - first : AT_ONCE;
        for (size_t i = 0; i < some; i++)
            packs[i] = flow->layout.packs.at[first + i].pack,
            places[i] = flow->layout.packs.at[first + i].place;
        TELA_TRY(tela_device_send(flow->device, world->packs + first, packs, some * sizeof *packs,
                                  error));
        TELA_TRY(tela_device_send(flow->device, world->places + first, places,
                                  some * sizeof *places, error));
    }
    return TELA_OK;
}

/* Planes start at different places in a page, or they would all want the same sets of a cache. */
static int64_t plane_for(int64_t values)
{
    return (values + 1023) / 1024 * 1024 + 96;
}

tela_status flow_make_room(flow_state *flow, tela_error *error)
{
    flow_world *world = &flow->world;
    flow_layout *layout = &flow->layout;
    plan_shuttle(flow);
    TELA_TRY(send_packs(flow, error));
    free(layout->packs.at);
    memset(&layout->packs, 0, sizeof layout->packs);

    const int64_t nodes = (int64_t)layout->stored * FLOW_PACK;
    flow->shuttle.plane = plane_for(nodes + flow->shuttle.shift);
    world->stress_plane = plane_for(nodes);
    TELA_TRY(tela_device_reserve(flow->device, &flow->shuttle.buffer,
                                 (size_t)(flow->shuttle.plane * flow_plane_count(world->form)) *
                                     flow_value_bytes(world->form),
                                 label, error));
    world->now = flow_planes_when(flow, false);
    TELA_TRY(tela_device_reserve(flow->device, &world->stresses,
                                 (size_t)world->stress_plane * FLOW_STRESSES * sizeof(float),
                                 "the blood's stresses", error));
    if (flow->vessel->period_steps > 0) return TELA_OK;
    return tela_device_reserve(flow->device, &world->earlier,
                               (size_t)world->pack_count * 3 * FLOW_PACK * sizeof(float),
                               "the test of convergence", error);
}

tela_status flow_weigh(void *state, tela_loads *loads, tela_error *error)
{
    enum { LONGEST = 4 * FLOW_PACK };
    const flow_state *flow = state;
    const tela_voxels *voxels = &flow->vessel->voxels;
    const tela_span own = tela_own_box(flow->partition);
    for (int64_t n = 0; n < tela_span_rows(&own); n++) {
        const int y = own.from[1] + (int)(n % tela_span_length(&own, 1)),
                  z = own.from[2] + (int)(n / tela_span_length(&own, 1));
        const tela_bucket row = segments_of(voxels, y, z);
        for (int i = row.start; i < row.start + row.count; i++) {
            const int end = tela_min(voxels->segments.at[i].to, own.to[0]);
            for (int x = tela_max(voxels->segments.at[i].from, own.from[0]); x < end;
                 x += LONGEST) {
                const int nodes = tela_min(end - x, LONGEST);
                TELA_TRY(TELA_APPEND(loads, ((tela_load){{x + nodes / 2, y, z}, nodes}),
                                     "the ranks' work", error));
            }
        }
    }
    return TELA_OK;
}
