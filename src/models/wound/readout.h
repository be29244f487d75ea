/* The state as others see it: fields, probes and the hash. None of it shows which cells are plain
 * or which tiles are stored. */
#ifndef TELA_WOUND_READOUT_H
#define TELA_WOUND_READOUT_H

#include "core/hash.h"
#include "models/wound/world.h"
#include "space/stretch.h"
#include "space/window.h"

/* ---- Fields ---- */

TELA_RULE int wound_cell_code(wound_cell cell)
{
    const int breed = wound_breed_of(cell);
    return 1 + 2 * (breed - (breed > PLATELET)) + wound_is_active(cell);
}

TELA_RULE int wound_breed_of_code(int code)
{
    const int row = (code - 1) / 2;
    return row + (row >= PLATELET);
}

TELA_RULE int wound_tissue_code(const wound_plan *plan, tela_point patch)
{
    if (!wound_is_tissue(plan, patch)) return patch.x < plan->epithelium ? EPITHELIUM : CAPILLARY;
    const int percent =
        (100 * (patch.x - plan->epithelium) + 50) / (plan->size[0] - plan->epithelium);
    return TISSUE + (percent < 13 ? SUPERFICIAL : percent < 64 ? INTERMEDIATE : DEEP);
}

TELA_RULE float wound_level(const wound_world *world, int chemical, tela_point patch)
{
    const tela_lanes excess = wound_excess_at(world, patch);
    float level = 0;
    TELA_EACH_LANE(lane) level = lane == chemical ? excess[lane] : level;
    return world->rules.baseline.at[chemical] + tela_maxf(level, 0);
}

/* Of the cells it gives only the plain ones. */
TELA_RULE float wound_field_at(const wound_world *world, int field, tela_point patch)
{
    if (field < FIELD_PROTEINS) return wound_level(world, field - FIELD_CHEMICALS, patch);
    if (field == FIELD_TISSUE) return (float)wound_tissue_code(&world->plan, patch);
    if (field == FIELD_CELLS) {
        const int64_t site = wound_site(&world->plan, patch);
        const bool plain =
            tela_sites_at(&world->bids, site)->held[TELA_PLAIN] & tela_site_bit(site);
        return plain ? (float)wound_cell_code(wound_resting_cell(FIBROBLAST, patch, 0)) : 0;
    }
    const int64_t stored = tela_stored_at(&world->tiles, patch);
    if (!wound_is_injured(world, stored)) return field < FIELD_DAMAGE ? 1 : 0;
    if (field < FIELD_DAMAGE) return *wound_amount_at(world, stored, field - FIELD_PROTEINS);
    const wound_row *row = wound_row_at(world, stored);
    const uint32_t flags = field == FIELD_DAMAGE      ? row->damaged
                           : field == FIELD_FRAGMENTS ? row->fragments
                                                      : row->clots;
    return (flags & wound_row_bit(stored)) != 0;
}

typedef struct {
    wound_world world;
    int field;
    tela_window_view window;
} wound_view;

/* A tile's row is looked up once for all its points. */
TELA_RULE void wound_view_protein(const wound_world *world, int protein, tela_point patch,
                                  int stride, int count, float *values)
{
    for (int n = 0; n < count;) {
        const int start = patch.x & -TELA_TILE;
        const int64_t stored = tela_stored_at(&world->tiles, patch) & -TELA_TILE;
        const uint32_t injured = stored < 0 ? 0 : wound_row_at(world, stored)->injured;
        for (; n < count && patch.x < start + TELA_TILE; n++, patch.x += stride)
            values[n] = injured >> (patch.x - start) & 1
                            ? *wound_amount_at(world, stored + patch.x - start, protein)
                            : 1;
    }
}

TELA_RULE void wound_view_stretch(const wound_view *view, int64_t item)
{
    const tela_window_view *window = &view->window;
    const tela_stretch run = tela_stretch_of(window->points.to, item);
    const int field = view->field, stride = window->stride;
    const tela_point first = tela_view_place(window, run.first);
    float *values = window->values + run.index;
    if (field >= FIELD_PROTEINS && field < FIELD_DAMAGE)
        wound_view_protein(&view->world, field - FIELD_PROTEINS, first, stride, run.count, values);
    else
        for (int n = 0; n < run.count; n++)
            values[n] = wound_field_at(&view->world, field, wound_along(first, n * stride));
}

TELA_RULE void wound_view_cell(const wound_view *view, int64_t index)
{
    const wound_cell cell = view->world.cells[index];
    const int64_t point = tela_view_index(&view->window, wound_place_of(cell));
    if (point >= 0) view->window.values[point] = (float)wound_cell_code(cell);
}

/* A probe reads the fields up to and including the damage. */
enum { WOUND_PROBE_FIELDS = FIELD_DAMAGE + 1 };

typedef struct {
    wound_world world;
    const tela_point *patches;
    double *values;
} wound_probing;

TELA_RULE void wound_read_probe(const wound_probing *job, int64_t index)
{
    const tela_point patch = job->patches[index / WOUND_PROBE_FIELDS];
    const int field = (int)(index % WOUND_PROBE_FIELDS);
    job->values[index] =
        wound_owns(&job->world, patch) ? wound_field_at(&job->world, field, patch) : 0;
}

/* ---- The hash ---- */

enum { RECORD_CELL = CHEMICALS, RECORD_PATCH, RECORD_DIVISIONS };

TELA_RULE uint64_t wound_cell_hash(wound_cell cell)
{
    const uint64_t where = tela_hash(RECORD_CELL, wound_id(wound_place_of(cell)));
    const uint64_t what = tela_hash(where, cell.state & CELL_LASTING);
    return tela_hash(tela_hash(what, tela_float_bits(cell.timer)), tela_float_bits(cell.age));
}

TELA_RULE void wound_hash_listed(const wound_world *world, int64_t index, uint64_t *sum)
{
    *sum += wound_cell_hash(world->cells[index]);
}

TELA_RULE void wound_hash_plain(const wound_world *world, int64_t word, uint64_t *sum)
{
    const tela_point start = wound_word_start(&world->plan, word);
    if (!wound_owns(world, start)) return;
    TELA_EACH_BIT(n, world->bids.sites[word].held[TELA_PLAIN])
        *sum += wound_cell_hash(wound_resting_cell(FIBROBLAST, wound_along(start, n), 0));
}

TELA_RULE void wound_hash_row(const wound_world *world, int64_t index, uint64_t *sum)
{
    const wound_row row = world->rows[index];
    TELA_EACH_BIT(n, row.injured) {
        const int64_t stored = index * TELA_TILE + n;
        uint64_t hash = tela_hash(RECORD_PATCH, wound_id(tela_stored_point(&world->tiles, stored)));
        hash = tela_hash(hash, (row.damaged >> n & 1) | (row.fragments >> n & 1) << 1);
        for (int protein = 0; protein < PROTEINS; protein++)
            hash = tela_hash(hash, tela_float_bits(*wound_amount_at(world, stored, protein)));
        const wound_ledger *ledger = &world->ledgers[stored];
        if (row.clots >> n & 1)
            hash = tela_hash(tela_hash(hash, tela_float_bits(ledger->clot_age)),
                             tela_float_bits(ledger->clot_life));
        *sum += hash;
    }
}

TELA_RULE void wound_merge_hash(const wound_world *world, const uint64_t *sum)
{
    tela_contribute(&world->tally->hash, (int64_t)*sum);
}

#endif
