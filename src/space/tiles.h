/* A box of a lattice cut into tiles of 16^3 points, or 16^2 in a sheet. Only a tile that has been
 * woken has a slot, and a model keeps its state for those in arrays of slots * points per tile. */
#ifndef TELA_SPACE_TILES_H
#define TELA_SPACE_TILES_H

#include "space/span.h"

enum { TELA_TILE_BITS = 4, TELA_TILE = 1 << TELA_TILE_BITS };

typedef struct {
    tela_span box;   /* all of x, and from a multiple of TELA_TILE along y and z */
    int count[3];    /* tiles */
    int first_strip; /* what the box's would be, if strips were counted from the lattice's corner */
    int layers;      /* of a tile, along z */
    int slot_bits;   /* log2 of the points in a tile */
    int32_t *slots;  /* by tile: 1 + its slot, or 0 */
    int32_t *owners; /* by slot: its tile */
} tela_tiles;

/* Without its two arrays, which each have an entry for every tile. */
TELA_RULE tela_tiles tela_tiles_over(tela_span box, int dimensions)
{
    tela_tiles tiles;
    memset(&tiles, 0, sizeof tiles);
    tiles.box = box;
    for (int axis = 0; axis < 3; axis++)
        tiles.count[axis] = (tela_span_length(&box, axis) + TELA_TILE - 1) / TELA_TILE;
    tiles.first_strip = box.from[2] / TELA_TILE * tiles.count[1] + box.from[1] / TELA_TILE;
    tiles.layers = dimensions == 3 ? TELA_TILE : 1;
    tiles.slot_bits = dimensions * TELA_TILE_BITS;
    return tiles;
}

TELA_RULE int64_t tela_tile_count(const tela_tiles *tiles)
{
    return (int64_t)tiles->count[0] * tiles->count[1] * tiles->count[2];
}

/* A strip is the tiles that share y and z. */
TELA_RULE int tela_strip_count(const tela_tiles *tiles)
{
    return tiles->count[1] * tiles->count[2];
}

/* Here and below, a point must be in the box. */
TELA_RULE int tela_strip_of(const tela_tiles *tiles, tela_point point)
{
    return (point.z >> TELA_TILE_BITS) * tiles->count[1] + (point.y >> TELA_TILE_BITS) -
           tiles->first_strip;
}

TELA_RULE int tela_tile_of(const tela_tiles *tiles, tela_point point)
{
    return tela_strip_of(tiles, point) * tiles->count[0] + (point.x >> TELA_TILE_BITS);
}

TELA_RULE tela_point tela_tile_corner(const tela_tiles *tiles, int tile)
{
    const int strip = tile / tiles->count[0];
    const tela_point corner = {tile % tiles->count[0] * TELA_TILE,
                               tiles->box.from[1] + strip % tiles->count[1] * TELA_TILE,
                               tiles->box.from[2] + strip / tiles->count[1] * TELA_TILE};
    return corner;
}

/* Its points that lie inside the box. */
TELA_RULE tela_span tela_tile_span(const tela_tiles *tiles, int tile)
{
    const tela_point corner = tela_tile_corner(tiles, tile);
    const tela_span span = {{corner.x, corner.y, corner.z},
                            {tela_min(corner.x + TELA_TILE, tiles->box.to[0]),
                             tela_min(corner.y + TELA_TILE, tiles->box.to[1]),
                             tela_min(corner.z + TELA_TILE, tiles->box.to[2])}};
    return span;
}

TELA_RULE tela_span tela_strip_span(const tela_tiles *tiles, int strip)
{
    tela_span span = tela_tile_span(tiles, strip * tiles->count[0]);
    span.to[0] = tiles->box.to[0];
    return span;
}

/* Where a point's state is in the model's arrays, or -1 if its tile has no slot. */
TELA_RULE int64_t tela_stored_at(const tela_tiles *tiles, tela_point point)
{
    const int64_t slot = tiles->slots[tela_tile_of(tiles, point)] - 1;
    if (slot < 0) return -1;
    const int last = TELA_TILE - 1;
    return slot << tiles->slot_bits |
           ((point.z & last) * TELA_TILE + (point.y & last)) * TELA_TILE | (point.x & last);
}

/* The inverse. At the far faces of the box the point may lie outside it. */
TELA_RULE tela_point tela_stored_point(const tela_tiles *tiles, int64_t stored)
{
    tela_point point = tela_tile_corner(tiles, tiles->owners[stored >> tiles->slot_bits]);
    const int within = (int)(stored & ((1 << tiles->slot_bits) - 1));
    point.x += within % TELA_TILE;
    point.y += within / TELA_TILE % TELA_TILE;
    point.z += within / (TELA_TILE * TELA_TILE);
    return point;
}

/* Gives a tile the next slot, if it has none. One thread at a time may do so for any one tile. The
 * model's arrays must grow to `*slot_count` slots before they are next used. */
TELA_RULE void tela_wake_tile(const tela_tiles *tiles, int tile, int64_t *slot_count)
{
    if (tiles->slots[tile] > 0) return;
    const int64_t slot = tela_add(slot_count, 1, TELA_SHARED);
    tiles->slots[tile] = (int32_t)slot + 1;
    tiles->owners[slot] = tile;
}

/* Where threads may meet at a tile, they call it, and a later loop over the tiles wakes it. */
TELA_RULE void tela_call_tile(const tela_tiles *tiles, int tile)
{
    uint32_t *slot = (uint32_t *)&tiles->slots[tile];
    if (tela_peek(slot, TELA_SHARED) == 0) tela_set(slot, ~0U, TELA_SHARED);
}

TELA_RULE void tela_wake_if_called(const tela_tiles *tiles, int tile, int64_t *slot_count)
{
    if (tiles->slots[tile] < 0) tela_wake_tile(tiles, tile, slot_count);
}

#endif
