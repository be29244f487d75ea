#include "models/wound/results.h"

#include <math.h>

#include "models/results.h"
#include "models/wound/patterns.h"

static double at_end(const tela_series *series, const char *name)
{
    const int column = tela_series_find(series, name);
    return column < 0 || series->rows == 0 ? NAN : tela_series_at(series, series->rows - 1, column);
}

/* From when `healed` stays at 0.9 or more. */
static double days_to_heal(const tela_series *series)
{
    const int healed = tela_series_find(series, "healed");
    if (healed < 0) return NAN;
    int64_t row = series->rows;
    while (row > 0 && tela_series_at(series, row - 1, healed) >= 0.9) row--;
    return row < series->rows ? tela_series_at(series, row, 0) / 24 : NAN;
}

/* NULL if memory ran out. */
static json_t *patterns_met(const tela_series *series)
{
    tela_check checks[PATTERNS];
    const int count = wound_judge_patterns(series, checks);
    if (count == 0) return json_null();
    json_t *numbers = json_array();
    for (int i = 0; i < count; i++) {
        if (checks[i].met && json_array_append_new(numbers, json_integer(i + 1)) != 0) {
            json_decref(numbers);
            return NULL;
        }
    }
    return numbers;
}

tela_status wound_results(const tela_series *series, json_t *results, tela_error *error)
{
    const tela_result numbers[] = {
        {"healed", at_end(series, "healed")},
        {"collagen", at_end(series, "collagen")},
        {"elastin", at_end(series, "elastin")},
        {"hyaluronan", at_end(series, "hyaluronan")},
        {"days_to_heal", days_to_heal(series)},
        {"neutrophil_peak_h", wound_peak_h(series, "wound_neutrophils")},
        {"macrophage_peak_h", wound_peak_h(series, "wound_macrophages")},
        {"fibroblast_peak_h", wound_peak_h(series, "wound_fibroblasts")},
        {"tnf_peak_h", wound_peak_h(series, "tnf_pg_ml")},
        {"il1b_peak_h", wound_peak_h(series, "il1b_pg_ml")},
        {"collagen_peak_h", wound_peak_h(series, "collagen")},
    };
    TELA_TRY(tela_results_add(results, numbers, TELA_COUNT(numbers), error));
    if (json_object_set_new(results, "patterns_met", patterns_met(series)) != 0)
        return tela_out_of_memory(error, "the results");
    return TELA_OK;
}
