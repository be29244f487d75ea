/* A model's real step, timed. Its time is taken to be a fixed cost plus its bytes over a rate. */
#include <math.h>

#include "core/clock.h"
#include "plan/probe.h"
#include "run/sim.h"

enum { TURNS = 4 };

/* Of the time. One core gets its turns between the others', so that both meet the same work. */
static const double small_share = 0.15, one_core_share = 0.25;

typedef struct {
    double steps, bytes, seconds;
} timing;

typedef struct {
    tela_sim *sim;
    double points; /* in every step, if the work does not follow the state */
    double point_bytes;
    int64_t batch;
} trial_run;

/* *run is for tela_sim_destroy even after a failure. */
static tela_status start_trial(const tela_trial *trial, const tela_options *options, trial_run *run,
                               tela_error *error)
{
    *run = (trial_run){.batch = 1};
    tela_scenario *scenario = NULL;
    TELA_TRY(tela_scenario_parse(trial->yaml, "the probe's trial", &scenario, error));
    tela_status status = tela_sim_create(scenario, options, &run->sim, error);
    tela_scenario_destroy(scenario);
    TELA_TRY(status);
    const tela_setup *setup = &run->sim->setup;
    const tela_cost *cost = setup->model->cost;
    run->point_bytes = cost->sizes(setup->config, tela_place_of(setup->device)).moved;
    if (!cost->point_steps) {
        tela_forecast forecast;
        status = tela_setup_forecast(setup, (tela_pilot){0}, &forecast, error);
        run->points = forecast.points;
        tela_forecast_free(&forecast);
    }
    return status == TELA_OK ? tela_sim_step(run->sim, trial->untimed_steps, error) : status;
}

/* Batches grow as a run's do, since a model may be quicker in long ones. */
static tela_status time_steps(trial_run *run, double budget_s, int64_t most_steps, timing *total,
                              tela_error *error)
{
    tela_sim *sim = run->sim;
    const int64_t first = sim->done, last = first + most_steps;
    const double counted = sim->balance.point_steps, start_s = tela_clock_s();
    double taken_s = 0;
    while (taken_s < 0.8 * budget_s && sim->done < last && tela_sim_steps_left(sim) > 0) {
        TELA_TRY(tela_sim_step(sim, run->batch < last - sim->done ? run->batch : last - sim->done,
                               error));
        taken_s = tela_clock_s() - start_s;
        const double fitting = (double)(sim->done - first) * (budget_s - taken_s) / taken_s;
        run->batch = (int64_t)fmax(fmin(fitting, 4 * (double)run->batch), 1);
    }
    const double steps = (double)(sim->done - first);
    total->steps += steps;
    total->bytes += run->point_bytes * (steps * run->points + sim->balance.point_steps - counted);
    total->seconds += taken_s;
    run->batch = (int64_t)fmax(steps / 2, 1);
    return TELA_OK;
}

static tela_status time_large(trial_run *run, double budget_s, timing *all, timing *alone,
                              tela_error *error)
{
    tela_device *device = run->sim->setup.device;
    const bool has_cores = device->kind == TELA_DEVICE_CPU && device->threads > 1;
    const double share = has_cores ? one_core_share : 0;
    const int64_t turn_steps = tela_sim_steps_left(run->sim) / TURNS + 1;
    for (int turn = 0; turn < TURNS && all->seconds + alone->seconds < budget_s; turn++) {
        const int64_t lone_steps = (int64_t)ceil(share * (double)turn_steps / 2);
        TELA_TRY(
            time_steps(run, (1 - share) * budget_s / TURNS, turn_steps - lone_steps, all, error));
        if (!has_cores) continue;
        tela_device_hold_threads(device, 1);
        TELA_TRY(time_steps(run, share * budget_s / TURNS, lone_steps, alone, error));
        tela_device_hold_threads(device, 0);
    }
    return TELA_OK;
}

/* The fixed cost is kept from swallowing the large trial, as it could if the small one met a busy
 * moment. */
static probe_pace solve(timing small, timing large, timing alone)
{
    const double small_s = small.seconds / small.steps, small_bytes = small.bytes / small.steps;
    const double large_s = large.seconds / large.steps, large_bytes = large.bytes / large.steps;
    const double crossing_s =
        (small_s * large_bytes - large_s * small_bytes) / (large_bytes - small_bytes);
    const double overhead_s = fmin(fmax(crossing_s, 0), 0.8 * large_s);
    probe_pace pace = {large_bytes / (large_s - overhead_s), .overhead_s = overhead_s};
    if (alone.steps > 0)
        pace.one_core_rate =
            alone.bytes / fmax(alone.seconds - alone.steps * overhead_s, 0.2 * alone.seconds);
    return pace;
}

tela_status probe_model(const tela_model *model, tela_options options, double budget_s,
                        probe_pace *pace, tela_error *error)
{
    options.communicator = NULL;
    options.warn = NULL;
    options.is_one_of_many = true; /* a forecast says what a card to itself saves */
    const int place = options.device == TELA_DEVICE_CUDA ? TELA_ON_GPU : TELA_ON_CPU;
    timing small = {0}, large = {0}, alone = {0};
    trial_run run;
    tela_status status = start_trial(&model->cost->large[place], &options, &run, error);
    if (status == TELA_OK)
        status = time_large(&run, (1 - small_share) * budget_s, &large, &alone, error);
    tela_sim_destroy(run.sim);
    run.sim = NULL;
    const tela_cost *cost = model->cost;
    const tela_trial *tiny =
        place == TELA_ON_GPU && cost->small_on_gpu.yaml ? &cost->small_on_gpu : &cost->small;
    if (status == TELA_OK) status = start_trial(tiny, &options, &run, error);
    if (status == TELA_OK)
        status = time_steps(&run, small_share * budget_s, INT32_MAX, &small, error);
    tela_sim_destroy(run.sim);
    if (status == TELA_OK)
        *pace = solve(small, large, alone);
    else
        tela_error_prefix(error, "cannot time the %s model: ", model->schema.name);
    return status;
}
