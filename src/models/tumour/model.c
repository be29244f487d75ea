/* A spheroid of soft, sticky cells on no lattice, after Stella, Chignola and Milotti (2014). */
#include <stdlib.h>

#include "models/tumour/book.h"
#include "models/tumour/cost.h"
#include "models/tumour/fields.h"
#include "models/tumour/panels.h"
#include "models/tumour/scene.h"
#include "models/tumour/state.h"

static double step_s(const tela_config *config)
{
    return ((const tumour_params *)config->params)->time_step;
}

static tela_status create(const tela_context *context, void **state, tela_error *error)
{
    tumour_state *tumour = *state = malloc(sizeof *tumour);
    if (!tumour) return tela_out_of_memory(error, "the tumour");
    const tumour_case *given = tumour_case_of(context->config);
    const tumour_needs needs = tumour_needs_of(context->config->params);
    *tumour = (tumour_state){.config = context->config,
                             .given = given,
                             .device = context->device,
                             .partition = context->partition,
                             .series = context->series,
                             .needs = needs,
                             .world.is_wide = needs.wide_records,
                             .heap.record_bytes = (int)tumour_record_bytes(needs.wide_records),
                             .guests = {context->partition, given->frame},
                             .kernels = TELA_PICK_KERNELS(context->device, tumour_kernels)};
    TELA_TRY(tumour_name_columns(context->config, context->series, error));
    return tumour_readout_create(tumour, error);
}

static bool amend(void *state, int applied)
{
    tumour_state *tumour = state;
    tumour->params = tela_config_params(tumour->config, applied);
    return true;
}

static void destroy(void *state)
{
    tumour_state *tumour = state;
    if (!tumour) return;
    tumour_readout_destroy(tumour);
    tela_guests_free(&tumour->guests);
    free(tumour);
}

const tela_model tumour_model = {
    .schema = {.name = "tumour",
               .summary = "a spheroid of tumour cells, growing in culture medium",
               .params = tumour_param_table,
               .params_size = sizeof(tumour_params),
               .preset = "{duration: 14 d, output: {series: 2 h}}",
               .has_signals = true,
               .complete = tumour_complete},
    .prepare = tumour_prepare,
    .step_s = step_s,
    .check = tumour_check,
    .create = create,
    .start = tumour_start,
    .advance = tumour_advance,
    .act = tumour_act,
    .amend = amend,
    .read_field = tumour_read_field,
    .crowd = tumour_crowd,
    .extent = tumour_extent,
    .hash = tumour_hash,
    .tables = tumour_tables,
    .save = tumour_save,
    .load = tumour_load,
    .weigh = tumour_weigh,
    .results = tumour_results,
    .destroy = destroy,
    .runs_on_gpu = true,
    .rulebook = &tumour_book,
    .panels = &tumour_panels,
    .scene = &tumour_scene,
    .cost = &tumour_cost,
};
