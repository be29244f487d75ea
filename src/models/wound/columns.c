/* The wound model's series. wound_name_columns names them in the order that wound_add_row fills. */
#include <stdlib.h>

#include "models/wound/state.h"
#include "rules/columns.h"

static const char *const cell_prefixes[] = {"", "active_", "wound_"};

/* Where each part of a row's sums over the ranks begins. */
enum {
    SUM_CELLS,
    SUM_PATCHES = CELL_COUNTS,
    SUM_BREEDS = SUM_PATCHES + PATCH_COUNTS,
    SUMS = SUM_BREEDS + CELL_SETS * MOST_ADDED
};

static const tela_list *added_kinds(const tela_config *config)
{
    return &((const wound_params *)config->params)->kinds;
}

static tela_status add_columns(tela_series *series, tela_error *error)
{
    static const char *const first[] = {"time_h", "damaged_mm3", "healed", "fragments"};
    for (int i = 0; i < TELA_COUNT(first); i++)
        TELA_TRY(tela_series_add_column(series, error, "%s", first[i]));
    for (int p = 0; p < PROTEINS; p++)
        TELA_TRY(tela_series_add_column(series, error, "%s", wound_protein_names[p]));
    TELA_TRY(tela_series_add_column(series, error, "platelets"));
    for (int i = 0; i < TELA_COUNT(cell_prefixes) * KINDS; i++)
        TELA_TRY(tela_series_add_column(series, error, "%s%s", cell_prefixes[i / KINDS],
                                        wound_kind_names[i % KINDS]));
    TELA_TRY(tela_series_add_column(series, error, "divisions"));
    for (int c = 0; c < CHEMICALS; c++)
        TELA_TRY(tela_series_add_column(series, error, "%s_pg_ml", wound_chemical_names[c]));
    return TELA_OK;
}

tela_status wound_name_columns(const tela_config *config, tela_series *series, tela_error *error)
{
    const tela_list *added = added_kinds(config);
    TELA_TRY(add_columns(series, error));
    for (int probe = 0; probe < config->probes.count; probe++)
        for (int field = 0; field < WOUND_PROBE_FIELDS; field++)
            TELA_TRY(tela_add_named_column(config, "probes", config->probes.names[probe], series,
                                           error, "%s_%s%s", config->probes.names[probe],
                                           wound_fields[field].name,
                                           field < FIELD_PROTEINS ? "_pg_ml" : ""));
    for (int i = 0; i < CELL_SETS * added->count; i++)
        TELA_TRY(tela_add_named_column(config, "kinds", added->names[i / CELL_SETS], series, error,
                                       "%s%s", cell_prefixes[i % CELL_SETS],
                                       added->names[i / CELL_SETS]));
    return tela_signals_add_columns(config, series, error);
}

static tela_status place_probes(wound_state *wound, tela_error *error)
{
    const wound_params *params = wound->config->params;
    const wound_plan *plan = &wound->anatomy.plan;
    const int readings = wound->config->probes.count * WOUND_PROBE_FIELDS;
    TELA_TRY(tela_probes_create(wound->device, readings, &wound->readings, error));
    return tela_probes_place(wound->device, wound->config, params->tissue.patch * 1e-6, plan->size,
                             plan->dimensions, &wound->probes, error);
}

tela_status wound_start_series(wound_state *wound, tela_error *error)
{
    TELA_TRY(wound_name_columns(wound->config, &wound->history, error));
    TELA_TRY(wound_name_columns(wound->config, wound->series, error));
    return place_probes(wound, error);
}

static tela_status sum_over_ranks(wound_state *wound, int64_t sums[SUMS], tela_error *error)
{
    memcpy(sums + SUM_CELLS, wound->tally.cells.count, CELL_COUNTS * sizeof *sums);
    memcpy(sums + SUM_PATCHES, wound->tally.patches.count, PATCH_COUNTS * sizeof *sums);
    sums[SUM_CELLS + CELLS_ALL + FIBROBLAST] += wound->plain;
    sums[SUM_CELLS + CELLS_IN_ZONE + FIBROBLAST] += sums[SUM_PATCHES + ZONE_PLAIN];
    for (int i = 0; i < CELL_SETS * MOST_ADDED; i++) {
        const int like = wound->world.rules.kinds[FIRST_ADDED + i / CELL_SETS].like;
        sums[SUM_BREEDS + i] = wound->tally.breeds.count[i];
        sums[SUM_CELLS + i % CELL_SETS * KINDS + like] -= sums[SUM_BREEDS + i];
    }
    return wound_share_borders(wound, sums, SUMS, error);
}

/* These two return the next value to fill. */
static double *fill_patches(const wound_state *wound, const int64_t *count, double *value)
{
    const double side_mm = wound->params->tissue.patch / 1000, zone = (double)count[ZONE_PATCHES];
    const double damaged = (double)count[PATCHES_DAMAGED], injured = (double)count[PATCHES_INJURED];
    *value++ = damaged * side_mm * side_mm * side_mm;
    *value++ = injured > 0 ? 1 - damaged / injured : 1;
    *value++ = (double)count[ZONE_FRAGMENTS] / zone;
    for (int p = 0; p < PROTEINS; p++)
        *value++ = (double)count[ZONE_PROTEINS + p] / WOUND_FIXED / zone;
    *value++ = (double)count[PATCHES_CLOTTED];
    return value;
}

static double *fill_cells(const wound_state *wound, const int64_t *count, double *value)
{
    for (int i = 0; i < CELLS_BORN; i++) value[i] = (double)count[i];
    value[CELLS_BORN] = (double)wound->divisions;
    return value + CELLS_BORN + 1;
}

tela_status wound_add_row(wound_state *wound, tela_error *error)
{
    double means[CHEMICALS];
    int64_t sums[SUMS];
    TELA_TRY(tela_diffusion_means(wound->diffusion, means, error));
    TELA_TRY(sum_over_ranks(wound, sums, error));
    wound->divisions += sums[SUM_CELLS + CELLS_BORN];

    double *row = NULL;
    TELA_TRY(tela_series_add_row(&wound->history, &row, error));
    double *value = row;
    *value++ = (double)wound->steps * wound->params->step;
    value = fill_cells(wound, sums + SUM_CELLS, fill_patches(wound, sums + SUM_PATCHES, value));
    for (int c = 0; c < CHEMICALS; c++)
        *value++ = wound->params->chemicals[c].baseline + fmax(means[c], 0);
    const wound_probing probing = {wound->world, wound->probes, wound->readings.on_device};
    TELA_TRY(wound->kernels->read_probes(wound->device, &probing, wound->readings.count, error));
    TELA_TRY(tela_probes_collect(wound->device, &wound->readings, value, error));
    value += wound->readings.count;
    for (int i = 0; i < CELL_SETS * added_kinds(wound->config)->count; i++)
        *value++ = (double)sums[SUM_BREEDS + i];
    tela_signals_fill_row(wound->signals, value);

    if (!tela_series_due(wound->series, wound->steps)) return TELA_OK;
    TELA_TRY(tela_series_add_row(wound->series, &value, error));
    memcpy(value, row, (size_t)wound->history.columns * sizeof *row);
    return TELA_OK;
}
