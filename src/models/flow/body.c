/* The vessel as snapshots and pictures take it: the blood at its nodes, and the shear on its wall.
 */
#include <stdlib.h>

#include "models/flow/state.h"
#include "space/harvest.h"
#include "space/reading.h"

/* Of a member of a record, whose values start at `first`. */
#define FLOATS(bytes) ((int)(bytes) / (int)sizeof(float))
#define COLUMN(part, type, first, member)                                                   \
    {                                                                                       \
        part, FLOATS(offsetof(type, member) - (first)), FLOATS(sizeof(((type *)0)->member)) \
    }
#define AT_NODES(member) COLUMN(TELA_NODES, flow_shown_node, sizeof(tela_node_record), member)
#define ON_WALL(member) COLUMN(TELA_SKIN, flow_wall_values, 0, member)

_Static_assert((int)FLOW_SHOWN_NODES == TELA_NODES &&
                   offsetof(flow_shown_sample, values) == sizeof(tela_wall_record),
               "the records are those of space/body.h");

static const tela_body_array arrays[] = {
    {"velocity", "m/s", "the blood's velocity", AT_NODES(velocity)},
    {"pressure", "Pa", "its pressure", AT_NODES(pressure)},
    {"viscosity", "Pa*s", "its viscosity, with that of any eddies", AT_NODES(viscosity)},
    {"wss", "Pa", "the size of the wall shear stress", ON_WALL(wss)},
    {"wss_vector", "Pa", "the blood's drag on the wall", ON_WALL(shear)},
    {"tawss", "Pa", "the mean of wss over the last whole period", ON_WALL(tawss)},
    {"osi", "", "oscillatory shear index, from 0 to 0.5", ON_WALL(osi)},
    {"rrt", "1/Pa", "relative residence time, 1 / ((1 - 2 osi) tawss)", ON_WALL(rrt)},
};

static const tela_column fields[FLOW_FIELDS] = {
    [FLOW_SPEED] = AT_NODES(velocity),
    [FLOW_VELOCITY] = AT_NODES(velocity[0]),
    [FLOW_VELOCITY + 1] = AT_NODES(velocity[1]),
    [FLOW_VELOCITY + 2] = AT_NODES(velocity[2]),
    [FLOW_PRESSURE] = AT_NODES(pressure),
    [FLOW_VISCOSITY] = AT_NODES(viscosity),
    [FLOW_WSS] = ON_WALL(wss),
    [FLOW_TAWSS] = ON_WALL(tawss),
    [FLOW_OSI] = ON_WALL(osi),
    [FLOW_RRT] = ON_WALL(rrt),
};

static void derive(float *values)
{
    flow_wall_values *wall = (flow_wall_values *)values;
    wall->rrt = flow_residence(wall->tawss, wall->osi);
}

static bool is_inlet(const void *vessel, int opening)
{
    return ((const flow_case *)vessel)->openings[opening].is_inlet;
}

/* A user's own triangles are kept unless they are far too long to show anything. */
tela_body flow_body(const tela_config *config)
{
    const flow_case *vessel = flow_case_of(config);
    return (tela_body){.voxels = &vessel->voxels,
                       .lumen = &vessel->lumen,
                       .longest_edge = vessel->source == FLOW_SURFACE ? 10 : 2.5,
                       .widths = {FLOATS(sizeof(flow_shown_node) - sizeof(tela_node_record)),
                                  FLOATS(sizeof(flow_wall_values))},
                       .arrays = arrays,
                       .array_count = TELA_COUNT(arrays),
                       .fields = fields,
                       .derive = derive,
                       .velocity = AT_NODES(velocity),
                       .is_inlet = is_inlet,
                       .context = vessel};
}

/* ---- Records ---- */

static tela_status show(const void *state, int part, int64_t first, int64_t count, void *records,
                        tela_error *error)
{
    const flow_state *flow = state;
    const flow_showing job = {{flow->world, flow_scales_of(flow), records, first}, flow->findings};
    if (part == TELA_SKIN)
        return flow->kernels->show_samples(flow->device, &job.batch, count, error);
    return flow->kernels->show_packs(flow->device, &job, flow_items(flow, count), error);
}

/* Leaves in `findings` the packs of the window's rows, so that no others are fetched. */
static tela_status choose_packs(flow_state *flow, tela_window_view window, int64_t *count,
                                tela_error *error)
{
    const char *const label = "the packs to show";
    const size_t packs = (size_t)flow->world.pack_count;
    tela_point *places = calloc(packs + 1, sizeof *places);
    int32_t *chosen = calloc(packs + 1, sizeof *chosen);
    tela_status status = places && chosen ? TELA_OK : tela_out_of_memory(error, label);
    if (status == TELA_OK && packs > 0)
        status = tela_device_fetch(flow->device, places, flow->world.places, packs * sizeof *places,
                                   error);
    for (int32_t pack = 0; status == TELA_OK && pack < flow->world.pack_count; pack++) {
        if (flow_may_show(&window, flow->world.directory.axis, places[pack]))
            chosen[(*count)++] = pack;
    }
    if (status == TELA_OK)
        status = tela_device_store(flow->device, &flow->findings, chosen,
                                   (size_t)*count * sizeof *chosen, label, error);
    free(places);
    free(chosen);
    return status;
}

tela_status flow_exhibit_part(void *state, tela_part part, tela_box box, int64_t stride,
                              tela_sink sink, tela_error *error)
{
    flow_state *flow = state;
    tela_crop crop = {part, sizeof(flow_shown_sample), flow->world.sample_count, 1, show, flow};
    if (part == TELA_NODES) {
        crop = (tela_crop){part, sizeof(flow_shown_node), 0, FLOW_PACK, show, flow};
        TELA_TRY(choose_packs(flow, tela_view_of(box, stride, NULL), &crop.parts, error));
    }
    return tela_harvest(flow->device, &crop, sink, error);
}

tela_status flow_exhibit(void *state, tela_sink sink, tela_error *error)
{
    tela_box all;
    TELA_TRY(flow_extent(state, &all, error));
    return flow_exhibit_part(state, TELA_NODES, all, 1, sink, error);
}
