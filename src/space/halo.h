/* What a rank tells those around it in a step: pieces of arrays, and records near their boxes. Each
 * call only writes or takes letters (device/mail.h), so several can share one round. */
#ifndef TELA_SPACE_HALO_H
#define TELA_SPACE_HALO_H

#include "device/mail.h"
#include "space/partition.h"

/* An array on the device with an item for each point of `held`, x fastest. */
typedef struct {
    void *items;
    tela_span held;
    int item_bytes; /* a multiple of 4 */
} tela_slab;

/* Writes the items of `piece`, which may be empty, to another rank. Both ranks must hold them. */
tela_status tela_halo_write(tela_device *device, int to, int topic, const tela_slab *slab,
                            tela_span piece, tela_error *error);

typedef enum {
    TELA_HALO_COPY,
    TELA_HALO_ADD /* items made of int64_t, which are added to those that are there */
} tela_halo_merge;

/* Puts in place all the pieces that have come on a topic. */
tela_status tela_halo_take(tela_device *device, int topic, const tela_slab *slab,
                           tela_halo_merge merge, tela_error *error);

/* On the device. Each starts with a tela_point. */
typedef struct {
    const void *records;
    int64_t count;
    int record_bytes; /* a multiple of 4 */
    int stray;        /* how far outside this rank's box they may be, if further than `reach` */
} tela_travellers;

/* Writes to each other rank the records that are within `reach` of its box. At 0 they migrate. */
tela_status tela_halo_route(tela_device *device, const tela_partition *partition, int topic,
                            const tela_travellers *travellers, int reach, tela_error *error);

#endif
