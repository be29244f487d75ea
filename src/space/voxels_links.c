/* Each triangle lists the links that pass through it, and sorting leaves the first on each link.
 * No link is searched for, and none can be missed (crossings.h). */
#include <stdlib.h>

#include "space/crossings.h"

enum { BATCHES = 64, NEIGHBOURHOOD = 27, SEGMENTS_AT_ONCE = 1024 };

typedef struct {
    tela_cut_link link;
    int32_t segment;
} hit;

typedef struct {
    TELA_LIST(hit) hits;
    tela_status status;
} batch;

typedef struct {
    const tela_surface *surface;
    const tela_voxels *voxels;
    tela_span box, reach; /* the latter is a node wider */
    /* Of each step, or -1. Opposite steps are as far from either end. */
    int32_t directions[NEIGHBOURHOOD];
    batch *batches;

    tela_cut_link *sorted; /* segment by segment */
    int64_t *ends;         /* of each segment's there */
} search;

static tela_point step_of(int index)
{
    return (tela_point){index / 9 - 1, index / 3 % 3 - 1, index % 3 - 1};
}

static tela_status index_directions(search *s, const tela_point *directions, int count,
                                    tela_error *error)
{
    for (int i = 0; i < NEIGHBOURHOOD; i++) s->directions[i] = -1;
    for (int i = 0; i < count; i++) {
        const tela_point d = directions[i];
        if (abs(d.x) > 1 || abs(d.y) > 1 || abs(d.z) > 1)
            return tela_fail(error, TELA_BAD_INPUT, "direction %d is no step to a neighbour", i);
        s->directions[9 * d.x + 3 * d.y + d.z + NEIGHBOURHOOD / 2] = i;
    }
    return TELA_OK;
}

static bool is_near_box(const search *s, int32_t triangle)
{
    const int32_t *corners = s->surface->triangles.at[triangle].corners;
    for (int axis = 0; axis < 3; axis++) {
        const double origin = s->voxels->origin[axis], spacing = s->voxels->spacing;
        int below = 0, above = 0;
        for (int i = 0; i < 3; i++) {
            const double at = s->surface->vertices.at[corners[i]].at[axis];
            below += at < origin + s->reach.from[axis] * spacing;
            above += at > origin + s->reach.to[axis] * spacing;
        }
        if (below == 3 || above == 3) return false;
    }
    return true;
}

static tela_status add_hit(const search *s, tela_cut_link link, batch *found)
{
    if (link.direction < 0 || !tela_span_holds(&s->box, link.node)) return TELA_OK;
    const hit h = {link, tela_voxels_segment(s->voxels, link.node)};
    return h.segment < 0 ? TELA_OK : TELA_APPEND(&found->hits, h, "", NULL);
}

/* One crossing serves both ends of its link. */
static tela_status search_triangle(const search *s, int32_t triangle, tela_crossings *crossings,
                                   batch *found)
{
    for (int index = NEIGHBOURHOOD / 2 + 1; index < NEIGHBOURHOOD; index++) {
        const int32_t on = s->directions[index], back = s->directions[NEIGHBOURHOOD - 1 - index];
        if (on < 0 && back < 0) continue;
        const tela_point step = step_of(index);
        crossings->count = 0;
        TELA_TRY(
            tela_find_crossings(s->surface, triangle, s->voxels, step, s->reach, crossings, NULL));
        for (int64_t i = 0; i < crossings->count; i++) {
            const tela_crossing c = crossings->at[i];
            const tela_point end = tela_point_plus(c.node, step);
            TELA_TRY(add_hit(s, (tela_cut_link){c.node, on, triangle, (float)c.fraction}, found));
            TELA_TRY(
                add_hit(s, (tela_cut_link){end, back, triangle, (float)(1 - c.fraction)}, found));
        }
    }
    return TELA_OK;
}

static void search_batches(const void *job, int64_t begin, int64_t end)
{
    const search *s = job;
    const int64_t count = s->surface->triangles.count;
    tela_crossings crossings = {0};
    for (int64_t b = begin; b < end; b++) {
        batch found = {0}; /* not in place, where it would share a cache line */
        for (int64_t t = count * b / BATCHES; t < count * (b + 1) / BATCHES; t++)
            if (found.status == TELA_OK && is_near_box(s, (int32_t)t))
                found.status = search_triangle(s, (int32_t)t, &crossings, &found);
        s->batches[b] = found;
    }
    free(crossings.at);
}

static int along_row(const void *left, const void *right)
{
    const tela_cut_link *a = left, *b = right;
    if (a->node.x != b->node.x) return a->node.x - b->node.x;
    if (a->direction != b->direction) return a->direction - b->direction;
    if (a->fraction != b->fraction) return a->fraction < b->fraction ? -1 : 1;
    return a->triangle - b->triangle;
}

static void sort_segments(const void *job, int64_t begin, int64_t end)
{
    const search *s = job;
    for (int64_t i = begin; i < end; i++) {
        const int64_t first = i > 0 ? s->ends[i - 1] : 0;
        if (s->ends[i] - first > 1)
            qsort(s->sorted + first, (size_t)(s->ends[i] - first), sizeof *s->sorted, along_row);
    }
}

static void for_all(const tela_device *device, tela_range_body *body, const search *s,
                    int64_t count, int64_t grain)
{
    if (device)
        tela_parallel(device, body, s, count, grain);
    else
        body(s, 0, count);
}

/* Moves the hits to the end of `links`, by a counting sort. */
static tela_status gather(search *s, tela_cut_links *links, tela_error *error)
{
    const int64_t before = links->count, segments = s->voxels->segments.count;
    for (const batch *b = s->batches; b < s->batches + BATCHES; b++) {
        if (b->status != TELA_OK) return tela_out_of_memory(error, "the lattice's links");
        for (int64_t i = 0; i < b->hits.count; i++) s->ends[b->hits.at[i].segment + 1]++;
    }
    for (int64_t i = 0; i < segments; i++) s->ends[i + 1] += s->ends[i];
    if (s->ends[segments] == 0) return TELA_OK;
    TELA_TRY(TELA_RESIZE(links, before + s->ends[segments], "the lattice's links", error));
    s->sorted = links->at + before;
    for (batch *b = s->batches; b < s->batches + BATCHES; b++) {
        for (int64_t i = 0; i < b->hits.count; i++)
            s->sorted[s->ends[b->hits.at[i].segment]++] = b->hits.at[i].link;
        free(b->hits.at);
        *b = (batch){0};
    }
    return TELA_OK;
}

static void keep_first_hits(tela_cut_links *links, int64_t from)
{
    int64_t kept = from;
    for (int64_t i = from; i < links->count; i++) {
        const tela_cut_link link = links->at[i], *last = &links->at[kept > from ? kept - 1 : i];
        if (kept == from || link.direction != last->direction || link.node.x != last->node.x ||
            link.node.y != last->node.y || link.node.z != last->node.z)
            links->at[kept++] = link;
    }
    links->count = kept;
}

tela_status tela_find_cut_links(const tela_lumen *lumen, const tela_voxels *voxels, tela_span box,
                                const tela_point *directions, int direction_count,
                                const tela_device *device, tela_cut_links *links, tela_error *error)
{
    const tela_span all = {{0, 0, 0}, {voxels->size[0], voxels->size[1], voxels->size[2]}};
    batch batches[BATCHES] = {0};
    search s = {&lumen->surface, voxels, tela_span_overlap(box, all), .batches = batches};
    TELA_TRY(index_directions(&s, directions, direction_count, error));
    if (tela_span_points(&s.box) == 0) return TELA_OK;
    for (int axis = 0; axis < 3; axis++)
        s.reach.from[axis] = s.box.from[axis] - 1, s.reach.to[axis] = s.box.to[axis] + 1;
    s.ends = calloc((size_t)voxels->segments.count + 1, sizeof *s.ends);
    if (!s.ends) return tela_out_of_memory(error, "the lattice's links");

    const int64_t before = links->count;
    for_all(device, search_batches, &s, BATCHES, 1);
    const tela_status status = gather(&s, links, error);
    if (status == TELA_OK) {
        for_all(device, sort_segments, &s, voxels->segments.count, SEGMENTS_AT_ONCE);
        keep_first_hits(links, before);
    }
    for (int b = 0; b < BATCHES; b++) free(batches[b].hits.at);
    free(s.ends);
    return status;
}
