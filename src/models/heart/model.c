/* Excitation in heart cells and tissue, by the monodomain equation. */
#include "models/heart/case.h"
#include "models/heart/scene.h"
#include "models/heart/solver.h"

static double step_s(const tela_config *config)
{
    return 1e-3 * heart_case_of(config)->scheme.dt;
}

static const char *const method_results[] = {"dt_ms", "cells", "cell_steps_per_s", NULL};

const tela_model heart_model = {
    .schema = HEART_SCHEMA,
    .prepare = heart_prepare,
    .step_s = step_s,
    .check = heart_check,
    .brief = heart_brief,
    .create = heart_create,
    .start = heart_start,
    .advance = heart_advance,
    .act = heart_act,
    .read_field = heart_read_field,
    .show_field = heart_show_field,
    .extent = heart_extent,
    .hash = heart_hash,
    .tables = heart_tables,
    .save = heart_save,
    .load = heart_load,
    .weigh = heart_weigh,
    .results = heart_results,
    .history = heart_history,
    .destroy = heart_destroy,
    .runs_on_gpu = true,
    .cost = &heart_cost,
    .panels = &heart_panels,
    .scene = &heart_scene,
    .rounds_steps = true,
    .spacing_key = "tissue.spacing",
    .method_results = method_results,
    .timed_result = "cell_steps_per_s",
};
