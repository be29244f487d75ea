/* The branching tubes, and which voxels are inside them. A lobe has millions, so only a box around
 * each branch is kept, and a tube is worked out again on the way down to it. */
#ifndef TELA_LUNG_AIRWAY_TREE_H
#define TELA_LUNG_AIRWAY_TREE_H

#include "core/status.h"
#include "models/lung/lobes.h"
#include "models/lung/tube.h"

typedef struct {
    tela_span box;       /* holds the tube and all that grows from it, near the grid */
    int32_t children[2]; /* 0 for none */
} lung_branch;

typedef struct {
    lung_tube_shape shapes[LUNG_MOST_GENERATIONS];
    int generations, unbranched, dimensions;
    lung_tube trunk;
    tela_span bounds;      /* the grid, and a voxel more all round */
    lung_branch *branches; /* the trunk's is the first */
    int32_t count, capacity;
} lung_airway_tree;

/* Grows the lobe's last `generations` in place, leaving out the branches that miss the grid. The
 * caller frees tree->branches, even after a failure. */
tela_status lung_tree_grow(lung_airway_tree *tree, const lung_lobe *lobe, int generations,
                           const int size[3], tela_error *error);

/* Sets the bit of each voxel of `span` that is inside a tube. `rows` has a word for each line along
 * x, y fastest, and the span is under 64 wide. Bits that are set already save work. Returns a
 * measure of that work. */
int64_t lung_tree_draw(const lung_airway_tree *tree, const tela_span *span, uint64_t *rows);

typedef enum {
    LUNG_OUTSIDE_TUBES,
    LUNG_NEAR_A_WALL,   /* or it cannot be told */
    LUNG_DEEP_IN_A_TUBE /* its neighbours are inside too */
} lung_tree_place;

lung_tree_place lung_tree_locate(const lung_airway_tree *tree, const tela_span *span);

#endif
