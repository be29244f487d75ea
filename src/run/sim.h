/* A simulation, as the rest of this layer sees it. */
#ifndef TELA_RUN_SIM_H
#define TELA_RUN_SIM_H

#include "run/setup.h"

/* Of the work in a step. */
typedef struct {
    double all, fullest;
} tela_shares;

/* How the ranks have shared the work since this process began. */
typedef struct {
    tela_traffic traffic;                   /* of all ranks together, in steps only */
    int64_t peak_bytes, fullest_peak_bytes; /* of state: the sum over the ranks, and the greatest */
    double point_steps;                     /* of all ranks, if the model counts them; see cost.h */
    double work, fullest_work;              /* summed over the steps */
    int rebalances;

    tela_traffic own_traffic;
    double own_point_steps;
    tela_shares now;  /* as of the last review */
    double lost_work; /* to unevenness, since the boxes last moved */
    int64_t next_review;
} tela_balance;

struct tela_sim {
    tela_options options; /* its communicator may be used only inside a whole run */
    tela_setup setup;
    tela_partition partition;
    tela_balance balance;
    tela_series series;
    void *state;
    int64_t done;
    int64_t steps; /* those of the setup, or fewer if the model finished early */
    int next_event;
    bool failed;
    bool whole;      /* it failed for want of memory, and its state can still be read and saved */
    bool unreadable; /* a failure may have left its state half built */

    bool leads;         /* see lead.h */
    bool asked_to_stop; /* on some rank, as of the last steps */

    struct tela_renderer *renderer; /* borrowed, if it is watched */
};

/* tela_sim_create in its two halves: the checks, which are quick, and building the
 * state. The second is tela_sim_start, or else tela_sim_load, and after it fails `sim` can only be
 * destroyed. */
tela_status tela_sim_prepare(const tela_scenario *scenario, const tela_options *options,
                             tela_sim **sim, tela_error *error);
tela_status tela_sim_start(tela_sim *sim, tela_error *error);

/* In place of either, only gives the series its columns. */
tela_status tela_sim_declare(tela_sim *sim, tela_error *error);

/* Builds the state after `steps` steps from records that tela_sim_save gave, with boxes that suit
 * `loads`. Both are read on rank 0 only. The series get their columns and no rows. */
tela_status tela_sim_load(tela_sim *sim, int64_t steps, tela_loads *loads, tela_source source,
                          tela_error *error);

/* These two bring every rank's records, or loads, to rank 0. The records come a few at a time. */
tela_status tela_sim_save(tela_sim *sim, tela_sink sink, tela_error *error);
tela_status tela_sim_weigh(tela_sim *sim, tela_loads *loads, tela_error *error);

/* Refuses a state that is `unreadable`, and makes the simulation's card this thread's. */
tela_status tela_sim_check_state(const tela_sim *sim, tela_error *error);

/* The model's `extent` and `read_field`, over all ranks. */
tela_status tela_sim_extent(tela_sim *sim, tela_box *box, tela_error *error);
tela_reader tela_sim_reader(tela_sim *sim);

/* The first of those, for a call that all ranks are already in. */
tela_status tela_gather_extent(tela_sim *sim, tela_box *box, tela_error *error);

/* Pours the sights of some of a crowd from all ranks into rank 0's sink. */
tela_status tela_sim_pour_spheres(void *sim, tela_choice choice, tela_sink sink, tela_error *error);

/* The context of a source of a body's records: a bit for each part, and the nodes that are wanted.
 */
typedef struct {
    tela_sim *sim;
    uint32_t parts;
    tela_window window;
} tela_showing;

/* Each pours them from all ranks into rank 0's sink. The second is for a call that all ranks are
 * already in. */
tela_status tela_sim_exhibit(void *showing, tela_sink sink, tela_error *error);
tela_status tela_gather_exhibit(void *showing, tela_sink sink, tela_error *error);

#endif
