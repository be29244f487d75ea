/* The host's record of the lung's tiles: which are present and which awake (world.h). It changes a
 * few tiles a step, and lung_publish_tiles then brings the device up to date. A failure leaves the
 * device's state whole. */
#ifndef TELA_LUNG_TILING_H
#define TELA_LUNG_TILING_H

#include "core/list.h"
#include "models/lung/anatomy.h"
#include "models/lung/kernels.h"
#include "space/directory.h"
#include "space/partition.h"

/* The most steps that lesions, or ranks, may take apart. */
enum { LUNG_EPOCH = 64 };

/* What is this far from other ranks' boxes cannot reach a border tile in an epoch, or wake one. */
enum { LUNG_CLEARANCE = LUNG_EPOCH + 2 * TELA_WORD };

/* The awake tiles of one role. */
typedef struct {
    lung_awake_tile *at, *on_device;
    int64_t count, capacity;
    int32_t published;
} lung_roster;

typedef struct {
    tela_device *device;
    const lung_kernels *kernels;
    const lung_anatomy *anatomy;
    const tela_partition *partition;
    lung_world *world;
    size_t yield_bytes; /* of a berth */

    tela_directory directory; /* by the id of a tile's corner */
    TELA_LIST(lung_tile) tiles;
    lung_roster awake[LUNG_ROLES]; /* the world has the first */
    TELA_LIST(int32_t) spare_berths, changed;
    TELA_LIST(char *) chunks;
    TELA_LIST(lung_edit) edits;
    int32_t berth_count;
    int32_t published; /* slots that the device has */
    bool near_others;  /* some tile is present within LUNG_CLEARANCE of another rank's box */
    tela_span reached; /* besides the world's: before loading, or by T cells with no floor */
    lung_edit *device_edits;
} lung_tiling;

/* Of one that is present, and of one that is awake, on the device. */
double lung_slot_bytes(void);
double lung_tile_bytes(int dimensions);

/* The first six members must be set, and the rest zeros. */
tela_status lung_start_tiling(lung_tiling *tiling, tela_error *error);

/* Makes a voxel's tile present, and finds its site. */
tela_status lung_reach_voxel(lung_tiling *tiling, tela_point voxel, int64_t *site,
                             tela_error *error);

/* The directions of the tiles that a voxel's block lies in. */
uint32_t lung_directions_around(const lung_tiling *tiling, int64_t site);

/* Makes all of a tile's neighbours present, and wakes this rank's in `request.wake`. */
tela_status lung_grant(lung_tiling *tiling, lung_request request, tela_error *error);

/* Of any role. */
tela_status lung_wake(lung_tiling *tiling, int32_t slot, tela_error *error);

/* All of this rank's, and the guests around them. */
tela_status lung_wake_every_tile(lung_tiling *tiling, tela_error *error);

/* Puts to sleep the tiles that the last step found idle, and sorts the rest by place. */
tela_status lung_rest_tiles(lung_tiling *tiling, tela_error *error);

tela_status lung_publish_tiles(lung_tiling *tiling, tela_error *error);

/* A box round all that the infection has touched. */
tela_status lung_find_reached(const lung_tiling *tiling, tela_span *reached, tela_error *error);

/* The world with the awake tiles of one role. */
lung_world lung_world_of(const lung_tiling *tiling, int role);

/* Also frees what the device has of the tiles. Accepts zeros. */
void lung_free_tiling(lung_tiling *tiling);

#endif
