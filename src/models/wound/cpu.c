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

    uint64_t *next_bid;
    int64_t clashes;
} bidding;

TELA_RULE wound_cell step_cell(bidding *work, wound_cell cell, tela_draw draw,
                               tela_ruled_cell *ruled)
{
    tela_lanes secreted = tela_lanes_of(0);
    const wound_cell next =
        wound_step_cell(work->world, cell, draw, &secreted, &work->clashes, ruled);
    if (wound_is_active(cell))
        tela_secrete(&work->world->chemicals, wound_place_of(cell), 1, secreted);
    return next;
}

/* Whatever may meet a rule is compiled twice, so that a run with none pays nothing for them. */
TELA_RARE_RULE wound_cell step_alert_cell(bidding *work, wound_cell cell, tela_draw draw)
{
    return step_cell(work, cell, draw, TELA_UNRULED);
}

TELA_RARE_RULE wound_cell step_ruled_cell(bidding *work, wound_cell cell, tela_draw draw)
{
    tela_ruled_cell ruled;
    return step_cell(work, cell, draw, &ruled);
}

static void bid_alert(bidding *work, int32_t first, const int *alert, int count)
{
    const wound_world *world = work->world;
    for (int n = 0; n < count; n++) {
        const wound_cell later = world->cells[first + alert[tela_min(n + 3, count - 1)]];
        const int64_t stored = wound_is_active_fibroblast(later)
                                   ? tela_stored_at(&world->tiles, wound_place_of(later))
                                   : -1;
        if (stored >= 0) __builtin_prefetch(wound_amount_at(world, stored, HYALURONAN));
        const int i = alert[n];
        world->moved[first + i] = (world->ruling.code ? step_ruled_cell : step_alert_cell)(
            work, world->cells[first + i], draw_of(&work->batch, i));
    }
}

static void bid_listed(bidding *work, int32_t first, int count)
{
    const wound_world *world = work->world;
    const wound_plan plan = world->plan;
    const tela_bids bids = world->bids;
    const wound_cell *cells = world->cells + first;
    tela_batch *batch = &work->batch;
    float jumps[TELA_BATCH];
    for (int i = 0; i < count; i++) {
        tela_read_on(&cells[i]);
        batch->id_low[i] = cells[i].xy;
        batch->id_high[i] = cells[i].z;
        jumps[i] = world->rules.kinds[wound_breed_of(cells[i])].jump;
    }
    tela_random_batch(world->rng, DRAW_CELL, batch, count);

    uint32_t words[TELA_BATCH], flats[TELA_BATCH], xy[TELA_BATCH], z[TELA_BATCH];
    int tiles[TELA_BATCH];
    for (int i = 0; i < count; i++) {
        const wound_target to = wound_target_at(
            &plan, wound_wander(&plan, patch_of(batch, i), jumps[i], draw_of(batch, i)));
        words[i] = to.word, flats[i] = to.flat, xy[i] = to.xy, z[i] = to.z;
        tiles[i] = tela_tile_of(&world->tiles, patch_of(batch, i));
    }

    int alert[TELA_BATCH], alert_count = 0;
    int64_t clashes = 0;
    wound_cell *moved = world->moved + first;
    for (int i = 0; i < tela_min(count, AHEAD); i++) __builtin_prefetch(&bids.sites[words[i]], 1);
    for (int i = 0; i < count; i++) {
        if (i + AHEAD < count) __builtin_prefetch(&bids.sites[words[i + AHEAD]], 1);
        tela_read_on(&moved[i]);
        if (wound_is_quiet(world, cells[i], tiles[i]))
            moved[i] = wound_step_quiet_cell(
                &plan, &bids, cells[i], (wound_target){words[i], flats[i], xy[i], z[i]}, &clashes);
        else
            alert[alert_count++] = i;
    }
    work->clashes += clashes;
    bid_alert(work, first, alert, alert_count);
}

static void bid_in_tile(bidding *work, int tile, bool clots)
{
    const wound_world *world = work->world;
    const int layers = world->outlooks[tile].busy ? world->tiles.layers : 1;
    for (int layer = 0; layer < layers; layer++) {
        if (world->rules.ruled_recruits)
            wound_recruit_by_rule(world, tile, layer, &work->clashes);
        else
            wound_recruit(world, tile, layer, &work->clashes, TELA_UNRULED);
    }

    const int64_t slot = world->tiles.slots[tile] - 1, rows = world->tiles.layers * TELA_TILE;
    if (slot < 0) return;
    for (int64_t row = 0; row < rows; row += 4)
        __builtin_prefetch(&world->rows[slot * rows + row]); /* for its cells */
    for (int64_t row = 0; clots && row < rows; row++) {
        if (world->rules.ruled_clots)
            wound_release_by_rule(world, slot * rows + row);
        else
            wound_release_from_clots(world, slot * rows + row);
    }
}

/* The ids are in the batch, all of one layer. */
static void bid_plain_batch(bidding *work, int count)
{
    const wound_plan plan = work->world->plan;
    const tela_bids bids = work->world->bids;
    const float jump = work->world->rules.kinds[FIBROBLAST].jump;
    tela_batch *batch = &work->batch;

    tela_random_batch(work->world->rng, DRAW_CELL, batch, count);

    uint32_t words[TELA_BATCH], flats[TELA_BATCH], steps[TELA_BATCH], moves[TELA_BATCH];
    const int layer = (int)batch->id_high[0];
    for (int i = 0; i < count; i++) {
        const tela_point from = {patch_of(batch, i).x, patch_of(batch, i).y, layer};
        const tela_point to = wound_wander(&plan, from, jump, draw_of(batch, i));
        const wound_target target = wound_target_at(&plan, to);
        const int32_t hop = wound_hop(&plan, from, to);
        words[i] = target.word, flats[i] = target.flat;
        steps[i] = wound_plain_step(target, hop);
        moves[i] = hop != 0;
    }

    uint32_t movers[TELA_BATCH], mover_count = 0;
    TELA_UNROLL_BY_4
    for (int i = 0; i < count; i++) {
        movers[mover_count] = (uint32_t)i;
        mover_count += moves[i];
    }

    uint64_t *next = work->next_bid;
    int64_t clashes = 0;
    for (uint32_t n = 0; n < mover_count; n++) {
        const uint32_t i = movers[n];
        tela_read_on(next);
        *next = wound_plain_bid(words[i], steps[i]);
        next += wound_bid(&plan, &bids, (wound_target){words[i], flats[i]}, 0, &clashes);
    }
    work->next_bid = next;
    work->clashes += clashes;
}

/* Writes eight ids at a time, which is enough for most pairs of words and saves mispredicting how
 * many there are. They are volatile so that the compiler does not gather them in a vector first. */
TELA_RULE int add_ids(volatile uint32_t *ids, uint32_t first, uint64_t cells)
{
    const int count = __builtin_popcountll(cells);
    do {
        TELA_UNROLL
        for (int i = 0; i < 8; i++) {
#ifdef __BMI__
            *ids++ = first + (uint32_t)_tzcnt_u64(cells);
#else
            *ids++ = first + (uint32_t)__builtin_ctzll(cells | (uint64_t)1 << 63);
#endif
            cells &= cells - 1;
        }
    } while (cells != 0);
    return count;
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
        tela_min(2, world->plan.window.to[2] - 1 - z) * wound_layer_words(&world->plan);
    int64_t count = 0;
    TELA_UNROLL_BY_4
    for (int word = 0; word < tela_span_length(patches, 1) * words; word++)
        count += tela_count_bits(sites[word].held[TELA_PLAIN]);

    const int64_t start = tela_add(&world->tally->plain_bids, count, TELA_SHARED);
    work->next_bid = world->plain_bids + start;
    for (int i = 0; i < TELA_BATCH; i++) work->batch.id_high[i] = (uint32_t)z;
    int waiting = 0;
    for (int y = patches->from[1]; y < patches->to[1]; y++, sites += words)
        for (int word = 0; word < words; word += 2) {
            __builtin_prefetch(sites + word + ahead, 1);
            const uint64_t second = word + 1 < words ? sites[word + 1].held[TELA_PLAIN] : 0;
            const uint32_t first = (uint32_t)wound_id((tela_point){word * TELA_WORD, y, 0});
            waiting += add_ids(work->batch.id_low + waiting, first,
                               second << TELA_WORD | sites[word].held[TELA_PLAIN]);
            if (waiting <= TELA_BATCH - 2 * TELA_WORD) continue;
            bid_plain_batch(work, waiting);
            waiting = 0;
        }
    bid_plain_batch(work, waiting);
    return (wound_bid_run){start, work->next_bid - world->plain_bids};
}

static wound_bid_run *run_of(const wound_auction *auction, const tela_block *block, int z)
{
    const tela_tiles *tiles = &auction->world->tiles;
    return &auction->runs[(z - tiles->box.from[2]) * tiles->count[1] + block->from[0]];
}

static void bid_block(const void *job, const tela_block *block)
{
    const wound_auction *auction = job;
    const wound_world *world = auction->world;
    const tela_tiles *tiles = &world->tiles;
    const tela_span patches = tela_block_span(block, tiles);
    if (tela_span_covers(world->inner, patches) != auction->inner) return;
    bidding work = {.world = world};
    for (int z = patches.from[2]; world->keeps_plain && z < patches.to[2]; z++)
        *run_of(auction, block, z) = bid_plain(&work, &patches, z);

    for (int z = block->from[1]; z < block->to[1]; z++)
        for (int y = block->from[0]; y < block->to[0]; y++) {
            const int strip = z * tiles->count[1] + y;
            for (int x = 0; x < tiles->count[0]; x++)
                bid_in_tile(&work, strip * tiles->count[0] + x, auction->clots);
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
    uint64_t waiting[TELA_BATCH]; /* plain bids, or places in the list */
    tela_holder holder;
} queue;

/* Returns how many are left waiting. */
static int enter_waiting(const wound_world *world, const queue *contest, int count)
{
    if (count == 0) return 0;
    tela_contestant contestants[TELA_BATCH];
    tela_batch batch = {.id_low = {0}};
    for (int i = 0; i < count; i++) {
        const uint64_t entry = contest->waiting[i];
        contestants[i] = contest->holder == TELA_PLAIN
                             ? wound_plain_contestant(entry)
                             : wound_listed_contestant(world, (int64_t)entry);
        __builtin_prefetch(tela_chain_of(&world->bids, contestants[i].site), 1);
        set_id(&batch, i, wound_bidder_id(&world->plan, &contestants[i]));
    }
    const int32_t first = (int32_t)tela_add(&world->tally->contestants, count, TELA_SHARED);
    for (int i = 0; i < count; i += 2) __builtin_prefetch(&world->bids.contestants[first + i], 1);
    tela_random_batch(world->rng, DRAW_TICKET, &batch, count);
    for (int i = 0; i < count; i++)
        tela_enter_contest(&world->bids, first + i, contestants[i], batch.word[0][i]);
    return 0;
}

TELA_RULE void settle_listed(const wound_world *world, int64_t begin, int64_t end,
                             tela_access access)
{
    const wound_plan plan = world->plan;
    const tela_bids bids = world->bids;
    const wound_cell *cells = world->cells, *moved = world->moved;
    queue contest = {.holder = TELA_LISTED};
    int count = 0;
    for (int64_t i = begin; i < end; i++) {
        tela_read_on(&cells[i]);
        tela_read_on(&moved[i]);
        if (i + AHEAD < end)
            __builtin_prefetch(
                tela_sites_at(&bids, wound_site(&plan, wound_place_of(moved[i + AHEAD]))), 1);
        contest.waiting[count] = (uint64_t)i;
        count += wound_settle_listed(&plan, &bids, cells[i], moved[i], access);
        if (count == TELA_BATCH) count = enter_waiting(world, &contest, count);
    }
    enter_waiting(world, &contest, count);
}

static void settle_plain(const wound_auction *auction, const tela_block *block)
{
    const wound_world *world = auction->world;
    const tela_bids bids = world->bids;
    const tela_span patches = tela_block_span(block, &world->tiles);
    queue contest = {.holder = TELA_PLAIN};
    int count = 0;
    for (int z = patches.from[2]; z < patches.to[2]; z++) {
        const wound_bid_run run = *run_of(auction, block, z);
        const uint64_t *end = world->plain_bids + run.end;
        const int64_t ahead =
            tela_min(2, world->plan.window.to[2] - 1 - z) * (int64_t)world->plan.layer_sites;
        for (const uint64_t *bid = world->plain_bids + run.begin; bid < end; bid++) {
            tela_read_on(bid);
            __builtin_prefetch(tela_sites_at(&bids, wound_plain_origin(*bid) + ahead), 1);
            contest.waiting[count] = *bid;
            count += wound_settle_plain(&bids, *bid);
            if (count == TELA_BATCH) count = enter_waiting(world, &contest, count);
        }
    }
    enter_waiting(world, &contest, count);
}

static void settle_block(const void *job, const tela_block *block)
{
    const wound_auction *auction = job;
    const wound_world *world = auction->world;
    if (world->keeps_plain) settle_plain(auction, block);
    for (int z = block->from[1]; z < block->to[1]; z++) {
        const tela_bucket *strips = &world->strips[z * world->tiles.count[1]];
        const tela_bucket last = strips[block->to[0] - 1];
        settle_listed(world, strips[block->from[0]].start, last.start + last.count, TELA_ALONE);
    }
}

/* These are in no block's part of the list. */
static void settle_hopefuls(const void *job, int64_t begin, int64_t end)
{
    const wound_world *world = job;
    settle_listed(world, world->cell_count + begin, world->cell_count + end, TELA_SHARED);
}

/* A chain is mostly two long, and each link is asked for once the one before has come. */
static void fetch_rivals(const tela_bids *bids, int64_t index)
{
    const tela_contestant *all = bids->contestants;
    const int32_t first = *tela_chain_of(bids, all[index + AHEAD / 2].site),
                  second = all[*tela_chain_of(bids, all[index + AHEAD / 4].site) - 1].next;
    __builtin_prefetch(&all[first - 1]);
    __builtin_prefetch(&all[tela_max(second - 1, 0)]);
}

static void judge(const void *job, int64_t begin, int64_t end)
{
    const wound_world *world = job;
    for (int64_t i = begin; i < end; i++) {
        tela_read_on(&world->bids.contestants[i]);
        if (i + AHEAD < end) {
            const tela_contestant *later = &world->bids.contestants[i + AHEAD];
            __builtin_prefetch(tela_chain_of(&world->bids, later->site));
            __builtin_prefetch(tela_sites_at(&world->bids, later->site), 1);
            __builtin_prefetch(tela_sites_at(&world->bids, later->origin), 1);
            __builtin_prefetch(&world->moved[tela_max(later->cell, 0)], 1);
        }
        if (i + AHEAD / 2 < end) fetch_rivals(&world->bids, i);
        wound_judge_contestant(world, i);
    }
}

static tela_status settle(const tela_device *device, const wound_auction *auction,
                          tela_error *error)
{
    (void)error;
    const wound_world *world = auction->world;
    tela_for_blocks(device, &auction->blocks, settle_block, auction);
    tela_parallel(device, settle_hopefuls, world, auction->tally->added, 2048);
    tela_parallel(device, judge, world, world->tally->contestants, 4096);
    return TELA_OK;
}

WOUND_LOOPS(TELA_CPU_KERNELS(wound_kernels))
