/* The cells that line generated airways, or lie around them. */
#ifndef TELA_LUNG_AIRWAYS_H
#define TELA_LUNG_AIRWAYS_H

#include "models/lung/anatomy.h"

/* Sets the grid from tissue.size, and the cells from the keys of `airways`. */
tela_status lung_airways_draw(const tela_config *config, const tela_device *device,
                              lung_anatomy *anatomy, tela_error *error);

#endif
