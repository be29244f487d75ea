/* The heart model's loops, in each precision. */
#ifndef TELA_HEART_KERNELS_H
#define TELA_HEART_KERNELS_H

#include "equations/cells.h"
#include "models/heart/world.h"

/* Each loop once, as LOOP and REDUCTION take it in device/loop.h. */
/* clang-format off */
#define HEART_EACH_LOOP(LOOP, REDUCTION) \
    LOOP(push, heart_pushing, 16384, heart_push) \
    LOOP(sample, heart_sampling, 1024, heart_sample) \
    REDUCTION(take_census, heart_counting, 32768, heart_census, heart_count, heart_merge_census) \
    LOOP(view, heart_viewing, 16384, heart_view)
/* clang-format on */

/* A stretch of steps with no stimulus. */
typedef struct {
    heart_spreading first;
    int steps, substeps;
    const tela_cells *kinds[2]; /* the second may be NULL */
} heart_beating;

typedef struct {
    const tela_built_kernel *built; /* the steps of the built-in cells */
    TELA_KERNEL(diffuse, heart_spreading);
    TELA_KERNEL(relax_fibre, heart_spreading);
    /* Takes the whole stretch in one launch if it can, and sets *done if so. Only on a GPU. */
    tela_status (*beat)(const tela_device *device, const heart_beating *job, bool *done,
                        tela_error *error);
    HEART_EACH_LOOP(TELA_LOOP_MEMBER, TELA_LOOP_MEMBER)
} heart_kernels;

TELA_DECLARE_KERNELS(heart_kernels, heart_single_kernels);
TELA_DECLARE_KERNELS(heart_kernels, heart_double_kernels);

/* Defines the table `name`, from the including file's own loops and from built_in_steps.h. */
#define HEART_BUILT_KERNEL(step, digest) {digest, (tela_any_function *)(step)},
#define HEART_LOOPS(name, beat)                                                        \
    HEART_EACH_LOOP(TELA_LOOP, TELA_REDUCTION)                                         \
    static const tela_built_kernel built[] = {HEART_EACH_STEP(HEART_BUILT_KERNEL){0}}; \
    const heart_kernels name = {built, diffuse, relax_fibre, beat,                     \
                                HEART_EACH_LOOP(TELA_LOOP_NAME, TELA_LOOP_NAME)};

#endif
