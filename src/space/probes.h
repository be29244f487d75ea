/* The probes' readings, on their way from a device's loops to a row of the series. */
#ifndef TELA_SPACE_PROBES_H
#define TELA_SPACE_PROBES_H

#include "device/device.h"
#include "space/shape.h"

/* Start from {0}. */
typedef struct {
    int count;         /* of readings */
    double *on_device; /* for a loop to fill, with 0 where another rank has the probe */
    int64_t *bits;
} tela_probes;

tela_status tela_probes_create(tela_device *device, int count, tela_probes *probes,
                               tela_error *error);

/* Puts the point of each of a scenario's probes on the device. The lattice is as for
 * tela_probe_point, which has accepted them all. */
tela_status tela_probes_place(tela_device *device, const tela_config *config, double spacing,
                              const int size[3], int dimensions, tela_point **on_device,
                              tela_error *error);

/* Gives every rank all the readings. With any, that is one round. */
tela_status tela_probes_collect(tela_device *device, const tela_probes *probes, double *readings,
                                tela_error *error);

void tela_probes_free(tela_probes *probes);

#endif
