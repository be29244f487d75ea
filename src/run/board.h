/* The board that stands between a run and its viewer. The run's thread, the keeper, posts where it
 * has got to. The server's threads answer from that and post what the user wants, so they never
 * touch the simulation and never wait for a step. */
#ifndef TELA_RUN_BOARD_H
#define TELA_RUN_BOARD_H

#include <pthread.h>

#include "run/folder.h"
#include "run/setup.h"
#include "view/viewer.h"

enum { TELA_NO_STEP = -1 };
#define TELA_PLAYING INT64_MAX

typedef TELA_LIST(double) tela_board_table; /* row after row */

typedef struct {
    tela_path folder;
    int parent; /* or -1 */
    int64_t branched_at;
    tela_board_table series, kymograph;
} tela_board_run;

typedef struct {
    int64_t step;
    char *action; /* see tela_sim_steer */
} tela_board_event;

/* A server's thread waits for the keeper to read the fields at a point. */
typedef struct {
    tela_box point;
    json_t *values;
    int64_t step; /* that they are of */
    tela_status status;
    tela_error error;
    bool done;
} tela_board_reading;

typedef struct {
    /* These do not change once the URL is known. The setup's device only describes the run's. */
    bool live;
    tela_setup setup;
    tela_device device;
    json_t *about, *columns;
    json_t *keys; /* the model's, as `tela describe` gives them */
    int stations; /* of the kymograph, which only a live run has */
    tela_viewer *viewer;

    /* The lock guards all that follows, and `setup.config`, which a live board owns. That has every
     * event that has been acknowledged, and the user's come after the first `own_events`. */
    bool has_lock;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    int own_events;

    /* From the keeper. */
    TELA_LIST(tela_board_run) runs; /* the last is the current one */
    tela_steps moments;
    int64_t done, steps;
    double speed;
    bool ended, closing;
    tela_error failure; /* empty if there is none */

    /* The keeper goes on to this step whatever happens, so it is where a command acts. */
    int64_t next_step;

    /* From the user. */
    int64_t pause_at;                   /* or TELA_PLAYING */
    double pace;                        /* infinite for full speed */
    int64_t checkpoint_at, rewind_to;   /* or TELA_NO_STEP */
    TELA_LIST(tela_board_event) events; /* that the keeper has yet to take */
    tela_board_reading *reading;
    double asked_s; /* when a client was last heard, on the clock */
    bool stale;     /* a refresh would improve the picture */
    bool news;      /* something has come since the keeper last waited */
} tela_board;

/* ---- board.c: the keeper's side. It holds the lock only where that is said. ---- */

/* Starts the server. Nobody can reach it before tela_board_announce. *board starts from {0}, with
 * `live` set, and is for tela_board_close even after a failure. */
tela_status tela_board_open(tela_board *board, const tela_setup *setup, tela_look look,
                            tela_renderer *renderer, const tela_view_options *options,
                            tela_error *error);
tela_status tela_board_announce(tela_board *board, const tela_series *series,
                                const tela_view_options *options, tela_error *error);
void tela_board_close(tela_board *board);

void tela_board_lock(tela_board *board);
void tela_board_unlock(tela_board *board);

/* With the lock: adds a run, and brings the current one's series up to `rows`. */
tela_status tela_board_add_run(tela_board *board, const char *folder, int64_t branched_at,
                               tela_error *error);
tela_status tela_board_post_rows(tela_board *board, const tela_series *series, int64_t rows,
                                 tela_error *error);
tela_status tela_board_post_kymograph(tela_board *board, const tela_series *history,
                                      tela_error *error);

/* Does the reading that waits, if any does. A reader of zeros refuses it. */
void tela_board_read(tela_board *board, tela_reader reader);

/* Gives how many looks to refresh for: none unless the picture is stale, as it then no longer is.
 */
int tela_board_take_looks(tela_board *board, tela_look looks[TELA_MOST_LOOKS]);

/* Marks the picture as stale, and ends the next wait. `context` is a tela_board. */
void tela_board_wake(void *context);

/* Until there is news, or for `seconds`. */
void tela_board_wait(tela_board *board, double seconds);

/* ---- board_keys.c and board_about.c. Each gives NULL if memory runs out. ---- */

json_t *tela_board_describe_keys(const tela_schema *schema);

/* Their descriptions. Those that the scenario adds come first. */
json_t *tela_board_live_keys(const tela_board *board);

/* Once `events` events have applied, and with the keys that added kinds inherit. */
json_t *tela_board_live_values(const tela_board *board, int events);

json_t *tela_board_about(const tela_board *board, const tela_series *series);

/* ---- board_answers.c and board_commands.c: the server's side ---- */

/* That of a tela_desk. */
tela_status tela_board_answer(void *context, tela_question question, const json_t *request,
                              json_t **reply, tela_error *error);

/* With the lock. *step is the first that it acts on. */
tela_status tela_board_command(tela_board *board, const json_t *request, int64_t *step,
                               tela_error *error);

/* With the lock: the index of the moment that is nearest to a step. */
int tela_board_nearest_moment(const tela_board *board, double step);

#endif
