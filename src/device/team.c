/* Loops on a simulation's CPU threads.
 *
 * Every loop waits for its last thread. When other programs hold the cores that thread may be off
 * its core for milliseconds, and a step of many short loops runs ten times slower than on one
 * thread. So the team watches what it gains, sheds threads that gain nothing and later tries them
 * again. No result depends on how many there are. */
#include "core/clock.h"
#include "device/device.h"

#ifdef _OPENMP

static const double review_s = 0.04, least_rest_s = 0.2, most_rest_s = 5;

static void review(tela_team *team, double now)
{
    if (team->fixed || team->wall_s < review_s) return;
    const double speed_up = team->busy_s / team->wall_s;
    team->busy_s = team->wall_s = 0;
    if (speed_up >= 0.8 + team->size / 16.0) {
        team->rest_s /= 2;
        return;
    }
    team->size /= 2;
    team->rest_s = team->rest_s < least_rest_s  ? least_rest_s
                   : team->rest_s < most_rest_s ? 2 * team->rest_s
                                                : team->rest_s;
    team->grow_at = now + team->rest_s;
}

/* Returns false if this thread should do the work alone. */
static bool run_in_team(const tela_device *device, tela_range_body *body, const void *job,
                        int64_t count, int64_t grain)
{
    tela_team *team = device->team;
    const double start = tela_clock_s();
    if (team->size < device->threads && start >= team->grow_at) {
        team->size = 2 * team->size < device->threads ? 2 * team->size : device->threads;
        team->grow_at = start + least_rest_s;
    }
    if (team->size == 1) return false;

    double busy_s = 0;
#pragma omp parallel num_threads(team->size) reduction(+ : busy_s)
    {
        const double joined = tela_clock_s();
#pragma omp for schedule(dynamic) nowait
        for (int64_t begin = 0; begin < count; begin += grain)
            body(job, begin, count - begin < grain ? count : begin + grain);
        busy_s += tela_clock_s() - joined;
    }
    const double end = tela_clock_s();
    team->busy_s += busy_s;
    team->wall_s += end - start;
    review(team, end);
    return true;
}

#endif

void tela_parallel(const tela_device *device, tela_range_body *body, const void *job, int64_t count,
                   int64_t grain)
{
#ifdef _OPENMP
    if (count > grain && run_in_team(device, body, job, count, grain)) return;
#else
    (void)device;
#endif
    for (int64_t begin = 0; begin < count; begin += grain)
        body(job, begin, count - begin < grain ? count : begin + grain);
}
