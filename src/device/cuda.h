/* For CUDA sources: checked calls, and launches on a simulation's own stream. */
#ifndef TELA_DEVICE_CUDA_H
#define TELA_DEVICE_CUDA_H

#include <cuda_runtime.h>

extern "C" {
#include "device/device.h"
}

enum { TELA_WARP = 32, TELA_BLOCK = 256 };

#define TELA_WHOLE_WARP 0xffffffffu

static inline tela_status tela_cuda_status(cudaError_t code, const char *what, tela_error *error)
{
    if (code == cudaSuccess) return TELA_OK;
    return tela_fail(error, TELA_DEVICE, "the GPU failed in %s: %s", what,
                     cudaGetErrorString(code));
}

/* Both return from the calling function on failure, and need its `error`. */
#define TELA_CUDA_TRY(call) TELA_TRY(tela_cuda_status((call), #call, error))

/* Runs `kernel` on `count` threads, rounded up to whole blocks. */
#define TELA_LAUNCH(device, kernel, count, ...)                                         \
    do {                                                                                \
        const unsigned blocks = (unsigned)(((count) + TELA_BLOCK - 1) / TELA_BLOCK);    \
        if (blocks == 0) break;                                                         \
        kernel<<<blocks, TELA_BLOCK, 0, (cudaStream_t)(device)->stream>>>(__VA_ARGS__); \
        TELA_TRY(tela_cuda_status(cudaGetLastError(), #kernel, error));                 \
    } while (0)

/* A struct passed by value that a kernel may point into without making a copy for each thread. */
#define TELA_ARGUMENT const __grid_constant__

static inline __device__ int64_t tela_thread(void)
{
    return (int64_t)blockIdx.x * TELA_BLOCK + threadIdx.x;
}

/* The next place in a list that ends at `*count`, for each thread that `wants` one. Every thread of
 * the block must call it, and one speaks for all: updates to one address queue up. */
static inline __device__ int64_t tela_claim(int64_t *count, bool wants)
{
    __shared__ int claims;
    __shared__ int64_t first;
    if (threadIdx.x == 0) claims = 0;
    __syncthreads();
    const int rank = wants ? atomicAdd(&claims, 1) : 0;
    __syncthreads();
    if (threadIdx.x == 0 && claims > 0)
        first = (int64_t)atomicAdd((unsigned long long *)count, (unsigned long long)claims);
    __syncthreads();
    return wants ? first + rank : -1;
}

#endif
