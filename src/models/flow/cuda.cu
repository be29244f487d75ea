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

/* ---- The sweep ---- */

template <bool populations, bool half, int SWEEP_BLOCK, int AHEAD>
static __global__ void __launch_bounds__(SWEEP_BLOCK, 1)
    sweep_kernel(TELA_ARGUMENT flow_sweeping job, int count)
{
    const flow_form form = {populations, half};
    const flow_world *world = &job.world;
    if (world->circuit->halted) return;
    const int lane = threadIdx.x % FLOW_PACK, at_once = SWEEP_BLOCK / FLOW_PACK;
    const int begin = job.first + (int)((int64_t)count * blockIdx.x / gridDim.x),
              end = job.first + (int)((int64_t)count * (blockIdx.x + 1) / gridDim.x);
    int64_t lost = 0, shifted = 0;
    int fastest = 0;
    for (int i = begin + threadIdx.x / FLOW_PACK; i < end; i += at_once) {
        const flow_pack pack = world->packs[i];
        if (AHEAD > 0 && i + AHEAD * at_once < end) {
            const flow_pack *later = &world->packs[i + AHEAD * at_once];
            prefetch(later + at_once);
            const int64_t node = later->rows[8];
            for (int plane = lane; plane < flow_plane_count(form); plane += FLOW_PACK)
                prefetch((const char *)world->now.at[0] +
                         plane * ((const char *)world->now.at[1] - (const char *)world->now.at[0]) +
                         node * (half ? 2 : 4));
            prefetch(world->codes + (int64_t)later->first_cut * FLOW_PACK + 16 * lane);
        }
        const flow_swept swept = flow_step_pack(&job, form, &pack, lane);
        fastest = max(fastest, __float_as_int(swept.square));
        lost += (int)flow_wall_units(swept.leak.lost);
        shifted += (int)flow_wall_units(swept.leak.shifted);
    }
    if (fastest > min(world->circuit->fastest, world->limit)) flow_note_speed(world, fastest);
    tela_contribute(&world->sums[FLOW_LOST], lost);
    tela_contribute(&world->sums[FLOW_SHIFTED], shifted);
}

template <int block, int ahead>
static tela_status sweep_in(const tela_device *device, const flow_sweeping *job, int64_t count,
                            tela_error *error)
{
    const flow_form form = job->world.form;
    const auto kernel = form.populations ? sweep_kernel<true, false, block, ahead>
                                         : sweep_kernel<false, false, block, ahead>;
    const int64_t threads = min((int64_t)132 * block, count * FLOW_PACK);
    TELA_LAUNCH_IN(block, device, kernel, threads, *job, (int)count);
    return TELA_OK;
}

static tela_status sweep(const tela_device *device, const flow_sweeping *job, int64_t count,
                         tela_error *error)
{
    static const int v = getenv("FV") ? atoi(getenv("FV")) : 0;
    return (v == 0   ? sweep_in<1024, 0>
            : v == 1 ? sweep_in<1024, 1>
            : v == 2 ? sweep_in<1024, 2>
            : v == 3 ? sweep_in<768, 0>
            : v == 4 ? sweep_in<768, 1>
            : v == 5 ? sweep_in<640, 1>
                     : sweep_in<512, 1>)(device, job, count, error);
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
