/* The flow model's loops. */
#ifndef TELA_FLOW_KERNELS_H
#define TELA_FLOW_KERNELS_H

#include "device/kernels.h"
#include "models/flow/openings.h"
#include "models/flow/readout.h"

/* Each loop once, as LOOP and REDUCTION take it in device/loop.h. */
/* clang-format off */
#define FLOW_EACH_LOOP(LOOP, REDUCTION) \
    LOOP(settle, flow_pushing, 1, flow_settle) \
    LOOP(carry, flow_carrying, 65536, flow_carry) \
    \
    LOOP(find_stresses, flow_world, 1024, flow_find_stress) \
    LOOP(sample_walls, flow_sampling, 1024, flow_sample_wall) \
    REDUCTION(sum_patch, flow_patching, 8192, flow_patch_sums, flow_add_to_patch, flow_merge_patch) \
    LOOP(read_taps, flow_probing, 1024, flow_read_tap) \
    REDUCTION(compare_velocities, flow_testing, 512, flow_norms, flow_compare_velocity, flow_merge_norms) \
    REDUCTION(close_period, flow_testing, 4096, flow_norms, flow_close_period, flow_merge_norms) \
    \
    LOOP(view_packs, flow_view, 1024, flow_view_pack) \
    LOOP(view_samples, flow_view, 8192, flow_view_sample) \
    LOOP(show_packs, flow_showing, 512, flow_show_pack) \
    LOOP(show_samples, flow_batch, 8192, flow_show_sample) \
    LOOP(save_packs, flow_batch, 1024, flow_save_pack) \
    LOOP(load_packs, flow_batch, 1024, flow_load_pack) \
    LOOP(save_shears, flow_batch, 8192, flow_save_shear) \
    LOOP(load_shears, flow_batch, 4096, flow_load_shear) \
    REDUCTION(hash, flow_hashing, 2048, uint64_t, flow_hash_item, flow_merge_hash)
/* clang-format on */

typedef struct {
    TELA_KERNEL(sweep, flow_sweeping); /* whose count is of packs */
    TELA_KERNEL(fill_ghosts, flow_pushing);
    FLOW_EACH_LOOP(TELA_LOOP_MEMBER, TELA_LOOP_MEMBER)
} flow_kernels;

TELA_DECLARE_KERNELS(flow_kernels, flow_kernels);

/* Defines the table `name`, from the including file's own `sweep` and `fill_ghosts`. */
#define FLOW_LOOPS(name)                      \
    FLOW_EACH_LOOP(TELA_LOOP, TELA_REDUCTION) \
    const flow_kernels name = {sweep, fill_ghosts, FLOW_EACH_LOOP(TELA_LOOP_NAME, TELA_LOOP_NAME)};

#endif
