/* Taking stock between steps: counting, moving cells on and off the list, and finding which tiles
 * the next step can pass over. */
#ifndef TELA_WOUND_CENSUS_H
#define TELA_WOUND_CENSUS_H

#include "models/wound/cues.h"

/* Of the row of a tile that begins at `start`. */
TELA_RULE uint32_t wound_plain_in_row(const wound_world *world, tela_point start)
{
    const tela_sites *word = tela_sites_at(&world->bids, wound_site(&world->plan, start));
    return tela_peek(&word->held[TELA_PLAIN], TELA_SHARED) >> (start.x & (TELA_WORD - 1)) &
           ROW_MASK;
}

TELA_RULE void wound_bound_patches(tela_bounds *bounds, tela_point start, uint32_t patches)
{
    if (patches == 0) return;
    tela_bounds_include(bounds, wound_along(start, tela_lowest_bit(patches)));
    tela_bounds_include(bounds, wound_along(start, tela_highest_bit(patches)));
}

TELA_RULE void wound_count_row(const wound_world *world, int64_t index, wound_row row,
                               tela_point start, wound_patch_census *census)
{
    if (!(row.zone | row.injured)) return;
    int64_t *count = census->count;
    const uint32_t plain = wound_plain_in_row(world, start);
    count[PATCHES_INJURED] += tela_count_bits(row.injured);
    count[PATCHES_DAMAGED] += tela_count_bits(row.damaged);
    count[PATCHES_CLOTTED] += tela_count_bits(row.clots);
    count[PLAIN_ON_DAMAGE] += tela_count_bits(plain & row.damaged);
    count[ZONE_PATCHES] += tela_count_bits(row.zone);
    count[ZONE_PLAIN] += tela_count_bits(plain & row.zone & ~(uint32_t)row.damaged);
    count[ZONE_FRAGMENTS] += tela_count_bits(row.fragments & row.zone);
    const tela_lanes near = tela_lanes_from_bits(row.zone),
                     far = tela_lanes_from_bits(row.zone >> TELA_LANES);
    const float healthy = (float)tela_count_bits(row.zone & ~(uint32_t)row.injured);
    TELA_UNROLL
    for (int protein = 0; protein < PROTEINS; protein++) {
        const float *amounts = world->matrix[index].amounts[protein];
        const float sum = tela_lanes_sum(near * tela_lanes_load(amounts) +
                                         far * tela_lanes_load(amounts + TELA_LANES));
        count[ZONE_PROTEINS + protein] += (int64_t)((sum + healthy) * WOUND_FIXED);
    }
    wound_bound_patches(&census->injured, start, row.injured);
    wound_bound_patches(&census->secreting, start, row.clots);
}

TELA_RULE void wound_merge_patch_census(const wound_world *world, const wound_patch_census *part)
{
    wound_patch_census *total = &world->tally->patches;
    TELA_UNROLL
    for (int i = 0; i < PATCH_COUNTS; i++) tela_contribute(&total->count[i], part->count[i]);
    tela_contribute_bounds(&total->injured, &part->injured);
    tela_contribute_bounds(&total->secreting, &part->secreting);
}

/* Turns plain cells into listed ones, or back. `patches` has a bit for each site of the word. */
TELA_RULE void wound_swap_holders(const wound_world *world, tela_point start, uint32_t patches)
{
    tela_sites *word = tela_sites_at(&world->bids, wound_site(&world->plan, start));
    tela_flip(&word->held[TELA_PLAIN], patches << (start.x & (TELA_WORD - 1)), TELA_SHARED);
    tela_flip(&word->held[TELA_LISTED], patches << (start.x & (TELA_WORD - 1)), TELA_SHARED);
}

/* A fibroblast on damage may become active, so it is no longer plain. */
TELA_RULE void wound_enlist_row(const wound_world *world, int64_t index)
{
    if (world->rows[index].damaged == 0) return;
    const tela_point start = tela_stored_point(&world->tiles, index * TELA_TILE);
    const uint32_t roused = wound_plain_in_row(world, start) & world->rows[index].damaged;
    int64_t place = roused != 0 ? wound_extend_list(world, tela_count_bits(roused)) : -1;
    if (place < 0) return;
    wound_swap_holders(world, start, roused);
    TELA_EACH_BIT(n, roused)
        world->moved[place++] = wound_resting_cell(FIBROBLAST, wound_along(start, n), 0);
}

/* Also decides whether it stays on the list. */
TELA_RULE void wound_count_cell(const wound_world *world, int64_t index, wound_cell_census *census)
{
    const wound_cell cell = world->moved[index];
    tela_read_on(&world->moved[index]);
    tela_read_on(&world->keys[index]);
    world->keys[index] = TELA_DROP;
    if (cell.state & CELL_DEAD) return;
    const tela_point here = wound_place_of(cell);
    const int kind = wound_kind_of(cell);
    const int64_t stored = tela_stored_at(&world->tiles, here);
    if (stored >= 0 && wound_row_at(world, stored)->zone & wound_row_bit(stored))
        tela_count_one(&census->count[CELLS_IN_ZONE], KINDS, kind);

    if (wound_is_active(cell)) {
        tela_count_one(&census->count[CELLS_ACTIVE], KINDS, kind);
        census->count[CELLS_BORN] += (cell.state & CELL_NEWBORN) != 0;
        tela_bounds_include(&census->secreting, here);
    } else if (kind == FIBROBLAST && world->keeps_plain &&
               !wound_ground_at(world, here, false).damaged) {
        wound_swap_holders(world, here, 1);
        census->count[CELLS_UNLISTED]++;
        return;
    }
    tela_count_one(&census->count[CELLS_ALL], KINDS, kind);
    world->keys[index] = tela_strip_of(&world->tiles, here);
}

TELA_RULE void wound_merge_cell_census(const wound_world *world, const wound_cell_census *part)
{
    wound_cell_census *total = &world->tally->cells;
    TELA_UNROLL
    for (int i = 0; i < CELL_COUNTS; i++) tela_contribute(&total->count[i], part->count[i]);
    tela_contribute_bounds(&total->secreting, &part->secreting);
}

TELA_RULE void wound_count_breed(const wound_world *world, int64_t index,
                                 wound_breed_census *census)
{
    const wound_cell cell = world->moved[index];
    if (cell.state & CELL_DEAD || !(cell.state & CELL_ADDED)) return;
    const int64_t stored = tela_stored_at(&world->tiles, wound_place_of(cell));
    const bool in_zone = stored >= 0 && wound_row_at(world, stored)->zone & wound_row_bit(stored);
    int64_t *count = census->count + CELL_SETS * (wound_breed_of(cell) - FIRST_ADDED);
    count[CELLS_ALL / KINDS]++;
    count[CELLS_ACTIVE / KINDS] += wound_is_active(cell);
    count[CELLS_IN_ZONE / KINDS] += in_zone;
}

TELA_RULE void wound_merge_breed_census(const wound_world *world, const wound_breed_census *part)
{
    for (int i = 0; i < CELL_SETS * MOST_ADDED; i++)
        tela_contribute(&world->tally->breeds.count[i], part->count[i]);
}

/* A survey has this many items for each tile on a GPU, where there are too few tiles to fill it. */
enum { WOUND_SURVEYORS = 8 };

/* A tile that lysis may reach is stored before it does. */
TELA_RULE void wound_survey_with(const wound_world *world, int64_t item, tela_bounds *awake,
                                 bool by_rule)
{
    const wound_rules *rules = &world->rules;
#ifdef __CUDA_ARCH__
    const int64_t tile = item / WOUND_SURVEYORS;
    const tela_span span = tela_tile_span(&world->tiles, (int)tile);
    const tela_lanes excess = tela_ceiling_together<WOUND_SURVEYORS>(&world->chemicals, &span);
    if (item % WOUND_SURVEYORS != 0) return;
#else
    const int64_t tile = item;
    const tela_span span = tela_tile_span(&world->tiles, (int)tile);
    const tela_lanes excess = tela_ceiling(&world->chemicals, &span);
#endif
    const tela_lanes most = wound_sensed(rules, excess), h = wound_effect(most);
    wound_outlook outlook;
    outlook.recruitment =
        by_rule ? wound_ruled_recruitment(world, &span, excess)
                : wound_recruitment(&rules->kinds[NEUTROPHIL], wound_call(NEUTROPHIL, h)) +
                      wound_recruitment(&rules->kinds[MACROPHAGE], wound_call(MACROPHAGE, h));
    outlook.awake = tela_lanes_sum(most) > 0;
    outlook.lytic = rules->lysis > 0 && wound_lysis_at(rules, most) != LYSIS_NONE;
    outlook.busy =
        outlook.recruitment * (float)wound_capillaries_of(world, (int)tile).count > 0.25F;
    outlook.quiet = !outlook.awake && world->tiles.slots[tile] == 0;
    world->outlooks[tile] = outlook;
    if (outlook.lytic) tela_wake_tile(&world->tiles, (int)tile, &world->tally->slots);
    if (!outlook.awake) return;
    const tela_point first = {span.from[0], span.from[1], span.from[2]};
    const tela_point last = {span.to[0] - 1, span.to[1] - 1, span.to[2] - 1};
    tela_bounds_include(awake, first);
    tela_bounds_include(awake, last);
}

TELA_RULE void wound_survey_tile(const wound_world *world, int64_t tile, tela_bounds *awake)
{
    wound_survey_with(world, tile, awake, false);
}

TELA_RULE void wound_survey_by_rule(const wound_world *world, int64_t tile, tela_bounds *awake)
{
    wound_survey_with(world, tile, awake, true);
}

TELA_RULE void wound_merge_survey(const wound_world *world, const tela_bounds *awake)
{
    tela_contribute_bounds(&world->tally->awake, awake);
}

#endif
