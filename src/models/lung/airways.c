#include "models/lung/airways.h"

#include <stdlib.h>

#include "core/random.h"
#include "models/lung/airway_tree.h"
#include "models/lung/cell_map.h"
#include "models/lung/grid.h"

typedef struct {
    lung_cell_map map;
    lung_airway_tree tree;
    bool lining;
} airway_map;

/* The span and its neighbours, of which a sheet has none along z. */
static tela_span with_margin(const airway_map *airways, tela_span span)
{
    for (int axis = 0; axis < airways->tree.dimensions; axis++) {
        span.from[axis]--;
        span.to[axis]++;
    }
    return span;
}

/* The voxels of `row` that are inside and have a neighbour that is not. The next layer's row is
 * `layer` words on, or 0 in a sheet. */
static uint64_t lining_of(const uint64_t *row, int layer)
{
    return *row & ~(*row << 1 & *row >> 1 & row[-1] & row[1] & row[-layer] & row[layer]);
}

static uint32_t cells_along(const lung_cell_map *map, tela_point start, int count)
{
    const airway_map *airways = (const airway_map *)map;
    const uint32_t asked = lung_bits_between(0, count);
    const tela_span line = {{start.x - 1, start.y, start.z},
                            {start.x + count + 1, start.y + 1, start.z + 1}};
    uint64_t inside = 0;
    (void)lung_tree_draw(&airways->tree, &line, &inside);
    if (!airways->lining) return ~(uint32_t)(inside >> 1) & asked;
    if (inside == 0) return 0;

    /* Only the face neighbours of voxels that are inside need drawing. */
    const uint64_t done = UINT64_MAX, open = ~inside;
    uint64_t rows[9] = {done, open, done, open, done, open, done, open, done};
    const int layer = airways->tree.dimensions == 3 ? 3 : 0;
    tela_span around = with_margin(airways, line);
    around.from[0]++;
    around.to[0]--;
    (void)lung_tree_draw(&airways->tree, &around, rows + 3 - layer);
    rows[4] = inside;
    return (uint32_t)(lining_of(rows + 4, layer) >> 1) & asked;
}

static bool may_have_cells(const lung_cell_map *map, const tela_span *span)
{
    const airway_map *airways = (const airway_map *)map;
    const lung_tree_place place = lung_tree_locate(&airways->tree, span);
    return place == LUNG_NEAR_A_WALL || (place == LUNG_OUTSIDE_TUBES && !airways->lining);
}

static void destroy(lung_cell_map *map)
{
    free(((airway_map *)map)->tree.branches);
    free(map);
}

/* ---- Counting the cells ---- */

enum {
    BRICK_WIDTH = 61, /* with its margins, what the tree draws at once */
    BRICK_SIDE = 32,
    MOST_WORK = 1 << 27, /* about a second */
    SAMPLES = 1 << 18,
    DRAW_SAMPLE = 201
};

typedef struct {
    const airway_map *airways;
    int64_t cells, work;
} census;

static void count_brick(census *c, tela_span brick)
{
    const tela_span drawn = with_margin(c->airways, brick);
    const int length = tela_span_length(&drawn, 1), deep = c->airways->tree.dimensions == 3;
    uint64_t rows[(BRICK_SIDE + 2) * (BRICK_SIDE + 2)] = {0};
    c->work += lung_tree_draw(&c->airways->tree, &drawn, rows) + tela_span_rows(&brick) / 2;
    const uint64_t own = (((uint64_t)1 << tela_span_length(&brick, 0)) - 1) << 1;
    for (int z = 0; z < tela_span_length(&brick, 2); z++) {
        for (int y = 0; y < tela_span_length(&brick, 1); y++) {
            const uint64_t *row = rows + (z + deep) * length + y + 1;
            const uint64_t bits =
                own & (c->airways->lining ? lining_of(row, deep * length) : ~*row);
            c->cells += tela_count_bits((uint32_t)bits) + tela_count_bits((uint32_t)(bits >> 32));
        }
    }
}

/* Only the bricks at a wall are drawn. Returns false once that has been too much work. */
static bool count_span(census *c, tela_span span)
{
    if (c->work > MOST_WORK) return false;
    const lung_tree_place place = lung_tree_locate(&c->airways->tree, &span);
    if (place == LUNG_OUTSIDE_TUBES && !c->airways->lining) c->cells += tela_span_points(&span);
    if (place != LUNG_NEAR_A_WALL) return true;

    int axis = 0, most = 0;
    for (int a = 0; a < 3; a++) {
        const int bricks = (tela_span_length(&span, a) - 1) / (a ? BRICK_SIDE : BRICK_WIDTH) + 1;
        if (bricks <= most) continue;
        most = bricks;
        axis = a;
    }
    if (most == 1) {
        count_brick(c, span);
        return true;
    }
    tela_span upper = span;
    span.to[axis] = upper.from[axis] =
        span.from[axis] + most / 2 * (axis ? BRICK_SIDE : BRICK_WIDTH);
    return count_span(c, span) && count_span(c, upper);
}

/* From lines of 32 voxels at random in the tree's box. They are the same for every seed. */
static int64_t estimate_cells(const airway_map *airways, tela_span grid, double *standard_error)
{
    const tela_span box = tela_span_overlap(airways->tree.branches->box, grid);
    tela_span lines = box;
    lines.from[0] = 0;
    lines.to[0] = (tela_span_length(&box, 0) + 31) / 32;
    const double total = (double)tela_span_points(&lines);
    double sum = 0, squares = 0;
    for (int n = 0; n < SAMPLES; n++) {
        /* One from each equal share, in order, which spreads them evenly and suits the cache. */
        const double within = tela_unit(tela_random((tela_rng){0, 0}, n, DRAW_SAMPLE).word[0]);
        tela_point start = tela_span_point(&lines, (int64_t)((n + within) / SAMPLES * total));
        start.x = box.from[0] + 32 * start.x;
        const int cells =
            tela_count_bits(cells_along(&airways->map, start, tela_min(32, box.to[0] - start.x)));
        sum += cells;
        squares += cells * cells;
    }
    *standard_error = total * sqrt(squares - sum * sum / SAMPLES) / SAMPLES;
    const int64_t beyond = airways->lining ? 0 : tela_span_points(&grid) - tela_span_points(&box);
    return beyond + llround(total * sum / SAMPLES);
}

static int64_t count_cells(const airway_map *airways, const int size[3], const tela_device *device)
{
    const tela_span grid = {{0, 0, 0}, {size[0], size[1], size[2]}};
    census c = {airways, 0, 0};
    const int32_t hopeless = airways->tree.dimensions == 3 ? 1 << 11 : 1 << 17; /* branches */
    if (airways->tree.count < hopeless && count_span(&c, grid)) return c.cells;
    double standard_error;
    const int64_t cells = estimate_cells(airways, grid, &standard_error);
    if (device && cells > 0)
        tela_warn(device,
                  "the airways are too large to count cell by cell, so the number of healthy cells "
                  "is an estimate (standard error %.2g%%); the infection is not affected",
                  100 * standard_error / (double)cells);
    return cells;
}

tela_status lung_airways_draw(const tela_config *config, const tela_device *device,
                              lung_anatomy *anatomy, tela_error *error)
{
    const lung_airway_params *keys = &((const lung_params *)config->params)->airways;
    const lung_lobe *lobe = &lung_lobes[keys->lobe];
    if (keys->generations > lobe->generations)
        return tela_config_fail(config, "airways.generations", error,
                                "the %s lobe has only %d generations", lobe->name,
                                lobe->generations);
    TELA_TRY(lung_grid_set_as_given(config, anatomy, error));

    airway_map *airways = malloc(sizeof *airways);
    if (!airways) return tela_out_of_memory(error, "the airways");
    *airways = (airway_map){{cells_along, may_have_cells, destroy},
                            .lining = keys->cells == AIRWAY_LINING};
    anatomy->map = &airways->map;
    TELA_TRY(lung_tree_grow(&airways->tree, lobe, (int)keys->generations, anatomy->size, error));
    anatomy->cell_count = count_cells(airways, anatomy->size, device);
    if (anatomy->cell_count > 0) return TELA_OK;
    return tela_config_fail(config, "airways.generations", error,
                            "there are no cells: the grid of %s voxels lies within the airways, "
                            "the first of which is %g mm wide; draw fewer generations, or make "
                            "tissue.size larger",
                            lung_size_label(anatomy->size).text,
                            2 * airways->tree.shapes[0].radius * LUNG_VOXEL_UM / 1000);
}
