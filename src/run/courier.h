/* Carries records between ranks in batches, so that none need hold more than its own. */
#ifndef TELA_RUN_COURIER_H
#define TELA_RUN_COURIER_H

#include "device/device.h"
#include "formats/records.h"
#include "space/partition.h"

typedef struct {
    tela_device *device;
    const tela_table *tables;
    const tela_partition *partition;
    bool to_owners; /* or else all go to rank 0 */
} tela_courier;

/* Every rank pours `from`, if it has a `pour`, and gets in `to` the records that are for it. Only
 * rank 0's are taken from a table that is `everywhere`. */
tela_status tela_deliver(const tela_courier *courier, tela_source from, tela_sink to,
                         tela_error *error);

/* Records that wait on the host. Start from {0}, with `tables` set. */
typedef struct {
    const tela_table *tables;
    struct tela_parcel *parcels;
} tela_depot;

tela_sink tela_depot_sink(tela_depot *depot);
tela_source tela_depot_source(tela_depot *depot); /* which frees them as it goes */
void tela_depot_free(tela_depot *depot);

#endif
