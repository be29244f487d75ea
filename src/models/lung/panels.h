/* The lung model's part of report.html. */
#ifndef TELA_LUNG_PANELS_H
#define TELA_LUNG_PANELS_H

#include "models/panels.h"

extern const tela_panels lung_panels;

#endif
