#include "formats/records.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool tela_record_is_finite(const tela_table *table, const void *record)
{
    bool finite = true;
    for (const tela_member *member = table->members; member->name; member++) {
        const void *values = (const char *)record + member->offset;
        for (size_t i = 0; member->type == TELA_FLOAT32 && i < member->bytes / sizeof(float); i++)
            finite &= fabsf(((const float *)values)[i]) < 1e18F;
        for (size_t i = 0; member->type == TELA_FLOAT64 && i < member->bytes / sizeof(double); i++)
            finite &= fabs(((const double *)values)[i]) < 1e18;
    }
    return finite;
}

static tela_status flush(tela_outbox *box, tela_error *error)
{
    const int64_t count = box->count;
    box->count = 0;
    if (count == 0) return TELA_OK;
    return box->sink.put(box->sink.context, box->table, box->records, count, error);
}

tela_status tela_outbox_post(tela_outbox *box, int table, const void *record, size_t bytes,
                             tela_error *error)
{
    if (!box->records) box->records = malloc(TELA_BATCH_BYTES);
    if (!box->records) return tela_out_of_memory(error, "the state's records");
    if (table != box->table || (size_t)(box->count + 1) * bytes > TELA_BATCH_BYTES)
        TELA_TRY(flush(box, error));
    box->table = table;
    memcpy(box->records + (size_t)box->count++ * bytes, record, bytes);
    return TELA_OK;
}

tela_status tela_outbox_close(tela_outbox *box, tela_status status, tela_error *error)
{
    if (status == TELA_OK) status = flush(box, error);
    free(box->records);
    box->records = NULL;
    return status;
}
