/* The loops that step cells on a GPU, in the precision of the file that includes this. */
#include "device/cuda.h"
#include "equations/batch_kernel.h"

extern "C" {
#include "equations/batch_evaluator.h"
}

/* A warp is a piece. */
static __global__ void evaluate(TELA_ARGUMENT tela_cells_job job)
{
    tela_await_turn();
    const tela_batch_job *batches = &job.batches;
    const tela_step_shape shape = job.shape;
    const int piece = (int)(tela_thread() / TELA_BATCH), lane = threadIdx.x % TELA_BATCH;
    if (piece >= job.pieces) return;
    tela_real *slots =
        (tela_real *)job.slots + (int64_t)piece * job.listing.slot_count * TELA_BATCH + lane;
    tela_fill_constants(shape, &job.listing, (const tela_real *)job.constants, slots, 1,
                        TELA_BATCH);
    for (int64_t cell = tela_thread(); cell < batches->count; cell += job.pieces * TELA_BATCH) {
        const int place = tela_place_of(batches, (int)cell);
        const tela_real voltage = ((const tela_real *)batches->voltages)[place];
        *slots = tela_clear_of(&batches->gaps, voltage);
        tela_look_up(batches->table, shape.columns, *slots,
                     slots + (TELA_PLANE_SLOTS + shape.planes) * TELA_BATCH, TELA_BATCH);
        tela_evaluate_step(shape, &job.listing, tela_time_of(batches),
                           (tela_real *)batches->planes + (cell - lane) * shape.planes + lane,
                           slots, 1, TELA_BATCH);
        ((tela_real *)batches->stepped)[place] =
            tela_after_step(batches, batches->later, place, voltage, *slots);
    }
}

static tela_status step(const tela_device *device, const tela_cells_job *job, void *constants,
                        tela_error *error)
{
    if (!job->kernel) {
        TELA_LAUNCH(device, evaluate, job->pieces * TELA_BATCH, *job);
        return TELA_OK;
    }
    void *arguments[] = {(void *)&job->batches, constants};
    const unsigned blocks = (job->batches.count + TELA_BATCH_BLOCK - 1) / TELA_BATCH_BLOCK;
    TELA_CUDA_TRY(
        tela_cuda_launch(device, (const void *)job->kernel, blocks, TELA_BATCH_BLOCK, arguments));
    return TELA_OK;
}

extern "C" const tela_cells_kernels TELA_IN_PRECISION(tela_single_cells_cuda,
                                                      tela_double_cells_cuda) = {step};
