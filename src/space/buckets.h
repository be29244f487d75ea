/* Gathers records with the same key together, in no particular order, and drops some. Cells are
 * kept this way by where they are, so that neighbours in a list are neighbours in space. */
#ifndef TELA_SPACE_BUCKETS_H
#define TELA_SPACE_BUCKETS_H

#include "device/device.h"
#include "space/span.h"

enum { TELA_RECORD_BYTES = 16 };

/* All arrays are on the device. */
typedef struct {
    const void *from; /* records of TELA_RECORD_BYTES, aligned to that */
    void *to;
    const int32_t *keys; /* of each record: its bucket, or TELA_DROP */
    int32_t count;
    tela_bucket *buckets;
    int32_t bucket_count;
} tela_sorting;

/* Fills in `to` and `buckets`; on a CPU the buckets follow each other in order of key. `*scratch`
 * is NULL at first, and is kept between calls. */
tela_status tela_sort_into_buckets(tela_device *device, const tela_sorting *job, int32_t **scratch,
                                   tela_error *error);

/* Its GPU half, which needs scratch for one more than the records. */
tela_status tela_cuda_sort_into_buckets(tela_device *device, const tela_sorting *job,
                                        int32_t *scratch, tela_error *error);

#endif
