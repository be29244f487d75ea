/* tela view: the viewer over a folder's snapshots. */
#include <math.h>

#include "core/c_locale.h"
#include "core/clock.h"
#include "run/arguments.h"
#include "run/board.h"
#include "run/replay.h"

static const double poll_s = 0.1, refresh_s = 0.03;
static const double unpaced_s = 0.25; /* for each snapshot, which else would flash by */

typedef struct {
    const tela_run_options *options;
    tela_replay *replay;
    tela_renderer *renderer;
    tela_board board;
    tela_subject subject;
    int shown;      /* the snapshot, or -1 */
    double shown_s; /* since when, on the clock */
    bool complete;  /* its picture */
} viewing;

/* With the lock. Moves on if it is time to, and gives how long the next move is away. */
static double play_on(viewing *self)
{
    tela_board *board = &self->board;
    if (board->pause_at != TELA_PLAYING || board->next_step != board->done) return poll_s;
    if (self->shown + 1 == board->moments.count) {
        board->pause_at = board->done;
        return poll_s;
    }
    const int64_t next = board->moments.at[self->shown + 1];
    const double gap = (double)(next - board->done) * board->setup.step_s;
    const double shown_for_s = tela_clock_s() - self->shown_s;
    const double left_s = (isfinite(board->pace) ? gap / board->pace : unpaced_s) - shown_for_s;
    if (left_s > 0 || !self->complete) return fmin(fmax(left_s, 0), poll_s);
    board->speed = gap / shown_for_s;
    board->next_step = next;
    return 0;
}

static tela_status show_wanted(viewing *self, tela_error *error)
{
    tela_board *board = &self->board;
    tela_board_lock(board);
    const int wanted = tela_board_nearest_moment(board, (double)board->next_step);
    tela_board_unlock(board);
    if (wanted == self->shown) return TELA_OK;
    TELA_TRY(tela_replay_subject(self->replay, wanted, &self->subject, error));
    tela_renderer_forget(self->renderer);
    self->shown = wanted;
    self->shown_s = tela_clock_s();
    tela_board_lock(board);
    board->done = board->moments.at[wanted];
    board->stale = true;
    tela_board_unlock(board);
    return TELA_OK;
}

static tela_status serve(viewing *self, tela_error *error)
{
    tela_board *board = &self->board;
    const tela_progress progress = {.left_s = -1};
    while (self->options->progress(self->options->user, &progress)) {
        TELA_TRY(show_wanted(self, error));
        tela_board_read(board, self->subject.reader);
        tela_look looks[TELA_MOST_LOOKS];
        const int count = tela_board_take_looks(board, looks);
        self->complete = true;
        if (count > 0)
            TELA_TRY(tela_renderer_refresh(self->renderer, &self->subject,
                                           tela_replay_step(self->replay, self->shown), looks,
                                           count, refresh_s, &self->complete, error));
        if (!self->complete) tela_board_wake(board);
        tela_board_lock(board);
        const double wait_s = play_on(self);
        tela_board_unlock(board);
        tela_board_wait(board, wait_s);
    }
    return TELA_OK;
}

/* With the lock. It opens on the last snapshot. */
static tela_status post_run(viewing *self, const char *folder, tela_error *error)
{
    tela_board *board = &self->board;
    const tela_series *series = tela_replay_series(self->replay);
    for (int i = 0; i < tela_replay_count(self->replay); i++) {
        board->next_step = tela_replay_step(self->replay, i);
        TELA_TRY(TELA_APPEND(&board->moments, board->next_step, "the snapshots", error));
    }
    board->steps = tela_replay_steps(self->replay);
    TELA_TRY(tela_board_add_run(board, folder, 0, error));
    return tela_board_post_rows(board, series, series->rows, error);
}

static tela_status open_and_serve(viewing *self, const char *folder, tela_error *error)
{
    const tela_view_options *view = self->options->view;
    tela_options options = self->options->sim;
    options.communicator = NULL;
    TELA_TRY(tela_replay_open(folder, &self->replay, error));
    const tela_setup *setup = tela_replay_setup(self->replay);
    TELA_TRY(tela_renderer_create(&setup->outline.lattice, &options, &self->renderer, error));
    TELA_TRY(tela_board_open(&self->board, setup, tela_replay_look(self->replay), self->renderer,
                             view, error));
    tela_board_lock(&self->board);
    const tela_status status = post_run(self, folder, error);
    tela_board_unlock(&self->board);
    TELA_TRY(status);
    TELA_TRY(show_wanted(self, error));
    TELA_TRY(tela_board_announce(&self->board, tela_replay_series(self->replay), view, error));
    return serve(self, error);
}

tela_status tela_view_folder(const char *folder, const tela_run_options *options, tela_error *error)
{
    TELA_REQUIRE(folder, error);
    TELA_REQUIRE(options, error);
    TELA_REQUIRE(options->progress, error);
    TELA_REQUIRE(options->view, error);
    tela_locale locale;
    TELA_TRY(tela_locale_enter(&locale, error));
    viewing self = {.options = options, .shown = -1};
    const tela_status status = open_and_serve(&self, folder, error);
    tela_board_close(&self.board);
    tela_renderer_destroy(self.renderer);
    tela_replay_close(self.replay);
    return tela_locale_leave(locale, status);
}
