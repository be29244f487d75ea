/* A viral infection of the lung and the response of T cells, after SIMCoV (Moses et al., 2021). */
#include "models/lung/cost.h"
#include "models/lung/panels.h"
#include "models/lung/results.h"
#include "models/lung/scene.h"
#include "models/lung/simcov.h"
#include "models/lung/state.h"

static double step_s(const tela_config *config)
{
    (void)config;
    return 60;
}

static tela_status results(void *state, json_t *numbers, tela_error *error)
{
    const lung_state *lung = state;
    return lung_results(lung->series, lung->anatomy.focus_count, numbers, error);
}

static const char *const acts[] = {"infect", NULL};

const tela_model lung_model = {
    .schema = {.name = "lung",
               .summary = "a viral infection of the lung, and the response of T cells",
               .params = lung_param_table,
               .params_size = sizeof(lung_params),
               .preset = "{duration: 23 d, output: {series: 1 h}}",
               .acts = acts,
               .output = lung_output_table,
               .dialect = &lung_simcov_dialect,
               .has_signals = true,
               .complete = lung_complete},
    .prepare = lung_prepare,
    .step_s = step_s,
    .check = lung_check,
    .create = lung_create,
    .start = lung_start,
    .advance = lung_advance,
    .act = lung_act,
    .amend = lung_amend,
    .read_field = lung_read_field,
    .extent = lung_extent,
    .hash = lung_hash,
    .tables = lung_tables,
    .save = lung_save,
    .load = lung_load,
    .weigh = lung_weigh,
    .rulebook = &lung_book,
    .cost = &lung_cost,
    .results = results,
    .destroy = lung_destroy,
    .runs_on_gpu = true,
    .panels = &lung_panels,
    .scene = &lung_scene,
    .writer = &lung_simcov_writer,
    .whole_without_memory = true,
};
