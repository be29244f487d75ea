/* Loops that are written once. Each macro turns a rule for one item into a function
 *
 *     static tela_status name(const tela_device *, const job_type *, int64_t count, tela_error *)
 *
 * which runs it on items 0 to count - 1: on threads in a C file, and on the GPU in a CUDA file.
 *
 *     TELA_LOOP(name, job_type, grain, item)
 *         calls item(job, i)
 *     TELA_REDUCTION(name, job_type, grain, part_type, item, merge)
 *         calls item(job, i, &part), and then merge(job, &part)
 *
 * A CPU thread takes `grain` items at a time. A part starts as zeros, and `merge` hands it in with
 * tela_contribute. */
#ifndef TELA_DEVICE_LOOP_H
#define TELA_DEVICE_LOOP_H

/* Types cannot be put in parentheses. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */

#define TELA_LOOP_HEAD(name, job_type)                                                     \
    static tela_status name(const tela_device *device, const job_type *job, int64_t count, \
                            tela_error *error)

#ifdef __CUDACC__

#include "device/cuda.h"

/* Enough to fill a large card. More would only lengthen the queue of merges. */
enum { TELA_REDUCING_THREADS = 1024 * TELA_BLOCK };

#define TELA_LOOP(name, job_type, grain, item)                                      \
    static __global__ void name##_kernel(TELA_ARGUMENT job_type job, int64_t count) \
    {                                                                               \
        tela_await_turn();                                                          \
        if (tela_thread() < count) item(&job, tela_thread());                       \
    }                                                                               \
    TELA_LOOP_HEAD(name, job_type)                                                  \
    {                                                                               \
        TELA_LAUNCH(device, name##_kernel, count, *job, count);                     \
        return TELA_OK;                                                             \
    }

#define TELA_REDUCTION(name, job_type, grain, part_type, item, merge)                          \
    static __global__ void name##_kernel(TELA_ARGUMENT job_type job, int64_t count)            \
    {                                                                                          \
        tela_await_turn();                                                                     \
        part_type part = {};                                                                   \
        for (int64_t i = tela_thread(); i < count; i += TELA_REDUCING_THREADS)                 \
            item(&job, i, &part);                                                              \
        merge(&job, &part);                                                                    \
    }                                                                                          \
    TELA_LOOP_HEAD(name, job_type)                                                             \
    {                                                                                          \
        const int64_t threads = count < TELA_REDUCING_THREADS ? count : TELA_REDUCING_THREADS; \
        TELA_LAUNCH(device, name##_kernel, threads, *job, count);                              \
        return TELA_OK;                                                                        \
    }

#else

#include "device/device.h"

#define TELA_THREADED(name, job_type, grain)                    \
    TELA_LOOP_HEAD(name, job_type)                              \
    {                                                           \
        (void)error;                                            \
        tela_parallel(device, name##_range, job, count, grain); \
        return TELA_OK;                                         \
    }

#define TELA_LOOP(name, job_type, grain, item)                            \
    static void name##_range(const void *job, int64_t begin, int64_t end) \
    {                                                                     \
        for (int64_t i = begin; i < end; i++) item(job, i);               \
    }                                                                     \
    TELA_THREADED(name, job_type, grain)

#define TELA_REDUCTION(name, job_type, grain, part_type, item, merge)     \
    static void name##_range(const void *job, int64_t begin, int64_t end) \
    {                                                                     \
        part_type part;                                                   \
        memset(&part, 0, sizeof part);                                    \
        for (int64_t i = begin; i < end; i++) item(job, i, &part);        \
        merge(job, &part);                                                \
    }                                                                     \
    TELA_THREADED(name, job_type, grain)

#endif

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
