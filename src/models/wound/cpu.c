/* Bidding and settling on a CPU. Each thread has a block of the world to itself, so it needs no
 * locks, and it draws random numbers a batch at a time. */
#include "core/random_batch.h"
#include "device/loop.h"
#include "models/wound/kernels.h"

static tela_draw draw_of(const tela_batch *batch, int i)
{
    return (tela_draw){
        {batch->word[0][i], batch->word[1][i], batch->word[2][i], batch->word[3][i]}};
}

/* ---- Bidding ---- */

typedef struct {
    const wound_world *world;
    tela_batch batch;
    int waiting; /* plain cells in the batch */
    uint64_t *bids;
    int64_t bid_count, clashes;
} bidding;

static void bid_listed(bidding *work, int32_t first, int count)
{
    const wound_world *restrict world = work->world;
    const wound_cell *cells = world->cells + first;
    wound_cell *restrict moved = world->moved + first;
    for (int i = 0; i < count; i++) {
        const uint64_t id = wound_id(wound_place_of(cells[i]));
        work->batch.id_low[i] = (uint32_t)id;
        work->batch.id_high[i] = (uint32_t)(id >> 32);
    }
    tela_random_batch(world->rng, DRAW_CELL, &work->batch, count);
    int64_t clashes = 0;
    for (int i = 0; i < count; i++) {
        const tela_draw draw = draw_of(&work->batch, i);
        if (wound_is_quiet(world, cells[i]))
            moved[i] = wound_step_quiet_cell(world, cells[i], draw, &clashes);
        else
            moved[i] = wound_step_alert_cell(world, cells[i], draw, &work->clashes);
    }
    work->clashes += clashes;
}

static void bid_in_tile(bidding *work, int tile, bool clots)
{
    const wound_world *world = work->world;
    const int layers = world->outlooks[tile].awake ? world->tiles.layers : 1;
    for (int layer = 0; layer < layers; layer++) wound_recruit(world, tile, layer, &work->clashes);

    const int64_t slot = world->tiles.slots[tile] - 1, rows = world->tiles.layers * TELA_TILE;
    for (int64_t row = 0; clots && slot >= 0 && row < rows; row++)
        wound_release_from_clots(world, slot * rows + row);
}

/* Half of plain cells stay where they are and a tenth of the rest are blocked, so each pass drops
 * its share without a branch. */
static void bid_waiting(bidding *work)
{
    const wound_plan plan = work->world->plan;
    const tela_bids bids = work->world->bids;
    const float jump = work->world->rules.kinds[FIBROBLAST].jump;
    tela_batch *batch = &work->batch;
    const int count = work->waiting;
    tela_random_batch(work->world->rng, DRAW_CELL, batch, count);

    uint32_t steps[TELA_BATCH];
    for (int i = 0; i < count; i++)
        steps[i] = wound_plain_step(jump, plan.dimensions, draw_of(batch, i));

    uint64_t movers[TELA_BATCH];
    int mover_count = 0;
    for (int i = 0; i < count; i++) {
        movers[mover_count] =
            wound_plain_bid((uint64_t)batch->id_high[i] << 32 | batch->id_low[i], steps[i]);
        mover_count += steps[i] != 0;
    }

    uint64_t *kept = work->bids + work->bid_count;
    int64_t clashes = 0;
    for (int i = 0; i < mover_count; i++) {
        *kept = movers[i];
        kept += wound_bid(&plan, &bids, wound_patch_of(movers[i]), wound_plain_target(movers[i]),
                          false, &clashes);
    }
    work->bid_count = kept - work->bids;
    work->clashes += clashes;
    work->waiting = 0;
}

/* Always writes four ids, which is enough for most words and saves mispredicting how many. */
TELA_RULE void add_waiting(bidding *work, tela_point start, uint32_t cells)
{
    const uint64_t id = wound_id(start);
    uint32_t *low = work->batch.id_low + work->waiting, *high = work->batch.id_high + work->waiting;
    work->waiting += tela_count_bits(cells);
    for (; cells != 0; low += 4, high += 4) {
        TELA_UNROLL
        for (int i = 0; i < 4; i++) {
            low[i] = (uint32_t)id + (uint32_t)tela_lowest_bit(cells | 1U << 31);
            high[i] = (uint32_t)(id >> 32);
            cells &= cells - 1;
        }
    }
}

static const tela_sites *sites_of_row(const wound_world *world, int y, int z)
{
    return tela_sites_at(&world->bids, wound_site(&world->plan, (tela_point){0, y, z}));
}

static int64_t count_plain(const wound_world *world, const tela_span *patches)
{
    const int64_t words = (int64_t)tela_span_length(patches, 1) * world->plan.words;
    int64_t count = 0;
    for (int z = patches->from[2]; z < patches->to[2]; z++) {
        const tela_sites *sites = sites_of_row(world, patches->from[1], z);
        for (int64_t word = 0; word < words; word++)
            count += tela_count_bits(sites[word].held[TELA_PLAIN]);
    }
    return count;
}

static wound_bid_run bid_plain(bidding *work, const tela_span *patches)
{
    const wound_world *world = work->world;
    const int64_t count = count_plain(world, patches);
    if (count == 0) return (wound_bid_run){0, 0};
    const int64_t start = tela_add(&world->tally->plain, count, TELA_SHARED);
    work->bids = world->plain_bids + start;
    const int words = world->plan.words;
    for (int z = patches->from[2]; z < patches->to[2]; z++) {
        const tela_sites *sites = sites_of_row(world, patches->from[1], z);
        for (int y = patches->from[1]; y < patches->to[1]; y++, sites += words)
            for (int word = 0; word < words; word++) {
                const uint32_t cells = sites[word].held[TELA_PLAIN];
                if (cells == 0) continue;
                add_waiting(work, (tela_point){word * TELA_WORD, y, z}, cells);
                if (work->waiting > TELA_BATCH - TELA_WORD) bid_waiting(work);
            }
    }
    bid_waiting(work);
    return (wound_bid_run){start, work->bid_count};
}

static void bid_block(const void *job, const tela_block *block)
{
    const wound_auction *auction = job;
    const wound_world *world = auction->world;
    const tela_tiles *tiles = &world->tiles;
    const bool clots = auction->tally->patches.count[PATCHES_CLOTTED] > 0;
    bidding work = {.world = world};
    const tela_span patches = tela_block_span(block, tiles);
    auction->runs[block->index] = bid_plain(&work, &patches);

    for (int z = block->from[1]; z < block->to[1]; z++)
        for (int strip = z * tiles->count[1] + block->from[0];
             strip < z * tiles->count[1] + block->to[0]; strip++) {
            const tela_bucket cells = world->strips[strip];
            for (int32_t done = 0; done < cells.count; done += TELA_BATCH)
                bid_listed(&work, cells.start + done, tela_min(TELA_BATCH, cells.count - done));
            for (int x = 0; x < tiles->count[0]; x++)
                bid_in_tile(&work, strip * tiles->count[0] + x, clots);
        }
    tela_contribute(&world->tally->clashes, work.clashes);
}

static tela_status bid(const tela_device *device, const wound_auction *auction, tela_error *error)
{
    (void)error;
    tela_for_blocks(device, &auction->blocks, bid_block, auction);
    return TELA_OK;
}

/* ---- Settling ---- */

/* Contestants wait here, so that threads seldom meet at the end of the shared list. */
typedef struct {
    tela_contestant waiting[64];
    int count;
} queue;

static void enter_waiting(const wound_world *world, queue *contest)
{
    if (contest->count == 0) return;
    const int64_t first = tela_add(&world->tally->contestants, contest->count, TELA_SHARED);
    for (int i = 0; i < contest->count; i++)
        wound_enter_contest(world, first + i, contest->waiting[i]);
    contest->count = 0;
}

TELA_RULE void settle_listed(const wound_world *restrict world, int64_t begin, int64_t end,
                             tela_access access, queue *contest)
{
    for (int32_t i = (int32_t)begin; i < end; i++)
        if (wound_settle_listed(world, i, access, &contest->waiting[contest->count]) &&
            ++contest->count == TELA_COUNT(contest->waiting))
            enter_waiting(world, contest);
}

static void settle_block(const void *job, const tela_block *block)
{
    const wound_auction *auction = job;
    const wound_world *world = auction->world;
    const wound_plan plan = world->plan;
    const tela_bids bids = world->bids;
    const wound_bid_run run = auction->runs[block->index];
    queue contest = {.count = 0};
    for (int64_t i = run.start; i < run.start + run.count; i++)
        if (wound_settle_plain(&plan, &bids, world->plain_bids[i], TELA_ALONE,
                               &contest.waiting[contest.count]) &&
            ++contest.count == TELA_COUNT(contest.waiting))
            enter_waiting(world, &contest);

    for (int z = block->from[1]; z < block->to[1]; z++)
        for (int y = block->from[0]; y < block->to[0]; y++) {
            const tela_bucket cells = world->strips[z * world->tiles.count[1] + y];
            settle_listed(world, cells.start, cells.start + cells.count, TELA_ALONE, &contest);
        }
    enter_waiting(world, &contest);
}

/* These are in no block's part of the list. */
static void settle_newborn(const void *job, int64_t begin, int64_t end)
{
    const wound_world *world = job;
    queue contest = {.count = 0};
    settle_listed(world, world->cell_count + begin, world->cell_count + end, TELA_SHARED, &contest);
    enter_waiting(world, &contest);
}

static tela_status settle(const tela_device *device, const wound_auction *auction,
                          tela_error *error)
{
    (void)error;
    tela_for_blocks(device, &auction->blocks, settle_block, auction);
    tela_parallel(device, settle_newborn, auction->world, auction->tally->added, 2048);
    return TELA_OK;
}

WOUND_LOOPS(TELA_CPU_KERNELS(wound_kernels))
