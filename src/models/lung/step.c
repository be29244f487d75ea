/* A step of the lung model, as the host sees it; and its events. The host keeps the blood and the
 * list of tiles, and waits for the device once a step. A step finds all its memory before it
 * changes anything, so one that finds none leaves the last one whole. */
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
    world->t_cell_count = (int32_t)lung->t_cells;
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
        /* It costs the host a look at every tile, which a GPU with very many would wait for. */
        const int64_t epochs = 1 + lung->tiling.awake.count / 16384;
        if (!everywhere && lung->steps / LUNG_EPOCH % epochs == 0)
            TELA_TRY(lung_rest_tiles(&lung->tiling, error));
        TELA_TRY(sort_t_cells(lung, error));
    }
    if (everywhere) TELA_TRY(lung_wake_every_tile(&lung->tiling, error));
    return grant_requests(lung, error);
}

/* ---- Foci ---- */

static tela_status add_focus(lung_state *lung, tela_point voxel, tela_error *error)
{
    int64_t site = 0;
    TELA_TRY(lung_reach_voxel(&lung->tiling, voxel, &site, error));
    const lung_request request = {(int32_t)(site / LUNG_VOXELS),
                                  lung_directions_around(&lung->tiling, site)};
    TELA_TRY(lung_grant(&lung->tiling, request, error));
    return TELA_APPEND(&lung->sites, site, "the foci", error);
}

static tela_status add_region(lung_state *lung, const tela_region *region, tela_error *error)
{
    const tela_span *span = &region->span;
    for (int z = span->from[2]; z < span->to[2]; z++)
        for (int y = span->from[1]; y < span->to[1]; y++)
            for (int x = span->from[0]; x < span->to[0]; x += TELA_WORD)
                TELA_EACH_BIT(n,
                              lung_cells_along(&lung->anatomy, (tela_point){x, y, z}, TELA_WORD)) {
                    const tela_point voxel = {x + (int)n, y, z};
                    if (tela_region_holds(region, voxel)) TELA_TRY(add_focus(lung, voxel, error));
                }
    return TELA_OK;
}

/* Wakes the tiles of this step's foci, and lists their sites. */
static tela_status gather_foci(lung_state *lung, tela_error *error)
{
    for (int64_t i = 0; i < lung->infections.count; i++)
        TELA_TRY(add_region(lung, &lung->infections.at[i], error));
    lung->infections.count = 0;
    const lung_focus *foci = lung->anatomy.foci;
    for (int64_t first = lung->next_focus; lung->next_focus < lung->anatomy.focus_count;
         lung->next_focus++) {
        const lung_focus *focus = &foci[lung->next_focus];
        if (focus->step > lung->steps) break;
        if (lung->next_focus == first || memcmp(focus, focus - 1, sizeof *focus) != 0)
            TELA_TRY(add_focus(lung, focus->voxel, error));
    }
    TELA_TRY(lung_publish_tiles(&lung->tiling, error));
    if (lung->sites.count == 0) return TELA_OK;
    return tela_device_store(lung->device, &lung->device_sites, lung->sites.at,
                             (size_t)lung->sites.count * sizeof *lung->sites.at, "the foci", error);
}

static tela_status inoculate(lung_state *lung, tela_error *error)
{
    const lung_inoculum inoculum = {lung->world, lung->device_sites,
                                    (float)lung->params->infection.virions};
    const int64_t count = lung->sites.count;
    lung->sites.count = 0;
    return lung->kernels->inoculate(lung->device, &inoculum, count, error);
}

tela_status lung_start_foci(lung_state *lung, int64_t *voxels, tela_error *error)
{
    TELA_TRY(gather_foci(lung, error));
    *voxels = lung->sites.count;
    return inoculate(lung, error);
}

/* ---- The step ---- */

/* For `steps` steps in which the awake tiles stay the same, and the blood holds at most `blood`. */
static tela_status make_room(const lung_state *lung, lung_world *world, int64_t steps, double blood,
                             tela_error *error)
{
    const char *label = "the T cells";
    tela_device *device = lung->device;
    const double tries = (double)steps * fmin(1, blood / lung->anatomy.lung_voxels) * LUNG_VOXELS *
                         world->awake_count;
    const double room = world->t_cell_count + tela_ample(tries);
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
    return tela_device_reserve(device, &world->requests,
                               (count + SUBSTANCES * (size_t)world->awake_count) *
                                   sizeof(lung_request),
                               "the tiles", error);
}

static void set_rules(const lung_state *lung, lung_world *world, int64_t step, lung_blood blood)
{
    world->rng.step = (uint32_t)step;
    world->rules = lung_rules_of(lung->params, step);
    world->rules.arrival = 1 - tela_exp(-(double)blood.count / lung->anatomy.lung_voxels);
}

static tela_status admit_arrivals(lung_world *world, const lung_tally *tally, tela_error *error)
{
    if (world->t_cell_count + tally->arrivals > world->room)
        return tela_fail(
            error, TELA_DIVERGED,
            "far more T cells arrived in one step than chance allows; try another seed");
    world->t_cell_count += (int32_t)tally->arrivals;
    return TELA_OK;
}

static tela_status fetch_requests(lung_state *lung, const lung_tally *tally, tela_error *error)
{
    for (int64_t i = 0; i < tally->requests; i++)
        TELA_TRY(TELA_APPEND(&lung->requests, tally->first_requests[i % LUNG_FIRST_REQUESTS],
                             "the tiles", error));
    if (tally->requests <= LUNG_FIRST_REQUESTS) return TELA_OK;
    return tela_device_fetch(lung->device, lung->requests.at, lung->world.requests,
                             (size_t)tally->requests * sizeof(lung_request), error);
}

static void add_tally(lung_tally *sum, const lung_tally *part)
{
    for (int substance = 0; substance < SUBSTANCES; substance++)
        for (int i = 0; i < TELA_SUM_WORDS; i++)
            sum->fields.totals[substance].word[i] += part->fields.totals[substance].word[i];
    sum->fields.signalled += part->fields.signalled;
    for (int state = 0; state < CELL_STATES; state++)
        sum->cells.change[state] += part->cells.change[state];
    sum->arrivals += part->arrivals;
    sum->deaths += part->deaths;
}

static tela_status close_step(lung_state *lung, const lung_tally *tally, tela_error *error)
{
    lung->blood = lung_turn_over(lung, lung->blood, lung->steps);
    lung->blood.arrived += tally->arrivals;
    lung->t_cells += tally->arrivals - tally->deaths;
    for (int state = 0; state < CELL_STATES; state++)
        lung->cells[state] += tally->cells.change[state];
    lung->sums = tally->fields;
    lung->world.rng.step = (uint32_t)++lung->steps;
    return tela_series_due(lung->series, lung->steps) ? lung_add_row(lung, error) : TELA_OK;
}

static tela_status step_together(lung_state *lung, tela_error *error)
{
    lung_world *world = &lung->world;
    const lung_blood blood = lung_turn_over(lung, lung->blood, lung->steps);
    set_rules(lung, world, lung->steps, blood);
    TELA_TRY(make_room(lung, world, 1, (double)blood.count, error));

    lung_tally tally;
    TELA_TRY(tela_device_zero(lung->device, world->tally, sizeof tally, error));
    TELA_TRY(inoculate(lung, error));
    TELA_TRY(lung->kernels->step(lung->device, world, error));
    TELA_TRY(tela_device_fetch(lung->device, &tally, world->tally, sizeof tally, error));
    TELA_TRY(admit_arrivals(world, &tally, error));
    TELA_TRY(fetch_requests(lung, &tally, error));
    return close_step(lung, &tally, error);
}

/* ---- Many steps, with a thread for each lesion ---- */

static double most_blood_in_epoch(const lung_state *lung)
{
    return (double)lung->blood.count + LUNG_EPOCH * (lung->params->t_cells.generation + 1);
}

/* How many of `steps` lesions could now take apart. A probe is read after every step, and a lesion
 * in a block soon outgrows any cache. */
static int64_t steps_apart(const lung_state *lung, int64_t steps)
{
    if (lung->device->kind != TELA_DEVICE_CPU || lung->world.dimensions != 2 ||
        !lung_blood_lags(&lung->anatomy) || lung->config->probes.count > 0 || lung->sites.count > 0)
        return 0;
    const int64_t in_epoch = LUNG_EPOCH - lung->steps % LUNG_EPOCH;
    const int64_t to_focus = lung->next_focus < lung->anatomy.focus_count
                                 ? lung->anatomy.foci[lung->next_focus].step - lung->steps
                                 : steps;
    return (int64_t)fmin((double)steps, fmin((double)in_epoch, (double)to_focus));
}

/* Memory that ran out on the way would leave the lesions at different times, so there must be room
 * for the most that they can grow, and for arrays to be copied as they do. */
static bool has_room_apart(const lung_state *lung)
{
    const double tiles = lung_most_tiles_in_reach(&lung->lesions);
    const double blood = most_blood_in_epoch(lung);
    const double t_cells =
        tiles * LUNG_VOXELS * fmin(1, LUNG_EPOCH * blood / lung->anatomy.lung_voxels);
    const double t_cell_bytes = 2 * (sizeof(lung_t_cell) + sizeof(tela_contestant) +
                                     sizeof(lung_request) + sizeof(int64_t));
    const double growth =
        (tiles - (double)lung->tiling.awake.count + (1 << LUNG_CHUNK_BITS)) * lung_tile_bytes(2) +
        tela_ample(t_cells) * t_cell_bytes;
    return 1.25 * ((double)lung->device->used_bytes + growth) < (double)lung->device->memory_limit;
}

typedef struct {
    const lung_state *lung;
    tela_device one_thread;
    int64_t steps;
} epoch;

/* Only the host may change the tiles, so a lesion stops when it asks for one. */
static void run_lesion(const void *job, int64_t index, int64_t next_index)
{
    (void)next_index;
    const epoch *apart = job;
    const lung_state *lung = apart->lung;
    lung_lesion *lesion = &lung->lesions.each.at[index];
    lung_world *world = &lesion->world;
    while (lesion->done < apart->steps && lesion->status == TELA_OK) {
        lesion->blood = lung_turn_over(lung, lesion->done > 0 ? lesion->blood : lung->blood,
                                       lung->steps + lesion->done);
        set_rules(lung, world, lung->steps + lesion->done, lesion->blood);
        world->tally = &lesion->tallies[lesion->done++];
        lesion->status = lung->kernels->step(&apart->one_thread, world, &lesion->error);
        if (lesion->status == TELA_OK)
            lesion->status = admit_arrivals(world, world->tally, &lesion->error);
        if (world->tally->requests > 0) return;
    }
}

static tela_status run_lesions(lung_state *lung, int64_t steps, tela_error *error)
{
    lung_lesions *lesions = &lung->lesions;
    epoch apart = {lung, *lung->device, steps};
    apart.one_thread.threads = 1;
    TELA_TRY(lung_split_lesions(lesions, &lung->tiling, error));
    for (bool finished = false; !finished;) {
        for (int i = 0; i < lesions->count; i++) {
            lung_renew_tiles(&lesions->each.at[i], &lung->world);
            TELA_TRY(make_room(lung, &lesions->each.at[i].world, steps, most_blood_in_epoch(lung),
                               error));
        }
        tela_parallel(lung->device, run_lesion, &apart, lesions->count, 1);
        finished = true;
        for (int i = 0; i < lesions->count; i++) {
            lung_lesion *lesion = &lesions->each.at[i];
            if (lesion->status != TELA_OK)
                return tela_fail(error, lesion->status, "%s", lesion->error.message);
            TELA_TRY(lung_grant_lesion(lesion, &lung->tiling, error));
            finished &= lesion->done == steps;
        }
        TELA_TRY(lung_publish_tiles(&lung->tiling, error));
    }
    return lung_join_lesions(lesions, &lung->tiling, error);
}

static tela_status step_apart(lung_state *lung, int64_t steps, tela_error *error)
{
    const tela_status status = run_lesions(lung, steps, error);
    /* If the system had less memory than it said, the state is not whole. */
    if (status != TELA_OK) return status == TELA_NO_MEMORY ? TELA_DEVICE : status;
    for (int64_t n = 0; n < steps; n++) {
        lung_tally sum = {0};
        for (int i = 0; i < lung->lesions.count; i++)
            add_tally(&sum, &lung->lesions.each.at[i].tallies[n]);
        TELA_TRY(close_step(lung, &sum, error));
    }
    return TELA_OK;
}

/* Takes at least one of `steps`. `together` counts down steps for which it is not worth looking
 * again. */
static tela_status take_steps(lung_state *lung, int64_t steps, int64_t *together, tela_error *error)
{
    TELA_TRY(arrange_tiles(lung, error));
    TELA_TRY(gather_foci(lung, error));
    const int64_t apart = --*together > 0 ? 0 : steps_apart(lung, steps);
    if (apart < 2) return step_together(lung, error);

    const lung_lesions *lesions = &lung->lesions;
    TELA_TRY(lung_find_lesions(&lung->lesions, &lung->tiling, error));
    /* Lesions stop at different steps, so each thread needs several to keep it busy. */
    const bool shares_out = 3 * lesions->largest * lung->device->threads < lung->tiling.awake.count;
    if (shares_out && has_room_apart(lung)) return step_apart(lung, apart, error);
    *together = apart;
    return step_together(lung, error);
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
    if (status == TELA_NO_MEMORY && !tela_series_due(lung->series, lung->steps))
        (void)lung_add_row(lung, NULL);
    return status;
}

tela_status lung_act(void *state, const tela_event *event, tela_error *error)
{
    lung_state *lung = state;
    lung->params = event->params;
    if (event->act == TELA_EVENT_SET) return TELA_OK;
    return TELA_APPEND(&lung->infections, lung_event_region(&lung->anatomy, event), "the foci",
                       error);
}
