/* Keeps the ranks' boxes in step with where the work is. Each call is made on every rank. */
#ifndef TELA_RUN_BALANCE_H
#define TELA_RUN_BALANCE_H

#include "run/sim.h"

/* Before the state at time zero is built. */
tela_status tela_balance_start(tela_sim *sim, tela_error *error);

/* Before any event of the next step. Moves the boxes if a review is due and that would pay, and
 * lowers *steps to as many as may follow before the next. */
tela_status tela_balance_review(tela_sim *sim, int64_t *steps, tela_error *error);

/* Saves the state in memory and loads it into the same boxes, after a step. */
tela_status tela_balance_reload(tela_sim *sim, tela_error *error);

/* After `steps` steps, during which this rank's traffic rose from `before`. */
void tela_balance_count(tela_sim *sim, int64_t steps, tela_traffic before);

/* Brings the sums over the ranks up to date. */
tela_status tela_balance_total(tela_sim *sim, tela_error *error);

#endif
