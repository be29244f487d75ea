#include "run/lead.h"

#include "device/mail.h"
#include "run/steer.h"
#include "run/still.h"

void tela_sim_lead(tela_sim *sim)
{
    sim->leads = sim->partition.ranks > 1;
}

tela_status tela_sim_announce(tela_sim *sim, tela_order order, tela_error *error)
{
    TELA_TRY(tela_device_enter(sim->setup.device, error));
    if (!sim->leads) return TELA_OK;
    return tela_comm_broadcast(sim->setup.device->comm, &order, sizeof order, error);
}

tela_status tela_sim_conclude(tela_sim *sim, tela_status status, tela_error *error)
{
    status = tela_comm_agree(sim->setup.device->comm, status, error);
    if (status != TELA_OK) tela_mail_clear(sim->setup.device);
    return status;
}

tela_status tela_sim_dismiss(tela_sim *sim, tela_status status, tela_error *error)
{
    if (!sim->leads) return status;
    TELA_TRY(tela_sim_announce(sim, (tela_order){ORDER_DISMISS}, error));
    sim->leads = false;
    return tela_sim_conclude(sim, status, error);
}

/* Rank 0 hears of any failure, and decides what follows it. */
static void obey(tela_sim *sim, const tela_order *order, tela_error *error)
{
    tela_loads none = {0};
    uint64_t hash = 0;
    tela_box box;
    bool complete = false;
    switch (order->kind) {
    case ORDER_START: (void)tela_sim_start(sim, error); return;
    case ORDER_LOAD: (void)tela_sim_load(sim, order->steps, &none, (tela_source){0}, error); return;
    case ORDER_STEP:
        sim->series.last = order->last_row;
        (void)tela_sim_step(sim, order->steps, error);
        return;
    case ORDER_SAVE: (void)tela_sim_save(sim, (tela_sink){0}, error); return;
    case ORDER_WEIGH: (void)tela_sim_weigh(sim, &none, error); return;
    case ORDER_HASH: (void)tela_sim_hash(sim, &hash, error); return;
    case ORDER_EXTENT: (void)tela_sim_extent(sim, &box, error); return;
    case ORDER_READ:
        (void)tela_sim_reader(sim).read(sim, order->field, order->box, order->stride, NULL, error);
        return;
    case ORDER_EXHIBIT:
        (void)tela_sim_exhibit(
            &(tela_showing){sim, (uint32_t)order->field, {order->box, order->stride}},
            (tela_sink){0}, error);
        return;
    case ORDER_SPHERES:
        (void)tela_sim_pour_spheres(
            sim, (tela_choice){(uint32_t)order->field, order->box, order->stride}, (tela_sink){0},
            error);
        return;
    case ORDER_STEER: (void)tela_sim_steer(sim, order->steps, NULL, order->length, error); return;
    case ORDER_REFRESH:
        (void)tela_sim_refresh(sim, NULL, 0, order->budget_s, &complete, error);
        return;
    case ORDER_IDLE: (void)tela_sim_idle(sim, error); return;
    case ORDER_DRAW:
        (void)tela_sim_draw(sim, &(tela_image){(int)order->box.to[0], (int)order->box.to[1]},
                            error);
        return;
    case ORDER_DISMISS: return;
    }
}

tela_status tela_sim_follow(tela_sim *sim, bool (*may_go_on)(void *context), void *context,
                            tela_error *error)
{
    for (tela_order order = {ORDER_START}; order.kind != ORDER_DISMISS;) {
        tela_error failure = {""};
        TELA_TRY(tela_comm_broadcast(sim->setup.device->comm, &order, sizeof order, error));
        const bool asks = order.kind == ORDER_STEP || order.kind == ORDER_IDLE;
        if (asks && may_go_on && !may_go_on(context)) sim->asked_to_stop = true;
        obey(sim, &order, &failure);
    }
    return tela_sim_conclude(sim, TELA_OK, error);
}
