/* The lung model's series. */
#include <stdlib.h>

#include "models/lung/state.h"

static const char *const column_names[COLUMNS] = {
    "time_min",  "virions", "chemokine",     "healthy",        "incubating",     "expressing",
    "apoptotic", "dead",    "t_cells_blood", "t_cells_tissue", "affected_voxels"};

static tela_status add_probes(lung_state *lung, tela_error *error)
{
    const char *label = "the probes";
    const tela_list probes = lung->config->probes;
    if (probes.count == 0) return TELA_OK;
    for (int probe = 0; probe < probes.count; probe++) {
        tela_point voxel;
        int64_t site = 0;
        (void)lung_probe_voxel(lung->config, &lung->anatomy, probe, &voxel); /* checked already */
        TELA_TRY(lung_reach_voxel(&lung->tiling, voxel, &site, error));
        TELA_TRY(TELA_APPEND(&lung->sites, site, label, error));
        for (int field = 0; field < FIELDS; field++)
            TELA_TRY(tela_series_add_column(lung->series, error, "%s_%s", probes.names[probe],
                                            lung_fields[field].name));
    }
    const size_t bytes = (size_t)probes.count * FIELDS * sizeof(float);
    lung->sites.count = 0;
    lung->probe_readings = malloc(bytes);
    if (!lung->probe_readings) return tela_out_of_memory(error, label);
    TELA_TRY(tela_device_reserve(lung->device, &lung->probe_values, bytes, label, error));
    return tela_device_store(lung->device, &lung->probe_sites, lung->sites.at,
                             (size_t)probes.count * sizeof(int64_t), label, error);
}

tela_status lung_start_series(lung_state *lung, tela_error *error)
{
    for (int i = 0; i < COLUMNS; i++)
        TELA_TRY(tela_series_add_column(lung->series, error, "%s", column_names[i]));
    TELA_TRY(add_probes(lung, error));
    int64_t foci = 0;
    TELA_TRY(lung_start_foci(lung, &foci, error));
    TELA_TRY(lung_add_row(lung, error));
    lung->series->values[COLUMN_VIRIONS] = (double)foci * lung->params->infection.virions;
    return TELA_OK;
}

tela_status lung_add_row(lung_state *lung, tela_error *error)
{
    const int readings = lung->config->probes.count * FIELDS;
    const lung_probing probing = {lung->world, lung->probe_sites, lung->probe_values};
    TELA_TRY(lung->kernels->read_probes(lung->device, &probing, readings, error));
    TELA_TRY(tela_device_fetch(lung->device, lung->probe_readings, lung->probe_values,
                               (size_t)readings * sizeof(float), error));

    double *row = NULL;
    TELA_TRY(tela_series_add_row(lung->series, &row, error));
    const lung_field_sums *sums = &lung->sums;
    row[COLUMN_TIME] = (double)lung->steps;
    row[COLUMN_VIRIONS] = tela_sum_value(&sums->totals[VIRIONS]);
    row[COLUMN_CHEMOKINE] = tela_sum_value(&sums->totals[CHEMOKINE]);
    for (int state = HEALTHY; state < CELL_STATES; state++)
        row[COLUMN_HEALTHY + state - HEALTHY] = (double)lung->cells[state];
    row[COLUMN_T_CELLS_BLOOD] = (double)lung->blood.count;
    row[COLUMN_T_CELLS_TISSUE] = (double)lung->t_cells;
    row[COLUMN_AFFECTED] =
        (double)(sums->signalled + lung->anatomy.cell_count - lung->cells[HEALTHY]);
    for (int i = 0; i < readings; i++) row[COLUMNS + i] = lung->probe_readings[i];
    return TELA_OK;
}
