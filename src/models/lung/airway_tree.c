#include "models/lung/airway_tree.h"

#include <stdlib.h>

#include "models/lung/params.h"

static lung_tube_shape shape_of(const lung_airway *airway)
{
    /* Taylor's series, since two libraries' sines can differ in the last bit. */
    const double angle = airway->angle_deg * (3.14159265358979323846 / 180);
    double cosine = 1, sine = 1;
    for (int n = 24; n > 0; n -= 2) {
        cosine = 1 - cosine * angle * angle / (n * (n - 1));
        sine = 1 - sine * angle * angle / (n * (n + 1));
    }
    return (lung_tube_shape){airway->length_um / LUNG_VOXEL_UM,
                             airway->diameter_um / (2 * LUNG_VOXEL_UM), cosine, sine * angle};
}

static bool overlap(const tela_span *a, const tela_span *b)
{
    for (int axis = 0; axis < 3; axis++)
        if (a->from[axis] >= b->to[axis] || b->from[axis] >= a->to[axis]) return false;
    return true;
}

static tela_span box_of(const lung_tube *tube)
{
    return lung_span_around(tube->start, tube->end, tube->shape->radius);
}

static lung_tube child_of(const lung_airway_tree *tree, const lung_tube *tube, int child)
{
    return lung_tube_child(tube, tube->shape + 1, child == 0 ? 1 : -1, tree->dimensions);
}

/* Appends the tube's branch, and then its children's. `reach` bounds all of them. */
static tela_status grow(lung_airway_tree *tree, const lung_tube *tube, double reach,
                        tela_error *error)
{
    if (tree->count == tree->capacity) {
        const int32_t capacity = 2 * tree->capacity + 64;
        lung_branch *branches = realloc(tree->branches, (size_t)capacity * sizeof *branches);
        if (!branches) return tela_out_of_memory(error, "the airways");
        tree->branches = branches;
        tree->capacity = capacity;
    }
    const int32_t index = tree->count++;
    lung_branch branch = {tela_span_overlap(box_of(tube), tree->bounds), {0, 0}};

    const int next = (int)(tube->shape - tree->shapes) + 1;
    reach -= tube->shape->length;
    const tela_span range = lung_span_around(tube->end, tube->end, reach);
    int children = next < tree->unbranched ? 1 : 2;
    if (next == tree->generations || !overlap(&range, &tree->bounds)) children = 0;
    for (int child = 0; child < children; child++) {
        const int32_t first = tree->count;
        const lung_tube twig = child_of(tree, tube, child);
        TELA_TRY(grow(tree, &twig, reach, error));
        if (tela_span_points(&tree->branches[first].box) == 0) {
            tree->count = first;
            continue;
        }
        branch.children[child] = first;
        branch.box = tela_span_hull(branch.box, tree->branches[first].box);
    }
    tree->branches[index] = branch;
    return TELA_OK;
}

tela_status lung_tree_grow(lung_airway_tree *tree, const lung_lobe *lobe, int generations,
                           const int size[3], tela_error *error)
{
    const int skipped = lobe->generations - generations;
    *tree = (lung_airway_tree){.generations = generations,
                               .unbranched = lobe->unbranched - skipped,
                               .dimensions = size[2] > 1 ? 3 : 2,
                               .bounds = {{-1, -1, -1}, {size[0] + 1, size[1] + 1, size[2] + 1}}};
    double reach = 0, widest = 0;
    for (int n = 0; n < generations; n++) {
        tree->shapes[n] = shape_of(&lobe->airways[skipped + n]);
        reach += tree->shapes[n].length;
        widest = fmax(widest, tree->shapes[n].radius);
    }
    const double x = size[0] / 2.0, z = size[2] / 2.0;
    tree->trunk =
        (lung_tube){tree->shapes, {x, 0, z}, {x, tree->shapes[0].length, z}, {0, 1, 0}, {1, 0, 0}};
    return grow(tree, &tree->trunk, reach + widest, error);
}

/* ---- Walks over the tubes that may touch a span ---- */

typedef struct walk {
    const lung_airway_tree *tree;
    const tela_span *span;
    bool (*visit)(struct walk *w, const lung_tube *tube, tela_span part); /* true to stop */
    uint64_t *rows;
    int64_t open_rows, work;
    lung_tree_place place;
} walk;

static bool walk_from(walk *w, const lung_branch *branch, const lung_tube *tube)
{
    w->work += 2;
    const tela_span box = box_of(tube);
    if (overlap(&box, w->span) && w->visit(w, tube, tela_span_overlap(box, *w->span))) return true;
    for (int child = 0; child < 2; child++) {
        const lung_branch *next = &w->tree->branches[branch->children[child]];
        if (branch->children[child] == 0 || !overlap(&next->box, w->span)) continue;
        const lung_tube twig = child_of(w->tree, tube, child);
        if (walk_from(w, next, &twig)) return true;
    }
    return false;
}

static void walk_tree(walk *w)
{
    const lung_airway_tree *tree = w->tree;
    if (overlap(&tree->branches->box, w->span)) (void)walk_from(w, tree->branches, &tree->trunk);
}

static uint64_t bits_below(int count)
{
    return ((uint64_t)1 << count) - 1;
}

static bool is_full(uint64_t row, int width)
{
    return (~row & bits_below(width)) == 0;
}

/* The voxels of a line of the span whose centres are on the chord. */
static uint64_t bits_of(lung_chord chord, const tela_span *span)
{
    const int last = tela_span_length(span, 0) - 1;
    const double low = chord.low - 0.5 - span->from[0], high = chord.high - 0.5 - span->from[0];
    if (high < 0 || low > last) return 0;
    const int from = low <= 0 ? 0 : (int)low + ((int)low < low);
    return bits_below((high >= last ? last : (int)high) + 1) & ~bits_below(from);
}

static bool draw_tube(walk *w, const lung_tube *tube, tela_span part)
{
    const tela_span *span = w->span;
    const int width = tela_span_length(span, 0), length = tela_span_length(span, 1);
    for (int z = part.from[2]; z < part.to[2]; z++) {
        for (int y = part.from[1]; y < part.to[1]; y++) {
            uint64_t *row = &w->rows[(z - span->from[2]) * length + y - span->from[1]];
            if (is_full(*row, width)) continue;
            *row |= bits_of(lung_tube_chord(tube, y + 0.5, z + 0.5), span);
            w->open_rows -= is_full(*row, width);
        }
    }
    w->work += tela_span_rows(&part);
    return w->open_rows == 0;
}

int64_t lung_tree_draw(const lung_airway_tree *tree, const tela_span *span, uint64_t *rows)
{
    walk w = {tree, span, draw_tube};
    w.rows = rows;
    for (int64_t row = tela_span_rows(span) - 1; row >= 0; row--)
        w.open_rows += !is_full(rows[row], tela_span_length(span, 0));
    walk_tree(&w);
    return w.work;
}

static bool locate_by_tube(walk *w, const lung_tube *tube, tela_span part)
{
    double point[3], diagonal = 0;
    for (int axis = 0; axis < 3; axis++) {
        point[axis] = (part.from[axis] + part.to[axis]) / 2.0;
        diagonal += (double)tela_span_length(&part, axis) * tela_span_length(&part, axis);
    }
    if (lung_tube_distance(tube, point) > tube->shape->radius + sqrt(diagonal) / 2) return false;
    w->place = LUNG_NEAR_A_WALL;
    /* A large span may touch millions of tubes, and lie within none. */
    if (tela_span_length(w->span, 1) > fmax(256, 2 * tube->shape->radius)) return true;
    for (int corner = 0; corner < 8; corner++) {
        for (int axis = 0; axis < 3; axis++)
            point[axis] = corner >> axis & 1 ? w->span->to[axis] - 0.5 : w->span->from[axis] + 0.5;
        if (lung_tube_distance(tube, point) > tube->shape->radius - 1.01) return false;
    }
    w->place = LUNG_DEEP_IN_A_TUBE;
    return true;
}

lung_tree_place lung_tree_locate(const lung_airway_tree *tree, const tela_span *span)
{
    walk w = {tree, span, locate_by_tube, .place = LUNG_OUTSIDE_TUBES};
    walk_tree(&w);
    return w.place;
}
