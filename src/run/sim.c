#include "run/sim.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/c_locale.h"
#include "models/cost.h"
#include "models/defaults.h"
#include "run/arguments.h"
#include "run/balance.h"
#include "run/courier.h"
#include "run/json.h"
#include "run/lead.h"
#include "space/shape.h"

/* Ranks with different devices must still move their boxes at the same step. */
static tela_status agree_on_sharing(tela_sim *sim, tela_error *error)
{
    tela_sharing *sharing = &sim->partition.sharing;
    int64_t steps[] = {sharing->review_steps, sharing->moving_steps};
    TELA_TRY(tela_comm_max(sim->setup.device->comm, steps, TELA_COUNT(steps), error));
    sharing->review_steps = (int)steps[0];
    sharing->moving_steps = (int)steps[1];
    return TELA_OK;
}

tela_status tela_sim_prepare(const tela_scenario *scenario, const tela_options *options,
                             tela_sim **sim, tela_error *error)
{
    tela_sim *made = *sim = calloc(1, sizeof *made);
    if (!made) return tela_out_of_memory(error, "the simulation");
    if (options) made->options = *options;
    tela_status status = tela_setup_open(scenario, options, &made->setup, error);
    if (status == TELA_OK) {
        status =
            tela_partition_create(made->setup.device->comm, tela_box_span(tela_sim_lattice(made)),
                                  made->setup.outline.sharing, &made->partition, error);
        if (status == TELA_OK) status = agree_on_sharing(made, error);
        status = tela_sim_conclude(made, status, error);
    }
    if (status != TELA_OK) {
        tela_sim_destroy(made);
        *sim = NULL;
    }
    return status;
}

tela_status tela_sim_declare(tela_sim *sim, tela_error *error)
{
    const tela_setup *setup = &sim->setup;
    sim->steps = setup->steps;
    sim->series.every = setup->series_every;
    sim->series.last = setup->steps;
    const tela_context context = {setup->config, setup->device, &sim->partition, &sim->series};
    return setup->model->create(&context, &sim->state, error);
}

static tela_status start(tela_sim *sim, tela_error *error)
{
    TELA_TRY(tela_sim_declare(sim, error));
    TELA_TRY(tela_balance_start(sim, error));
    TELA_TRY(sim->setup.model->start(sim->state, error));
    return tela_balance_total(sim, error);
}

tela_status tela_sim_start(tela_sim *sim, tela_error *error)
{
    TELA_TRY(tela_sim_announce(sim, (tela_order){ORDER_START}, error));
    return tela_sim_conclude(sim, start(sim, error), error);
}

static int64_t next_event_step(const tela_sim *sim)
{
    const tela_config *config = sim->setup.config;
    if (sim->next_event == config->event_count) return INT64_MAX;
    return tela_setup_event_step(&sim->setup, &config->events[sim->next_event]);
}

typedef struct {
    tela_courier courier;
    tela_source source;
} handing_out;

static tela_status hand_out(void *context, tela_sink sink, tela_error *error)
{
    const handing_out *records = context;
    return tela_deliver(&records->courier, records->source, sink, error);
}

static tela_status load(tela_sim *sim, int64_t steps, tela_loads *loads, tela_source source,
                        tela_error *error)
{
    const tela_model *model = sim->setup.model;
    tela_device *device = sim->setup.device;
    const bool reads = sim->partition.rank == 0;
    tela_loads none = {0};
    TELA_TRY(tela_sim_declare(sim, error));
    TELA_TRY(
        tela_partition_fit(&sim->partition, device->comm, reads && loads ? loads : &none, error));
    sim->done = steps;
    while (next_event_step(sim) < steps) sim->next_event++;
    handing_out records = {{device, model->tables, &sim->partition, .to_owners = true},
                           reads ? source : (tela_source){0}};
    TELA_TRY(model->load(sim->state, (tela_moment){steps, sim->next_event},
                         (tela_source){hand_out, &records}, error));
    return tela_balance_total(sim, error);
}

tela_status tela_sim_load(tela_sim *sim, int64_t steps, tela_loads *loads, tela_source source,
                          tela_error *error)
{
    TELA_TRY(tela_sim_announce(sim, (tela_order){ORDER_LOAD, .steps = steps}, error));
    return tela_sim_conclude(sim, load(sim, steps, loads, source, error), error);
}

static tela_status create(const tela_scenario *scenario, const tela_options *options,
                          tela_sim **sim, tela_error *error)
{
    TELA_TRY(tela_sim_prepare(scenario, options, sim, error));
    const tela_status status = tela_sim_start(*sim, error);
    if (status != TELA_OK) {
        tela_sim_destroy(*sim);
        *sim = NULL;
    }
    return status;
}

tela_status tela_sim_create(const tela_scenario *scenario, const tela_options *options,
                            tela_sim **sim, tela_error *error)
{
    TELA_REQUIRE(sim, error);
    *sim = NULL;
    TELA_REQUIRE(scenario, error);
    tela_locale locale;
    TELA_TRY(tela_locale_enter(&locale, error));
    return tela_locale_leave(locale, create(scenario, options, sim, error));
}

void tela_sim_destroy(tela_sim *sim)
{
    if (!sim) return;
    tela_error unheard;
    if (sim->setup.device) (void)tela_device_enter(sim->setup.device, &unheard);
    if (sim->state && sim->setup.model->destroy) sim->setup.model->destroy(sim->state);
    tela_series_free(&sim->series);
    tela_partition_free(&sim->partition);
    tela_setup_close(&sim->setup);
    free(sim);
}

/* ---- Stepping ---- */

static double point_steps(const tela_sim *sim)
{
    const tela_cost *cost = sim->setup.model->cost;
    return cost && cost->point_steps ? cost->point_steps(sim->state) : 0;
}

/* An event waits until its step is about to start, so all output for its time comes before it. */
static tela_status advance_to_next_stop(tela_sim *sim, int64_t target, tela_error *error)
{
    const tela_model *model = sim->setup.model;
    int64_t steps = target - sim->done, done = 0;
    TELA_TRY(tela_balance_review(sim, &steps, error));
    const tela_traffic before = sim->setup.device->comm->traffic;
    while (next_event_step(sim) <= sim->done)
        TELA_TRY(model->act(sim->state, &sim->setup.config->events[sim->next_event++], error));
    if (next_event_step(sim) - sim->done < steps) steps = next_event_step(sim) - sim->done;

    const double worked = point_steps(sim);
    const tela_status status = model->advance(sim->state, steps, &done, error);
    sim->balance.own_point_steps += point_steps(sim) - worked;
    sim->done += done;
    sim->whole =
        status == TELA_NO_MEMORY && model->whole_without_memory && sim->partition.ranks == 1;
    tela_balance_count(sim, done, before);
    if (status == TELA_OK && done < steps) sim->steps = sim->done;
    return status;
}

static tela_status advance_to(tela_sim *sim, int64_t target, tela_error *error)
{
    tela_locale locale;
    TELA_TRY(tela_locale_enter(&locale, error));
    tela_status status = TELA_OK;
    while (status == TELA_OK && sim->done < target && sim->done < sim->steps)
        status = advance_to_next_stop(sim, target, error);
    TELA_TRY(tela_locale_leave(locale, status));
    return tela_balance_total(sim, error);
}

tela_status tela_sim_step(tela_sim *sim, int64_t steps, tela_error *error)
{
    TELA_REQUIRE(sim, error);
    if (steps < 0) return tela_fail(error, TELA_BAD_INPUT, "cannot take %" PRId64 " steps", steps);
    if (sim->failed)
        return tela_fail(error, TELA_BAD_INPUT, "a simulation that has failed cannot be stepped");
    const int64_t target = steps < tela_sim_steps_left(sim) ? sim->done + steps : sim->steps;
    const tela_order order = {ORDER_STEP, .steps = steps, .last_row = sim->series.last};
    TELA_TRY(tela_sim_announce(sim, order, error));
    const tela_status status = tela_sim_conclude(sim, advance_to(sim, target, error), error);
    sim->failed = status != TELA_OK;
    sim->unreadable = sim->failed && status != TELA_DIVERGED && !sim->whole;
    return status;
}

int64_t tela_sim_steps_done(const tela_sim *sim)
{
    return sim ? sim->done : 0;
}

int64_t tela_sim_steps_left(const tela_sim *sim)
{
    return sim ? sim->steps - sim->done : 0;
}

/* ---- Reading ---- */

tela_status tela_sim_check_state(const tela_sim *sim, tela_error *error)
{
    if (!sim->unreadable) return tela_device_enter(sim->setup.device, error);
    return tela_fail(error, TELA_BAD_INPUT, "after this failure only the series can be read");
}

tela_series_view tela_sim_series(const tela_sim *sim)
{
    if (!sim) return (tela_series_view){0};
    const tela_series *series = &sim->series;
    return (tela_series_view){series->columns, series->rows, (const char *const *)series->names,
                              series->values};
}

tela_box tela_sim_lattice(const tela_sim *sim)
{
    if (!sim) return (tela_box){0};
    const int64_t *size = sim->setup.outline.lattice.size;
    return (tela_box){.to = {size[0], size[1], size[2]}};
}

const char *tela_sim_field_name(const tela_sim *sim, int index)
{
    if (!sim || index < 0 || index >= sim->setup.outline.field_count) return NULL;
    return sim->setup.outline.fields[index].name;
}

static tela_status check_box(const tela_lattice *lattice, tela_box box, tela_error *error)
{
    for (int axis = 0; axis < 3; axis++)
        if (box.from[axis] < 0 || box.from[axis] >= box.to[axis] ||
            box.to[axis] > lattice->size[axis])
            return tela_fail(error, TELA_BAD_INPUT,
                             "a box must hold points of the lattice only, and at least one: along "
                             "%c it spans %" PRId64 " to %" PRId64
                             ", and the lattice 0 to %" PRId64,
                             "xyz"[axis], box.from[axis], box.to[axis], lattice->size[axis]);
    return TELA_OK;
}

static tela_status check_reading(const tela_sim *sim, const char *field, tela_box box,
                                 int64_t stride, const float *values, int *index, tela_error *error)
{
    if (!field || (!values && sim->partition.rank == 0))
        return tela_fail(error, TELA_BAD_INPUT, "tela_sim_read_field: %s is NULL",
                         field ? "values" : "field");
    TELA_TRY(tela_sim_check_state(sim, error));
    TELA_TRY(tela_find_field(&sim->setup.outline, field, index, error));
    TELA_TRY(check_box(&sim->setup.outline.lattice, box, error));
    if (stride >= 1 && stride <= INT32_MAX) return TELA_OK;
    return tela_fail(error, TELA_BAD_INPUT, "the stride is %" PRId64 "; give 1 to %d", stride,
                     INT32_MAX);
}

tela_status tela_sim_read_field(tela_sim *sim, const char *field, tela_box box, int64_t stride,
                                float *values, tela_error *error)
{
    TELA_REQUIRE(sim, error);
    int index = 0;
    TELA_TRY(tela_sim_conclude(sim, check_reading(sim, field, box, stride, values, &index, error),
                               error));
    return tela_sim_reader(sim).read(sim, index, box, stride, values, error);
}

static tela_status write_results(tela_sim *sim, char **text, tela_error *error)
{
    TELA_TRY(tela_sim_check_state(sim, error));
    json_t *results = json_object();
    if (!results) return tela_out_of_memory(error, "the results");
    tela_status status =
        tela_model_results(sim->setup.model, sim->state, &sim->series, results, error);
    if (status == TELA_OK) status = tela_json_text(results, text, error);
    json_decref(results);
    return status;
}

tela_status tela_sim_results(tela_sim *sim, char **text, tela_error *error)
{
    TELA_REQUIRE(text, error);
    *text = NULL;
    TELA_REQUIRE(sim, error);
    tela_locale locale;
    TELA_TRY(tela_locale_enter(&locale, error));
    return tela_locale_leave(locale, write_results(sim, text, error));
}
