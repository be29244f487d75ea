/* Where the report cuts the lung, and how it colours the cuts. */
#ifndef TELA_LUNG_PICTURES_H
#define TELA_LUNG_PICTURES_H

#include "models/panels.h"

/* A close-up of the first lesion, and before it an overview if that shows much more. Airways in a
 * block are also seen through. */
int lung_slices(const tela_config *config, const tela_outline *outline, tela_slice *slices);

extern const tela_view lung_views[];

#endif
