/* One viewer over a run and its branches. Each rewind ends a run and starts another. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "run/watch.h"
#include "scenario/scenario.h"

#define BRANCHES_FOLDER "branches"

/* ---- The renderer and the server ---- */

/* Rank 0's painter hears of any failure. */
static void *follow_painter(void *renderer)
{
    tela_error ignored;
    (void)tela_renderer_follow(renderer, &ignored);
    return NULL;
}

static tela_status open_viewer(tela_watch *watch, const tela_setup *setup, tela_error *error)
{
    if (watch->comm.ranks > 1 && !watch->comm.threaded)
        return tela_fail(error, TELA_BAD_INPUT,
                         "a viewer on several ranks needs MPI_THREAD_MULTIPLE, which this MPI does "
                         "not give; try one rank, or tela view afterwards");
    tela_renderer *renderer = NULL;
    TELA_TRY(tela_renderer_create(&setup->outline.lattice, &watch->options->sim, &renderer, error));
    watch->renderer = renderer;
    if (watch->comm.rank == 0)
        return tela_board_open(&watch->board, setup,
                               tela_opening_look(setup->model, setup->config, &setup->outline),
                               renderer, watch->options->view, error);
    watch->has_painter = pthread_create(&watch->painter, NULL, follow_painter, renderer) == 0;
    return watch->has_painter ? TELA_OK : tela_out_of_memory(error, "the viewer's thread");
}

static tela_status close_viewer(tela_watch *watch, tela_error *error)
{
    tela_board_close(&watch->board);
    if (!watch->renderer) return TELA_OK;
    tela_status status = TELA_OK;
    if (watch->has_painter)
        (void)pthread_join(watch->painter, NULL); /* it fails only if it is misused */
    else if (watch->comm.rank > 0)
        status = tela_renderer_follow(watch->renderer, error);
    else
        status = tela_renderer_dismiss(watch->renderer, error);
    tela_renderer_destroy(watch->renderer);
    return status;
}

tela_status tela_watch_join(tela_watch *watch, tela_sim *sim, tela_error *error)
{
    if (watch->renderer)
        tela_renderer_forget(watch->renderer);
    else
        TELA_TRY(tela_comm_agree(&watch->comm, open_viewer(watch, &sim->setup, error), error));
    sim->renderer = watch->renderer;
    return TELA_OK;
}

/* ---- Branches ---- */

static void drop_resumption(tela_resumption *from)
{
    tela_saved_close(&from->saved);
    tela_folder_release(&from->folder);
    from->branches = false;
}

/* A run shares its past with its parent, up to where it branched. Only the keeper adds runs, so it
 * may read them without the lock. */
tela_status tela_watch_plan_branch(tela_watch *watch, int64_t step, tela_error *error)
{
    const tela_board *board = &watch->board;
    tela_resumption *next = &watch->next;
    for (int index = (int)board->runs.count - 1; index >= 0 && !next->saved.file;) {
        const tela_board_run *run = &board->runs.at[index];
        tela_folder_release(&next->folder);
        TELA_TRY(tela_folder_visit(run->folder.text, &next->folder, error));
        TELA_TRY(
            tela_checkpoints_find(&next->folder, step, &watch->options->sim, &next->saved, error));
        if (run->branched_at < step) step = run->branched_at;
        index = run->parent;
    }
    next->branches = true;
    return TELA_OK;
}

/* With the lock. From here on, commands are for the branch. */
static tela_status post_branch(tela_board *board, tela_path *folder, tela_text *yaml,
                               tela_error *error)
{
    int number = 0;
    do {
        TELA_TRY(tela_path_format(folder, error, "%s/" BRANCHES_FOLDER "/%d",
                                  board->runs.at[0].folder.text, ++number));
    } while (access(folder->text, F_OK) == 0);
    TELA_TRY(tela_board_add_run(board, folder->text, board->rewind_to, error));
    tela_config_write(board->setup.config, yaml);
    while (board->events.count > 0) tela_free(board->events.at[--board->events.count].action);
    board->rewind_to = TELA_NO_STEP;
    board->done = 0;
    board->steps = board->setup.steps;
    board->moments.count = 0;
    board->ended = false;
    board->failure = (tela_error){""};
    return yaml->failed ? tela_out_of_memory(error, "a scenario") : TELA_OK;
}

/* Gives every rank the next run's scenario, or NULL if there is to be none. Its paths start from
 * the current folder, so its name has none. */
static tela_status share_branch(tela_watch *watch, tela_path *folder, tela_text *yaml,
                                tela_scenario **scenario, tela_error *error)
{
    if (watch->next.branches) {
        tela_board_lock(&watch->board);
        const tela_status status = post_branch(&watch->board, folder, yaml, error);
        tela_board_unlock(&watch->board);
        TELA_TRY(status);
    }
    size_t length = yaml->length;
    TELA_TRY(tela_comm_broadcast(&watch->comm, &length, sizeof length, error));
    if (length == 0) return TELA_OK;
    if (watch->comm.rank > 0) tela_text_format(yaml, "%*s", (int)length, "");
    if (yaml->failed) return tela_out_of_memory(error, "a scenario");
    TELA_TRY(tela_comm_broadcast(&watch->comm, yaml->data, length, error));
    return tela_scenario_resume(yaml->data, TELA_SCENARIO_FILE, 0, scenario, error);
}

static tela_status run_branch(tela_watch *watch, bool *ran, char **text, tela_error *error)
{
    tela_path folder = {""};
    tela_text yaml = {0};
    tela_scenario *scenario = NULL;
    tela_status status =
        tela_comm_agree(&watch->comm, share_branch(watch, &folder, &yaml, &scenario, error), error);
    tela_text_free(&yaml);
    tela_resumption from = watch->next;
    watch->next = (tela_resumption){.folder.lock = -1};
    *ran = status == TELA_OK && scenario;
    if (*ran) {
        tela_run_options options = *watch->options;
        options.folder = folder.text;
        options.force = false;
        if (text) tela_free(*text);
        if (text) *text = NULL;
        status = tela_run_once(scenario, &options, &from, watch, NULL, text, error);
    }
    drop_resumption(&from);
    tela_scenario_destroy(scenario);
    return status;
}

tela_status tela_watch_scenario(const tela_scenario *scenario, const tela_run_options *options,
                                tela_resumption *from, char **text, tela_error *error)
{
    tela_watch watch = {.options = options, .board.live = true, .next.folder.lock = -1};
    tela_error cause = {""},
               late = {""}; /* the other ranks need them even if the caller does not */
    tela_status status = tela_comm_open(options->sim.communicator, &watch.comm, &cause);
    if (status == TELA_OK)
        status = tela_run_once(scenario, options, from, &watch, NULL, text, &cause);
    for (bool ran = true; status == TELA_OK && ran;)
        status = run_branch(&watch, &ran, text, &cause);
    const tela_status closed = close_viewer(&watch, &late);
    drop_resumption(&watch.next);
    tela_comm_close(&watch.comm);
    if (error && (status != TELA_OK || closed != TELA_OK))
        *error = status != TELA_OK ? cause : late;
    return status != TELA_OK ? status : closed;
}
