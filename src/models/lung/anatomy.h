/* Which voxels have a cell, and where the infection starts. It lives on the host, and takes no
 * memory or time in proportion to the grid. */
#ifndef TELA_LUNG_ANATOMY_H
#define TELA_LUNG_ANATOMY_H

#include "device/device.h"
#include "models/lung/params.h"
#include "scenario/config.h"
#include "space/span.h"

typedef struct {
    tela_point voxel;
    int32_t step;
} lung_focus;

typedef struct {
    int size[3], dimensions; /* a grid one voxel thick is a sheet */
    double lung_voxels;      /* of the whole lung */
    int64_t cell_count;
    lung_focus *foci; /* all that are scheduled, each on a cell; by step, and then by voxel id */
    int64_t focus_count;
    struct lung_cell_map *map; /* NULL if every voxel has a cell */
} lung_anatomy;

/* Reads the scenario's files, and refuses a world that cannot be. `device` is for warnings, and may
 * be NULL for none. *anatomy is for lung_anatomy_free even after a failure. */
tela_status lung_anatomy_create(const tela_config *config, const tela_device *device,
                                lung_anatomy *anatomy, tela_error *error);

/* Bit n says whether the voxel n past `start` along x has a cell, for n below `count`, which is 1
 * to 32. Nothing beyond the grid has one. Threads may call it together. */
uint32_t lung_cells_along(const lung_anatomy *anatomy, tela_point start, int count);

void lung_anatomy_free(lung_anatomy *anatomy);

#endif
