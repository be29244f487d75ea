/* The probes' readings, on their way from a device's loops to a row of the series. */
#ifndef TELA_SPACE_PROBES_H
#define TELA_SPACE_PROBES_H

#include "device/device.h"

/* Start from {0}. */
typedef struct {
    int count;         /* of readings */
    double *on_device; /* for a loop to fill, with 0 where another rank has the probe */
    int64_t *bits;
} tela_probes;

tela_status tela_probes_create(tela_device *device, int count, tela_probes *probes,
                               tela_error *error);

/* Gives every rank all the readings. With any, that is one round. */
tela_status tela_probes_collect(tela_device *device, const tela_probes *probes, double *readings,
                                tela_error *error);

void tela_probes_free(tela_probes *probes);

#endif
