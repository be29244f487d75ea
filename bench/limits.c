/* Prints each device's name, its threads and its two limits: the bytes that a copy reads and writes
 * in a second, and the sums and products of floats that it makes in one. */
#include <stdio.h>

#include "arithmetic.h"
#include "core/clock.h"
#include "device/gauge.h"

static tela_status time_arithmetic(tela_device *device, double *rate, tela_error *error)
{
    const bench_kernels *kernels = TELA_PICK_KERNELS(device, bench_kernels);
    const int64_t items = device->kind == TELA_DEVICE_CUDA ? 1 << 22 : 4096 * device->threads;
    bench_chains job = {0.5F, 1};
    TELA_TRY(tela_device_reserve(device, (void *)&job.never, 64, "a result", error));
    for (int turn = 0; turn < 10; turn++) {
        const double start_s = tela_clock_s();
        TELA_TRY(kernels->run(device, &job, items, error));
        TELA_TRY(tela_device_wait(device, error));
        *rate = fmax(*rate, (double)items * kernels->operations / (tela_clock_s() - start_s));
    }
    return TELA_OK;
}

int main(void)
{
    for (int gpu = 0; gpu < 2; gpu++) {
        const tela_options options = {.device = gpu ? TELA_DEVICE_CUDA : TELA_DEVICE_CPU};
        tela_device *device = NULL;
        tela_error error;
        double bytes = 0, operations = 0;
        tela_status status = tela_device_open(&options, &device, &error);
        if (status != TELA_OK && gpu) break;
        if (status == TELA_OK) status = tela_gauge_copy_rate(device, 1 << 29, &bytes, &error);
        if (status == TELA_OK) status = time_arithmetic(device, &operations, &error);
        if (status == TELA_OK)
            printf("%s\t%s\t%d\t%g\t%g\n", gpu ? "cuda" : "cpu", device->name, device->threads,
                   bytes, operations);
        tela_device_close(device);
        if (status != TELA_OK) {
            (void)fprintf(stderr, "%s\n", error.message);
            return 1;
        }
    }
    return 0;
}
