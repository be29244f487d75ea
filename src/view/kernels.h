/* The renderer's loops. */
#ifndef TELA_VIEW_KERNELS_H
#define TELA_VIEW_KERNELS_H

#include "device/kernels.h"
#include "view/rays.h"

typedef struct {
    TELA_KERNEL(stain, tela_staining);
    TELA_KERNEL(mark_bricks, tela_volume);
    TELA_KERNEL(splat, tela_splatting);
    TELA_KERNEL(cast, tela_casting);
} tela_view_kernels;

TELA_DECLARE_KERNELS(tela_view_kernels, tela_view_kernels);

#define TELA_VIEW_LOOPS(name)                                 \
    TELA_LOOP(stain, tela_staining, 64, tela_stain_run)       \
    TELA_LOOP(mark_bricks, tela_volume, 256, tela_mark_brick) \
    TELA_LOOP(splat, tela_splatting, 512, tela_splat_row)     \
    TELA_LOOP(cast, tela_casting, 2048, tela_cast_pixel)      \
    const tela_view_kernels name = {stain, mark_bricks, splat, cast};

#endif
