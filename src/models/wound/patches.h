/* The second half of a step: injured patches heal, and more are injured. An item is one row of a
 * stored tile, which no other thread touches. */
#ifndef TELA_WOUND_PATCHES_H
#define TELA_WOUND_PATCHES_H

#include "models/wound/census.h"
#include "space/region.h"

/* A row while it is worked on. */
typedef struct {
    wound_row bits;
    tela_point start;
    wound_matrix *matrix;
    wound_ledger *ledgers;
} wound_open_row;

TELA_RULE wound_open_row wound_open(const wound_world *world, int64_t index)
{
    const wound_open_row row = {world->rows[index],
                                tela_stored_point(&world->tiles, index * TELA_TILE),
                                &world->matrix[index], &world->ledgers[index * TELA_TILE]};
    for (int protein = 0; protein < PROTEINS; protein++) tela_read_on(row.matrix->amounts[protein]);
    return row;
}

TELA_RULE void wound_close(const wound_world *world, int64_t index, const wound_open_row *row,
                           wound_patch_census *census)
{
    world->rows[index] = row->bits;
    wound_count_row(world, index, row->bits, row->start, census);
}

TELA_RULE uint32_t wound_word_for(const wound_world *world, const wound_open_row *row, int n,
                                  uint32_t purpose)
{
    return tela_random(world->rng, wound_id(wound_along(row->start, n)), purpose).word[0];
}

/* ---- Injury ---- */

TELA_RULE void wound_injure(wound_open_row *row, int n, wound_lysis lysis)
{
    const uint16_t bit = (uint16_t)(1U << n);
    TELA_UNROLL
    for (int protein = 0; protein < PROTEINS; protein++) {
        if (protein == COLLAGEN || lysis == LYSIS_OF_ALL)
            row->matrix->amounts[protein][n] = 0;
        else if (!(row->bits.injured & bit))
            row->matrix->amounts[protein][n] = 1;
    }
    row->bits.injured |= bit;
    row->bits.damaged |= bit;
    row->bits.fragments |= bit;
}

TELA_RULE void wound_bleed(const wound_world *world, wound_open_row *row, int n)
{
    wound_injure(row, n, LYSIS_OF_ALL);
    const float life =
        wound_within(world->rules.clot_life, wound_word_for(world, row, n, DRAW_CLOT));
    row->ledgers[n].clot_age = 0;
    row->ledgers[n].clot_life = life;
    row->bits.clots = (uint16_t)((row->bits.clots & ~(1U << n)) | (uint32_t)(life > 0) << n);
}

TELA_RULE void wound_lyse(const wound_world *world, wound_open_row *row)
{
    const uint32_t tissue = wound_tissue_from(&world->plan, row->start);
    tela_trials trials = tela_trials_begin(world->rules.lysis, TELA_TILE);
    while (tela_trials_next(&trials, world->rng, wound_id(row->start), DRAW_LYSIS)) {
        if (!(tissue >> trials.at & 1)) continue;
        const tela_lanes excess = wound_excess_at(world, wound_along(row->start, trials.at));
        const wound_lysis lysis =
            wound_lysis_at(&world->rules, wound_sensed(&world->rules, excess));
        if (lysis != LYSIS_NONE) wound_injure(row, trials.at, lysis);
    }
}

/* ---- Healing ---- */

TELA_RULE void wound_age_clots(wound_open_row *row)
{
    TELA_EACH_BIT(n, row->bits.clots) {
        row->ledgers[n].clot_age += 1;
        if (row->ledgers[n].clot_age >= row->ledgers[n].clot_life) row->bits.clots ^= 1U << n;
    }
}

TELA_RULE void wound_clear_fragments(const wound_world *world, wound_open_row *row)
{
    row->bits.fragments &= ~row->bits.visited;
    TELA_EACH_BIT(n, row->bits.fragments)
        row->bits.fragments ^= (uint32_t)tela_chance(world->rules.fragments_clear,
                                                     wound_word_for(world, row, n, DRAW_FRAGMENTS))
                               << n;
}

TELA_RULE void wound_rebuild(const wound_rules *rules, wound_open_row *row)
{
    TELA_UNROLL
    for (int protein = 0; protein < PROTEINS; protein++) {
        float *amounts = row->matrix->amounts[protein];
        TELA_EACH_BIT(n, row->bits.visited >> ROW_BUILT) {
            amounts[n] = wound_built_up(rules, amounts[n],
                                        row->ledgers[n].added[protein] / (double)WOUND_FIXED);
            row->ledgers[n].added[protein] = 0;
        }
        const wound_protein rule = rules->proteins[protein];
        if (rule.remodelled == 0) continue;
        TELA_UNROLL
        for (int n = 0; n < TELA_TILE; n += TELA_LANES)
            tela_lanes_store(amounts + n, wound_remodelled(rule, tela_lanes_load(amounts + n)));
    }
}

TELA_RULE void wound_close_damage(const wound_rules *rules, wound_open_row *row)
{
    TELA_EACH_BIT(n, row->bits.damaged & ~(uint32_t)row->bits.fragments)
        row->bits.damaged ^= (uint32_t)wound_is_repaired(rules, row->matrix->amounts[COLLAGEN][n])
                             << n;
}

/* Few patches are built on, so a CPU cannot guess which ledgers a later row of the layer needs. */
TELA_RULE void wound_fetch_ledgers(const wound_world *world, int64_t index)
{
#ifdef __CUDACC__
    (void)world, (void)index;
#else
    const int64_t later = index + 4;
    if (later / TELA_TILE != index / TELA_TILE) return;
    TELA_EACH_BIT(n, world->rows[later].visited >> ROW_BUILT)
        __builtin_prefetch(&world->ledgers[later * TELA_TILE + n], 1);
#endif
}

TELA_RULE void wound_step_row(const wound_world *world, int64_t index, wound_patch_census *census)
{
    const bool lytic =
        world->outlooks[world->tiles.owners[index * TELA_TILE >> world->tiles.slot_bits]].lytic;
    if (!(lytic || world->rows[index].injured || world->rows[index].zone)) return;
    wound_open_row row = wound_open(world, index);
    if (!wound_inside(&world->plan, row.start)) return;

    wound_fetch_ledgers(world, index);
    wound_age_clots(&row);
    wound_clear_fragments(world, &row);
    wound_rebuild(&world->rules, &row);
    wound_close_damage(&world->rules, &row);
    row.bits.visited = 0;

    if (lytic) wound_lyse(world, &row);
    if (world->rules.impact > 0)
        TELA_EACH_BIT(n, row.bits.zone)
            if (tela_chance(world->rules.impact, wound_word_for(world, &row, n, DRAW_IMPACT)))
                wound_bleed(world, &row, n);
    wound_close(world, index, &row, census);
}

/* ---- A wound, at time zero or by an event ---- */

typedef struct {
    wound_world world;
    tela_region region;
    double severity;
    bool is_zone;
} wound_cut;

TELA_RULE void wound_wake_for_cut(const wound_cut *cut, int64_t tile)
{
    const tela_tiles *tiles = &cut->world.tiles;
    if (tela_region_touches(&cut->region, tela_tile_span(tiles, (int)tile)))
        tela_wake_tile(tiles, (int)tile, &cut->world.tally->slots);
}

TELA_RULE void wound_cut_row(const wound_cut *cut, int64_t index, wound_patch_census *census)
{
    const wound_world *world = &cut->world;
    wound_open_row row = wound_open(world, index);
    if (!wound_inside(&world->plan, row.start)) return;
    TELA_EACH_BIT(n, wound_tissue_from(&world->plan, row.start) & ROW_MASK) {
        if (!tela_region_holds(&cut->region, wound_along(row.start, n))) continue;
        if (cut->is_zone) row.bits.zone |= 1U << n;
        if (tela_chance(cut->severity, wound_word_for(world, &row, n, DRAW_SEVERITY)))
            wound_bleed(world, &row, n);
    }
    wound_close(world, index, &row, census);
}

TELA_RULE void wound_merge_cut(const wound_cut *cut, const wound_patch_census *part)
{
    wound_merge_patch_census(&cut->world, part);
}

#endif
