/* The host's record of the lung's tiles: which are present and which awake (world.h). It changes a
 * few tiles a step, and lung_publish_tiles then brings the device up to date. A failure leaves the
 * device's state whole. */
#ifndef TELA_LUNG_TILING_H
#define TELA_LUNG_TILING_H

#include "core/list.h"
#include "models/lung/anatomy.h"
#include "models/lung/kernels.h"
#include "space/directory.h"

typedef struct {
    tela_device *device;
    const lung_kernels *kernels;
    const lung_anatomy *anatomy;
    lung_world *world;

    tela_directory directory; /* by the id of a tile's corner */
    TELA_LIST(lung_tile) tiles;
    TELA_LIST(lung_awake_tile) awake;
    TELA_LIST(int32_t) spare_berths, changed;
    TELA_LIST(char *) chunks;
    TELA_LIST(lung_edit) edits;
    int32_t berth_count;
    int32_t published;       /* slots that the device has */
    int32_t awake_published; /* and entries of `awake` */
    tela_span reached;       /* the voxels that have ever been awake */
    lung_edit *device_edits;
} lung_tiling;

/* Of one that is awake, on the device. */
double lung_tile_bytes(int dimensions);

/* The first four members must be set, and the rest zeros. */
tela_status lung_start_tiling(lung_tiling *tiling, tela_error *error);

/* Makes a voxel's tile present, and finds its site. */
tela_status lung_reach_voxel(lung_tiling *tiling, tela_point voxel, int64_t *site,
                             tela_error *error);

/* The directions of the tiles that a voxel's block lies in. */
uint32_t lung_directions_around(const lung_tiling *tiling, int64_t site);

/* Makes all of a tile's neighbours present, and wakes those in `request.wake`. */
tela_status lung_grant(lung_tiling *tiling, lung_request request, tela_error *error);

tela_status lung_wake_every_tile(lung_tiling *tiling, tela_error *error);

/* Puts to sleep the tiles that the last step found idle, and sorts the rest by place. */
tela_status lung_rest_tiles(lung_tiling *tiling, tela_error *error);

tela_status lung_publish_tiles(lung_tiling *tiling, tela_error *error);

void lung_free_tiling(lung_tiling *tiling);

#endif
