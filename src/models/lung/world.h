/* The lung model's state as its loops see it. Every pointer is to the device's memory.
 *
 * The grid is cut into tiles of 32 rows of 32 voxels along x. A row is one word of each mask, and
 * one warp on a GPU. A tile passes through three stages, which the host decides (tiling.h):
 *
 *     absent    nothing has come near it
 *     present   it has a slot, with its cells' states and its T cells' sites
 *     awake     it also has a berth, with its fields and timers, and is stepped
 *
 * Slot 0 and berth 0 are empty for ever, and stand in for a neighbour that has none. */
#ifndef TELA_LUNG_WORLD_H
#define TELA_LUNG_WORLD_H

#include "core/exact_sum.h"
#include "models/lung/rules.h"
#include "space/bids.h"
#include "space/span.h"

enum { LUNG_ROWS = 32, LUNG_VOXEL_BITS = 10, LUNG_VOXELS = LUNG_ROWS * TELA_WORD };

/* Direction (x, y, z), each from -1 to 1, is LUNG_HERE + x + 3 y + 9 z. */
enum { LUNG_DIRECTIONS = 27, LUNG_HERE = 13, LUNG_EVERY_WAY = (1 << LUNG_DIRECTIONS) - 1 };

/* The rows are 32 x 1 along y and z in a sheet, and 8 x 4 in a block. */
TELA_RULE int lung_y_bits(int dimensions)
{
    return dimensions == 2 ? 5 : 3;
}

TELA_RULE int lung_z_bits(int dimensions)
{
    return 5 - lung_y_bits(dimensions);
}

/* A border tile is this rank's, and touches another's. A guest is another rank's (borders.h). */
enum { LUNG_INTERIOR, LUNG_BORDER, LUNG_GUEST, LUNG_ROLES };

typedef struct __attribute__((aligned(16))) {
    uint64_t id; /* of the voxel at its corner */
    tela_point corner;
    bool on_edge;
    uint8_t role;
    /* A bit for each direction. Beyond the grid counts as both, and a guest as awake. */
    uint32_t present, awake;
    int32_t slots[LUNG_DIRECTIONS], berths[LUNG_DIRECTIONS];
} lung_tile;

/* A bit for each voxel. A sick cell is infected or dead, and an infected one that is neither
 * incubating nor apoptotic is expressing. */
typedef struct {
    uint32_t infected[LUNG_ROWS], incubating[LUNG_ROWS], apoptotic[LUNG_ROWS];
    uint32_t sheds[LUNG_ROWS], bound[LUNG_ROWS]; /* the last by a T cell, in this step */
    int32_t next_due[LUNG_ROWS];                 /* of any infected cell in the row, or earlier */
    uint32_t healthy[LUNG_ROWS], sick[LUNG_ROWS];
    uint32_t shedding[LUNG_ROWS],
        guarded[LUNG_ROWS]; /* in this step, as lung_after_shedding takes them */
} lung_epithelium;

/* Fields are stepped in place, so neighbours read a copy of their outer voxels: a rim. Four follow
 * this struct, one for each substance and each parity of the step. */
typedef struct {
    float levels[SUBSTANCES][LUNG_VOXELS];
    int32_t due[LUNG_VOXELS];
} lung_berth;

/* Within a rim: the first voxel of each row, the last of each, then the outer rows whole. */
enum { RIM_WEST = 0, RIM_EAST = LUNG_ROWS, RIM_ROWS = 2 * LUNG_ROWS };

/* Berths come in chunks, so that more can be added without moving any. */
enum { LUNG_CHUNK_BITS = 8 };

enum {
    FACE_WEST = 1,
    FACE_EAST = 2,
    FACE_SOUTH = 4,
    FACE_NORTH = 8,
    FACE_BELOW = 16,
    FACE_ABOVE = 32,
    EVERY_FACE = 63,
    FACE_INSIDE = 64
};

/* What lets a step pass over a berth without reading it. */
typedef struct {
    int64_t infected;          /* cells */
    float total[SUBSTANCES];   /* after the last step */
    bool stirred[SUBSTANCES];  /* added to since, or about to be by shedding */
    uint8_t faces[SUBSTANCES]; /* whose neighbours must be awake until the host next hears;
                                  FACE_INSIDE if it must be so itself */
} lung_digest;

typedef struct __attribute__((aligned(16))) {
    uint64_t id;
    int32_t slot, berth;
} lung_awake_tile;

typedef struct __attribute__((aligned(16))) {
    int64_t site; /* 1024 slot + 32 row + x, or LUNG_GONE */
    int32_t dies, bound;
} lung_t_cell;

enum { LUNG_GONE = -1 };

/* A T cell between ranks, or in a checkpoint. */
typedef struct {
    tela_point at;
    int32_t dies, bound;
} lung_traveller;

/* Asks the host, before the next step, to surround a tile with present ones and wake some of them.
 */
typedef struct {
    int32_t slot;
    uint32_t wake;
} lung_request;

/* The most steps that a GPU takes without its host (ahead.c). */
enum { LUNG_LEAD = 8 };

/* Of a step. */
typedef struct {
    int64_t change[CELL_STATES];
} lung_cell_changes;

typedef struct {
    tela_exact_sum totals[SUBSTANCES];
    int64_t signalled; /* voxels with chemokine and no sick cell */
} lung_field_sums;

enum { LUNG_FIRST_REQUESTS = 32 };

/* What the loops tell the host. */
typedef struct {
    lung_field_sums fields;
    lung_cell_changes cells;
    int64_t arrivals, deaths, contestants, requests, hash;
    int64_t guest_arrivals, dismissed, travellers;    /* see borders.h */
    lung_request first_requests[LUNG_FIRST_REQUESTS]; /* copies, which save a second fetch */
} lung_tally;

typedef struct {
    lung_rules rules;
    tela_rng rng;
    int size[3], dimensions;

    lung_tile *tiles; /* these two, and the sites of `bids`, by slot */
    lung_epithelium *epithelia;
    tela_bids bids;

    char **chunks;
    lung_digest *digests;       /* by berth */
    struct lung_yields *yields; /* by berth and row; NULL if none are kept (yields.h) */
    lung_awake_tile *awake;     /* those of one role */
    int32_t awake_count;

    lung_t_cell *t_cells;
    int64_t *targets;           /* the site that each wants in this step */
    int32_t t_cell_count, room; /* not counting this step's arrivals; and with them, at most */

    tela_bounds *reached; /* the tiles that have held any substance */
    lung_request *requests;
    lung_tally *tally;
    bool looks_ahead; /* it asks for the tiles of the next LUNG_LEAD steps, and not of one */

    const struct lung_additions *added; /* see cues.h; NULL if the scenario has none */
} lung_world;

/* ---- Voxels ---- */

/* Within its tile. */
TELA_RULE tela_point lung_place_of(int dimensions, int64_t site)
{
    const int row = (int)(site >> TELA_WORD_BITS & (LUNG_ROWS - 1)),
              y_bits = lung_y_bits(dimensions);
    const tela_point place = {(int)(site & (TELA_WORD - 1)), row & ((1 << y_bits) - 1),
                              row >> y_bits};
    return place;
}

/* These two take a place that may be one voxel outside the tile. */
TELA_RULE int lung_direction_of(int dimensions, tela_point place)
{
    return LUNG_HERE + (place.x >> TELA_WORD_BITS) + 3 * (place.y >> lung_y_bits(dimensions)) +
           9 * (place.z >> lung_z_bits(dimensions));
}

TELA_RULE int lung_voxel_at(int dimensions, tela_point place)
{
    const int y_bits = lung_y_bits(dimensions);
    const int row = ((place.y & ((1 << y_bits) - 1)) + place.z * (1 << y_bits)) & (LUNG_ROWS - 1);
    return row * TELA_WORD + (place.x & (TELA_WORD - 1));
}

TELA_RULE int64_t lung_site_at(int dimensions, const lung_tile *tile, tela_point place)
{
    return (int64_t)tile->slots[lung_direction_of(dimensions, place)] * LUNG_VOXELS +
           lung_voxel_at(dimensions, place);
}

TELA_RULE const lung_tile *lung_tile_of(const lung_world *world, int64_t site)
{
    return &world->tiles[site >> LUNG_VOXEL_BITS];
}

/* A voxel's id is this from the origin. */
TELA_RULE uint64_t lung_id_offset(const lung_world *world, tela_point offset)
{
    return (uint64_t)(offset.x + world->size[0] * (offset.y + (int64_t)world->size[1] * offset.z));
}

TELA_RULE uint64_t lung_id_in(const lung_world *world, uint64_t corner, int64_t voxel)
{
    return corner + lung_id_offset(world, lung_place_of(world->dimensions, voxel));
}

TELA_RULE tela_point lung_voxel_of(const lung_world *world, int64_t site)
{
    return tela_point_plus(lung_tile_of(world, site)->corner,
                           lung_place_of(world->dimensions, site));
}

TELA_RULE bool lung_is_guest(const lung_world *world, int64_t site)
{
    return lung_tile_of(world, site)->role == LUNG_GUEST;
}

TELA_RULE uint64_t lung_id_of(const lung_world *world, int64_t site)
{
    return lung_id_in(world, lung_tile_of(world, site)->id, site);
}

/* How many of a voxel and its two neighbours along an axis are in the grid, or 0 if it is not. */
TELA_RULE int lung_block_width(int at, int size)
{
    return at < size ? 1 + (at > 0) + (at < size - 1) : 0;
}

/* Its voxels that are in the grid. */
TELA_RULE tela_span lung_tile_span(const lung_world *world, const lung_tile *tile)
{
    const tela_point from = tile->corner;
    const tela_span span = {
        {from.x, from.y, from.z},
        {tela_min(from.x + TELA_WORD, world->size[0]),
         tela_min(from.y + (1 << lung_y_bits(world->dimensions)), world->size[1]),
         tela_min(from.z + (1 << lung_z_bits(world->dimensions)), world->size[2])}};
    return span;
}

TELA_RULE void lung_note_reached(const lung_world *world, int32_t slot)
{
    const tela_span span = lung_tile_span(world, &world->tiles[slot]);
    for (int axis = 0; axis < 3; axis++) {
        tela_raise(&world->reached->below[axis], TELA_FAR - span.from[axis]);
        tela_raise(&world->reached->to[axis], span.to[axis]);
    }
}

/* ---- Cells ---- */

/* Those of a row that are in one of the three infected states. */
TELA_RULE uint32_t lung_cells_that_are(const lung_epithelium *cells, int row, int state)
{
    return state == INCUBATING ? cells->incubating[row]
           : state == APOPTOTIC
               ? cells->apoptotic[row]
               : cells->infected[row] & ~(cells->incubating[row] | cells->apoptotic[row]);
}

/* ---- Berths ---- */

TELA_RULE int lung_rim_floats(int dimensions)
{
    return RIM_ROWS + TELA_WORD * (dimensions == 2 ? 2 : 20);
}

/* Where a row is in a rim, or -1 for an inner one. */
TELA_RULE int lung_rim_row(int dimensions, int row)
{
    if (dimensions == 2)
        return row == 0 ? RIM_ROWS : row == LUNG_ROWS - 1 ? RIM_ROWS + TELA_WORD : -1;
    const int y = row % 8, z = row / 8;
    if (z == 0 || z == 3) return RIM_ROWS + TELA_WORD * (y + (z == 3) * 8);
    return y == 0 || y == 7 ? RIM_ROWS + TELA_WORD * (14 + 2 * z + (y == 7)) : -1;
}

TELA_RULE int64_t lung_berth_bytes(int dimensions)
{
    return (int64_t)(sizeof(lung_berth) +
                     sizeof(float) * 2 * SUBSTANCES * lung_rim_floats(dimensions));
}

TELA_RULE lung_berth *lung_berth_at(const lung_world *world, int dimensions, int32_t berth)
{
    char *chunk = world->chunks[berth >> LUNG_CHUNK_BITS];
    return (lung_berth *)(void *)(chunk + (berth & ((1 << LUNG_CHUNK_BITS) - 1)) *
                                              lung_berth_bytes(dimensions));
}

TELA_RULE const lung_berth *lung_berth_of(const lung_world *world, int64_t site)
{
    return lung_berth_at(world, world->dimensions, lung_tile_of(world, site)->berths[LUNG_HERE]);
}

TELA_RULE uint32_t lung_positive_in_row(const float *row)
{
    uint32_t bits = 0;
    TELA_UNROLL
    for (int x = 0; x < TELA_WORD; x += TELA_FLOATS)
        bits |= tela_positive_bits(tela_floats_load(row + x)) << x;
    return bits;
}

/* The one that is read in `step`, and written in the step before. */
TELA_RULE float *lung_rim(lung_berth *berth, int dimensions, int substance, uint32_t step)
{
    return (float *)(berth + 1) +
           ((int)(step % 2) * SUBSTANCES + substance) * lung_rim_floats(dimensions);
}

TELA_RULE void lung_ask(const lung_world *world, int32_t slot, uint32_t wake)
{
    const lung_request request = {slot, wake};
    const int64_t place = tela_add(&world->tally->requests, 1, TELA_SHARED);
    world->requests[place] = request;
    if (place < LUNG_FIRST_REQUESTS) world->tally->first_requests[place] = request;
}

#endif
