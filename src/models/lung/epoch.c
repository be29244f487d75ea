/* Many steps at once on a CPU, with a thread for each lesion (lesions.h). */
#include "models/lung/state.h"

static double most_blood_in_epoch(const lung_state *lung)
{
    return (double)lung->blood.count + LUNG_EPOCH * (lung->params->t_cells.generation + 1);
}

/* Memory that ran out on the way would leave the lesions at different times, so there must be room
 * for the most that they can grow, and for arrays to be copied as they do. */
static bool has_room_apart(const lung_state *lung)
{
    const double tiles = lung_most_tiles_in_reach(&lung->lesions);
    const double blood = most_blood_in_epoch(lung);
    const double t_cells =
        tiles * LUNG_VOXELS * fmin(1, LUNG_EPOCH * blood / lung->anatomy.lung_voxels);
    const double growth = (tiles - (double)lung->tiling.awake->count + (1 << LUNG_CHUNK_BITS)) *
                              (lung_tile_bytes(2) + (double)lung->tiling.yield_bytes) +
                          tela_ample(t_cells) * 2 * LUNG_T_CELL_BYTES;
    return 1.25 * ((double)lung->device->used_bytes + growth) < (double)lung->device->memory_limit;
}

/* A lesion in a block soon outgrows any cache. */
tela_status lung_lesions_pay(lung_state *lung, bool *pays, tela_error *error)
{
    *pays = false;
    if (lung->device->kind != TELA_DEVICE_CPU || lung->world.dimensions != 2 ||
        lung->tiling.near_others)
        return TELA_OK;
    TELA_TRY(lung_find_lesions(&lung->lesions, &lung->tiling, error));
    /* Lesions stop at different steps, so each thread needs several to keep it busy. */
    *pays = 3 * lung->lesions.largest * lung->device->threads < lung->tiling.awake->count &&
            has_room_apart(lung);
    return TELA_OK;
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
        lung_set_rules(lung, world, lung->steps + lesion->done, lesion->blood);
        world->tally = &lesion->tallies[lesion->done++];
        lesion->tile_steps += world->awake_count;
        lesion->status = lung_run_phases(lung->kernels, &apart->one_thread, world, &lesion->error);
        if (lesion->status == TELA_OK)
            lesion->status = lung_admit_arrivals(world, world->tally, &lesion->error);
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
            lung_world *part = &lesions->each.at[i].world;
            lung_renew_tiles(&lesions->each.at[i], &lung->world);
            TELA_TRY(lung_make_room(
                lung, part, lung_most_arrivals(lung, part, steps, most_blood_in_epoch(lung)),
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

tela_status lung_step_apart(lung_state *lung, int64_t steps, tela_error *error)
{
    const tela_status status = run_lesions(lung, steps, error);
    /* If the system had less memory than it said, the state is not whole. */
    if (status != TELA_OK) return status == TELA_NO_MEMORY ? TELA_DEVICE : status;
    for (int i = 0; i < lung->lesions.count; i++)
        lung->tile_steps += lung->lesions.each.at[i].tile_steps;
    for (int64_t n = 0; n < steps; n++) {
        lung_tally sum = {0};
        for (int i = 0; i < lung->lesions.count; i++)
            add_tally(&sum, &lung->lesions.each.at[i].tallies[n]);
        lung_pass_step(lung, &sum);
    }
    return TELA_OK;
}
