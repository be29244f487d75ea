#include "space/crowd.h"

#include <stddef.h>
#include <stdlib.h>

#include "core/hash.h"
#include "space/shape.h"

/* Closes them up. */
static void keep_chosen(tela_sights *sights, const tela_frame *frame, tela_choice choice)
{
    const tela_span box = tela_box_span(choice.box);
    const uint64_t side = (uint64_t)(choice.stride < 1 << 20 ? choice.stride : 1 << 20);
    int64_t kept = 0;
    for (int64_t i = 0; i < sights->count; i++) {
        const tela_sight *sight = tela_sight_at(sights, i);
        if (!(sight->place[TELA_RADIUS] > 0) ||
            !tela_span_holds(&box, tela_frame_point(frame, tela_sight_place(sight))) ||
            (side > 1 && tela_hash(0, tela_sight_id(sight)) % (side * side * side) != 0))
            continue;
        if (kept < i)
            memcpy(tela_sight_at(sights, kept), sight, (size_t)tela_sight_bytes(sights->fields));
        kept++;
    }
    sights->count = kept;
}

/* `room` is on the device, and `host` is as large. */
static tela_status pour_batches(const tela_crowd *crowd, const tela_frame *frame,
                                tela_choice choice, tela_sights room, void *host, tela_sink sink,
                                tela_error *error)
{
    for (int64_t first = 0; first < crowd->count; first += room.count) {
        if (room.count > crowd->count - first) room.count = crowd->count - first;
        tela_sights batch = {room.fields, room.count, host};
        TELA_TRY(crowd->sight(crowd->context, first, room, error));
        TELA_TRY(tela_device_fetch(crowd->device, host, room.records,
                                   (size_t)(room.count * tela_sight_bytes(room.fields)), error));
        keep_chosen(&batch, frame, choice);
        if (batch.count > 0) TELA_TRY(sink.put(sink.context, 0, host, batch.count, error));
    }
    return TELA_OK;
}

tela_status tela_crowd_pour(const tela_crowd *crowd, const tela_frame *frame, tela_choice choice,
                            tela_sink sink, tela_error *error)
{
    const char *label = "the cells on their way";
    if (crowd->count == 0) return TELA_OK;
    tela_device *device = crowd->device;
    tela_sights room = {choice.fields, TELA_BATCH_BYTES / tela_sight_bytes(choice.fields)};
    if (room.count > crowd->count) room.count = crowd->count;
    const size_t bytes = (size_t)(room.count * tela_sight_bytes(room.fields));
    void *host = malloc(bytes);
    if (!host) return tela_out_of_memory(error, label);
    device->memory_limit += bytes; /* a run that has met its budget can still be shown */
    tela_status status = tela_device_reserve(device, (void *)&room.records, bytes, label, error);
    if (status == TELA_OK) status = pour_batches(crowd, frame, choice, room, host, sink, error);
    tela_device_release(device, (void *)&room.records);
    device->memory_limit -= bytes;
    free(host);
    return status;
}

/* ---- Sorting: in place, by a byte of the ids at a time, from the highest ---- */

enum { DIGITS = 256, FEW = 32, MOST_BYTES = sizeof(tela_sight) + 32 * sizeof(float) };

static void swap(char *one, char *other, size_t bytes)
{
    char held[MOST_BYTES];
    memcpy(held, one, bytes);
    memcpy(one, other, bytes);
    memcpy(other, held, bytes);
}

static uint64_t id_at(const char *record)
{
    return tela_sight_id((const void *)record);
}

static void sort_few(char *first, const char *end, size_t bytes)
{
    for (; first < end; first += bytes) {
        char *least = first;
        for (char *other = first + bytes; other < end; other += bytes)
            if (id_at(other) < id_at(least)) least = other;
        if (least != first) swap(first, least, bytes);
    }
}

/* Some records, in piles by one byte of their ids. */
typedef struct {
    char *starts[DIGITS + 1];
    size_t bytes;
    int shift;
} piles;

static void deal(char *first, const char *end, piles *dealt)
{
    const size_t bytes = dealt->bytes;
    const int shift = dealt->shift;
    size_t sizes[DIGITS] = {0};
    for (const char *at = first; at < end; at += bytes) sizes[id_at(at) >> shift & 0xff] += bytes;
    char *next[DIGITS];
    dealt->starts[0] = first;
    for (int digit = 0; digit < DIGITS; digit++)
        dealt->starts[digit + 1] = (next[digit] = dealt->starts[digit]) + sizes[digit];
    for (uint64_t digit = 0; digit < DIGITS; digit++)
        while (next[digit] < dealt->starts[digit + 1]) {
            const uint64_t home = id_at(next[digit]) >> shift & 0xff;
            if (home != digit) swap(next[digit], next[home], bytes);
            next[home] += bytes;
            __builtin_prefetch(next[home]);
        }
}

/* NOLINTNEXTLINE(misc-no-recursion): it goes at most eight deep */
static void sort_piles(const void *job, int64_t begin, int64_t end)
{
    const piles *dealt = job;
    for (int64_t digit = begin; dealt->shift > 0 && digit < end; digit++) {
        char *first = dealt->starts[digit], *last = dealt->starts[digit + 1];
        if (last - first <= FEW * (ptrdiff_t)dealt->bytes) {
            sort_few(first, last, dealt->bytes);
            continue;
        }
        piles finer = {.bytes = dealt->bytes, .shift = dealt->shift - 8};
        deal(first, last, &finer);
        sort_piles(&finer, 0, DIGITS);
    }
}

void tela_sort_sights(const tela_device *device, const tela_sights *sights)
{
    if (sights->count < 2) return;
    piles dealt = {.bytes = (size_t)tela_sight_bytes(sights->fields), .shift = 56};
    deal(sights->records, (char *)tela_sight_at(sights, sights->count), &dealt);
    tela_parallel(device, sort_piles, &dealt, DIGITS, sights->count < 65536 ? DIGITS : 1);
}
