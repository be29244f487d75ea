#include "run/setup.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device/backend.h"
#include "rules/review.h"
#include "run/catalog.h"
#include "run/inputs.h"
#include "run/words.h"
#include "scenario/scenario.h"
#include "scenario/warn.h"

static const double most_steps = INT32_MAX;

int64_t tela_model_steps(const tela_model *model, double duration_s, double step_s)
{
    return model->rounds_steps ? tela_nearest_step(duration_s, step_s)
                               : tela_step_at(duration_s, step_s);
}

static tela_status count_steps(tela_setup *setup, tela_error *error)
{
    tela_config *config = setup->config;
    if (setup->model->prepare) TELA_TRY(setup->model->prepare(config, setup->device, error));
    setup->step_s = setup->model->step_s(config);
    const double steps = config->duration / setup->step_s;
    if (!(steps <= most_steps))
        return tela_config_fail(config, "duration", error,
                                "%s is %.3g steps of %s, and a run takes at most "
                                "%.0f; try a shorter duration or a longer step",
                                tela_time_label(config->duration).text, steps,
                                tela_time_label(setup->step_s).text, most_steps);
    setup->steps = tela_model_steps(setup->model, config->duration, setup->step_s);
    return tela_config_schedule(config, setup->step_s, error);
}

/* The nearest whole number of steps, and at least one. */
static int64_t steps_in(const tela_setup *setup, double interval_s)
{
    return (int64_t)fmin(fmax(round(interval_s / setup->step_s), 1), most_steps);
}

int64_t tela_setup_likely_steps(const tela_setup *setup)
{
    const int64_t expected = setup->outline.outlook.steps;
    return expected > 0 && expected < setup->steps ? expected : setup->steps;
}

/* Over the snapshots, or over a few of them. */
static double mean_spheres(const tela_setup *setup)
{
    const double *spheres = setup->outline.outlook.spheres;
    const int64_t steps = tela_setup_likely_steps(setup),
                  snapshots = tela_snapshot_count(&setup->snapshots, steps);
    if (snapshots <= 1) return spheres[TELA_OUTLOOK_SPANS];
    const int count = (int)fmin((double)snapshots, TELA_OUTLOOK_SPANS);
    const double gap = (double)((snapshots - 1) * setup->snapshots.every) / (count - 1);
    double sum = 0;
    for (int i = 0; i < count; i++) {
        const double at = TELA_OUTLOOK_SPANS * fmin(i * gap / (double)steps, 1);
        const int span = tela_min((int)at, TELA_OUTLOOK_SPANS - 1);
        sum += spheres[span] + (at - span) * (spheres[span + 1] - spheres[span]);
    }
    return sum / count;
}

static tela_status plan_output(tela_setup *setup, tela_error *error)
{
    const tela_output *output = &setup->config->output;
    if (setup->model->body) setup->outline.body = setup->model->body(setup->config);
    setup->outline.of_spheres = setup->model->crowd != NULL;
    const int64_t automatic = setup->outline.series_steps > 0 ? setup->outline.series_steps : 1;
    setup->series_every =
        output->series.word < 0 ? steps_in(setup, output->series.value) : automatic;
    if (output->checkpoint.word < 0 && !setup->model->tables)
        return tela_config_fail(setup->config, "output.checkpoint", error,
                                "the %s model cannot write checkpoints; use \"never\"",
                                setup->model->schema.name);
    if (output->checkpoint.word < 0)
        setup->checkpoint_every = steps_in(setup, output->checkpoint.value);
    const int64_t every = output->fields.word < 0 ? steps_in(setup, output->fields.value) : 0;
    TELA_TRY(
        tela_snapshot_plan_create(setup->config, &setup->outline, every, &setup->snapshots, error));
    if (setup->outline.of_spheres) setup->snapshots.spheres *= mean_spheres(setup);
    const tela_writer *writer = setup->model->writer;
    const tela_writing writing = tela_setup_writing(setup);
    return writer ? writer->check(&writing, &setup->writer_bytes, error) : TELA_OK;
}

static tela_status check_memory(const tela_setup *setup, tela_error *error)
{
    const tela_outline *outline = &setup->outline;
    const tela_device *device = setup->device;
    const double bytes = outline->memory_bytes / device->comm->ranks;
    if (!(bytes <= (double)device->memory_limit)) {
        tela_config_blame(setup->config, outline->size_key, error,
                          "this world needs %s of memory%s, and %s is free on %s; %s",
                          tela_bytes_label(bytes).text, device->comm->ranks > 1 ? " a rank" : "",
                          tela_bytes_label((double)device->memory_limit).text, device->name,
                          outline->size_advice);
        return TELA_NO_MEMORY;
    }
    const double rows = (double)tela_setup_rows(setup);
    const double series_bytes = rows * outline->column_count * sizeof(double);
    const double host_bytes = (double)tela_host_free_bytes();
    if (series_bytes > host_bytes) {
        tela_config_blame(setup->config, "output.series", error,
                          "a series of %s rows needs %s of memory, and %s is free; try a longer "
                          "time between rows",
                          tela_count_label(rows).text, tela_bytes_label(series_bytes).text,
                          tela_bytes_label(host_bytes).text);
        return TELA_NO_MEMORY;
    }
    return TELA_OK;
}

static void warn_of_rounding(const tela_setup *setup, const char *key, double asked_s,
                             int64_t steps)
{
    const double used_s = (double)steps * setup->step_s;
    if (fabs(used_s - asked_s) <= 0.01 * asked_s) return;
    tela_key_warn(setup->config, setup->device, key,
                  "%s is not a whole number of steps of %s; using %s",
                  tela_time_label(asked_s).text, tela_time_label(setup->step_s).text,
                  tela_time_label(used_s).text);
}

static void warn_of_rounded_times(const tela_setup *setup)
{
    const tela_config *config = setup->config;
    const tela_either series = config->output.series, fields = config->output.fields;
    warn_of_rounding(setup, "duration", config->duration, setup->steps);
    if (series.word < 0 && series.value < config->duration)
        warn_of_rounding(setup, "output.series", series.value, setup->series_every);
    if (fields.word < 0 && fields.value < config->duration)
        warn_of_rounding(setup, "output.fields", fields.value, setup->snapshots.every);
    const tela_either checkpoint = config->output.checkpoint;
    if (checkpoint.word < 0 && checkpoint.value < config->duration)
        warn_of_rounding(setup, "output.checkpoint", checkpoint.value, setup->checkpoint_every);
}

static void warn_of_late_events(const tela_setup *setup)
{
    const tela_config *config = setup->config;
    int first = 0;
    while (first < config->event_count &&
           tela_setup_event_step(setup, &config->events[first]) < setup->steps)
        first++;
    if (first == config->event_count) return;

    const tela_key_text key = tela_event_key(&config->events[first]);
    char others[48] = "";
    if (first + 1 < config->event_count)
        (void)snprintf(others, sizeof others, " (nor the %d after it)",
                       config->event_count - first - 1);
    tela_key_warn(config, setup->device, key.text,
                  "the event at %s will not happen%s: no step starts that late in a run of %s",
                  tela_time_label(config->events[first].at).text, others,
                  tela_time_label(config->duration).text);
}

static tela_status check_price(const tela_config *config, tela_error *error)
{
    if (config->limits.cost.word >= 0 || config->limits.price_per_hour > 0) return TELA_OK;
    return tela_config_fail(config, "limits.cost", error,
                            "a cost needs a price; give limits.price_per_hour for the whole job, "
                            "or use limits.wall_time");
}

static tela_status read_scenario(const tela_scenario *scenario, const tela_options *options,
                                 tela_setup *setup, tela_error *error)
{
    setup->derived = json_object();
    if (!setup->derived) return tela_out_of_memory(error, "the derived numbers");
    if (options && (unsigned)options->simd > TELA_SIMD_AVX512)
        return tela_fail(error, TELA_BAD_INPUT, "unknown kind of vector instructions %d",
                         (int)options->simd);
    TELA_TRY(tela_model_of(scenario, &setup->model, error));
    TELA_TRY(tela_config_create(scenario, &setup->model->schema, &setup->config, error));
    return check_price(setup->config, error);
}

/* Each rank reads the files for itself, and a machine may have a stale copy of its own. */
static tela_status compare_with_rank_0(const tela_setup *setup, tela_error *error)
{
    tela_digest own;
    TELA_TRY(tela_inputs_digest(setup->config, &own, error));
    tela_digest first = own;
    TELA_TRY(tela_comm_broadcast(setup->device->comm, &first, sizeof first, error));
    if (strcmp(first.text, own.text) == 0) return TELA_OK;
    return tela_fail(
        error, TELA_BAD_INPUT,
        "ranks 0 and %d read different scenarios or input files; give all the same, or "
        "set TELA_MPI=0 if each is to have a run of its own",
        setup->device->comm->rank);
}

static tela_status check_on_device(tela_setup *setup, tela_error *error)
{
    const tela_model *model = setup->model;
    TELA_TRY(count_steps(setup, error));
    TELA_TRY(model->check(setup->config, setup->device, &setup->outline, setup->derived, error));
    const int *grain = setup->outline.sharing.grain;
    if (setup->device->comm->ranks > 1 && grain[0] + grain[1] + grain[2] == 0)
        return tela_fail(error, TELA_BAD_INPUT,
                         "the %s model runs on one rank only; start it without mpirun or srun",
                         model->schema.name);
    TELA_TRY(plan_output(setup, error));
    TELA_TRY(check_memory(setup, error));
    if (model->rulebook) TELA_TRY(tela_warn_of_idle_additions(setup->config, setup->device, error));
    return setup->device->comm->ranks > 1 ? compare_with_rank_0(setup, error) : TELA_OK;
}

tela_status tela_suit_device(const tela_model *model, tela_device_kind *kind, tela_error *error)
{
    const bool insists = *kind == TELA_DEVICE_CUDA;
    if (model->runs_on_gpu || !(insists || *kind == TELA_DEVICE_AUTO)) return TELA_OK;
    *kind = TELA_DEVICE_CPU;
    if (!insists) return TELA_OK;
    return tela_fail(error, TELA_BAD_INPUT,
                     "the %s model has no GPU path; use --device cpu or auto", model->schema.name);
}

tela_status tela_setup_open(const tela_scenario *scenario, const tela_options *options,
                            tela_setup *setup, tela_error *error)
{
    *setup = (tela_setup){0};
    tela_status status = read_scenario(scenario, options, setup, error);
    tela_options suited = options ? *options : (tela_options){0};
    if (status == TELA_OK) status = tela_suit_device(setup->model, &suited.device, error);
    /* A rank that has failed must still meet the others. */
    if (status != TELA_OK && !suited.communicator) return status;
    TELA_TRY(tela_device_open(&suited, &setup->device, error));
    if (status == TELA_OK) status = check_on_device(setup, error);
    TELA_TRY(tela_comm_agree(setup->device->comm, status, error));
    for (int i = 0; tela_config_warning(setup->config, i); i++)
        tela_warn(setup->device, "%s", tela_config_warning(setup->config, i));
    warn_of_rounded_times(setup);
    warn_of_late_events(setup);
    return TELA_OK;
}

tela_status tela_setup_outline(const tela_scenario *scenario, tela_setup *setup, tela_error *error)
{
    /* With no memory to spare, a model leaves out any check that would build its world. */
    const tela_options options = {.device = TELA_DEVICE_CPU, .threads = 1, .memory_limit = 1};
    *setup = (tela_setup){0};
    TELA_TRY(read_scenario(scenario, &options, setup, error));
    TELA_TRY(tela_device_open(&options, &setup->device, error));
    TELA_TRY(count_steps(setup, error));
    TELA_TRY(
        setup->model->check(setup->config, setup->device, &setup->outline, setup->derived, error));
    return plan_output(setup, error);
}

tela_status tela_setup_forecast(const tela_setup *setup, tela_pilot pilot, tela_forecast *forecast,
                                tela_error *error)
{
    *forecast =
        (tela_forecast){.steps = (double)setup->steps, .reach = 1, .rounds = 1, .overhead = 1};
    return setup->model->cost->forecast(setup->config, &setup->outline, pilot, forecast, error);
}

void tela_forecast_free(tela_forecast *forecast)
{
    free(forecast->patches.at);
    free(forecast->loads.at);
    *forecast = (tela_forecast){0};
}

tela_status tela_setup_review(const tela_setup *setup, tela_error *error)
{
    tela_setup trial = *setup;
    json_t *derived = json_object();
    if (!derived) return tela_out_of_memory(error, "the derived numbers");
    const tela_status status =
        setup->model->check(setup->config, setup->device, &trial.outline, derived, error);
    json_decref(derived);
    return status == TELA_OK ? check_memory(&trial, error) : status;
}

int64_t tela_setup_event_step(const tela_setup *setup, const tela_event *event)
{
    if (event->at >= (double)setup->steps * setup->step_s) return INT64_MAX;
    return tela_step_at(event->at, setup->step_s);
}

int64_t tela_setup_rows(const tela_setup *setup)
{
    return 1 + (setup->steps + setup->series_every - 1) / setup->series_every;
}

tela_writing tela_setup_writing(const tela_setup *setup)
{
    return (tela_writing){.model = setup->model,
                          .config = setup->config,
                          .device = setup->device,
                          .lattice = &setup->outline.lattice,
                          .steps = setup->steps,
                          .rows = tela_setup_rows(setup)};
}

int64_t tela_setup_checkpoints(const tela_setup *setup)
{
    const int64_t every = setup->checkpoint_every, most = 3; /* two are kept while one is written */
    if (every == 0) return 0;
    return setup->steps > most * every ? most : 1 + (setup->steps - 1) / every;
}

double tela_setup_disk_bytes(const tela_setup *setup)
{
    const double number_bytes = 11;
    const double report_bytes = 1e6;
    const tela_snapshot_plan *plan = &setup->snapshots;
    const tela_window window = tela_snapshot_window(plan, setup->outline.focus);
    return report_bytes + setup->writer_bytes +
           (double)tela_setup_checkpoints(setup) * setup->outline.memory_bytes +
           (double)tela_setup_rows(setup) * setup->outline.column_count * number_bytes +
           (double)tela_snapshot_count(plan, tela_setup_likely_steps(setup)) *
               tela_snapshot_bytes(plan, window);
}

void tela_setup_close(tela_setup *setup)
{
    tela_snapshot_plan_free(&setup->snapshots);
    tela_device_close(setup->device);
    tela_config_destroy(setup->config);
    json_decref(setup->derived);
    *setup = (tela_setup){0};
}
