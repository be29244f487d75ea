/* The flow model's series and headline numbers, in the units of the clinic. */
#include "models/results.h"

#include "models/flow/state.h"

static const double per_mmhg = 1 / 133.322387415, per_ml = 1e6, per_mm = 1e3;

tela_status flow_add_columns(flow_state *flow, tela_error *error)
{
    static const char *const at_probes[] = {"pressure_mmHg", "velocity_x_m_s", "velocity_y_m_s",
                                            "velocity_z_m_s"};
    const flow_case *vessel = flow->vessel;
    const tela_list probes = flow->config->probes;
    tela_series *series = flow->series;
    TELA_TRY(tela_series_add_column(series, error, "time_s"));
    for (int k = 0; k < vessel->opening_count; k++) {
        TELA_TRY(tela_series_add_column(series, error, "%s_flow_mL_s", vessel->openings[k].name));
        TELA_TRY(
            tela_series_add_column(series, error, "%s_pressure_mmHg", vessel->openings[k].name));
    }
    for (int i = 0; i < probes.count * FLOW_PROBE_VALUES; i++)
        TELA_TRY(tela_series_add_column(series, error, "%s_%s", probes.names[i / FLOW_PROBE_VALUES],
                                        at_probes[i % FLOW_PROBE_VALUES]));
    for (int i = 0; i < vessel->patch_count; i++)
        TELA_TRY(tela_series_add_column(series, error, "%s_wss_Pa", vessel->patches[i].name));
    return TELA_OK;
}

/* In mL/s and mmHg. Flow counts into an inlet, and out of an outlet. */
typedef struct {
    double flow, pressure, least, most;
} reading;

static reading read_opening(const flow_state *flow, int k, bool over_period)
{
    const flow_account *account = &flow->accounts[k];
    const double flows = (flow->vessel->openings[k].is_inlet ? -per_ml : per_ml) * flow->units.flow,
                 pressures = per_mmhg * flow->units.pressure,
                 now = pressures * flow_mean_of(account->pressures);
    if (!over_period) return (reading){flows * flow_mean_of(account->flows) + 0.0, now, now, now};
    return (reading){flows * account->mean_flow, pressures * account->mean_pressure,
                     pressures * account->least_pressure, pressures * account->most_pressure};
}

tela_status flow_add_row(flow_state *flow, tela_error *error)
{
    double *row = NULL;
    TELA_TRY(tela_series_add_row(flow->series, &row, error));
    *row++ = (double)flow->circuit.steps * flow->units.time;
    for (int k = 0; k < flow->vessel->opening_count; k++) {
        const reading now = read_opening(flow, k, false);
        *row++ = now.flow;
        *row++ = now.pressure;
    }
    for (int i = 0; i < flow->config->probes.count; i++)
        for (int k = 0; k < FLOW_PROBE_VALUES; k++)
            *row++ = (k == 0 ? per_mmhg : 1) * flow->probes[i].now[k];
    for (int i = 0; i < flow->vessel->patch_count; i++) *row++ = flow->patches[i].wss;
    return TELA_OK;
}

/* ---- Results ---- */

static tela_status add_member(json_t *group, const char *name, json_t *start,
                              const tela_result *numbers, int count, tela_error *error)
{
    if (json_object_set_new(group, name, start) != 0)
        return tela_out_of_memory(error, "the results");
    return tela_results_add(start, numbers, count, error);
}

static json_t *vector_json(const double vector[3], double scale)
{
    return json_pack("[fff]", scale * vector[0], scale * vector[1], scale * vector[2]);
}

/* To a nanometre, or the centre of a tube would not be 0. */
static json_t *centre_json(const tela_opening *shape)
{
    double nm[3];
    for (int c = 0; c < 3; c++) nm[c] = round(1e9 * shape->centre[c]) + 0.0;
    return vector_json(nm, 1e-6);
}

static tela_status add_openings(const flow_state *flow, json_t *group, tela_error *error)
{
    for (int k = 0; k < flow->vessel->opening_count; k++) {
        const flow_opening *opening = &flow->vessel->openings[k];
        const reading mean = read_opening(flow, k, flow_has_period(flow));
        const tela_result numbers[] = {{"radius_mm", per_mm * opening->shape->radius},
                                       {"flow_mL_s", mean.flow},
                                       {"pressure_mmHg", mean.pressure},
                                       {"pressure_min_mmHg", mean.least},
                                       {"pressure_max_mmHg", mean.most}};
        json_t *start = json_pack("{ss so}", "role", opening->is_inlet ? "inlet" : "outlet",
                                  "centre_mm", centre_json(opening->shape));
        TELA_TRY(add_member(group, opening->name, start, numbers, TELA_COUNT(numbers), error));
    }
    return TELA_OK;
}

static tela_status add_probes(const flow_state *flow, json_t *group, tela_error *error)
{
    const double inlet =
        read_opening(flow, flow->vessel->first_inlet, flow_has_period(flow)).pressure;
    for (int i = 0; i < flow->config->probes.count; i++) {
        const double *values = flow_has_period(flow) ? flow->probes[i].mean : flow->probes[i].now;
        /* What is left of a pressure of zero, after the reference has come and gone, is rounding.
         */
        const tela_result numbers[] = {
            {"pressure_mmHg", per_mmhg * values[0]},
            {"ffr", fabs(inlet) > 1e-12 ? per_mmhg * values[0] / inlet : NAN}};
        TELA_TRY(add_member(group, flow->config->probes.names[i],
                            json_pack("{so}", "velocity_m_s", vector_json(values + 1, 1)), numbers,
                            TELA_COUNT(numbers), error));
    }
    return TELA_OK;
}

static tela_status add_patches(const flow_state *flow, json_t *group, tela_error *error)
{
    for (int i = 0; i < flow->vessel->patch_count; i++) {
        const flow_patch_means *patch = &flow->patches[i];
        const tela_result numbers[] = {{"area_mm2", per_mm * per_mm * patch->area},
                                       {"tawss_Pa", patch->area > 0 ? patch->tawss : NAN},
                                       {"osi", patch->area > 0 ? patch->osi : NAN}};
        TELA_TRY(add_member(group, flow->vessel->patches[i].name, json_object(), numbers,
                            TELA_COUNT(numbers), error));
    }
    return TELA_OK;
}

static tela_status add_totals(const flow_state *flow, json_t *results, tela_error *error)
{
    const flow_case *vessel = flow->vessel;
    double inflow = 0, outflow = 0, carried = 0, area = 0, pressing = 0;
    for (int k = 0; k < vessel->opening_count; k++) {
        const reading mean = read_opening(flow, k, flow_has_period(flow));
        *(vessel->openings[k].is_inlet ? &inflow : &outflow) += mean.flow;
        if (vessel->openings[k].is_inlet) continue;
        carried += mean.flow * mean.pressure;
        area += vessel->openings[k].shape->area;
        pressing += vessel->openings[k].shape->area * mean.pressure;
    }
    /* In blood that is still, or only goes to and fro, a ratio of mean flows is one of roundings.
     */
    const double least = 1e-6 * per_ml * vessel->top_speed * area;
    const bool flows = fabs(inflow) > least;
    const double beyond = flows && fabs(outflow) > least ? carried / outflow : pressing / area;
    const double nodes = (double)vessel->voxels.nodes;
    const tela_result numbers[] = {
        {"fluid_nodes", nodes, true},
        {"fill", flow_fill_of(vessel)},
        {"time_step_s", vessel->step_s},
        {"tau", vessel->tau},
        {"mach_max", sqrt(3.0 * tela_bits_float((uint32_t)flow->circuit.fastest))},
        {"reynolds", vessel->reynolds},
        {"mflups",
         flow->timed_steps > 0 ? 1e-6 * nodes * (double)flow->timed_steps / flow->timed_s : NAN},
        {"mass_error", flows ? outflow / inflow - 1 : NAN},
        {"pressure_drop_mmHg",
         read_opening(flow, vessel->first_inlet, flow_has_period(flow)).pressure - beyond}};
    return tela_results_add(results, numbers, TELA_COUNT(numbers), error);
}

tela_status flow_results(void *state, json_t *results, tela_error *error)
{
    const flow_state *flow = state;
    TELA_TRY(add_totals(flow, results, error));
    if (json_object_update_new(results,
                               json_pack("{sb s{} s{} s{}}", "converged", flow_has_converged(flow),
                                         "openings", "probes", "patches")) != 0)
        return tela_out_of_memory(error, "the results");
    TELA_TRY(add_openings(flow, json_object_get(results, "openings"), error));
    TELA_TRY(add_probes(flow, json_object_get(results, "probes"), error));
    return add_patches(flow, json_object_get(results, "patches"), error);
}
