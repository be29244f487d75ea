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
} cutting;

static int32_t face_of(const cutting *job, const tela_cut_link *link)
{
    return job->flow->vessel->lumen.surface.triangles.at[link->triangle].face;
}

static tela_status add_sample(cutting *job, const tela_cut_link *link, tela_error *error)
{
    double normal[3];
    tela_lumen_normal(&job->flow->vessel->lumen, link->triangle, normal);
    const flow_sample sample = {link->node,
                                link->direction,
                                link->fraction,
                                {(float)normal[0], (float)normal[1], (float)normal[2]}};
    return TELA_APPEND(&job->samples, sample, label, error);
}

/* `cuts` has a bit for each cut link of the same node. */
static tela_status add_link(cutting *job, const flow_pack *pack, const tela_cut_link *link,
                            uint32_t cuts, tela_error *error)
{
    const int lane = link->node.x % FLOW_PACK, face = face_of(job, link),
              nth = tela_count_bits(pack->cuts & ((1U << link->direction) - 1));
    int8_t *code = &job->codes.at[((int64_t)pack->first_cut + nth) * FLOW_PACK + lane];
    *code = FLOW_HALF_WAY;
    if (face != TELA_WALL) {
        job->returns.at[pack->first_return + nth].openings[lane] = (uint16_t)(face + 1);
        const flow_crossing crossing = {tela_point_plus(link->node, flow_step_of(link->direction)),
                                        face,
                                        {pack->rows[FLOW_OWN_ROW] + lane, link->direction,
                                         (pack->first_return + nth) * FLOW_PACK + lane}};
        return TELA_APPEND(job->crossings, crossing, label, error);
    }
    if (!job->flow->vessel->staircase)
        *code = flow_wall_code(link->fraction, !(cuts >> flow_opposite(link->direction) & 1));
    return link->direction < FLOW_FIRST_DIAGONAL ? add_sample(job, link, error) : TELA_OK;
}

static tela_status add_pack(cutting *job, const tela_cut_link *first, const tela_cut_link *end,
                            tela_error *error)
{
    flow_layout *layout = &job->flow->layout;
    flow_pack *pack = &layout->packs.at[flow_own_pack(layout, first->node)].pack;
    uint32_t cuts[FLOW_PACK] = {0};
    for (const tela_cut_link *link = first; link < end; link++) {
        cuts[link->node.x % FLOW_PACK] |= 1U << link->direction;
        pack->cuts |= 1U << link->direction;
        if (face_of(job, link) != TELA_WALL) pack->first_return = (int32_t)job->returns.count;
    }
    pack->first_cut = (int32_t)(job->codes.count / FLOW_PACK);
    const int directions = tela_count_bits(flow_cut_directions(pack));
    const int64_t before = job->codes.count, added = (int64_t)directions * FLOW_PACK;
    TELA_TRY(TELA_RESIZE(&job->codes, before + added, label, error));
    memset(job->codes.at + before, 0, (size_t)added);
    for (int n = 0; pack->first_return >= 0 && n < directions; n++)
        TELA_TRY(TELA_APPEND(&job->returns, (flow_return){{0}}, label, error));
    for (const tela_cut_link *link = first; link < end; link++)
        TELA_TRY(add_link(job, pack, link, cuts[link->node.x % FLOW_PACK], error));
    return TELA_OK;
}

static bool share_a_pack(tela_point one, tela_point other)
{
    return one.x / FLOW_PACK == other.x / FLOW_PACK && one.y == other.y && one.z == other.z;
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
            TELA_EACH_BIT(n, flow_blood_along(
                                 voxels, tela_point_plus(sample->node, (tela_point){-3, y, z}))) {
                place[0] = (float)n - 3 - flow_offset_of(sample, 0);
                const float nearness = flow_nearness((float)(square + place[0] * place[0]));
                if (nearness > 0) flow_fit_add(&fit, place, nearness);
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
    tela_point steps[FLOW_DIRECTIONS];
    for (int i = 0; i < FLOW_DIRECTIONS; i++) steps[i] = flow_step_of(i);
    TELA_TRY(tela_find_cut_links(&vessel->lumen, &vessel->voxels,
                                 tela_own_box(job->flow->partition), steps, FLOW_DIRECTIONS, device,
                                 &job->links, error));
    const tela_cut_link *links = job->links.at;
    for (int64_t first = 0, end = 0; first < job->links.count; first = end) {
        while (end < job->links.count && share_a_pack(links[first].node, links[end].node)) end++;
        TELA_TRY(add_pack(job, links + first, links + end, error));
    }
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
