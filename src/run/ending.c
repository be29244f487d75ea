/* A run after its last step. */
#include "models/defaults.h"
#include "run/json.h"
#include "run/run.h"

static tela_status close_series(tela_run_state *run, tela_error *error)
{
    if (!run->csv) return TELA_OK;
    const tela_status flushed = tela_csv_flush(run->csv, error);
    const tela_status closed = tela_csv_close(run->csv, flushed == TELA_OK ? error : NULL);
    run->csv = NULL;
    return flushed == TELA_OK ? closed : flushed;
}

static tela_status close_writer(tela_run_state *run, tela_error *error)
{
    void *writer = run->writer;
    run->writer = NULL;
    return writer ? tela_run_writer(run)->close(writer, error) : TELA_OK;
}

tela_status tela_run_read_results(tela_run_state *run, tela_error *error)
{
    tela_sim *sim = run->sim;
    if (sim->failed && !sim->whole) return TELA_OK;
    TELA_TRY(tela_sim_hash(sim, &run->outcome.hash, error));
    run->outcome.results = json_object();
    if (!run->outcome.results) return tela_out_of_memory(error, "the results");
    return tela_model_results(sim->setup.model, sim->state, &sim->series, run->outcome.results,
                              error);
}

static tela_status summarise(tela_run_state *run, json_t **summary, tela_error *error)
{
    run->outcome.wall_s = tela_run_elapsed_s(run);
    run->outcome.cost = tela_limits_cost(run);
    *summary = tela_summary_create(run->sim, &run->outcome);
    return *summary ? TELA_OK : tela_out_of_memory(error, "the summary");
}

static tela_status write_report(tela_run_state *run, tela_error *error)
{
    if (!run->outcome.failure || (run->reportable && run->outcome.results))
        tela_report_draw(run->report, run->sim);
    else if (!run->broke_a_rule)
        return TELA_OK;
    json_t *summary = NULL;
    TELA_TRY(summarise(run, &summary, error));
    tela_text page = {0};
    char *html = NULL;
    const tela_model *model = run->sim->setup.model;
    const tela_series *series = &run->sim->series;
    if (model->history)
        series = tela_report_take_history(run->report, model->history(run->sim->state), series);
    tela_status status =
        tela_report_write(run->report, series, summary, run->scenario_yaml, &page, error);
    tela_text_format(&page, "<!-- Written by Tela %s in format %d. -->\n", tela_version(),
                     TELA_FORMAT_VERSION);
    if (status == TELA_OK) status = tela_text_finish(&page, &html, error);
    if (status == TELA_OK) status = tela_folder_write(&run->folder, TELA_REPORT_FILE, html, error);
    tela_free(html);
    tela_text_free(&page);
    json_decref(summary);
    return status;
}

static tela_status write_summary(tela_run_state *run, tela_error *error)
{
    tela_path path;
    TELA_TRY(tela_folder_path(&run->folder, TELA_SUMMARY_FILE, &path, error));
    json_t *summary = NULL;
    TELA_TRY(summarise(run, &summary, error));
    const tela_status status = tela_json_write(summary, path.text, error);
    json_decref(summary);
    return status;
}

/* The summary is last, so a folder that has one is complete. */
tela_status tela_run_finish_folder(tela_run_state *run, tela_status status, tela_error *error)
{
    static tela_status (*const stages[])(tela_run_state *, tela_error *) = {
        close_series, close_writer, tela_run_read_results, write_report, write_summary};
    const tela_status ending = tela_sim_steps_left(run->sim) > 0 ? TELA_STOPPED : TELA_OK;
    for (int i = 0; i < TELA_COUNT(stages); i++) {
        run->outcome.status = status == TELA_OK ? ending : status;
        run->outcome.failure = status == TELA_OK ? NULL : error->message;
        const tela_status staged = stages[i](run, status == TELA_OK ? error : NULL);
        if (status == TELA_OK) status = staged;
    }
    return status;
}
