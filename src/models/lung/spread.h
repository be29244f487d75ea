/* What a CPU and a GPU share of the step of a field: shedding, decay and diffusion, for one
 * substance in one tile. To get the same bits, both add a block along x, then y, then z. They sum a
 * tile down each band of a column, then those in pairs, and then across by halves. */
#ifndef TELA_LUNG_SPREAD_H
#define TELA_LUNG_SPREAD_H

#include "models/lung/world.h"

enum { LUNG_BAND = 8, LUNG_BANDS = LUNG_ROWS / LUNG_BAND };

/* The share of a block's sum that a voxel takes is the product of these two, and 0 beyond the grid.
 */
TELA_RULE float lung_share_across(lung_substance rule, int width)
{
    return width > 0 ? rule.spreads / (float)width : 0;
}

TELA_RULE float lung_share_along(const lung_world *world, int dimensions, tela_point corner,
                                 int row)
{
    const tela_point voxel = tela_point_plus(corner, lung_place_of(dimensions, row * TELA_WORD));
    const int rows =
        lung_block_width(voxel.y, world->size[1]) * lung_block_width(voxel.z, world->size[2]);
    return rows > 0 ? 1 / (float)rows : 0;
}

/* The same, away from the grid's edges. */
TELA_RULE float lung_inner_share(lung_substance rule, int dimensions)
{
    return lung_share_across(rule, 3) * (dimensions == 2 ? 1.0F / 3 : 1.0F / 9);
}

/* The faces, other than west and east, that a row lies on. */
TELA_RULE uint32_t lung_faces_of_row(int dimensions, int row)
{
    const tela_point place = lung_place_of(dimensions, row * TELA_WORD);
    const uint32_t along_y =
        (place.y == 0) * FACE_SOUTH | (place.y == (1 << lung_y_bits(dimensions)) - 1) * FACE_NORTH;
    return dimensions == 2 ? along_y
                           : along_y | (place.z == 0) * FACE_BELOW |
                                 (place.z == (1 << lung_z_bits(dimensions)) - 1) * FACE_ABOVE;
}

/* The directions that a substance on these faces may reach in one step, and a few corners more. */
TELA_RULE uint32_t lung_directions_past(uint32_t faces)
{
    const uint32_t x = 2 | (faces & FACE_WEST ? 1 : 0) | (faces & FACE_EAST ? 4 : 0);
    const uint32_t y = 1 << 3 | (faces & FACE_SOUTH ? 1 : 0) | (faces & FACE_NORTH ? 1 << 6 : 0);
    const uint32_t z = 1 << 9 | (faces & FACE_BELOW ? 1 : 0) | (faces & FACE_ABOVE ? 1 << 18 : 0);
    return faces ? x * y * z : 0;
}

TELA_RULE bool lung_holds_any(const lung_digest *digest, int substance)
{
    return digest->total[substance] > 0 || digest->stirred[substance];
}

/* Records a tile's new `total` and the `faces` that its substance has reached, or soon may, and
 * asks for the neighbours there. An infected cell may shed anywhere. A tile stays awake until both
 * its rims are zeros. */
TELA_RULE void lung_finish_spread(const lung_world *world, lung_awake_tile awake,
                                  const lung_digest *before, uint32_t neighbours_awake,
                                  int substance, float total, uint32_t faces)
{
    if (total > 0 || lung_holds_any(before, substance)) faces |= FACE_INSIDE;
    if (substance == VIRIONS && before->infected > 0) faces |= EVERY_FACE | FACE_INSIDE;
    if (faces && !before->faces[substance]) lung_note_reached(world, awake.slot);
    lung_digest *digest = &world->digests[awake.berth];
    digest->total[substance] = total;
    digest->stirred[substance] = false;
    digest->faces[substance] = (uint8_t)faces;
    const uint32_t asleep = lung_directions_past(faces) & ~neighbours_awake;
    if (asleep) lung_ask(world, awake.slot, asleep);
}

#endif
