/* Tissue and lesions from a segmented image. Pixels are looked up, never expanded into voxels. */
#ifndef TELA_LUNG_SCAN_H
#define TELA_LUNG_SCAN_H

#include "models/lung/anatomy.h"

/* Sets the grid and the cells from scan.file, and the foci of its lesions. */
tela_status lung_scan_load(const tela_config *config, const tela_device *device,
                           lung_anatomy *anatomy, tela_error *error);

#endif
