/* Builds a box of the lung model from records, and refuses any that no run could have saved. */
#include "models/lung/state.h"

_Static_assert(sizeof(lung_reached_record) == sizeof(tela_span), "a span is saved as it is");

typedef struct {
    lung_state *lung;
    void *records; /* a batch, on the device */
    int64_t bloods;
} loader;

/* ---- One record. Each check returns what is wrong with it, or NULL. ---- */

static const char *check_levels(const lung_state *lung, const lung_levels_record *record,
                                bool *wakes)
{
    const lung_rules rules = lung_rules_of(lung->params, lung->steps);
    for (int x = 0; x < TELA_WORD; x++) {
        const float inside = record->at.x + x < lung->world.size[0];
        if (!(record->virions[x] >= 0 &&
              record->virions[x] <= inside * rules.substances[VIRIONS].cap &&
              record->chemokine[x] >= 0 && record->chemokine[x] <= inside))
            return "an impossible level";
    }
    *wakes = true;
    return NULL;
}

static const char *check_cells(const lung_state *lung, const lung_cells_record *record, bool *wakes)
{
    const uint32_t cells = lung_cells_along(&lung->anatomy, record->at, TELA_WORD);
    for (int x = 0; x < TELA_WORD; x++) {
        const int state = record->state[x];
        const bool infected = state >= INCUBATING && state <= APOPTOTIC;
        const bool sheds = record->sheds >> x & 1;
        if (state == HEALTHY || state > DEAD ||
            (state != APOPTOTIC && sheds != (state == EXPRESSING)))
            return "a cell in no known state";
        if (state != AIR && !(cells >> x & 1)) return "a cell where the scenario has air";
        if (infected && record->due[x] < lung->steps) return "a cell that is overdue";
        *wakes |= infected;
    }
    return NULL;
}

static const char *check_t_cell(const lung_state *lung, const lung_traveller *cell)
{
    return cell->dies < lung->steps || cell->bound < 0 ? "a T cell that is overdue" : NULL;
}

static const char *check_record(const lung_state *lung, int table, const void *record, bool *wakes)
{
    const tela_span own = tela_own_box(lung->partition);
    const tela_point at = *(const tela_point *)record;
    if (!tela_span_holds(&own, at)) return "a record outside its part of the grid";
    if (table == TABLE_T_CELLS) return check_t_cell(lung, record);
    if (at.x % TELA_WORD != 0) return "a run of voxels that starts amiss";
    return table == TABLE_LEVELS ? check_levels(lung, record, wakes)
                                 : check_cells(lung, record, wakes);
}

/* ---- Batches ---- */

static tela_status place_record(lung_state *lung, int table, const void *record, tela_error *error)
{
    const tela_point at = *(const tela_point *)record;
    bool wakes = false;
    const char *wrong = check_record(lung, table, record, &wakes);
    if (wrong)
        return tela_fail(error, TELA_BAD_INPUT, "the saved lung has %s, at voxel [%d, %d, %d]",
                         wrong, at.x, at.y, at.z);
    if (table == TABLE_T_CELLS) return TELA_OK;
    int64_t site = 0;
    TELA_TRY(lung_reach_voxel(&lung->tiling, at, &site, error));
    if (wakes) TELA_TRY(lung_wake(&lung->tiling, (int32_t)(site / LUNG_VOXELS), error));
    return TELA_APPEND(&lung->sites, site, "the records", error);
}

static tela_status take_batch(loader *load, int table, const char *records, int64_t count,
                              tela_error *error)
{
    const char *label = "the records";
    lung_state *lung = load->lung;
    const size_t record_bytes = lung_tables[table].record_bytes;
    for (int64_t i = 0; i < count; i++)
        TELA_TRY(place_record(lung, table, records + (size_t)i * record_bytes, error));
    if (table == TABLE_T_CELLS) return lung_add_t_cells(lung, (const void *)records, count, error);

    lung->sites.count = 0;
    TELA_TRY(lung_publish_tiles(&lung->tiling, error));
    TELA_TRY(tela_device_store(lung->device, &lung->device_sites, lung->sites.at,
                               (size_t)count * sizeof(int64_t), label, error));
    TELA_TRY(tela_device_store(lung->device, (void *)&load->records, records,
                               (size_t)count * record_bytes, label, error));
    const lung_loading job = {lung->world, load->records, lung->device_sites};
    return (table == TABLE_LEVELS ? lung->kernels->load_levels
                                  : lung->kernels->load_cells)(lung->device, &job, count, error);
}

static tela_status take_reached(lung_state *lung, const tela_span *spans, int64_t count,
                                tela_error *error)
{
    for (int64_t i = 0; i < count; i++) {
        for (int axis = 0; axis < 3; axis++)
            if (spans[i].to[axis] <= spans[i].from[axis] ||
                spans[i].to[axis] > lung->world.size[axis])
                return tela_fail(error, TELA_BAD_INPUT, "the saved lung reaches beyond its grid");
        lung->tiling.reached = tela_span_hull(lung->tiling.reached, spans[i]);
    }
    return TELA_OK;
}

static tela_status take(void *context, int table, const void *records, int64_t count,
                        tela_error *error)
{
    loader *load = context;
    if (table == TABLE_REACHED) return take_reached(load->lung, records, count, error);
    if (table == TABLE_SIGNALS)
        return tela_signals_take(load->lung->signals, records, count, error);
    if (table == TABLE_BLOOD) {
        load->bloods += count;
        if (count > 0) load->lung->blood = *(const lung_blood *)records;
        return TELA_OK;
    }
    return count > 0 ? take_batch(load, table, records, count, error) : TELA_OK;
}

/* ---- The whole ---- */

static tela_status take_stock(lung_state *lung, lung_tally *stock, tela_error *error)
{
    lung_world *world = &lung->world;
    TELA_TRY(lung_publish_tiles(&lung->tiling, error));
    TELA_TRY(lung_make_room(lung, world, lung_most_arrivals(lung, world, 0, 0), error));
    TELA_TRY(tela_device_zero(lung->device, world->tally, sizeof *stock, error));
    TELA_TRY(lung->kernels->take_stock(lung->device, world, lung->tiling.published, error));
    TELA_TRY(tela_device_fetch(lung->device, stock, world->tally, sizeof *stock, error));
    if (stock->arrivals != lung->living)
        return tela_fail(error, TELA_BAD_INPUT, "the saved lung has two T cells on one voxel");
    stock->arrivals = 0;
    TELA_TRY(lung_fetch_requests(lung, stock, error));
    return tela_device_zero(lung->device, world->tally, sizeof *stock, error);
}

static bool is_possible(lung_blood blood)
{
    const int64_t most = INT64_MAX / 2;
    return blood.count >= 0 && blood.count <= most && blood.arrived >= 0 && blood.arrived <= most;
}

tela_status lung_load(void *state, tela_moment moment, tela_source source, tela_error *error)
{
    lung_state *lung = state;
    (void)lung_amend(lung, moment.events);
    lung->steps = moment.steps;
    lung->world.rng.step = (uint32_t)moment.steps;
    for (lung->next_focus = 0; lung->next_focus < lung->anatomy.focus_count &&
                               lung->anatomy.foci[lung->next_focus].step < moment.steps;)
        lung->next_focus++;
    TELA_TRY(lung_start_afresh(lung, error));

    loader load = {lung};
    const tela_status status = source.pour(source.context, (tela_sink){take, &load}, error);
    tela_device_release(lung->device, (void *)&load.records);
    TELA_TRY(status);
    if (load.bloods != 1 || !is_possible(lung->blood))
        return tela_fail(error, TELA_BAD_INPUT, "the saved lung's blood is missing or impossible");

    lung_tally stock;
    TELA_TRY(tela_signals_finish_loading(lung->signals, error));
    TELA_TRY(take_stock(lung, &stock, error));
    TELA_TRY(lung_post_halos(lung, error));
    TELA_TRY(lung_open_accounts(lung, &stock, error));
    return lung_take_halos(lung, error);
}
