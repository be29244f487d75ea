/* The T cells' part of a step: they arrive, age, bind, and bid for a neighbouring voxel. `ruled` is
 * whether the world has additions. */
#ifndef TELA_LUNG_T_CELLS_H
#define TELA_LUNG_T_CELLS_H

#include "models/lung/cues.h"

/* Each voxel is tried with one fixed chance. Only tiles with chemokine need draw. */
TELA_RULE void lung_try_tile(const lung_world *world, bool ruled, int64_t index)
{
    const lung_rules *rules = &world->rules;
    const lung_awake_tile awake = world->awake[index];
    if (!lung_calls_t_cells(rules, world->digests[awake.berth].total[CHEMOKINE])) return;
    tela_trials tries = tela_trials_begin(rules->arrival, LUNG_VOXELS);
    while (tela_trials_next(&tries, world->rng, awake.id, DRAW_ARRIVAL)) {
        const int64_t site = (int64_t)awake.slot * LUNG_VOXELS + tries.at;
        const tela_point voxel = lung_voxel_of(world, site);
        if (voxel.x >= world->size[0] || voxel.y >= world->size[1] || voxel.z >= world->size[2])
            continue;
        if (!lung_calls_t_cells(
                rules,
                lung_berth_at(world, world->dimensions, awake.berth)->levels[CHEMOKINE][tries.at]))
            continue;
        if (tela_site_held(&world->bids, site)) continue;

        const int64_t place =
            world->t_cell_count + tela_add(&world->tally->arrivals, 1, TELA_SHARED);
        if (place >= world->room) return; /* the host then fails */
        const double life = lung_has_rule(world, ruled, KIND_T_CELL, tela_bit(HOOK_LIFE))
                                ? lung_ruled_life(world, KIND_T_CELL, site)
                                : rules->tissue_life;
        const lung_t_cell cell = {
            site, lung_end_of_life(life, world->rng, lung_id_of(world, site), DRAW_T_CELL_LIFE), 0};
        world->t_cells[place] = cell;
        tela_flip_site(&world->bids, site, TELA_LISTED, TELA_ALONE);
        if (lung_is_guest(world, site)) tela_add(&world->tally->guest_arrivals, 1, TELA_SHARED);
    }
}

TELA_RULE void lung_arrive(const lung_world *world, int64_t index)
{
    lung_try_tile(world, false, index);
}

TELA_RULE void lung_arrive_by_rule(const lung_world *world, int64_t index)
{
    lung_try_tile(world, true, index);
}

/* ---- Binding ---- */

TELA_RULE uint32_t lung_infected_bits(const lung_world *world, int64_t site)
{
    return world->epithelia[site >> LUNG_VOXEL_BITS]
        .infected[site >> TELA_WORD_BITS & (LUNG_ROWS - 1)];
}

/* The directions in which there is an infected cell, its own voxel among them. */
TELA_RULE uint32_t lung_infected_around(const lung_world *world, int dimensions, int64_t site)
{
    const lung_tile *tile = lung_tile_of(world, site);
    const tela_point here = lung_place_of(dimensions, site);
    const bool inside =
        lung_direction_of(dimensions,
                          tela_point_plus(here, lung_offset_of(dimensions == 2 ? 9 : 0))) ==
        lung_direction_of(dimensions,
                          tela_point_plus(here, lung_offset_of(dimensions == 2 ? 17 : 26)));
    if (inside && world->digests[tile->berths[LUNG_HERE]].infected == 0) return 0;
    uint32_t directions = 0;
    const int skipped = dimensions == 2 ? 3 : 0;
    TELA_UNROLL
    for (int line = skipped; line < 9 - skipped; line++) {
        tela_point place = tela_point_plus(here, lung_offset_of(3 * line + 1));
        uint64_t bits = (uint64_t)lung_infected_bits(world, lung_site_at(dimensions, tile, place))
                        << 1;
        if (here.x == 0 || here.x == TELA_WORD - 1) {
            place.x += here.x == 0 ? -1 : 1;
            const uint64_t beyond =
                lung_infected_bits(world, lung_site_at(dimensions, tile, place));
            bits |= here.x == 0 ? beyond >> (TELA_WORD - 1) : beyond << (TELA_WORD + 1);
        }
        directions |= (uint32_t)(bits >> here.x & 7) << 3 * line;
    }
    return directions;
}

/* Tests each infected cell, and binds one of those that pass. Returns for how many steps, or 0 if
 * none did. */
TELA_RARE_RULE int32_t lung_bind(const lung_world *world, bool ruled, lung_t_cell cell,
                                 uint32_t infected)
{
    const int64_t site = cell.site;
    const bool by_rule = lung_has_rule(world, ruled, KIND_T_CELL, tela_bit(HOOK_DETECTION)) ||
                         lung_has_rule(world, ruled, KIND_INCUBATING, tela_bit(HOOK_LIFE));
    const int dimensions = world->dimensions;
    const lung_tile *tile = lung_tile_of(world, site);
    const tela_point here = lung_place_of(dimensions, site);
    const uint64_t id = lung_id_of(world, site);
    uint32_t passed = 0;
    TELA_EACH_BIT(direction, infected) {
        const tela_point place = tela_point_plus(here, lung_offset_of((int)direction));
        const int way = lung_direction_of(dimensions, place),
                  voxel = lung_voxel_at(dimensions, place);
        const bool incubating =
            world->epithelia[tile->slots[way]].incubating[voxel / TELA_WORD] & tela_site_bit(voxel);
        const int32_t left = incubating
                                 ? lung_berth_at(world, dimensions, tile->berths[way])->due[voxel] -
                                       (int32_t)world->rng.step
                                 : 0;
        const float chance =
            by_rule ? lung_ruled_detection(world, cell, lung_site_at(dimensions, tile, place),
                                           incubating, left)
                    : lung_detection_chance(&world->rules, incubating, left);
        if (chance >= 1 ||
            tela_chance(
                chance,
                tela_random(world->rng, id, tela_nth(DRAW_BINDING, 1 + (int)direction)).word[0]))
            passed |= 1U << direction;
    }
    if (passed == 0) return 0;
    const tela_point offset =
        lung_pick_direction(passed, tela_random(world->rng, id, DRAW_BINDING).word[0]);
    const int64_t target = lung_site_at(dimensions, tile, tela_point_plus(here, offset));
    lung_epithelium *cells = &world->epithelia[target >> LUNG_VOXEL_BITS];
    const int row = (int)(target >> TELA_WORD_BITS & (LUNG_ROWS - 1));
    if (!(cells->apoptotic[row] & tela_site_bit(target)))
        tela_set(&cells->bound[row], tela_site_bit(target), TELA_SHARED);
    return lung_has_rule(world, ruled, KIND_T_CELL, tela_bit(HOOK_BINDING))
               ? lung_ruled_binding(world, cell, target)
               : world->rules.binding;
}

/* Returns whether the T cell is then free to move. */
TELA_RULE bool lung_age_and_bind(const lung_world *world, bool ruled, int dimensions,
                                 lung_t_cell *cell)
{
    if (cell->site == LUNG_GONE) return false;
    if (cell->dies == (int32_t)world->rng.step) {
        tela_flip_site(&world->bids, cell->site, TELA_LISTED, TELA_SHARED);
        tela_add(&world->tally->deaths, 1, TELA_SHARED);
        cell->site = LUNG_GONE;
        return false;
    }
    if (cell->bound > 0) return --cell->bound == 0;
    const uint32_t infected = lung_infected_around(world, dimensions, cell->site);
    if (infected == 0) return true;
    cell->bound = lung_bind(world, ruled, *cell, infected);
    return cell->bound == 0;
}

/* ---- Moving ---- */

/* The directions of a voxel's neighbours. */
TELA_RULE uint32_t lung_neighbours(const lung_world *world, const lung_tile *tile, tela_point place)
{
    const tela_point voxel = tela_point_plus(tile->corner, place);
    const uint32_t x = 2 | (voxel.x > 0) | (voxel.x < world->size[0] - 1) << 2;
    const uint32_t y = 1 << 3 | (voxel.y > 0) | (voxel.y < world->size[1] - 1) << 6;
    const uint32_t z = 1 << 9 | (voxel.z > 0) | (voxel.z < world->size[2] - 1) << 18;
    return x * y * z ^ 1U << LUNG_HERE;
}

/* A uniform neighbour; or the site itself, in a grid of one voxel. */
TELA_RULE int64_t lung_wander(const lung_world *world, int dimensions, int64_t site, uint32_t word)
{
    const lung_tile *tile = lung_tile_of(world, site);
    const tela_point here = lung_place_of(dimensions, site);
    tela_point offset;
    if (tile->on_edge) {
        const uint32_t neighbours = lung_neighbours(world, tile, here);
        if (neighbours == 0) return site;
        offset = lung_pick_direction(neighbours, word);
    } else {
        const int direction = dimensions == 2 ? 9 + lung_pick(8, word) : lung_pick(26, word);
        offset = lung_offset_of(direction + (direction >= LUNG_HERE));
    }
    return lung_site_at(dimensions, tile, tela_point_plus(here, offset));
}

/* The first free one of its picks, or else its own site. Arrivals and deaths must be done. */
TELA_RULE void lung_climb(const lung_world *world, int64_t index)
{
    const int dimensions = world->dimensions;
    const int64_t site = world->t_cells[index].site;
    if (site == LUNG_GONE || world->t_cells[index].bound > 0) return;
    const lung_tile *tile = lung_tile_of(world, site);
    const tela_point here = lung_place_of(dimensions, site);
    uint32_t best = 0;
    float most = 0;
    TELA_EACH_BIT(direction, lung_neighbours(world, tile, here)) {
        const tela_point place = tela_point_plus(here, lung_offset_of((int)direction));
        const lung_berth *berth =
            lung_berth_at(world, dimensions, tile->berths[lung_direction_of(dimensions, place)]);
        const float level = berth->levels[CHEMOKINE][lung_voxel_at(dimensions, place)];
        best = (level > most ? 0 : best) | (uint32_t)(level >= most) << direction;
        most = tela_maxf(most, level);
    }
    if (best == 0) return;
    const uint64_t id = lung_id_of(world, site);
    const tela_point offset =
        lung_pick_direction(best, tela_random(world->rng, id, DRAW_MOVE).word[0]);
    int64_t target = lung_site_at(dimensions, tile, tela_point_plus(here, offset));
    for (int pick = 1; pick < LUNG_GRADIENT_PICKS && tela_site_held(&world->bids, target); pick++)
        target = lung_wander(world, dimensions, site,
                             tela_random(world->rng, id, tela_nth(DRAW_MOVE, pick)).word[0]);
    world->targets[index] = target;
}

/* Bids for the target if it is free, and else makes the T cell's own site its target. A T cell that
 * may enter a tile needs that tile's neighbours in the next step. Those of its own tile will do for
 * many steps in a sheet. */
TELA_RULE void lung_bid(const lung_world *world, int64_t index)
{
    const int64_t site = world->t_cells[index].site, target = world->targets[index];
    if (site == LUNG_GONE) return;
    tela_sites *word = tela_sites_at(&world->bids, target);
    const uint32_t bit = tela_site_bit(target) & ~tela_held(word);
    tela_bid(word, bit);
    world->targets[index] = site + ((target - site) & -(int64_t)(bit != 0));
    const int64_t from = world->looks_ahead ? site : target;
    if ((world->looks_ahead || (site ^ target) >> LUNG_VOXEL_BITS) &&
        lung_tile_of(world, from)->present != LUNG_EVERY_WAY)
        lung_ask(world, (int32_t)(from >> LUNG_VOXEL_BITS), 0);
}

TELA_RULE void lung_settle(const lung_world *world, int64_t index, tela_access access)
{
    const int64_t site = world->t_cells[index].site, target = world->targets[index];
    if (site == LUNG_GONE || (access == TELA_SHARED && site == target)) return;
    if (!tela_settle_move(&world->bids, site, target, TELA_LISTED, access)) {
        world->t_cells[index].site = target;
        return;
    }
    const tela_draw draw = tela_random(world->rng, lung_id_of(world, site), DRAW_TICKET);
    const int64_t place = tela_add(&world->tally->contestants, 1, access);
    tela_enter_contest(&world->bids, (int32_t)place,
                       tela_contestant_for(target, site, (int32_t)index),
                       (uint64_t)draw.word[0] << 32 | draw.word[1]);
}

TELA_RULE void lung_judge(const lung_world *world, int64_t index, tela_access access)
{
    const tela_contestant contestant = world->bids.contestants[index];
    if (!tela_wins_contest(&world->bids, &contestant)) return;
    tela_take_site(&world->bids, contestant.site, TELA_LISTED, true, access);
    tela_flip_site(&world->bids, contestant.origin, TELA_LISTED, access);
    world->t_cells[contestant.cell].site = contestant.site;
}

#endif
