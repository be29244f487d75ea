/* The wound model's state as its loops see it. Every pointer is to the device's memory.
 *
 * A healthy patch stores only whether a cell holds it. Most cells are resting fibroblasts away from
 * damage, which sense nothing and have no timers: those are plain (space/bids.h), and the rest are
 * listed. Only tiles that may be injured store their patches.
 *
 * A rank has the tiles and cells of its own box. Its sites cover a window that is two moves wider,
 * so that whoever bids against one of its cells comes from a site (border.h). */
#ifndef TELA_WOUND_WORLD_H
#define TELA_WOUND_WORLD_H

#include "models/wound/rules.h"
#include "rules/signal_grids.h"
#include "space/bids.h"
#include "space/tiles.h"

/* A cell's coordinates have 16 bits. */
enum { WOUND_LONGEST_AXIS = 65535 };

/* Where each patch's site is, and its kind, which does not depend on z. */
typedef struct {
    int size[3], dimensions;
    int epithelium;   /* patches deep */
    tela_span window; /* the patches that have sites, in the order that the whole world would */
    int words;        /* of 32 patches, in a row along x */
    int row_sites, layer_sites;
    int64_t
        first_site; /* what the window's would be, if sites were counted from the world's corner */
    uint32_t *tissue; /* [y][word]: a bit for each patch of tissue */
} wound_plan;

/* Sixteen patches of a stored tile, along x, with a bit for each. */
typedef struct __attribute__((aligned(16))) {
    uint16_t zone, injured, damaged, fragments, clots;
    uint32_t visited; /* in this step: cleaned, and above ROW_BUILT built on */
} wound_row;

enum { ROW_BUILT = TELA_TILE, ROW_MASK = (1 << TELA_TILE) - 1 };

/* Amounts and deposits are summed as whole numbers of 1 / WOUND_FIXED. */
#define WOUND_FIXED 16777216.0F

/* Of a row. A patch that was never injured has zeros here, although its amounts are 1. */
typedef struct __attribute__((aligned(16))) {
    float amounts[PROTEINS][TELA_TILE];
} wound_matrix;

/* The part of an injured patch that a step seldom touches. */
typedef struct {
    uint32_t added[PROTEINS]; /* in this step, in capacities */
    float clot_age, clot_life;
} wound_ledger;

/* What the chemicals allow anywhere in a tile. */
typedef struct {
    float recruitment; /* the highest chance */
    bool awake;        /* a cell may sense something */
    bool lytic;
    bool busy;  /* it may recruit several cells */
    bool quiet; /* neither awake nor stored */
} wound_outlook;

enum {
    CELLS_ALL,
    CELLS_ACTIVE = KINDS,
    CELLS_IN_ZONE = 2 * KINDS,
    CELLS_BORN = 3 * KINDS,
    CELLS_UNLISTED,
    CELL_COUNTS
};

/* Of the listed cells. The first three counts are each one for every kind. */
typedef struct {
    int64_t count[CELL_COUNTS];
    tela_bounds secreting;
} wound_cell_census;

/* Of the added breeds alone, whose cells are in their kinds' counts too. */
enum { CELL_SETS = CELLS_BORN / KINDS };
typedef struct {
    int64_t count[CELL_SETS * MOST_ADDED];
} wound_breed_census;

enum {
    PATCHES_INJURED,
    PATCHES_DAMAGED,
    PATCHES_CLOTTED,
    PLAIN_ON_DAMAGE,
    ZONE_PATCHES,
    ZONE_PLAIN, /* and not on damage */
    ZONE_FRAGMENTS,
    ZONE_PROTEINS, /* one for each, in fixed point */
    PATCH_COUNTS = ZONE_PROTEINS + PROTEINS
};

typedef struct {
    int64_t count[PATCH_COUNTS];
    tela_bounds injured, secreting;
} wound_patch_census;

/* What the loops tell the host. */
typedef struct {
    int64_t added;       /* to the list, after its `cell_count` */
    int64_t placed;      /* plain cells at time zero, or all cells on loading */
    int64_t plain_bids;  /* room taken in that array */
    int64_t alert[2][2]; /* on a GPU: by whether they are inner, and then active */
    int64_t clashes, contestants;
    int64_t crossings, errands; /* for other ranks, whether or not there was room for them */
    int64_t plain_gone;         /* to other ranks */
    int64_t hash;
    int32_t fault; /* in the records being loaded */
    wound_cell_census cells;
    wound_breed_census breeds;
    wound_patch_census patches;
    /* The rest is not cleared with each step. */
    tela_bounds awake;
    int64_t slots;
} wound_tally;

typedef struct {
    wound_rules rules;
    tela_rng rng;
    wound_plan plan;
    tela_chemicals chemicals;
    tela_ruling ruling; /* with any additions, the loops for rules are the ones to run */
    const tela_signal_grids *signals; /* or NULL */

    tela_bids bids;
    bool keeps_plain;     /* if not, every cell is listed */
    uint64_t *plain_bids; /* see moves.h */

    /* A step reads `cells` and writes each one's outcome to the same place in `moved`. One that is
     * born goes to the end of both, with where it comes from in `cells`. */
    wound_cell *cells, *moved;
    int32_t cell_count, room;
    int32_t *keys;       /* the strip of each of `moved` */
    tela_bucket *strips; /* of `cells` */

    tela_tiles tiles;
    wound_outlook *outlooks; /* by tile */
    wound_row *rows;         /* these two by row of a stored tile */
    wound_matrix *matrix;
    wound_ledger *ledgers; /* by stored patch */

    /* For each column of tiles, its capillary patches in one layer, as 16 y + x. */
    tela_bucket *columns;
    uint8_t *capillaries;

    /* No cell of these strips can meet another rank's. With one rank they are all the strips. */
    tela_span inner;
    uint32_t *injured_beyond; /* by word of sites, within a move of other ranks' boxes */

    wound_tally *tally;
} wound_world;

/* ---- Patches ---- */

/* For random numbers and the hash. */
TELA_RULE uint64_t wound_id(tela_point patch)
{
    return (uint64_t)patch.x | (uint64_t)patch.y << 16 | (uint64_t)patch.z << 32;
}

TELA_RULE bool wound_inside(const wound_plan *plan, tela_point patch)
{
    return ((unsigned)patch.x < (unsigned)plan->size[0]) &
           ((unsigned)patch.y < (unsigned)plan->size[1]) &
           ((unsigned)patch.z < (unsigned)plan->size[2]);
}

TELA_RULE bool wound_owns(const wound_world *world, tela_point patch)
{
    return tela_span_holds(&world->tiles.box, patch);
}

/* A patch's place within its layer of the window. */
TELA_RULE uint32_t wound_flat(const wound_plan *plan, tela_point patch)
{
    return (uint32_t)((patch.y - plan->window.from[1]) * plan->row_sites + patch.x);
}

TELA_RULE int64_t wound_layer_words(const wound_plan *plan)
{
    return (uint32_t)plan->layer_sites / TELA_WORD;
}

TELA_RULE int64_t wound_word_count(const wound_plan *plan)
{
    return tela_span_length(&plan->window, 2) * wound_layer_words(plan);
}

TELA_RULE int64_t wound_site(const wound_plan *plan, tela_point patch)
{
    return (int64_t)patch.z * plan->layer_sites + (uint32_t)(patch.y * plan->row_sites + patch.x) -
           plan->first_site;
}

/* The inverse. There are fewer than 2^32 words, and so short a division is several times quicker.
 */
TELA_RULE tela_point wound_site_patch(const wound_plan *plan, int64_t site)
{
    const uint32_t word = (uint32_t)(site >> TELA_WORD_BITS), row = word / (uint32_t)plan->words;
    const uint32_t rows = (uint32_t)(plan->window.to[1] - plan->window.from[1]);
    const tela_point patch = {
        (int)(word % (uint32_t)plan->words * TELA_WORD + (site & (TELA_WORD - 1))),
        plan->window.from[1] + (int)(row % rows), plan->window.from[2] + (int)(row / rows)};
    return patch;
}

TELA_RULE tela_point wound_word_start(const wound_plan *plan, int64_t word)
{
    return wound_site_patch(plan, word * TELA_WORD);
}

/* Bit n says whether the patch n further along x is tissue, as far as the end of the word. */
TELA_RULE uint32_t wound_tissue_from(const wound_plan *plan, tela_point patch)
{
    const uint32_t flat = wound_flat(plan, patch);
    return plan->tissue[flat / TELA_WORD] >> flat % TELA_WORD;
}

TELA_RULE bool wound_is_tissue(const wound_plan *plan, tela_point patch)
{
    return wound_tissue_from(plan, patch) & 1;
}

TELA_RULE tela_bucket wound_capillaries_of(const wound_world *world, int tile)
{
    return world->columns[tile % (world->tiles.count[0] * world->tiles.count[1])];
}

TELA_RULE tela_point wound_along(tela_point start, int offset)
{
    start.x += offset;
    return start;
}

TELA_RULE int64_t wound_row_count(const wound_world *world, const wound_tally *tally)
{
    return tally->slots << (world->tiles.slot_bits - TELA_TILE_BITS);
}

/* `stored` is an index from tela_stored_at. */
TELA_RULE wound_row *wound_row_at(const wound_world *world, int64_t stored)
{
    return &world->rows[stored >> TELA_TILE_BITS];
}

TELA_RULE uint32_t wound_row_bit(int64_t stored)
{
    return 1U << (stored & (TELA_TILE - 1));
}

TELA_RULE const float *wound_amount_at(const wound_world *world, int64_t stored, int protein)
{
    return &world->matrix[stored >> TELA_TILE_BITS].amounts[protein][stored & (TELA_TILE - 1)];
}

TELA_RULE wound_ground wound_healthy_ground(void)
{
    const wound_ground ground = {false, false, false, 1};
    return ground;
}

TELA_RULE bool wound_is_injured(const wound_world *world, int64_t stored)
{
    return stored >= 0 && wound_row_at(world, stored)->injured & wound_row_bit(stored);
}

/* For any patch within a move of the box. */
TELA_RULE bool wound_is_injured_near(const wound_world *world, tela_point patch)
{
    if (wound_owns(world, patch))
        return wound_is_injured(world, tela_stored_at(&world->tiles, patch));
    const int64_t site = wound_site(&world->plan, patch);
    return (world->injured_beyond[site >> TELA_WORD_BITS] & tela_site_bit(site)) != 0;
}

/* The hyaluronan is a line of memory away, so it is read only if it `matters`. */
TELA_RULE wound_ground wound_ground_at(const wound_world *world, tela_point patch, bool matters)
{
    const int64_t stored = tela_stored_at(&world->tiles, patch);
    if (!wound_is_injured(world, stored)) return wound_healthy_ground();
    const wound_row *row = wound_row_at(world, stored);
    const uint32_t bit = wound_row_bit(stored);
    const wound_ground ground = {true, (row->damaged & bit) != 0, (row->fragments & bit) != 0,
                                 matters ? *wound_amount_at(world, stored, HYALURONAN) : 1};
    return ground;
}

TELA_RARE_RULE tela_lanes wound_excess_at(const wound_world *world, tela_point patch)
{
    return tela_sense(&world->chemicals, patch, false).level;
}

/* ---- Cells ---- */

TELA_RULE tela_point wound_place_of(wound_cell cell)
{
    const tela_point patch = {(int)(cell.xy & 0xffff), (int)(cell.xy >> 16), cell.z};
    return patch;
}

TELA_RULE wound_cell wound_placed(wound_cell cell, tela_point patch)
{
    cell.xy = (uint32_t)wound_id(patch);
    cell.z = (uint16_t)patch.z;
    return cell;
}

TELA_RULE wound_cell wound_resting_cell(int kind, tela_point patch, float life)
{
    const wound_cell cell = {
        0, 0, (uint16_t)(kind == FIBROBLAST ? FIBROBLAST | CELL_RESIDENT : kind), life, 0};
    return wound_placed(cell, patch);
}

/* A loop over strips has this many items for each, which take its rows or its cells in turn. */
enum { WOUND_TURNS = 64 };

/* The first patch of a row of a span that covers x. */
TELA_RULE tela_point wound_row_start(const tela_span *span, int row)
{
    const int length = span->to[1] - span->from[1];
    const tela_point start = {0, span->from[1] + row % length, span->from[2] + row / length};
    return start;
}

/* The first of `count` new places in the list, or -1 if they do not fit. The host then fails. */
TELA_RULE int64_t wound_extend_list(const wound_world *world, int count)
{
    const int64_t first = world->cell_count + tela_add(&world->tally->added, count, TELA_SHARED);
    return first + count <= world->room ? first : -1;
}

#endif
