#include "run/sim.h"

#include <inttypes.h>
#include <stdlib.h>

#include "run/arguments.h"
#include "run/c_locale.h"
#include "run/catalog.h"
#include "run/json.h"

tela_status tela_sim_prepare(const tela_model *model, const tela_scenario *scenario,
                             const tela_options *options, tela_sim **sim, tela_error *error)
{
    *sim = calloc(1, sizeof **sim);
    if (!*sim) return tela_out_of_memory(error, "the simulation");
    const tela_status status = tela_setup_open(model, scenario, options, &(*sim)->setup, error);
    if (status != TELA_OK) {
        tela_sim_destroy(*sim);
        *sim = NULL;
    }
    return status;
}

tela_status tela_sim_start(tela_sim *sim, tela_error *error)
{
    const tela_setup *setup = &sim->setup;
    sim->steps = setup->steps;
    sim->series.every = setup->series_every;
    sim->series.last = setup->steps;
    return setup->model->create(setup->config, setup->device, &sim->series, &sim->state, error);
}

static tela_status create(const tela_scenario *scenario, const tela_options *options,
                          tela_sim **sim, tela_error *error)
{
    const tela_model *model = NULL;
    TELA_TRY(tela_model_of(scenario, &model, error));
    TELA_TRY(tela_sim_prepare(model, scenario, options, sim, error));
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
    if (sim->state) sim->setup.model->destroy(sim->state);
    tela_series_free(&sim->series);
    tela_setup_close(&sim->setup);
    free(sim);
}

/* ---- Stepping ---- */

static int64_t next_event_step(const tela_sim *sim)
{
    const tela_config *config = sim->setup.config;
    if (sim->next_event == config->event_count) return INT64_MAX;
    return tela_setup_event_step(&sim->setup, &config->events[sim->next_event]);
}

/* An event waits until its step is about to start, so all output for its time comes before it. */
static tela_status advance_to(tela_sim *sim, int64_t target, tela_error *error)
{
    const tela_model *model = sim->setup.model;
    while (sim->done < target && sim->done < sim->steps) {
        while (next_event_step(sim) <= sim->done)
            TELA_TRY(model->act(sim->state, &sim->setup.config->events[sim->next_event++], error));
        const int64_t stop = next_event_step(sim) < target ? next_event_step(sim) : target;
        int64_t done = 0;
        const tela_status status = model->advance(sim->state, stop - sim->done, &done, error);
        sim->done += done;
        sim->whole = status == TELA_NO_MEMORY && model->whole_without_memory;
        TELA_TRY(status);
        if (sim->done < stop) sim->steps = sim->done;
    }
    return TELA_OK;
}

tela_status tela_sim_step(tela_sim *sim, int64_t steps, tela_error *error)
{
    TELA_REQUIRE(sim, error);
    if (steps < 0) return tela_fail(error, TELA_BAD_INPUT, "cannot take %" PRId64 " steps", steps);
    if (sim->failed)
        return tela_fail(error, TELA_BAD_INPUT, "a simulation that has failed cannot be stepped");
    const int64_t target = steps < tela_sim_steps_left(sim) ? sim->done + steps : sim->steps;
    tela_locale locale;
    TELA_TRY(tela_locale_enter(&locale, error));
    const tela_status status = tela_locale_leave(locale, advance_to(sim, target, error));
    sim->failed = status != TELA_OK;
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

tela_status tela_sim_read_field(tela_sim *sim, const char *field, tela_box box, int64_t stride,
                                float *values, tela_error *error)
{
    TELA_REQUIRE(sim, error);
    TELA_REQUIRE(field, error);
    TELA_REQUIRE(values, error);
    int index = 0;
    TELA_TRY(tela_find_field(&sim->setup.outline, field, &index, error));
    TELA_TRY(check_box(&sim->setup.outline.lattice, box, error));
    if (stride < 1 || stride > INT32_MAX)
        return tela_fail(error, TELA_BAD_INPUT, "the stride is %" PRId64 "; give 1 to %d", stride,
                         INT32_MAX);
    return sim->setup.model->read_field(sim->state, index, box, stride, values, error);
}

tela_status tela_sim_hash(tela_sim *sim, uint64_t *hash, tela_error *error)
{
    TELA_REQUIRE(sim, error);
    TELA_REQUIRE(hash, error);
    return sim->setup.model->hash(sim->state, hash, error);
}

static tela_status write_results(tela_sim *sim, char **text, tela_error *error)
{
    json_t *results = json_object();
    if (!results) return tela_out_of_memory(error, "the results");
    tela_status status = sim->setup.model->results(sim->state, results, error);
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
