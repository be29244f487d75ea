/* Making the heart model's state, changing it by events, and taking it from row to row. */
#include "models/heart/solver.h"

#include <stdlib.h>

#include "core/clock.h"
#include "models/heart/built_in.h"
#include "models/heart/case_parts.h"
#include "models/heart/state.h"
#include "scenario/scenario.h"

static const char *const label = "the heart's cells";

double heart_relay_reach(const heart_case *heart)
{
    const double layer = heart->size[2] > 1   ? (double)heart->size[0] * heart->size[1]
                         : heart->size[1] > 1 ? heart->size[0]
                                              : 1;
    return layer * heart->scheme.substeps / 16384; /* a seventh of the cells that an H200 holds */
}

bool heart_suits_relay(const heart_case *heart)
{
    if (heart->shape != HEART_BOX || heart->kind_count != 1) return false;
    const heart_reading *cell =
        &heart->systems->readings[heart->anatomy->zones[heart->kinds[0].source].reading];
    return !cell->file && cell->model == HEART_TEN_TUSSCHER &&
           heart->scheme.method == HEART_RUSH_LARSEN && heart->scheme.precision != HEART_DOUBLE &&
           heart_relay_reach(heart) <= 1;
}

double heart_lattice_bytes(const heart_case *heart)
{
    const double real = (double)tela_real_bytes(heart->scheme.precision == HEART_DOUBLE),
                 voxels = (double)heart->size[0] * heart->size[1] * heart->size[2];
    const bool is_fibre = heart->shape == HEART_SINOATRIAL;
    const int buffers = is_fibre ? 4 : tela_min(4, 1 + heart->scheme.substeps);
    const size_t records = (heart_maps_apd(heart) ? sizeof(heart_tracker) : 0) +
                           (is_fibre ? sizeof(heart_firings) : 0);
    double bytes = voxels * (buffers * real + (double)records + sizeof(uint8_t) + sizeof(int32_t) +
                             sizeof(float));
    for (const heart_kind *kind = heart->kinds; kind < heart->kinds + heart->kind_count; kind++)
        if ((double)kind->cells < voxels) bytes += (double)kind->cells * sizeof(int32_t);
    return bytes;
}

double heart_memory_bytes(const heart_case *heart)
{
    const double real = (double)tela_real_bytes(heart->scheme.precision == HEART_DOUBLE);
    double bytes = heart_lattice_bytes(heart);
    for (const heart_kind *kind = heart->kinds; kind < heart->kinds + heart->kind_count; kind++) {
        int states = -1;
        for (int64_t i = 0; i < kind->system->variables.count; i++)
            states += kind->system->variables.at[i].is_state;
        bytes += ((double)kind->cells + 4.0 * TELA_TABLE_ROWS) * states * real;
    }
    return bytes;
}

tela_status heart_create(const tela_context *context, void **made, tela_error *error)
{
    heart_state *state = *made = calloc(1, sizeof *state);
    if (!state) return tela_out_of_memory(error, label);
    const heart_case *heart = heart_case_of(context->config);
    *state =
        (heart_state){context->config, heart, context->device, context->partition, context->series};
    state->is_double = heart->scheme.precision == HEART_DOUBLE;
    state->kernels = state->is_double ? TELA_PICK_KERNELS(state->device, heart_double_kernels)
                                      : TELA_PICK_KERNELS(state->device, heart_single_kernels);
    state->populations = calloc((size_t)heart->kind_count, sizeof *state->populations);
    state->probes = calloc((size_t)heart->probe_count + 1, sizeof *state->probes);
    if (!state->populations || !state->probes) return tela_out_of_memory(error, label);
    return heart_declare_columns(state, error);
}

static void drop(heart_state *state)
{
    heart_drop_tissue(state);
    heart_drop_lone(state);
    for (int kind = 0; state->populations && kind < state->heart->kind_count; kind++) {
        heart_population *population = &state->populations[kind];
        tela_cells_free(&population->cells);
        tela_cell_free(&population->equations);
        free(population->bases);
        free(population->places.at);
        *population = (heart_population){0};
    }
    for (int i = 0; state->probes && i < state->heart->probe_count; i++) {
        free(state->probes[i].activations.at);
        state->probes[i] = (heart_probe){0};
    }
}

void heart_destroy(void *made)
{
    heart_state *state = made;
    if (!state) return;
    drop(state);
    tela_series_free(&state->history);
    free(state->populations);
    free(state->probes);
    free(state);
}

/* Bases are from time zero, since an event may change what a state would have started at. */
static tela_status read_equations(heart_state *state, int kind, tela_error *error)
{
    heart_population *population = &state->populations[kind];
    tela_cell *cell = &population->equations;
    TELA_TRY(heart_cell_of(state->config, state->heart, kind, state->config->params, cell, error));
    population->bases = calloc((size_t)cell->states.count, sizeof *population->bases);
    if (!population->bases) return tela_out_of_memory(error, label);
    for (int i = 0; i < cell->states.count; i++) population->bases[i] = tela_base_for(cell, i);
    if (heart_params_now(state) == state->config->params) return TELA_OK;
    tela_cell_free(cell);
    return heart_cell_of(state->config, state->heart, kind, heart_params_now(state), cell, error);
}

tela_status heart_build(heart_state *state, tela_error *error)
{
    drop(state);
    for (int kind = 0; kind < state->heart->kind_count; kind++)
        TELA_TRY(read_equations(state, kind, error));
    return heart_is_adaptive(state) ? heart_build_lone(state, error)
                                    : heart_build_tissue(state, error);
}

tela_status heart_start(void *made, tela_error *error)
{
    heart_state *state = made;
    const heart_case *heart = state->heart;
    TELA_TRY(heart_build(state, error));
    for (int i = 0; i < heart->probe_count; i++) {
        const int kind = heart_kind_at(heart, heart->probe_places[i]);
        const double initial = state->populations[kind].equations.states.at[0].initial;
        state->probes[i].voltage = state->is_double ? initial : (float)initial;
        state->probes[i].tracker = heart_tracker_at(state->probes[i].voltage);
    }
    if (!heart_is_adaptive(state)) TELA_TRY(heart_take_census(state, error));
    return heart_add_rows(state, error);
}

tela_status heart_advance(void *made, int64_t steps, int64_t *done, tela_error *error)
{
    heart_state *state = made;
    const double start_s = tela_clock_s();
    for (*done = 0; *done < steps;) {
        int64_t stretch = heart_steps_to_row(state);
        if (stretch > steps - *done) stretch = steps - *done;
        TELA_TRY(heart_is_adaptive(state) ? heart_step_lone(state, stretch, error)
                                          : heart_step_tissue(state, &stretch, error));
        *done += stretch;
        TELA_TRY(heart_add_rows(state, error));
    }
    state->timed_steps += *done;
    state->timed_s += tela_clock_s() - start_s;
    if (state->steps == tela_nearest_step(state->config->duration, 1e-3 * state->heart->scheme.dt))
        heart_remark_on_end(state);
    return TELA_OK;
}

static bool is_same_cell(const tela_cell *one, const tela_cell *other)
{
    bool same = one->graph.terms.count == other->graph.terms.count &&
                one->constants.count == other->constants.count;
    for (int64_t i = 0; same && i < one->constants.count; i++)
        same = one->constants.at[i] == other->constants.at[i];
    for (int64_t i = 0; same && i < one->graph.terms.count; i++)
        same = memcmp(one->graph.terms.at[i].of, other->graph.terms.at[i].of,
                      sizeof one->graph.terms.at[i].of) == 0;
    return same;
}

static tela_status renew_equations(heart_state *state, int kind, tela_error *error)
{
    tela_cell *cell = &state->populations[kind].equations, fresh;
    const tela_status status =
        heart_cell_of(state->config, state->heart, kind, heart_params_now(state), &fresh, error);
    if (status != TELA_OK || is_same_cell(cell, &fresh)) {
        tela_cell_free(&fresh);
        return status;
    }
    tela_cell_free(cell);
    *cell = fresh;
    return heart_is_adaptive(state) ? heart_define_lone(state, error)
                                    : heart_define_cells(state, kind, error);
}

/* A stimulus needs nothing: those in force are read from the events that have applied. */
tela_status heart_act(void *made, const tela_event *event, tela_error *error)
{
    heart_state *state = made;
    if (heart_is_adaptive(state)) TELA_TRY(heart_catch_up(state, &state->lone.behind, error));
    state->lone.has_arc = false;
    state->applied = (int)(event - state->config->events) + 1;
    for (int kind = 0; event->act == TELA_EVENT_SET && kind < state->heart->kind_count; kind++)
        TELA_TRY(renew_equations(state, kind, error));
    return TELA_OK;
}

tela_status heart_weigh(void *made, tela_loads *loads, tela_error *error)
{
    const heart_state *state = made;
    const heart_case *heart = state->heart;
    const tela_span own = tela_own_box(state->partition);
    const int length = heart->dimensions == 1 ? TELA_BATCH : heart->size[0];
    for (int z = own.from[2]; z < own.to[2]; z++)
        for (int y = own.from[1]; y < own.to[1]; y++)
            for (int from = own.from[0]; from < own.to[0]; from += length) {
                tela_load load = {{from, y, z}};
                for (int x = from; x < tela_min(from + length, own.to[0]); x++)
                    load.work += heart_kind_at(heart, (tela_point){x, y, z}) != HEART_NO_CELL;
                if (load.work > 0) TELA_TRY(TELA_APPEND(loads, load, "the ranks' work", error));
            }
    return TELA_OK;
}

tela_series *heart_history(void *made)
{
    return &((heart_state *)made)->history;
}
