/* Lets CPU threads write to a shared lattice with no locks. The tiles are grouped into blocks that
 * span x, and coloured like a chessboard of four colours in y and z. One colour runs at a time, so
 * the blocks that run together are a whole block apart. */
#ifndef TELA_SPACE_BLOCKS_H
#define TELA_SPACE_BLOCKS_H

#include "device/device.h"
#include "space/tiles.h"

typedef struct {
    int strips[2]; /* of the box, along y and z */
    int side[2];   /* of a block, in strips */
    int count[2];  /* blocks */
} tela_blocks;

typedef struct {
    int from[2], to[2]; /* its strips, along y and z */
} tela_block;

/* `halo` is how far outside its block a thread may write, in points. */
tela_blocks tela_blocks_over(const tela_tiles *tiles, int halo);

/* Its points. */
tela_span tela_block_span(const tela_block *block, const tela_tiles *tiles);

typedef void tela_block_body(const void *job, const tela_block *block);

void tela_for_blocks(const tela_device *device, const tela_blocks *blocks, tela_block_body *body,
                     const void *job);

#endif
