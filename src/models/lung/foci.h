/* The schedule of foci. */
#ifndef TELA_LUNG_FOCI_H
#define TELA_LUNG_FOCI_H

#include "models/lung/anatomy.h"

/* In all. Their list alone takes 1 GB. */
enum { LUNG_MOST_FOCI = 1 << 26 };

/* Adds the scenario's own foci to any that a scan gave, moves each to a cell, and sorts them. */
tela_status lung_foci_place(const tela_config *config, const tela_device *device,
                            lung_anatomy *anatomy, tela_error *error);

#endif
