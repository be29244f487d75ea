/* The wound model's loops. cpu.c and cuda.cu each arrange the first two in their own way, and the
 * rest are written once, here. */
#ifndef TELA_WOUND_KERNELS_H
#define TELA_WOUND_KERNELS_H

#include "device/kernels.h"
#include "models/wound/cells.h"
#include "models/wound/patches.h"
#include "models/wound/readout.h"
#include "models/wound/seeding.h"
#include "space/blocks.h"

typedef struct {
    int64_t begin, end;
} wound_bid_run;

/* What bidding and settling need besides the world. */
typedef struct {
    const wound_world *world;
    const wound_tally *tally; /* on the host: of the last step when bidding, then of this one */
    tela_blocks blocks;       /* these two for a CPU */
    wound_bid_run *runs;      /* by layer and tile along y: a block's part of `plain_bids` */
} wound_auction;

typedef struct {
    tela_status (*bid)(const tela_device *, const wound_auction *, tela_error *);
    tela_status (*settle)(const tela_device *, const wound_auction *, tela_error *);
    TELA_KERNEL(step_rows, wound_world);
    TELA_KERNEL(enlist, wound_world);
    TELA_KERNEL(count_cells, wound_world);
    TELA_KERNEL(survey, wound_world);
    TELA_KERNEL(seed, wound_seeding);
    TELA_KERNEL(wake_for_cut, wound_cut);
    TELA_KERNEL(cut_rows, wound_cut);
    TELA_KERNEL(view_points, wound_view);
    TELA_KERNEL(view_cells, wound_view);
    TELA_KERNEL(read_probes, wound_probing);
    TELA_KERNEL(hash_listed, wound_world);
    TELA_KERNEL(hash_plain, wound_world);
    TELA_KERNEL(hash_rows, wound_world);
} wound_kernels;

TELA_DECLARE_KERNELS(wound_kernels, wound_kernels);

/* Defines the table `name`, from the including file's own `bid` and `settle`. */
#define WOUND_LOOPS(name)                                                                          \
    TELA_REDUCTION(step_rows, wound_world, 512, wound_patch_census, wound_step_row,                \
                   wound_merge_patch_census)                                                       \
    TELA_LOOP(enlist, wound_world, 16384, wound_enlist_row)                                        \
    TELA_REDUCTION(count_cells, wound_world, 8192, wound_cell_census, wound_count_cell,            \
                   wound_merge_cell_census)                                                        \
    TELA_REDUCTION(survey, wound_world, 128, tela_bounds, wound_survey_tile, wound_merge_survey)   \
    TELA_REDUCTION(seed, wound_seeding, 4096, int64_t, wound_seed_word, wound_merge_seeding)       \
    TELA_LOOP(wake_for_cut, wound_cut, 16384, wound_wake_for_cut)                                  \
    TELA_REDUCTION(cut_rows, wound_cut, 512, wound_patch_census, wound_cut_row, wound_merge_cut)   \
    TELA_LOOP(view_points, wound_view, 4096, wound_view_point)                                     \
    TELA_LOOP(view_cells, wound_view, 16384, wound_view_cell)                                      \
    TELA_LOOP(read_probes, wound_probing, 4096, wound_read_probe)                                  \
    TELA_REDUCTION(hash_listed, wound_world, 16384, uint64_t, wound_hash_listed, wound_merge_hash) \
    TELA_REDUCTION(hash_plain, wound_world, 16384, uint64_t, wound_hash_plain, wound_merge_hash)   \
    TELA_REDUCTION(hash_rows, wound_world, 1024, uint64_t, wound_hash_row, wound_merge_hash)       \
    const wound_kernels name = {bid,        settle,      step_rows,    enlist,     count_cells,    \
                                survey,     seed,        wake_for_cut, cut_rows,   view_points,    \
                                view_cells, read_probes, hash_listed,  hash_plain, hash_rows};

#endif
