/* The heart model's loops on a CPU, in the precision of the file that includes this. */
#define TELA_VECTORS

#include "device/loop.h"
#include "equations/batch_kernel.h"
#include "models/heart/kernels.h"
#include "models/heart/readout.h"

#include "built_in_steps.h"

enum { RUN = 64 };

/* `after` has the new voltages of a run of voxels with no probe. */
TELA_FORMULA void settle_run(const heart_spreading *job, int first, int count,
                             const tela_real *restrict after)
{
    tela_real *restrict voltages = (tela_real *)job->world.voltages + first;
    const tela_real threshold = (tela_real)job->world.threshold;
    tela_real_bits is_notable = job->world.trackers != NULL;
    for (int i = 0; i < count; i++) is_notable |= heart_crosses(voltages[i], after[i], threshold);
    for (int i = 0; is_notable && i < count; i++)
        heart_observe(&job->world, first + i, job->row, voltages[i], after[i]);
    for (int i = 0; i < count; i++) voltages[i] = after[i];
}

/* Voxels with one coupling. */
TELA_FORMULA void diffuse_run(const heart_spreading *job, int reach, int first, int count)
{
    const heart_world *world = &job->world;
    const int32_t coupling = world->couplings[first];
    const bool is_last = job->to == world->voltages;
    const tela_real *from = (const tela_real *)job->from + first,
                    *weights = (const tela_real *)world->weights +
                               (int64_t)(coupling & ~HEART_PROBED) * reach;
    tela_real after[RUN], *to = is_last ? after : (tela_real *)job->to + first;
    TELA_SIDE_BY_SIDE
    for (int i = 0; i < count; i++)
        to[i] = heart_diffused(from + i, weights, world->offsets, reach);
    if (!is_last) return;
    if (count > 1 && !(coupling & HEART_PROBED))
        settle_run(job, first, count, after);
    else
        for (int i = 0; i < count; i++)
            heart_settle(job, first + i, coupling & HEART_PROBED, after[i]);
}

TELA_FORMULA int run_at(const int32_t *couplings, int most)
{
    if (most < 2 || couplings[1] != couplings[0]) return 1;
    int32_t differences = most < RUN;
    for (int i = 0; most >= RUN && i < RUN; i++) differences |= couplings[i] ^ couplings[0];
    if (differences == 0) return RUN;
    int count = 2;
    while (count < most && couplings[count] == couplings[0]) count++;
    return count;
}

static void diffuse_range(const void *context, int64_t begin, int64_t end)
{
    const heart_spreading *job = context;
    for (int place = job->first + (int)begin, count = 0; place < job->first + end; place += count) {
        count = run_at(job->world.couplings + place, job->first + (int)end - place);
        HEART_WITH_REACH(job->world.reach, diffuse_run(job, reach, place, count))
    }
}

TELA_THREADED(diffuse, heart_spreading, 16384)

/* It is too short to share among threads. */
static tela_status relax_fibre(const tela_device *device, const heart_spreading *job, int64_t count,
                               tela_error *error)
{
    (void)device, (void)error;
    const heart_world *world = &job->world;
    const int cells = (int)count;
    const tela_real *stepped = world->stepped, *factors = world->factors;
    tela_real *sides = world->spares[0];
    TELA_SIDE_BY_SIDE
    for (int i = 0; i < cells; i++) sides[i] = heart_current(stepped + i, factors + i, cells);
    for (int round = 0; round < world->rounds; round++) {
        tela_real *next = world->spares[(round + 1) % 2];
        factors += 2 * count;
        TELA_SIDE_BY_SIDE
        for (int i = 0; i < cells; i++)
            next[i] = heart_reduced(sides + i, 1 << round, factors + i, cells);
        sides = next;
    }
    factors += 2 * count;
    TELA_SIDE_BY_SIDE
    for (int i = 0; i < cells; i++) sides[i] = stepped[i] + factors[i] * sides[i];
    for (int first = 0; first < cells; first += RUN)
        settle_run(job, first, tela_min(cells - first, RUN), sides + first);
    for (int probe = 0; cells > 0 && probe < world->probe_count; probe++)
        world->trace[(int64_t)job->row * world->probe_count + probe] =
            sides[world->probe_places[probe]];
    return TELA_OK;
}

HEART_LOOPS(TELA_IN_PRECISION(TELA_CPU_KERNELS(heart_single_kernels),
                              TELA_CPU_KERNELS(heart_double_kernels)),
            NULL)
