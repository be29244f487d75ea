#include "device/device.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/text.h"
#include "device/backend.h"

static tela_status open_gpu(tela_device *device, tela_error *error)
{
#ifdef TELA_HAS_CUDA
    return tela_cuda_open(device, error);
#else
    (void)device;
    return tela_fail(error, TELA_DEVICE,
                     "cannot use a GPU: this build has no CUDA path; use --device cpu, or build "
                     "again with nvcc on the PATH");
#endif
}

static tela_status open_backend(tela_device *device, const tela_options *options, tela_error *error)
{
    TELA_TRY(tela_cpu_open(device, options, error));
    switch (options->device) {
    case TELA_DEVICE_CPU: return TELA_OK;
    case TELA_DEVICE_CUDA: return open_gpu(device, error);
    case TELA_DEVICE_AUTO: (void)open_gpu(device, NULL); return TELA_OK; /* else the CPU stands */
    }
    return tela_fail(error, TELA_BAD_INPUT, "unknown kind of device %d", (int)options->device);
}

tela_status tela_device_open(const tela_options *options, tela_device **device, tela_error *error)
{
    static const tela_options defaults;
    if (!options) options = &defaults;
    *device = NULL;
    tela_device *opened = calloc(1, sizeof *opened);
    if (!opened) return tela_out_of_memory(error, "the device");
    const tela_status status = open_backend(opened, options, error);
    if (status != TELA_OK) {
        free(opened);
        return status;
    }
    opened->warn = options->warn;
    opened->user = options->user;
    if (options->memory_limit > 0) opened->memory_limit = options->memory_limit;
    *device = opened;
    return TELA_OK;
}

void tela_device_close(tela_device *device)
{
    if (!device) return;
    for (int i = 0; i < device->allocation_count; i++)
        device->ops->release(device, device->allocations[i].data, device->allocations[i].bytes);
    device->ops->close(device);
    free(device->allocations);
    free(device);
}

void tela_warn(const tela_device *device, const char *format, ...)
{
    if (!device->warn) return;
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    device->warn(device->user, message);
}

/* The record of what the pointer at `array` points to, or NULL. */
static tela_allocation *find_allocation(const tela_device *device, const void *array)
{
    void *data = NULL;
    memcpy(&data, array, sizeof data);
    for (int i = 0; data && i < device->allocation_count; i++)
        if (device->allocations[i].data == data) return &device->allocations[i];
    return NULL;
}

static tela_status add_allocation(tela_device *device, size_t bytes, const char *label, void **data,
                                  tela_error *error)
{
    tela_allocation *records =
        realloc(device->allocations, (size_t)(device->allocation_count + 1) * sizeof *records);
    if (!records) return tela_out_of_memory(error, label);
    device->allocations = records;

    *data = NULL;
    if (bytes <= device->memory_limit - device->used_bytes)
        TELA_TRY(device->ops->allocate(device, data, bytes, error));
    if (!*data)
        return tela_fail(error, TELA_NO_MEMORY,
                         "out of memory on %s: %s need %s, and %s of %s is in use; try a smaller "
                         "or shorter run, or more memory (or a higher --memory-limit)",
                         device->name, label, tela_bytes_label((double)bytes).text,
                         tela_bytes_label((double)device->used_bytes).text,
                         tela_bytes_label((double)device->memory_limit).text);

    records[device->allocation_count++] = (tela_allocation){*data, bytes, label};
    device->used_bytes += bytes;
    if (device->used_bytes > device->peak_bytes) device->peak_bytes = device->used_bytes;
    return TELA_OK;
}

tela_status tela_device_reserve(tela_device *device, void *array, size_t bytes, const char *label,
                                tela_error *error)
{
    const tela_allocation *found = find_allocation(device, array);
    if (found && found->bytes >= bytes) return TELA_OK;
    const tela_allocation old = found ? *found : (tela_allocation){0};

    /* Growing by a quarter at least keeps the copying linear in the final size. */
    if (bytes < old.bytes + old.bytes / 4) bytes = old.bytes + old.bytes / 4;
    void *data = NULL;
    TELA_TRY(add_allocation(device, bytes > 0 ? bytes : 1, label, &data, error));
    if (old.data) TELA_TRY(device->ops->copy(device, data, old.data, old.bytes, error));
    tela_device_release(device, array);
    memcpy(array, &data, sizeof data);
    return TELA_OK;
}

tela_status tela_device_store(tela_device *device, void *array, const void *host, size_t bytes,
                              const char *label, tela_error *error)
{
    TELA_TRY(tela_device_reserve(device, array, bytes, label, error));
    if (bytes == 0) return TELA_OK;
    void *data = NULL;
    memcpy(&data, array, sizeof data);
    return tela_device_send(device, data, host, bytes, error);
}

void tela_device_release(tela_device *device, void *array)
{
    tela_allocation *record = find_allocation(device, array);
    if (!record) return;
    device->ops->release(device, record->data, record->bytes);
    device->used_bytes -= record->bytes;
    *record = device->allocations[--device->allocation_count];
    const void *none = NULL;
    memcpy(array, &none, sizeof none);
}

tela_status tela_device_zero(tela_device *device, void *data, size_t bytes, tela_error *error)
{
    return bytes > 0 ? device->ops->zero(device, data, bytes, error) : TELA_OK;
}

tela_status tela_device_send(tela_device *device, void *data, const void *host, size_t bytes,
                             tela_error *error)
{
    return bytes > 0 ? device->ops->send(device, data, host, bytes, error) : TELA_OK;
}

tela_status tela_device_fetch(tela_device *device, void *host, const void *data, size_t bytes,
                              tela_error *error)
{
    return bytes > 0 ? device->ops->copy(device, host, data, bytes, error) : TELA_OK;
}
