/* The lung model at time zero, and where its work lies. */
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

    lung_world *world = &lung->world;
    world->rng.seed = (uint64_t)config->seed;
    world->dimensions = lung->anatomy.dimensions;
    memcpy(world->size, lung->anatomy.size, sizeof world->size);
    world->looks_ahead = device->kind == TELA_DEVICE_CUDA && device->comm->ranks == 1 &&
                         lung_can_look_ahead(config, &lung->anatomy);
    /* One for each step of a lead. On ranks, the second is for guests. */
    TELA_TRY(tela_device_reserve(device, &world->tally, LUNG_LEAD * sizeof(lung_tally),
                                 "the counts", error));
    TELA_TRY(lung_name_columns(config, lung->series, error));
    return tela_probes_create(device, config->probes.count * FIELDS, &lung->probes, error);
}

tela_status lung_start_afresh(lung_state *lung, tela_error *error)
{
    lung_free_tiling(&lung->tiling);
    lung->tiling = (lung_tiling){lung->device,    lung->kernels, &lung->anatomy,
                                 lung->partition, &lung->world,  lung_yield_bytes(lung->params)};
    lung->has_looked_ahead = false;
    lung->living = lung->world.t_cell_count = 0;
    lung->requests.count = lung->infections.count = lung->sites.count = 0;
    TELA_TRY(lung_start_tiling(&lung->tiling, error));
    TELA_TRY(lung_start_additions(lung, error));
    return lung_place_probes(lung, error);
}

tela_status lung_start(void *state, tela_error *error)
{
    lung_state *lung = state;
    TELA_TRY(lung_start_afresh(lung, error));
    TELA_TRY(lung_gather_foci(lung, error));
    int64_t foci = 0;
    for (int64_t i = 0; i < lung->sites.count; i++)
        foci += lung->tiling.tiles.at[lung->sites.at[i] / LUNG_VOXELS].role != LUNG_GUEST;
    TELA_TRY(lung_inoculate_foci(lung, error));
    TELA_TRY(tela_comm_sum(lung->device->comm, &foci, 1, error));
    TELA_TRY(lung_open_accounts(lung, &(lung_tally){0}, error));
    TELA_TRY(lung_add_row(lung, 0, 0, error));
    lung->series->values[COLUMN_VIRIONS] = (double)foci * lung->params->infection.virions;
    return TELA_OK;
}

/* Each focus will grow a lesion. A sample of very many places them as well. */
static tela_status weigh_foci(const lung_state *lung, tela_loads *loads, tela_error *error)
{
    const lung_anatomy *anatomy = &lung->anatomy;
    const tela_span own = tela_own_box(lung->partition);
    for (int64_t i = 0; i < anatomy->focus_count; i += 1 + (anatomy->focus_count >> 20)) {
        const tela_load load = {anatomy->foci[i].voxel, 1};
        if (tela_span_holds(&own, load.at)) TELA_TRY(TELA_APPEND(loads, load, "the foci", error));
    }
    return TELA_OK;
}

/* The unit is an awake tile. T cells cost a quarter as much in all, and are where the tiles are. */
tela_status lung_weigh(void *state, tela_loads *loads, tela_error *error)
{
    const lung_state *lung = state;
    const lung_tiling *tiling = &lung->tiling;
    if (!tiling->world)
        return lung->params->chemokine.floor > 0 ? weigh_foci(lung, loads, error) : TELA_OK;
    for (int role = 0; role < LUNG_GUEST; role++)
        for (int64_t i = 0; i < tiling->awake[role].count; i++) {
            const tela_load load = {tiling->tiles.at[tiling->awake[role].at[i].slot].corner, 1};
            TELA_TRY(TELA_APPEND(loads, load, "the tiles", error));
        }
    return TELA_OK;
}

void lung_destroy(void *state)
{
    lung_state *lung = state;
    if (!lung) return;
    lung_free_tiling(&lung->tiling);
    tela_signals_destroy(lung->signals);
    lung_free_lesions(&lung->lesions);
    lung_anatomy_free(&lung->anatomy);
    tela_probes_free(&lung->probes);
    free(lung->requests.at);
    free(lung->infections.at);
    free(lung->sites.at);
    free(lung->strips.at);
    free(lung->coming.at);
    free(lung->admitted.at);
    free(lung);
}
