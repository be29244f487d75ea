/* How cells bid for patches, and how the bids are settled. A CPU cannot foresee which bids will be
 * void, so these rules choose with masks where they might have branched. */
#ifndef TELA_WOUND_MOVES_H
#define TELA_WOUND_MOVES_H

#include "models/wound/world.h"

/* The patch at that offset. If no cell can ever be there it is `from`, which is held, so a bid for
 * it is void. */
TELA_RULE tela_point wound_aim(const wound_plan *plan, tela_point from, tela_point offset)
{
    const tela_point to = tela_point_plus(from, offset);
    const int open = -(int)(wound_inside(plan, to) & (to.x >= plan->epithelium));
    const tela_point allowed = {offset.x & open, offset.y & open, offset.z & open};
    return tela_point_plus(from, allowed);
}

/* A patch from wound_aim, in the terms that a bid uses. */
typedef struct {
    uint32_t word, flat;
    uint32_t xy, z; /* as in a cell */
} wound_target;

TELA_RULE wound_target wound_target_at(const wound_plan *plan, tela_point patch)
{
    const uint32_t flat = wound_flat(plan, patch), z = (uint32_t)patch.z;
    const uint32_t layer = z - (uint32_t)plan->window.from[2];
    const wound_target target = {layer * (uint32_t)wound_layer_words(plan) + flat / TELA_WORD, flat,
                                 (uint32_t)patch.y << 16 | (uint32_t)patch.x, z};
    return target;
}

/* The patch's bit in its word if a cell may bid for it, else 0. `swims` is all ones for a cell that
 * may enter a capillary, else 0. */
TELA_RULE uint32_t wound_opening(const wound_plan *plan, const tela_bids *bids, wound_target target,
                                 uint32_t swims)
{
    return tela_site_bit(target.flat) & (plan->tissue[target.flat / TELA_WORD] | swims) &
           ~tela_held(&bids->sites[target.word]);
}

/* Bids for the patch if it is open, and returns whether it did. */
TELA_RULE bool wound_bid(const wound_plan *plan, const tela_bids *bids, wound_target target,
                         uint32_t swims, int64_t *clashes)
{
    const uint32_t bit = wound_opening(plan, bids, target, swims);
    *clashes += tela_bid(&bids->sites[target.word], bit);
    return bit != 0;
}

/* A plain cell's bid is the site that it wants and, in the low bits, how far that is from its own.
 */
enum { WOUND_HOP_BITS = 26, PLAIN_CELL = -1 };

TELA_RULE int32_t wound_hop(const wound_plan *plan, tela_point from, tela_point to)
{
    return (to.z - from.z) * plan->layer_sites +
           (int32_t)(wound_flat(plan, to) - wound_flat(plan, from));
}

/* The bid's low 31 bits. Those above are the target's word. */
TELA_RULE uint32_t wound_plain_step(wound_target target, int32_t hop)
{
    return target.flat % TELA_WORD << WOUND_HOP_BITS |
           (uint32_t)(hop + (1 << (WOUND_HOP_BITS - 1)));
}

TELA_RULE uint64_t wound_plain_bid(uint32_t word, uint32_t step)
{
    return (uint64_t)word << (WOUND_HOP_BITS + TELA_WORD_BITS) | step;
}

TELA_RULE int64_t wound_plain_target(uint64_t bid)
{
    return (int64_t)(bid >> WOUND_HOP_BITS);
}

TELA_RULE int64_t wound_plain_origin(uint64_t bid)
{
    return wound_plain_target(bid) - (int64_t)(bid & ((1 << WOUND_HOP_BITS) - 1)) +
           (1 << (WOUND_HOP_BITS - 1));
}

/* Lists a cell that will exist if it wins the patch that it has bid for, and that leaves no site
 * when it does. `mark` is CELL_NEWBORN or CELL_GUEST. */
TELA_RULE void wound_add_hopeful(const wound_world *world, wound_cell cell, tela_point origin,
                                 int mark)
{
    const int64_t index = wound_extend_list(world, 1);
    if (index < 0) return;
    world->cells[index] = wound_placed(cell, origin);
    cell.state |= mark;
    world->moved[index] = cell;
}

/* ---- Settling. Each of the first two returns whether the cell must enter a contest. ---- */

TELA_RULE bool wound_settle_plain(const tela_bids *bids, uint64_t bid)
{
    return tela_settle_move(bids, wound_plain_origin(bid), wound_plain_target(bid), TELA_PLAIN,
                            TELA_ALONE);
}

/* A cell that stays leaves its site and takes it again, which costs less than telling it apart,
 * unless each change needs a lock. */
TELA_RULE bool wound_settle_listed(const wound_plan *plan, const tela_bids *bids, wound_cell before,
                                   wound_cell after, tela_access access)
{
    const int64_t origin = wound_site(plan, wound_place_of(before)),
                  target = wound_site(plan, wound_place_of(after));
    if (!(after.state & (CELL_DEAD | CELL_NEWBORN | CELL_GUEST)))
        return (access == TELA_ALONE || origin != target) &&
               tela_settle_move(bids, origin, target, TELA_LISTED, access);
    if (after.state & CELL_DEAD) {
        tela_flip_site(bids, origin, TELA_LISTED, access);
        return false;
    }
    if (tela_site_contested(bids, target, access)) return true;
    tela_take_site(bids, target, TELA_LISTED, false, access);
    return false;
}

TELA_RULE tela_contestant wound_plain_contestant(uint64_t bid)
{
    return tela_contestant_for(wound_plain_target(bid), wound_plain_origin(bid), PLAIN_CELL);
}

TELA_RULE tela_contestant wound_listed_contestant(const wound_world *world, int64_t index)
{
    return tela_contestant_for(wound_site(&world->plan, wound_place_of(world->moved[index])),
                               wound_site(&world->plan, wound_place_of(world->cells[index])),
                               (int32_t)index);
}

TELA_RULE uint64_t wound_bidder_id(const wound_plan *plan, const tela_contestant *contestant)
{
    return wound_id(wound_site_patch(plan, contestant->origin));
}

/* A mover that loses stays where it was, and a hopeful that loses never existed. */
TELA_RULE void wound_judge_contestant(const wound_world *world, int64_t index)
{
    const tela_contestant contestant = world->bids.contestants[index];
    const bool plain = contestant.cell == PLAIN_CELL;
    const bool hopeful = contestant.cell >= world->cell_count;
    if (tela_wins_contest(&world->bids, &contestant)) {
        const tela_holder holder = plain ? TELA_PLAIN : TELA_LISTED;
        tela_take_site(&world->bids, contestant.site, holder, true, TELA_SHARED);
        if (!hopeful) tela_flip_site(&world->bids, contestant.origin, holder, TELA_SHARED);
    } else if (hopeful) {
        world->moved[contestant.cell].state |= CELL_DEAD;
    } else if (!plain) {
        wound_cell *cell = &world->moved[contestant.cell];
        *cell = wound_placed(*cell, wound_site_patch(&world->plan, contestant.origin));
    }
}

#endif
