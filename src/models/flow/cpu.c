/* The flow model's loops on a CPU. */
#include "device/loop.h"
#include "models/flow/kernels.h"

/* Lanes of 32 bits have room for this many packs' sums. */
enum { PACKS_IN_A_SUM = 32 };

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

TELA_RULE void sweep_in_form(const flow_sweeping *given, flow_form form, int64_t begin, int64_t end)
{
    const flow_sweeping job = *given; /* which no store can now be taken to change */
    int64_t lost = 0, shifted = 0;
    flow_real fastest = flow_all(0);
    for (int64_t first = begin; first < end; first += PACKS_IN_A_SUM) {
        tela_lane_mask losses = {0}, shifts = {0};
        for (int64_t i = first; i < end && i < first + PACKS_IN_A_SUM; i++) {
            const flow_pack *pack = &job.world.packs[job.first + i];
            if (flow_cut_directions(pack) == 0) {
                fastest = faster(fastest, flow_step_pack(&job, form, pack, 0, false).square);
                continue;
            }
            const flow_swept swept = flow_step_pack(&job, form, pack, 0, true);
            fastest = faster(fastest, swept.square);
            losses += __builtin_convertvector(flow_wall_units(swept.leak.lost), tela_lane_mask);
            shifts += __builtin_convertvector(flow_wall_units(swept.leak.shifted), tela_lane_mask);
        }
        lost += total_of(losses), shifted += total_of(shifts);
    }
    int32_t bits = 0;
    TELA_EACH_LANE(lane) bits = tela_max(bits, (int32_t)tela_float_bits(fastest[lane]));
    tela_contribute(&job.world.sums[FLOW_LOST], lost);
    tela_contribute(&job.world.sums[FLOW_SHIFTED], shifted);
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
