/* How cells bid for patches, and how the bids are settled. */
#ifndef TELA_WOUND_MOVES_H
#define TELA_WOUND_MOVES_H

#include "models/wound/world.h"

/* A plain cell's bid is its id and, above that, five bits of offset for each axis. */
enum { WOUND_PLAIN_JUMP = 15, PLAIN_CELL = -1 };

/* The offset's part, which is 0 for none. */
TELA_RULE uint32_t wound_plain_step(float jump, int dimensions, tela_draw draw)
{
    const tela_point offset = wound_random_offset(jump, dimensions, draw);
    return (uint32_t)((offset.x & 31) | (offset.y & 31) << 5 | (offset.z & 31) << 10);
}

TELA_RULE uint64_t wound_plain_bid(uint64_t id, uint32_t step)
{
    return id | (uint64_t)step << 48;
}

TELA_RULE tela_point wound_plain_target(uint64_t bid)
{
    const tela_point offset = {(int)((int64_t)(bid << 11) >> 59), (int)((int64_t)(bid << 6) >> 59),
                               (int)((int64_t)(bid << 1) >> 59)};
    return tela_point_plus(wound_patch_of(bid), offset);
}

/* Bids for `to` if it is free and a cell at `from` may enter it, and returns whether it did. Only a
 * cell that `swims` enters a capillary. There is no branch here for a CPU to mispredict. */
TELA_RULE bool wound_bid(const wound_plan *plan, const tela_bids *bids, tela_point from,
                         tela_point to, bool swims, int64_t *clashes)
{
    if (!wound_inside(plan, to)) to = from; /* which is held */
    const int64_t site = wound_site(plan, to);
    const bool open = wound_is_tissue(plan, to) | (swims & (to.x >= plan->epithelium));
    const bool valid = open & !tela_site_held(bids, site);
    *clashes += tela_bid(bids, site, valid);
    return valid;
}

/* Lists a cell that will exist if it wins the patch that it has bid for. */
TELA_RULE void wound_conceive(const wound_world *world, wound_cell cell, tela_point origin)
{
    const int64_t index = wound_extend_list(world, 1);
    if (index < 0) return;
    world->cells[index] = wound_placed(cell, origin);
    cell.state |= CELL_NEWBORN | CELL_BIDS;
    world->moved[index] = cell;
}

/* ---- Settling. Each of the first two returns whether the cell must enter `contestant`. ---- */

TELA_RULE bool wound_settle_plain(const wound_plan *plan, const tela_bids *bids, uint64_t bid,
                                  tela_access access, tela_contestant *contestant)
{
    const int64_t target = wound_site(plan, wound_plain_target(bid));
    if (tela_site_contested(bids, target, access)) {
        contestant->site = target;
        contestant->bidder = wound_id(wound_patch_of(bid));
        contestant->cell = PLAIN_CELL;
        return true;
    }
    tela_flip_site(bids, wound_site(plan, wound_patch_of(bid)), TELA_PLAIN, access);
    tela_take_site(bids, target, TELA_PLAIN, false, access);
    return false;
}

TELA_RULE bool wound_settle_listed(const wound_world *world, int32_t index, tela_access access,
                                   tela_contestant *contestant)
{
    const wound_cell cell = world->moved[index];
    if (!(cell.state & (CELL_BIDS | CELL_DEAD))) return false;
    const tela_point origin = wound_place_of(world->cells[index]);
    const int64_t target = wound_site(&world->plan, wound_place_of(cell));
    if (cell.state & CELL_BIDS) {
        if (tela_site_contested(&world->bids, target, access)) {
            contestant->site = target;
            contestant->bidder = wound_id(origin);
            contestant->cell = index;
            return true;
        }
        tela_take_site(&world->bids, target, TELA_LISTED, false, access);
    }
    if (!(cell.state & CELL_NEWBORN))
        tela_flip_site(&world->bids, wound_site(&world->plan, origin), TELA_LISTED, access);
    return false;
}

TELA_RULE void wound_enter_contest(const wound_world *world, int64_t index,
                                   tela_contestant contestant)
{
    contestant.ticket = tela_random(world->rng, contestant.bidder, DRAW_TICKET).word[0];
    tela_enter_contest(&world->bids, (int32_t)index, contestant);
}

/* A mover that loses stays where it was, and a newborn that loses never existed. */
TELA_RULE void wound_judge_contestant(const wound_world *world, int64_t index)
{
    if (index >= world->tally->contestants) return;
    const tela_contestant contestant = world->bids.contestants[index];
    const tela_point origin = wound_patch_of(contestant.bidder);
    const bool plain = contestant.cell == PLAIN_CELL;
    const bool newborn = contestant.cell >= world->cell_count;
    if (tela_wins_contest(&world->bids, &contestant)) {
        const tela_holder holder = plain ? TELA_PLAIN : TELA_LISTED;
        tela_take_site(&world->bids, contestant.site, holder, true, TELA_SHARED);
        if (!newborn)
            tela_flip_site(&world->bids, wound_site(&world->plan, origin), holder, TELA_SHARED);
    } else if (newborn) {
        world->moved[contestant.cell].state |= CELL_DEAD;
    } else if (!plain) {
        world->moved[contestant.cell] = wound_placed(world->moved[contestant.cell], origin);
    }
}

#endif
