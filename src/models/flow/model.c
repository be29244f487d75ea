/* Blood in a rigid vessel, by the lattice Boltzmann method. */
#include "models/flow/case_parts.h"
#include "models/flow/scene.h"
#include "models/flow/solver.h"

static double step_s(const tela_config *config)
{
    return flow_case_of(config)->step_s;
}

static double tolerance(const tela_config *config, const void *params)
{
    return flow_convergence_of(flow_case_of(config), params);
}

/* A surface without a flow passes `check`, since that is how a user finds its openings. */
static tela_status create(const tela_context *context, void **state, tela_error *error)
{
    const tela_config *config = context->config;
    const flow_case *vessel = flow_case_of(config);
    const int undriven = flow_undriven_inlet(vessel, config->params);
    if (undriven < 0) return flow_create(context, state, error);
    const char *name = vessel->openings[undriven].name;
    return tela_config_fail(
        config, "inlets", error,
        "nothing drives the inlet; give it a flow, a waveform or a pressure, as "
        "in inlets: {%s: {flow: 5 mL/s}}",
        name);
}

static const char *const method_results[] = {"fluid_nodes", "fill",   "time_step_s", "tau",
                                             "mach_max",    "mflups", "mass_error",  NULL};

const tela_model flow_model = {
    .schema = FLOW_SCHEMA,
    .prepare = flow_prepare,
    .step_s = step_s,
    .check = flow_check,
    .brief = flow_brief,
    .create = create,
    .start = flow_start,
    .advance = flow_advance,
    .remedy = flow_remedy,
    .act = flow_act,
    .read_field = flow_read_field,
    .body = flow_body,
    .exhibit = flow_exhibit_part,
    .extent = flow_extent,
    .hash = flow_hash,
    .tables = flow_tables,
    .save = flow_save,
    .load = flow_load,
    .weigh = flow_weigh,
    .results = flow_results,
    .destroy = flow_destroy,
    .runs_on_gpu = true,
    .cost = &flow_cost,
    .panels = &flow_panels,
    .scene = &flow_scene,
    .rounds_steps = true,
    .tolerance_key = "convergence",
    .tolerance = tolerance,
    .spacing_key = "lattice.spacing",
    .method_results = method_results,
    .timed_result = "mflups",
};
