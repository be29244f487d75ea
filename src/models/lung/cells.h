/* The epithelial cells' part of a step: timers, infection and shedding. An item is one row of an
 * awake tile, which no other thread touches. `ruled` is whether the world has additions. */
#ifndef TELA_LUNG_CELLS_H
#define TELA_LUNG_CELLS_H

#include "models/lung/yields.h"

#define LUNG_ROW_ENDS (1U | 1U << (TELA_WORD - 1))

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

TELA_RULE lung_open_tile lung_open_slot(const lung_world *world, int32_t slot)
{
    const lung_awake_tile awake = {world->tiles[slot].id, slot,
                                   world->tiles[slot].berths[LUNG_HERE]};
    return lung_open(world, awake);
}

TELA_RULE int64_t lung_site_in(const lung_world *world, const lung_open_tile *tile, int voxel)
{
    return (tile->cells - world->epithelia) * LUNG_VOXELS + voxel;
}

/* The copies of a row's voxel in the rim that this step reads. A corner has two, and most have
 * none. */
typedef struct {
    float *at[2];
} lung_copies;

TELA_RULE lung_copies lung_copies_of(const lung_world *world, const lung_open_tile *tile,
                                     int substance, int row, int x)
{
    float *rim = lung_rim(tile->berth, world->dimensions, substance, world->rng.step);
    const int whole = lung_rim_row(world->dimensions, row);
    const lung_copies copies = {{whole >= 0 ? rim + whole + x : 0, x == 0 ? rim + RIM_WEST + row
                                                                   : x == TELA_WORD - 1
                                                                       ? rim + RIM_EAST + row
                                                                       : 0}};
    return copies;
}

TELA_RULE void lung_set_copies(lung_copies copies, float level)
{
    if (copies.at[0]) *copies.at[0] = level;
    if (copies.at[1]) *copies.at[1] = level;
}

/* Between steps. */
TELA_RULE void lung_set_level(const lung_world *world, const lung_open_tile *tile, int substance,
                              int voxel, float level)
{
    tile->berth->levels[substance][voxel] = level;
    lung_set_copies(lung_copies_of(world, tile, substance, voxel / TELA_WORD, voxel % TELA_WORD),
                    level);
}

TELA_RULE void lung_count_change(lung_cell_changes *changes, int from, int to, uint32_t cells)
{
    changes->change[from] -= tela_count_bits(cells);
    changes->change[to] += tela_count_bits(cells);
}

TELA_RULE void lung_start_timers(const lung_world *world, bool ruled, const lung_open_tile *tile,
                                 int row, int state, uint32_t cells)
{
    TELA_EACH_BIT(x, cells) {
        const int voxel = row * TELA_WORD + (int)x;
        const double mean = lung_mean_life(world, ruled, state, lung_site_in(world, tile, voxel));
        const int32_t due = lung_due(mean, state, world->rng, lung_id_in(world, tile->id, voxel));
        tile->berth->due[voxel] = due;
        tile->cells->next_due[row] = tela_min(tile->cells->next_due[row], due);
    }
}

/* Returns the cells that have just begun to express. */
TELA_RARE_RULE uint32_t lung_run_timers(const lung_world *world, bool ruled,
                                        const lung_open_tile *tile, int row,
                                        lung_cell_changes *changes)
{
    lung_epithelium *cells = tile->cells;
    const uint32_t bound = cells->bound[row];
    tela_fetch_row(tile->berth->due + row * TELA_WORD);
    lung_count_change(changes, INCUBATING, APOPTOTIC, bound & cells->incubating[row]);
    lung_count_change(changes, EXPRESSING, APOPTOTIC, bound & ~cells->incubating[row]);
    lung_start_timers(world, ruled, tile, row, APOPTOTIC, bound);
    const uint32_t apoptotic = cells->apoptotic[row] | bound;

    uint32_t due = 0;
    int32_t next = LUNG_NEVER;
    TELA_EACH_BIT(x, cells->infected[row]) {
        const int32_t step = tile->berth->due[row * TELA_WORD + x];
        due |= (uint32_t)(step == (int32_t)world->rng.step) << x;
        next = tela_min(next, step == (int32_t)world->rng.step ? LUNG_NEVER : step);
    }
    const lung_fates fates =
        lung_fates_of(cells->incubating[row], cells->apoptotic[row], bound, due);
    const uint32_t expressing = fates.expressing, dead = fates.dead;
    cells->next_due[row] = next;
    lung_start_timers(world, ruled, tile, row, EXPRESSING, expressing);
    lung_count_change(changes, INCUBATING, EXPRESSING, expressing);
    lung_count_change(changes, EXPRESSING, DEAD, dead & ~apoptotic);
    lung_count_change(changes, APOPTOTIC, DEAD, dead & apoptotic);
    if (dead) tela_add(&tile->digest->infected, -tela_count_bits(dead), TELA_ALONE);

    cells->bound[row] = 0;
    cells->incubating[row] &= ~(bound | due);
    cells->apoptotic[row] = fates.apoptotic;
    cells->infected[row] &= ~dead;
    cells->sheds[row] = (cells->sheds[row] & ~dead) | expressing;
    return expressing;
}

/* A tile's own voxels gain what is shed as the step of the fields reads them, which saves a pass
 * over memory. So this only notes who sheds, and returns those on the rim, which neighbours read.
 */
TELA_RULE uint32_t lung_shed(const lung_world *world, const lung_open_tile *tile, int row,
                             uint32_t shedding)
{
    const lung_rules *rules = &world->rules;
    uint32_t guarded = 0;
    if (rules->guarded_virions_shed != rules->virions_shed)
        TELA_EACH_BIT(x, shedding)
            guarded |= (uint32_t)(tile->berth->levels[CHEMOKINE][row * TELA_WORD + x] > 0) << x;
    tile->cells->shedding[row] = shedding;
    tile->cells->guarded[row] = guarded;
    if (shedding == 0) return 0;

    tile->digest->stirred[VIRIONS] = tile->digest->stirred[CHEMOKINE] = true;
    return lung_rim_row(world->dimensions, row) >= 0 ? shedding : shedding & LUNG_ROW_ENDS;
}

TELA_RULE void lung_shed_on_rim(const lung_world *world, const lung_open_tile *tile, int row, int x)
{
    const uint32_t guarded = tile->cells->guarded[row] >> x & 1;
    lung_copies copies[SUBSTANCES];
    tela_floats levels[SUBSTANCES];
    TELA_UNROLL
    for (int substance = 0; substance < SUBSTANCES; substance++) {
        copies[substance] = lung_copies_of(world, tile, substance, row, x);
        const float *copy =
            copies[substance].at[0] ? copies[substance].at[0] : copies[substance].at[1];
        levels[substance] = lung_after_shedding(&world->rules, substance,
                                                tela_floats_of(copy ? *copy : 0), 1, guarded);
    }
    TELA_UNROLL
    for (int substance = 0; substance < SUBSTANCES; substance++)
        lung_set_copies(copies[substance], tela_floats_first(levels[substance]));
}

TELA_CALLED_RULE void lung_shed_by_rule(const lung_world *world, const lung_open_tile *tile,
                                        int row, uint32_t shedding)
{
    lung_yields fresh, *yields = &fresh;
    if (world->added->keeps_yields)
        yields = &world->yields[(tile->digest - world->digests) * LUNG_ROWS + row];
    else
        memset(&fresh, 0, sizeof fresh);
    if ((shedding | yields->shedding) == 0) return;
    lung_renew_yields(world, lung_site_in(world, tile, row * TELA_WORD), shedding,
                      tile->cells->apoptotic[row], tile->berth->levels[CHEMOKINE] + row * TELA_WORD,
                      yields);
    if (shedding == 0) return;
    tile->digest->stirred[VIRIONS] = tile->digest->stirred[CHEMOKINE] = true;
    lung_add_yields(world, tile->berth, row, yields);
}

/* The row's infected cells. Returns those that lung_shed_on_rim must then be called for. */
TELA_RULE uint32_t lung_tend_row(const lung_world *world, bool ruled, const lung_open_tile *tile,
                                 int row, lung_cell_changes *changes)
{
    const lung_epithelium *cells = tile->cells;
    if (cells->infected[row] == 0) return 0;
    const bool eventful =
        cells->bound[row] != 0 || cells->next_due[row] <= (int32_t)world->rng.step;
    const uint32_t too_new = eventful ? lung_run_timers(world, ruled, tile, row, changes) : 0;
    if (!lung_has_rule(world, ruled, KIND_EXPRESSING, lung_production_hooks()))
        return lung_shed(world, tile, row, cells->sheds[row] & ~too_new);
    lung_shed_by_rule(world, tile, row, cells->sheds[row] & ~too_new);
    return 0;
}

/* ---- Infection ----
 *
 * One uniform number serves a row. The first cell to be infected is the first at which the chance
 * of any so far passes that number, and a new one serves the rest. That is exact, and nearly always
 * a bound on the row's chance shows that there is none. */

/* No cell's chance, nor their sum, is more than this for these virions in all, if no factor on
 * infectivity passes `ceiling`. It allows for rounding. */
TELA_RULE double lung_exposure_bound(const lung_rules *rules, float ceiling, float virions)
{
    return rules->infectivity > 0 ? 1.001 * rules->infectivity * virions * ceiling : 0;
}

/* For each voxel of a row, the virions on `cells` from it on. */
TELA_RULE void lung_sum_onward(const float *virions, uint32_t cells, float *onward)
{
    float sum = 0;
    for (int x = TELA_WORD - 1; x >= 0; x--) onward[x] = sum += cells >> x & 1 ? virions[x] : 0;
}

TELA_RARE_RULE void lung_infect_row(const lung_world *world, bool ruled, const lung_open_tile *tile,
                                    int row, float ceiling, double uniform,
                                    lung_cell_changes *changes)
{
    lung_epithelium *cells = tile->cells;
    uint32_t infected = 0;
    double so_far = 0;
    const bool by_rule = lung_has_rule(world, ruled, KIND_HEALTHY, tela_bit(HOOK_INFECTIVITY));
    tela_fetch_row(tile->berth->levels[CHEMOKINE] + row * TELA_WORD);
    float onward[TELA_WORD];
    if (by_rule)
        lung_sum_onward(tile->berth->levels[VIRIONS] + row * TELA_WORD, cells->healthy[row],
                        onward);
    TELA_EACH_BIT(x, cells->healthy[row]) {
        /* Formulas cost enough to stop once the rest of the row cannot reach the number. */
        if (by_rule && uniform >= so_far + lung_exposure_bound(&world->rules, ceiling, onward[x]))
            break;
        const int voxel = row * TELA_WORD + (int)x;
        const float virions = tile->berth->levels[VIRIONS][voxel];
        so_far += (1 - so_far) *
                  (by_rule && virions > 0
                       ? lung_ruled_infection_chance(world, lung_site_in(world, tile, voxel))
                       : lung_infection_chance(&world->rules, virions,
                                               tile->berth->levels[CHEMOKINE][voxel]));
        if (uniform >= so_far) continue;
        infected |= 1U << x;
        uniform = tela_fine_unit(
            tela_random(world->rng, lung_id_in(world, tile->id, voxel), DRAW_NEXT_INFECTION));
        so_far = 0;
    }
    if (infected == 0) return;
    if (cells->infected[row] == 0) cells->next_due[row] = LUNG_NEVER;
    lung_start_timers(world, ruled, tile, row, INCUBATING, infected);
    cells->healthy[row] &= ~infected;
    cells->sick[row] |= infected;
    cells->infected[row] |= infected;
    cells->incubating[row] |= infected;
    lung_count_change(changes, HEALTHY, INCUBATING, infected);
    tela_add(&tile->digest->infected, tela_count_bits(infected), TELA_ALONE);
}

TELA_RULE void lung_expose_row(const lung_world *world, bool ruled, const lung_open_tile *tile,
                               int row, float ceiling, double uniform, lung_cell_changes *changes)
{
    const float *virions = tile->berth->levels[VIRIONS] + row * TELA_WORD;
    const uint32_t healthy = tile->cells->healthy[row];
    tela_lanes sum = tela_lanes_of(0);
    TELA_UNROLL
    for (int x = 0; x < TELA_WORD; x += TELA_LANES)
        sum += tela_lanes_from_bits(healthy >> x) * tela_lanes_load(virions + x);
    if (uniform < lung_exposure_bound(&world->rules, ceiling, tela_lanes_sum(sum)))
        lung_infect_row(world, ruled, tile, row, ceiling, uniform, changes);
}

/* Under this bound for a whole tile, most rows' numbers are never drawn. */
#define LUNG_RARE_EXPOSURE 0.125

/* Finds the rows whose number is below `bound`, and exposes those among `rows`. */
TELA_RULE void lung_expose_rarely(const lung_world *world, bool ruled, lung_awake_tile awake,
                                  float ceiling, double bound, uint32_t rows,
                                  lung_cell_changes *changes)
{
    tela_trials trials = tela_trials_begin(bound, LUNG_ROWS);
    while (tela_trials_next(&trials, world->rng, awake.id, DRAW_RARE_EXPOSURE)) {
        const tela_draw rest = {{trials.draw.word[2], trials.draw.word[3], 0, 0}};
        const lung_open_tile tile = lung_open(world, awake);
        if (rows >> trials.at & 1 && tile.cells->healthy[trials.at] != 0)
            lung_expose_row(world, ruled, &tile, trials.at, ceiling, bound * tela_fine_unit(rest),
                            changes);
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
    const lung_open_tile tile = lung_open_slot(world, (int32_t)(site / LUNG_VOXELS));
    lung_set_level(world, &tile, VIRIONS, (int)(site % LUNG_VOXELS), job->virions);
    tile.digest->total[VIRIONS] = 1e30F; /* unknown */
    tile.digest->stirred[VIRIONS] = true;
    lung_note_reached(world, (int32_t)(site / LUNG_VOXELS));
}

#endif
