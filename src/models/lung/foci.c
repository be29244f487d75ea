#include "models/lung/foci.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/random.h"
#include "models/lung/cell_map.h"
#include "models/lung/grid.h"

enum { DRAW_FOCUS = 200 };

static void add_focus(lung_anatomy *anatomy, const int at[3], int32_t step)
{
    const tela_point cell = lung_nearest_cell(anatomy, (tela_point){at[0], at[1], at[2]});
    anatomy->foci[anatomy->focus_count++] = (lung_focus){cell, step};
}

static tela_status place_uniformly(const tela_config *config, lung_anatomy *anatomy, int64_t count,
                                   tela_error *error)
{
    const int *size = anatomy->size;
    int64_t splits[3] = {1, 1, 1};
    while (splits[0] * splits[1] * splits[2] < count) {
        int widest = 0;
        for (int axis = 1; axis < 3; axis++)
            if (size[axis] * splits[widest] > size[widest] * splits[axis]) widest = axis;
        splits[widest]++;
    }
    int pitch[3] = {0, 0, 0};
    int64_t places[3] = {1, 1, 1};
    for (int axis = 0; axis < (size[2] > 1 ? 3 : 2); axis++) {
        pitch[axis] = (int)(size[axis] / (splits[axis] + 1));
        places[axis] = pitch[axis] > 0 ? (size[axis] - 2) / pitch[axis] : 0;
    }
    if (places[0] * places[1] * places[2] < count)
        return tela_config_fail(config, "infection.foci", error,
                                "a grid of %s voxels has no room for %lld evenly spaced foc%s; ask "
                                "for fewer, make the tissue larger, or give infection.sites",
                                lung_size_label(size).text, (long long)count,
                                count == 1 ? "us" : "i");
    for (int64_t n = 0; n < count; n++) {
        const int at[3] = {pitch[0] * (int)(n / places[2] / places[1] + 1),
                           pitch[1] * (int)(n / places[2] % places[1] + 1),
                           pitch[2] * (int)(n % places[2] + 1)};
        add_focus(anatomy, at, 0);
    }
    return TELA_OK;
}

static void place_at_random(const tela_config *config, lung_anatomy *anatomy, int64_t count)
{
    const tela_rng rng = {(uint64_t)config->seed, 0};
    for (int64_t n = 0; n < count; n++) {
        const tela_draw draw = tela_random(rng, (uint64_t)n, DRAW_FOCUS);
        int at[3];
        for (int axis = 0; axis < 3; axis++) {
            const int low = anatomy->size[axis] / 10, high = 9 * anatomy->size[axis] / 10;
            at[axis] = low + (int)((uint64_t)draw.word[axis] * (uint64_t)(high - low) >> 32);
        }
        add_focus(anatomy, at, 0);
    }
}

static tela_status place_site(const tela_config *config, const tela_device *device,
                              lung_anatomy *anatomy, int index, tela_error *error)
{
    const lung_params *params = config->params;
    const lung_site_params *site = (const lung_site_params *)params->infection.sites.items + index;
    int at[3] = {0, 0, 0};
    for (int axis = 0; axis < 3 && axis < site->position.count; axis++) {
        /* Units leave rounding errors, and a position on a voxel's face belongs past it. */
        const double voxel = floor(site->position.at[axis] / LUNG_VOXEL_UM + 1e-6);
        if (voxel < 0 || voxel >= anatomy->size[axis]) {
            char key[64];
            (void)snprintf(key, sizeof key, "infection.sites.%d.position", index);
            return tela_config_fail(config, key, error,
                                    "the focus is outside the grid of %s voxels: its %c is %g um "
                                    "(voxel %.0f), and must be under %g um",
                                    lung_size_label(anatomy->size).text, "xyz"[axis],
                                    site -> position.at[axis], voxel,
                                    anatomy->size[axis] * LUNG_VOXEL_UM);
        }
        at[axis] = (int)voxel;
    }
    const double step = round(site->at);
    if (device && step > 0 && step >= round(config->duration / 60))
        tela_warn(device, "infection.sites.%d comes at %.0f min, when the run is over", index,
                  step);
    add_focus(anatomy, at, (int32_t)fmin(step, INT32_MAX));
    return TELA_OK;
}

static int compare_foci(const void *first, const void *second)
{
    const lung_focus *a = first, *b = second;
    if (a->step != b->step) return a->step < b->step ? -1 : 1;
    if (a->voxel.z != b->voxel.z) return a->voxel.z - b->voxel.z;
    return a->voxel.y != b->voxel.y ? a->voxel.y - b->voxel.y : a->voxel.x - b->voxel.x;
}

tela_status lung_foci_place(const tela_config *config, const tela_device *device,
                            lung_anatomy *anatomy, tela_error *error)
{
    const lung_params *params = config->params;
    const lung_infection_params *infection = &params->infection;
    const bool others = infection->sites.count > 0 || params->scan.file;
    const double asked = infection->foci.word < 0 ? infection->foci.value : !others;
    const double total = asked + infection->sites.count + (double)anatomy->focus_count;
    if (total > LUNG_MOST_FOCI)
        return tela_config_fail(config, "infection.foci", error,
                                "there are %.15g foci, and the most is %d", total, LUNG_MOST_FOCI);
    lung_focus *foci = realloc(anatomy->foci, ((size_t)total + 1) * sizeof *foci);
    if (!foci) return tela_out_of_memory(error, "the foci");
    anatomy->foci = foci;

    if (infection->placement == PLACEMENT_RANDOM)
        place_at_random(config, anatomy, (int64_t)asked);
    else
        TELA_TRY(place_uniformly(config, anatomy, (int64_t)asked, error));
    for (int site = 0; site < infection->sites.count; site++)
        TELA_TRY(place_site(config, device, anatomy, site, error));
    qsort(foci, (size_t)anatomy->focus_count, sizeof *foci, compare_foci);
    return TELA_OK;
}
