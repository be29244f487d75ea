/* The CPU as a device: its memory, its threads and its vector instructions. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "device/backend.h"

enum { CACHE_LINE = 64, MOST_THREADS = 1024 };

/* From this size arrays come straight from the kernel, whose zero pages cost nothing until they are
 * written. AddressSanitizer guards only the heap, so under it everything comes from there. */
#ifdef __SANITIZE_ADDRESS__
static const size_t mapped_bytes = SIZE_MAX;
#else
static const size_t mapped_bytes = 1 << 20;
#endif

static tela_status cpu_allocate(tela_device *device, void **data, size_t bytes, tela_error *error)
{
    (void)device, (void)error;
    if (bytes < mapped_bytes) {
        *data = posix_memalign(data, CACHE_LINE, bytes) == 0 ? memset(*data, 0, bytes) : NULL;
        return TELA_OK;
    }
    *data = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (*data == MAP_FAILED) *data = NULL;
#ifdef MADV_HUGEPAGE
    if (*data) (void)madvise(*data, bytes, MADV_HUGEPAGE); /* only advice */
#endif
    return TELA_OK;
}

static void cpu_release(tela_device *device, void *data, size_t bytes)
{
    (void)device;
    if (bytes < mapped_bytes)
        free(data);
    else
        (void)munmap(data, bytes); /* fails only on a range that was never mapped */
}

static void zero_range(const void *job, int64_t begin, int64_t end)
{
    memset(*(char *const *)job + begin, 0, (size_t)(end - begin));
}

static tela_status cpu_zero(tela_device *device, void *data, size_t bytes, tela_error *error)
{
    (void)error;
    char *start = data;
    tela_parallel(device, zero_range, &start, (int64_t)bytes, 1 << 20);
    return TELA_OK;
}

static tela_status cpu_copy(tela_device *device, void *to, const void *from, size_t bytes,
                            tela_error *error)
{
    (void)device, (void)error;
    memcpy(to, from, bytes);
    return TELA_OK;
}

static void cpu_close(tela_device *device)
{
    (void)device;
}

static tela_status cpu_wait(tela_device *device, tela_error *error)
{
    (void)device, (void)error;
    return TELA_OK;
}

static tela_simd widest_simd(void)
{
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi") ||
        !__builtin_cpu_supports("bmi2"))
        return TELA_SIMD_BASELINE;
    if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512vl") ||
        !__builtin_cpu_supports("avx512bw") || !__builtin_cpu_supports("avx512dq"))
        return TELA_SIMD_AVX2;
    return TELA_SIMD_AVX512;
#else
    return TELA_SIMD_BASELINE;
#endif
}

tela_status tela_cpu_open(tela_device *device, const tela_options *options, tela_error *error)
{
    static const tela_memory_ops ops = {cpu_allocate, cpu_release, cpu_zero, cpu_copy,
                                        cpu_copy,     cpu_close,   cpu_wait};
    if (options->threads < 0 || options->threads > MOST_THREADS)
        return tela_fail(error, TELA_BAD_INPUT, "cannot use %d threads; ask for 1 to %d",
                         options->threads, MOST_THREADS);
    device->kind = TELA_DEVICE_CPU;
    device->ops = &ops;
    device->memory_limit = tela_host_free_bytes();
    tela_host_processor_name(device->name, sizeof device->name);
#ifdef _OPENMP
    device->threads = options->threads > 0 ? options->threads : omp_get_max_threads();
#else
    device->threads = 1;
#endif
    device->own_team = (tela_team){.size = device->threads, .fixed = options->keep_threads};
    device->team = &device->own_team;
    device->simd = widest_simd();
    if (options->simd != TELA_SIMD_AUTO && options->simd < device->simd)
        device->simd = options->simd;
    return TELA_OK;
}
