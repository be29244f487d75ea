/* A step of the lung model on a GPU: a thread for each T cell, and a warp for each tile. */
#include "device/loop.h"

extern "C" {
#include "models/lung/kernels.h"
}

/* ---- T cells ---- */

template <int DIMENSIONS> static __global__ void bind_t_cells(TELA_ARGUMENT lung_world world)
{
    const int64_t i = tela_thread();
    if (i >= world.t_cell_count) return;
    lung_t_cell cell = world.t_cells[i];
    const bool wanders =
        lung_age_and_bind(&world, DIMENSIONS, &cell) && !world.rules.follow_gradient;
    world.t_cells[i] = cell;
    world.targets[i] = cell.site;
    if (!wanders) return;
    const tela_draw draw = tela_random(world.rng, lung_id_of(&world, cell.site), DRAW_MOVE);
    world.targets[i] = lung_wander(&world, DIMENSIONS, cell.site, draw.word[0]);
}

static __device__ void settle_one(const lung_world *world, int64_t index)
{
    lung_settle(world, index, TELA_SHARED);
}

/* The host knows only a bound on how many have entered. */
static __device__ void judge_one(const lung_world *world, int64_t index)
{
    if (index < world->tally->contestants) lung_judge(world, index, TELA_SHARED);
}

TELA_LOOP(bid, lung_world, 0, lung_bid)
TELA_LOOP(settle, lung_world, 0, settle_one)
TELA_LOOP(judge, lung_world, 0, judge_one)

/* ---- Epithelial cells: a thread for each row ---- */

static __global__ void step_cells(TELA_ARGUMENT lung_world world)
{
    const int64_t index = tela_thread() / LUNG_ROWS;
    if (index >= world.awake_count) return;
    const int row = (int)(threadIdx.x % LUNG_ROWS);
    const lung_awake_tile awake = world.awake[index];
    const lung_open_tile tile = lung_open(&world, awake);
    const double bound = lung_exposure_bound(&world.rules, tile.digest->total[VIRIONS]);
    lung_cell_changes changes = {};
    if (bound < LUNG_RARE_EXPOSURE) {
        lung_expose_rarely(&world, awake, bound, 1U << row, &changes);
    } else if (tile.cells->healthy[row] != 0) {
        const tela_draw draw =
            tela_random(world.rng, lung_id_in(&world, tile.id, row * TELA_WORD), DRAW_EXPOSURE);
        lung_expose_row(&world, &tile, row, tela_fine_unit(draw), &changes);
    }
    lung_tend_row(&world, &tile, row, &changes);

    /* Thread n speaks for state n, so that the warp's updates travel together. */
    int mine = 0;
#pragma unroll
    for (int state = HEALTHY; state < CELL_STATES; state++) {
        int change = (int)changes.change[state];
        for (int gap = TELA_WARP / 2; gap > 0; gap /= 2)
            change += __shfl_xor_sync(TELA_WHOLE_WARP, change, gap);
        if (row == state) mine = change;
    }
    if (mine != 0) tela_add(&world.tally->cells.change[row], mine, TELA_SHARED);
}

/* ---- Fields: a thread for each column, which it holds in registers ---- */

template <int DIMENSIONS> struct padded {
    static constexpr int length = DIMENSIONS == 2 ? 32 : 8, layers = DIMENSIONS == 2 ? 1 : 6;
    static constexpr int lowest = DIMENSIONS == 2 ? 0 : -1;
    float across[layers][length + 2]; /* each voxel plus its two neighbours along x */
    float own[LUNG_ROWS];
};

/* Thread n holds the rim of the neighbour in direction n. Returns whether anything is above zero.
 */
template <int DIMENSIONS, int SUBSTANCE>
static __device__ bool load_column(lung_substance rule, const float *levels, const float *rims,
                                   padded<DIMENSIONS> *pad)
{
    const int x = (int)(threadIdx.x % TELA_WARP), side = x == 0 ? -1 : 1;
    const bool at_end = x == 0 || x == TELA_WARP - 1;
    float any = 0;
#pragma unroll
    for (int layer = 0; layer < pad->layers; layer++) {
#pragma unroll
        for (int y = -1; y <= pad->length; y++) {
            const tela_point place = {0, y, layer + pad->lowest};
            const int way = lung_direction_of(DIMENSIONS, place),
                      row = lung_voxel_at(DIMENSIONS, place) / TELA_WORD;
            const float *from = way == LUNG_HERE ? levels + row * TELA_WORD
                                                 : (const float *)__shfl_sync(TELA_WHOLE_WARP,
                                                                              (uint64_t)rims, way) +
                                                       lung_rim_row(DIMENSIONS, row);
            const float *beside =
                (const float *)__shfl_sync(TELA_WHOLE_WARP, (uint64_t)rims, way + side) +
                (x == 0 ? RIM_EAST : RIM_WEST);
            const float level =
                lung_decayed(rule, SUBSTANCE, way != LUNG_HERE || levels ? from[x] : 0);
            const float beyond = lung_decayed(rule, SUBSTANCE, at_end ? beside[row] : 0);
            const float west = __shfl_up_sync(TELA_WHOLE_WARP, level, 1),
                        east = __shfl_down_sync(TELA_WHOLE_WARP, level, 1);
            pad->across[layer][y + 1] =
                ((x == 0 ? beyond : west) + level) + (x == TELA_WARP - 1 ? beyond : east);
            if (way == LUNG_HERE) pad->own[row] = level;
            any += pad->across[layer][y + 1];
        }
    }
    return __any_sync(TELA_WHOLE_WARP, any > 0);
}

template <int DIMENSIONS> static __device__ float block_sum(const padded<DIMENSIONS> &pad, int row)
{
    const tela_point place = lung_place_of(DIMENSIONS, row * TELA_WORD);
    float sum = 0;
#pragma unroll
    for (int k = 0; k < (DIMENSIONS == 2 ? 1 : 3); k++) {
        const float *line = pad.across[place.z + k] + place.y;
        const float plane = (line[0] + line[1]) + line[2];
        sum = k == 0 ? plane : sum + plane;
    }
    return sum;
}

/* Returns the tile's total. */
template <int DIMENSIONS, int SUBSTANCE>
static __device__ float spread_tile(const lung_world *world, lung_awake_tile awake, int *signalled)
{
    const int x = (int)(threadIdx.x % TELA_WARP);
    const lung_substance rule = world->rules.substances[SUBSTANCE];
    const lung_tile *tile = &world->tiles[awake.slot];
    lung_berth *berth = lung_berth_at(world, DIMENSIONS, awake.berth);
    lung_berth *neighbour = lung_berth_at(world, DIMENSIONS, tile->berths[x % LUNG_DIRECTIONS]);
    float *levels = berth->levels[SUBSTANCE],
          *rim = lung_rim(berth, DIMENSIONS, SUBSTANCE, world->rng.step + 1);
    const lung_digest digest = world->digests[awake.berth];
    const bool holds = lung_holds_any(&digest, SUBSTANCE);
    const float across =
        lung_share_across(rule, lung_block_width(tile->corner.x + x, world->size[0]));
    const float along = lung_share_along(world, DIMENSIONS, tile->corner, x);
    const uint32_t sick = SUBSTANCE == CHEMOKINE ? world->epithelia[awake.slot].sick[x] : 0;

    padded<DIMENSIONS> pad;
    const bool any = load_column<DIMENSIONS, SUBSTANCE>(
        rule, holds ? levels : NULL, lung_rim(neighbour, DIMENSIONS, SUBSTANCE, world->rng.step),
        &pad);
    float total = 0;
    uint32_t faces = 0;
    if (any || holds || digest.faces[SUBSTANCE]) {
#pragma unroll
        for (int row = 0; row < LUNG_ROWS; row++) {
            const float level =
                lung_diffused(rule, pad.own[row], across * __shfl_sync(TELA_WHOLE_WARP, along, row),
                              block_sum(pad, row));
            levels[row * TELA_WORD + x] = level;
            total += level;
            if (x == 0 || x == TELA_WARP - 1) rim[(x == 0 ? RIM_WEST : RIM_EAST) + row] = level;
            if (SUBSTANCE == CHEMOKINE)
                *signalled += (level > 0) & (~__shfl_sync(TELA_WHOLE_WARP, sick, row) >> x);
            if (lung_rim_row(DIMENSIONS, row) < 0) continue;
            rim[lung_rim_row(DIMENSIONS, row) + x] = level;
            if (__any_sync(TELA_WHOLE_WARP, level > 0)) faces |= lung_faces_of_row(DIMENSIONS, row);
        }
    }
    const uint32_t columns = __ballot_sync(TELA_WHOLE_WARP, total > 0);
    faces |= (columns & 1) * FACE_WEST | (columns >> (TELA_WARP - 1)) * FACE_EAST;
    for (int half = TELA_WARP / 2; half > 0; half /= 2)
        total += __shfl_xor_sync(TELA_WHOLE_WARP, total, half);
    if (x == 0) lung_finish_spread(world, awake, SUBSTANCE, total, faces);
    return total;
}

/* Two warps share a tile, one for each substance. */
template <int DIMENSIONS>
static __global__ void __launch_bounds__(TELA_BLOCK, DIMENSIONS == 2 ? 2 : 1)
    spread(TELA_ARGUMENT lung_world world)
{
    enum { WORDS = sizeof(lung_field_sums) / sizeof(int64_t) };
    __shared__ lung_field_sums sums;
    int64_t *words = (int64_t *)&sums;
    if (threadIdx.x < WORDS) words[threadIdx.x] = 0;
    __syncthreads();

    const int64_t warp = tela_thread() / TELA_WARP;
    const int substance = (int)(warp % SUBSTANCES);
    if (warp / SUBSTANCES < world.awake_count) {
        const lung_awake_tile awake = world.awake[warp / SUBSTANCES];
        int signalled = 0;
        tela_exact_sum total = {};
        tela_sum_add(&total, substance == VIRIONS
                                 ? spread_tile<DIMENSIONS, VIRIONS>(&world, awake, &signalled)
                                 : spread_tile<DIMENSIONS, CHEMOKINE>(&world, awake, &signalled));
        for (int gap = TELA_WARP / 2; gap > 0; gap /= 2)
            signalled += __shfl_xor_sync(TELA_WHOLE_WARP, signalled, gap);
        if (threadIdx.x % TELA_WARP == 0) {
#pragma unroll
            for (int i = 0; i < TELA_SUM_WORDS; i++)
                tela_add(&sums.totals[substance].word[i], total.word[i], TELA_SHARED);
            tela_add(&sums.signalled, signalled, TELA_SHARED);
        }
    }
    __syncthreads();
    if (threadIdx.x < WORDS && words[threadIdx.x] != 0)
        tela_add((int64_t *)&world.tally->fields + threadIdx.x, words[threadIdx.x], TELA_SHARED);
}

LUNG_STEP_LOOPS

template <int DIMENSIONS>
static tela_status step_in(const tela_device *device, const lung_world *world, tela_error *error)
{
    const int64_t tiles = world->awake_count, t_cells = world->t_cell_count;
    if (world->rules.arrival > 0) TELA_TRY(arrive(device, world, tiles, error));
    TELA_LAUNCH(device, bind_t_cells<DIMENSIONS>, t_cells, *world);
    if (world->rules.follow_gradient) TELA_TRY(climb(device, world, t_cells, error));
    TELA_LAUNCH(device, step_cells, tiles * LUNG_ROWS, *world);
    TELA_LAUNCH(device, spread<DIMENSIONS>, tiles * SUBSTANCES * TELA_WARP, *world);
    TELA_TRY(bid(device, world, t_cells, error));
    TELA_TRY(settle(device, world, t_cells, error));
    return judge(device, world, t_cells, error);
}

static tela_status step(const tela_device *device, const lung_world *world, tela_error *error)
{
    return world->dimensions == 2 ? step_in<2>(device, world, error)
                                  : step_in<3>(device, world, error);
}

LUNG_LOOPS(lung_kernels_cuda)
