/* Prints each device's name and how fast it copies memory, in bytes read plus written a second. */
#include <stdio.h>
#include <string.h>

#include "core/clock.h"
#include "device/device.h"

enum { BYTES = 1 << 29, REPEATS = 9 };

typedef struct {
    char *from, *to;
} arrays;

static void fill(const void *job, int64_t begin, int64_t end)
{
    memset(((const arrays *)job)->from + begin, 1, (size_t)(end - begin));
}

static void copy(const void *job, int64_t begin, int64_t end)
{
    const arrays *both = job;
    memcpy(both->to + begin, both->from + begin, (size_t)(end - begin));
}

static tela_status time_copy(tela_device *device, double *best_s, tela_error *error)
{
    const bool on_cpu = device->kind == TELA_DEVICE_CPU;
    const int64_t share = BYTES / device->threads + 1;
    arrays both = {0};
    TELA_TRY(tela_device_reserve(device, &both.from, BYTES, "the copy", error));
    TELA_TRY(tela_device_reserve(device, &both.to, BYTES, "the copy", error));
    if (on_cpu)
        tela_parallel(device, fill, &both, BYTES, share); /* or all of it is one zero page */
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        const double start = tela_clock_s();
        if (on_cpu)
            tela_parallel(device, copy, &both, BYTES, share);
        else
            TELA_TRY(tela_device_fetch(device, both.to, both.from, BYTES, error));
        const double took_s = tela_clock_s() - start;
        if (repeat == 0 || took_s < *best_s) *best_s = took_s;
    }
    return TELA_OK;
}

int main(void)
{
    for (int gpu = 0; gpu < 2; gpu++) {
        const tela_options options = {.device = gpu ? TELA_DEVICE_CUDA : TELA_DEVICE_CPU};
        tela_device *device = NULL;
        tela_error error;
        double best_s = 0;
        tela_status status = tela_device_open(&options, &device, &error);
        if (status != TELA_OK && gpu) break;
        if (status == TELA_OK) status = time_copy(device, &best_s, &error);
        if (status == TELA_OK)
            printf("%s\t%s\t%d\t%g\n", gpu ? "cuda" : "cpu", device->name, device->threads,
                   2.0 * BYTES / best_s);
        tela_device_close(device);
        if (status != TELA_OK) {
            (void)fprintf(stderr, "%s\n", error.message);
            return 1;
        }
    }
    return 0;
}
