/* One binary suits any machine. A module's loops are a table of functions, which is compiled once
 * for each level of vector instructions and once for CUDA, and picked when a simulation starts. */
#ifndef TELA_DEVICE_KERNELS_H
#define TELA_DEVICE_KERNELS_H

#include "device/device.h"

/* A member of such a table, for a loop of device/loop.h. */
#define TELA_KERNEL(name, job_type) \
    tela_status (*name)(const tela_device *, const job_type *, int64_t, tela_error *) /* NOLINT */

/* For a list of loops, as TELA_LOOP and TELA_REDUCTION take them: its members, and their values. */
#define TELA_LOOP_MEMBER(name, job_type, ...) TELA_KERNEL(name, job_type);
#define TELA_LOOP_NAME(name, ...) name,

#define TELA_DECLARE_KERNELS(type, name) \
    extern const type name##_baseline, name##_avx2, name##_avx512, name##_cuda

/* In a CPU source, the name of the table that this compilation of it defines. */
#define TELA_CPU_KERNELS(name) TELA_LEVEL_NAME(name, TELA_SIMD_LEVEL)
#define TELA_LEVEL_NAME(name, level) TELA_JOIN(name, level)
#define TELA_JOIN(name, level) name##_##level

#ifdef __x86_64__
#define TELA_PICK_CPU_KERNELS(device, name)              \
    ((device)->simd == TELA_SIMD_AVX512 ? &name##_avx512 \
     : (device)->simd == TELA_SIMD_AVX2 ? &name##_avx2   \
                                        : &name##_baseline)
#else
#define TELA_PICK_CPU_KERNELS(device, name) (&name##_baseline)
#endif

#ifdef TELA_HAS_CUDA
#define TELA_PICK_KERNELS(device, name) \
    ((device)->kind == TELA_DEVICE_CUDA ? &name##_cuda : TELA_PICK_CPU_KERNELS(device, name))
#else
#define TELA_PICK_KERNELS(device, name) TELA_PICK_CPU_KERNELS(device, name)
#endif

#endif
