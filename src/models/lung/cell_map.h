/* What a lung model, airways and a scan each answer: which voxels of the grid have a cell. */
#ifndef TELA_LUNG_CELL_MAP_H
#define TELA_LUNG_CELL_MAP_H

#include "models/lung/anatomy.h"

/* The first member of each kind's own struct. Every point and span given to it is in the grid. */
typedef struct lung_cell_map {
    uint32_t (*along)(const struct lung_cell_map *map, tela_point start, int count);
    /* False only if the span has no cell. It may be true of an empty one that is near cells. */
    bool (*may_have_cells)(const struct lung_cell_map *map, const tela_span *span);
    void (*destroy)(struct lung_cell_map *map);
} lung_cell_map;

static inline int64_t lung_voxel_id(const int size[3], tela_point voxel)
{
    return voxel.x + size[0] * (voxel.y + (int64_t)size[1] * voxel.z);
}

/* Bits `from` up to, but not including, `to`, as far as they are among the 32. */
static inline uint32_t lung_bits_between(int from, int to)
{
    const uint64_t one = 1;
    return (uint32_t)(((one << tela_clamp(to, 0, 32)) - 1) & -(one << tela_clamp(from, 0, 32)));
}

/* The cell nearest to a voxel of the grid, and of equals the lowest id. There must be a cell. */
tela_point lung_nearest_cell(const lung_anatomy *anatomy, tela_point voxel);

#endif
