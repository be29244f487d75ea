#include "device/cuda.h"

extern "C" {
#include "space/buckets.h"
}

/* A warp's records mostly share a few keys, so one thread counts for all that share its own. */
static __global__ void rank_records(tela_sorting job, int32_t *ranks, int32_t *placed)
{
    tela_await_turn();
    const int64_t i = tela_thread();
    if (i == 0) *placed = 0;
    const int32_t key = i < job.count ? job.keys[i] : (int32_t)TELA_DROP;
    const unsigned alike = __match_any_sync(TELA_WHOLE_WARP, key);
    if (key == TELA_DROP) return;
    const int before = __popc(alike & ((1U << threadIdx.x % TELA_WARP) - 1));
    const int32_t first = before == 0 ? atomicAdd(&job.buckets[key].count, __popc(alike)) : 0;
    ranks[i] = __shfl_sync(alike, first, __ffs((int)alike) - 1) + before;
}

static __global__ void lay_out_buckets(tela_sorting job, int32_t *placed)
{
    tela_await_turn();
    const int64_t key = tela_thread();
    if (key < job.bucket_count) job.buckets[key].start = atomicAdd(placed, job.buckets[key].count);
}

static __global__ void place_records(tela_sorting job, const int32_t *ranks)
{
    tela_await_turn();
    static_assert(sizeof(uint4) == TELA_RECORD_BYTES, "a record moves in one piece");
    const int64_t i = tela_thread();
    if (i >= job.count || job.keys[i] == TELA_DROP) return;
    ((uint4 *)job.to)[job.buckets[job.keys[i]].start + ranks[i]] = ((const uint4 *)job.from)[i];
}

tela_status tela_cuda_sort_into_buckets(tela_device *device, const tela_sorting *job,
                                        int32_t *scratch, tela_error *error)
{
    int32_t *placed = scratch, *ranks = scratch + 1;
    TELA_TRY(
        tela_device_zero(device, job->buckets, job->bucket_count * sizeof(tela_bucket), error));
    TELA_LAUNCH(device, rank_records, max(job->count, 1), *job, ranks, placed);
    TELA_LAUNCH(device, lay_out_buckets, job->bucket_count, *job, placed);
    TELA_LAUNCH(device, place_records, job->count, *job, ranks);
    return TELA_OK;
}
