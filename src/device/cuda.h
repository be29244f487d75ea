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
    (void)cudaGetLastError(); /* so that the next launch is not blamed for it */
    return tela_fail(error, TELA_DEVICE, "the GPU failed in %s: %s", what,
                     cudaGetErrorString(code));
}

/* Both return from the calling function on failure, and need its `error`. */
#define TELA_CUDA_TRY(call) TELA_TRY(tela_cuda_status((call), #call, error))

/* Every kernel starts with this. Steps are chains of short kernels, so each is put on the card
 * while the one before is still running, and waits here for it to end. */
static inline __device__ void tela_await_turn(void)
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;\n\tgriddepcontrol.launch_dependents;" ::: "memory");
#endif
}

static inline cudaError_t tela_cuda_launch(const tela_device *device, const void *kernel,
                                           unsigned blocks, unsigned block, void **arguments)
{
    cudaLaunchAttribute early = {cudaLaunchAttributeProgrammaticStreamSerialization};
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t launch = {
        blocks, block, 0, (cudaStream_t)device->stream, &early, device->launches_early};
    return cudaLaunchKernelExC(&launch, kernel, arguments);
}

/* How many blocks of a kernel the card holds at once. */
static inline tela_status tela_cuda_resident_blocks(const tela_device *device, const void *kernel,
                                                    int block, int *blocks, tela_error *error)
{
    int processors = 0, each = 0, can_promise = 0;
    TELA_CUDA_TRY(cudaDeviceGetAttribute(&can_promise, cudaDevAttrCooperativeLaunch, device->card));
    TELA_CUDA_TRY(
        cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, device->card));
    TELA_CUDA_TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, block, 0));
    *blocks = can_promise ? processors * each : 0;
    return TELA_OK;
}

/* For blocks that wait for each other. It launches nothing unless they can all run at once. */
static inline tela_status tela_cuda_launch_together(const tela_device *device, const void *kernel,
                                                    int blocks, int block, void **arguments,
                                                    bool *launched, tela_error *error)
{
    const cudaError_t code = cudaLaunchCooperativeKernel(kernel, blocks, block, arguments, 0,
                                                         (cudaStream_t)device->stream);
    *launched = code == cudaSuccess;
    if (code != cudaErrorCooperativeLaunchTooLarge)
        return tela_cuda_status(code, "cudaLaunchCooperativeKernel", error);
    (void)cudaGetLastError(); /* the card is shared */
    return TELA_OK;
}

template <typename T> struct tela_as_declared {
    typedef T type;
};

template <typename... Parameters>
static cudaError_t tela_cuda_launch(const tela_device *device, void (*kernel)(Parameters...),
                                    unsigned blocks, unsigned block,
                                    const typename tela_as_declared<Parameters>::type &...given)
{
    void *arguments[] = {(void *)&given...};
    return tela_cuda_launch(device, (const void *)kernel, blocks, block, arguments);
}

/* Runs `kernel` on `count` threads, rounded up to whole blocks of `block`. */
#define TELA_LAUNCH_IN(block, device, kernel, count, ...)                                       \
    do {                                                                                        \
        const unsigned blocks = (unsigned)(((count) + (block)-1) / (block));                    \
        if (blocks == 0) break;                                                                 \
        TELA_TRY(tela_cuda_status(tela_cuda_launch(device, kernel, blocks, block, __VA_ARGS__), \
                                  #kernel, error));                                             \
    } while (0)

#define TELA_LAUNCH(...) TELA_LAUNCH_IN(TELA_BLOCK, __VA_ARGS__)

/* A struct passed by value that a kernel may point into without making a copy for each thread. */
#define TELA_ARGUMENT const __grid_constant__

static inline __device__ int64_t tela_thread(void)
{
    return (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
}

/* Every thread of the warp must call these two, and each gets the answer. */
static inline __device__ int tela_warp_sum(int value)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_add_sync(TELA_WHOLE_WARP, value);
#else
    for (int gap = TELA_WARP / 2; gap > 0; gap /= 2)
        value += __shfl_xor_sync(TELA_WHOLE_WARP, value, gap);
    return value;
#endif
}

static inline __device__ uint32_t tela_warp_or(uint32_t bits)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_or_sync(TELA_WHOLE_WARP, bits);
#else
    for (int gap = TELA_WARP / 2; gap > 0; gap /= 2)
        bits |= __shfl_xor_sync(TELA_WHOLE_WARP, bits, gap);
    return bits;
#endif
}

/* In shared memory, where threads note a few items at their own pace. The block then takes room for
 * all of them in a list of the device's at once, since updates to one count queue up. Every thread
 * must open it and close it. */
template <typename item, int ROOM> struct tela_queue {
    item items[ROOM];
    int count;
    int64_t first; /* of its places in the list */

    __device__ void open()
    {
        __syncthreads();
        if (threadIdx.x == 0) count = 0;
        __syncthreads();
    }
    __device__ void note(item one)
    {
        items[atomicAdd(&count, 1)] = one;
    }
    __device__ void close(int64_t *listed)
    {
        __syncthreads();
        if (threadIdx.x == 0 && count > 0)
            first = (int64_t)atomicAdd((unsigned long long *)listed, (unsigned long long)count);
        __syncthreads();
    }
};

#endif
