/* The wound model's part of report.html. */
#ifndef TELA_WOUND_PANELS_H
#define TELA_WOUND_PANELS_H

#include "models/panels.h"

extern const tela_panels wound_panels;

#endif
