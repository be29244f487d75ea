/* What device.c needs from the CPU and from CUDA. */
#ifndef TELA_DEVICE_BACKEND_H
#define TELA_DEVICE_BACKEND_H

#include "device/device.h"

typedef struct tela_memory_ops {
    /* *data is zeros, or NULL if there is no room. */
    tela_status (*allocate)(tela_device *device, void **data, size_t bytes, tela_error *error);
    void (*release)(tela_device *device, void *data, size_t bytes);
    tela_status (*zero)(tela_device *device, void *data, size_t bytes, tela_error *error);
    tela_status (*send)(tela_device *device, void *to, const void *host, size_t bytes,
                        tela_error *error);
    /* Between any two of the host and the device. Waits for the copy. */
    tela_status (*copy)(tela_device *device, void *to, const void *from, size_t bytes,
                        tela_error *error);
    void (*close)(tela_device *device);
} tela_memory_ops;

/* Each fills in `kind`, `name`, `ops` and, with the bytes that are free, `memory_limit`. */
tela_status tela_cpu_open(tela_device *device, const tela_options *options, tela_error *error);
tela_status tela_cuda_open(tela_device *device, tela_error *error);

/* The bytes that this process can still take without swapping or being killed. */
size_t tela_host_free_bytes(void);

void tela_host_processor_name(char *name, size_t size);

#endif
