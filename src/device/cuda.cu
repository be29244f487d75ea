/* A GPU as a device: its stream and its memory. */
#include "device/cuda.h"

#include <stdio.h>
#include <string.h>

extern "C" {
#include "device/backend.h"
}

#include "device/cuda_transfers.h"

static tela_status cuda_allocate(tela_device *device, void **data, size_t bytes, tela_error *error)
{
    const cudaError_t code = device->is_one_of_many
                                 ? cudaMallocAsync(data, bytes, (cudaStream_t)device->stream)
                                 : cudaMalloc(data, bytes);
    if (code == cudaErrorMemoryAllocation) {
        (void)cudaGetLastError(); /* so that the next launch is not blamed for it */
        *data = NULL;
        return TELA_OK;
    }
    TELA_TRY(tela_cuda_status(code, "cudaMalloc", error));
    const tela_status status = cuda_zero(device, *data, bytes, error);
    if (status != TELA_OK) (void)cudaFree(*data);
    return status;
}

/* Clean-up has no caller to fail to, so it warns, unless the stream has failed and said so. */
static void warn_if_failed(const tela_device *device, cudaError_t code, const char *what)
{
    if (code == cudaSuccess) return;
    const cudaError_t stream = cudaStreamQuery((cudaStream_t)device->stream);
    (void)cudaGetLastError();
    if (stream == cudaSuccess || stream == cudaErrorNotReady)
        tela_warn(device, "the GPU failed in %s: %s", what, cudaGetErrorString(code));
}

static void cuda_release(tela_device *device, void *data, size_t)
{
    warn_if_failed(device,
                   device->is_one_of_many ? cudaFreeAsync(data, (cudaStream_t)device->stream)
                                          : cudaFree(data),
                   "cudaFree");
}

static void cuda_close(tela_device *device)
{
    const cudaStream_t stream = (cudaStream_t)device->stream;
    if (cudaStreamSynchronize(stream) != cudaSuccess) return; /* a call has reported it already */
    if (device->pigeonhole)
        warn_if_failed(device, cudaFreeHost(device->pigeonhole), "cudaFreeHost");
    const cudaError_t code = cudaStreamDestroy(stream);
    if (code != cudaSuccess) tela_warn(device, "the GPU failed: %s", cudaGetErrorString(code));
}

static tela_status cuda_wait(tela_device *device, tela_error *error)
{
    TELA_CUDA_TRY(cudaStreamSynchronize((cudaStream_t)device->stream));
    return TELA_OK;
}

static tela_status cuda_pin(tela_device *, void **data, size_t bytes, tela_error *error)
{
    TELA_CUDA_TRY(cudaMallocHost(data, bytes));
    return TELA_OK;
}

static void cuda_unpin(tela_device *device, void *data)
{
    warn_if_failed(device, cudaFreeHost(data), "cudaFreeHost");
}

static tela_status cuda_record(tela_device *device, tela_error *error)
{
    TELA_CUDA_TRY(
        cudaStreamBeginCapture((cudaStream_t)device->stream, cudaStreamCaptureModeThreadLocal));
    return TELA_OK;
}

static tela_status cuda_keep(tela_device *device, tela_status status, tela_recording **recording,
                             tela_error *error)
{
    cudaGraph_t graph = NULL;
    cudaError_t code = cudaStreamEndCapture((cudaStream_t)device->stream, &graph);
    *recording = NULL;
    if (code == cudaSuccess && status == TELA_OK)
        code = cudaGraphInstantiateWithFlags((cudaGraphExec_t *)recording, graph, 0);
    const cudaError_t freed = graph ? cudaGraphDestroy(graph) : cudaSuccess;
    TELA_TRY(status);
    return tela_cuda_status(code == cudaSuccess ? freed : code, "recording launches", error);
}

static tela_status cuda_play(tela_device *device, tela_recording *recording, tela_error *error)
{
    TELA_CUDA_TRY(cudaGraphLaunch((cudaGraphExec_t)recording, (cudaStream_t)device->stream));
    return TELA_OK;
}

static void cuda_forget(tela_device *device, tela_recording *recording)
{
    const cudaError_t code = cudaGraphExecDestroy((cudaGraphExec_t)recording);
    if (code != cudaSuccess)
        tela_warn(device, "the GPU could not free a recording: %s", cudaGetErrorString(code));
}

static tela_status cuda_favour(tela_device *device, tela_error *error)
{
    int lowest = 0, highest = 0;
    cudaStream_t ordinary = (cudaStream_t)device->stream, favoured = NULL;
    TELA_CUDA_TRY(cudaDeviceGetStreamPriorityRange(&lowest, &highest));
    TELA_CUDA_TRY(cudaStreamCreateWithPriority(&favoured, cudaStreamNonBlocking, highest));
    device->stream = favoured;
    TELA_CUDA_TRY(cudaStreamDestroy(ordinary));
    return TELA_OK;
}

static tela_status cuda_enter(tela_device *device, tela_error *error)
{
    TELA_CUDA_TRY(cudaSetDevice(device->card));
    return TELA_OK;
}

extern "C" tela_card tela_cuda_card(int turn)
{
    tela_card found = {-1};
    int count = 0;
    cudaDeviceProp card;
    if (cudaGetDeviceCount(&count) != cudaSuccess || count == 0 ||
        cudaGetDeviceProperties(&card, turn % count) != cudaSuccess) {
        (void)cudaGetLastError(); /* tela_cuda_open will say why */
        return found;
    }
    found.index = turn % count;
    memcpy(found.id, card.uuid.bytes, sizeof found.id);
    return found;
}

static __global__ void do_nothing(void)
{
}

static tela_status cuda_launch_nothing(tela_device *device, tela_error *error)
{
    do_nothing<<<1, 1, 0, (cudaStream_t)device->stream>>>();
    return tela_cuda_status(cudaGetLastError(), "an empty launch", error);
}

static tela_status find_gpu(int index, cudaDeviceProp *card, cudaFuncAttributes *kernel,
                            tela_error *error)
{
    cudaError_t code = index < 0 ? cudaGetDevice(&index) : cudaSetDevice(index);
    if (code == cudaSuccess) code = cudaGetDeviceProperties(card, index);
    if (code == cudaSuccess) code = cudaFuncGetAttributes(kernel, do_nothing);
    if (code == cudaSuccess) return TELA_OK;
    (void)cudaGetLastError();

    int driver = 0;
    const bool installed = cudaDriverGetVersion(&driver) == cudaSuccess && driver > 0;
    return tela_fail(error, TELA_DEVICE, "cannot use a GPU: %s; use --device cpu",
                     installed ? cudaGetErrorString(code) : "this machine has no NVIDIA driver");
}

/* The driver's pool gives back what is free at each wait, unless it is told to keep some. */
static tela_status join_pool(tela_device *device, tela_error *error)
{
    int has_pools = 0;
    TELA_CUDA_TRY(
        cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, device->card));
    device->is_one_of_many &= has_pools != 0;
    if (!device->is_one_of_many) return TELA_OK;
    uint64_t kept_bytes = 1 << 29;
    cudaMemPool_t pool = NULL;
    TELA_CUDA_TRY(cudaDeviceGetDefaultMemPool(&pool, device->card));
    TELA_CUDA_TRY(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept_bytes));
    return TELA_OK;
}

extern "C" tela_status tela_cuda_open(tela_device *device, int index, tela_error *error)
{
    static const tela_memory_ops ops = {
        cuda_allocate, cuda_release, cuda_zero,   cuda_send,          cuda_copy,  cuda_close,
        cuda_wait,     cuda_pin,     cuda_unpin,  cuda_favour,        cuda_enter, cuda_record,
        cuda_keep,     cuda_play,    cuda_forget, cuda_launch_nothing};
    cudaDeviceProp card;
    cudaFuncAttributes kernel;
    TELA_TRY(find_gpu(index, &card, &kernel, error));
    TELA_CUDA_TRY(cudaGetDevice(&device->card));
    TELA_TRY(join_pool(device, error));
    int driver = 0;
    TELA_CUDA_TRY(cudaDriverGetVersion(&driver));
    size_t free_bytes = 0, total_bytes = 0;
    TELA_CUDA_TRY(cudaMemGetInfo(&free_bytes, &total_bytes));
    cudaStream_t stream = NULL;
    TELA_CUDA_TRY(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));

    device->kind = TELA_DEVICE_CUDA;
    device->ops = &ops;
    device->stream = stream;
    device->reads_host_memory = card.pageableMemoryAccessUsesHostPageTables;
    /* Code for older cards has no wait in it, and CUDA before 12.3 cannot record such a launch. */
    device->launches_early = kernel.ptxVersion >= 90 && CUDART_VERSION >= 12030 && driver >= 12030;
    device->memory_limit = free_bytes;
    (void)snprintf(device->name, sizeof device->name, "%.100s", card.name);
    return TELA_OK;
}
