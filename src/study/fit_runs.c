/* From points to losses. Every point is run with the same seeds, under each setting. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "run/report_parts.h"
#include "study/fit.h"

enum { DRAWN_ROWS = 500 };

/* Replicates change fastest, and then settings. */
static tela_status scenario_of(const void *user, int64_t index, tela_scenario **scenario,
                               tela_error *error)
{
    const study_fit *fit = user;
    const study_file *study = fit->problem.study;
    const int64_t within = index % fit_runs_each(fit), replicates = study->keys.replicates;
    const study_point point = {.shares =
                                   fit->batch.at + index / fit_runs_each(fit) * study->range_count};
    const int64_t skipped = fit->stage == FIT_OTHER_SEEDS ? 1 + index / fit_runs_each(fit) : 0;
    return study_scenario(study, point, study_setting(study, (int)(within / replicates)),
                          study->first_seed + skipped * replicates + within % replicates, scenario,
                          error);
}

/* ---- What is stored of a run ---- */

static bool is_compared(const fit_problem *problem, const char *name)
{
    for (int i = 0; i < problem->columns.count; i++)
        if (strcmp(problem->columns.at[i], name) == 0) return true;
    return false;
}

/* Whether some shift can put a measurement between these times. */
static bool is_measured(const fit_problem *problem, double from_s, double to_s)
{
    for (int i = 0; i < problem->conditions.count; i++) {
        const fit_condition *condition = &problem->conditions.at[i];
        for (int n = 0; n < condition->curves.count; n++) {
            const fit_curve *curve = &condition->curves.at[n];
            int64_t low = 0, high = curve->points.count;
            while (low < high) {
                const int64_t middle = low + (high - low) / 2;
                if (curve->points.at[middle].time_s + condition->latest_s < from_s)
                    low = middle + 1;
                else
                    high = middle;
            }
            if (low < curve->points.count &&
                curve->points.at[low].time_s + condition->earliest_s <= to_s)
                return true;
        }
    }
    return false;
}

/* Keeps the compared columns, with the rows beside any measurement and enough others to draw. */
static void trim(const void *user, tela_series *series)
{
    const fit_problem *problem = &((const study_fit *)user)->problem;
    const double unit_s = report_seconds_per_time(series);
    const int64_t stride = series->rows / DRAWN_ROWS + 1, last = series->rows - 1;
    int64_t rows = 0, kept = 0;
    double before_s = 0;
    for (int64_t row = 0; row <= last; row++) {
        const double now_s = unit_s * tela_series_at(series, row, 0);
        if (row % stride == 0 || row == last ||
            is_measured(problem, before_s, unit_s * tela_series_at(series, row + 1, 0))) {
            for (int column = 0; column < series->columns; column++)
                if (column == 0 || is_compared(problem, series->names[column]))
                    series->values[kept++] = tela_series_at(series, row, column);
            rows++;
        }
        before_s = now_s;
    }
    int columns = 1;
    for (int column = 1; column < series->columns; column++) {
        if (is_compared(problem, series->names[column]))
            series->names[columns++] = series->names[column];
        else
            free(series->names[column]);
    }
    series->columns = columns;
    series->rows = rows;
    tela_series_reindex(series);
}

/* ---- Means over replicates ---- */

/* A run that is longer than those before it adds rows, in which they stay as they ended. */
static tela_status lengthen(tela_series *mean, const tela_series *run, double unit_s,
                            tela_error *error)
{
    for (int64_t at = 0; at < run->rows; at++) {
        const double time_s = unit_s * tela_series_at(run, at, 0);
        if (mean->rows > 0 && time_s <= tela_series_at(mean, mean->rows - 1, 0)) continue;
        double *row = NULL;
        TELA_TRY(tela_series_add_row(mean, &row, error));
        if (mean->rows > 1) memcpy(row, row - mean->columns, (size_t)mean->columns * sizeof *row);
        row[0] = time_s;
    }
    return TELA_OK;
}

static tela_status add_to_mean(const fit_problem *problem, const tela_series *run,
                               tela_series *mean, tela_error *error)
{
    const double unit_s = report_seconds_per_time(run);
    const double replicates = (double)problem->study->keys.replicates;
    TELA_TRY(lengthen(mean, run, unit_s, error));
    for (int column = 1; column < mean->columns; column++) {
        const int source = tela_series_find(run, problem->columns.at[column - 1]);
        for (int64_t row = 0; row < mean->rows; row++)
            mean->values[row * mean->columns + column] +=
                source < 0
                    ? NAN
                    : fit_series_value(run, source, tela_series_at(mean, row, 0)) / replicates;
    }
    return TELA_OK;
}

static tela_status empty_mean(const fit_problem *problem, tela_series *mean, tela_error *error)
{
    mean->rows = 0;
    if (mean->columns == 0) TELA_TRY(tela_series_add_column(mean, error, "time_s"));
    while (mean->columns <= problem->columns.count)
        TELA_TRY(tela_series_add_column(mean, error, "%d", mean->columns));
    return TELA_OK;
}

tela_status fit_average(study_fit *fit, int64_t point, tela_error *cause, tela_error *error)
{
    const int64_t replicates = fit->problem.study->keys.replicates;
    *cause = (tela_error){""};
    for (int64_t i = 0; i < fit_runs_each(fit) && !cause->message[0]; i++) {
        tela_series *mean = &fit->means[i / replicates];
        if (i % replicates == 0) TELA_TRY(empty_mean(&fit->problem, mean, error));
        study_result result;
        bool found = false;
        tela_status status =
            study_runner_get(fit->runner, point * fit_runs_each(fit) + i, &result, &found, error);
        if (status == TELA_OK && !found)
            status = tela_fail(
                error, TELA_IO,
                "a finished run has gone from \"%.300s\"; the same command makes it again",
                fit->runner->store.folder.path.text);
        if (status == TELA_OK && result.status == TELA_OK)
            status = add_to_mean(&fit->problem, &result.series, mean, error);
        else
            tela_error_format(cause, "%s",
                              result.cause.message[0] ? result.cause.message : "failed");
        study_result_free(&result);
        TELA_TRY(status);
    }
    return TELA_OK;
}

/* ---- Evaluations ---- */

static tela_status score(study_fit *fit, int64_t point, tela_error *error)
{
    const fit_problem *problem = &fit->problem;
    const int64_t index = fit->evaluations.count, ranges = problem->study->range_count;
    tela_error cause;
    TELA_TRY(fit_average(fit, point, &cause, error));
    TELA_TRY(TELA_RESIZE(&fit->shares, (index + 1) * problem->parameters.count, "the fit", error));
    double *shares = fit_shares(fit, index), loss = INFINITY;
    for (int i = 0; i < problem->parameters.count; i++)
        shares[i] = i < ranges ? fit->batch.at[point * ranges + i] : NAN;
    if (!cause.message[0]) {
        TELA_TRY(fit_adjust(problem, fit->means, shares, error));
        loss = fit_loss(problem, fit->means, shares, NULL);
        if (!isfinite(loss))
            tela_error_format(&cause, "the series has no number to compare with a measurement");
    }
    const fit_evaluation evaluation = {fit->stage, isfinite(loss) ? loss : INFINITY};
    TELA_TRY(TELA_APPEND(&fit->evaluations, evaluation, "the fit", error));
    if (!isfinite(loss)) {
        fit->failed++;
        fit->evaluations.at[index].cause = strndup(cause.message, study_line_length(&cause));
        return fit->evaluations.at[index].cause ? TELA_OK : tela_out_of_memory(error, "the fit");
    }
    if (fit->stage == FIT_OTHER_SEEDS ||
        (fit->best >= 0 && loss >= fit->evaluations.at[fit->best].loss))
        return TELA_OK;
    tela_series *spare = fit->best_means;
    fit->best = index;
    fit->best_means = fit->means;
    fit->means = spare;
    return TELA_OK;
}

/* On every rank. The others learn *count and the points from rank 0, and a count of 0 is the end.
 */
static tela_status run_batch(study_fit *fit, const double *points, int64_t *count,
                             tela_error *error)
{
    study_runner *runner = fit->runner;
    const study_file *study = fit->problem.study;
    int64_t head[] = {*count, fit->stage};
    TELA_TRY(tela_comm_broadcast(runner->device->comm, head, sizeof head, error));
    *count = head[0];
    fit->stage = (fit_stage)head[1];
    if (*count == 0) return TELA_OK;
    const size_t bytes = (size_t)(*count * study->range_count) * sizeof *points;
    TELA_TRY(TELA_RESIZE(&fit->batch, *count * study->range_count + 1, "the fit", error));
    if (points) memcpy(fit->batch.at, points, bytes);
    if (bytes > 0) TELA_TRY(tela_comm_broadcast(runner->device->comm, fit->batch.at, bytes, error));
    tela_path kept;
    TELA_TRY(tela_path_format(&kept, error, "%s/" STUDY_KEPT_FOLDER, runner->options->run.folder));
    const study_batch batch = {*count * fit_runs_each(fit),
                               scenario_of,
                               fit,
                               study->keys.keep_runs ? kept.text : NULL,
                               runner->earlier,
                               trim};
    TELA_TRY(study_runner_take_up(runner, &batch, false, error));
    TELA_TRY(study_runner_complete(runner, &batch, error));
    runner->earlier += batch.count;
    return TELA_OK;
}

tela_status fit_evaluate(study_fit *fit, fit_stage stage, const double *points, int64_t count,
                         tela_error *error)
{
    fit->stage = stage;
    if (count > 0) TELA_TRY(run_batch(fit, points, &count, error));
    for (int64_t i = 0; i < count; i++) TELA_TRY(score(fit, i, error));
    return TELA_OK;
}

tela_status fit_follow(study_fit *fit, tela_error *error)
{
    for (int64_t count = 1; count > 0;) TELA_TRY(run_batch(fit, NULL, &count, error));
    return TELA_OK;
}

tela_status fit_dismiss(study_fit *fit, tela_error *error)
{
    return run_batch(fit, NULL, &(int64_t){0}, error);
}
