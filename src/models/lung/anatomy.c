#include "models/lung/anatomy.h"

#include <stdlib.h>

#include "models/lung/airways.h"
#include "models/lung/cell_files.h"
#include "models/lung/cell_map.h"
#include "models/lung/foci.h"
#include "models/lung/grid.h"
#include "models/lung/scan.h"

static tela_status lay_cells(const tela_config *config, const tela_device *device,
                             lung_anatomy *anatomy, tela_error *error)
{
    const lung_params *params = config->params;
    const bool model = params->tissue.lung_model, scan = params->scan.file;
    const bool airways = params->airways.generations > 0;
    if (model + airways + scan > 1)
        return tela_config_fail(config, scan ? "scan.file" : "airways.generations", error,
                                "%s and %s both say where the cells are; keep one",
                                model ? "tissue.lung_model" : "airways", scan ? "scan" : "airways");
    if (model) return lung_cell_files_load(config, device, anatomy, error);
    if (airways) return lung_airways_draw(config, device, anatomy, error);
    if (scan) return lung_scan_load(config, device, anatomy, error);
    return lung_grid_set_as_given(config, anatomy, error);
}

tela_status lung_anatomy_create(const tela_config *config, const tela_device *device,
                                lung_anatomy *anatomy, tela_error *error)
{
    *anatomy = (lung_anatomy){0};
    TELA_TRY(lay_cells(config, device, anatomy, error));
    return lung_foci_place(config, device, anatomy, error);
}

void lung_anatomy_free(lung_anatomy *anatomy)
{
    if (anatomy->map) anatomy->map->destroy(anatomy->map);
    free(anatomy->foci);
    *anatomy = (lung_anatomy){0};
}
