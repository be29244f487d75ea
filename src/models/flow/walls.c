/* From the links that the surface cuts to what the loops need: a code for each, and the samples of
 * the wall. */
#include <stdlib.h>

#include "models/flow/fit.h"
#include "models/flow/state.h"

static const char *const label = "the vessel's wall";

typedef struct {
    flow_state *flow;
    tela_cut_links links;
    TELA_LIST(int8_t) codes;
    TELA_LIST(flow_return) returns;
    TELA_LIST(flow_sample) samples;
    flow_crossings *crossings;
    tela_point steps[FLOW_DIRECTIONS]; /* unturned */
} cutting;

static int32_t face_of(const cutting *job, const tela_cut_link *link)
{
    return job->flow->vessel->lumen.surface.triangles.at[link->triangle].face;
}

static tela_status add_sample(cutting *job, const tela_cut_link *link, tela_error *error)
{
    double normal[3];
    const int direction =
        (link->direction - 1 + 2 * job->flow->world.directory.axis) % 6 + 1; /* unturned */
    tela_lumen_normal(&job->flow->vessel->lumen, link->triangle, normal);
    const flow_sample sample = {link->node,
                                direction,
                                link->fraction,
                                {(float)normal[0], (float)normal[1], (float)normal[2]}};
    return TELA_APPEND(&job->samples, sample, label, error);
}

/* `cuts` has a bit for each cut link of the same node. */
static tela_status add_link(cutting *job, const flow_pack *pack, const tela_cut_link *link,
                            uint32_t cuts, tela_error *error)
{
    const int lane = flow_lane_of(job->flow->world.directory.axis, link->node),
              face = face_of(job, link),
              nth = tela_count_bits(pack->cuts & ((1U << link->direction) - 1));
    int8_t *code = &job->codes.at[((int64_t)pack->first_cut + nth) * FLOW_PACK + lane];
    *code = FLOW_HALF_WAY;
    if (face != TELA_WALL) {
        job->returns.at[pack->first_return + nth].openings[lane] = (uint16_t)(face + 1);
        const flow_crossing crossing = {tela_point_plus(link->node, job->steps[link->direction]),
                                        face,
                                        {flow_node_in(pack, FLOW_OWN_ROW, lane), link->direction,
                                         (pack->first_return + nth) * FLOW_PACK + lane}};
        return TELA_APPEND(job->crossings, crossing, label, error);
    }
    if (!job->flow->vessel->staircase)
        *code = flow_wall_code(link->fraction, !(cuts >> flow_opposite(link->direction) & 1));
    return link->direction < FLOW_FIRST_DIAGONAL ? add_sample(job, link, error) : TELA_OK;
}

static flow_pack *pack_of(const cutting *job, const tela_cut_link *link)
{
    return &job->flow->layout.own.at[flow_own_pack(job->flow, link->node)].pack;
}

/* Once the packs have their cuts. */
static tela_status make_room(cutting *job, tela_error *error)
{
    const flow_packs *own = &job->flow->layout.own;
    int64_t cuts = 0;
    for (int64_t i = 0; i < own->count; i++) {
        flow_pack *pack = &own->at[i].pack;
        const int directions = tela_count_bits(flow_cut_directions(pack));
        pack->first_cut = (int32_t)cuts;
        cuts += directions;
        if (pack->first_return < 0) continue;
        pack->first_return = (int32_t)job->returns.count;
        for (int n = 0; n < directions; n++)
            TELA_TRY(TELA_APPEND(&job->returns, (flow_return){{0}}, label, error));
    }
    TELA_TRY(TELA_RESIZE(&job->codes, (cuts + 1) * FLOW_PACK, label, error));
    memset(job->codes.at, 0, (size_t)job->codes.count);
    return TELA_OK;
}

static tela_status add_links(cutting *job, tela_error *error)
{
    const tela_cut_link *links = job->links.at;
    for (int64_t i = 0; i < job->links.count; i++) {
        flow_pack *pack = pack_of(job, &links[i]);
        pack->cuts |= 1U << links[i].direction;
        if (face_of(job, &links[i]) != TELA_WALL) pack->first_return = 0;
    }
    TELA_TRY(make_room(job, error));
    for (int64_t first = 0, end = 0; first < job->links.count; first = end) {
        uint32_t cuts = 0;
        for (; end < job->links.count && flow_same_node(links[first].node, links[end].node); end++)
            cuts |= 1U << links[end].direction;
        const flow_pack *pack = pack_of(job, &links[first]);
        for (int64_t i = first; i < end; i++) TELA_TRY(add_link(job, pack, &links[i], cuts, error));
    }
    return TELA_OK;
}

/* A bit for each of eight nodes along x. */
static uint32_t blood_along(const tela_voxels *voxels, tela_point first)
{
    const tela_bucket row = flow_segments_of(voxels, first.y, first.z);
    uint32_t blood = 0;
    for (int i = row.start; i < row.start + row.count; i++) {
        const tela_segment segment = voxels->segments.at[i];
        blood |= ((1U << tela_clamp(segment.to - first.x, 0, 8)) - 1) &
                 -(1U << tela_clamp(segment.from - first.x, 0, 8));
    }
    return blood;
}

static void fit_sample(const tela_voxels *voxels, flow_sample *sample)
{
    flow_fit fit = {FLOW_LINEAR};
    for (int z = -3; z <= 3; z++)
        for (int y = -3; y <= 3; y++) {
            double place[3] = {0, (float)y - flow_offset_of(sample, 1),
                               (float)z - flow_offset_of(sample, 2)};
            const double square = place[1] * place[1] + place[2] * place[2];
            if (flow_nearness((float)square) == 0) continue;
            TELA_EACH_BIT(
                n, blood_along(voxels, tela_point_plus(sample->node, (tela_point){-3, y, z}))) {
                place[0] = (float)n - 3 - flow_offset_of(sample, 0);
                const double height = sample->normal[0] * place[0] + sample->normal[1] * place[1] +
                                      sample->normal[2] * place[2];
                const float weight = flow_nearness((float)(square + place[0] * place[0])) *
                                     flow_on_this_side((float)height);
                if (weight > 0) flow_fit_add(&fit, place, weight);
            }
        }
    flow_fit_solve(&fit);
    for (int i = 0; i < FLOW_LINEAR; i++) sample->fit[i] = (float)fit.solution[i];
}

static void fit_samples(const void *context, int64_t begin, int64_t end)
{
    const cutting *job = context;
    for (int64_t i = begin; i < end; i++)
        fit_sample(&job->flow->vessel->voxels, &job->samples.at[i]);
}

static tela_status cut(cutting *job, tela_error *error)
{
    tela_device *device = job->flow->device;
    const flow_case *vessel = job->flow->vessel;
    for (int i = 0; i < FLOW_DIRECTIONS; i++)
        job->steps[i] = flow_unturned(job->flow->world.directory.axis, flow_step_of(i));
    TELA_TRY(tela_find_cut_links(&vessel->lumen, &vessel->voxels,
                                 tela_own_box(job->flow->partition), job->steps, FLOW_DIRECTIONS,
                                 device, &job->links, error));
    TELA_TRY(add_links(job, error));
    tela_parallel(device, fit_samples, job, job->samples.count, 1024);

    flow_world *world = &job->flow->world;
    const size_t samples = (size_t)job->samples.count;
    world->sample_count = (int32_t)samples;
    TELA_TRY(tela_device_store(device, &world->codes, job->codes.at, (size_t)job->codes.count,
                               label, error));
    TELA_TRY(tela_device_store(device, &world->returns, job->returns.at,
                               (size_t)job->returns.count * sizeof(flow_return), label, error));
    TELA_TRY(tela_device_store(device, &world->samples, job->samples.at,
                               samples * sizeof(flow_sample), label, error));
    return tela_device_reserve(device, &world->shears, samples * sizeof(flow_shear), label, error);
}

tela_status flow_cut_walls(flow_state *flow, flow_crossings *crossings, tela_error *error)
{
    cutting job = {flow, .crossings = crossings};
    const tela_status status = cut(&job, error);
    free(job.links.at);
    free(job.codes.at);
    free(job.returns.at);
    free(job.samples.at);
    return status;
}
