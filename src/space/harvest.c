#include "space/harvest.h"

#include <stdlib.h>

#include "space/span.h"

static bool is_blank(const char *record, size_t record_bytes)
{
    const char *rest = record + sizeof(tela_point);
    return rest[0] == 0 && memcmp(rest, rest + 1, record_bytes - sizeof(tela_point) - 1) == 0;
}

/* Closes up the others, and returns how many they are. */
static int64_t drop_blanks(char *records, int64_t count, size_t record_bytes)
{
    int64_t kept = 0;
    for (int64_t i = 0; i < count; i++) {
        const char *record = records + (size_t)i * record_bytes;
        if (is_blank(record, record_bytes)) continue;
        if (kept < i) memcpy(records + (size_t)kept * record_bytes, record, record_bytes);
        kept++;
    }
    return kept;
}

/* `packed` and `host` each have room for `most` parts. */
static tela_status harvest_batches(tela_device *device, const tela_crop *crop, void *packed,
                                   char *host, int64_t most, tela_sink sink, tela_error *error)
{
    for (int64_t first = 0; first < crop->parts; first += most) {
        const int64_t parts = crop->parts - first < most ? crop->parts - first : most;
        const size_t bytes = (size_t)(parts * crop->records_in_part) * crop->record_bytes;
        TELA_TRY(tela_device_zero(device, packed, bytes, error));
        TELA_TRY(crop->pack(crop->context, crop->table, first, parts, packed, error));
        TELA_TRY(tela_device_fetch(device, host, packed, bytes, error));
        const int64_t count = drop_blanks(host, parts * crop->records_in_part, crop->record_bytes);
        if (count > 0) TELA_TRY(sink.put(sink.context, crop->table, host, count, error));
    }
    return TELA_OK;
}

tela_status tela_harvest(tela_device *device, const tela_crop *crop, tela_sink sink,
                         tela_error *error)
{
    if (crop->parts == 0) return TELA_OK;
    const char *label = "the records";
    const size_t part_bytes = (size_t)crop->records_in_part * crop->record_bytes;
    const int64_t fit = (int64_t)(TELA_BATCH_BYTES / part_bytes) + 1,
                  most = crop->parts < fit ? crop->parts : fit;
    const size_t bytes = (size_t)most * part_bytes;
    char *host = malloc(bytes);
    if (!host) return tela_out_of_memory(error, label);
    void *packed = NULL;
    device->memory_limit += bytes; /* a run that has met its budget can still be saved */
    tela_status status = tela_device_reserve(device, (void *)&packed, bytes, label, error);
    if (status == TELA_OK) status = harvest_batches(device, crop, packed, host, most, sink, error);
    tela_device_release(device, (void *)&packed);
    device->memory_limit -= bytes;
    free(host);
    return status;
}
