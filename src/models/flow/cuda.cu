/* The flow model's loops on a GPU. */
#include "device/loop.h"

extern "C" {
#include "models/flow/kernels.h"
}

#ifndef SWEEP_BLOCK
#define SWEEP_BLOCK 256
#define SWEEP_BLOCKS 4
#endif

template <bool populations, bool half>
static __global__ void __launch_bounds__(SWEEP_BLOCK, SWEEP_BLOCKS)
    sweep_kernel(TELA_ARGUMENT flow_sweeping job, int count)
{
    __shared__ int losses[SWEEP_BLOCK / TELA_WARP], shifts[SWEEP_BLOCK / TELA_WARP];
    const flow_world *world = &job.world;
    const flow_item item = flow_item_of(tela_thread());
    const flow_pack pack = world->packs[job.first + min((int)item.pack, count - 1)];
    if (world->circuit->halted) return;
    flow_swept swept = {};
    if (item.pack < count) {
        const flow_form form = {populations, half};
        asm volatile("prefetch.global.L1 [%0];" ::"l"(
            world->codes + (int64_t)pack.first_cut * FLOW_PACK + 16 * item.lane));
        swept = flow_step_pack(&job, form, &pack, item.lane);
    }
    const int fastest = __float_as_int(swept.square);
    if (fastest > min(world->circuit->fastest, world->limit)) flow_note_speed(world, fastest);

    const int lost = tela_warp_sum((int)flow_wall_units(swept.leak.lost)),
              shifted = tela_warp_sum((int)flow_wall_units(swept.leak.shifted));
    if (threadIdx.x % TELA_WARP == 0)
        losses[threadIdx.x / TELA_WARP] = lost, shifts[threadIdx.x / TELA_WARP] = shifted;
    __syncthreads();
    if (threadIdx.x >= 2) return;
    int64_t sum = 0;
    for (int warp = 0; warp < SWEEP_BLOCK / TELA_WARP; warp++)
        sum += threadIdx.x == FLOW_LOST ? losses[warp] : shifts[warp];
    if (sum != 0) tela_add(&world->sums[threadIdx.x], sum, TELA_SHARED);
}

static tela_status sweep(const tela_device *device, const flow_sweeping *job, int64_t count,
                         tela_error *error)
{
    const flow_form form = job->world.form;
    const auto kernel = form.populations
                            ? form.half ? sweep_kernel<true, true> : sweep_kernel<true, false>
                        : form.half ? sweep_kernel<false, true>
                                    : sweep_kernel<false, false>;
    TELA_LAUNCH_IN(SWEEP_BLOCK, device, kernel, count * FLOW_PACK, *job, (int)count);
    return TELA_OK;
}

FLOW_LOOPS(flow_kernels_cuda)
