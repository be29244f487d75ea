/* Bidding and settling on a CPU. Each thread has a block of the world to itself, so it needs no
 * locks. Cells go a batch at a time: first through arithmetic, which the compiler turns into vector
 * instructions, and then through a short loop that touches the lattice. */
#include "core/random_batch.h"
#include "device/loop.h"
#include "models/wound/kernels.h"

/* How many items before its use a line of memory is asked for. */
enum { AHEAD = 24 };

TELA_RULE tela_draw draw_of(const tela_batch *batch, int i)
{
    return (tela_draw){
        {batch->word[0][i], batch->word[1][i], batch->word[2][i], batch->word[3][i]}};
}

TELA_RULE tela_point patch_of(const tela_batch *batch, int i)
{
    return (tela_point){(int)(batch->id_low[i] & 0xffff), (int)(batch->id_low[i] >> 16),
                        (int)batch->id_high[i]};
}

TELA_RULE void set_id(tela_batch *batch, int i, uint64_t id)
{
    batch->id_low[i] = (uint32_t)id;
    batch->id_high[i] = (uint32_t)(id >> 32);
}

/* ---- Bidding ---- */

typedef struct {
    const wound_world *world;
    tela_batch batch;
    int waiting; /* plain cells in the batch */
    uint64_t *next_bid;
    int64_t clashes;
} bidding;

static void bid_listed(bidding *work, int32_t first, int count)
{
    const wound_world *world = work->world;
    const wound_plan plan = world->plan;
    const wound_cell *cells = world->cells + first;
    wound_cell *moved = world->moved + first;
    tela_batch *batch = &work->batch;
    float jumps[TELA_BATCH];
    for (int i = 0; i < count; i++) {
        set_id(batch, i, wound_id(wound_place_of(cells[i])));
        jumps[i] = world->rules.kinds[wound_kind_of(cells[i])].jump;
    }
    tela_random_batch(world->rng, DRAW_CELL, batch, count);

    int x[TELA_BATCH], y[TELA_BATCH], z[TELA_BATCH];
    for (int i = 0; i < count; i++) {
        const tela_point to = wound_wander(&plan, patch_of(batch, i), jumps[i], draw_of(batch, i));
        x[i] = to.x, y[i] = to.y, z[i] = to.z;
    }
    for (int i = 0; i < count; i++)
        __builtin_prefetch(
            tela_sites_at(&world->bids, wound_site(&plan, (tela_point){x[i], y[i], z[i]})), 1);

    int64_t clashes = 0;
    for (int i = 0; i < count; i++) {
        if (wound_is_quiet(world, cells[i]))
            moved[i] =
                wound_step_quiet_cell(world, cells[i], (tela_point){x[i], y[i], z[i]}, &clashes);
        else
            moved[i] = wound_step_alert_cell(world, cells[i], draw_of(batch, i), &work->clashes);
    }
    work->clashes += clashes;
}

static void bid_in_tile(bidding *work, int tile, bool clots)
{
    const wound_world *world = work->world;
    const int layers = world->outlooks[tile].busy ? world->tiles.layers : 1;
    for (int layer = 0; layer < layers; layer++) wound_recruit(world, tile, layer, &work->clashes);

    const int64_t slot = world->tiles.slots[tile] - 1, rows = world->tiles.layers * TELA_TILE;
    if (slot < 0) return;
    for (int64_t row = 0; row < rows; row += 4)
        __builtin_prefetch(&world->rows[slot * rows + row]); /* for its cells */
    for (int64_t row = 0; clots && row < rows; row++)
        wound_release_from_clots(world, slot * rows + row);
}

static void bid_waiting(bidding *work)
{
    const wound_plan plan = work->world->plan;
    const tela_bids bids = work->world->bids;
    const float jump = work->world->rules.kinds[FIBROBLAST].jump;
    tela_batch *batch = &work->batch;
    const int count = work->waiting;
    tela_random_batch(work->world->rng, DRAW_CELL, batch, count);

    uint32_t flats[TELA_BATCH];
    int32_t layers[TELA_BATCH], hops[TELA_BATCH];
    for (int i = 0; i < count; i++) {
        const tela_point from = patch_of(batch, i),
                         to = wound_wander(&plan, from, jump, draw_of(batch, i));
        flats[i] = wound_flat(&plan, to);
        layers[i] = to.z;
        hops[i] = wound_hop(&plan, from, to);
    }

    uint32_t movers[TELA_BATCH];
    size_t mover_count = 0;
    TELA_UNROLL_BY_4
    for (int i = 0; i < count; i++) {
        movers[mover_count] = (uint32_t)i;
        mover_count += hops[i] != 0;
    }

    uint64_t *next = work->next_bid;
    int64_t clashes = 0;
    for (size_t n = 0; n < mover_count; n++) {
        const uint32_t i = movers[n];
        *next =
            wound_plain_bid(layers[i] * wound_layer_words(&plan) * TELA_WORD + flats[i], hops[i]);
        next += wound_bid(&plan, &bids, flats[i], layers[i], 0, &clashes);
    }
    work->next_bid = next;
    work->clashes += clashes;
    work->waiting = 0;
}

/* Writes eight ids at a time, which is enough for most pairs of words and saves mispredicting how
 * many there are. */
TELA_RULE void add_waiting(bidding *work, uint64_t id, uint64_t cells)
{
    uint32_t *low = work->batch.id_low + work->waiting, *high = work->batch.id_high + work->waiting;
    work->waiting += __builtin_popcountll(cells);
    for (; cells != 0; low += 8, high += 8) {
        for (int i = 0; i < 8; i++) high[i] = (uint32_t)(id >> 32);
        TELA_UNROLL
        for (int i = 0; i < 8; i++) {
            low[i] = (uint32_t)id + (uint32_t)__builtin_ctzll(cells | (uint64_t)1 << 63);
            cells &= cells - 1;
        }
    }
}

/* The plain cells of one layer of a block. Moves reach the next layer, so meanwhile this asks for
 * the one after that. */
static wound_bid_run bid_plain(bidding *work, const tela_span *patches, int z)
{
    const wound_world *world = work->world;
    const int words = world->plan.words;
    const tela_sites *sites =
        tela_sites_at(&world->bids, wound_site(&world->plan, (tela_point){0, patches->from[1], z}));
    const int64_t ahead =
        tela_min(2, world->plan.size[2] - 1 - z) * wound_layer_words(&world->plan);
    int64_t count = 0;
    TELA_UNROLL_BY_4
    for (int word = 0; word < tela_span_length(patches, 1) * words; word++)
        count += tela_count_bits(sites[word].held[TELA_PLAIN]);

    const int64_t start = tela_add(&world->tally->plain, count, TELA_SHARED);
    work->next_bid = world->plain_bids + start;
    for (int y = patches->from[1]; y < patches->to[1]; y++, sites += words)
        for (int word = 0; word < words; word += 2) {
            __builtin_prefetch(sites + word + ahead, 1);
            const uint64_t second = word + 1 < words ? sites[word + 1].held[TELA_PLAIN] : 0;
            add_waiting(work, wound_id((tela_point){word * TELA_WORD, y, z}),
                        second << TELA_WORD | sites[word].held[TELA_PLAIN]);
            if (work->waiting > TELA_BATCH - 2 * TELA_WORD) bid_waiting(work);
        }
    bid_waiting(work);
    return (wound_bid_run){start, work->next_bid - world->plain_bids};
}

static wound_bid_run *run_of(const wound_auction *auction, const tela_block *block, int z)
{
    return &auction->runs[z * auction->world->tiles.count[1] + block->from[0]];
}

static void bid_block(const void *job, const tela_block *block)
{
    const wound_auction *auction = job;
    const wound_world *world = auction->world;
    const tela_tiles *tiles = &world->tiles;
    const bool clots = auction->tally->patches.count[PATCHES_CLOTTED] > 0;
    bidding work = {.world = world};
    const tela_span patches = tela_block_span(block, tiles);
    for (int z = patches.from[2]; world->keeps_plain && z < patches.to[2]; z++)
        *run_of(auction, block, z) = bid_plain(&work, &patches, z);

    for (int z = block->from[1]; z < block->to[1]; z++)
        for (int y = block->from[0]; y < block->to[0]; y++) {
            const int strip = z * tiles->count[1] + y;
            for (int x = 0; x < tiles->count[0]; x++)
                bid_in_tile(&work, strip * tiles->count[0] + x, clots);
            const tela_bucket cells = world->strips[strip];
            for (int32_t done = 0; done < cells.count; done += TELA_BATCH)
                bid_listed(&work, cells.start + done, tela_min(TELA_BATCH, cells.count - done));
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

/* Contestants wait here, so that they can draw their tickets together, and so that threads seldom
 * meet at the end of the shared list. */
typedef struct {
    tela_contestant waiting[TELA_BATCH];
    int count;
} queue;

static void enter_waiting(const wound_world *world, queue *contest)
{
    if (contest->count == 0) return;
    tela_batch batch = {.id_low = {0}};
    for (int i = 0; i < contest->count; i++) {
        __builtin_prefetch(tela_chain_of(&world->bids, contest->waiting[i].site), 1);
        set_id(&batch, i, wound_bidder_id(&world->plan, &contest->waiting[i]));
    }
    tela_random_batch(world->rng, DRAW_TICKET, &batch, contest->count);
    const int32_t first =
        (int32_t)tela_add(&world->tally->contestants, contest->count, TELA_SHARED);
    for (int i = 0; i < contest->count; i++)
        tela_enter_contest(&world->bids, first + i, contest->waiting[i], batch.word[0][i]);
    contest->count = 0;
}

TELA_RULE void keep_contestant(const wound_world *world, queue *contest)
{
    if (++contest->count == TELA_BATCH) enter_waiting(world, contest);
}

TELA_RULE void settle_listed(const wound_world *world, int64_t begin, int64_t end,
                             tela_access access, queue *contest)
{
    const wound_plan plan = world->plan;
    const tela_bids bids = world->bids;
    const wound_cell *cells = world->cells, *moved = world->moved;
    for (int64_t i = begin; i < end; i++) {
        if (i + AHEAD < end)
            __builtin_prefetch(
                tela_sites_at(&bids, wound_site(&plan, wound_place_of(moved[i + AHEAD]))), 1);
        if (wound_settle_listed(&plan, &bids, cells[i], moved[i], (int32_t)i, access,
                                &contest->waiting[contest->count]))
            keep_contestant(world, contest);
    }
}

static void settle_plain(const wound_world *world, wound_bid_run run, queue *contest)
{
    const tela_bids bids = world->bids;
    const uint64_t *plain_bids = world->plain_bids;
    for (int64_t i = run.begin; i < run.end; i++) {
        if (i + 4 * AHEAD < run.end)
            __builtin_prefetch(tela_sites_at(&bids, wound_plain_target(plain_bids[i + 4 * AHEAD])),
                               1);
        if (wound_settle_plain(&bids, plain_bids[i], TELA_ALONE, &contest->waiting[contest->count]))
            keep_contestant(world, contest);
    }
}

static void settle_block(const void *job, const tela_block *block)
{
    const wound_auction *auction = job;
    const wound_world *world = auction->world;
    queue contest;
    contest.count = 0;
    const tela_span patches = tela_block_span(block, &world->tiles);
    for (int z = patches.from[2]; world->keeps_plain && z < patches.to[2]; z++)
        settle_plain(world, *run_of(auction, block, z), &contest);
    for (int z = block->from[1]; z < block->to[1]; z++) {
        /* On a CPU, buckets lie in the order of their keys. */
        const tela_bucket *strips = &world->strips[z * world->tiles.count[1]];
        const tela_bucket last = strips[block->to[0] - 1];
        settle_listed(world, strips[block->from[0]].start, last.start + last.count, TELA_ALONE,
                      &contest);
    }
    enter_waiting(world, &contest);
}

/* These are in no block's part of the list. */
static void settle_newborn(const void *job, int64_t begin, int64_t end)
{
    const wound_world *world = job;
    queue contest;
    contest.count = 0;
    settle_listed(world, world->cell_count + begin, world->cell_count + end, TELA_SHARED, &contest);
    enter_waiting(world, &contest);
}

static void judge(const void *job, int64_t begin, int64_t end)
{
    const wound_world *world = job;
    for (int64_t i = begin; i < end; i++) {
        if (i + AHEAD < end) {
            const tela_contestant *later = &world->bids.contestants[i + AHEAD];
            __builtin_prefetch(tela_chain_of(&world->bids, later->site));
            __builtin_prefetch(tela_sites_at(&world->bids, later->site), 1);
            __builtin_prefetch(tela_sites_at(&world->bids, later->origin), 1);
            __builtin_prefetch(&world->moved[tela_max(later->cell, 0)], 1);
        }
        wound_judge_contestant(world, i);
    }
}

static tela_status settle(const tela_device *device, const wound_auction *auction,
                          tela_error *error)
{
    (void)error;
    const wound_world *world = auction->world;
    tela_for_blocks(device, &auction->blocks, settle_block, auction);
    tela_parallel(device, settle_newborn, world, auction->tally->added, 2048);
    tela_parallel(device, judge, world, world->tally->contestants, 4096);
    return TELA_OK;
}

WOUND_LOOPS(TELA_CPU_KERNELS(wound_kernels))
