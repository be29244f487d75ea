/* A lung model: SIMCoV's folder of cell lists. */
#ifndef TELA_LUNG_CELL_FILES_H
#define TELA_LUNG_CELL_FILES_H

#include "models/lung/anatomy.h"

/* Sets the grid and the cells from tissue.lung_model. */
tela_status lung_cell_files_load(const tela_config *config, const tela_device *device,
                                 lung_anatomy *anatomy, tela_error *error);

#endif
