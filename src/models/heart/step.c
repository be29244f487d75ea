/* A step of tissue: react, stimulate, diffuse. One rank on a GPU launches a whole stretch of steps
 * at once, and only then reads what the probes saw. */
#include "models/heart/state.h"
#include "space/halo.h"

static tela_status react(heart_state *state, int row, tela_error *error)
{
    const heart_world *world = &state->world;
    for (int kind = 0; kind < state->heart->kind_count; kind++)
        TELA_TRY(tela_cells_step(&state->populations[kind].cells, world->voltages, world->stepped,
                                 world->clock, row, world->fault, error));
    for (int64_t i = 0; i < state->electrodes.count; i++) {
        const heart_electrode *electrode = &state->electrodes.at[i];
        const heart_pushing job = {world->stepped, electrode->places, electrode->drive * world->dt};
        if (electrode->drive != 0)
            TELA_TRY(state->kernels->push(state->device, &job, electrode->count, error));
    }
    return TELA_OK;
}

static bool has_halos(const heart_state *state)
{
    return state->partition->ranks > 1 && state->heart->shape == HEART_BOX;
}

static tela_status exchange_halos(heart_state *state, void *voltages, tela_error *error)
{
    if (!has_halos(state)) return TELA_OK;
    const tela_slab slab = {voltages, state->world.held, (int)tela_real_bytes(state->is_double)};
    for (int64_t i = 0; i < state->borders.count; i++)
        TELA_TRY(tela_halo_write(state->device, state->borders.at[i].rank, TELA_TOPIC_MODEL, &slab,
                                 state->borders.at[i].piece, error));
    TELA_TRY(tela_mail_exchange(state->device, error));
    return tela_halo_take(state->device, TELA_TOPIC_MODEL, &slab, TELA_HALO_COPY, error);
}

static tela_status diffuse(heart_state *state, heart_spreading *job, tela_error *error)
{
    const heart_world *world = &state->world;
    if (state->heart->shape == HEART_SINOATRIAL)
        return state->kernels->relax_fibre(state->device, job, state->length, error);
    const int substeps = state->heart->scheme.substeps;
    job->to = world->stepped;
    for (int n = 0; n < substeps; n++) {
        TELA_TRY(exchange_halos(state, job->to, error));
        job->from = job->to;
        job->to = n + 1 == substeps ? world->voltages : world->spares[n % 2];
        TELA_TRY(state->kernels->diffuse(state->device, job, state->length, error));
    }
    return TELA_OK;
}

static bool is_stimulated(const heart_state *state)
{
    for (int64_t i = 0; i < state->electrodes.count; i++)
        if (state->electrodes.at[i].drive != 0) return true;
    return false;
}

static tela_status launch_each(heart_state *state, int steps, tela_error *error)
{
    for (heart_spreading job = {state->world, .first = state->first}; job.row < steps; job.row++) {
        TELA_TRY(react(state, job.row, error));
        TELA_TRY(diffuse(state, &job, error));
    }
    return TELA_OK;
}

void heart_forget_stretch(heart_state *state)
{
    tela_device_forget(state->device, state->stretch);
    state->stretch = NULL;
    state->stretch_steps = 0;
}

/* A length that comes twice running is the run's usual one, and is recorded. */
static tela_status launch_as_one(heart_state *state, int steps, tela_error *error)
{
    enum { MOST_LAUNCHES = 8192 };
    tela_device *device = state->device;
    const int64_t launches = steps * ((int64_t)state->heart->kind_count +
                                      (state->world.factors ? 1 : state->heart->scheme.substeps));
    if (steps != state->stretch_steps && steps == state->last_steps && launches <= MOST_LAUNCHES) {
        heart_forget_stretch(state);
        TELA_TRY(tela_device_record(device, error));
        TELA_TRY(
            tela_device_keep(device, launch_each(state, steps, error), &state->stretch, error));
        state->stretch_steps = steps;
    }
    state->last_steps = steps;
    return steps == state->stretch_steps ? tela_device_play(device, state->stretch, error)
                                         : launch_each(state, steps, error);
}

static tela_status launch(heart_state *state, int steps, tela_error *error)
{
    TELA_TRY(tela_device_send(state->device, state->world.clock, &state->steps, sizeof state->steps,
                              error));
    if (state->device->kind == TELA_DEVICE_CPU || is_stimulated(state) || has_halos(state) ||
        state->length == 0)
        return launch_each(state, steps, error);
    const heart_population *kinds = state->populations;
    const heart_beating beating = {
        {state->world},
        steps,
        state->heart->scheme.substeps,
        {&kinds[0].cells, state->heart->kind_count > 1 ? &kinds[1].cells : NULL}};
    bool done = false;
    TELA_TRY(state->kernels->beat(state->device, &beating, &done, error));
    return done ? TELA_OK : launch_as_one(state, steps, error);
}

tela_status heart_take_census(heart_state *state, tela_error *error)
{
    tela_device *device = state->device;
    heart_census *census = &state->census;
    const heart_counting job = {state->world, state->counts};
    TELA_TRY(tela_device_zero(device, &state->counts->excited,
                              sizeof *census - offsetof(heart_census, excited), error));
    TELA_TRY(
        state->kernels->take_census(device, &job, tela_span_points(&state->world.held), error));
    TELA_TRY(tela_device_fetch(device, census, state->counts, sizeof *census, error));
    int64_t sums[] = {census->excited, census->activated, census->wild, census->fault != 0},
            latest = census->latest;
    TELA_TRY(tela_comm_sum(device->comm, sums, TELA_COUNT(sums), error));
    TELA_TRY(tela_comm_max(device->comm, &latest, 1, error));
    *census = (heart_census){census->fault, sums[0], sums[1], sums[2], (int32_t)latest};
    if (sums[3] > 0) return heart_report_fault(state, error);
    if (census->wild > 0 && !state->has_warned_of_range) {
        tela_warn(
            device,
            "after %.6g ms the voltage is beyond %.0f mV, where the cells' tables end and their "
            "rates stop changing with it; check the stimuli's amplitudes",
            (double)state->steps * state->world.dt, -TELA_TABLE_START);
        state->has_warned_of_range = true;
    }
    return TELA_OK;
}

tela_status heart_step_tissue(heart_state *state, int64_t *steps, tela_error *error)
{
    if (*steps > HEART_STRETCH) *steps = HEART_STRETCH;
    TELA_TRY(heart_set_electrodes(state, steps, error));
    TELA_TRY(launch(state, (int)*steps, error));
    TELA_TRY(heart_take_census(state, error));

    const int probes = state->heart->probe_count, readings = probes * (int)*steps;
    if (probes > 0) {
        TELA_TRY(tela_device_fetch(state->device, state->trace, state->world.trace,
                                   (size_t)readings * sizeof(double), error));
        TELA_TRY(tela_comm_sum(state->device->comm, state->trace, readings, error));
    }
    for (const int64_t *row = state->trace, end = state->steps + *steps; state->steps < end;
         row += probes) {
        state->steps++;
        for (int probe = 0; probe < probes; probe++)
            TELA_TRY(heart_show_probe(state, probe, tela_bits_double(row[probe]), error));
    }
    return TELA_OK;
}
