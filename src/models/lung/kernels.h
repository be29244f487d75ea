/* The lung model's loops. cpu.c and cuda.cu each arrange a step in their own way, and the rest are
 * written once, here. */
#ifndef TELA_LUNG_KERNELS_H
#define TELA_LUNG_KERNELS_H

#include "device/kernels.h"
#include "models/lung/borders.h"
#include "models/lung/exchange.h"
#include "models/lung/records.h"
#include "models/lung/t_cells.h"

/* The host's change to a tile. */
typedef struct {
    lung_tile tile;
    uint32_t healthy[LUNG_ROWS]; /* of one that is new */
    int32_t slot;
    bool is_new;
} lung_edit;

typedef struct {
    lung_world world;
    const lung_edit *edits;
} lung_editing;

/* An item is a row. */
TELA_RULE void lung_apply_edit(const lung_editing *job, int64_t index)
{
    const lung_edit *edit = &job->edits[index / LUNG_ROWS];
    const int row = (int)(index % LUNG_ROWS);
    if (row == 0) job->world.tiles[edit->slot] = edit->tile;
    if (edit->is_new) job->world.epithelia[edit->slot].healthy[row] = edit->healthy[row];
}

typedef struct {
    const lung_t_cell *t_cells;
    int32_t *keys;
} lung_keying;

TELA_RULE void lung_key_t_cell(const lung_keying *job, int64_t index)
{
    const int64_t site = job->t_cells[index].site;
    job->keys[index] = site == LUNG_GONE ? (int32_t)TELA_DROP : (int32_t)(site >> LUNG_VOXEL_BITS);
}

/* An item is a place past the end of the list. */
TELA_RULE void lung_vacate(const lung_world *world, int64_t index)
{
    world->t_cells[world->t_cell_count + index].site = LUNG_GONE;
}

typedef tela_status lung_phase(const tela_device *device, const lung_world *world,
                               tela_error *error);

/* Each loop once, as LOOP and REDUCTION take it in device/loop.h. Foci that share a tile all write
 * the same to its digest, which a CPU leaves to one thread. So it does the signals' sources. */
/* clang-format off */
#define LUNG_EACH_LOOP(LOOP, REDUCTION) \
    LOOP(arrive, lung_world, 256, lung_arrive) \
    LOOP(arrive_by_rule, lung_world, 256, lung_arrive_by_rule) \
    LOOP(inoculate, lung_inoculum, INT32_MAX, lung_inoculate) \
    LOOP(apply_edits, lung_editing, 32768, lung_apply_edit) \
    LOOP(key_t_cells, lung_keying, 32768, lung_key_t_cell) \
    LOOP(vacate, lung_world, 32768, lung_vacate) \
    \
    LOOP(view_rows, lung_view, 4096, lung_view_row) \
    LOOP(read_probes, lung_probing, 4096, lung_read_probe) \
    REDUCTION(hash_rows, lung_world, 1024, uint64_t, lung_hash_row, lung_merge_hash) \
    REDUCTION(hash_t_cells, lung_world, 16384, uint64_t, lung_hash_t_cell, lung_merge_hash) \
    \
    LOOP(pack_strips, lung_packing, 4096, lung_pack_row) \
    LOOP(unpack_strips, lung_packing, 4096, lung_unpack_row) \
    LOOP(see_off, lung_parting, 16384, lung_see_off) \
    LOOP(admit, lung_admission, 16384, lung_admit) \
    \
    LOOP(save_levels, lung_saving, 2048, lung_save_levels) \
    LOOP(save_cells, lung_saving, 2048, lung_save_cells) \
    LOOP(save_t_cells, lung_saving, 16384, lung_save_t_cell) \
    LOOP(load_levels, lung_loading, 2048, lung_load_levels) \
    LOOP(load_cells, lung_loading, 2048, lung_load_cells) \
    LOOP(take_stock, lung_world, 64, lung_take_stock) \
    \
    REDUCTION(exchange_rows, lung_world, INT32_MAX, tela_bounds, lung_exchange_row, lung_merge_sources) \
    REDUCTION(exchange_t_cells, lung_world, INT32_MAX, tela_bounds, lung_exchange_t_cell, lung_merge_sources)
/* clang-format on */

typedef struct {
    /* A step after its arrivals, in order, for the world's awake tiles and T cells. The tally
     * starts as zeros. The T cells' moves ride along with the last two, and empty the chains
     * themselves. */
    lung_phase *bind, *tend, *spread;
    LUNG_EACH_LOOP(TELA_LOOP_MEMBER, TELA_LOOP_MEMBER)
} lung_kernels;

TELA_DECLARE_KERNELS(lung_kernels, lung_kernels);

/* The loops that the phases may call. */
#define LUNG_STEP_LOOPS TELA_LOOP(climb, lung_world, 256, lung_climb)

/* Defines the table `name`, from the including file's own phases. */
#define LUNG_LOOPS(name)                      \
    LUNG_EACH_LOOP(TELA_LOOP, TELA_REDUCTION) \
    const lung_kernels name = {bind, tend, spread, LUNG_EACH_LOOP(TELA_LOOP_NAME, TELA_LOOP_NAME)};

#endif
