/* A step of the lung model, as the host sees it. The host keeps the blood and the list of tiles,
 * and waits for the device once a step, unless it can look ahead (ahead.c). A step finds all its
 * memory before it changes anything, so one that finds none leaves the last one whole. */
#include "device/mail.h"
#include "models/lung/state.h"
#include "space/buckets.h"

_Static_assert(sizeof(lung_t_cell) == TELA_RECORD_BYTES, "T cells are sorted as records");

static tela_status sort_t_cells(lung_state *lung, tela_error *error)
{
    const char *label = "the T cells";
    lung_world *world = &lung->world;
    const size_t count = (size_t)world->t_cell_count;
    if (count == 0) return TELA_OK;
    TELA_TRY(
        tela_device_reserve(lung->device, &lung->keys, count * sizeof *lung->keys, label, error));
    TELA_TRY(tela_device_reserve(lung->device, &lung->sorted, count * sizeof *lung->sorted, label,
                                 error));
    TELA_TRY(tela_device_reserve(lung->device, &lung->buckets,
                                 (size_t)lung->tiling.published * sizeof *lung->buckets, label,
                                 error));
    const lung_keying keying = {world->t_cells, lung->keys};
    const tela_sorting sorting = {world->t_cells,      lung->sorted,  lung->keys,
                                  world->t_cell_count, lung->buckets, lung->tiling.published};
    TELA_TRY(lung->kernels->key_t_cells(lung->device, &keying, world->t_cell_count, error));
    TELA_TRY(tela_sort_into_buckets(lung->device, &sorting, &lung->sort_scratch, error));
    lung_t_cell *unsorted = world->t_cells;
    world->t_cells = lung->sorted;
    lung->sorted = unsorted;
    world->t_cell_count = (int32_t)lung->living;
    return TELA_OK;
}

static tela_status grant_requests(lung_state *lung, tela_error *error)
{
    for (int64_t i = 0; i < lung->requests.count; i++)
        TELA_TRY(lung_grant(&lung->tiling, lung->requests.at[i], error));
    lung->requests.count = 0;
    return lung_publish_tiles(&lung->tiling, error);
}

/* With no floor to the chemokine, T cells arrive anywhere. No result depends on the tidying. */
static tela_status arrange_tiles(lung_state *lung, tela_error *error)
{
    const bool everywhere = lung->params->chemokine.floor == 0;
    if (lung->steps % LUNG_EPOCH == 0 && lung->steps > 0) {
        /* It costs the host a look at every tile, which a GPU would wait for. */
        const int64_t cheap = lung->device->kind == TELA_DEVICE_CUDA ? 512 : 16384,
                      epochs = 1 + tela_min((int)(lung->tiling.awake->count / cheap), 15);
        if (!everywhere && lung->steps / LUNG_EPOCH % epochs == 0)
            TELA_TRY(lung_rest_tiles(&lung->tiling, error));
        TELA_TRY(sort_t_cells(lung, error));
    }
    if (everywhere) TELA_TRY(lung_wake_every_tile(&lung->tiling, error));
    return grant_requests(lung, error);
}

/* ---- The step ---- */

static int64_t tiles_of(const lung_state *lung, const lung_world *world)
{
    const lung_roster *awake = lung->tiling.awake;
    return world->awake_count + awake[LUNG_BORDER].count + awake[LUNG_GUEST].count;
}

double lung_most_arrivals(const lung_state *lung, const lung_world *world, int64_t steps,
                          double blood)
{
    const double voxels = LUNG_VOXELS * (double)tiles_of(lung, world);
    return tela_ample((double)steps * fmin(1, blood / lung->anatomy.lung_voxels) * voxels);
}

tela_status lung_make_room(const lung_state *lung, lung_world *world, double arrivals,
                           tela_error *error)
{
    const char *label = "the T cells";
    tela_device *device = lung->device;
    const double room = world->t_cell_count + arrivals;
    if (room > INT32_MAX)
        return tela_fail(error, TELA_NO_MEMORY, "cannot hold %s T cells on one device",
                         tela_count_label(room).text);
    world->room = (int32_t)room;
    const size_t count = (size_t)world->room;
    TELA_TRY(
        tela_device_reserve(device, &world->t_cells, count * sizeof(lung_t_cell), label, error));
    TELA_TRY(tela_device_reserve(device, &world->targets, count * sizeof(int64_t), label, error));
    TELA_TRY(tela_device_reserve(device, &world->bids.contestants, count * sizeof(tela_contestant),
                                 label, error));
    const size_t requests = count + SUBSTANCES * (size_t)tiles_of(lung, world);
    return tela_device_reserve(device, &world->requests, requests * sizeof(lung_request),
                               "the tiles", error);
}

void lung_set_rules(const lung_state *lung, lung_world *world, int64_t step, lung_blood blood)
{
    world->rng.step = (uint32_t)step;
    world->rules = lung_rules_of(lung->params, step);
    world->rules.arrival = lung_arrival_chance((double)blood.count, lung->anatomy.lung_voxels);
}

tela_status lung_admit_arrivals(lung_world *world, const lung_tally *tally, tela_error *error)
{
    if (world->t_cell_count + tally->arrivals > world->room)
        return tela_fail(
            error, TELA_DIVERGED,
            "far more T cells arrived in one step than chance allows; try another seed");
    world->t_cell_count += (int32_t)tally->arrivals;
    return TELA_OK;
}

tela_status lung_fetch_requests(lung_state *lung, const lung_tally *tally, tela_error *error)
{
    const int64_t before = lung->requests.count;
    for (int64_t i = 0; i < tally->requests; i++)
        TELA_TRY(TELA_APPEND(&lung->requests, tally->first_requests[i % LUNG_FIRST_REQUESTS],
                             "the tiles", error));
    if (tally->requests <= LUNG_FIRST_REQUESTS) return TELA_OK;
    return tela_device_fetch(lung->device, lung->requests.at + before, lung->world.requests,
                             (size_t)tally->requests * sizeof(lung_request), error);
}

static tela_status arrive(const lung_kernels *kernels, const tela_device *device,
                          const lung_world *world, tela_error *error)
{
    if (world->rules.arrival == 0) return TELA_OK;
    return (world->added ? kernels->arrive_by_rule : kernels->arrive)(device, world,
                                                                      world->awake_count, error);
}

tela_status lung_run_phases(const lung_kernels *kernels, const tela_device *device,
                            const lung_world *world, tela_error *error)
{
    TELA_TRY(arrive(kernels, device, world, error));
    TELA_TRY(kernels->bind(device, world, error));
    TELA_TRY(kernels->tend(device, world, error));
    return kernels->spread(device, world, error);
}

/* The border goes first, with the T cells, so that its halos travel while the interior spreads.
 * Guests count in a tally of their own, which nothing reads. */
static tela_status run_phases_by_role(lung_state *lung, tela_error *error)
{
    const lung_kernels *kernels = lung->kernels;
    lung_world parts[LUNG_ROLES];
    for (int role = 0; role < LUNG_ROLES; role++) {
        lung_world *part = &parts[role];
        *part = lung_world_of(&lung->tiling, role);
        TELA_TRY(arrive(kernels, lung->device, part, error));
        if (role != LUNG_BORDER) part->t_cell_count = 0;
    }
    parts[LUNG_GUEST].tally++;
    TELA_TRY(kernels->bind(lung->device, &parts[LUNG_BORDER], error));
    for (int role = 0; role < LUNG_ROLES; role++)
        TELA_TRY(kernels->tend(lung->device, &parts[role], error));
    TELA_TRY(kernels->spread(lung->device, &parts[LUNG_BORDER], error));
    TELA_TRY(lung_post_halos(lung, error));
    return kernels->spread(lung->device, &parts[LUNG_INTERIOR], error);
}

static tela_status step_together(lung_state *lung, tela_error *error)
{
    lung_world *world = &lung->world;
    const lung_blood blood = lung_turn_over(lung, lung->blood, lung->steps);
    lung_set_rules(lung, world, lung->steps, blood);
    TELA_TRY(lung_make_room(lung, world, lung_most_arrivals(lung, world, 1, (double)blood.count),
                            error));

    lung_tally tally;
    TELA_TRY(tela_device_zero(lung->device, world->tally, sizeof tally, error));
    TELA_TRY(lung_inoculate_foci(lung, error));
    TELA_TRY(lung->tiling.near_others ? run_phases_by_role(lung, error)
                                      : lung_run_phases(lung->kernels, lung->device, world, error));
    TELA_TRY(tela_device_fetch(lung->device, &tally, world->tally, sizeof tally, error));
    TELA_TRY(lung_admit_arrivals(world, &tally, error));
    TELA_TRY(lung_fetch_requests(lung, &tally, error));
    lung->tile_steps += world->awake_count + lung->tiling.awake[LUNG_BORDER].count;
    lung_pass_step(lung, &tally);
    return TELA_OK;
}

/* How many of `steps` can go by before any part of the lung need hear from another. A probe is read
 * after every step. All ranks get the same answer. */
static int64_t steps_unheard(const lung_state *lung, int64_t steps)
{
    if (lung->ranks_touch || !lung_blood_lags(&lung->anatomy) || lung->config->probes.count > 0 ||
        lung->infections.count > 0)
        return 1;
    if (lung->signals) {
        const int64_t every = (int64_t)lung_steps_in(lung->params->signal_step);
        steps = (int64_t)fmin((double)steps, (double)(every - lung->steps % every));
    }
    const int64_t in_epoch = LUNG_EPOCH - lung->steps % LUNG_EPOCH;
    const int64_t to_focus = lung->next_focus < lung->anatomy.focus_count
                                 ? lung->anatomy.foci[lung->next_focus].step - lung->steps
                                 : steps;
    return (int64_t)fmax(fmin((double)steps, fmin((double)in_epoch, (double)to_focus)), 1);
}

/* Takes at least one of `steps`. `together` counts down steps for which it is not worth looking at
 * the lesions again. */
static tela_status take_steps(lung_state *lung, int64_t steps, int64_t *together, tela_error *error)
{
    const bool shared = lung->partition->ranks > 1;
    lung->ranks_touch |= shared && lung->params->chemokine.floor == 0;
    const int64_t unheard = steps_unheard(lung, steps), last = lung->steps + unheard;
    TELA_TRY(arrange_tiles(lung, error));
    TELA_TRY(lung_gather_foci(lung, error));

    bool apart = false;
    if (--*together <= 0 && unheard > 1) {
        TELA_TRY(lung_lesions_pay(lung, &apart, error));
        *together = apart ? 0 : unheard;
    }
    const bool posted = lung->tiling.near_others;
    if (apart)
        TELA_TRY(lung_step_apart(lung, unheard, error));
    else if (unheard > 1 && lung->has_looked_ahead && lung->sites.count == 0)
        TELA_TRY(lung_step_ahead(lung, unheard, error));
    else
        TELA_TRY(step_together(lung, error));
    lung->has_looked_ahead = lung->world.looks_ahead;
    if (shared && lung->steps < last) return TELA_OK;
    if (shared && !posted) TELA_TRY(tela_mail_post(lung->device, error));
    TELA_TRY(lung_settle_accounts(lung, error));
    if (shared) TELA_TRY(lung_take_halos(lung, error));
    TELA_TRY(lung_check_rules(lung, error));
    return lung_step_signals(lung, error);
}

tela_status lung_advance(void *state, int64_t steps, int64_t *done, tela_error *error)
{
    lung_state *lung = state;
    const int64_t first = lung->steps;
    tela_status status = TELA_OK;
    for (int64_t together = 0; status == TELA_OK && lung->steps < first + steps;)
        status = take_steps(lung, first + steps - lung->steps, &together, error);
    *done = lung->steps - first;
    /* So that the series ends where the run does. */
    if (status == TELA_NO_MEMORY && lung->partition->ranks == 1 &&
        !tela_series_due(lung->series, lung->steps))
        (void)lung_add_row(lung, lung->steps, lung->blood.count, NULL);
    return status;
}
