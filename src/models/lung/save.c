/* The lung model's tables, and filling them. */
#include "models/lung/state.h"
#include "space/harvest.h"

static const tela_member blood_members[] = {
    {TELA_MEMBER(lung_blood, count, INT64)}, {TELA_MEMBER(lung_blood, arrived, INT64)}, {0}};

static const tela_member reached_members[] = {{TELA_MEMBER(lung_reached_record, at, INT32)},
                                              {TELA_MEMBER(lung_reached_record, to, INT32)},
                                              {0}};

static const tela_member levels_members[] = {{TELA_MEMBER(lung_levels_record, at, INT32)},
                                             {TELA_MEMBER(lung_levels_record, virions, FLOAT32)},
                                             {TELA_MEMBER(lung_levels_record, chemokine, FLOAT32)},
                                             {0}};

static const tela_member cells_members[] = {{TELA_MEMBER(lung_cells_record, at, INT32)},
                                            {TELA_MEMBER(lung_cells_record, sheds, UINT32)},
                                            {TELA_MEMBER(lung_cells_record, state, UINT8)},
                                            {TELA_MEMBER(lung_cells_record, due, INT32)},
                                            {0}};

static const tela_member t_cell_members[] = {{TELA_MEMBER(lung_traveller, at, INT32)},
                                             {TELA_MEMBER(lung_traveller, dies, INT32)},
                                             {TELA_MEMBER(lung_traveller, bound, INT32)},
                                             {0}};

const tela_table lung_tables[TABLES + 1] = {
    [TABLE_BLOOD] = {"blood", sizeof(lung_blood), blood_members, .everywhere = true},
    [TABLE_REACHED] = {"reached", sizeof(lung_reached_record), reached_members},
    [TABLE_LEVELS] = {"levels", sizeof(lung_levels_record), levels_members},
    [TABLE_CELLS] = {"cells", sizeof(lung_cells_record), cells_members},
    [TABLE_T_CELLS] = {"t_cells", sizeof(lung_traveller), t_cell_members},
    [TABLE_SIGNALS] = TELA_SIGNALS_TABLE,
};

static tela_status pack(const void *state, int table, int64_t first, int64_t parts, void *records,
                        tela_error *error)
{
    const lung_state *lung = state;
    const lung_kernels *kernels = lung->kernels;
    const lung_saving job = {lung->world, records, first};
    return (table == TABLE_LEVELS  ? kernels->save_levels
            : table == TABLE_CELLS ? kernels->save_cells
                                   : kernels->save_t_cells)(lung->device, &job, parts, error);
}

tela_status lung_save(void *state, tela_sink sink, tela_error *error)
{
    const lung_state *lung = state;
    tela_span reached;
    TELA_TRY(lung_find_reached(&lung->tiling, &reached, error));
    TELA_TRY(sink.put(sink.context, TABLE_BLOOD, &lung->blood, 1, error));
    if (tela_span_points(&reached) > 0)
        TELA_TRY(sink.put(sink.context, TABLE_REACHED, &reached, 1, error));
    for (int table = TABLE_LEVELS; table <= TABLE_T_CELLS; table++) {
        const int64_t parts = table == TABLE_T_CELLS ? lung->world.t_cell_count
                                                     : (int64_t)lung->tiling.published * LUNG_ROWS;
        const tela_crop crop = {table, lung_tables[table].record_bytes, parts, 1, pack, lung};
        TELA_TRY(tela_harvest(lung->device, &crop, sink, error));
    }
    return tela_signals_save(lung->signals, sink, TABLE_SIGNALS, error);
}
