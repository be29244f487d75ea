/* The first half of a step: what listed cells do. All of it reads the state
 * at the start of the step. A CPU thread must be alone within reach of a move or a secretion. */
#ifndef TELA_WOUND_CELLS_H
#define TELA_WOUND_CELLS_H

#include "models/wound/cues.h"
#include "models/wound/moves.h"

/* The work of one cell in one step. It is done by each rank that owns a patch in reach. */
typedef struct {
    tela_point at;
    int32_t kind;
    float visits;
    uint32_t added[PROTEINS]; /* by each visit, as in a ledger */
} wound_errand;

TELA_RULE wound_errand wound_errand_of(const wound_rules *rules, wound_cell cell, tela_lanes h,
                                       tela_ruled_cell *ruled)
{
    const float visits =
        rules->kinds[wound_breed_of(cell)].visits * tela_factor(ruled, HOOK_WORK, 1);
    wound_errand errand = {wound_place_of(cell), wound_kind_of(cell), visits, {0, 0, 0}};
    if (errand.kind != FIBROBLAST) return errand;
    TELA_UNROLL
    for (int protein = 0; protein < PROTEINS; protein++) {
        /* A hundred capacities fill a patch as surely as any more. */
        const float added =
            tela_minf(wound_deposit(rules, protein, h, ruled) / rules->capacity, 100);
        errand.added[protein] = (uint32_t)(added * WOUND_FIXED + 0.5F);
    }
    return errand;
}

TELA_RULE void wound_work(const wound_world *world, wound_errand errand)
{
    const wound_rules *rules = &world->rules;
    const uint64_t id = wound_id(errand.at);
    const bool builds = errand.kind == FIBROBLAST;
    const int visits = wound_visits(errand.visits, tela_random(world->rng, id, DRAW_WORK).word[0]);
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
    daughter.state &= CELL_KIND | CELL_ACTIVE | CELL_ADDED;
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

/* Those that this step of a cell can come to. Most cells that sense anything are resting. */
TELA_RULE uint64_t wound_hooks_in_play(wound_cell cell, wound_ground ground)
{
    if (wound_is_active(cell))
        return ~(tela_bit_run(HOOK_ACTIVATION, 2) | tela_bit(HOOK_RECRUITMENT));
    return tela_bit_run(HOOK_SPEED, 2) | (ground.damaged ? tela_bit_run(HOOK_ACTIVATION, 2) : 0);
}

/* The caller adds to the chemicals what an active cell has `secreted`. */
TELA_RULE wound_cell wound_step_cell(const wound_world *world, wound_cell cell, tela_draw draw,
                                     tela_lanes *secreted, int64_t *clashes, tela_ruled_cell *ruled)
{
    const wound_rules *rules = &world->rules;
    const wound_kind *own = &rules->kinds[wound_breed_of(cell)];
    const tela_point here = wound_place_of(cell);
    const wound_ground ground = wound_ground_at(world, here, wound_is_active_fibroblast(cell));
    tela_lanes sensed;
    wound_drift drift = {0, 0, 0};
    if (wound_follows_signals(cell, ground)) {
        const tela_reading reading = tela_sense(&world->chemicals, here, true);
        wound_meet_cell(world, cell, reading.level, wound_hooks_in_play(cell, ground), ruled);
        sensed = wound_sensed(rules, reading.level);
        drift = wound_chemotaxis(rules, own, sensed, &reading, ruled);
    } else {
        const tela_lanes excess = wound_excess_at(world, here);
        wound_meet_cell(world, cell, excess, wound_hooks_in_play(cell, ground), ruled);
        sensed = wound_sensed(rules, excess);
    }
    const tela_lanes h = wound_effect(sensed);
    if (wound_is_active(cell)) {
        *secreted = wound_secretion(own, h, ground, ruled);
        if (ruled && tela_exchanges_signals(world->signals, ruled->kind))
            tela_exchange_signals(world->signals, ruled, here);
        if (wound_works(cell)) wound_work(world, wound_errand_of(rules, cell, h, ruled));
    }

    const wound_cell next =
        wound_after_change(rules, cell, h, ground, draw.word[3], world->rng, wound_id(here), ruled);
    if (next.state & CELL_DIVIDES) wound_divide(world, next, draw, clashes);
    if (next.state & (CELL_DEAD | CELL_DIVIDES)) return next;
    const tela_point to =
        wound_aim(&world->plan, here,
                  wound_offset(drift, wound_jump(own, ruled), world->plan.dimensions, draw));
    if (wound_is_held_back(world, cell, ground, to)) return next;
    return wound_bid_to_move(&world->plan, &world->bids, next, wound_target_at(&world->plan, to),
                             clashes);
}

/* Whether a cell in this tile has nothing to sense and nothing to do. */
TELA_RULE bool wound_is_quiet(const wound_world *world, wound_cell cell, int tile)
{
    if (wound_is_active(cell) || world->rules.restless >> wound_breed_of(cell) & 1) return false;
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

#endif
