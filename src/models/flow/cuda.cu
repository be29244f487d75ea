/* The flow model's loops on a GPU. */
#include "device/loop.h"

extern "C" {
#include "models/flow/kernels.h"
}

static __device__ int64_t warp_total(int64_t value)
{
    for (int gap = TELA_WARP / 2; gap > 0; gap /= 2)
        value += __shfl_xor_sync(TELA_WHOLE_WARP, value, gap);
    return value;
}

static __device__ void prefetch(const void *address)
{
    asm volatile("prefetch.global.L1 [%0];" ::"l"(address));
}

/* ---- The sweep ---- */

/* A block takes a tile of layout.c in two turns, and the second finds much of it in the cache. */
enum { TURNS = 2, PACKS_A_TURN = TELA_BLOCK / FLOW_PACK, RESIDENT_BLOCKS = 4 };

/* A block's sums. Its last warp hands them in, so that no other need wait. */
typedef struct {
    int64_t lost, shifted;
    int warps;
} gleaning;

static __device__ void hand_in(const flow_world *world, gleaning *block, int lost, int shifted)
{
    const int64_t all_lost = warp_total(lost), all_shifted = warp_total(shifted);
    if (threadIdx.x % TELA_WARP != 0) return;
    tela_add(&block->lost, all_lost, TELA_SHARED);
    tela_add(&block->shifted, all_shifted, TELA_SHARED);
    __threadfence_block();
    if (atomicAdd(&block->warps, 1) + 1 < TELA_BLOCK / TELA_WARP) return;
    const volatile gleaning *all = block;
    tela_add(&world->sums[FLOW_LOST], all->lost, TELA_SHARED);
    tela_add(&world->sums[FLOW_SHIFTED], all->shifted, TELA_SHARED);
}

template <bool populations, bool half>
static __global__ void __launch_bounds__(TELA_BLOCK, RESIDENT_BLOCKS)
    sweep_kernel(TELA_ARGUMENT flow_sweeping job, int count)
{
    tela_await_turn();
    __shared__ gleaning block;
    if (threadIdx.x == 0) block = gleaning();
    __syncthreads();
    const flow_form form = {populations, half};
    const flow_world *world = &job.world;
    const int lane = threadIdx.x % FLOW_PACK, begin = job.first + blockIdx.x * TURNS * PACKS_A_TURN,
              end = min(job.first + count, begin + TURNS * PACKS_A_TURN);
    const int halted = world->circuit->halted, known = min(world->circuit->fastest, world->limit);
    int lost = 0, shifted = 0;
#pragma unroll 1
    for (int i = begin + threadIdx.x / FLOW_PACK; i < end; i += PACKS_A_TURN) {
        const flow_pack pack = world->packs[i];
        prefetch(&world->packs[min(i + PACKS_A_TURN, end - 1)].rows[lane]);
        prefetch(world->codes + ((int64_t)pack.first_cut + lane) * FLOW_PACK);
        if (halted) break; /* only now, so that the pack's load need not wait for it */
        flow_real f[FLOW_DIRECTIONS];
        const flow_leak leak = flow_stream(world, form, &pack, lane, true, f);
        const int square =
            __float_as_int(flow_collide(&job, form, &pack, lane, flow_sums_of(f), f));
        if (square > known) flow_note_speed(world, square);
        lost += (int)flow_wall_units(leak.lost);
        shifted += (int)flow_wall_units(leak.shifted);
    }
    hand_in(world, &block, lost, shifted);
}

static tela_status sweep(const tela_device *device, const flow_sweeping *job, int64_t count,
                         tela_error *error)
{
    const flow_form form = job->world.form;
    const auto kernel = form.populations
                            ? form.half ? sweep_kernel<true, true> : sweep_kernel<true, false>
                        : form.half ? sweep_kernel<false, true>
                                    : sweep_kernel<false, false>;
    TELA_LAUNCH(device, kernel, count * FLOW_PACK / TURNS, *job, (int)count);
    return TELA_OK;
}

/* ---- Ghosts. There are too few to fill a card, so each gets a thread for every link. ---- */

enum { THREADS_A_GHOST = 8 };

static __global__ void fill_ghosts_kernel(TELA_ARGUMENT flow_pushing job, int count)
{
    tela_await_turn();
    const int index = (int)(tela_thread() / THREADS_A_GHOST);
    const flow_ghost *ghost = &job.world.ghosts[min(index, count - 1)];
    const int opening = ghost->opening;
    if (job.world.circuit->halted) return;
    flow_tally tally = {0, 0};
    if (index < count)
        FLOW_IN_FORM(job.world.form,
                     tally = flow_fill_ghost(&job, form, ghost, threadIdx.x % THREADS_A_GHOST,
                                             THREADS_A_GHOST));
    if (__all_sync(TELA_WHOLE_WARP, opening == __shfl_sync(TELA_WHOLE_WARP, opening, 0))) {
        tally.flow = warp_total(tally.flow), tally.density = warp_total(tally.density);
        if (threadIdx.x % TELA_WARP != 0) return;
    }
    flow_hand_in(&job.world, opening, tally);
}

static tela_status fill_ghosts(const tela_device *device, const flow_pushing *job, int64_t count,
                               tela_error *error)
{
    TELA_LAUNCH_IN(128, device, fill_ghosts_kernel, count * THREADS_A_GHOST, *job, (int)count);
    return TELA_OK;
}

FLOW_LOOPS(flow_kernels_cuda)
