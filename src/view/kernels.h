/* The renderer's loops. */
#ifndef TELA_VIEW_KERNELS_H
#define TELA_VIEW_KERNELS_H

#include "device/kernels.h"
#include "view/appraisal.h"
#include "view/rays.h"

typedef struct {
    TELA_KERNEL(range, tela_ranging);
    TELA_KERNEL(test, tela_testing);
    TELA_KERNEL(feel, tela_feeling);
    TELA_KERNEL(stain, tela_staining);
    TELA_KERNEL(mark_bricks, tela_volume);
    TELA_KERNEL(list_balls, tela_listing);
    TELA_KERNEL(splat, tela_casting);
    TELA_KERNEL(cast, tela_casting);
} tela_view_kernels;

TELA_DECLARE_KERNELS(tela_view_kernels, tela_view_kernels);

#define TELA_VIEW_LOOPS(name)                                                                    \
    TELA_REDUCTION(range, tela_ranging, 1024, tela_part_range, tela_range_stretch,               \
                   tela_merge_range)                                                             \
    TELA_LOOP(test, tela_testing, 8192, tela_test_point)                                         \
    TELA_REDUCTION(feel, tela_feeling, 1024, tela_bounds, tela_feel_stretch, tela_merge_feeling) \
    TELA_LOOP(stain, tela_staining, 64, tela_stain_stretch)                                      \
    TELA_LOOP(mark_bricks, tela_volume, 256, tela_mark_brick)                                    \
    TELA_LOOP(list_balls, tela_listing, 512, tela_list_row)                                      \
    TELA_LOOP(splat, tela_casting, 8192, tela_splat_ball)                                        \
    TELA_LOOP(cast, tela_casting, 2048, tela_cast_pixel)                                         \
    const tela_view_kernels name = {range, test, feel, stain, mark_bricks, list_balls, splat, cast};

#endif
