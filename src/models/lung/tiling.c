#include "models/lung/tiling.h"

#include <stdlib.h>

static const char *const label = "the tiles";

double lung_slot_bytes(void)
{
    return sizeof(lung_tile) + sizeof(lung_epithelium) + LUNG_ROWS * sizeof(tela_sites) +
           (LUNG_VOXELS >> TELA_CHAIN_BITS) * sizeof(int32_t);
}

double lung_tile_bytes(int dimensions)
{
    return (double)lung_berth_bytes(dimensions) + lung_slot_bytes();
}

static tela_point tile_size(const lung_world *world)
{
    return (tela_point){TELA_WORD, 1 << lung_y_bits(world->dimensions),
                        1 << lung_z_bits(world->dimensions)};
}

static tela_point corner_towards(const lung_world *world, tela_point corner, int way)
{
    const tela_point size = tile_size(world), offset = lung_offset_of(way);
    return tela_point_plus(corner,
                           (tela_point){offset.x * size.x, offset.y * size.y, offset.z * size.z});
}

static bool in_grid(const lung_world *world, tela_point voxel)
{
    return voxel.x >= 0 && voxel.y >= 0 && voxel.z >= 0 && voxel.x < world->size[0] &&
           voxel.y < world->size[1] && voxel.z < world->size[2];
}

/* Writes a tile's slot and berth into itself and each neighbour. */
static tela_status tell_neighbours(lung_tiling *tiling, int32_t slot, int32_t berth,
                                   tela_error *error)
{
    const bool awake = berth != 0 || tiling->tiles.at[slot].role == LUNG_GUEST;
    for (int way = 0; way < LUNG_DIRECTIONS; way++) {
        const int32_t other = tiling->tiles.at[slot].slots[way];
        if (other == 0) continue;
        lung_tile *neighbour = &tiling->tiles.at[other];
        const int back = LUNG_DIRECTIONS - 1 - way;
        neighbour->slots[back] = slot;
        neighbour->berths[back] = berth;
        neighbour->present |= 1U << back;
        neighbour->awake = (neighbour->awake & ~(1U << back)) | (uint32_t)awake << back;
        TELA_TRY(TELA_APPEND(&tiling->changed, other, label, error));
    }
    return TELA_OK;
}

static bool is_further_in_than(const lung_tiling *tiling, const lung_tile *tile, int reach)
{
    return tela_span_covers(tela_partition_interior(tiling->partition, reach),
                            lung_tile_span(tiling->world, tile));
}

static lung_tile new_tile(const lung_tiling *tiling, tela_point corner)
{
    const lung_world *world = tiling->world;
    lung_tile tile = {.id = lung_id_offset(world, corner), .corner = corner};
    for (int way = 0; way < LUNG_DIRECTIONS; way++) {
        const tela_point other = corner_towards(world, corner, way);
        const bool outside = !in_grid(world, other);
        tile.slots[way] =
            outside ? 0 : tela_directory_find(&tiling->directory, lung_id_offset(world, other));
        const lung_tile *neighbour = &tiling->tiles.at[tile.slots[way]];
        tile.berths[way] = neighbour->berths[LUNG_HERE];
        tile.present |= (uint32_t)(outside || tile.slots[way] != 0) << way;
        tile.awake |= (uint32_t)(outside || neighbour->awake >> LUNG_HERE & 1) << way;
        tile.on_edge |= outside && (world->dimensions == 3 || way / 9 == 1);
    }
    tile.role = is_further_in_than(tiling, &tile, 1)   ? LUNG_INTERIOR
                : is_further_in_than(tiling, &tile, 0) ? LUNG_BORDER
                                                       : LUNG_GUEST;
    return tile;
}

static tela_status make_present(lung_tiling *tiling, tela_point corner, int32_t *slot,
                                tela_error *error)
{
    *slot = tela_directory_find(&tiling->directory, lung_id_offset(tiling->world, corner));
    if (*slot != 0) return TELA_OK;
    lung_tile tile = new_tile(tiling, corner);
    *slot = tile.slots[LUNG_HERE] = (int32_t)tiling->tiles.count;
    tiling->near_others |= !is_further_in_than(tiling, &tile, LUNG_CLEARANCE);
    TELA_TRY(TELA_APPEND(&tiling->tiles, tile, label, error));
    TELA_TRY(tela_directory_add(&tiling->directory, tile.id, *slot, error));
    return tell_neighbours(tiling, *slot, 0, error);
}

static tela_status surround(lung_tiling *tiling, int32_t slot, tela_error *error)
{
    TELA_EACH_BIT(way, ~tiling->tiles.at[slot].present & LUNG_EVERY_WAY) {
        int32_t made = 0;
        TELA_TRY(make_present(
            tiling, corner_towards(tiling->world, tiling->tiles.at[slot].corner, (int)way), &made,
            error));
    }
    return TELA_OK;
}

/* A berth is all zeros when it is given up, but for timers that no cell has. */
static tela_status take_berth(lung_tiling *tiling, int32_t *berth, tela_error *error)
{
    if (tiling->spare_berths.count > 0) {
        *berth = tiling->spare_berths.at[--tiling->spare_berths.count];
        return TELA_OK;
    }
    if (tiling->berth_count == tiling->chunks.count << LUNG_CHUNK_BITS) {
        lung_world *world = tiling->world;
        char *chunk = NULL;
        const size_t berths = (size_t)tiling->berth_count + (1 << LUNG_CHUNK_BITS);
        TELA_TRY(tela_device_reserve(tiling->device, &chunk,
                                     (size_t)lung_berth_bytes(world->dimensions) << LUNG_CHUNK_BITS,
                                     "the virions and chemokine", error));
        TELA_TRY(TELA_APPEND(&tiling->chunks, chunk, label, error));
        TELA_TRY(tela_device_store(tiling->device, (void *)&world->chunks,
                                   (const void *)tiling->chunks.at,
                                   (size_t)tiling->chunks.count * sizeof chunk, label, error));
        TELA_TRY(tela_device_reserve(tiling->device, &world->digests, berths * sizeof(lung_digest),
                                     label, error));
        if (tiling->yield_bytes > 0)
            TELA_TRY(tela_device_reserve(tiling->device, &world->yields,
                                         berths * tiling->yield_bytes, label, error));
    }
    *berth = tiling->berth_count++;
    return TELA_OK;
}

/* T cells may arrive in it, so it is surrounded too. */
tela_status lung_wake(lung_tiling *tiling, int32_t slot, tela_error *error)
{
    if (tiling->tiles.at[slot].berths[LUNG_HERE] != 0) return TELA_OK;
    lung_awake_tile awake = {.id = tiling->tiles.at[slot].id, .slot = slot};
    TELA_TRY(take_berth(tiling, &awake.berth, error));
    TELA_TRY(surround(tiling, slot, error));
    TELA_TRY(TELA_APPEND(&tiling->awake[tiling->tiles.at[slot].role], awake, label, error));
    return tell_neighbours(tiling, slot, awake.berth, error);
}

tela_status lung_start_tiling(lung_tiling *tiling, tela_error *error)
{
    const lung_tile none = {0};
    int32_t empty = 0;
    TELA_TRY(TELA_APPEND(&tiling->tiles, none, label, error));
    TELA_TRY(TELA_APPEND(&tiling->changed, 0, label, error));
    TELA_TRY(tela_device_reserve(tiling->device, &tiling->world->reached, sizeof(tela_bounds),
                                 label, error));
    return take_berth(tiling, &empty, error);
}

tela_status lung_reach_voxel(lung_tiling *tiling, tela_point voxel, int64_t *site,
                             tela_error *error)
{
    const tela_point size = tile_size(tiling->world);
    const tela_point place = {voxel.x % size.x, voxel.y % size.y, voxel.z % size.z};
    int32_t slot = 0;
    TELA_TRY(make_present(tiling,
                          (tela_point){voxel.x - place.x, voxel.y - place.y, voxel.z - place.z},
                          &slot, error));
    *site = (int64_t)slot * LUNG_VOXELS + lung_voxel_at(tiling->world->dimensions, place);
    return TELA_OK;
}

uint32_t lung_directions_around(const lung_tiling *tiling, int64_t site)
{
    const int x = (int)(site % TELA_WORD), row = (int)(site / TELA_WORD % LUNG_ROWS);
    return lung_directions_past(FACE_INSIDE | lung_faces_of_row(tiling->world->dimensions, row) |
                                (x == 0) * FACE_WEST | (x == TELA_WORD - 1) * FACE_EAST);
}

tela_status lung_grant(lung_tiling *tiling, lung_request request, tela_error *error)
{
    TELA_TRY(surround(tiling, request.slot, error));
    TELA_EACH_BIT(way, request.wake & ~tiling->tiles.at[request.slot].awake)
        TELA_TRY(lung_wake(tiling, tiling->tiles.at[request.slot].slots[way], error));
    return TELA_OK;
}

/* Each tile that wakes makes its neighbours present, so this spreads over the box. */
tela_status lung_wake_every_tile(lung_tiling *tiling, tela_error *error)
{
    const tela_span own = tela_own_box(tiling->partition);
    const tela_span near = tela_partition_around(tiling->partition, tiling->partition->rank, 1);
    if (tela_span_points(&own) == 0) return TELA_OK;
    tiling->reached = tela_span_hull(tiling->reached, own);
    int32_t slot = 0;
    TELA_TRY(make_present(tiling, tela_span_point(&own, 0), &slot, error));
    for (slot = 1; slot < tiling->tiles.count; slot++) {
        if (tiling->tiles.at[slot].berths[LUNG_HERE] != 0) continue;
        const tela_span part =
            tela_span_overlap(lung_tile_span(tiling->world, &tiling->tiles.at[slot]), near);
        if (tela_span_points(&part) > 0) TELA_TRY(lung_wake(tiling, slot, error));
    }
    return TELA_OK;
}

/* ---- Resting ---- */

static int by_place(const void *a, const void *b)
{
    const uint64_t first = ((const lung_awake_tile *)a)->id,
                   second = ((const lung_awake_tile *)b)->id;
    return (first > second) - (first < second);
}

static bool a_neighbour_needs(const lung_tile *tile, const lung_digest *digests)
{
    for (int way = 0; way < LUNG_DIRECTIONS; way++) {
        const uint8_t *faces = digests[tile->berths[way]].faces;
        if ((lung_directions_past(faces[VIRIONS]) | lung_directions_past(faces[CHEMOKINE])) >>
                (LUNG_DIRECTIONS - 1 - way) &
            1)
            return true;
    }
    return false;
}

static tela_status keep_needed(lung_tiling *tiling, lung_roster *roster, const lung_digest *digests,
                               tela_error *error)
{
    lung_awake_tile *tiles = roster->at;
    int64_t kept = 0, out_of_order = 0;
    for (int64_t i = 0; i < roster->count; i++) {
        const lung_awake_tile awake = tiles[i];
        const uint8_t *faces = digests[awake.berth].faces;
        if (faces[VIRIONS] || faces[CHEMOKINE] ||
            a_neighbour_needs(&tiling->tiles.at[awake.slot], digests)) {
            out_of_order += kept > 0 && awake.id < tiles[kept - 1].id;
            tiles[kept++] = awake;
            continue;
        }
        TELA_TRY(TELA_APPEND(&tiling->spare_berths, awake.berth, label, error));
        TELA_TRY(tell_neighbours(tiling, awake.slot, 0, error));
        roster->published = 0;
    }
    roster->count = kept;
    if (out_of_order <= kept / 64) return TELA_OK;
    qsort(tiles, (size_t)kept, sizeof *tiles, by_place);
    roster->published = 0;
    return TELA_OK;
}

tela_status lung_rest_tiles(lung_tiling *tiling, tela_error *error)
{
    const size_t bytes = (size_t)tiling->berth_count * sizeof(lung_digest);
    lung_digest *digests = malloc(bytes);
    if (!digests) return tela_out_of_memory(error, label);
    tela_status status =
        tela_device_fetch(tiling->device, digests, tiling->world->digests, bytes, error);
    for (int role = 0; role < LUNG_ROLES && status == TELA_OK; role++)
        status = keep_needed(tiling, &tiling->awake[role], digests, error);
    free(digests);
    return status;
}

/* ---- Publishing ---- */

static int by_slot(const void *a, const void *b)
{
    return *(const int32_t *)a - *(const int32_t *)b;
}

static tela_status list_edits(lung_tiling *tiling, tela_error *error)
{
    qsort(tiling->changed.at, (size_t)tiling->changed.count, sizeof *tiling->changed.at, by_slot);
    tiling->edits.count = 0;
    for (int64_t i = 0; i < tiling->changed.count; i++) {
        const int32_t slot = tiling->changed.at[i];
        if (i > 0 && slot == tiling->changed.at[i - 1]) continue;
        lung_edit edit = {.tile = tiling->tiles.at[slot],
                          .slot = slot,
                          .is_new = slot > 0 && slot >= tiling->published};
        for (int row = 0; edit.is_new && edit.tile.role != LUNG_GUEST && row < LUNG_ROWS; row++) {
            const tela_point start = tela_point_plus(
                edit.tile.corner, lung_place_of(tiling->world->dimensions, row * TELA_WORD));
            edit.healthy[row] = lung_cells_along(tiling->anatomy, start, TELA_WORD);
        }
        TELA_TRY(TELA_APPEND(&tiling->edits, edit, label, error));
    }
    return TELA_OK;
}

static tela_status publish_edits(lung_tiling *tiling, tela_error *error)
{
    tela_device *device = tiling->device;
    lung_world *world = tiling->world;
    const size_t slots = (size_t)tiling->tiles.count;
    TELA_TRY(tela_device_reserve(device, &world->tiles, slots * sizeof(lung_tile), label, error));
    TELA_TRY(tela_device_reserve(device, &world->epithelia, slots * sizeof(lung_epithelium),
                                 "the cells", error));
    TELA_TRY(tela_device_reserve(device, &world->bids.sites, slots * LUNG_ROWS * sizeof(tela_sites),
                                 "the T cells", error));
    TELA_TRY(tela_device_reserve(device, &world->bids.chains,
                                 (slots * LUNG_VOXELS >> TELA_CHAIN_BITS) * sizeof(int32_t),
                                 "the T cells", error));
    TELA_TRY(list_edits(tiling, error));
    TELA_TRY(tela_device_store(device, &tiling->device_edits, tiling->edits.at,
                               (size_t)tiling->edits.count * sizeof(lung_edit), label, error));
    const lung_editing editing = {*world, tiling->device_edits};
    TELA_TRY(
        tiling->kernels->apply_edits(device, &editing, tiling->edits.count * LUNG_ROWS, error));
    tiling->changed.count = 0;
    tiling->published = (int32_t)slots;
    return TELA_OK;
}

static tela_status publish_roster(tela_device *device, lung_roster *roster, tela_error *error)
{
    const int64_t first = roster->published, count = roster->count;
    if (count > first) {
        TELA_TRY(tela_device_reserve(device, &roster->on_device, (size_t)count * sizeof *roster->at,
                                     label, error));
        TELA_TRY(tela_device_send(device, roster->on_device + first, roster->at + first,
                                  (size_t)(count - first) * sizeof *roster->at, error));
    }
    roster->published = (int32_t)count;
    return TELA_OK;
}

tela_status lung_publish_tiles(lung_tiling *tiling, tela_error *error)
{
    if (tiling->changed.count > 0) TELA_TRY(publish_edits(tiling, error));
    for (int role = 0; role < LUNG_ROLES; role++)
        TELA_TRY(publish_roster(tiling->device, &tiling->awake[role], error));
    tiling->world->awake = tiling->awake[LUNG_INTERIOR].on_device;
    tiling->world->awake_count = tiling->awake[LUNG_INTERIOR].published;
    return TELA_OK;
}

tela_status lung_find_reached(const lung_tiling *tiling, tela_span *reached, tela_error *error)
{
    tela_bounds since;
    TELA_TRY(
        tela_device_fetch(tiling->device, &since, tiling->world->reached, sizeof since, error));
    *reached = tela_span_hull(tiling->reached, tela_bounds_span(&since));
    return TELA_OK;
}

lung_world lung_world_of(const lung_tiling *tiling, int role)
{
    lung_world part = *tiling->world;
    part.awake = tiling->awake[role].on_device;
    part.awake_count = tiling->awake[role].published;
    return part;
}

void lung_free_tiling(lung_tiling *tiling)
{
    lung_world *world = tiling->world;
    if (!world) return;
    void *const arrays[] = {&world->tiles,       &world->epithelia,      &world->bids.sites,
                            &world->bids.chains, (void *)&world->chunks, &world->digests,
                            &world->yields,      &world->reached,        &tiling->device_edits};
    for (int i = 0; i < TELA_COUNT(arrays); i++) tela_device_release(tiling->device, arrays[i]);
    for (int64_t i = 0; i < tiling->chunks.count; i++)
        tela_device_release(tiling->device, (void *)&tiling->chunks.at[i]);
    for (int role = 0; role < LUNG_ROLES; role++) {
        tela_device_release(tiling->device, &tiling->awake[role].on_device);
        free(tiling->awake[role].at);
    }
    tela_directory_free(&tiling->directory);
    free(tiling->tiles.at);
    free(tiling->spare_berths.at);
    free(tiling->changed.at);
    free((void *)tiling->chunks.at);
    free(tiling->edits.at);
    *tiling = (lung_tiling){0};
}
