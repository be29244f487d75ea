/* Reading the flow model's state from the host. */
#include "models/flow/state.h"
#include "space/reading.h"

static const char *const lumen_codes[] = {"outside", "blood", "blood at the wall", NULL};

const tela_field flow_fields[FLOW_FIELDS] = {
    [FLOW_SPEED] = {"speed", "m/s", "the blood's speed"},
    [FLOW_VELOCITY] = {"velocity_x", "m/s", "its velocity along x"},
    [FLOW_VELOCITY + 1] = {"velocity_y", "m/s", "its velocity along y"},
    [FLOW_VELOCITY + 2] = {"velocity_z", "m/s", "its velocity along z"},
    [FLOW_PRESSURE] = {"pressure", "Pa", "its pressure"},
    [FLOW_VISCOSITY] = {"viscosity", "Pa*s", "its viscosity, with that of any eddies"},
    [FLOW_LUMEN] = {"lumen", "", "where the blood is", lumen_codes, .unchanging = true},
    [FLOW_WSS] = {"wss", "Pa", "wall shear stress, at the last sample"},
    [FLOW_TAWSS] = {"tawss", "Pa", "its mean size over the last whole period"},
    [FLOW_OSI] = {"osi", "", "oscillatory shear index, from 0 to 0.5"},
    [FLOW_RRT] = {"rrt", "1/Pa", "relative residence time, 1 / ((1 - 2 osi) tawss)"},
};

tela_status flow_clear_findings(flow_state *flow, size_t bytes, tela_error *error)
{
    TELA_TRY(
        tela_device_reserve(flow->device, &flow->findings, bytes, "the flow's measures", error));
    return tela_device_zero(flow->device, flow->findings, bytes, error);
}

flow_scales flow_scales_of(const flow_state *flow)
{
    const flow_units *units = &flow->units;
    return (flow_scales){(float)units->speed, (float)units->pressure, (float)units->viscosity,
                         (float)(units->pressure * flow_mean_of(flow->circuit.references))};
}

typedef struct {
    const flow_state *flow;
    flow_view view;
} reading;

static tela_status fill_view(void *job, tela_error *error)
{
    const flow_state *flow = ((const reading *)job)->flow;
    const flow_view *view = &((const reading *)job)->view;
    TELA_TRY(tela_device_zero(flow->device, view->window.values,
                              (size_t)tela_span_points(&view->window.points) * sizeof(float),
                              error));
    if (view->field <= FLOW_LUMEN)
        TELA_TRY(flow->kernels->view_packs(flow->device, view,
                                           flow_items(flow, flow->world.pack_count), error));
    if (view->field < FLOW_LUMEN) return TELA_OK;
    return flow->kernels->view_samples(flow->device, view, flow->world.sample_count, error);
}

tela_status flow_read_field(void *state, int field, tela_box box, int64_t stride, float *values,
                            tela_error *error)
{
    const flow_state *flow = state;
    reading read = {flow,
                    {flow->world, flow_scales_of(flow), field, tela_view_of(box, stride, values)}};
    return tela_fill_view(flow->device, &read.view.window, false, fill_view, &read, error);
}

tela_status flow_extent(void *state, tela_box *box, tela_error *error)
{
    (void)error;
    const int *size = ((const flow_state *)state)->vessel->voxels.size;
    *box = (tela_box){.to = {size[0], size[1], size[2]}};
    return TELA_OK;
}

tela_status flow_hash(void *state, uint64_t *hash, tela_error *error)
{
    flow_state *flow = state;
    const flow_world *world = &flow->world;
    TELA_TRY(flow_clear_findings(flow, sizeof *hash, error));
    const flow_hashing job = {*world, flow->findings};
    TELA_TRY(flow->kernels->hash(flow->device, &job,
                                 (int64_t)world->pack_count + world->sample_count, error));
    TELA_TRY(tela_device_fetch(flow->device, hash, job.sum, sizeof *hash, error));
    if (flow->partition->rank > 0) return TELA_OK;
    uint64_t shared = tela_hash(0, (uint64_t)tela_double_bits(flow->circuit.debt));
    for (int k = 0; k < world->opening_count; k++)
        shared =
            tela_hash(tela_hash(shared, (uint64_t)tela_double_bits(flow->accounts[k].capacitor)),
                      (uint64_t)tela_double_bits(flow->accounts[k].lift));
    *hash += shared;
    return TELA_OK;
}
