#include "models/lung/grid.h"

#include <stdio.h>

static void voxels_of(const tela_vector *lengths, double voxels[3])
{
    for (int axis = 0; axis < 3; axis++)
        voxels[axis] = axis < lengths->count ? round(lengths->at[axis] / LUNG_VOXEL_UM) : 1;
}

tela_status lung_grid_set(const tela_config *config, const char *key, const double voxels[3],
                          lung_anatomy *anatomy, tela_error *error)
{
    for (int axis = 0; axis < 3; axis++) {
        if (!(voxels[axis] >= 1))
            return tela_config_fail(config, key, error,
                                    "the tissue is under half a voxel of %g um along %c; check the "
                                    "units",
                                    LUNG_VOXEL_UM, "xyz"[axis]);
        if (voxels[axis] > LUNG_LONGEST_AXIS)
            return tela_config_fail(config, key, error,
                                    "the tissue is %.15g voxels of %g um along %c, and the most is "
                                    "%d; check the units",
                                    voxels[axis], LUNG_VOXEL_UM, "xyz"[axis], LUNG_LONGEST_AXIS);
        anatomy->size[axis] = (int)voxels[axis];
    }
    const int *size = anatomy->size;
    anatomy->dimensions = size[2] > 1 ? 3 : 2;
    anatomy->cell_count = (int64_t)size[0] * size[1] * size[2];

    const lung_params *params = config->params;
    double lung[3];
    voxels_of(&params->tissue.lung_size, lung);
    anatomy->lung_voxels = lung[0] * lung[1] * lung[2];
    if (!((double)anatomy->cell_count <= anatomy->lung_voxels))
        return tela_config_fail(config, key, error,
                                "the tissue's %s voxels are more than the whole lung's %.15g x "
                                "%.15g x %.15g; make it smaller, or tissue.lung_size larger",
                                lung_size_label(size).text, lung[0], lung[1], lung[2]);
    return TELA_OK;
}

tela_status lung_grid_set_as_given(const tela_config *config, lung_anatomy *anatomy,
                                   tela_error *error)
{
    static const tela_vector usual = {{5000, 5000}, 2};
    const lung_params *params = config->params;
    double voxels[3];
    voxels_of(params->tissue.size.count > 0 ? &params->tissue.size : &usual, voxels);
    return lung_grid_set(config, "tissue.size", voxels, anatomy, error);
}

tela_label lung_size_label(const int size[3])
{
    tela_label label;
    if (size[2] > 1)
        (void)snprintf(label.text, sizeof label.text, "%d x %d x %d", size[0], size[1], size[2]);
    else
        (void)snprintf(label.text, sizeof label.text, "%d x %d", size[0], size[1]);
    return label;
}
