/* The lung model at time zero. */
#include <stdlib.h>

#include "models/lung/state.h"

tela_status lung_create(const tela_context *context, void **state, tela_error *error)
{
    const tela_config *config = context->config;
    tela_device *device = context->device;
    lung_state *lung = *state = calloc(1, sizeof *lung);
    if (!lung) return tela_out_of_memory(error, "the lung model");
    lung->config = config;
    lung->params = config->params;
    lung->device = device;
    lung->partition = context->partition;
    lung->series = context->series;
    lung->kernels = TELA_PICK_KERNELS(device, lung_kernels);
    TELA_TRY(lung_anatomy_create(config, NULL, &lung->anatomy, error));
    lung->cells[HEALTHY] = lung->anatomy.cell_count;

    lung_world *world = &lung->world;
    world->rng.seed = (uint64_t)config->seed;
    world->dimensions = lung->anatomy.dimensions;
    memcpy(world->size, lung->anatomy.size, sizeof world->size);
    return tela_device_reserve(device, &world->tally, sizeof(lung_tally), "the counts", error);
}

tela_status lung_start(void *state, tela_error *error)
{
    lung_state *lung = state;
    lung->tiling = (lung_tiling){lung->device, lung->kernels, &lung->anatomy, &lung->world};
    TELA_TRY(lung_start_tiling(&lung->tiling, error));
    return lung_start_series(lung, error);
}

void lung_destroy(void *state)
{
    lung_state *lung = state;
    if (!lung) return;
    lung_free_tiling(&lung->tiling);
    lung_free_lesions(&lung->lesions);
    lung_anatomy_free(&lung->anatomy);
    free(lung->requests.at);
    free(lung->infections.at);
    free(lung->sites.at);
    free(lung->probe_readings);
    free(lung);
}
