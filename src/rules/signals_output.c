/* The signals as others see them: columns, fields, the hash and records. */
#include <stdlib.h>

#include "rules/columns.h"
#include "rules/signals_state.h"
#include "space/reading.h"
#include "space/shape.h"

enum { COLUMN_MEAN, COLUMN_TOTAL, OWN_COLUMNS };

/* ---- Columns ---- */

int tela_signals_column_count(const tela_config *config)
{
    return tela_additions_of(config->params)->signals.count * (OWN_COLUMNS + config->probes.count);
}

tela_status tela_signals_add_columns(const tela_config *config, tela_series *series,
                                     tela_error *error)
{
    const tela_additions *added = tela_additions_of(config->params);
    for (int s = 0; s < added->signals.count; s++)
        TELA_TRY(tela_name_signal_columns(config, s, series, error));
    for (int probe = 0; probe < config->probes.count; probe++)
        for (int s = 0; s < added->signals.count; s++)
            TELA_TRY(tela_add_named_column(
                config, "probes", config->probes.names[probe], series, error, "%s_%s%s",
                config->probes.names[probe], added->signals.names[s],
                tela_column_suffix(tela_signal_of(added, s)->unit).text));
    return TELA_OK;
}

tela_status tela_signals_place_probes(tela_signals *signals, tela_error *error)
{
    const tela_terrain *terrain = &signals->terrain;
    const int readings = signals->config->probes.count * signals->count;
    TELA_TRY(tela_probes_create(signals->device, readings, &signals->probes, error));
    return tela_probes_place(signals->device, signals->config, terrain->spacing * 1e-6,
                             terrain->size, terrain->dimensions, &signals->probe_points, error);
}

tela_status tela_signals_take_stock(tela_signals *signals, tela_error *error)
{
    const tela_terrain *terrain = &signals->terrain;
    const double points = (double)terrain->size[0] * terrain->size[1] * terrain->size[2],
                 volume = terrain->spacing * terrain->spacing * terrain->spacing;
    double means[TELA_LANES] = {0}, totals[TELA_LANES];
    TELA_TRY(tela_signals_publish(signals, error));
    TELA_TRY(tela_diffusion_totals(signals->levels, totals, error));
    if (terrain->holds) TELA_TRY(tela_diffusion_means(signals->levels, means, error));
    for (int s = 0; s < signals->count; s++) {
        const char *unit = tela_signal_of(tela_additions_of(signals->config->params), s)->unit;
        const double one =
            tela_amount_in((tela_amount){1, tela_amount_unit(unit).text}, unit, 1, 0);
        double *columns = signals->row + OWN_COLUMNS * s;
        columns[COLUMN_MEAN] = fmax(terrain->holds ? means[s] : totals[s] / points, 0);
        columns[COLUMN_TOTAL] = fmax(totals[s], 0) * volume / one;
    }
    const tela_signal_probing job = {signals->device_grids, tela_own_box(signals->partition),
                                     signals->probe_points, signals->probes.on_device};
    TELA_TRY(signals->kernels->probe(signals->device, &job, signals->probes.count, error));
    return tela_probes_collect(signals->device, &signals->probes,
                               signals->row + OWN_COLUMNS * signals->count, error);
}

void tela_signals_fill_row(const tela_signals *signals, double *values)
{
    if (signals)
        memcpy(values, signals->row,
               (size_t)tela_signals_column_count(signals->config) * sizeof *values);
}

/* ---- Fields ---- */

typedef struct {
    const tela_signals *signals;
    tela_signal_view view;
} reading;

static tela_status fill_view(void *job, tela_error *error)
{
    const reading *read = job;
    const tela_device *device = read->signals->device;
    return read->signals->kernels->view(
        device, &read->view,
        tela_stretch_count(read->view.window.points.to, device->kind == TELA_DEVICE_CUDA), error);
}

tela_status tela_signals_read(const tela_signals *signals, int signal, tela_box box, int64_t stride,
                              float *values, bool on_device, tela_error *error)
{
    reading read = {signals, {signals->device_grids, signal, tela_view_of(box, stride, values)}};
    if (!on_device)
        return tela_fill_view(signals->device, &read.view.window, false, fill_view, &read, error);
    TELA_TRY(fill_view(&read, error));
    return tela_device_wait(signals->device, error);
}

tela_span tela_signals_dosed(const tela_signals *signals)
{
    return signals ? signals->past.dosed : (tela_span){0};
}

double tela_signals_live(const tela_signals *signals)
{
    double count = 0;
    for (int g = 0; signals && g < signals->grids.levels.grid_count; g++) {
        const tela_grid *grid = &signals->grids.levels.grids[g];
        count += grid->lanes * (double)tela_span_points(&grid->live);
        if (signals->sinks)
            count += grid->lanes * (double)tela_span_points(&signals->grids.sinks.grids[g].live);
    }
    return count;
}

/* ---- The state ---- */

/* The odd factor sets it apart from a model's own chemicals, and the ranks' parts still add up. */
tela_status tela_signals_hash(tela_signals *signals, uint64_t *hash, tela_error *error)
{
    uint64_t own = 0;
    if (signals) TELA_TRY(tela_diffusion_hash(signals->levels, &own, error));
    *hash += 3 * own;
    return TELA_OK;
}

tela_status tela_signals_save(tela_signals *signals, tela_sink sink, int table, tela_error *error)
{
    return signals ? tela_diffusion_save(signals->levels, sink, table, error) : TELA_OK;
}

tela_status tela_signals_take(tela_signals *signals, const void *records, int64_t count,
                              tela_error *error)
{
    if (signals) return tela_diffusion_take(signals->levels, records, count, error);
    if (count == 0) return TELA_OK;
    return tela_fail(error, TELA_BAD_INPUT,
                     "the saved state has signals, and its scenario has none");
}

tela_status tela_signals_finish_loading(tela_signals *signals, tela_error *error)
{
    if (!signals) return TELA_OK;
    TELA_TRY(tela_diffusion_finish_loading(signals->levels, error));
    return tela_signals_take_stock(signals, error);
}
