/* The memory for a rank's packs, and how the state moves within it. See flow_shuttle. */
#include <stdlib.h>

#include "models/flow/state.h"

static const char *const label = "the blood's nodes";

/* Only enough to save memory. A GPU idles at the end of each, and in short ones a CPU's threads
 * write to lines that are still in one another's caches. */
int flow_chunks_for(tela_device_kind kind, double packs)
{
    if (kind == TELA_DEVICE_CUDA) return packs < 100000 ? 1 : packs < 500000 ? 3 : 2;
    return packs < 20000 ? 1 : 4;
}

flow_shuttle flow_shuttle_for(tela_device_kind kind, int64_t packs)
{
    flow_shuttle shuttle = {.chunk_count = packs > 0 ? flow_chunks_for(kind, (double)packs) : 0};
    for (int chunk = 1; chunk <= shuttle.chunk_count; chunk++)
        shuttle.chunks[chunk] = (int32_t)(packs * chunk / shuttle.chunk_count);
    return shuttle;
}

/* The pages that some packs read. They include those that they write. */
static tela_segment reach_of(flow_form form, const flow_placed_pack *first,
                             const flow_placed_pack *end)
{
    tela_segment reach = {INT32_MAX, 0};
    for (; first < end; first++)
        for (int row = 0; row < TELA_COUNT(first->pack.rows); row++) {
            reach.from = tela_min(reach.from, first->pack.rows[row]);
            reach.to = tela_max(reach.to, first->pack.rows[row]);
        }
    const int page = FLOW_PAGE * flow_plane_count(form);
    return (tela_segment){reach.from / page, reach.to / page + 1};
}

/* No chunk may write where it, or one that comes after it either way, has yet to read. */
static void plan_shift(flow_state *flow)
{
    flow_shuttle *shuttle = &flow->shuttle;
    const flow_packs *own = &flow->layout.own;
    tela_segment reaches[FLOW_MOST_CHUNKS];
    for (int chunk = 0; chunk < shuttle->chunk_count; chunk++) {
        reaches[chunk] = reach_of(flow->world.form, own->at + shuttle->chunks[chunk],
                                  own->at + shuttle->chunks[chunk + 1]);
        for (int before = 0; before <= chunk; before++)
            shuttle->shift = tela_max(shuttle->shift, reaches[before].to - reaches[chunk].from);
    }
}

static size_t page_bytes(flow_form form)
{
    return (size_t)FLOW_PLANE * (size_t)flow_plane_count(form) * flow_value_bytes(form);
}

void *flow_state_when(const flow_state *flow, bool is_down)
{
    return flow->shuttle.buffer +
           (is_down ? 0 : (size_t)flow->shuttle.shift * page_bytes(flow->world.form));
}

static tela_status send_packs(flow_state *flow, tela_error *error)
{
    enum { AT_ONCE = 1024 };
    flow_world *world = &flow->world;
    const flow_placed_pack *own = flow->layout.own.at;
    const size_t count = (size_t)world->pack_count;
    TELA_TRY(
        tela_device_reserve(flow->device, &world->packs, count * sizeof(flow_pack), label, error));
    TELA_TRY(tela_device_reserve(flow->device, &world->places, count * sizeof(tela_point), label,
                                 error));
    for (size_t first = 0; first < count; first += AT_ONCE) {
        flow_pack packs[AT_ONCE];
        tela_point places[AT_ONCE];
        const size_t some = count - first < AT_ONCE ? count - first : AT_ONCE;
        for (size_t i = 0; i < some; i++)
            packs[i] = own[first + i].pack, places[i] = own[first + i].place;
        TELA_TRY(tela_device_send(flow->device, world->packs + first, packs, some * sizeof *packs,
                                  error));
        TELA_TRY(tela_device_send(flow->device, world->places + first, places,
                                  some * sizeof *places, error));
    }
    return TELA_OK;
}

tela_status flow_make_room(flow_state *flow, tela_error *error)
{
    flow_world *world = &flow->world;
    flow_layout *layout = &flow->layout;
    plan_shift(flow);
    TELA_TRY(send_packs(flow, error));
    free(layout->near.at);
    free(layout->own.at);
    layout->near = layout->own = (flow_packs){0};

    const size_t pages = (size_t)layout->pages;
    TELA_TRY(tela_device_reserve(flow->device, &flow->shuttle.buffer,
                                 (pages + (size_t)flow->shuttle.shift) * page_bytes(world->form),
                                 label, error));
    world->now = flow_state_when(flow, false);
    TELA_TRY(tela_device_reserve(flow->device, &world->stresses,
                                 pages * FLOW_PLANE * FLOW_STRESSES * sizeof(float),
                                 "the blood's stresses", error));
    if (flow->vessel->period_steps > 0) return TELA_OK;
    return tela_device_reserve(flow->device, &world->earlier,
                               (size_t)world->pack_count * 3 * FLOW_PACK * sizeof(float),
                               "the test of convergence", error);
}
