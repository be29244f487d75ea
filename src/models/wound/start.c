/* The wound model at time zero. */
#include <stdlib.h>

#include "models/wound/state.h"

static bool in_zone(const void *context, tela_point patch)
{
    const wound_anatomy *anatomy = context;
    return tela_region_holds(&anatomy->zone, patch) &&
           wound_patch_kind(anatomy, patch.x, patch.y) == TISSUE;
}

static tela_status start_chemicals(wound_state *wound, tela_error *error)
{
    const tela_diffusion_layout layout = wound_diffusion_layout(wound->config, &wound->anatomy);
    TELA_TRY(tela_diffusion_create(wound->device, wound->partition, &layout, 0, &wound->diffusion,
                                   error));
    return tela_diffusion_watch(wound->diffusion, wound->anatomy.zone.span, in_zone,
                                &wound->anatomy, error);
}

static tela_status place_cells(wound_state *wound, tela_error *error)
{
    const double *agents = wound->anatomy.agents;
    const double listed = agents[NEUTROPHIL] + agents[MACROPHAGE] +
                          (wound->world.keeps_plain ? 0 : agents[FIBROBLAST]);
    TELA_TRY(wound_reserve_cells(wound, tela_ample(listed), error));
    wound_seeding seeding = {.world = wound->world};
    memcpy(seeding.up_to, wound->anatomy.up_to, sizeof seeding.up_to);
    TELA_TRY(
        wound->kernels->seed(wound->device, &seeding, wound_word_count(&wound->world.plan), error));
    TELA_TRY(wound_fetch_tally(wound, error));
    wound->plain = wound->tally.plain_placed;
    return TELA_OK;
}

tela_status wound_create(const tela_context *context, void **state, tela_error *error)
{
    const tela_config *config = context->config;
    tela_device *device = context->device;
    wound_state *wound = *state = calloc(1, sizeof *wound);
    if (!wound) return tela_out_of_memory(error, "the wound model");
    const wound_params *params = config->params;
    wound->config = config;
    wound->device = device;
    wound->partition = context->partition;
    wound->series = context->series;
    wound->kernels = TELA_PICK_KERNELS(device, wound_kernels);
    wound->anatomy = wound_anatomy_of(params);

    wound_world *world = &wound->world;
    world->rng.seed = (uint64_t)config->seed;
    world->plan = wound->anatomy.plan;
    world->tiles = tela_tiles_over(world->plan.size, world->plan.dimensions);
    world->keeps_plain = wound_keeps_plain(config, &wound->anatomy);
    return wound_start_series(wound, error);
}

tela_status wound_start(void *state, tela_error *error)
{
    wound_state *wound = state;
    const wound_params *params = wound->config->params;
    TELA_TRY(wound_reserve_world(wound, error));
    TELA_TRY(start_chemicals(wound, error));
    TELA_TRY(wound_set_params(wound, params, error));
    TELA_TRY(place_cells(wound, error));
    TELA_TRY(wound_cut_region(wound, &wound->anatomy.zone, params->wound.severity, true, error));
    return wound_add_row(wound, error);
}

void wound_destroy(void *state)
{
    wound_state *wound = state;
    if (!wound) return;
    tela_diffusion_destroy(wound->diffusion);
    tela_series_free(&wound->history);
    free(wound->probe_readings);
    free(wound);
}
