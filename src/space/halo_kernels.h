/* The loops of halo.c. */
#ifndef TELA_SPACE_HALO_KERNELS_H
#define TELA_SPACE_HALO_KERNELS_H

#include "device/kernels.h"
#include "space/span.h"

/* A letter starts with its piece, and the items follow. */
typedef struct __attribute__((aligned(16))) {
    tela_span piece;
} tela_halo_head;

/* An item is one lane of one row. A warp shares a row, and a CPU thread has it to itself. */
#ifdef __CUDACC__
enum { TELA_HALO_LANES = 32 };
#else
enum { TELA_HALO_LANES = 1 };
#endif

typedef struct {
    uint32_t *items;
    tela_span held, piece;
    int words; /* in an item */
    tela_halo_head *letter;
} tela_halo_job;

typedef struct {
    uint32_t *held, *sent;
    int64_t words;
} tela_halo_row;

TELA_RULE tela_halo_row tela_halo_row_of(const tela_halo_job *job, int64_t item)
{
    const int64_t width = tela_span_length(&job->piece, 0), first = item / TELA_HALO_LANES * width;
    const int64_t start = tela_span_index(&job->held, tela_span_point(&job->piece, first));
    const tela_halo_row row = {job->items + start * job->words,
                               (uint32_t *)(job->letter + 1) + first * job->words,
                               width * job->words};
    return row;
}

TELA_RULE void tela_copy_words(uint32_t *to, const uint32_t *from, int64_t words, int64_t item)
{
#ifdef __CUDACC__
    for (int64_t i = item % TELA_HALO_LANES; i < words; i += TELA_HALO_LANES) to[i] = from[i];
#else
    (void)item;
    memcpy(to, from, (size_t)words * sizeof *to);
#endif
}

TELA_RULE void tela_pack_row(const tela_halo_job *job, int64_t item)
{
    const tela_halo_row row = tela_halo_row_of(job, item);
    if (item == 0) job->letter->piece = job->piece;
    tela_copy_words(row.sent, row.held, row.words, item);
}

TELA_RULE void tela_unpack_row(const tela_halo_job *job, int64_t item)
{
    const tela_halo_row row = tela_halo_row_of(job, item);
    tela_copy_words(row.held, row.sent, row.words, item);
}

TELA_RULE void tela_add_row(const tela_halo_job *job, int64_t item)
{
    const tela_halo_row row = tela_halo_row_of(job, item);
    int64_t *sums = (int64_t *)(void *)row.held;
    const int64_t *parts = (const int64_t *)(const void *)row.sent;
    for (int64_t i = item % TELA_HALO_LANES; i < row.words / 2; i += TELA_HALO_LANES)
        sums[i] += parts[i];
}

typedef struct {
    const uint32_t *records;
    int words; /* in each */
    tela_span wanted;
    uint32_t *letter;
    int64_t *count;
} tela_routing;

/* A CPU thread must be alone. */
TELA_RULE void tela_route_record(const tela_routing *job, int64_t index)
{
    const uint32_t *record = job->records + index * job->words;
    const tela_point at = {(int)record[0], (int)record[1], (int)record[2]};
    if (!tela_span_holds(&job->wanted, at)) return;
    memcpy(job->letter + tela_add(job->count, 1, TELA_ALONE) * job->words, record,
           (size_t)job->words * sizeof *record);
}

typedef struct {
    int lanes;
    TELA_KERNEL(pack, tela_halo_job);
    TELA_KERNEL(unpack, tela_halo_job);
    TELA_KERNEL(add, tela_halo_job);
    TELA_KERNEL(route, tela_routing);
} tela_halo_kernels;

TELA_DECLARE_KERNELS(tela_halo_kernels, tela_halo_kernels);

#define TELA_HALO_LOOPS(name)                                    \
    TELA_LOOP(pack, tela_halo_job, 2048, tela_pack_row)          \
    TELA_LOOP(unpack, tela_halo_job, 2048, tela_unpack_row)      \
    TELA_LOOP(add, tela_halo_job, 2048, tela_add_row)            \
    TELA_LOOP(route, tela_routing, INT32_MAX, tela_route_record) \
    const tela_halo_kernels name = {TELA_HALO_LANES, pack, unpack, add, route};

#endif
