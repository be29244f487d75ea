/* The first half of a step: what listed cells, capillaries and clots do. All of it reads the state
 * at the start of the step. A CPU thread must be alone within reach of a move or a secretion. */
#ifndef TELA_WOUND_CELLS_H
#define TELA_WOUND_CELLS_H

#include "models/wound/moves.h"

/* The work of one cell in one step. It is done by each rank that owns a patch in reach. */
typedef struct {
    tela_point at;
    int32_t kind;
    uint32_t added[PROTEINS]; /* by each visit, as in a ledger */
} wound_errand;

TELA_RULE wound_errand wound_errand_of(const wound_rules *rules, wound_cell cell, tela_lanes h)
{
    wound_errand errand = {wound_place_of(cell), wound_kind_of(cell), {0, 0, 0}};
    if (errand.kind != FIBROBLAST) return errand;
    TELA_UNROLL
    for (int protein = 0; protein < PROTEINS; protein++) {
        /* A hundred capacities fill a patch as surely as any more. */
        const float added = tela_minf(wound_deposit(rules, protein, h) / rules->capacity, 100);
        errand.added[protein] = (uint32_t)(added * WOUND_FIXED + 0.5F);
    }
    return errand;
}

TELA_RULE void wound_work(const wound_world *world, wound_errand errand)
{
    const wound_rules *rules = &world->rules;
    const uint64_t id = wound_id(errand.at);
    const bool builds = errand.kind == FIBROBLAST;
    const int visits =
        wound_visits(&rules->kinds[errand.kind], tela_random(world->rng, id, DRAW_WORK).word[0]);
    for (int visit = 0; visit < visits; visit++) {
        const tela_draw draw = tela_random(world->rng, id, tela_nth(DRAW_VISIT, visit));
        const tela_point patch = tela_point_plus(
            errand.at, wound_random_offset(rules->reach, world->plan.dimensions, draw));
        const int64_t stored = wound_owns(world, patch) ? tela_stored_at(&world->tiles, patch) : -1;
        if (!wound_is_injured(world, stored)) continue;
        tela_set(&wound_row_at(world, stored)->visited,
                 wound_row_bit(stored) << (builds ? ROW_BUILT : 0), TELA_ALONE);
        if (!builds) continue;
        TELA_UNROLL
        for (int protein = 0; protein < PROTEINS; protein++)
            tela_add_saturating(&world->ledgers[stored].added[protein], errand.added[protein]);
    }
}

/* Where a random step leads, or a patch in reach. */
TELA_RULE tela_point wound_wander(const wound_plan *plan, tela_point from, float spread,
                                  tela_draw draw)
{
    return wound_aim(plan, from, wound_random_offset(spread, plan->dimensions, draw));
}

/* Where the plain cell at `from` would go. A CPU works this out a batch at a time. */
TELA_RULE tela_point wound_plain_aim(const wound_world *world, tela_point from)
{
    return wound_wander(&world->plan, from, world->rules.kinds[FIBROBLAST].jump,
                        tela_random(world->rng, wound_id(from), DRAW_CELL));
}

/* The parent stays put. */
TELA_RULE void wound_divide(const wound_world *world, wound_cell parent, tela_draw draw,
                            int64_t *clashes)
{
    const wound_plan *plan = &world->plan;
    const tela_point here = wound_place_of(parent),
                     to = wound_wander(plan, here, world->rules.reach, draw);
    if (!wound_bid(plan, &world->bids, wound_target_at(plan, to), 0, clashes)) return;
    wound_cell daughter = wound_placed(parent, to);
    daughter.state = FIBROBLAST | CELL_ACTIVE;
    wound_add_hopeful(world, daughter, here, CELL_NEWBORN);
}

/* Returns the cell where it hopes to be. Only a cell in a capillary may enter one. */
TELA_RULE wound_cell wound_bid_to_move(const wound_plan *plan, const tela_bids *bids,
                                       wound_cell cell, wound_target target, int64_t *clashes)
{
    const uint32_t swims = (wound_tissue_from(plan, wound_place_of(cell)) & 1) - 1;
    const uint32_t moves = -(uint32_t)wound_bid(plan, bids, target, swims, clashes);
    cell.xy ^= (cell.xy ^ target.xy) & moves;
    cell.z ^= (cell.z ^ target.z) & moves;
    return cell;
}

/* An active fibroblast does not leave the injury. */
TELA_RULE bool wound_is_held_back(const wound_world *world, wound_cell cell, wound_ground ground,
                                  tela_point to)
{
    return ground.injured && wound_is_active_fibroblast(cell) && !wound_is_injured_near(world, to);
}

TELA_RARE_RULE wound_cell wound_step_alert_cell(const wound_world *world, wound_cell cell,
                                                tela_draw draw, int64_t *clashes)
{
    const wound_rules *rules = &world->rules;
    const tela_point here = wound_place_of(cell);
    const wound_ground ground = wound_ground_at(world, here, wound_is_active_fibroblast(cell));
    const int kind = wound_kind_of(cell);
    tela_lanes sensed;
    wound_drift drift = {0, 0, 0};
    if (wound_follows_signals(cell, ground)) {
        const tela_reading reading = tela_sense(&world->chemicals, here, true);
        sensed = wound_sensed(rules, reading.level);
        drift = wound_chemotaxis(rules, kind, sensed, &reading);
    } else {
        sensed = wound_sensed(rules, wound_excess_at(world, here));
    }
    const tela_lanes h = wound_effect(sensed);
    if (wound_is_active(cell)) {
        tela_secrete(&world->chemicals, here, 1, wound_secretion(rules, kind, h, ground));
        if (wound_works(cell)) wound_work(world, wound_errand_of(rules, cell, h));
    }

    const wound_cell next =
        wound_after_change(rules, cell, h, ground, draw.word[3], world->rng, wound_id(here));
    if (next.state & CELL_DIVIDES) wound_divide(world, next, draw, clashes);
    if (next.state & (CELL_DEAD | CELL_DIVIDES)) return next;
    const tela_point to =
        wound_aim(&world->plan, here,
                  wound_offset(drift, rules->kinds[kind].jump, world->plan.dimensions, draw));
    if (wound_is_held_back(world, cell, ground, to)) return next;
    return wound_bid_to_move(&world->plan, &world->bids, next, wound_target_at(&world->plan, to),
                             clashes);
}

/* Whether a cell in this tile has nothing to sense and nothing to do. */
TELA_RULE bool wound_is_quiet(const wound_world *world, wound_cell cell, int tile)
{
    if (wound_is_active(cell)) return false;
    if (world->outlooks[tile].quiet) return true;
    return wound_kind_of(cell) == FIBROBLAST &&
           !wound_ground_at(world, wound_place_of(cell), false).damaged;
}

/* What is left of an alert cell's step. The target is from wound_wander. */
TELA_RULE wound_cell wound_step_quiet_cell(const wound_plan *plan, const tela_bids *bids,
                                           wound_cell cell, wound_target target, int64_t *clashes)
{
    cell.state &= CELL_LASTING;
    cell = wound_aged(cell, tela_lanes_of(0));
    return cell.state & CELL_DEAD ? cell : wound_bid_to_move(plan, bids, cell, target, clashes);
}

/* Draws candidates at the tile's highest chance, and thins them to each one's own. A tile that is
 * busy does so layer by layer, which shares the work among a GPU's threads; else layer 0 stands for
 * all. */
TELA_RULE void wound_recruit(const wound_world *world, int tile, int layer, int64_t *clashes)
{
    const wound_rules *rules = &world->rules;
    const wound_outlook outlook = world->outlooks[tile];
    if (layer > 0 && !outlook.busy) return;
    const tela_bucket column = wound_capillaries_of(world, tile);
    tela_point corner = tela_tile_corner(&world->tiles, tile);
    corner.z += layer;
    const int layers =
        tela_min(outlook.busy ? 1 : world->tiles.layers, world->plan.size[2] - corner.z);

    tela_trials trials = tela_trials_begin(outlook.recruitment, column.count * layers);
    while (tela_trials_next(&trials, world->rng, wound_id(corner), DRAW_RECRUIT)) {
        const int within = world->capillaries[column.start + trials.at % column.count];
        const tela_point patch = {corner.x + within % TELA_TILE, corner.y + within / TELA_TILE,
                                  corner.z + trials.at / column.count};
        const int64_t site = wound_site(&world->plan, patch);
        if (tela_site_held(&world->bids, site)) continue;

        const tela_lanes h = outlook.awake
                                 ? wound_effect(wound_sensed(rules, wound_excess_at(world, patch)))
                                 : tela_lanes_of(0);
        const float neutrophil = wound_recruitment(rules, NEUTROPHIL, h);
        const float either = neutrophil + wound_recruitment(rules, MACROPHAGE, h);
        /* Chances that add up to more than 1 keep their ratio. */
        const float pick =
            tela_unit(trials.draw.word[2]) * tela_maxf(either, tela_minf(outlook.recruitment, 1));
        if (pick >= either) continue;
        const int kind = pick < neutrophil ? NEUTROPHIL : MACROPHAGE;
        *clashes += tela_bid(tela_sites_at(&world->bids, site), tela_site_bit(site));
        wound_add_hopeful(
            world,
            wound_resting_cell(kind, patch,
                               wound_within(rules->kinds[kind].life, trials.draw.word[3])),
            patch, CELL_NEWBORN);
    }
}

TELA_RULE void wound_release_from_clots(const wound_world *world, int64_t row)
{
    const uint32_t clots = world->rows[row].clots;
    if (clots == 0) return;
    uint32_t bursting = 0;
    for (int n = 0; n < TELA_TILE; n++)
        bursting |= (uint32_t)(world->ledgers[row * TELA_TILE + n].clot_age < world->rules.burst)
                    << n;
    const tela_point start = tela_stored_point(&world->tiles, row * TELA_TILE);
    tela_secrete(&world->chemicals, start, clots & bursting,
                 wound_clot_secretion(&world->rules, true));
    tela_secrete(&world->chemicals, start, clots & ~bursting,
                 wound_clot_secretion(&world->rules, false));
}

#endif
