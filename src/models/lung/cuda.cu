/* A step of the lung model on a GPU: a thread for each T cell, and a warp for each tile. */
#include "device/loop.h"

extern "C" {
#include "models/lung/kernels.h"
}

#include "models/lung/spread_cuda.h"

/* ---- T cells ---- */

template <int DIMENSIONS, bool RULED>
static __global__ void bind_t_cells(TELA_ARGUMENT lung_world world)
{
    tela_await_turn();
    const int64_t i = tela_thread();
    if (i >= world.t_cell_count) return;
    lung_t_cell cell = world.t_cells[i];
    const bool wanders =
        lung_age_and_bind(&world, RULED, DIMENSIONS, &cell) && !world.rules.follow_gradient;
    world.t_cells[i] = cell;
    world.targets[i] = cell.site;
    if (!wanders) return;
    const tela_draw draw = tela_random(world.rng, lung_id_of(&world, cell.site), DRAW_MOVE);
    world.targets[i] = lung_wander(&world, DIMENSIONS, cell.site, draw.word[0]);
}

/* The host knows only a bound on how many have entered. */
static __device__ void judge_one(const lung_world *world, int64_t index)
{
    if (index < world->tally->contestants) lung_judge(world, index, TELA_SHARED);
}

TELA_LOOP(judge, lung_world, 0, judge_one)

/* ---- Tiles. A step is short and a launch is not free, so the T cells' moves ride along. ---- */

/* A few tiles take ten times as long as the rest, and would hold up a larger block. */
enum { CELL_BLOCK = 64, SPREAD_BLOCK = 128 };

/* The virions on the healthy cells of this thread's row. The warp reads each row together. */
static __device__ float virions_on_healthy(const float *virions, uint32_t healthy)
{
    const int lane = (int)(threadIdx.x % TELA_WARP), x = lane % QUADS * QUAD,
              first = lane / QUADS * LUNG_BAND;
    float sums[LUNG_BAND], mine = 0;
#pragma unroll
    for (int j = 0; j < LUNG_BAND; j++) {
        const uint32_t cells = __shfl_sync(TELA_WHOLE_WARP, healthy, first + j) >> x & 15;
        const quad levels = cells ? *(const quad *)(virions + (first + j) * TELA_WORD + x) : quad{};
        sums[j] = 0;
#pragma unroll
        for (int i = 0; i < QUAD; i++) sums[j] += tela_where_bits(cells >> i, levels.at[i]);
    }
#pragma unroll
    for (int j = 0; j < LUNG_BAND; j++) {
#pragma unroll
        for (int half = QUADS / 2; half > 0; half /= 2)
            sums[j] += __shfl_xor_sync(TELA_WHOLE_WARP, sums[j], half);
        if (first + j == lane) mine = sums[j];
    }
    return mine;
}

/* `cells` are those of this thread's row. The warp takes an outer row together. */
static __device__ void shed_on_rim(const lung_world *world, const lung_open_tile *tile,
                                   uint32_t cells)
{
    const int lane = (int)(threadIdx.x % TELA_WARP);
    TELA_EACH_BIT(x, cells & LUNG_ROW_ENDS) lung_shed_on_rim(world, tile, lane, (int)x);
    __syncwarp();
    cells &= ~LUNG_ROW_ENDS;
    TELA_EACH_BIT(row, __ballot_sync(TELA_WHOLE_WARP, cells != 0))
        if (__shfl_sync(TELA_WHOLE_WARP, cells, row) >> lane & 1)
            lung_shed_on_rim(world, tile, (int)row, lane);
}

/* A thread for each T cell, in whole warps, and then one for each row. */
template <bool RULED>
static __global__ void __launch_bounds__(CELL_BLOCK, RULED ? 1 : 12)
    step_cells(TELA_ARGUMENT lung_world world, int64_t bidding_warps)
{
    tela_await_turn();
    const int64_t index = tela_thread() / LUNG_ROWS - bidding_warps;
    if (index >= world.awake_count) return;
    if (index < 0) {
        if (tela_thread() >= world.t_cell_count) return;
        lung_bid(&world, tela_thread());
        const int64_t target = world.targets[tela_thread()];
        if (target != LUNG_GONE)
            *tela_chain_of(&world.bids, target) = 0; /* any that it may enter */
        return;
    }
    const int row = (int)(threadIdx.x % LUNG_ROWS);
    const lung_awake_tile awake = world.awake[index];
    const lung_open_tile tile = lung_open(&world, awake);
    const float ceiling = lung_infectivity_ceiling(&world, RULED, awake);
    const double bound = lung_exposure_bound(&world.rules, ceiling, tile.digest->total[VIRIONS]);
    const bool infected = __any_sync(TELA_WHOLE_WARP, tile.digest->infected > 0);
    if (infected && row < sizeof(lung_epithelium) / sizeof tile.cells->infected)
        tela_fetch_row(tile.cells->infected + row * LUNG_ROWS);

    lung_cell_changes changes = {};
    if (bound < LUNG_RARE_EXPOSURE) {
        lung_expose_rarely(&world, RULED, awake, ceiling, bound, 1U << row, &changes);
    } else if (__any_sync(TELA_WHOLE_WARP, tile.cells->healthy[row])) {
        const float virions =
            virions_on_healthy(tile.berth->levels[VIRIONS], tile.cells->healthy[row]);
        const tela_draw draw =
            tela_random(world.rng, lung_id_in(&world, tile.id, row * TELA_WORD), DRAW_EXPOSURE);
        const double uniform = tela_fine_unit(draw);
        if (uniform < lung_exposure_bound(&world.rules, ceiling, virions))
            lung_infect_row(&world, RULED, &tile, row, ceiling, uniform, &changes);
    }
    __syncwarp();
    if (infected) shed_on_rim(&world, &tile, lung_tend_row(&world, RULED, &tile, row, &changes));

    /* Thread n speaks for state n, so that the warp's updates travel together. */
    int mine = 0;
#pragma unroll
    for (int state = HEALTHY; state < CELL_STATES; state++) {
        const int change = tela_warp_sum((int)changes.change[state]);
        if (row == state) mine = change;
    }
    if (mine != 0) tela_add(&world.tally->cells.change[row], mine, TELA_SHARED);
}

template <int DIMENSIONS>
static __global__ void __launch_bounds__(SPREAD_BLOCK, DIMENSIONS == 2 ? 5 : 2)
    spread_tiles(TELA_ARGUMENT lung_world world)
{
    tela_await_turn();
    enum { WORDS = sizeof(lung_field_sums) / sizeof(int64_t) };
    __shared__ lung_field_sums sums;
    int64_t *words = (int64_t *)&sums;
    if (threadIdx.x < WORDS) words[threadIdx.x] = 0;
    __syncthreads();

    if (tela_thread() < world.t_cell_count) lung_settle(&world, tela_thread(), TELA_SHARED);
    /* One substance follows the other, since the code for both would not fit a cache. Every other
     * step goes backwards, and starts with the tiles that are still in one. */
    const int64_t warp = tela_thread() / TELA_WARP, tiles = world.awake_count,
                  turn = world.rng.step % 2 ? SUBSTANCES * tiles - 1 - warp : warp;
    if (turn >= 0 && turn < tiles)
        spread_tile<DIMENSIONS, VIRIONS>(&world, world.awake[turn], &sums);
    else if (turn >= tiles && turn < SUBSTANCES * tiles)
        spread_tile<DIMENSIONS, CHEMOKINE>(&world, world.awake[turn - tiles], &sums);

    __syncthreads();
    if (threadIdx.x < WORDS && words[threadIdx.x] != 0)
        tela_add((int64_t *)&world.tally->fields + threadIdx.x, words[threadIdx.x], TELA_SHARED);
}

LUNG_STEP_LOOPS

static tela_status bind(const tela_device *device, const lung_world *world, tela_error *error)
{
    const int64_t t_cells = world->t_cell_count;
    const auto plain = world->dimensions == 2 ? bind_t_cells<2, false> : bind_t_cells<3, false>;
    const auto ruled = world->dimensions == 2 ? bind_t_cells<2, true> : bind_t_cells<3, true>;
    const auto bind_all = world->added ? ruled : plain;
    TELA_LAUNCH(device, bind_all, t_cells, *world);
    return world->rules.follow_gradient ? climb(device, world, t_cells, error) : TELA_OK;
}

static tela_status tend(const tela_device *device, const lung_world *world, tela_error *error)
{
    const int64_t bidding_warps = ((int64_t)world->t_cell_count + TELA_WARP - 1) / TELA_WARP;
    const auto tend_all = world->added ? step_cells<true> : step_cells<false>;
    TELA_LAUNCH_IN(CELL_BLOCK, device, tend_all, (bidding_warps + world->awake_count) * TELA_WARP,
                   *world, bidding_warps);
    return TELA_OK;
}

static tela_status spread(const tela_device *device, const lung_world *world, tela_error *error)
{
    const int64_t tiles = world->awake_count, t_cells = world->t_cell_count;
    const int64_t threads = max(t_cells, tiles * SUBSTANCES * TELA_WARP);
    if (world->dimensions == 2)
        TELA_LAUNCH_IN(SPREAD_BLOCK, device, spread_tiles<2>, threads, *world);
    else
        TELA_LAUNCH_IN(SPREAD_BLOCK, device, spread_tiles<3>, threads, *world);
    return judge(device, world, t_cells, error);
}

LUNG_LOOPS(lung_kernels_cuda)
