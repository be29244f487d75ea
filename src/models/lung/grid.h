/* The size of the grid. */
#ifndef TELA_LUNG_GRID_H
#define TELA_LUNG_GRID_H

#include "core/text.h"
#include "models/lung/anatomy.h"

/* In voxels, so that a voxel id has 60 bits. */
enum { LUNG_LONGEST_AXIS = 1 << 20 };

/* Sets the size from whole numbers of voxels, and gives every voxel a cell. A refusal blames `key`.
 */
tela_status lung_grid_set(const tela_config *config, const char *key, const double voxels[3],
                          lung_anatomy *anatomy, tela_error *error);

/* The same from tissue.size, or its default. */
tela_status lung_grid_set_as_given(const tela_config *config, lung_anatomy *anatomy,
                                   tela_error *error);

tela_label lung_size_label(const int size[3]); /* "300 x 200", "300 x 200 x 10" */

#endif
