#include "space/blocks.h"

tela_blocks tela_blocks_over(const tela_tiles *tiles, int halo)
{
    const int least = (2 * halo + TELA_TILE - 1) / TELA_TILE;
    tela_blocks blocks = {.strips = {tiles->count[1], tiles->count[2]}};
    /* Longer blocks share less halo, and short ones spread a small world over the threads. */
    const int strips = blocks.strips[0] * blocks.strips[1];
    blocks.side[0] = tela_max(least, tela_clamp(strips / 512, 1, 8));
    blocks.side[1] = tela_max(least, 1);
    for (int axis = 0; axis < 2; axis++)
        blocks.count[axis] = (blocks.strips[axis] + blocks.side[axis] - 1) / blocks.side[axis];
    return blocks;
}

tela_span tela_block_span(const tela_block *block, const tela_tiles *tiles)
{
    tela_span span = tiles->box;
    for (int axis = 1; axis < 3; axis++) {
        span.to[axis] = tela_min(span.from[axis] + block->to[axis - 1] * TELA_TILE, span.to[axis]);
        span.from[axis] += block->from[axis - 1] * TELA_TILE;
    }
    return span;
}

typedef struct {
    const tela_blocks *blocks;
    int first[2]; /* the colour */
    int across;   /* its blocks along y */
    tela_block_body *body;
    const void *job;
} colour_job;

static void run_blocks(const void *job, int64_t begin, int64_t end)
{
    const colour_job *colour = job;
    const tela_blocks *blocks = colour->blocks;
    for (int i = (int)begin; i < end; i++) {
        const int at[2] = {colour->first[0] + 2 * (i % colour->across),
                           colour->first[1] + 2 * (i / colour->across)};
        tela_block block = {0};
        for (int axis = 0; axis < 2; axis++) {
            block.from[axis] = at[axis] * blocks->side[axis];
            block.to[axis] = tela_min(block.from[axis] + blocks->side[axis], blocks->strips[axis]);
        }
        colour->body(colour->job, &block);
    }
}

void tela_for_blocks(const tela_device *device, const tela_blocks *blocks, tela_block_body *body,
                     const void *job)
{
    for (int z = 0; z < 2; z++)
        for (int y = 0; y < 2; y++) {
            const colour_job colour = {blocks, {y, z}, (blocks->count[0] - y + 1) / 2, body, job};
            const int count = colour.across * ((blocks->count[1] - z + 1) / 2);
            tela_parallel(device, run_blocks, &colour, count, 1);
        }
}
