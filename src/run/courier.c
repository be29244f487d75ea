#include "run/courier.h"

#include <stdlib.h>

#include "device/mail.h"

static const char *const label = "the records on their way";

/* Its records follow it. */
typedef struct __attribute__((aligned(16))) tela_parcel {
    struct tela_parcel *next; /* in a depot */
    int64_t count;
    int table;
} parcel;

typedef struct {
    const tela_courier *courier;
    tela_sink to;
    tela_letter **letters; /* these two by rank */
    int64_t *counts;
} delivery;

static tela_point place_of(const char *record)
{
    tela_point at;
    memcpy(&at, record, sizeof at);
    return at;
}

static int receiver_of(const tela_courier *courier, const char *record)
{
    return courier->to_owners ? tela_partition_owner(courier->partition, place_of(record)) : 0;
}

static tela_status check_places(const tela_courier *courier, const tela_table *table,
                                const char *records, int64_t count, tela_error *error)
{
    for (int64_t i = 0; courier->to_owners && !table->everywhere && i < count; i++)
        if (!tela_span_holds(&courier->partition->lattice,
                             place_of(records + (size_t)i * table->record_bytes)))
            return tela_fail(error, TELA_BAD_INPUT, "a record of \"%s\" is outside the lattice",
                             table->name);
    return TELA_OK;
}

/* One round. *busy says whether this rank has more to pour, and then whether any has. */
static tela_status hand_over(const delivery *work, int64_t *busy, tela_error *error)
{
    tela_device *device = work->courier->device;
    TELA_TRY(tela_mail_post(device, error));
    TELA_TRY(tela_comm_sum(device->comm, busy, 1, error));
    for (;;) {
        const tela_letter *letter = NULL;
        TELA_TRY(tela_mail_take(device, TELA_TOPIC_RECORDS, &letter, error));
        if (!letter) return TELA_OK;
        const parcel *head = letter->data;
        TELA_TRY(work->to.put(work->to.context, head->table, head + 1, head->count, error));
    }
}

static void enclose(const tela_letter *letter, const char *record, size_t bytes)
{
    parcel *head = letter->data;
    memcpy((char *)(head + 1) + (size_t)head->count++ * bytes, record, bytes);
}

static tela_status write_letters(const delivery *work, int table, const char *records,
                                 int64_t count, tela_error *error)
{
    const tela_courier *courier = work->courier;
    const size_t bytes = courier->tables[table].record_bytes;
    const bool to_all = courier->tables[table].everywhere && courier->to_owners;
    const int ranks = courier->partition->ranks;
    for (int rank = 0; rank < ranks; rank++) work->counts[rank] = to_all ? count : 0;
    for (int64_t i = 0; !to_all && i < count; i++)
        work->counts[receiver_of(courier, records + (size_t)i * bytes)]++;

    for (int rank = 0; rank < ranks; rank++) {
        if (work->counts[rank] == 0) continue;
        TELA_TRY(tela_mail_write(courier->device, rank, TELA_TOPIC_RECORDS,
                                 sizeof(parcel) + (size_t)work->counts[rank] * bytes,
                                 &work->letters[rank], error));
        *(parcel *)work->letters[rank]->data = (parcel){.table = table};
        for (int64_t i = 0; to_all && i < count; i++)
            enclose(work->letters[rank], records + (size_t)i * bytes, bytes);
    }
    for (const char *record = records; !to_all && count-- > 0; record += bytes)
        enclose(work->letters[receiver_of(courier, record)], record, bytes);
    return TELA_OK;
}

static tela_status carry_batch(const delivery *work, int table, const char *records, int64_t count,
                               tela_error *error)
{
    if (work->courier->partition->ranks == 1)
        return work->to.put(work->to.context, table, records, count, error);
    int64_t busy = 1;
    TELA_TRY(write_letters(work, table, records, count, error));
    return hand_over(work, &busy, error);
}

static tela_status carry(void *context, int table, const void *records, int64_t count,
                         tela_error *error)
{
    const delivery *work = context;
    const tela_partition *partition = work->courier->partition;
    const tela_table *form = &work->courier->tables[table];
    if (count == 0 || (form->everywhere && partition->rank > 0)) return TELA_OK;
    TELA_TRY(check_places(work->courier, form, records, count, error));

    /* One rank may get a batch from all the others at once. */
    const int64_t most =
        1 + tela_max(1 << 17, TELA_BATCH_BYTES / partition->ranks) / (int64_t)form->record_bytes;
    for (int64_t first = 0; first < count; first += most)
        TELA_TRY(carry_batch(work, table, (const char *)records + first * form->record_bytes,
                             count - first < most ? count - first : most, error));
    return TELA_OK;
}

tela_status tela_deliver(const tela_courier *courier, tela_source from, tela_sink to,
                         tela_error *error)
{
    const size_t ranks = (size_t)courier->partition->ranks;
    delivery work = {courier, to, calloc(ranks, sizeof(tela_letter *)),
                     calloc(ranks, sizeof(int64_t))};
    tela_status status = work.letters && work.counts ? TELA_OK : tela_out_of_memory(error, label);
    if (status == TELA_OK && from.pour)
        status = from.pour(from.context, (tela_sink){carry, &work}, error);
    for (int64_t busy = ranks > 1; status == TELA_OK && busy > 0;) {
        busy = 0;
        status = hand_over(&work, &busy, error);
    }
    free((void *)work.letters);
    free(work.counts);
    return status;
}

/* ---- A depot ---- */

static tela_status store(void *context, int table, const void *records, int64_t count,
                         tela_error *error)
{
    tela_depot *depot = context;
    const size_t bytes = (size_t)count * depot->tables[table].record_bytes;
    parcel *made = malloc(sizeof *made + bytes);
    if (!made) return tela_out_of_memory(error, label);
    *made = (parcel){depot->parcels, count, table};
    memcpy(made + 1, records, bytes);
    depot->parcels = made;
    return TELA_OK;
}

static void drop_first(tela_depot *depot)
{
    parcel *first = depot->parcels;
    depot->parcels = first->next;
    free(first);
}

static tela_status pour(void *context, tela_sink sink, tela_error *error)
{
    for (tela_depot *depot = context; depot->parcels; drop_first(depot)) {
        const parcel *first = depot->parcels;
        TELA_TRY(sink.put(sink.context, first->table, first + 1, first->count, error));
    }
    return TELA_OK;
}

tela_sink tela_depot_sink(tela_depot *depot)
{
    return (tela_sink){store, depot};
}

tela_source tela_depot_source(tela_depot *depot)
{
    return (tela_source){pour, depot};
}

void tela_depot_free(tela_depot *depot)
{
    while (depot->parcels) drop_first(depot);
}
