/* A step of the wound model as its list of phases, the same for every device; and its events. */
#include "models/wound/state.h"
#include "space/buckets.h"

_Static_assert(sizeof(wound_cell) == TELA_RECORD_BYTES, "cells are sorted as records");

/* Every cell senses, secretes, works and bids; capillaries recruit; the bids are settled. */
static tela_status move_cells(wound_state *wound, tela_error *error)
{
    const tela_device *device = wound->device;
    const wound_world *world = &wound->world;
    const double daughters = (double)wound->tally.cells.count[CELLS_ACTIVE + FIBROBLAST];
    const double recruits = fmin(world->rules.most_recruitment, 1) * wound->capillary_patches;
    TELA_TRY(
        wound_reserve_cells(wound, world->cell_count + daughters + tela_ample(recruits), error));

    const int halo =
        tela_max(wound_longest_move(&world->rules), tela_max(tela_diffusion_halo(wound->diffusion),
                                                             tela_signals_halo(wound->signals)));
    const wound_auction auction = {world,
                                   &wound->tally,
                                   tela_blocks_over(&world->tiles, halo),
                                   wound->runs,
                                   wound->tally.patches.count[PATCHES_CLOTTED] > 0,
                                   .inner = true};
    TELA_TRY(wound_send_bids(wound, auction, error));
    TELA_TRY(wound->kernels->bid(device, &auction, error));
    TELA_TRY(wound_admit_guests(wound, error));
    TELA_TRY(wound_fetch_tally(wound, error));
    TELA_TRY(wound_reserve_contest(wound, error));
    TELA_TRY(wound->kernels->settle(device, &auction, error));
    return wound_drop_leavers(wound, error);
}

/* Once the patches have been counted: makes `cells` from `moved` and from the plain cells that now
 * stand on damage, and counts them. */
static tela_status relist_cells(wound_state *wound, tela_error *error)
{
    wound_world *world = &wound->world;
    TELA_TRY(wound_fetch_tally(wound, error));
    const int64_t roused = wound->tally.patches.count[PLAIN_ON_DAMAGE];
    const int64_t count = world->cell_count + wound->tally.added + roused;
    TELA_TRY(wound_reserve_cells(wound, (double)count, error));
    if (roused > 0)
        TELA_TRY(wound->kernels->enlist(wound->device, world, wound_row_count(world, &wound->tally),
                                        error));
    if (world->rules.breeds > FIRST_ADDED)
        TELA_TRY(wound->kernels->count_breeds(wound->device, world, count, error));
    TELA_TRY(wound->kernels->count_cells(wound->device, world, count, error));
    const tela_sorting sorting = {world->moved,   world->cells,  world->keys,
                                  (int32_t)count, world->strips, tela_strip_count(&world->tiles)};
    return tela_sort_into_buckets(wound->device, &sorting, &wound->sort_scratch, error);
}

static tela_status survey_tiles(wound_state *wound, tela_error *error)
{
    wound_world *world = &wound->world;
    world->chemicals = *tela_diffusion_chemicals(wound->diffusion);
    TELA_TRY(tela_device_zero(wound->device, &world->tally->awake, sizeof(tela_bounds), error));
    const wound_kernels *kernels = wound->kernels;
    const int team = wound->device->kind == TELA_DEVICE_CUDA ? WOUND_SURVEYORS : 1;
    return (world->rules.ruled_recruits ? kernels->survey_by_rule : kernels->survey)(
        wound->device, world, team * (int64_t)tela_tile_count(&world->tiles), error);
}

/* After relist_cells. */
static tela_status take_stock(wound_state *wound, tela_error *error)
{
    TELA_TRY(survey_tiles(wound, error));
    TELA_TRY(wound_fetch_tally(wound, error));
    const int64_t *cells = wound->tally.cells.count;
    wound->world.cell_count = (int32_t)(cells[NEUTROPHIL] + cells[MACROPHAGE] + cells[FIBROBLAST]);
    wound->plain += cells[CELLS_UNLISTED] - wound->tally.patches.count[PLAIN_ON_DAMAGE] -
                    wound->tally.plain_gone;
    return wound_clear_tally(wound, error);
}

static tela_status step(wound_state *wound, tela_error *error)
{
    wound_world *world = &wound->world;
    const tela_span active = tela_bounds_span(&wound->tally.cells.secreting);
    const tela_span sources =
        tela_span_hull(active, tela_bounds_span(&wound->tally.patches.secreting));
    world->rules.impact = wound_impact_at(wound->params, wound->steps);

    TELA_TRY(tela_signals_open(wound->signals, wound->steps, error));
    TELA_TRY(move_cells(wound, error));
    TELA_TRY(wound->kernels->step_rows(wound->device, world, wound_row_count(world, &wound->tally),
                                       error));
    TELA_TRY(relist_cells(wound, error));
    TELA_TRY(tela_diffusion_step(wound->diffusion, sources, error));
    TELA_TRY(tela_signals_close(wound->signals, active, error));
    world->rng.step = (uint32_t)++wound->steps; /* the survey is for the next */
    TELA_TRY(take_stock(wound, error));
    wound_count_step(wound);
    return tela_ruling_check(wound->device, wound->config, &wound->params->added, world->ruling,
                             error);
}

tela_status wound_advance(void *state, int64_t steps, int64_t *done, tela_error *error)
{
    wound_state *wound = state;
    for (*done = 0; *done < steps; ++*done) {
        TELA_TRY(step(wound, error));
        TELA_TRY(wound_add_row(wound, error));
    }
    return TELA_OK;
}

/* ---- Events ---- */

tela_status wound_set_params(wound_state *wound, const wound_params *params,
                             tela_chemical_rates rates[CHEMICALS], tela_error *error)
{
    wound->params = params;
    wound->world.rules = wound_rules_of(params, &wound->anatomy);
    wound_draw_border(wound);
    for (int c = 0; c < CHEMICALS; c++)
        rates[c] = wound_chemical_rates(params, &wound->world.rules, c);
    return tela_ruling_adopt(wound->device, &params->added, &wound->world.ruling, error);
}

static tela_status change_params(wound_state *wound, const tela_event *event, tela_error *error)
{
    const int events = (int)(event - wound->config->events) + 1;
    const tela_diffusion_layout layout =
        wound_diffusion_layout(wound->config, &wound->anatomy, events);
    tela_chemical_rates rates[CHEMICALS];
    TELA_TRY(wound_set_params(wound, event->params, rates, error));
    wound->sweeps = wound_sweeps_of(wound->config, &wound->anatomy, events);
    return tela_diffusion_refine(wound->diffusion, &layout, rates, error);
}

tela_status wound_cut_region(wound_state *wound, const tela_region *region, double severity,
                             bool is_zone, tela_error *error)
{
    wound_cut cut = {wound->world, *region, severity, is_zone};
    TELA_TRY(wound->kernels->wake_for_cut(wound->device, &cut, tela_tile_count(&cut.world.tiles),
                                          error));
    TELA_TRY(wound_fetch_tally(wound, error));
    cut.world = wound->world;
    TELA_TRY(wound->kernels->cut_rows(wound->device, &cut,
                                      wound_row_count(&cut.world, &wound->tally), error));
    TELA_TRY(relist_cells(wound, error));
    return take_stock(wound, error);
}

/* An injury and new parameters both change what a cell may meet, so both end by taking stock. New
 * parameters do so through a cut of nothing. */
tela_status wound_act(void *state, const tela_event *event, tela_error *error)
{
    wound_state *wound = state;
    wound_world *world = &wound->world;
    tela_region region = {0};
    if (event->act == TELA_EVENT_ADD) return TELA_OK; /* the signals find their doses */
    if (event->act == TELA_EVENT_SET)
        TELA_TRY(change_params(wound, event, error));
    else
        region = wound_event_region(wound->params, &world->plan, event);
    /* The cells stay where they are, so the list is its own outcome. */
    wound_cell *cells = world->cells;
    world->cells = world->moved;
    world->moved = cells;
    TELA_TRY(wound_cut_region(wound, &region, 1, false, error));
    return wound_share_borders(wound, NULL, 0, error);
}
