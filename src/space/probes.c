#include "space/probes.h"

#include <stdlib.h>
#include <string.h>

static const char *const label = "the probes";

tela_status tela_probes_create(tela_device *device, int count, tela_probes *probes,
                               tela_error *error)
{
    if (count == 0) return TELA_OK;
    *probes = (tela_probes){count, .bits = calloc((size_t)count, sizeof *probes->bits)};
    if (!probes->bits) return tela_out_of_memory(error, label);
    return tela_device_reserve(device, &probes->on_device, (size_t)count * sizeof(double), label,
                               error);
}

tela_status tela_probes_place(tela_device *device, const tela_config *config, double spacing,
                              const int size[3], int dimensions, tela_point **on_device,
                              tela_error *error)
{
    const int count = config->probes.count;
    if (count == 0) return TELA_OK;
    tela_point *points = calloc((size_t)count, sizeof *points);
    if (!points) return tela_out_of_memory(error, label);
    for (int probe = 0; probe < count; probe++)
        (void)tela_probe_point(config, probe, spacing, size, dimensions, &points[probe]);
    const tela_status status = tela_device_store(device, (void *)on_device, points,
                                                 (size_t)count * sizeof *points, label, error);
    free(points);
    return status;
}

/* One rank has each reading and the rest have zeros, so summing their bits copies it. */
tela_status tela_probes_collect(tela_device *device, const tela_probes *probes, double *readings,
                                tela_error *error)
{
    if (probes->count == 0) return TELA_OK;
    const size_t bytes = (size_t)probes->count * sizeof *readings;
    TELA_TRY(tela_device_fetch(device, probes->bits, probes->on_device, bytes, error));
    TELA_TRY(tela_comm_sum(device->comm, probes->bits, probes->count, error));
    memcpy(readings, probes->bits, bytes);
    return TELA_OK;
}

void tela_probes_free(tela_probes *probes)
{
    free(probes->bits);
}
