#include "models/lung/anatomy.h"

#include <stdlib.h>

#include "models/lung/cell_map.h"
#include "models/lung/foci.h"
#include "models/lung/grid.h"

tela_status lung_anatomy_create(const tela_config *config, const tela_device *device,
                                lung_anatomy *anatomy, tela_error *error)
{
    *anatomy = (lung_anatomy){0};
    TELA_TRY(lung_grid_set_as_given(config, anatomy, error));
    return lung_foci_place(config, device, anatomy, error);
}

void lung_anatomy_free(lung_anatomy *anatomy)
{
    if (anatomy->map) anatomy->map->destroy(anatomy->map);
    free(anatomy->foci);
    *anatomy = (lung_anatomy){0};
}
