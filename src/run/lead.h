/* In a whole run rank 0 alone keeps the time, writes the files and decides what comes next. The
 * other ranks follow: each call that it makes on its simulation, they make on theirs. So the code
 * of a run need not know that there are ranks. */
#ifndef TELA_RUN_LEAD_H
#define TELA_RUN_LEAD_H

#include "run/sim.h"

/* After tela_sim_prepare, rank 0 calls the first two, with anything between, and the others call
 * the third. It returns what rank 0 ended with. `may_go_on` is asked before each batch of steps
 * and while idle, and `asked_to_stop` tells rank 0 if it said no. */
void tela_sim_lead(tela_sim *sim);
tela_status tela_sim_dismiss(tela_sim *sim, tela_status status, tela_error *error);
tela_status tela_sim_follow(tela_sim *sim, bool (*may_go_on)(void *context), void *context,
                            tela_error *error);

typedef enum {
    ORDER_START,
    ORDER_LOAD,
    ORDER_STEP,
    ORDER_SAVE,
    ORDER_WEIGH,
    ORDER_HASH,
    ORDER_EXTENT,
    ORDER_READ,
    ORDER_EXHIBIT,
    ORDER_SPHERES,
    ORDER_DRAW,
    ORDER_STEER,
    ORDER_REFRESH,
    ORDER_IDLE,
    ORDER_DISMISS
} tela_order_kind;

typedef struct {
    tela_order_kind kind;
    int field; /* or a body's parts, or a bit for each field of some spheres */
    int64_t steps, last_row, stride;
    tela_box box;
    size_t length; /* of a text that follows */
    double budget_s;
} tela_order;

/* Each of those calls starts with the first, which makes the simulation's card this thread's, and
 * tells the other ranks if it leads. It ends with the second, in which the ranks agree on how it
 * went. */
tela_status tela_sim_announce(tela_sim *sim, tela_order order, tela_error *error);
tela_status tela_sim_conclude(tela_sim *sim, tela_status status, tela_error *error);

#endif
