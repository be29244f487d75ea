/* A rank's spheres, as snapshots, pictures and reports get at them. */
#ifndef TELA_SPACE_CROWD_H
#define TELA_SPACE_CROWD_H

#include "device/device.h"
#include "formats/records.h"
#include "space/sights.h"

/* It lasts until the state changes. */
typedef struct {
    tela_device *device;
    int64_t count;
    /* Fills in sights on the device, of the spheres from `first` on. A guest's is all zeros. */
    tela_status (*sight)(void *context, int64_t first, tela_sights sights, tela_error *error);
    void *context;
} tela_crowd;

/* The spheres whose centres are in a box of the frame. Of those, one in `stride` cubed is taken, by
 * its id, so that it is taken at every time and on any rank. */
typedef struct {
    uint32_t fields;
    tela_box box;
    int64_t stride;
} tela_choice;

/* Puts their sights into table 0 of a sink, a few megabytes at a time. */
tela_status tela_crowd_pour(const tela_crowd *crowd, const tela_frame *frame, tela_choice choice,
                            tela_sink sink, tela_error *error);

/* Puts sights in the host's memory in the order of their ids. It needs no more memory. */
void tela_sort_sights(const tela_device *device, const tela_sights *sights);

#endif
