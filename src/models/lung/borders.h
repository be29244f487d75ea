/* What crosses between ranks in a step.
 *
 * A rank keeps, as guests, the strip of other ranks' awake tiles and the T cells that lie within
 * LUNG_HALO of its box. It steps their cells and T cells along with its own. Chance depends only on
 * place, so both ranks settle a contest on their border alike, and need one exchange a step. A T
 * cell moves in by ending the step in the box. Those that end it outside are dismissed, and their
 * owner sends them afresh. */
#ifndef TELA_LUNG_BORDERS_H
#define TELA_LUNG_BORDERS_H

#include "models/lung/cells.h"

/* A T cell wants the next voxel, its rival is one further, and the rival looks one further still.
 */
enum { LUNG_HALO = 3 };

/* The part of an awake tile that another rank needs. */
typedef struct {
    tela_span voxels;
    int32_t slot;  /* on the rank that has the letter */
    int32_t start; /* of its rows, in words */
    lung_digest digest;
} lung_strip;

/* A row is these masks, and then the voxels. */
typedef struct {
    uint32_t infected, incubating, apoptotic, sheds;
} lung_row_masks;

typedef struct {
    float levels[SUBSTANCES];
    int32_t due;
} lung_halo_voxel;

TELA_RULE int lung_strip_row_words(const tela_span *voxels)
{
    return (int)((sizeof(lung_row_masks) +
                  (size_t)tela_span_length(voxels, 0) * sizeof(lung_halo_voxel)) /
                 sizeof(uint32_t));
}

/* An item is one of LUNG_ROWS rows of a strip, which may have fewer. */
typedef struct {
    lung_world world;
    lung_strip *strips;
    uint32_t *words;
} lung_packing;

typedef struct {
    lung_row_masks *masks; /* NULL past the strip's last row */
    lung_halo_voxel *voxels;
    int first, width; /* in the tile */
} lung_strip_row;

TELA_RULE lung_strip_row lung_strip_row_at(const lung_packing *job, int64_t index)
{
    const lung_strip *strip = &job->strips[index / LUNG_ROWS];
    const int row = (int)(index % LUNG_ROWS);
    lung_strip_row found = {0, 0, 0, tela_span_length(&strip->voxels, 0)};
    if (row >= tela_span_rows(&strip->voxels)) return found;
    found.masks =
        (lung_row_masks *)(job->words + strip->start + row * lung_strip_row_words(&strip->voxels));
    found.voxels = (lung_halo_voxel *)(found.masks + 1);
    found.first =
        lung_voxel_at(job->world.dimensions, tela_span_point(&strip->voxels, row * found.width));
    return found;
}

TELA_RULE void lung_pack_row(const lung_packing *job, int64_t index)
{
    const lung_strip_row to = lung_strip_row_at(job, index);
    if (!to.masks) return;
    lung_strip *strip = &job->strips[index / LUNG_ROWS];
    const lung_open_tile tile = lung_open_slot(&job->world, strip->slot);
    if (index % LUNG_ROWS == 0) strip->digest = *tile.digest;
    const int row = to.first / TELA_WORD;
    const uint32_t sent = (uint32_t)(((uint64_t)1 << to.width) - 1) << to.first % TELA_WORD;
    const lung_row_masks masks = {tile.cells->infected[row] & sent,
                                  tile.cells->incubating[row] & sent,
                                  tile.cells->apoptotic[row] & sent, tile.cells->sheds[row] & sent};
    *to.masks = masks;
    for (int x = 0; x < to.width; x++) {
        for (int substance = 0; substance < SUBSTANCES; substance++)
            to.voxels[x].levels[substance] = tile.berth->levels[substance][to.first + x];
        to.voxels[x].due = tile.berth->due[to.first + x];
    }
}

/* What a guest's healthy cells become in a step changes nothing else in it, so they are left out.
 */
TELA_RULE void lung_unpack_row(const lung_packing *job, int64_t index)
{
    const lung_strip_row from = lung_strip_row_at(job, index);
    if (!from.masks) return;
    const lung_strip *strip = &job->strips[index / LUNG_ROWS];
    const lung_open_tile tile = lung_open_slot(&job->world, strip->slot);
    if (index % LUNG_ROWS == 0) *tile.digest = strip->digest;
    const int row = from.first / TELA_WORD;
    tile.cells->infected[row] = from.masks->infected;
    tile.cells->incubating[row] = from.masks->incubating;
    tile.cells->apoptotic[row] = from.masks->apoptotic;
    tile.cells->sheds[row] = from.masks->sheds;
    tile.cells->next_due[row] = 0;
    for (int x = 0; x < from.width; x++) {
        for (int substance = 0; substance < SUBSTANCES; substance++)
            lung_set_level(&job->world, &tile, substance, from.first + x,
                           from.voxels[x].levels[substance]);
        tile.berth->due[from.first + x] = from.voxels[x].due;
    }
}

/* ---- T cells ---- */

typedef struct {
    lung_world world;
    tela_span interior; /* further than LUNG_HALO from other boxes */
    lung_traveller *travellers;
} lung_parting;

/* Once all have moved. An item is a place in the list's room. */
TELA_RULE void lung_see_off(const lung_parting *job, int64_t index)
{
    const lung_world *world = &job->world;
    if (index >= world->t_cell_count + world->tally->arrivals) return;
    lung_t_cell *cell = &world->t_cells[index];
    if (cell->site == LUNG_GONE || lung_tile_of(world, cell->site)->role == LUNG_INTERIOR) return;
    const lung_traveller traveller = {lung_voxel_of(world, cell->site), cell->dies, cell->bound};
    if (lung_is_guest(world, cell->site)) {
        tela_flip_site(&world->bids, cell->site, TELA_LISTED, TELA_SHARED);
        tela_add(&world->tally->dismissed, 1, TELA_SHARED);
        cell->site = LUNG_GONE;
    } else if (!tela_span_holds(&job->interior, traveller.at)) {
        job->travellers[tela_add(&world->tally->travellers, 1, TELA_SHARED)] = traveller;
    }
}

typedef struct {
    tela_bids bids;
    const lung_t_cell *cells; /* that have been put at the end of the list */
} lung_admission;

TELA_RULE void lung_admit(const lung_admission *job, int64_t index)
{
    tela_flip_site(&job->bids, job->cells[index].site, TELA_LISTED, TELA_SHARED);
}

#endif
