/* The epithelial cells' part of a step: timers, infection and shedding. An item is one row of an
 * awake tile, which no other thread touches. */
#ifndef TELA_LUNG_CELLS_H
#define TELA_LUNG_CELLS_H

#include "models/lung/world.h"

/* An awake tile while it is worked on. */
typedef struct {
    uint64_t id;
    lung_epithelium *cells;
    lung_berth *berth;
    lung_digest *digest;
} lung_open_tile;

TELA_RULE lung_open_tile lung_open(const lung_world *world, lung_awake_tile awake)
{
    const lung_open_tile tile = {awake.id, &world->epithelia[awake.slot],
                                 lung_berth_at(world, world->dimensions, awake.berth),
                                 &world->digests[awake.berth]};
    return tile;
}

/* After a change to a voxel, between steps of the fields. */
TELA_RULE void lung_update_rim(const lung_world *world, const lung_open_tile *tile, int substance,
                               int row, uint32_t changed)
{
    const float *levels = tile->berth->levels[substance] + row * TELA_WORD;
    float *rim = lung_rim(tile->berth, world->dimensions, substance, world->rng.step);
    const int whole = lung_rim_row(world->dimensions, row);
    if (changed & 1) rim[RIM_WEST + row] = levels[0];
    if (changed >> (TELA_WORD - 1)) rim[RIM_EAST + row] = levels[TELA_WORD - 1];
    if (whole >= 0)
        TELA_EACH_BIT(x, changed) rim[whole + x] = levels[x];
    tile->digest->stirred[substance] = true;
}

TELA_RULE void lung_count_change(lung_cell_changes *changes, int from, int to, uint32_t cells)
{
    changes->change[from] -= tela_count_bits(cells);
    changes->change[to] += tela_count_bits(cells);
}

TELA_RULE void lung_start_timers(const lung_world *world, const lung_open_tile *tile, int row,
                                 int state, uint32_t cells)
{
    TELA_EACH_BIT(x, cells) {
        const int voxel = row * TELA_WORD + (int)x;
        const int32_t due =
            lung_due(&world->rules, state, world->rng, lung_id_in(world, tile->id, voxel));
        tile->berth->due[voxel] = due;
        tile->cells->next_due[row] = tela_min(tile->cells->next_due[row], due);
    }
}

/* Returns the cells that have just begun to express. */
TELA_RARE_RULE uint32_t lung_run_timers(const lung_world *world, const lung_open_tile *tile,
                                        int row, lung_cell_changes *changes)
{
    lung_epithelium *cells = tile->cells;
    const uint32_t bound = cells->bound[row];
    lung_count_change(changes, INCUBATING, APOPTOTIC, bound & cells->incubating[row]);
    lung_count_change(changes, EXPRESSING, APOPTOTIC, bound & ~cells->incubating[row]);
    lung_start_timers(world, tile, row, APOPTOTIC, bound);
    const uint32_t incubating = cells->incubating[row] & ~bound,
                   apoptotic = cells->apoptotic[row] | bound;

    uint32_t due = 0;
    int32_t next = LUNG_NEVER;
    TELA_EACH_BIT(x, cells->infected[row]) {
        const int32_t step = tile->berth->due[row * TELA_WORD + x];
        due |= (uint32_t)(step == (int32_t)world->rng.step) << x;
        next = tela_min(next, step == (int32_t)world->rng.step ? LUNG_NEVER : step);
    }
    const uint32_t expressing = due & incubating, dead = due & ~incubating;
    cells->next_due[row] = next;
    lung_start_timers(world, tile, row, EXPRESSING, expressing);
    lung_count_change(changes, INCUBATING, EXPRESSING, expressing);
    lung_count_change(changes, EXPRESSING, DEAD, dead & ~apoptotic);
    lung_count_change(changes, APOPTOTIC, DEAD, dead & apoptotic);
    if (dead) tela_add(&tile->digest->infected, -tela_count_bits(dead), TELA_ALONE);

    cells->bound[row] = 0;
    cells->incubating[row] = incubating & ~due;
    cells->apoptotic[row] = apoptotic & ~due;
    cells->infected[row] &= ~dead;
    cells->sheds[row] = (cells->sheds[row] & ~dead) | expressing;
    return expressing;
}

TELA_RULE void lung_shed(const lung_world *world, const lung_open_tile *tile, int row,
                         uint32_t shedding)
{
    float *virions = tile->berth->levels[VIRIONS] + row * TELA_WORD;
    float *chemokine = tile->berth->levels[CHEMOKINE] + row * TELA_WORD;
    TELA_UNROLL
    for (int x = 0; x < TELA_WORD; x += TELA_LANES) {
        const tela_lanes sheds = tela_lanes_from_bits(shedding >> x),
                         before = tela_lanes_load(chemokine + x);
        tela_lanes_store(virions + x,
                         lung_virions_after_shedding(&world->rules, sheds,
                                                     tela_lanes_load(virions + x), before));
        tela_lanes_store(chemokine + x,
                         lung_chemokine_after_shedding(&world->rules, sheds, before));
    }
    lung_update_rim(world, tile, VIRIONS, row, shedding);
    lung_update_rim(world, tile, CHEMOKINE, row, shedding);
}

/* The row's infected cells. */
TELA_RULE void lung_tend_row(const lung_world *world, const lung_open_tile *tile, int row,
                             lung_cell_changes *changes)
{
    const lung_epithelium *cells = tile->cells;
    if (cells->infected[row] == 0) return;
    const bool eventful =
        cells->bound[row] != 0 || cells->next_due[row] <= (int32_t)world->rng.step;
    const uint32_t too_new = eventful ? lung_run_timers(world, tile, row, changes) : 0;
    if (cells->sheds[row] & ~too_new) lung_shed(world, tile, row, cells->sheds[row] & ~too_new);
}

/* ---- Infection ----
 *
 * One uniform number serves a row. The first cell to be infected is the first at which the chance
 * of any so far passes that number, and a new one serves the rest. That is exact, and nearly always
 * a bound on the row's chance shows that there is none. */

TELA_RARE_RULE void lung_infect_row(const lung_world *world, const lung_open_tile *tile, int row,
                                    double uniform, lung_cell_changes *changes)
{
    lung_epithelium *cells = tile->cells;
    uint32_t infected = 0;
    double so_far = 0;
    TELA_EACH_BIT(x, cells->healthy[row]) {
        const int voxel = row * TELA_WORD + (int)x;
        so_far +=
            (1 - so_far) * lung_infection_chance(&world->rules, tile->berth->levels[VIRIONS][voxel],
                                                 tile->berth->levels[CHEMOKINE][voxel]);
        if (uniform >= so_far) continue;
        infected |= 1U << x;
        uniform = tela_fine_unit(
            tela_random(world->rng, lung_id_in(world, tile->id, voxel), DRAW_NEXT_INFECTION));
        so_far = 0;
    }
    if (infected == 0) return;
    if (cells->infected[row] == 0) cells->next_due[row] = LUNG_NEVER;
    lung_start_timers(world, tile, row, INCUBATING, infected);
    cells->healthy[row] &= ~infected;
    cells->sick[row] |= infected;
    cells->infected[row] |= infected;
    cells->incubating[row] |= infected;
    lung_count_change(changes, HEALTHY, INCUBATING, infected);
    tela_add(&tile->digest->infected, tela_count_bits(infected), TELA_ALONE);
}

/* No cell's chance, nor their sum, is more than this for these virions in all. It allows for
 * rounding. */
TELA_RULE double lung_exposure_bound(const lung_rules *rules, float virions)
{
    return rules->infectivity > 0 ? 1.001 * rules->infectivity * virions : 0;
}

TELA_RULE void lung_expose_row(const lung_world *world, const lung_open_tile *tile, int row,
                               double uniform, lung_cell_changes *changes)
{
    const float *virions = tile->berth->levels[VIRIONS] + row * TELA_WORD;
    const uint32_t healthy = tile->cells->healthy[row];
    tela_lanes sum = tela_lanes_of(0);
    TELA_UNROLL
    for (int x = 0; x < TELA_WORD; x += TELA_LANES)
        sum += tela_lanes_from_bits(healthy >> x) * tela_lanes_load(virions + x);
    if (uniform < lung_exposure_bound(&world->rules, tela_lanes_sum(sum)))
        lung_infect_row(world, tile, row, uniform, changes);
}

/* Under this bound for a whole tile, most rows' numbers are never drawn. */
#define LUNG_RARE_EXPOSURE 0.125

/* Finds the rows whose number is below `bound`, and exposes those among `rows`. */
TELA_RULE void lung_expose_rarely(const lung_world *world, lung_awake_tile awake, double bound,
                                  uint32_t rows, lung_cell_changes *changes)
{
    tela_trials trials = tela_trials_begin(bound, LUNG_ROWS);
    while (tela_trials_next(&trials, world->rng, awake.id, DRAW_RARE_EXPOSURE)) {
        const tela_draw rest = {{trials.draw.word[2], trials.draw.word[3], 0, 0}};
        const lung_open_tile tile = lung_open(world, awake);
        if (rows >> trials.at & 1 && tile.cells->healthy[trials.at] != 0)
            lung_expose_row(world, &tile, trials.at, bound * tela_fine_unit(rest), changes);
    }
}

/* ---- Foci ---- */

typedef struct {
    lung_world world;
    const int64_t *sites; /* in awake tiles */
    float virions;
} lung_inoculum;

TELA_RULE void lung_inoculate(const lung_inoculum *job, int64_t index)
{
    const lung_world *world = &job->world;
    const int64_t site = job->sites[index];
    const lung_awake_tile awake = {0, 0, lung_tile_of(world, site)->berths[LUNG_HERE]};
    const lung_open_tile tile = lung_open(world, awake);
    const int voxel = (int)(site % LUNG_VOXELS);
    tile.berth->levels[VIRIONS][voxel] = job->virions;
    tile.digest->total[VIRIONS] = 1e30F; /* unknown */
    lung_update_rim(world, &tile, VIRIONS, voxel / TELA_WORD, tela_site_bit(site));
}

#endif
