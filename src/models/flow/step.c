/* The step: sweep, fill the ghosts, settle the circuits. One rank on a GPU launches a whole stretch
 * of steps without waiting, since everything that a step needs of the one before stays on the
 * device. */
#include "core/clock.h"
#include "models/flow/state.h"

static const char *const label = "the openings' circuits";

static tela_status sweep(flow_state *flow, int64_t step, tela_error *error)
{
    flow_shuttle *shuttle = &flow->shuttle;
    flow_sweeping job = {flow->world, flow_state_when(flow, !shuttle->is_down), 0, (uint32_t)step};
    for (int n = 0; n < shuttle->chunk_count; n++) {
        const int chunk = shuttle->is_down ? shuttle->chunk_count - 1 - n : n;
        job.first = shuttle->chunks[chunk];
        TELA_TRY(flow->kernels->sweep(flow->device, &job, shuttle->chunks[chunk + 1] - job.first,
                                      error));
    }
    shuttle->is_down = !shuttle->is_down;
    flow->world.now = job.next;
    return TELA_OK;
}

static tela_status fill_ghosts(flow_state *flow, const flow_pushing *job, tela_error *error)
{
    TELA_TRY(flow_exchange(flow, FLOW_STATE_HALO, error));
    return flow->kernels->fill_ghosts(flow->device, job, flow->world.ghost_count, error);
}

/* With several ranks it also learns whether any was too fast. */
static tela_status settle(flow_state *flow, const flow_pushing *job, bool *halts, tela_error *error)
{
    tela_device *device = flow->device;
    if (device->comm->ranks > 1) {
        const int count = FLOW_GATE_SUMS + 2 * flow->world.opening_count;
        const size_t bytes = (size_t)count * sizeof *flow->sums;
        TELA_TRY(tela_device_fetch(device, flow->sums, flow->world.sums, bytes, error));
        TELA_TRY(tela_comm_sum(device->comm, flow->sums, count, error));
        TELA_TRY(tela_device_send(device, flow->world.sums, flow->sums, bytes, error));
        *halts = flow->sums[FLOW_TOO_FAST] > 0;
    }
    return flow->kernels->settle(device, job, 1, error);
}

static tela_status send_pushes(flow_state *flow, int64_t first, int64_t steps, tela_error *error)
{
    const int64_t count = flow->world.opening_count;
    for (int64_t n = 0; n < steps; n++) flow_push_at(flow, first + n, flow->pushes + n * count);
    return tela_device_store(flow->device, &flow->device_pushes, flow->pushes,
                             (size_t)(steps * count) * sizeof(flow_push), label, error);
}

tela_status flow_fill_ghosts(flow_state *flow, tela_error *error)
{
    TELA_TRY(send_pushes(flow, flow->circuit.steps, 1, error));
    return fill_ghosts(flow, &(flow_pushing){flow->world, flow->device_pushes}, error);
}

tela_status flow_send_accounts(flow_state *flow, tela_error *error)
{
    flow_world *world = &flow->world;
    TELA_TRY(tela_device_store(flow->device, &world->circuit, &flow->circuit, sizeof flow->circuit,
                               label, error));
    return tela_device_store(flow->device, &world->accounts, flow->accounts,
                             (size_t)world->opening_count * sizeof(flow_account), label, error);
}

static tela_status fetch_accounts(flow_state *flow, tela_error *error)
{
    const flow_world *world = &flow->world;
    TELA_TRY(tela_device_fetch(flow->device, &flow->circuit, world->circuit, sizeof flow->circuit,
                               error));
    TELA_TRY(tela_device_fetch(flow->device, flow->accounts, world->accounts,
                               (size_t)world->opening_count * sizeof(flow_account), error));
    int64_t fastest = flow->circuit.fastest;
    TELA_TRY(tela_comm_max(flow->device->comm, &fastest, 1, error));
    flow->circuit.fastest = (int32_t)fastest;
    return TELA_OK;
}

tela_status flow_start(void *state, tela_error *error)
{
    flow_state *flow = state;
    TELA_TRY(flow_build(flow, error));
    flow_set_drives(flow, flow->config->params);
    flow_charge_capacitors(flow);
    TELA_TRY(flow_send_accounts(flow, error));
    TELA_TRY(flow_fill_ghosts(flow, error));
    bool halts = false;
    TELA_TRY(settle(flow, &(flow_pushing){flow->world, flow->device_pushes}, &halts, error));
    TELA_TRY(fetch_accounts(flow, error));

    /* That was no step, and there was none before it. */
    flow->circuit.steps = 0;
    flow->circuit.references[1] = flow->circuit.references[0];
    for (flow_account *account = flow->accounts;
         account < flow->accounts + flow->world.opening_count; account++) {
        account->flows[1] = account->flows[0];
        account->lowest = account->highest = account->pressures[1] = account->pressures[0];
        account->flow_sum = account->pressure_sum = 0;
    }
    TELA_TRY(flow_send_accounts(flow, error));
    TELA_TRY(flow_read_probes(flow, error));
    TELA_TRY(flow_sum_patches(flow, error));
    return flow_add_row(flow, error);
}

/* ---- A run that has gone wrong ---- */

typedef struct {
    float square;
    int32_t at[3];
} fastest_node;

static tela_status find_fastest(void *context, int table, const void *records, int64_t count,
                                tela_error *error)
{
    (void)error;
    fastest_node *fastest = context;
    const flow_shown_node *nodes = records;
    for (int64_t i = 0; table == FLOW_SHOWN_NODES && i < count; i++) {
        const float square = powf(flow_length(nodes[i].velocity), 2);
        if (square <= fastest->square) continue;
        fastest->square = isfinite(square) ? square : INFINITY;
        memcpy(fastest->at, nodes[i].at, sizeof fastest->at);
    }
    return TELA_OK;
}

static tela_status say_where(flow_state *flow, tela_error *error)
{
    tela_comm *comm = flow->device->comm;
    const tela_voxels *voxels = &flow->vessel->voxels;
    fastest_node fastest = {0};
    TELA_TRY(flow_exhibit(flow, (tela_sink){find_fastest, &fastest}, error));
    const int64_t own = (int64_t)tela_float_bits(fastest.square) * comm->ranks + comm->rank;
    int64_t best = own, at[3];
    TELA_TRY(tela_comm_max(comm, &best, 1, error));
    for (int c = 0; c < 3; c++) at[c] = best == own ? fastest.at[c] : 0;
    TELA_TRY(tela_comm_sum(comm, at, 3, error));
    double mm[3];
    for (int c = 0; c < 3; c++)
        mm[c] = 1e3 * (voxels->origin[c] + ((double)at[c] + 0.5) * voxels->spacing);
    return tela_fail(error, TELA_DIVERGED,
                     "the flow became unstable at %.4g s: near [%.4g mm, %.4g mm, %.4g mm] it "
                     "passed %.3g m/s, which is the most that this lattice can carry",
                     (double)(flow->circuit.steps + 1) * flow->units.time, mm[0], mm[1], mm[2],
                     FLOW_SPEED_LIMIT * flow->units.speed);
}

/* ---- Stretches ---- */

/* A device that halts ignores the steps that were launched after that. */
static tela_status take_stretch(flow_state *flow, int64_t steps, tela_error *error)
{
    const int64_t before = flow->circuit.steps;
    const bool was_down = flow->shuttle.is_down;
    TELA_TRY(send_pushes(flow, before + 1, steps, error));
    bool halts = false;
    for (int64_t n = 0; n < steps && !halts; n++) {
        TELA_TRY(sweep(flow, before + n, error));
        const flow_pushing job = {flow->world, flow->device_pushes + n * flow->world.opening_count};
        TELA_TRY(fill_ghosts(flow, &job, error));
        TELA_TRY(settle(flow, &job, &halts, error));
    }
    TELA_TRY(fetch_accounts(flow, error));
    if (!flow->circuit.halted) return TELA_OK;
    flow->shuttle.is_down = was_down != ((flow->circuit.steps - before) % 2 == 0);
    flow->world.now = flow_state_when(flow, flow->shuttle.is_down);
    return say_where(flow, error);
}

static int64_t steps_to_next_stop(const flow_state *flow, int64_t most)
{
    const int64_t step = flow->circuit.steps, period = flow->vessel->period_steps;
    const int64_t waits[] = {
        FLOW_STRETCH, flow->vessel->sample_steps - step % flow->vessel->sample_steps,
        period > 0 ? period - step % period : 0, flow->series->every - step % flow->series->every,
        flow->series->last - step};
    for (int i = 0; i < TELA_COUNT(waits); i++)
        if (waits[i] > 0 && waits[i] < most) most = waits[i];
    return most;
}

/* An event that is to come, or too recent for the last test to have seen, keeps it going. */
static bool has_finished(const flow_state *flow)
{
    const tela_config *config = flow->config;
    const flow_case *vessel = flow->vessel;
    const int64_t between = vessel->period_steps > 0 ? vessel->period_steps : vessel->sample_steps;
    if (flow->circuit.steps % between != 0 || !flow_has_converged(flow)) return false;
    return config->event_count == 0 || config->events[config->event_count - 1].at <
                                           (double)(flow->circuit.steps - between) * vessel->step_s;
}

tela_status flow_advance(void *state, int64_t steps, int64_t *done, tela_error *error)
{
    flow_state *flow = state;
    const double start_s = tela_clock_s();
    for (*done = 0; *done < steps && !has_finished(flow);) {
        const int64_t stretch = steps_to_next_stop(flow, steps - *done);
        TELA_TRY(take_stretch(flow, stretch, error));
        *done += stretch;
        TELA_TRY(flow_measure(flow, error));
    }
    flow->timed_steps += *done;
    flow->timed_s += tela_clock_s() - start_s;
    const tela_series *series = flow->series;
    const bool has_row = series->rows > 0 && tela_series_at(series, series->rows - 1, 0) ==
                                                 (double)flow->circuit.steps * flow->units.time;
    return *done < steps && !has_row ? flow_add_row(flow, error) : TELA_OK;
}
