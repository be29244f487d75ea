/* Cells given one by one, by their voxel ids. */
#ifndef TELA_LUNG_CELL_LIST_H
#define TELA_LUNG_CELL_LIST_H

#include "models/lung/cell_map.h"

/* The 32 voxels whose ids start at 32 times `index`. */
typedef struct {
    int64_t index;
    uint32_t bits;
} lung_cell_word;

typedef struct {
    lung_cell_map map;
    int size[3];
    lung_cell_word *words;
    size_t count, capacity;
} lung_cell_list;

/* An empty list, or NULL. Its map destroys it. */
lung_cell_list *lung_cell_list_create(void);

/* Ids may come in any order, and more than once. */
tela_status lung_cell_list_add(lung_cell_list *list, int64_t id, tela_error *error);

/* Readies the map for a grid of this size, and returns the number of cells. */
int64_t lung_cell_list_finish(lung_cell_list *list, const int size[3]);

#endif
