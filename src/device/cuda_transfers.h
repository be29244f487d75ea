/* Fills and copies on a GPU, for cuda.cu.
 *
 * A step needs a few short ones, which would each wait for the kernel before to end, and then make
 * the next wait. So short ones are kernels themselves, and keep the chain of tela_await_turn. */
#ifndef TELA_DEVICE_CUDA_TRANSFERS_H
#define TELA_DEVICE_CUDA_TRANSFERS_H

#include "core/clock.h"

enum { SHORT_FILL_BYTES = 1 << 20, PARCEL_BYTES = 2048, PIGEONHOLE_BYTES = 4096 };

static bool is_short(const tela_device *device, const void *data, size_t bytes, size_t most)
{
    return device->launches_early && bytes <= most &&
           ((uintptr_t)data | bytes) % sizeof(uint32_t) == 0;
}

/* ---- Zeros ---- */

static __global__ void zero_words(uint32_t *words, int count)
{
    tela_await_turn();
    if (tela_thread() < count) words[tela_thread()] = 0;
}

static tela_status cuda_zero(tela_device *device, void *data, size_t bytes, tela_error *error)
{
    const int words = (int)(bytes / sizeof(uint32_t));
    if (is_short(device, data, bytes, SHORT_FILL_BYTES))
        TELA_LAUNCH(device, zero_words, words, (uint32_t *)data, words);
    else
        TELA_CUDA_TRY(cudaMemsetAsync(data, 0, bytes, (cudaStream_t)device->stream));
    return TELA_OK;
}

/* ---- To the card ---- */

struct parcel {
    uint32_t words[PARCEL_BYTES / sizeof(uint32_t)];
};

static __global__ void unpack(TELA_ARGUMENT parcel sent, uint32_t *words, int count)
{
    tela_await_turn();
    if (tela_thread() < count) words[tela_thread()] = sent.words[tela_thread()];
}

/* The caller may reuse `from` at once. The driver has staged it by then, unless the card can read
 * it where it is. */
static tela_status cuda_send(tela_device *device, void *to, const void *from, size_t bytes,
                             tela_error *error)
{
    if (is_short(device, to, bytes, PARCEL_BYTES)) {
        const int words = (int)(bytes / sizeof(uint32_t));
        parcel sent;
        memcpy(sent.words, from, bytes);
        TELA_LAUNCH_IN(TELA_WARP, device, unpack, words, sent, (uint32_t *)to, words);
        return TELA_OK;
    }
    const cudaStream_t stream = (cudaStream_t)device->stream;
    TELA_CUDA_TRY(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, stream));
    if (device->reads_host_memory) TELA_CUDA_TRY(cudaStreamSynchronize(stream));
    return TELA_OK;
}

/* ---- From the card ---- */

/* A copy to pageable memory holds up other simulations on the card for as long as it waits for its
 * own stream. So the few counts that a step fetches come through this, which is pinned. */
struct pigeonhole {
    uint32_t words[PIGEONHOLE_BYTES / sizeof(uint32_t)];
    uint32_t is_full;
};

/* In one block. */
static __global__ void deliver(pigeonhole *hole, const uint32_t *words, int count)
{
    tela_await_turn();
    for (int i = threadIdx.x; i < count; i += TELA_BLOCK) hole->words[i] = words[i];
    __syncthreads();
    if (threadIdx.x != 0) return;
    __threadfence_system();
    *(volatile uint32_t *)&hole->is_full = 1;
}

/* Watching for it is quicker than asking the driver, which alone knows of a failure. */
static tela_status await_delivery(tela_device *device, const pigeonhole *hole, tela_error *error)
{
    const double patience_s = 2e-3, start_s = tela_clock_s();
    while (tela_clock_s() < start_s + patience_s)
        if (__atomic_load_n(&hole->is_full, __ATOMIC_ACQUIRE)) return TELA_OK;
    TELA_CUDA_TRY(cudaStreamSynchronize((cudaStream_t)device->stream));
    return TELA_OK;
}

static tela_status copy_and_wait(tela_device *device, void *to, const void *from, size_t bytes,
                                 tela_error *error)
{
    const cudaStream_t stream = (cudaStream_t)device->stream;
    TELA_CUDA_TRY(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
    TELA_CUDA_TRY(cudaStreamSynchronize(stream));
    return TELA_OK;
}

static tela_status cuda_copy(tela_device *device, void *to, const void *from, size_t bytes,
                             tela_error *error)
{
    if (bytes > PIGEONHOLE_BYTES) return copy_and_wait(device, to, from, bytes, error);
    cudaPointerAttributes source, target;
    TELA_CUDA_TRY(cudaPointerGetAttributes(&source, from));
    TELA_CUDA_TRY(cudaPointerGetAttributes(&target, to));
    if (source.type != cudaMemoryTypeDevice || target.type != cudaMemoryTypeUnregistered)
        return copy_and_wait(device, to, from, bytes, error);

    if (!device->pigeonhole) TELA_CUDA_TRY(cudaMallocHost(&device->pigeonhole, sizeof(pigeonhole)));
    pigeonhole *hole = (pigeonhole *)device->pigeonhole;
    if (is_short(device, from, bytes, PIGEONHOLE_BYTES)) {
        hole->is_full = 0;
        TELA_LAUNCH(device, deliver, 1, hole, (const uint32_t *)from,
                    (int)(bytes / sizeof(uint32_t)));
        TELA_TRY(await_delivery(device, hole, error));
    } else {
        TELA_TRY(copy_and_wait(device, hole->words, from, bytes, error));
    }
    memcpy(to, hole->words, bytes);
    return TELA_OK;
}

#endif
