/* Gets a table's records from a device's loops into a sink, a few megabytes at a time. */
#ifndef TELA_SPACE_HARVEST_H
#define TELA_SPACE_HARVEST_H

#include "device/device.h"
#include "formats/records.h"

typedef struct {
    int table;
    size_t record_bytes;
    int64_t parts, records_in_part; /* a part is whatever the model's loops go over */
    /* Fills in the records of `parts` parts from `first` on. They are on the device, and start as
     * zeros. One that is left with no more than a place is dropped. */
    tela_status (*pack)(const void *context, int table, int64_t first, int64_t parts, void *records,
                        tela_error *error);
    const void *context;
} tela_crop;

tela_status tela_harvest(tela_device *device, const tela_crop *crop, tela_sink sink,
                         tela_error *error);

#endif
