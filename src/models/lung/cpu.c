/* A step of the lung model on a CPU. */
#include "core/random_batch.h"
#include "device/loop.h"
#include "models/lung/kernels.h"
#include "models/lung/spread_cpu.h"

enum { CACHE_LINE = 64, AHEAD = 16 };

TELA_RULE void prefetch_all(const void *start, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += CACHE_LINE) __builtin_prefetch((const char *)start + at);
}

/* Pieces small enough to balance the threads, and no smaller than `least`. */
static int64_t grain_for(const tela_device *device, int64_t count, int64_t least)
{
    const int64_t grain = count / (8 * device->threads);
    return grain > least ? grain : least;
}

/* ---- T cells ---- */

/* The cells from `end` on may be another thread's, so it does not look ahead at them. */
TELA_RULE void bind_batch(const lung_world *world, int dimensions, int64_t first, int64_t end)
{
    const int count = (int)(end - first < TELA_BATCH ? end - first : TELA_BATCH);
    lung_t_cell *cells = world->t_cells + first;
    int64_t *targets = world->targets + first;
    tela_batch batch;
    int movers[TELA_BATCH], mover_count = 0;
    for (int i = 0; i < count; i++) {
        const int64_t later = first + i + AHEAD < end ? cells[i + AHEAD].site : LUNG_GONE;
        if (later != LUNG_GONE) prefetch_all(lung_tile_of(world, later), sizeof(lung_tile));
        const bool moves = lung_age_and_bind(world, world->added != NULL, dimensions, &cells[i]);
        targets[i] = cells[i].site;
        if (!moves) continue;
        const uint64_t id = lung_tile_of(world, targets[i])->id +
                            lung_id_offset(world, lung_place_of(dimensions, targets[i]));
        batch.id_low[mover_count] = (uint32_t)id;
        batch.id_high[mover_count] = (uint32_t)(id >> 32);
        movers[mover_count++] = i;
    }
    if (world->rules.follow_gradient) return;
    tela_random_batch(world->rng, DRAW_MOVE, &batch, mover_count);
    for (int n = 0; n < mover_count; n++)
        targets[movers[n]] = lung_wander(world, dimensions, targets[movers[n]], batch.word[0][n]);
}

static void bind_t_cells(const void *job, int64_t begin, int64_t end)
{
    const lung_world world = *(const lung_world *)job; /* a copy, which no store can alias */
    for (int64_t first = begin; first < end; first += TELA_BATCH) {
        if (world.dimensions == 2)
            bind_batch(&world, 2, first, end);
        else
            bind_batch(&world, 3, first, end);
    }
}

TELA_RULE void prefetch_target(const lung_world *world, int64_t index)
{
    const int64_t target = index < world->t_cell_count ? world->targets[index] : LUNG_GONE;
    if (target != LUNG_GONE) __builtin_prefetch(tela_sites_at(&world->bids, target), 1);
}

/* Little work is left here, so one thread does it with no locks while the others step the fields.
 */
static void move_t_cells(const lung_world *shared)
{
    const lung_world world = *shared;
    for (int64_t i = 0; i < world.t_cell_count; i++) {
        prefetch_target(&world, i + 2 * AHEAD);
        lung_bid(&world, i);
    }
    for (int64_t i = 0; i < world.t_cell_count; i++) {
        prefetch_target(&world, i + 2 * AHEAD);
        lung_settle(&world, i, TELA_ALONE);
    }
    for (int64_t i = 0; i < world.tally->contestants; i++) lung_judge(&world, i, TELA_ALONE);
    for (int64_t i = 0; i < world.tally->contestants; i++)
        *tela_chain_of(&world.bids, world.bids.contestants[i].site) = 0;
}

/* ---- Epithelial cells ---- */

static void expose_every_row(const lung_world *world, const lung_open_tile *tile, float ceiling,
                             lung_cell_changes *changes)
{
    tela_batch batch;
    int rows[LUNG_ROWS], count = 0;
    for (int row = 0; row < LUNG_ROWS; row++) {
        if (tile->cells->healthy[row] == 0) continue;
        const uint64_t id = lung_id_in(world, tile->id, row * TELA_WORD);
        prefetch_all(tile->berth->levels[VIRIONS] + row * TELA_WORD, TELA_WORD * sizeof(float));
        batch.id_low[count] = (uint32_t)id;
        batch.id_high[count] = (uint32_t)(id >> 32);
        rows[count++] = row;
    }
    if (count > 0) tela_random_batch(world->rng, DRAW_EXPOSURE, &batch, count);
    for (int n = 0; n < count; n++)
        lung_expose_row(world, world->added != NULL, tile, rows[n], ceiling,
                        tela_fine_unit((tela_draw){{batch.word[0][n], batch.word[1][n]}}), changes);
}

static void step_cells(const void *job, int64_t begin, int64_t end)
{
    const lung_world world = *(const lung_world *)job;
    const bool ruled = world.added != NULL;
    lung_cell_changes changes = {{0}};
    for (int64_t i = begin; i < end; i++) {
        const lung_awake_tile later = world.awake[i + 2 < end ? i + 2 : i];
        if (world.digests[later.berth].infected > 0) {
            prefetch_all(&world.epithelia[later.slot], sizeof(lung_epithelium));
            prefetch_all(lung_rim(lung_berth_at(&world, world.dimensions, later.berth),
                                  world.dimensions, VIRIONS, world.rng.step),
                         SUBSTANCES * lung_rim_floats(2) * sizeof(float));
        }
        const lung_open_tile tile = lung_open(&world, world.awake[i]);
        const float ceiling = lung_infectivity_ceiling(&world, ruled, world.awake[i]);
        const double bound =
            lung_exposure_bound(&world.rules, ceiling, tile.digest->total[VIRIONS]);
        if (bound < LUNG_RARE_EXPOSURE)
            lung_expose_rarely(&world, ruled, world.awake[i], ceiling, bound, ~0U, &changes);
        else
            expose_every_row(&world, &tile, ceiling, &changes);
        if (tile.digest->infected == 0) continue;
        for (int row = 0; row < LUNG_ROWS; row++)
            TELA_EACH_BIT(x, lung_tend_row(&world, ruled, &tile, row, &changes))
                lung_shed_on_rim(&world, &tile, row, (int)x);
    }
    for (int state = 0; state < CELL_STATES; state++)
        tela_contribute(&world.tally->cells.change[state], changes.change[state]);
}

/* ---- Fields ---- */

/* All that the step of a tile will read but its own levels, which come as the tile before is
 * stepped. */
TELA_RULE void prefetch_surroundings(const lung_world *world, lung_awake_tile awake)
{
    static const struct {
        int direction, at;
    } parts[] = {
        {LUNG_HERE - 1, RIM_EAST}, {LUNG_HERE + 1, RIM_WEST}, {LUNG_HERE - 3, RIM_ROWS + TELA_WORD},
        {LUNG_HERE + 3, RIM_ROWS}, {LUNG_HERE + 2, RIM_EAST}, {LUNG_HERE + 4, RIM_WEST}};
    const lung_tile *tile = &world->tiles[awake.slot];
    prefetch_all(world->epithelia[awake.slot].sick,
                 (world->digests[awake.berth].stirred[CHEMOKINE] ? 3 : 1) *
                     sizeof world->epithelia->sick);
    TELA_UNROLL
    for (int substance = 0; substance < SUBSTANCES; substance++) {
        prefetch_all(
            lung_rim(lung_berth_at(world, 2, awake.berth), 2, substance, world->rng.step + 1),
            lung_rim_floats(2) * sizeof(float));
        TELA_UNROLL
        for (int i = 0; i < TELA_COUNT(parts); i++)
            prefetch_all(lung_rim(lung_berth_at(world, 2, tile->berths[parts[i].direction]), 2,
                                  substance, world->rng.step) +
                             parts[i].at,
                         TELA_WORD * sizeof(float));
    }
}

TELA_RULE void spread_tiles(spreading *work, int dimensions, int64_t begin, int64_t end)
{
    const lung_world *world = work->world;
    for (int64_t i = begin; i < end; i++) {
        const lung_awake_tile next = world->awake[i + 1 < end ? i + 1 : i];
        prefetch_all(&world->tiles[world->awake[i + 2 < end ? i + 2 : i].slot], sizeof(lung_tile));
        if (dimensions == 2) prefetch_surroundings(world, next);
        work->awake = world->awake[i];
        work->tile = &world->tiles[work->awake.slot];
        for (int way = dimensions == 2 ? 9 : 0; way < (dimensions == 2 ? 18 : LUNG_DIRECTIONS);
             way++)
            work->berths[way] = lung_berth_at(world, dimensions, work->tile->berths[way]);

        const lung_digest *digest = &world->digests[next.berth];
        const lung_berth *berth = lung_berth_at(world, dimensions, next.berth);
        work->next =
            (const char *)(lung_holds_any(digest, VIRIONS) ? berth->levels[VIRIONS] : work->pad);
        spread_substance(work, dimensions, VIRIONS);
        work->next = (const char *)(lung_holds_any(digest, CHEMOKINE) ? berth->levels[CHEMOKINE]
                                                                      : work->pad);
        spread_substance(work, dimensions, CHEMOKINE);
    }
}

typedef struct {
    const lung_world *world;
    int64_t grain;
} sharing;

/* Piece 0 is the T cells' moves, and the rest are tiles. */
static void move_and_spread(const void *job, int64_t piece, int64_t next_piece)
{
    const sharing *shares = job;
    const lung_world world = *shares->world;
    if (piece == 0) {
        if (world.t_cell_count > 0) move_t_cells(&world);
        return;
    }
    spreading work;
    work.world = &world;
    work.sums = (lung_field_sums){0};
    const int64_t begin = (piece - 1) * shares->grain, limit = (next_piece - 1) * shares->grain;
    const int64_t end = limit < world.awake_count ? limit : world.awake_count;
    if (world.dimensions == 2)
        spread_tiles(&work, 2, begin, end);
    else
        spread_tiles(&work, 3, begin, end);
    lung_field_sums *total = &world.tally->fields;
    for (int substance = 0; substance < SUBSTANCES; substance++)
        for (int i = 0; i < TELA_SUM_WORDS; i++)
            tela_contribute(&total->totals[substance].word[i], work.sums.totals[substance].word[i]);
    tela_contribute(&total->signalled, work.sums.signalled);
}

LUNG_STEP_LOOPS

static tela_status bind(const tela_device *device, const lung_world *world, tela_error *error)
{
    const int64_t t_cells = world->t_cell_count;
    tela_parallel(device, bind_t_cells, world, t_cells, grain_for(device, t_cells, TELA_BATCH));
    return world->rules.follow_gradient ? climb(device, world, t_cells, error) : TELA_OK;
}

static tela_status tend(const tela_device *device, const lung_world *world, tela_error *error)
{
    (void)error;
    tela_parallel(device, step_cells, world, world->awake_count,
                  grain_for(device, world->awake_count, 8));
    return TELA_OK;
}

static tela_status spread(const tela_device *device, const lung_world *world, tela_error *error)
{
    (void)error;
    const sharing shares = {world, grain_for(device, world->awake_count, 8)};
    tela_parallel(device, move_and_spread, &shares,
                  1 + (world->awake_count + shares.grain - 1) / shares.grain, 1);
    return TELA_OK;
}

LUNG_LOOPS(TELA_CPU_KERNELS(lung_kernels))
