#include "models/lung/results.h"

#include <math.h>

#include "models/lung/names.h"
#include "models/results.h"

/* The first, if several rows tie. */
static int64_t peak_row(const tela_series *series, int column)
{
    int64_t peak = 0;
    for (int64_t row = 1; row < series->rows; row++)
        if (tela_series_at(series, row, column) > tela_series_at(series, peak, column)) peak = row;
    return peak;
}

static double peak_of(const tela_series *series, int column)
{
    return tela_series_at(series, peak_row(series, column), column);
}

static double day_of(const tela_series *series, int64_t row)
{
    return tela_series_at(series, row, COLUMN_TIME) / (24 * 60);
}

static double living_infected(const tela_series *series, int64_t row)
{
    return tela_series_at(series, row, COLUMN_INCUBATING) +
           tela_series_at(series, row, COLUMN_EXPRESSING) +
           tela_series_at(series, row, COLUMN_APOPTOTIC);
}

static bool is_clear(const tela_series *series, int64_t row)
{
    return tela_series_at(series, row, COLUMN_VIRIONS) < 1 && living_infected(series, row) == 0;
}

static double day_cleared(const tela_series *series)
{
    int64_t row = series->rows;
    while (row > 0 && is_clear(series, row - 1)) row--;
    return row < series->rows ? day_of(series, row) : NAN;
}

tela_status lung_results(const tela_series *series, int64_t foci, json_t *results,
                         tela_error *error)
{
    if (series->rows == 0) return TELA_OK;
    const int64_t last = series->rows - 1;
    const double infected =
        living_infected(series, last) + tela_series_at(series, last, COLUMN_DEAD);
    const double cells = infected + tela_series_at(series, last, COLUMN_HEALTHY);
    const tela_result numbers[] = {
        {"epithelial_cells", cells, .whole = true},
        {"foci", (double)foci, .whole = true},
        {"peak_virions", peak_of(series, COLUMN_VIRIONS)},
        {"peak_virions_time_d", day_of(series, peak_row(series, COLUMN_VIRIONS))},
        {"peak_t_cells_tissue", peak_of(series, COLUMN_T_CELLS_TISSUE), .whole = true},
        {"peak_apoptotic", peak_of(series, COLUMN_APOPTOTIC), .whole = true},
        {"infected_cells", infected, .whole = true},
        {"infected_fraction", cells > 0 ? infected / cells : 0},
        {"cleared_time_d", day_cleared(series)},
    };
    return tela_results_add(results, numbers, TELA_COUNT(numbers), error);
}
