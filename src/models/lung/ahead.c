/* Several steps on a GPU with one wait, which would else take a third of the time.
 *
 * Within an epoch the host knows the blood in advance. Nothing moves more than a voxel in a step,
 * so a step that looks ahead can ask for all the tiles of the next few. And each of those gets a
 * share of the list of T cells for its arrivals, whose gaps go at the next sort. */
#include "models/lung/state.h"

bool lung_can_look_ahead(const tela_config *config, const lung_anatomy *anatomy)
{
    return anatomy->dimensions == 2 && lung_blood_lags(anatomy) && config->probes.count == 0;
}

/* Leaves each step's share in `shares`. */
static tela_status launch_steps(lung_state *lung, int steps, int32_t *shares, tela_error *error)
{
    lung_world *whole = &lung->world;
    lung_blood bloods[LUNG_LEAD];
    double room = 0;
    for (int n = 0; n < steps; n++) {
        bloods[n] = lung_turn_over(lung, n > 0 ? bloods[n - 1] : lung->blood, lung->steps + n);
        const double most = lung_most_arrivals(lung, whole, 1, (double)bloods[n].count);
        shares[n] = bloods[n].count > 0 ? (int32_t)fmin(most, INT32_MAX) : 0;
        room += shares[n];
    }
    TELA_TRY(lung_make_room(lung, whole, room, error));
    TELA_TRY(lung->kernels->vacate(lung->device, whole, (int64_t)room, error));
    TELA_TRY(
        tela_device_zero(lung->device, whole->tally, (size_t)steps * sizeof(lung_tally), error));
    lung_world world = *whole;
    for (int n = 0; n < steps; n++, world.tally++, world.t_cell_count = world.room) {
        lung_set_rules(lung, &world, lung->steps + n, bloods[n]);
        world.room = world.t_cell_count + shares[n];
        world.looks_ahead = n == steps - 1;
        TELA_TRY(lung_run_phases(lung->kernels, lung->device, &world, error));
    }
    whole->rules = world.rules;
    return TELA_OK;
}

tela_status lung_step_ahead(lung_state *lung, int64_t most, tela_error *error)
{
    lung_world *world = &lung->world;
    const int steps = most < LUNG_LEAD ? (int)most : LUNG_LEAD;
    int32_t shares[LUNG_LEAD];
    lung_tally tallies[LUNG_LEAD];
    TELA_TRY(launch_steps(lung, steps, shares, error));
    TELA_TRY(tela_device_fetch(lung->device, tallies, world->tally, (size_t)steps * sizeof *tallies,
                               error));
    TELA_TRY(lung_fetch_requests(lung, &tallies[steps - 1], error));
    for (int n = 0; n < steps; n++) {
        world->room = world->t_cell_count + shares[n];
        TELA_TRY(lung_admit_arrivals(world, &tallies[n], error));
        if (n < steps - 1) world->t_cell_count = world->room;
        lung->tile_steps += world->awake_count;
        lung_pass_step(lung, &tallies[n]);
    }
    return TELA_OK;
}
