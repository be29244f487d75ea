/* Copies of other ranks' packs. Both sides work out which from the boxes, so neither need ask. */
#include <stdlib.h>

#include "device/mail.h"
#include "models/flow/state.h"

static const char *const label = "the ranks' borders";

/* In nodes: what a node pulls from, what a wall's fit covers, and how far a ghost's donor may be.
 */
enum { PULL_REACH = 1, FIT_REACH = 3, DONOR_REACH = 5 };

typedef TELA_LIST(int32_t) pack_list;

static bool may_be_a_donor(const flow_case *vessel, tela_point place)
{
    const double at[3] = {place.x + 0.5 * FLOW_PACK, place.y, place.z};
    for (int k = 0; k < vessel->opening_count; k++) {
        const tela_opening *shape = vessel->openings[k].shape;
        const double reach =
            shape->extent / vessel->voxels.spacing + 2 * DONOR_REACH + 0.5 * FLOW_PACK;
        double square = 0;
        for (int c = 0; c < 3; c++)
            square += pow(at[c] - flow_nodes_to(vessel, shape->centre, c), 2);
        if (square < reach * reach) return true;
    }
    return false;
}

static bool is_within(const flow_state *flow, int rank, int reach, tela_point place)
{
    const tela_span pack = {{place.x, place.y, place.z},
                            {place.x + FLOW_PACK, place.y + 1, place.z + 1}},
                    shared = tela_span_overlap(tela_partition_around(flow->partition, rank, reach),
                                               pack);
    return tela_span_points(&shared) > 0;
}

static bool is_wanted(const flow_state *flow, flow_halo halo, int rank, tela_point place)
{
    if (halo == FLOW_STRESS_HALO) return is_within(flow, rank, FIT_REACH, place);
    return is_within(flow, rank, PULL_REACH, place) ||
           (is_within(flow, rank, DONOR_REACH, place) && may_be_a_donor(flow->vessel, place));
}

/* Those of rank `from` that rank `to` wants, in order of z, y and x. */
static tela_status list_wanted(const flow_state *flow, flow_halo halo, int from, int to,
                               pack_list *packs, tela_bucket *listed, tela_error *error)
{
    const flow_directory *directory = &flow->layout.directory;
    const tela_span near = tela_span_overlap(flow->partition->boxes[from],
                                             tela_partition_around(flow->partition, to, FLOW_PACK));
    listed->start = (int32_t)packs->count;
    for (int64_t n = 0; tela_span_length(&near, 0) > 0 && n < tela_span_rows(&near); n++) {
        tela_point place = tela_span_point(&near, n * tela_span_length(&near, 0));
        const tela_bucket strips = flow_strips_of(directory, place.y, place.z);
        for (int i = strips.start; i < strips.start + strips.count; i++)
            for (int x = directory->strips[i].from; x < directory->strips[i].to; x++) {
                place.x = x * FLOW_PACK;
                if (tela_span_holds(&near, place) &&
                    flow_blood_along(&flow->vessel->voxels, place) != 0 &&
                    is_wanted(flow, halo, to, place))
                    TELA_TRY(TELA_APPEND(packs, flow_node_at(directory, place, 0) / FLOW_PACK,
                                         label, error));
            }
    }
    listed->count = (int32_t)packs->count - listed->start;
    return TELA_OK;
}

static tela_status list_borders(flow_state *flow, flow_halo halo, pack_list *packs,
                                tela_error *error)
{
    flow_borders *found = &flow->halos[halo];
    const int own = flow->partition->rank;
    found->borders.count = 0;
    for (int rank = 0; rank < flow->partition->ranks; rank++) {
        if (rank == own) continue;
        flow_border border = {rank};
        TELA_TRY(list_wanted(flow, halo, own, rank, packs, &border.out, error));
        TELA_TRY(list_wanted(flow, halo, rank, own, packs, &border.in, error));
        if (border.out.count + border.in.count > 0)
            TELA_TRY(TELA_APPEND(&found->borders, border, label, error));
    }
    return tela_device_store(flow->device, &found->packs, packs->at,
                             (size_t)packs->count * sizeof *packs->at, label, error);
}

tela_status flow_find_borders(flow_state *flow, tela_error *error)
{
    for (flow_halo halo = 0; halo < FLOW_HALOS; halo++) {
        pack_list packs = {0};
        const tela_status status = list_borders(flow, halo, &packs, error);
        free(packs.at);
        TELA_TRY(status);
    }
    return TELA_OK;
}

/* ---- Exchanging ---- */

/* Without its letter. Returns how many crumbs that has. */
static int64_t plan_carrying(const flow_state *flow, flow_halo halo, tela_bucket packs,
                             flow_carrying *job)
{
    const flow_world *world = &flow->world;
    const bool state = halo == FLOW_STATE_HALO;
    const int in_a_crumb =
        (int)(sizeof(flow_crumb) / (state ? flow_value_bytes(world->form) : sizeof(float)));
    *job =
        (flow_carrying){.planes = state ? world->now.at[0] : world->stresses,
                        .packs = flow->halos[halo].packs + packs.start,
                        .plane = (state ? flow->shuttle.plane : world->stress_plane) / in_a_crumb,
                        .count = packs.count,
                        .crumbs = FLOW_PACK / in_a_crumb};
    return job->count * job->crumbs * (state ? flow_plane_count(world->form) : FLOW_STRESSES);
}

tela_status flow_exchange(flow_state *flow, flow_halo halo, tela_error *error)
{
    if (flow->partition->ranks == 1) return TELA_OK;
    tela_device *device = flow->device;
    const flow_border *first = flow->halos[halo].borders.at;
    const int64_t count = flow->halos[halo].borders.count;
    flow_carrying job;
    for (int64_t i = 0; i < count; i++) {
        const int64_t crumbs = plan_carrying(flow, halo, first[i].out, &job);
        if (crumbs == 0) continue;
        tela_letter *letter = NULL;
        TELA_TRY(tela_mail_write(device, first[i].rank, TELA_TOPIC_MODEL,
                                 (size_t)crumbs * sizeof(flow_crumb), &letter, error));
        job.letter = letter->data, job.outwards = true;
        TELA_TRY(flow->kernels->carry(device, &job, crumbs, error));
    }
    TELA_TRY(tela_mail_exchange(device, error));
    for (const tela_letter *letter = NULL;;) {
        TELA_TRY(tela_mail_take(device, TELA_TOPIC_MODEL, &letter, error));
        if (!letter) return TELA_OK;
        for (int64_t i = 0; i < count; i++) {
            if (first[i].rank != letter->rank) continue;
            const int64_t crumbs = plan_carrying(flow, halo, first[i].in, &job);
            job.letter = letter->data;
            TELA_TRY(flow->kernels->carry(device, &job, crumbs, error));
        }
    }
}
