/* Looking cells up, whatever holds them. */
#include "models/lung/cell_map.h"

uint32_t lung_cells_along(const lung_anatomy *anatomy, tela_point start, int count)
{
    const int *size = anatomy->size;
    if (start.y < 0 || start.y >= size[1] || start.z < 0 || start.z >= size[2] ||
        start.x <= -count || start.x >= size[0])
        return 0;
    const int before = tela_max(0, -start.x);
    start.x += before;
    count = tela_min(count - before, size[0] - start.x);
    const lung_cell_map *map = anatomy->map;
    return (map ? map->along(map, start, count) : lung_bits_between(0, count)) << before;
}

typedef struct {
    const lung_anatomy *anatomy;
    tela_point origin, best;
    int64_t best_square; /* of its distance */
} search;

static int64_t square_to_span(tela_point point, const tela_span *span)
{
    const int at[3] = {point.x, point.y, point.z};
    int64_t sum = 0;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t gap = at[axis] - tela_clamp(at[axis], span->from[axis], span->to[axis] - 1);
        sum += gap * gap;
    }
    return sum;
}

static void search_row(search *s, tela_point start, int count)
{
    const int *size = s->anatomy->size;
    for (uint32_t bits = lung_cells_along(s->anatomy, start, count); bits; bits &= bits - 1) {
        const tela_point cell = {start.x + tela_lowest_bit(bits), start.y, start.z};
        const int64_t x = cell.x - s->origin.x, y = cell.y - s->origin.y, z = cell.z - s->origin.z;
        const int64_t square = x * x + y * y + z * z;
        if (square > s->best_square) continue;
        if (square == s->best_square && lung_voxel_id(size, cell) > lung_voxel_id(size, s->best))
            continue;
        s->best = cell;
        s->best_square = square;
    }
}

/* Halves the span, and takes the nearer half first so that the other can mostly be skipped. */
static void search_span(search *s, tela_span span)
{
    if (square_to_span(s->origin, &span) > s->best_square) return;
    const int width = tela_span_length(&span, 0);
    if (width <= 32 && tela_span_rows(&span) == 1) {
        search_row(s, tela_span_point(&span, 0), width);
        return;
    }
    const lung_cell_map *map = s->anatomy->map;
    if (!map->may_have_cells(map, &span)) return;

    int axis = tela_span_length(&span, 2) > tela_span_length(&span, 1) ? 2 : 1;
    if (width > 32 && width > tela_span_length(&span, axis)) axis = 0;
    tela_span halves[2] = {span, span};
    halves[0].to[axis] = halves[1].from[axis] = (span.from[axis] + span.to[axis]) / 2;
    const bool upper =
        square_to_span(s->origin, &halves[1]) < square_to_span(s->origin, &halves[0]);
    search_span(s, halves[upper]);
    search_span(s, halves[!upper]);
}

tela_point lung_nearest_cell(const lung_anatomy *anatomy, tela_point voxel)
{
    if (lung_cells_along(anatomy, voxel, 1)) return voxel;
    const int *size = anatomy->size;
    search s = {anatomy, voxel, voxel, INT64_MAX};
    search_span(&s, (tela_span){{0, 0, 0}, {size[0], size[1], size[2]}});
    return s.best;
}
