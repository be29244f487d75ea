/* A whole run: the loop that steps a simulation and fills its folder. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "core/clock.h"
#include "formats/csv.h"
#include "run/arguments.h"
#include "run/c_locale.h"
#include "run/catalog.h"
#include "run/inputs.h"
#include "run/json.h"
#include "run/report.h"
#include "run/snapshot.h"
#include "run/summary.h"
#include "scenario/scenario.h"

/* Short enough to feel live, and long enough that waiting for a GPU between batches is free. */
static const double batch_s = 0.1;

typedef struct {
    const tela_run_options *options;
    tela_sim *sim;
    tela_folder folder;
    char *scenario_yaml;
    tela_csv *csv;
    void *writer; /* of the model's own files, or NULL */
    tela_report *report;
    tela_outcome outcome;
    double started_s; /* on the clock */
    int64_t batch;    /* steps that take about batch_s */
} run_state;

static double elapsed_s(const run_state *run)
{
    return tela_clock_s() - run->started_s;
}

static tela_status write_text(const run_state *run, const char *name, const char *text,
                              tela_error *error)
{
    tela_path path;
    TELA_TRY(tela_folder_path(&run->folder, name, &path, error));
    return tela_file_write(path.text, text, strlen(text), error);
}

/* ---- Before the first step ---- */

/* All that can refuse the scenario, none of which changes a file. */
static tela_status prepare(run_state *run, const tela_model *model, const tela_scenario *scenario,
                           tela_error *error)
{
    TELA_TRY(tela_sim_prepare(model, scenario, &run->options->sim, &run->sim, error));
    TELA_TRY(tela_folder_claim(run->options->folder, run->options->force, &run->folder, error));
    TELA_TRY(tela_sim_start(run->sim, error));

    const tela_setup *setup = &run->sim->setup;
    TELA_TRY(tela_report_create(model, setup->config, &setup->outline, setup->steps, setup->step_s,
                                &run->report, error));
    run->outcome.snapshots = json_array();
    return run->outcome.snapshots ? TELA_OK : tela_out_of_memory(error, "the list of snapshots");
}

static tela_status write_scenario(run_state *run, tela_error *error)
{
    const tela_setup *setup = &run->sim->setup;
    TELA_TRY(tela_inputs_keep(setup->config, &run->folder, error));
    tela_text yaml = {0};
    tela_text_format(&yaml, TELA_SCENARIO_MARK " %s in format %d. Running it repeats the run.\n",
                     tela_version(), TELA_FORMAT_VERSION);
    tela_config_write(setup->config, &yaml);
    TELA_TRY(tela_text_finish(&yaml, &run->scenario_yaml, error));
    return write_text(run, TELA_SCENARIO_FILE, run->scenario_yaml, error);
}

static const tela_writer *writer_of(const run_state *run)
{
    return run->sim->setup.model->writer;
}

static tela_status open_writer(run_state *run, tela_error *error)
{
    if (!writer_of(run)) return TELA_OK;
    tela_writing writing = tela_setup_writing(&run->sim->setup);
    writing.series = &run->sim->series;
    writing.state = tela_sim_reader(run->sim);
    writing.folder = run->folder.path.text;
    return writer_of(run)->open(&writing, &run->writer, error);
}

static void warn_of_little_disk(const run_state *run)
{
    const double needed = tela_setup_disk_bytes(&run->sim->setup);
    const double free_bytes = tela_folder_free_bytes(&run->folder);
    if (needed <= free_bytes) return;
    tela_warn(run->sim->setup.device,
              "this run may write %s, and its disk has %s free; output.fields, output.include and "
              "output.stride make snapshots fewer and smaller",
              tela_bytes_label(needed).text, tela_bytes_label(free_bytes).text);
}

static tela_status start_folder(run_state *run, tela_error *error)
{
    TELA_TRY(tela_folder_clear(&run->folder, run->sim->setup.device, error));
    warn_of_little_disk(run);
    TELA_TRY(write_scenario(run, error));
    tela_path path;
    TELA_TRY(tela_folder_path(&run->folder, TELA_SERIES_FILE, &path, error));
    TELA_TRY(tela_csv_open(path.text, &run->sim->series, &run->csv, error));
    return open_writer(run, error);
}

/* ---- The loop ---- */

/* Writes what is due at this step, or all that the last step gets. */
static tela_status record(run_state *run, bool is_last, tela_error *error)
{
    tela_sim *sim = run->sim;
    const tela_snapshot_plan *plan = &sim->setup.snapshots;
    TELA_TRY(tela_csv_flush(run->csv, error));
    if (is_last || tela_report_next_step(run->report) <= sim->done)
        TELA_TRY(tela_report_capture(run->report, tela_sim_reader(sim), sim->done, error));
    if (plan->wanted && (is_last || (plan->every > 0 && sim->done % plan->every == 0)))
        TELA_TRY(tela_snapshot_take(sim, &run->folder, run->outcome.snapshots, error));
    return run->writer ? writer_of(run)->record(run->writer, sim->done, is_last, error) : TELA_OK;
}

/* A batch, or fewer if something needs to see the state sooner. */
static int64_t steps_to_take(const run_state *run)
{
    const tela_sim *sim = run->sim;
    const int64_t every = sim->setup.snapshots.every;
    const int64_t to_picture = tela_report_next_step(run->report) - sim->done;
    int64_t steps = run->batch;
    if (to_picture > 0 && to_picture < steps) steps = to_picture;
    if (every > 0 && every - sim->done % every < steps) steps = every - sim->done % every;
    const int64_t to_write =
        run->writer ? writer_of(run)->steps_to_wait(run->writer, sim->done) : steps;
    return to_write < steps ? to_write : steps;
}

static tela_status step_batch(run_state *run, tela_error *error)
{
    const int64_t steps = steps_to_take(run);
    const double before_s = tela_clock_s();
    const tela_status status = tela_sim_step(run->sim, steps, error);
    const double taken_s = tela_clock_s() - before_s;
    run->outcome.step_s += taken_s;
    /* It grows by stages, since a few quick steps say little about the next thousand. */
    const double fitting = (double)steps * batch_s / fmax(taken_s, 1e-9);
    run->batch = (int64_t)fmax(fmin(fitting, 4 * (double)steps), 1);
    return status;
}

static bool may_go_on(const run_state *run)
{
    if (!run->options->progress) return true;
    const tela_sim *sim = run->sim;
    tela_progress progress = {.step = sim->done,
                              .steps = sim->steps,
                              .simulated_s = (double)sim->done * sim->setup.step_s,
                              .duration_s = (double)sim->steps * sim->setup.step_s,
                              .elapsed_s = elapsed_s(run),
                              .left_s = -1};
    if (sim->done > 0)
        progress.left_s = (progress.elapsed_s - run->outcome.setup_s) / (double)sim->done *
                          (double)tela_sim_steps_left(sim);
    return run->options->progress(run->options->user, &progress);
}

/* A model adds rows only as it steps, so a run that is stopped between two takes one step more. Its
 * series and results then end where its last snapshot does. */
static tela_status end_on_a_row(run_state *run, tela_error *error)
{
    tela_sim *sim = run->sim;
    if (tela_sim_steps_left(sim) == 0 || tela_series_due(&sim->series, sim->done)) return TELA_OK;
    sim->series.last = sim->done + 1;
    run->batch = 1;
    return step_batch(run, error);
}

static tela_status take_all_steps(run_state *run, tela_error *error)
{
    while (may_go_on(run) && tela_sim_steps_left(run->sim) > 0) {
        TELA_TRY(step_batch(run, error));
        TELA_TRY(record(run, false, error));
    }
    return end_on_a_row(run, error);
}

static tela_status simulate(run_state *run, tela_error *error)
{
    const tela_sim *sim = run->sim;
    run->outcome.setup_s = elapsed_s(run);
    TELA_TRY(record(run, false, error));
    const tela_status status = take_all_steps(run, error);
    if (status == TELA_OK) return record(run, true, error);
    if (!sim->whole) return status;

    tela_error missed;
    if (record(run, true, &missed) != TELA_OK)
        tela_warn(sim->setup.device, "the last step's snapshot is missing: %s", missed.message);
    tela_error_prefix(error,
                      "stopped after %" PRId64 " of %" PRId64
                      " steps, with the results so far in \"%.200s\": ",
                      sim->done, sim->steps, run->folder.path.text);
    return status;
}

/* ---- After the last step ---- */

static tela_status read_results(run_state *run, tela_error *error)
{
    tela_sim *sim = run->sim;
    if (sim->failed && !sim->whole) return TELA_OK;
    TELA_TRY(tela_sim_hash(sim, &run->outcome.hash, error));
    run->outcome.results = json_object();
    if (!run->outcome.results) return tela_out_of_memory(error, "the results");
    return sim->setup.model->results(sim->state, run->outcome.results, error);
}

static tela_status close_series(run_state *run, tela_error *error)
{
    if (!run->csv) return TELA_OK;
    const tela_status flushed = tela_csv_flush(run->csv, error);
    const tela_status closed = tela_csv_close(run->csv, flushed == TELA_OK ? error : NULL);
    run->csv = NULL;
    return flushed == TELA_OK ? closed : flushed;
}

static tela_status close_writer(run_state *run, tela_error *error)
{
    void *writer = run->writer;
    run->writer = NULL;
    return writer ? writer_of(run)->close(writer, error) : TELA_OK;
}

static tela_status summarise(run_state *run, json_t **summary, tela_error *error)
{
    run->outcome.wall_s = elapsed_s(run);
    *summary = tela_summary_create(run->sim, &run->outcome);
    return *summary ? TELA_OK : tela_out_of_memory(error, "the summary");
}

static tela_status write_report(run_state *run, tela_error *error)
{
    if (run->outcome.failure && !(run->sim->whole && run->outcome.results)) return TELA_OK;
    json_t *summary = NULL;
    TELA_TRY(summarise(run, &summary, error));
    tela_text page = {0};
    char *html = NULL;
    const tela_model *model = run->sim->setup.model;
    const tela_series *series =
        model->history ? model->history(run->sim->state) : &run->sim->series;
    tela_status status =
        tela_report_write(run->report, series, summary, run->scenario_yaml, &page, error);
    tela_text_format(&page, "<!-- Written by Tela %s in format %d. -->\n", tela_version(),
                     TELA_FORMAT_VERSION);
    if (status == TELA_OK) status = tela_text_finish(&page, &html, error);
    if (status == TELA_OK) status = write_text(run, TELA_REPORT_FILE, html, error);
    tela_free(html);
    tela_text_free(&page);
    json_decref(summary);
    return status;
}

static tela_status write_summary(run_state *run, tela_error *error)
{
    tela_path path;
    TELA_TRY(tela_folder_path(&run->folder, TELA_SUMMARY_FILE, &path, error));
    json_t *summary = NULL;
    TELA_TRY(summarise(run, &summary, error));
    const tela_status status = tela_json_write(summary, path.text, error);
    json_decref(summary);
    return status;
}

/* Saves all that can be saved, whatever has gone wrong, and reports the first failure. The summary
 * is last, so a folder that has one is complete. */
static tela_status finish_folder(run_state *run, tela_status status, tela_error *error)
{
    static tela_status (*const stages[])(run_state *, tela_error *) = {
        close_series, close_writer, read_results, write_report, write_summary};
    const tela_status ending = tela_sim_steps_left(run->sim) > 0 ? TELA_STOPPED : TELA_OK;
    for (int i = 0; i < TELA_COUNT(stages); i++) {
        run->outcome.status = status == TELA_OK ? ending : status;
        run->outcome.failure = status == TELA_OK ? NULL : error->message;
        const tela_status staged = stages[i](run, status == TELA_OK ? error : NULL);
        if (status == TELA_OK) status = staged;
    }
    return status;
}

static tela_status fill_folder(run_state *run, char **text, tela_error *error)
{
    tela_status status = start_folder(run, error);
    if (status == TELA_OK) status = simulate(run, error);
    TELA_TRY(finish_folder(run, status, error));
    const char *folder = run->folder.path.text;
    if (text) TELA_TRY(tela_summary_text(run->sim, &run->outcome, folder, text, error));
    if (run->outcome.status == TELA_OK) return TELA_OK;
    return tela_fail(error, TELA_STOPPED,
                     "stopped after %" PRId64 " of %" PRId64 " steps; \"%.350s\" holds the results "
                     "so far",
                     run->sim->done, run->sim->steps, folder);
}

static tela_status run_model(const tela_model *model, const tela_scenario *scenario,
                             const tela_run_options *options, char **text, tela_error *error)
{
    run_state run = {
        .options = options, .folder.lock = -1, .started_s = tela_clock_s(), .batch = 1};
    tela_error cause = {""}; /* the summary needs it even if the caller does not */
    tela_status status = prepare(&run, model, scenario, &cause);
    if (status == TELA_OK) status = fill_folder(&run, text, &cause);
    if (status != TELA_OK && error) *error = cause;

    json_decref(run.outcome.results);
    json_decref(run.outcome.snapshots);
    tela_report_destroy(run.report);
    tela_free(run.scenario_yaml);
    tela_folder_release(&run.folder);
    tela_sim_destroy(run.sim);
    return status;
}

tela_status tela_run(const tela_scenario *scenario, const tela_run_options *options, char **text,
                     tela_error *error)
{
    if (text) *text = NULL;
    TELA_REQUIRE(scenario, error);
    TELA_REQUIRE(options, error);
    TELA_REQUIRE(options->folder, error);
    const tela_model *model = NULL;
    TELA_TRY(tela_model_of(scenario, &model, error));
    tela_locale locale;
    TELA_TRY(tela_locale_enter(&locale, error));
    return tela_locale_leave(locale, run_model(model, scenario, options, text, error));
}
