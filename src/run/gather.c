/* Reading a simulation's state from all its ranks. */
#include <stdlib.h>

#include "device/mail.h"
#include "models/defaults.h"
#include "run/arguments.h"
#include "run/balance.h"
#include "run/courier.h"
#include "run/lead.h"
#include "space/shape.h"

/* ---- Fields ---- */

/* Its values follow it. */
typedef struct __attribute__((aligned(16))) {
    tela_span points; /* among those of the whole reading */
} field_piece;

/* Those of a reading that lie in `within`. */
static tela_span points_within(tela_box box, int64_t stride, tela_span within)
{
    tela_span points;
    for (int axis = 0; axis < 3; axis++) {
        const int from = tela_max(within.from[axis], (int)box.from[axis]);
        const int to = tela_max(tela_min(within.to[axis], (int)box.to[axis]), from);
        points.from[axis] = (int)((from - box.from[axis] + stride - 1) / stride);
        points.to[axis] = (int)((to - box.from[axis] + stride - 1) / stride);
    }
    return points;
}

static tela_status write_piece(tela_sim *sim, int field, tela_box box, int64_t stride,
                               tela_error *error)
{
    const tela_span points = points_within(box, stride, tela_own_box(&sim->partition));
    if (tela_span_points(&points) == 0) return TELA_OK;
    tela_box own;
    for (int axis = 0; axis < 3; axis++) {
        own.from[axis] = box.from[axis] + points.from[axis] * stride;
        own.to[axis] = box.from[axis] + (points.to[axis] - 1) * stride + 1;
    }
    tela_letter *letter = NULL;
    TELA_TRY(tela_mail_write(
        sim->setup.device, 0, TELA_TOPIC_FIELD,
        sizeof(field_piece) + (size_t)tela_span_points(&points) * sizeof(float), &letter, error));
    field_piece *piece = letter->data;
    *piece = (field_piece){points};
    return sim->setup.model->read_field(sim->state, field, own, stride, (float *)(piece + 1),
                                        error);
}

static tela_status gather_field(tela_sim *sim, int field, tela_box box, int64_t stride,
                                float *values, tela_error *error)
{
    const tela_span all = points_within(box, stride, sim->partition.lattice);
    TELA_TRY(write_piece(sim, field, box, stride, error));
    TELA_TRY(tela_mail_exchange(sim->setup.device, error));
    for (;;) {
        const tela_letter *letter = NULL;
        TELA_TRY(tela_mail_take(sim->setup.device, TELA_TOPIC_FIELD, &letter, error));
        if (!letter) return TELA_OK;
        const field_piece *piece = letter->data;
        const int width = tela_span_length(&piece->points, 0);
        for (int64_t first = 0; first < tela_span_points(&piece->points); first += width)
            memcpy(values + tela_span_index(&all, tela_span_point(&piece->points, first)),
                   (const float *)(piece + 1) + first, (size_t)width * sizeof *values);
    }
}

static tela_status read_field(void *from, int field, tela_box box, int64_t stride, float *values,
                              tela_error *error)
{
    tela_sim *sim = from;
    if (sim->partition.ranks == 1)
        return sim->setup.model->read_field(sim->state, field, box, stride, values, error);
    const tela_order order = {ORDER_READ, field, .stride = stride, .box = box};
    TELA_TRY(tela_sim_announce(sim, order, error));
    return tela_sim_conclude(sim, gather_field(sim, field, box, stride, values, error), error);
}

tela_reader tela_sim_reader(tela_sim *sim)
{
    return (tela_reader){read_field, sim, sim->setup.model->crowd ? tela_sim_pour_spheres : NULL};
}

/* ---- The extent and the hash ---- */

tela_status tela_gather_extent(tela_sim *sim, tela_box *box, tela_error *error)
{
    *box = tela_span_box(tela_own_box(&sim->partition));
    if (sim->setup.model->extent) TELA_TRY(sim->setup.model->extent(sim->state, box, error));
    tela_span span = tela_box_span(*box);
    TELA_TRY(tela_hull_over_ranks(sim->setup.device->comm, &span, 1, error));
    *box = tela_span_box(tela_span_points(&span) > 0 ? span : sim->partition.lattice);
    return TELA_OK;
}

tela_status tela_sim_extent(tela_sim *sim, tela_box *box, tela_error *error)
{
    TELA_TRY(tela_sim_announce(sim, (tela_order){ORDER_EXTENT}, error));
    return tela_sim_conclude(sim, tela_gather_extent(sim, box, error), error);
}

static tela_status gather_hash(tela_sim *sim, uint64_t *hash, tela_error *error)
{
    TELA_TRY(tela_model_hash(sim->setup.model, sim->state, sim->partition.rank, hash, error));
    TELA_TRY(tela_comm_sum(sim->setup.device->comm, (int64_t *)hash, 1, error));
    return tela_balance_total(sim, error);
}

tela_status tela_sim_hash(tela_sim *sim, uint64_t *hash, tela_error *error)
{
    TELA_REQUIRE(sim, error);
    TELA_REQUIRE(hash, error);
    TELA_TRY(tela_sim_check_state(sim, error));
    TELA_TRY(tela_sim_announce(sim, (tela_order){ORDER_HASH}, error));
    return tela_sim_conclude(sim, gather_hash(sim, hash, error), error);
}

/* ---- Records and loads ---- */

tela_status tela_sim_save(tela_sim *sim, tela_sink sink, tela_error *error)
{
    const tela_model *model = sim->setup.model;
    const tela_courier courier = {sim->setup.device, model->tables, &sim->partition};
    TELA_TRY(tela_sim_announce(sim, (tela_order){ORDER_SAVE}, error));
    return tela_sim_conclude(
        sim, tela_deliver(&courier, (tela_source){model->save, sim->state}, sink, error), error);
}

static tela_status pour_exhibit(void *context, tela_sink sink, tela_error *error)
{
    const tela_showing *showing = context;
    const tela_sim *sim = showing->sim;
    TELA_EACH_BIT(part, showing->parts)
        TELA_TRY(sim->setup.model->exhibit(sim->state, part, showing->window.box,
                                           showing->window.stride, sink, error));
    return TELA_OK;
}

tela_status tela_gather_exhibit(void *showing, tela_sink sink, tela_error *error)
{
    const tela_sim *sim = ((const tela_showing *)showing)->sim;
    const tela_body *body = &sim->setup.outline.body;
    const tela_table tables[TELA_PARTS] = {{"nodes", tela_record_bytes(body, TELA_NODES)},
                                           {"wall", tela_record_bytes(body, TELA_SKIN)}};
    const tela_courier courier = {sim->setup.device, tables, &sim->partition};
    return tela_deliver(&courier, (tela_source){pour_exhibit, showing}, sink, error);
}

tela_status tela_sim_exhibit(void *showing, tela_sink sink, tela_error *error)
{
    const tela_showing *wanted = showing;
    const tela_order order = {ORDER_EXHIBIT, (int)wanted->parts, .stride = wanted->window.stride,
                              .box = wanted->window.box};
    TELA_TRY(tela_sim_announce(wanted->sim, order, error));
    return tela_sim_conclude(wanted->sim, tela_gather_exhibit(showing, sink, error), error);
}

typedef struct {
    const tela_sim *sim;
    tela_choice choice;
} chosen_spheres;

static tela_status pour_crowd(void *context, tela_sink sink, tela_error *error)
{
    const chosen_spheres *chosen = context;
    const tela_setup *setup = &chosen->sim->setup;
    const tela_crowd crowd = setup->model->crowd(chosen->sim->state);
    const tela_frame frame = tela_frame_of(&setup->outline.lattice);
    return tela_crowd_pour(&crowd, &frame, chosen->choice, sink, error);
}

tela_status tela_sim_pour_spheres(void *sim, tela_choice choice, tela_sink sink, tela_error *error)
{
    chosen_spheres chosen = {sim, choice};
    const tela_table table = {"spheres", (size_t)tela_sight_bytes(choice.fields)};
    const tela_courier courier = {chosen.sim->setup.device, &table, &chosen.sim->partition};
    const tela_order order = {ORDER_SPHERES, (int)choice.fields, .stride = choice.stride,
                              .box = choice.box};
    TELA_TRY(tela_sim_announce(sim, order, error));
    return tela_sim_conclude(
        sim, tela_deliver(&courier, (tela_source){pour_crowd, &chosen}, sink, error), error);
}

static tela_status pour_loads(void *context, tela_sink sink, tela_error *error)
{
    const tela_sim *sim = context;
    if (!sim->setup.model->weigh) return TELA_OK;
    tela_loads own = {0};
    tela_status status = sim->setup.model->weigh(sim->state, &own, error);
    if (status == TELA_OK) status = sink.put(sink.context, 0, own.at, own.count, error);
    free(own.at);
    return status;
}

static tela_status keep_loads(void *context, int table, const void *records, int64_t count,
                              tela_error *error)
{
    (void)table;
    tela_loads *loads = context;
    for (int64_t i = 0; i < count; i++)
        TELA_TRY(TELA_APPEND(loads, ((const tela_load *)records)[i], "the ranks' work", error));
    return TELA_OK;
}

tela_status tela_sim_weigh(tela_sim *sim, tela_loads *loads, tela_error *error)
{
    static const tela_table table = {"loads", sizeof(tela_load)};
    const tela_courier courier = {sim->setup.device, &table, &sim->partition};
    const tela_source own = {pour_loads, sim};
    TELA_TRY(tela_sim_announce(sim, (tela_order){ORDER_WEIGH}, error));
    return tela_sim_conclude(
        sim, tela_deliver(&courier, own, (tela_sink){keep_loads, loads}, error), error);
}
