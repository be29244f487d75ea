/* The heart model's loops on a GPU, in the precision of the file that includes this. */
#include "device/loop.h"
#include "equations/batch_kernel.h"

extern "C" {
#include "models/heart/kernels.h"
#include "models/heart/readout.h"
}

#include "built_in_steps.h"

/* A row of the world's, to be read in as few loads as can be. */
template <int reach> struct __align__(reach % 4 == 0 ? 16 : 8) heart_weights
{
    tela_real at[reach];
};

/* For a kernel that steps the cells itself. */
static tela_batch_job heart_batches_in(const heart_world *world, const tela_cells *cells)
{
    tela_batch_job batches = cells->job.batches;
    batches.fault = (unsigned long long *)world->fault;
    batches.clock = (const long long *)world->clock;
    return batches;
}

#include "models/heart/fibre_cuda.h"
#if !TELA_DOUBLE
#include "models/heart/relay_cuda.h"
#endif

/* A thread takes several voxels, so that enough loads are in flight to hide the cache's delay. */
enum { VOXELS = HEART_OVERSHOOT / TELA_BLOCK };

template <int reach>
static __global__ void diffuse_kernel(TELA_ARGUMENT heart_spreading job, int count)
{
    tela_await_turn();
    const heart_world *world = &job.world;
    const int index = blockIdx.x * (VOXELS * TELA_BLOCK) + threadIdx.x, first = job.first + index;
    const tela_real *from = (const tela_real *)job.from + first;
    tela_real *to = (tela_real *)job.to + first;
    int32_t couplings[VOXELS];
    tela_real before[VOXELS], after[VOXELS];
    TELA_UNROLL
    for (int n = 0; n < VOXELS; n++) {
        const int on = n * TELA_BLOCK;
        couplings[n] = index + on < count ? (world->couplings + first)[on] : 0;
        before[n] = to[on];
        const heart_weights<reach> weights =
            ((const heart_weights<reach> *)world->weights)[couplings[n] & ~HEART_PROBED];
        after[n] = heart_diffused(from + on, weights.at, world->offsets, reach);
    }
    TELA_UNROLL
    for (int n = 0; n < VOXELS; n++) {
        const int on = n * TELA_BLOCK;
        if (index + on >= count) return;
        to[on] = after[n];
        if (job.to != world->voltages) continue;
        heart_observe(world, first + on, job.row, before[n], after[n]);
        if (couplings[n] & HEART_PROBED) heart_trace(world, first + on, job.row, after[n]);
    }
}

TELA_LOOP_HEAD(diffuse, heart_spreading)
{
    void (*diffusion)(heart_spreading, int) = NULL;
    HEART_WITH_REACH(job->world.reach, diffusion = diffuse_kernel<reach>)
    TELA_LAUNCH(device, diffusion, (count + VOXELS - 1) / VOXELS, *job, (int)count);
    return TELA_OK;
}

static tela_status beat(const tela_device *device, const heart_beating *beating, bool *done,
                        tela_error *error)
{
    *done = false;
#if !TELA_DOUBLE
    if (beating->first.world.batons[0]) return relay(device, beating, done, error);
#endif
    return beating->first.world.factors ? beat_fibre(device, beating, done, error) : TELA_OK;
}

extern "C" {
HEART_LOOPS(TELA_IN_PRECISION(heart_single_kernels_cuda, heart_double_kernels_cuda), beat)
}
