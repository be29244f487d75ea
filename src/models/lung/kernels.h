/* The lung model's loops. cpu.c and cuda.cu each arrange a step in their own way, and the rest are
 * written once, here. */
#ifndef TELA_LUNG_KERNELS_H
#define TELA_LUNG_KERNELS_H

#include "device/kernels.h"
#include "models/lung/cells.h"
#include "models/lung/readout.h"
#include "models/lung/spread.h"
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

typedef struct {
    /* All that follows the blood. The tally starts as zeros. A step empties the chains itself. */
    tela_status (*step)(const tela_device *, const lung_world *, tela_error *);
    TELA_KERNEL(inoculate, lung_inoculum);
    TELA_KERNEL(apply_edits, lung_editing);
    TELA_KERNEL(key_t_cells, lung_keying);
    TELA_KERNEL(view_rows, lung_view);
    TELA_KERNEL(read_probes, lung_probing);
    TELA_KERNEL(hash_rows, lung_world);
    TELA_KERNEL(hash_t_cells, lung_world);
} lung_kernels;

TELA_DECLARE_KERNELS(lung_kernels, lung_kernels);

/* The loops that a `step` may call. */
#define LUNG_STEP_LOOPS                             \
    TELA_LOOP(arrive, lung_world, 256, lung_arrive) \
    TELA_LOOP(climb, lung_world, 256, lung_climb)

/* Defines the table `name`, from the including file's own `step`. Foci that share a tile all write
 * the same to its digest, which a CPU leaves to one thread. */
#define LUNG_LOOPS(name)                                                                         \
    TELA_LOOP(inoculate, lung_inoculum, INT32_MAX, lung_inoculate)                               \
    TELA_LOOP(apply_edits, lung_editing, 32768, lung_apply_edit)                                 \
    TELA_LOOP(key_t_cells, lung_keying, 32768, lung_key_t_cell)                                  \
    TELA_LOOP(view_rows, lung_view, 4096, lung_view_row)                                         \
    TELA_LOOP(read_probes, lung_probing, 4096, lung_read_probe)                                  \
    TELA_REDUCTION(hash_rows, lung_world, 1024, uint64_t, lung_hash_row, lung_merge_hash)        \
    TELA_REDUCTION(hash_t_cells, lung_world, 16384, uint64_t, lung_hash_t_cell, lung_merge_hash) \
    const lung_kernels name = {step,      inoculate,   apply_edits, key_t_cells,                 \
                               view_rows, read_probes, hash_rows,   hash_t_cells};

#endif
