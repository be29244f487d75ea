#include "models/defaults.h"

#include "core/hash.h"
#include "models/results.h"

typedef struct {
    const tela_table *tables;
    int rank;
    uint64_t sum;
} hashing;

/* By its members, since the padding between them may hold anything. */
static uint64_t hash_record(const tela_table *tables, int table, const unsigned char *record)
{
    uint64_t hash = tela_hash(0, (uint64_t)table);
    for (const tela_member *member = tables[table].members; member->name; member++)
        for (size_t at = 0; at < member->bytes; at += sizeof(uint64_t)) {
            uint64_t word = 0;
            const size_t left = member->bytes - at;
            memcpy(&word, record + member->offset + at, left < sizeof word ? left : sizeof word);
            hash = tela_hash(hash, word);
        }
    return hash;
}

static tela_status hash_records(void *context, int table, const void *records, int64_t count,
                                tela_error *error)
{
    (void)error;
    hashing *work = context;
    if (work->tables[table].everywhere && work->rank > 0) return TELA_OK;
    const unsigned char *record = records;
    for (int64_t i = 0; i < count; i++, record += work->tables[table].record_bytes)
        work->sum += hash_record(work->tables, table, record);
    return TELA_OK;
}

tela_status tela_model_hash(const tela_model *model, void *state, int rank, uint64_t *hash,
                            tela_error *error)
{
    if (model->hash) return model->hash(state, hash, error);
    hashing work = {model->tables, rank};
    TELA_TRY(model->save(state, (tela_sink){hash_records, &work}, error));
    *hash = work.sum;
    return TELA_OK;
}

tela_status tela_model_results(const tela_model *model, void *state, const tela_series *series,
                               json_t *results, tela_error *error)
{
    if (model->results) return model->results(state, results, error);
    for (int column = 1; series->rows > 0 && column < series->columns; column++) {
        const tela_result last = {series->names[column],
                                  tela_series_at(series, series->rows - 1, column)};
        TELA_TRY(tela_results_add(results, &last, 1, error));
    }
    return TELA_OK;
}
