/* Lesions that are far apart meet only through the blood, so a CPU steps each on its own for a
 * while. One lesion fits in its cache, where all together would stream from memory at every step.
 */
#ifndef TELA_LUNG_LESIONS_H
#define TELA_LUNG_LESIONS_H

#include "models/lung/tiling.h"

/* The most steps that lesions may take apart. */
enum { LUNG_EPOCH = 64 };

/* A cell of a coarse grid. Those that touch are joined into one tree, whose root speaks for them.
 */
typedef struct {
    int32_t parent, lesion, tiles;
} lung_district;

/* Start from {0}. */
typedef struct {
    int count;
    TELA_LIST(lung_district) districts;
    TELA_LIST(int32_t) by_slot; /* the lesion of each tile that is awake or holds a T cell */
    /* Those of the lesions that have not had their turn, and of those that have. */
    TELA_LIST(lung_awake_tile) awake[2];
    TELA_LIST(lung_t_cell) t_cells[2];
} lung_lesions;

/* For a world on the CPU, between steps. If that finds more than one, each must then be entered and
 * left in turn, and all joined again. */
tela_status lung_split_lesions(lung_lesions *lesions, const lung_tiling *tiling, tela_error *error);

/* That can be awake in a sheet by the end of the epoch. */
double lung_most_tiles_in_reach(const lung_lesions *lesions);

/* Makes the world's awake tiles and T cells those of one lesion. */
tela_status lung_enter_lesion(const lung_lesions *lesions, lung_tiling *tiling, int lesion,
                              tela_error *error);

tela_status lung_leave_lesion(lung_lesions *lesions, const lung_tiling *tiling, tela_error *error);

tela_status lung_join_lesions(const lung_lesions *lesions, lung_tiling *tiling, tela_error *error);

void lung_free_lesions(lung_lesions *lesions);

#endif
