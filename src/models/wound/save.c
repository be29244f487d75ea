/* The wound model's tables, and filling them a batch at a time. */
#include <stdlib.h>

#include "models/wound/state.h"

static const tela_member totals_members[] = {{TELA_MEMBER(wound_totals_record, divisions, INT64)},
                                             {0}};

static const tela_member fibroblast_members[] = {
    {TELA_MEMBER(wound_fibroblast_record, at, INT32)},
    {TELA_MEMBER(wound_fibroblast_record, held, UINT32)},
    {0}};

static const tela_member cell_members[] = {{TELA_MEMBER(wound_cell_record, at, INT32)},
                                           {TELA_MEMBER(wound_cell_record, code, UINT16)},
                                           {TELA_MEMBER(wound_cell_record, resident, UINT16)},
                                           {TELA_MEMBER(wound_cell_record, timer, FLOAT32)},
                                           {TELA_MEMBER(wound_cell_record, age, FLOAT32)},
                                           {0}};

static const tela_member injury_members[] = {{TELA_MEMBER(wound_injury_record, at, INT32)},
                                             {TELA_MEMBER(wound_injury_record, injured, UINT16)},
                                             {TELA_MEMBER(wound_injury_record, damaged, UINT16)},
                                             {TELA_MEMBER(wound_injury_record, fragments, UINT16)},
                                             {TELA_MEMBER(wound_injury_record, clots, UINT16)},
                                             {TELA_MEMBER(wound_injury_record, amounts, FLOAT32)},
                                             {TELA_MEMBER(wound_injury_record, clot_age, FLOAT32)},
                                             {TELA_MEMBER(wound_injury_record, clot_life, FLOAT32)},
                                             {0}};

const tela_table wound_tables[TABLES + 1] = {
    [TABLE_TOTALS] = {"totals", sizeof(wound_totals_record), totals_members, .everywhere = true},
    [TABLE_FIBROBLASTS] = {"fibroblasts", sizeof(wound_fibroblast_record), fibroblast_members},
    [TABLE_CELLS] = {"cells", sizeof(wound_cell_record), cell_members},
    [TABLE_INJURIES] = {"injuries", sizeof(wound_injury_record), injury_members},
    [TABLE_CHEMICALS] = {"chemicals", sizeof(tela_coefficient_run), tela_coefficient_run_members},
};

/* A table is made from strips, listed cells or stored rows. */
typedef struct {
    int table;
    int64_t parts, records_in_part;
} origin;

static tela_status pack(const wound_state *wound, origin from, const wound_batch *batch,
                        int64_t parts, tela_error *error)
{
    const wound_kernels *kernels = wound->kernels;
    if (from.table == TABLE_CELLS) return kernels->pack_cells(wound->device, batch, parts, error);
    if (from.table == TABLE_INJURIES)
        return kernels->pack_injuries(wound->device, batch, parts, error);
    TELA_TRY(kernels->pack_plain(wound->device, batch, parts * from.records_in_part, error));
    return kernels->pack_resting(wound->device, batch, parts * WOUND_TURNS, error);
}

/* Closes up the records that hold more than a place, and returns how many they are. */
static int64_t drop_blanks(char *records, int64_t count, size_t record_bytes)
{
    int64_t kept = 0;
    for (int64_t i = 0; i < count; i++) {
        const char *record = records + (size_t)i * record_bytes;
        size_t zeros = sizeof(tela_point);
        while (zeros < record_bytes && record[zeros] == 0) zeros++;
        if (zeros < record_bytes)
            memmove(records + (size_t)kept++ * record_bytes, record, record_bytes);
    }
    return kept;
}

/* `batch` and `host` each have room for `most` parts. */
static tela_status save_batches(const wound_state *wound, origin from, wound_batch *batch,
                                char *host, int64_t most, tela_sink sink, tela_error *error)
{
    const size_t record_bytes = wound_tables[from.table].record_bytes;
    for (batch->first = 0; batch->first < from.parts; batch->first += most) {
        const int64_t left = from.parts - batch->first, parts = left < most ? left : most;
        const size_t bytes = (size_t)(parts * from.records_in_part) * record_bytes;
        TELA_TRY(tela_device_zero(wound->device, batch->records, bytes, error));
        TELA_TRY(pack(wound, from, batch, parts, error));
        TELA_TRY(tela_device_fetch(wound->device, host, batch->records, bytes, error));
        const int64_t count = drop_blanks(host, parts * from.records_in_part, record_bytes);
        if (count > 0) TELA_TRY(sink.put(sink.context, from.table, host, count, error));
    }
    return TELA_OK;
}

static tela_status save_table(const wound_state *wound, origin from, tela_sink sink,
                              tela_error *error)
{
    if (from.parts == 0) return TELA_OK;
    const char *label = "the records";
    const size_t part_bytes = (size_t)from.records_in_part * wound_tables[from.table].record_bytes;
    const int64_t fit = (int64_t)(WOUND_BATCH_BYTES / part_bytes) + 1,
                  most = from.parts < fit ? from.parts : fit;
    char *host = malloc((size_t)most * part_bytes);
    if (!host) return tela_out_of_memory(error, label);
    wound_batch batch = {.world = wound->world};
    tela_status status =
        tela_device_reserve(wound->device, &batch.records, (size_t)most * part_bytes, label, error);
    if (status == TELA_OK) status = save_batches(wound, from, &batch, host, most, sink, error);
    tela_device_release(wound->device, &batch.records);
    free(host);
    return status;
}

tela_status wound_save(void *state, tela_sink sink, tela_error *error)
{
    const wound_state *wound = state;
    const wound_world *world = &wound->world;
    const wound_totals_record totals = {wound->divisions};
    TELA_TRY(sink.put(sink.context, TABLE_TOTALS, &totals, 1, error));
    const origin origins[] = {
        {TABLE_FIBROBLASTS, tela_strip_count(&world->tiles), wound_runs_in_strip(world)},
        {TABLE_CELLS, world->cell_count, 1},
        {TABLE_INJURIES, wound_row_count(world, &wound->tally), 1}};
    for (int i = 0; i < TELA_COUNT(origins); i++)
        TELA_TRY(save_table(wound, origins[i], sink, error));
    return tela_diffusion_save(wound->diffusion, sink, TABLE_CHEMICALS, error);
}
