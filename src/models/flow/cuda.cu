/* The flow model's loops on a GPU. */
#include "device/loop.h"

extern "C" {
#include "models/flow/kernels.h"
}

#include <stdlib.h>

static __device__ int64_t warp_total(int64_t value)
{
    for (int gap = TELA_WARP / 2; gap > 0; gap /= 2)
        value += __shfl_xor_sync(TELA_WHOLE_WARP, value, gap);
    return value;
}

static __device__ void prefetch(const void *address)
{
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

static __device__ void prefetch_near(const void *address)
{
    asm volatile("prefetch.global.L1 [%0];" ::"l"(address));
}

/* ---- The sweep ---- */

template <bool populations, bool half, int SWEEP_BLOCK, int BLOCKS>
static __global__ void __launch_bounds__(SWEEP_BLOCK, BLOCKS)
    sweep_kernel(TELA_ARGUMENT flow_sweeping job, int count, int turns, int ahead)
{
    __shared__ unsigned long long sums[2];
    __shared__ int finished;
    if (threadIdx.x == 0) sums[0] = sums[1] = finished = 0;
    __syncthreads();
    const flow_form form = {populations, half};
    const flow_world *world = &job.world;
    const int lane = threadIdx.x % FLOW_PACK, at_once = SWEEP_BLOCK / FLOW_PACK;
    const int begin = job.first + blockIdx.x * turns * at_once,
              end = min(job.first + count, begin + turns * at_once);
    int lost = 0, shifted = 0;
    if (ahead & 4 && threadIdx.x < turns * at_once * 3 / 4 &&
        begin + 50000 < world->pack_count - 4096)
        prefetch((const char *)(world->packs + begin + 50000) + 64 * threadIdx.x);
    const int halted = world->circuit->halted, known = min(world->circuit->fastest, world->limit);
    for (int i = begin + threadIdx.x / FLOW_PACK; i < end; i += at_once) {
        const flow_pack pack = world->packs[i];
        if (ahead & 1) prefetch_near(&world->packs[min(i + at_once, end - 1)].rows[lane]);
        if (ahead & 2) prefetch_near(world->codes + (int64_t)pack.first_cut * FLOW_PACK + 8 * lane);
        if (halted) return;
        const flow_swept swept = flow_step_pack(&job, form, &pack, lane, true);
        if (__float_as_int(swept.square) > known)
            flow_note_speed(world, __float_as_int(swept.square));
        lost += (int)flow_wall_units(swept.leak.lost);
        shifted += (int)flow_wall_units(swept.leak.shifted);
    }
    if (halted) return;
    const int64_t all_lost = warp_total(lost), all_shifted = warp_total(shifted);
    if (threadIdx.x % TELA_WARP != 0) return;
    atomicAdd(&sums[0], all_lost), atomicAdd(&sums[1], all_shifted);
    __threadfence_block();
    if (atomicAdd(&finished, 1) + 1 < SWEEP_BLOCK / TELA_WARP) return;
    for (int i = 0; i < 2; i++)
        tela_add(&world->sums[i], ((volatile unsigned long long *)sums)[i], TELA_SHARED);
}

static int knob(const char *name, int otherwise)
{
    return getenv(name) ? atoi(getenv(name)) : otherwise;
}

template <int block, int resident>
static tela_status sweep_in(const tela_device *device, const flow_sweeping *job, int64_t count,
                            tela_error *error)
{
    static const int turns = knob("FT", 1), ahead = knob("FA", 0);
    const auto kernel = sweep_kernel<false, false, block, resident>;
    TELA_LAUNCH_IN(block, device, kernel, (count * FLOW_PACK + turns - 1) / turns, *job, (int)count,
                   turns, ahead);
    return TELA_OK;
}

static tela_status sweep(const tela_device *device, const flow_sweeping *job, int64_t count,
                         tela_error *error)
{
    static const int v = knob("FV", 0);
    return (v == 0   ? sweep_in<256, 4>
            : v == 1 ? sweep_in<512, 2>
            : v == 2 ? sweep_in<256, 5>
            : v == 3 ? sweep_in<256, 3>
            : v == 4 ? sweep_in<128, 8>
                     : sweep_in<384, 3>)(device, job, count, error);
}

/* ---- Ghosts. There are too few to fill a card, so each gets a thread for every link. ---- */

enum { THREADS_A_GHOST = 8 };

static __global__ void fill_ghosts_kernel(TELA_ARGUMENT flow_pushing job, int count)
{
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
