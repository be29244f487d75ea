/* Bidding and settling on a GPU: a thread for each cell, and atomics where they meet. */
#include "device/loop.h"
#include "space/chemicals_cuda.h"

extern "C" {
#include "models/wound/kernels.h"
}

/* The sites are somewhat larger than the cache. So the loops over them go to and fro, and each
 * starts with what the last has left there. */
static __device__ int64_t block_from_the_end(void)
{
    return gridDim.x - 1 - blockIdx.x;
}

/* ---- Bidding ---- */

/* A word holds from none to 32 plain cells, so a block first lists those of all its words, and then
 * shares them out evenly. */
static __global__ void bid_plain(TELA_ARGUMENT wound_world world)
{
    tela_await_turn();
    __shared__ uint16_t cells[TELA_BLOCK * TELA_WORD]; /* as 32 thread + bit */
    __shared__ tela_point starts[TELA_BLOCK];
    enum { AT_ONCE = 4 * TELA_BLOCK };
    __shared__ tela_queue<uint64_t, AT_ONCE> bids;
    __shared__ int count;
    if (threadIdx.x == 0) count = 0;
    __syncthreads();
    const int64_t word = block_from_the_end() * TELA_BLOCK + threadIdx.x;
    const uint32_t held =
        word < wound_word_count(&world.plan) ? world.bids.sites[word].held[TELA_PLAIN] : 0;
    if (held != 0) starts[threadIdx.x] = wound_word_start(&world.plan, word);
    if (held != 0 && wound_owns(&world, starts[threadIdx.x])) {
        int place = atomicAdd(&count, tela_count_bits(held));
        TELA_EACH_BIT(n, held) cells[place++] = (uint16_t)(threadIdx.x * TELA_WORD + n);
    }
    __syncthreads();

    int64_t clashes = 0;
    for (int done = 0; done < count; done += AT_ONCE) {
        bids.open();
        for (int i = done + threadIdx.x; i < min(count, done + AT_ONCE); i += TELA_BLOCK) {
            const wound_plan *plan = &world.plan;
            const tela_point from = wound_along(starts[cells[i] / TELA_WORD], cells[i] % TELA_WORD);
            const tela_point to = wound_plain_aim(&world, from);
            const int32_t hop = wound_hop(plan, from, to);
            const wound_target target = wound_target_at(plan, to);
            if (hop != 0 && wound_bid(plan, &world.bids, target, 0, &clashes))
                bids.note(wound_plain_bid(target.word, wound_plain_step(target, hop)));
        }
        bids.close(&world.tally->plain_bids);
        for (int i = threadIdx.x; i < bids.count; i += TELA_BLOCK)
            world.plain_bids[bids.first + i] = bids.items[i];
    }
    tela_contribute(&world.tally->clashes, clashes);
}

/* An alert cell needs several times the registers of a quiet one, and an active one far more time.
 * So this only notes those in `keys`, from either end, and they then fill whole warps. */
static __global__ void bid_quiet(TELA_ARGUMENT wound_world world, bool inner)
{
    tela_await_turn();
    const int64_t i = tela_thread();
    int64_t clashes = 0;
    const wound_cell cell = world.cells[i < world.cell_count ? i : 0];
    const tela_point here = wound_place_of(cell);
    const bool bids = i < world.cell_count && tela_span_holds(&world.inner, here) == inner,
               is_alert = bids && !wound_is_quiet(&world, cell, tela_tile_of(&world.tiles, here));
    if (bids && !is_alert) {
        const tela_point to =
            wound_wander(&world.plan, here, world.rules.kinds[wound_breed_of(cell)].jump,
                         tela_random(world.rng, wound_id(here), DRAW_CELL));
        world.moved[i] = wound_step_quiet_cell(&world.plan, &world.bids, cell,
                                               wound_target_at(&world.plan, to), &clashes);
    }
    tela_contribute(&world.tally->clashes, clashes);
    if (!__syncthreads_or(is_alert)) return;
    __shared__ tela_queue<int32_t, TELA_BLOCK> alert;
    for (int active = 0; active < 2; active++) {
        alert.open();
        if (is_alert && wound_is_active(cell) == active) alert.note((int32_t)i);
        alert.close(&world.tally->alert[inner][active]);
        if (threadIdx.x >= alert.count) continue;
        const int64_t place = alert.first + threadIdx.x;
        world.keys[active ? world.cell_count - 1 - place : place] = alert.items[threadIdx.x];
    }
}

enum { ALERT_BLOCK = 128, ALERT_THREADS = 4096 * ALERT_BLOCK };

/* The active come first, since they take longest. */
template <bool BY_RULE>
static __global__ void __launch_bounds__(ALERT_BLOCK, 4)
    bid_alert(TELA_ARGUMENT wound_world world, bool inner)
{
    tela_await_turn();
    const int64_t active = world.tally->alert[inner][true],
                  count = active + world.tally->alert[inner][false];
    int64_t clashes = 0;
    for (int64_t n = tela_thread(); n - threadIdx.x % TELA_WARP < count; n += ALERT_THREADS) {
        tela_lanes secreted = tela_lanes_of(0);
        tela_point here = {0, 0, 0};
        if (n < count) {
            const int32_t i = world.keys[n < active ? world.cell_count - 1 - n : n - active];
            const wound_cell cell = world.cells[i];
            tela_ruled_cell ruled;
            here = wound_place_of(cell);
            world.moved[i] =
                wound_step_cell(&world, cell, tela_random(world.rng, wound_id(here), DRAW_CELL),
                                &secreted, &clashes, BY_RULE ? &ruled : TELA_UNRULED);
        }
        tela_secrete_together<ALERT_BLOCK>(&world.chemicals, n < active, here, secreted);
    }
    tela_contribute(&world.tally->clashes, clashes);
}

/* Layer by layer, so that the tiles which use only their first fill whole warps. */
template <bool BY_RULE> static __global__ void recruit(TELA_ARGUMENT wound_world world, bool inner)
{
    tela_await_turn();
    const int64_t tiles = tela_tile_count(&world.tiles), layer = tela_thread() / tiles;
    const int tile = (int)(tela_thread() - layer * tiles);
    int64_t clashes = 0;
    if (layer < world.tiles.layers && (layer == 0 || world.outlooks[tile].busy) &&
        tela_span_holds(&world.inner, tela_tile_corner(&world.tiles, tile)) == inner) {
        if (BY_RULE)
            wound_recruit_by_rule(&world, tile, (int)layer, &clashes);
        else
            wound_recruit(&world, tile, (int)layer, &clashes, TELA_UNRULED);
    }
    tela_contribute(&world.tally->clashes, clashes);
}

TELA_LOOP(release_from_clots, wound_world, 0, wound_release_from_clots)
TELA_LOOP(release_by_rule, wound_world, 0, wound_release_by_rule)

static tela_status bid(const tela_device *device, const wound_auction *auction, tela_error *error)
{
    const wound_world *world = auction->world;
    const bool inner = auction->inner;
    const auto bid_all_alert = world->ruling.code ? bid_alert<true> : bid_alert<false>;
    TELA_LAUNCH(device, bid_quiet, world->cell_count, *world, inner);
    TELA_LAUNCH_IN(ALERT_BLOCK, device, bid_all_alert, tela_min(world->cell_count, ALERT_THREADS),
                   *world, inner);
    const int64_t layers = tela_tile_count(&world->tiles) * world->tiles.layers;
    if (world->rules.ruled_recruits) {
        TELA_LAUNCH(device, recruit<true>, layers, *world, inner);
    } else {
        TELA_LAUNCH(device, recruit<false>, layers, *world, inner);
    }
    if (!inner) return TELA_OK;
    if (world->keeps_plain) TELA_LAUNCH(device, bid_plain, wound_word_count(&world->plan), *world);
    if (!auction->clots) return TELA_OK;
    return (world->rules.ruled_clots ? release_by_rule : release_from_clots)(
        device, world, wound_row_count(world, auction->tally), error);
}

/* ---- Settling ---- */

/* Atomics are what bounds this, so a plain cell only leaves its site. Returns whether it must enter
 * a contest instead. */
static __device__ bool leave_plain(const tela_bids *bids, uint64_t bid)
{
    if (tela_site_contested(bids, wound_plain_target(bid), TELA_SHARED)) return true;
    tela_flip_site(bids, wound_plain_origin(bid), TELA_PLAIN, TELA_SHARED);
    return false;
}

/* Once listed cells have settled, any site that only one cell wants is a plain one's. */
static __device__ void land_plain_in(const wound_world *world, int64_t index)
{
    tela_sites word = world->bids.sites[index];
    const uint32_t won = word.wanted & ~word.contested;
    word.held[TELA_PLAIN] |= won;
    word.wanted ^= won;
    if (won != 0) world->bids.sites[index] = word;
}

TELA_LOOP(land_plain, wound_world, 0, land_plain_in)

enum { BIDS_EACH = 4 }; /* bids that a thread settles */

template <tela_holder HOLDER>
static __global__ void settle_bids(TELA_ARGUMENT wound_world world, int64_t count)
{
    tela_await_turn();
    __shared__ tela_queue<uint16_t, BIDS_EACH * TELA_BLOCK> contested;
    const int64_t first = block_from_the_end() * (BIDS_EACH * TELA_BLOCK);
    contested.open();
#pragma unroll
    for (int turn = 0; turn < BIDS_EACH; turn++) {
        const int n = turn * TELA_BLOCK + threadIdx.x;
        const int64_t i = first + n;
        if (i < count &&
            (HOLDER == TELA_PLAIN ? leave_plain(&world.bids, world.plain_bids[i])
                                  : wound_settle_listed(&world.plan, &world.bids, world.cells[i],
                                                        world.moved[i], TELA_SHARED)))
            contested.note((uint16_t)n);
    }
    contested.close(&world.tally->contestants);
    for (int n = threadIdx.x; n < contested.count; n += TELA_BLOCK) {
        const int64_t i = first + contested.items[n];
        const tela_contestant contestant = HOLDER == TELA_PLAIN
                                               ? wound_plain_contestant(world.plain_bids[i])
                                               : wound_listed_contestant(&world, i);
        const tela_draw draw =
            tela_random(world.rng, wound_bidder_id(&world.plan, &contestant), DRAW_TICKET);
        tela_enter_contest(&world.bids, (int32_t)(contested.first + n), contestant, draw.word[0]);
    }
}

/* The host knows only a bound on how many have entered. */
static __global__ void judge(TELA_ARGUMENT wound_world world)
{
    tela_await_turn();
    if (tela_thread() < world.tally->contestants) wound_judge_contestant(&world, tela_thread());
}

static tela_status settle(const tela_device *device, const wound_auction *auction,
                          tela_error *error)
{
    const wound_world *world = auction->world;
    const int64_t plain = auction->tally->plain_bids,
                  listed = world->cell_count + auction->tally->added;
    TELA_LAUNCH(device, settle_bids<TELA_PLAIN>, (plain + BIDS_EACH - 1) / BIDS_EACH, *world,
                plain);
    TELA_LAUNCH(device, settle_bids<TELA_LISTED>, (listed + BIDS_EACH - 1) / BIDS_EACH, *world,
                listed);
    if (plain > 0) TELA_TRY(land_plain(device, world, wound_word_count(&world->plan), error));
    TELA_LAUNCH(device, judge, 2 * auction->tally->clashes, *world);
    return TELA_OK;
}

WOUND_LOOPS(wound_kernels_cuda)
