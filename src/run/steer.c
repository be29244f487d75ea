#include "run/steer.h"

#include <stdlib.h>
#include <string.h>

#include "run/balance.h"
#include "run/lead.h"
#include "run/still.h"
#include "scenario/scenario.h"

/* Nothing can be saved before the first step. The same first row comes again. */
static tela_status start_again(tela_sim *sim, tela_error *error)
{
    const tela_model *model = sim->setup.model;
    sim->series.rows = 0;
    if (model->history) model->history(sim->state)->rows = 0;
    return model->start(sim->state, error);
}

static tela_status take_event(tela_sim *sim, int64_t step, char *action, size_t length,
                              tela_error *error)
{
    const tela_setup *setup = &sim->setup;
    TELA_TRY(tela_comm_broadcast(setup->device->comm, action, length, error));
    const tela_steering steering = {step, NULL, &(tela_override){NULL, action}, 1};
    TELA_TRY(tela_config_add_event(setup->config, &steering, setup->step_s, error));
    int64_t cramped = setup->model->amend && !setup->model->amend(sim->state, sim->next_event);
    TELA_TRY(tela_comm_sum(setup->device->comm, &cramped, 1, error));
    if (cramped == 0) return TELA_OK;
    return sim->done > 0 ? tela_balance_reload(sim, error) : start_again(sim, error);
}

tela_status tela_sim_steer(tela_sim *sim, int64_t step, const char *action, size_t length,
                           tela_error *error)
{
    const tela_order order = {ORDER_STEER, .steps = step, .length = length};
    TELA_TRY(tela_sim_announce(sim, order, error));
    char *copy = calloc(length + 1, 1);
    if (copy && action) memcpy(copy, action, length);
    tela_status status =
        copy ? take_event(sim, step, copy, length, error) : tela_out_of_memory(error, "an event");
    free(copy);
    status = tela_sim_conclude(sim, status, error);
    sim->failed = status != TELA_OK;
    return status;
}

tela_status tela_sim_refresh(tela_sim *sim, const tela_look *looks, int look_count, double budget_s,
                             bool *complete, tela_error *error)
{
    const tela_subject subject = tela_sim_subject(sim);
    TELA_TRY(tela_sim_announce(sim, (tela_order){ORDER_REFRESH, .budget_s = budget_s}, error));
    const tela_status status = tela_renderer_refresh(sim->renderer, &subject, sim->done, looks,
                                                     look_count, budget_s, complete, error);
    return tela_sim_conclude(sim, status, error);
}

tela_status tela_sim_idle(tela_sim *sim, tela_error *error)
{
    TELA_TRY(tela_sim_announce(sim, (tela_order){ORDER_IDLE}, error));
    return tela_sim_conclude(sim, tela_balance_total(sim, error), error);
}
