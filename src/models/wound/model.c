/* Inflammation and healing of the vocal fold, after Seekhao (2019). */
#include "models/wound/book.h"
#include "models/wound/cost.h"
#include "models/wound/panels.h"
#include "models/wound/results.h"
#include "models/wound/scene.h"
#include "models/wound/state.h"

static double step_s(const tela_config *config)
{
    return wound_params_after(config, -1)->step * 3600;
}

static tela_series *history(void *state)
{
    return &((wound_state *)state)->history;
}

static tela_status results(void *state, json_t *numbers, tela_error *error)
{
    return wound_results(history(state), numbers, error);
}

static const char *const acts[] = {"injure", NULL};

const tela_model wound_model = {
    .schema = {.name = "wound",
               .summary = "inflammation and healing of an injured vocal fold",
               .params = wound_param_table,
               .params_size = sizeof(wound_params),
               .preset = "{duration: 14 d}",
               .acts = acts,
               .has_signals = true,
               .complete = wound_complete},
    .prepare = wound_prepare,
    .step_s = step_s,
    .check = wound_check,
    .create = wound_create,
    .start = wound_start,
    .advance = wound_advance,
    .act = wound_act,
    .amend = wound_amend,
    .read_field = wound_read_field,
    .show_field = wound_show_field,
    .extent = wound_extent,
    .hash = wound_hash,
    .tables = wound_tables,
    .save = wound_save,
    .load = wound_load,
    .weigh = wound_weigh,
    .results = results,
    .history = history,
    .destroy = wound_destroy,
    .runs_on_gpu = true,
    .rulebook = &wound_book,
    .cost = &wound_cost,
    .panels = &wound_panels,
    .scene = &wound_scene,
};
