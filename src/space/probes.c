#include "space/probes.h"

#include <stdlib.h>
#include <string.h>

tela_status tela_probes_create(tela_device *device, int count, tela_probes *probes,
                               tela_error *error)
{
    if (count == 0) return TELA_OK;
    const char *label = "the probes";
    *probes = (tela_probes){count, .bits = calloc((size_t)count, sizeof *probes->bits)};
    if (!probes->bits) return tela_out_of_memory(error, label);
    return tela_device_reserve(device, &probes->on_device, (size_t)count * sizeof(double), label,
                               error);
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
