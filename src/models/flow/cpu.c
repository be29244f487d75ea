/* The flow model's loops on a CPU. */
#include "device/loop.h"
#include "models/flow/kernels.h"

/* Both count packs. Lanes of 32 bits have room for a batch's sums. */
enum { BATCH = 16, AHEAD = 14 };

TELA_RULE int64_t total_of(tela_lane_mask lanes)
{
    int64_t total = 0;
    TELA_EACH_LANE(lane) total += lanes[lane];
    return total;
}

/* By their bits, so that NaN is the fastest of all. */
TELA_RULE flow_real faster(flow_real one, flow_real other)
{
    return flow_choose((flow_truth)other > (flow_truth)one, other, one);
}

/* Two packs share a line of the cache, so each asks for half of the planes. */
TELA_RULE void fetch_planes(const void *state, flow_form form, int64_t slot)
{
    const int64_t size = form.half ? 2 : 4, planes = flow_plane_count(form),
                  some = (planes + 1) / 2;
    const char *first =
        (const char *)state + size * (slot * FLOW_PACK + (slot & 1) * (planes - some) * FLOW_PLANE);
    TELA_UNROLL
    for (int plane = 0; plane < some; plane++)
        __builtin_prefetch(first + size * plane * FLOW_PLANE);
}

/* A pack has 40 streams, which is more than a processor follows. Only one of its rows is new, and
 * what it will write is asked for while it is pulled. */
TELA_RULE void fetch_ahead(const flow_sweeping *job, flow_form form, const flow_pack *pack)
{
    const flow_world *world = &job->world;
    const flow_pack *later = pack + AHEAD < world->packs + world->pack_count ? pack + AHEAD : pack;
    fetch_planes(world->now, form, later->rows[TELA_COUNT(later->rows) - 1]);
    fetch_planes(job->next, form, pack->rows[FLOW_OWN_ROW]);
    tela_read_on(pack);
}

typedef struct {
    int64_t lost, shifted;
    flow_real fastest;
} gleaning;

/* A pack is more instructions than a processor looks ahead, and ends in a long chain. So a batch is
 * first pulled and then collided, and the chains of several packs overlap. */
TELA_RULE void sweep_batch(const flow_sweeping *job, flow_form form, const flow_pack *packs,
                           int count, gleaning *found)
{
    flow_moments sums[BATCH];
    tela_lane_mask losses = {0}, shifts = {0};
    for (int i = 0; i < count; i++) {
        fetch_ahead(job, form, packs + i);
        if (!form.populations && flow_cut_directions(&packs[i]) == 0) {
            flow_real f[FLOW_DIRECTIONS];
            (void)flow_stream(&job->world, form, &packs[i], 0, false, f);
            sums[i] = flow_sums_of(f);
            continue;
        }
        tela_read_on(job->world.codes + (int64_t)packs[i].first_cut * FLOW_PACK);
        flow_real f[FLOW_DIRECTIONS];
        const flow_leak leak = flow_stream(&job->world, form, &packs[i], 0, true, f);
        losses += __builtin_convertvector(flow_wall_units(leak.lost), tela_lane_mask);
        shifts += __builtin_convertvector(flow_wall_units(leak.shifted), tela_lane_mask);
        sums[i] = flow_sums_of(f);
        if (form.populations)
            found->fastest =
                faster(found->fastest, flow_collide(job, form, &packs[i], 0, sums[i], f));
    }
    for (int i = 0; !form.populations && i < count; i++)
        found->fastest =
            faster(found->fastest, flow_collide(job, form, &packs[i], 0, sums[i], NULL));
    found->lost += total_of(losses), found->shifted += total_of(shifts);
}

TELA_RULE void sweep_in_form(const flow_sweeping *given, flow_form form, int64_t begin, int64_t end)
{
    const flow_sweeping job = *given; /* which no store can now be taken to change */
    gleaning found = {0};
    for (int64_t first = begin; first < end; first += BATCH)
        sweep_batch(&job, form, job.world.packs + job.first + first,
                    tela_min((int)(end - first), BATCH), &found);
    int32_t bits = 0;
    TELA_EACH_LANE(lane) bits = tela_max(bits, (int32_t)tela_float_bits(found.fastest[lane]));
    tela_contribute(&job.world.sums[FLOW_LOST], found.lost);
    tela_contribute(&job.world.sums[FLOW_SHIFTED], found.shifted);
    flow_note_speed(&job.world, bits);
}

static void sweep_range(const void *context, int64_t begin, int64_t end)
{
    const flow_sweeping *job = context;
    if (!job->world.circuit->halted)
        FLOW_IN_FORM(job->world.form, sweep_in_form(job, form, begin, end));
}

TELA_THREADED(sweep, flow_sweeping, 512)

TELA_RULE void fill_in_form(const flow_pushing *job, flow_form form, int64_t begin, int64_t end)
{
    flow_tally sum = {0, 0};
    for (const flow_ghost *ghost = job->world.ghosts + begin; ghost < job->world.ghosts + end;
         ghost++) {
        const flow_tally tally = flow_fill_ghost(job, form, ghost, 0, 1);
        sum.flow += tally.flow, sum.density += tally.density;
        if (ghost + 1 < job->world.ghosts + end && ghost[1].opening == ghost->opening) continue;
        flow_hand_in(&job->world, ghost->opening, sum);
        sum = (flow_tally){0, 0};
    }
}

static void fill_ghosts_range(const void *context, int64_t begin, int64_t end)
{
    const flow_pushing *job = context;
    if (!job->world.circuit->halted)
        FLOW_IN_FORM(job->world.form, fill_in_form(job, form, begin, end));
}

TELA_THREADED(fill_ghosts, flow_pushing, 128)

FLOW_LOOPS(TELA_CPU_KERNELS(flow_kernels))
