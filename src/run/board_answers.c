/* What the server asks of the board, as the JSON of docs/view-api.md. A function that gives JSON
 * gives NULL if memory runs out. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/c_locale.h"
#include "core/clock.h"
#include "run/board.h"
#include "run/json.h"
#include "scenario/scenario.h"
#include "view/members.h"

enum { MOST_ROWS = 20000 };

/* ---- State ---- */

static const char *status_of(const tela_board *board)
{
    if (board->rewind_to != TELA_NO_STEP) return "replaying";
    if (board->ended) return board->failure.message[0] ? "failed" : "finished";
    if (!board->live) return board->pause_at == TELA_PLAYING ? "running" : "paused";
    if (board->done < board->runs.at[board->runs.count - 1].branched_at) return "replaying";
    return board->done < board->pause_at ? "running" : "paused";
}

static int64_t rows_of(const tela_board *board, const tela_board_run *run)
{
    return run->series.count / (int64_t)json_array_size(board->columns);
}

/* A path that is not UTF-8 cannot be JSON, and is left null. */
static json_t *runs_of(const tela_board *board)
{
    json_t *runs = json_array();
    for (const tela_board_run *run = board->runs.at; run < board->runs.at + board->runs.count;
         run++) {
        const bool branch = run->parent >= 0;
        const double at_s = branch ? (double)run->branched_at * board->setup.step_s : NAN;
        runs = tela_json_appended(
            runs, json_pack("{so? so so sI}", "folder", json_string(run->folder.text), "parent",
                            branch ? json_integer(run->parent) : json_null(), "branched_at_s",
                            tela_json_number(at_s), "rows", (json_int_t)rows_of(board, run)));
    }
    return runs;
}

/* Those that the next step will have. */
static json_t *values_of(const tela_board *board)
{
    const tela_config *config = board->setup.config;
    int events = 0;
    while (events < config->event_count &&
           tela_setup_event_step(&board->setup, &config->events[events]) <= board->next_step)
        events++;
    return tela_board_live_values(board, events);
}

static json_t *events_of(const tela_config *config)
{
    json_t *events = json_array();
    for (int i = 0; i < config->event_count; i++) {
        tela_text text = {0};
        tela_config_tell_action(config, config->events[i].index, &text);
        events = tela_json_appended(events, json_pack("{sf so}", "at_s", config->events[i].at,
                                                      "text", tela_json_string_from(&text)));
    }
    return events;
}

static json_t *state_of(const tela_board *board)
{
    const double step_s = board->setup.step_s;
    json_t *moments = json_array();
    for (int64_t i = 0; i < board->moments.count; i++)
        moments = tela_json_appended(moments, json_real((double)board->moments.at[i] * step_s));
    const char *status = status_of(board);
    const bool moves = strcmp(status, "running") == 0 || strcmp(status, "replaying") == 0;
    json_t *failure = board->failure.message[0] ? json_string(board->failure.message) : NULL;
    return json_pack(
        "{ss so? sI sI sf sf sf so sf sI so so so so}", "status", status, "error", failure, "step",
        (json_int_t)board->done, "steps", (json_int_t)board->steps, "time_s",
        (double)board->done * step_s, "duration_s", (double)board->steps * step_s, "step_s", step_s,
        "pace", tela_json_number(board->pace), "speed", moves ? board->speed : 0, "run",
        (json_int_t)board->runs.count - 1, "runs", runs_of(board), "values", values_of(board),
        "events", events_of(board->setup.config), "moments", moments);
}

/* For a frame, which shows the step that the renderer's copy was made at. */
static json_t *moment_of(const tela_board *board, json_int_t step)
{
    return json_pack("{sI sI sf}", "run", (json_int_t)board->runs.count - 1, "step", step, "time_s",
                     (double)step * board->setup.step_s);
}

/* ---- Series and values. Both let go of the lock for a while. ---- */

static json_t *table_of(const double *values, int64_t count, int64_t columns)
{
    json_t *rows = json_array();
    for (int64_t i = 0; rows && i < count; i++) {
        json_t *row = json_array();
        for (int64_t column = 0; column < columns; column++)
            row = tela_json_appended(row, tela_json_number(*values++));
        rows = tela_json_appended(rows, row);
    }
    return rows;
}

/* Of the series, or else of the kymograph, whose columns have no names. */
static tela_status answer_rows(tela_board *board, bool of_series, const json_t *request,
                               json_t **reply, tela_error *error)
{
    if (!of_series && board->stations == 0)
        return tela_fail(error, TELA_BAD_INPUT, "only a live run of a line has a kymograph");
    json_int_t index = board->runs.count - 1, from = 0;
    if (request && json_unpack((json_t *)request, "{s?I s?I}", "run", &index, "from", &from) != 0)
        return tela_fail(error, TELA_BAD_INPUT, "\"run\" and \"from\" are whole numbers");
    if (index < 0 || index >= board->runs.count || from < 0)
        return tela_fail(error, TELA_BAD_INPUT, "give a run from 0 to %d, and a row from 0 up",
                         (int)board->runs.count - 1);
    const tela_board_run *run = &board->runs.at[index];
    const tela_board_table *table = of_series ? &run->series : &run->kymograph;
    const int64_t columns =
        of_series ? (int64_t)json_array_size(board->columns) : 1 + board->stations;
    const int64_t left = table->count / columns - from;
    const int64_t count = (int64_t)fmax(fmin((double)left, MOST_ROWS), 0);
    const size_t bytes = (size_t)(count * columns) * sizeof(double);
    double *copy = calloc(bytes + sizeof(double), 1);
    if (!copy) return tela_out_of_memory(error, "the series");
    if (count > 0) memcpy(copy, table->at + from * columns, bytes);

    tela_board_unlock(board);
    *reply = json_pack("{sI so* sI so}", "run", index, "columns",
                       of_series ? json_deep_copy(board->columns) : NULL, "from", from, "rows",
                       table_of(copy, count, columns));
    free(copy);
    tela_board_lock(board);
    return TELA_OK;
}

/* NULL if the lattice says where the point is. */
static json_t *position_of(const tela_setup *setup, int64_t point)
{
    const tela_scene *scene = tela_scene_of(setup->model, setup->config);
    if (!scene || !scene->place_mm) return NULL;
    const double middle_mm = 1e3 * setup->outline.lattice.spacing / 2;
    return tela_json_vector(
        (double[]){scene->place_mm(setup->config, point), middle_mm, middle_mm});
}

static tela_status answer_values(tela_board *board, const json_t *request, json_t **reply,
                                 tela_error *error)
{
    tela_board_reading reading = {.status = TELA_OK};
    for (int axis = 0; axis < 3; axis++) {
        const json_t *item = json_array_get(json_object_get(request, "point"), (size_t)axis);
        const int64_t at = json_is_integer(item) ? json_integer_value(item) : -1;
        if (at < 0 || at >= board->setup.outline.lattice.size[axis])
            return tela_fail(error, TELA_BAD_INPUT, "that is not a point of the lattice");
        reading.point.from[axis] = at;
        reading.point.to[axis] = at + 1;
    }
    *reply = reading.values = json_object();
    if (!*reply) return tela_out_of_memory(error, "a point's values");
    while (!reading.done && !board->closing) {
        if (!board->reading) {
            board->reading = &reading;
            board->news = true;
            (void)pthread_cond_broadcast(&board->changed);
        }
        (void)pthread_cond_wait(&board->changed, &board->lock);
    }
    if (board->reading == &reading) board->reading = NULL;
    if (!reading.done) return tela_fail(error, TELA_BAD_INPUT, "the viewer is closing");
    if (reading.status != TELA_OK && error) *error = reading.error;
    *reply = json_pack("{so sI sf so*}", "values", reading.values, "step", (json_int_t)reading.step,
                       "time_s", (double)reading.step * board->setup.step_s, "position_mm",
                       position_of(&board->setup, reading.point.from[0]));
    return reading.status;
}

/* ---- Any question ---- */

static tela_status answer(tela_board *board, tela_question question, const json_t *request,
                          json_t **reply, tela_error *error)
{
    const json_t *moment = json_object_get(request, "moment");
    int64_t step = 0;
    board->asked_s = tela_clock_s();
    switch (question) {
    case TELA_ASK_ABOUT: *reply = json_deep_copy(board->about); break;
    case TELA_ASK_STATE:
        *reply = moment ? moment_of(board, json_integer_value(moment)) : state_of(board);
        break;
    case TELA_ASK_SERIES:
    case TELA_ASK_KYMOGRAPH:
        TELA_TRY(answer_rows(board, question == TELA_ASK_SERIES, request, reply, error));
        break;
    case TELA_ASK_VALUES: TELA_TRY(answer_values(board, request, reply, error)); break;
    case TELA_ASK_COMMAND:
        TELA_TRY(tela_board_command(board, request, &step, error));
        board->news = true;
        (void)pthread_cond_broadcast(&board->changed);
        *reply = json_pack("{sI}", "step", (json_int_t)step);
        break;
    }
    return *reply ? TELA_OK : tela_out_of_memory(error, "a reply");
}

tela_status tela_board_answer(void *context, tela_question question, const json_t *request,
                              json_t **reply, tela_error *error)
{
    tela_board *board = context;
    *reply = NULL;
    tela_locale locale;
    TELA_TRY(tela_locale_enter(&locale, error));
    tela_board_lock(board);
    const tela_status status = answer(board, question, request, reply, error);
    tela_board_unlock(board);
    if (status != TELA_OK) {
        json_decref(*reply);
        *reply = NULL;
    }
    return tela_locale_leave(locale, status);
}
