#include "space/buckets.h"

/* A counting sort. Each thread takes one share of the records and has its own row of counts. */
typedef struct {
    const tela_sorting *job;
    int32_t *counts; /* [share][1 + key], and later where the share's next record goes */
    int64_t share;   /* records in one */
} counting;

static int32_t *row_of(const counting *sort, int64_t begin)
{
    return sort->counts + begin / sort->share * (sort->job->bucket_count + 1) + 1;
}

static void count_share(const void *context, int64_t begin, int64_t end)
{
    const counting *sort = context;
    const int32_t *keys = sort->job->keys;
    int32_t *counts = row_of(sort, begin);
    memset(counts, 0, (size_t)sort->job->bucket_count * sizeof *counts);
    counts[TELA_DROP] = 0;
    for (int64_t i = begin; i < end; i++) counts[keys[i]]++;
}

static void place_share(const void *context, int64_t begin, int64_t end)
{
    const counting *sort = context;
    const tela_sorting job = *sort->job;
    int32_t *next = row_of(sort, begin);
    for (int64_t i = begin; i < end; i++) {
        if (job.keys[i] == TELA_DROP) continue;
        const int64_t place = next[job.keys[i]]++;
        tela_read_on((const char *)job.from + i * TELA_RECORD_BYTES);
        tela_read_on((char *)job.to + place * TELA_RECORD_BYTES);
        memcpy((char *)job.to + place * TELA_RECORD_BYTES,
               (const char *)job.from + i * TELA_RECORD_BYTES, TELA_RECORD_BYTES);
    }
}

static void lay_out_buckets(const counting *sort)
{
    const tela_sorting *job = sort->job;
    const int64_t shares = (job->count + sort->share - 1) / sort->share;
    int32_t placed = 0;
    for (int32_t key = 0; key < job->bucket_count; key++) {
        const int32_t start = placed;
        for (int64_t share = 0; share < shares; share++) {
            int32_t *entry = &sort->counts[share * (job->bucket_count + 1) + 1 + key];
            const int32_t count = *entry;
            *entry = placed;
            placed += count;
        }
        job->buckets[key] = (tela_bucket){start, placed - start};
    }
}

tela_status tela_sort_into_buckets(tela_device *device, const tela_sorting *job, int32_t **scratch,
                                   tela_error *error)
{
    const char *label = "sorting the cells";
#ifdef TELA_HAS_CUDA
    if (device->kind == TELA_DEVICE_CUDA) {
        TELA_TRY(tela_device_reserve(device, scratch, ((size_t)job->count + 1) * sizeof **scratch,
                                     label, error));
        return tela_cuda_sort_into_buckets(device, job, *scratch, error);
    }
#endif
    /* A share smaller than its row of counts would cost more than it saves. */
    const int64_t share =
        tela_max(job->count / device->threads + 1, tela_max(job->bucket_count, 1 << 13));
    const size_t entries = (size_t)(job->count / share + 1) * ((size_t)job->bucket_count + 1);
    TELA_TRY(tela_device_reserve(device, scratch, entries * sizeof **scratch, label, error));
    const counting sort = {job, *scratch, share};
    tela_parallel(device, count_share, &sort, job->count, share);
    lay_out_buckets(&sort);
    tela_parallel(device, place_share, &sort, job->count, share);
    return TELA_OK;
}
