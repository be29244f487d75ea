/* Which packs a rank stores, and where. */
#include <stdlib.h>

#include "models/flow/state.h"

static const char *const label = "the blood's nodes";

/* The first is in nodes, and is as far as any loop looks. The second is in packs, at each end of a
 * page, for loads that run past a strip. */
enum { HALO_REACH = FLOW_PACK, MARGIN = 2 };

/* The area of the surface as seen along an axis, hidden parts included. */
double flow_shadow_of(const tela_lumen *lumen, int axis)
{
    const int a = (axis + 1) % 3, b = (axis + 2) % 3;
    double shadow = 0;
    for (int64_t i = 0; i < lumen->surface.triangles.count; i++) {
        const int32_t *corners = lumen->surface.triangles.at[i].corners;
        const double *p = lumen->surface.vertices.at[corners[0]].at,
                     *q = lumen->surface.vertices.at[corners[1]].at,
                     *r = lumen->surface.vertices.at[corners[2]].at;
        shadow += fabs((q[a] - p[a]) * (r[b] - p[b]) - (q[b] - p[b]) * (r[a] - p[a])) / 2;
    }
    return shadow;
}

/* Each time that a row leaves the vessel it wastes most of a pack, and brings walls into another.
 * So rows run along the axis that the vessel casts the least shadow on. */
int flow_axis_for(const tela_lumen *lumen)
{
    const double shadows[3] = {flow_shadow_of(lumen, 0), flow_shadow_of(lumen, 1),
                               flow_shadow_of(lumen, 2)};
    int axis = 0;
    for (int c = 1; c < 3; c++)
        if (shadows[c] < 0.95 * shadows[axis]) axis = c; /* so that rounding never decides */
    return axis;
}

/* ---- Finding the packs ---- */

/* `lanes` has room for a row of the lattice, and is left as zeros. */
static tela_status add_packs(flow_state *flow, tela_span rows, uint8_t *lanes, tela_error *error)
{
    const tela_voxels *voxels = &flow->vessel->voxels;
    const int axis = flow->world.directory.axis;
    tela_segment used = {INT32_MAX, 0};
    for (int z = rows.from[2]; z < rows.to[2]; z++)
        for (int y = rows.from[1]; y < rows.to[1]; y++) {
            const tela_bucket row = flow_segments_of(voxels, y, z);
            for (int i = row.start; i < row.start + row.count; i++) {
                const int from = tela_max(voxels->segments.at[i].from, rows.from[0]),
                          to = tela_min(voxels->segments.at[i].to, rows.to[0]);
                used = (tela_segment){tela_min(used.from, from - from % FLOW_PACK),
                                      tela_max(used.to, to)};
                for (int x = from; x < to; x++) {
                    const int lane = flow_lane_of(axis, (tela_point){x, y, z});
                    lanes[axis == 0 ? x - lane : x] |= (uint8_t)(1 << lane);
                }
            }
        }
    for (int x = used.from; x < used.to; x++) {
        if (lanes[x] == 0) continue;
        const flow_placed_pack placed = {
            {.cuts = (uint32_t)lanes[x] << FLOW_BLOOD_SHIFT, .first_return = -1},
            {x, rows.from[1], rows.from[2]}};
        lanes[x] = 0;
        TELA_TRY(TELA_APPEND(&flow->layout.near, placed, label, error));
    }
    return TELA_OK;
}

static tela_status find_packs(flow_state *flow, tela_span window, tela_error *error)
{
    const int axis = flow->world.directory.axis, wide = axis == 1 ? FLOW_PACK : 1,
              high = axis == 2 ? FLOW_PACK : 1;
    uint8_t *lanes = calloc((size_t)flow->vessel->voxels.size[0], 1);
    tela_status status = lanes ? TELA_OK : tela_out_of_memory(error, label);
    for (int z = window.from[2]; z < window.to[2]; z += high)
        for (int y = window.from[1]; status == TELA_OK && y < window.to[1]; y += wide) {
            const tela_span rows = {{window.from[0], y, z}, {window.to[0], y + wide, z + high}};
            status = add_packs(flow, tela_span_overlap(rows, window), lanes, error);
        }
    free(lanes);
    return status;
}

static int compare_ranks(const void *a, const void *b)
{
    const int64_t one = ((const flow_placed_pack *)a)->rank,
                  other = ((const flow_placed_pack *)b)->rank;
    return (one > other) - (one < other);
}

static void sort_packs(flow_packs *packs)
{
    if (packs->count > 0) qsort(packs->at, (size_t)packs->count, sizeof *packs->at, compare_ranks);
}

/* ---- The directory ---- */

/* A strip lies within one page. */
static tela_status place_strip(const flow_state *flow, flow_strip *strip, int64_t *stored,
                               tela_error *error)
{
    const int length = strip->to - strip->from, planes = flow_plane_count(flow->world.form);
    if (length > FLOW_PAGE - 2 * MARGIN)
        return tela_config_fail(
            flow->config, "lattice.spacing", error,
            "a straight stretch of the vessel may be at most %d nodes long; try a wider spacing",
            (FLOW_PAGE - 2 * MARGIN - 2) * FLOW_PACK);
    if (*stored % FLOW_PAGE + length > FLOW_PAGE - MARGIN)
        *stored += FLOW_PAGE - *stored % FLOW_PAGE + MARGIN;
    if ((*stored + FLOW_PAGE) * planes > INT32_MAX)
        return tela_fail(
            error, TELA_NO_MEMORY,
            "a rank holds at most %d million nodes; use more ranks, or a wider lattice.spacing",
            INT32_MAX / planes / (1000000 / FLOW_PACK));
    strip->first = (int32_t)flow_repaged(*stored, 1, planes);
    *stored += length;
    return TELA_OK;
}

/* A gap of one pack is stored too, since a pack beside it may need those on both sides. */
static tela_status list_strips(flow_state *flow, tela_error *error)
{
    flow_layout *layout = &flow->layout;
    flow_directory *directory = &layout->directory;
    const int64_t width = tela_span_length(&directory->window, 0);
    for (int64_t i = 0; i < layout->near.count; i++) {
        const flow_placed_pack *pack = &layout->near.at[i];
        const int x = flow_turned(directory->axis, pack->place).x / FLOW_PACK;
        const bool goes_on = i > 0 && pack[-1].rank / width == pack->rank / width &&
                             pack->rank - pack[-1].rank <= 2 * (int64_t)FLOW_PACK;
        if (!goes_on) TELA_TRY(TELA_APPEND(&layout->strips, (flow_strip){x}, label, error));
        layout->strips.at[layout->strips.count - 1].to = x + 1;
        directory->rows[pack->rank / width + 1] += !goes_on;
    }
    for (int64_t row = 0; row < tela_span_rows(&directory->window); row++)
        directory->rows[row + 1] += directory->rows[row];
    int64_t stored = MARGIN;
    for (int64_t i = 0; i < layout->strips.count; i++)
        TELA_TRY(place_strip(flow, &layout->strips.at[i], &stored, error));
    layout->pages = stored / FLOW_PAGE + 1;
    directory->strips = layout->strips.at;
    return TELA_OK;
}

static tela_status make_directory(flow_state *flow, tela_span window, tela_error *error)
{
    flow_layout *layout = &flow->layout;
    flow_directory *directory = &layout->directory, *copy = &flow->world.directory;
    directory->axis = copy->axis;
    for (int c = 0; c < 3; c++) {
        directory->window.from[c] = window.from[(copy->axis + c) % 3];
        directory->window.to[c] = window.to[(copy->axis + c) % 3];
    }
    for (int64_t i = 0; i < layout->near.count; i++)
        layout->near.at[i].rank =
            tela_span_index(&directory->window, flow_turned(copy->axis, layout->near.at[i].place));
    sort_packs(&layout->near);
    const size_t rows = (size_t)tela_span_rows(&directory->window) + 1;
    directory->rows = calloc(rows, sizeof *directory->rows);
    if (!directory->rows) return tela_out_of_memory(error, label);
    TELA_TRY(list_strips(flow, error));

    copy->window = directory->window;
    TELA_TRY(tela_device_store(flow->device, &copy->rows, directory->rows,
                               rows * sizeof *directory->rows, label, error));
    return tela_device_store(flow->device, &copy->strips, directory->strips,
                             (size_t)layout->strips.count * sizeof(flow_strip), label, error);
}

/* ---- This rank's own ---- */

static int32_t *owner_of(const flow_state *flow, int32_t slot)
{
    return &flow->layout.owned[flow_repaged(slot, flow_plane_count(flow->world.form), 1)];
}

int32_t flow_own_pack(const flow_state *flow, tela_point node)
{
    const int32_t slot = flow_slot_at(&flow->layout.directory, node, 0);
    return slot < 0 ? -1 : *owner_of(flow, slot);
}

static void find_rows(const flow_directory *directory, flow_placed_pack *placed)
{
    const int32_t own = flow_slot_at(directory, placed->place, 0);
    for (int row = 0; row < TELA_COUNT(placed->pack.rows); row++) {
        const tela_point step =
            flow_unturned(directory->axis, (tela_point){0, row % 3 - 1, row / 3 - 1});
        const int32_t beside = flow_slot_at(directory, tela_point_plus(placed->place, step), 1);
        placed->pack.rows[row] = beside < 0 ? own : beside;
    }
}

bool flow_is_near_opening(const flow_case *vessel, tela_point node, double margin, double depth)
{
    const double at[3] = {node.x, node.y, node.z};
    for (int k = 0; k < vessel->opening_count; k++) {
        const tela_opening *shape = vessel->openings[k].shape;
        double square = 0, along = 0;
        for (int c = 0; c < 3; c++) {
            const double away = at[c] - tela_nodes_to(&vessel->voxels, shape->centre[c], c);
            square += away * away, along += away * shape->normal[c];
        }
        if (fabs(along) < depth && sqrt(square) < shape->extent / vessel->voxels.spacing + margin)
            return true;
    }
    return false;
}

static bool is_calm(const flow_state *flow, tela_point place)
{
    enum { DEPTH = 10 }; /* from its middle */
    const tela_point middle =
        flow_unturned(flow->world.directory.axis, (tela_point){FLOW_PACK / 2, 0, 0});
    return flow->vessel->collision == FLOW_TRT &&
           flow_is_near_opening(flow->vessel, tela_point_plus(place, middle), DEPTH, DEPTH);
}

static void number_packs(flow_state *flow)
{
    const flow_packs *own = &flow->layout.own;
    flow->world.pack_count = (int32_t)own->count;
    for (int32_t i = 0; i < own->count; i++)
        *owner_of(flow, own->at[i].pack.rows[FLOW_OWN_ROW]) = i;
}

/* Packs are swept a tile at a time, so that most of what they pull is in a cache. A tile is so many
 * packs along x, and so many rows along y and z. */
static void order_by_tiles(flow_packs packs, const flow_directory *directory, tela_point tile)
{
    const int64_t along = directory->window.to[0] / FLOW_PACK / tile.x + 1,
                  across = directory->window.to[1] / tile.y + 1;
    for (int64_t i = 0; i < packs.count; i++) {
        const tela_point at = flow_turned(directory->axis, packs.at[i].place);
        const int x = at.x / FLOW_PACK;
        const int64_t which = (at.z / tile.z * along + x / tile.x) * across + at.y / tile.y;
        packs.at[i].rank =
            ((which * tile.z + at.z % tile.z) * tile.y + at.y % tile.y) * tile.x + x % tile.x;
    }
    sort_packs(&packs);
}

/* A GPU's block takes a few small tiles. A core's tile is deep, and is cut where the shuttle's
 * chunks end, or they would reach further. */
static void order_packs(flow_state *flow)
{
    const flow_layout *layout = &flow->layout;
    const int32_t *chunks = flow->shuttle.chunks;
    if (flow->device->kind == TELA_DEVICE_CUDA) {
        order_by_tiles(layout->own, &layout->directory, (tela_point){8, 1, 2});
        return;
    }
    for (int n = 0; n < flow->shuttle.chunk_count; n++)
        order_by_tiles(
            (flow_packs){.at = layout->own.at + chunks[n], .count = chunks[n + 1] - chunks[n]},
            &layout->directory, (tela_point){FLOW_PAGE, 8, 32});
}

tela_status flow_lay_out(flow_state *flow, tela_error *error)
{
    flow_layout *layout = &flow->layout;
    const tela_span own = tela_own_box(flow->partition),
                    window =
                        tela_partition_around(flow->partition, flow->partition->rank, HALO_REACH);
    TELA_TRY(find_packs(flow, window, error));
    TELA_TRY(make_directory(flow, window, error));
    for (int64_t i = 0; i < layout->near.count; i++) {
        flow_placed_pack *placed = &layout->near.at[i];
        find_rows(&layout->directory, placed);
        if (is_calm(flow, placed->place)) placed->pack.cuts |= FLOW_CALM;
        if (tela_span_holds(&own, placed->place))
            TELA_TRY(TELA_APPEND(&layout->own, *placed, label, error));
    }
    flow->shuttle = flow_shuttle_for(flow->device->kind, layout->own.count);
    order_packs(flow);
    const size_t bytes = (size_t)layout->pages * FLOW_PAGE * sizeof *layout->owned;
    layout->owned = malloc(bytes);
    if (!layout->owned) return tela_out_of_memory(error, label);
    memset(layout->owned, 0xff, bytes);
    number_packs(flow);
    return TELA_OK;
}

tela_status flow_weigh_span(const tela_voxels *voxels, tela_span own, tela_loads *loads,
                            tela_error *error)
{
    for (int z = own.from[2]; z < own.to[2]; z++)
        for (int y = own.from[1]; y < own.to[1]; y++) {
            const tela_bucket row = flow_segments_of(voxels, y, z);
            for (int i = row.start; i < row.start + row.count; i++) {
                const int end = tela_min(voxels->segments.at[i].to, own.to[0]);
                for (int x = tela_max(voxels->segments.at[i].from, own.from[0]); x < end;
                     x += FLOW_LONGEST_LOAD) {
                    const int nodes = tela_min(end - x, FLOW_LONGEST_LOAD);
                    TELA_TRY(TELA_APPEND(loads, ((tela_load){{x + nodes / 2, y, z}, nodes}),
                                         "the ranks' work", error));
                }
            }
        }
    return TELA_OK;
}

tela_status flow_weigh(void *state, tela_loads *loads, tela_error *error)
{
    const flow_state *flow = state;
    return flow_weigh_span(&flow->vessel->voxels, tela_own_box(flow->partition), loads, error);
}
