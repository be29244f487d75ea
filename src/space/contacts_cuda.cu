/* The search for contacts on a GPU. A warp drafts its slice in shared memory, and then knows how
 * many rows to claim. */
#include "device/loop.h"

extern "C" {
#include "space/contacts_kernels.h"
}

enum { DRAFT_ROWS = 24 };

/* It writes as much of the list as there is room for, and returns its whole length. */
static __device__ int32_t search(const tela_searching *job, int32_t sphere, int32_t *rows,
                                 int32_t room)
{
    const tela_boxes *boxes = &job->boxes;
    if (sphere >= boxes->count) return 0;
    const tela_quads place = tela_quads_of(boxes->place[sphere]);
    const tela_span span = tela_boxes_in_reach(job, sphere);
    int32_t found = 0;
    const auto try_partner = [&](int32_t partner, float largest) {
        const tela_quad other = boxes->place[partner];
        if (!tela_touch(job->range, place, other) || other.at[TELA_RADIUS] > largest ||
            partner == sphere)
            return;
        if (found < room) rows[(int64_t)found * TELA_SLICE] = partner;
        found++;
    };
    TELA_EACH_IN_BOXES(partner, boxes, span) try_partner(partner, boxes->usual);
    for (int32_t n = 0; n < boxes->giant_count; n++) try_partner(boxes->giants[n], boxes->largest);
    return found;
}

static __global__ void list_slices(TELA_ARGUMENT tela_searching job, int64_t slices)
{
    tela_await_turn();
    __shared__ int32_t drafts[TELA_BLOCK / TELA_SLICE][DRAFT_ROWS * TELA_SLICE];
    const tela_contacts *contacts = &job.contacts;
    const int32_t sphere = (int32_t)tela_thread(), slice = sphere / TELA_SLICE,
                  lane = sphere % TELA_SLICE;
    if (slice >= slices) return;
    int32_t *draft = &drafts[threadIdx.x / TELA_SLICE][lane];
    const int32_t found = search(&job, sphere, draft, DRAFT_ROWS);

    int32_t depth = found;
    for (int gap = TELA_WARP / 2; gap > 0; gap /= 2)
        depth = max(depth, __shfl_xor_sync(TELA_WHOLE_WARP, depth, gap));
    const int64_t claim = lane == 0 ? tela_add(contacts->claimed, depth, TELA_SHARED) : 0;
    const int64_t first = __shfl_sync(TELA_WHOLE_WARP, claim, 0);
    if (first + depth > contacts->room) return;
    if (lane == 0) contacts->lists.slices[slice] = {(int32_t)first, depth};
    int32_t *rows = contacts->lists.partners + first * TELA_SLICE + lane;
    if (found > DRAFT_ROWS)
        search(&job, sphere, rows, found);
    else
        for (int row = 0; row < found; row++) rows[row * TELA_SLICE] = draft[row * TELA_SLICE];
    tela_close_list(&job, sphere, rows, found, depth);
}

TELA_LOOP_HEAD(list, tela_searching)
{
    TELA_LAUNCH(device, list_slices, count * TELA_SLICE, *job, count);
    return TELA_OK;
}

const tela_contact_kernels tela_contact_kernels_cuda = {TELA_SLICE, TELA_FLOATS, list};
