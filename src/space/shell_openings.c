/* The size, place and rim of each opening. */
#include <stdlib.h>
#include <string.h>

#include "space/shell.h"

typedef struct {
    tela_vertex from, to; /* from the centre */
} rim_edge;

struct tela_rim {
    int32_t count;
    rim_edge edges[];
};

tela_status tela_shell_add_opening(tela_shell *shell, bool is_cap, int face_id, tela_error *error)
{
    const tela_opening opening = {.face_id = face_id};
    const tela_opening_notes notes = {.is_cap = is_cap};
    TELA_TRY(TELA_APPEND(&shell->lumen->openings, opening, "the openings", error));
    return TELA_APPEND(&shell->notes, notes, "the openings", error);
}

static int32_t face_of(const tela_shell *shell, int32_t triangle)
{
    return shell->surface->triangles.at[triangle].face;
}

static bool is_on_rim(const tela_shell *shell, int32_t side)
{
    const int32_t face = face_of(shell, side / 3);
    if (face == TELA_WALL) return false;
    for (int32_t other = shell->ring.at[side]; other != side; other = shell->ring.at[other])
        if (face_of(shell, other / 3) == face) return false;
    return true;
}

static rim_edge edge_from_centre(const tela_shell *shell, int32_t side)
{
    const tela_vertex centre =
        tela_vertex_from(shell->lumen->openings.at[face_of(shell, side / 3)].centre);
    return (rim_edge){
        tela_vertex_minus(tela_side_point(shell->surface, side), centre),
        tela_vertex_minus(tela_side_point(shell->surface, tela_side_next(side)), centre)};
}

static void measure_areas(tela_shell *shell)
{
    tela_opening *openings = shell->lumen->openings.at;
    for (int32_t t = 0; t < shell->surface->triangles.count; t++) {
        const int32_t face = face_of(shell, t);
        if (face == TELA_WALL) continue;
        const tela_vertex area = tela_triangle_area(shell->surface, t);
        for (int axis = 0; axis < 3; axis++) openings[face].normal[axis] += area.at[axis];
        shell->notes.at[face].spread += tela_vertex_length(area);
    }
    for (int64_t i = 0; i < shell->notes.count; i++) {
        const tela_vertex area = tela_vertex_from(openings[i].normal);
        openings[i].area = tela_vertex_length(area);
        openings[i].radius = sqrt(openings[i].area / M_PI);
        const tela_vertex normal = tela_vertex_unit(area);
        memcpy(openings[i].normal, normal.at, sizeof normal.at);
    }
}

/* Weighted by signed area, so that the blades of a fan that fold back cancel. */
static void measure_centres(tela_shell *shell)
{
    for (int32_t t = 0; t < shell->surface->triangles.count; t++) {
        const int32_t face = face_of(shell, t);
        if (face == TELA_WALL || shell->notes.at[face].spread == 0) continue;
        tela_opening *opening = &shell->lumen->openings.at[face];
        const tela_vertex area = tela_triangle_area(shell->surface, t);
        const double spread = shell->notes.at[face].spread;
        const double share =
            opening->area > TELA_CRUMPLED * spread
                ? tela_vertex_dot(area, tela_vertex_from(opening->normal)) / opening->area
                : tela_vertex_length(area) / spread;
        const tela_vertex centre = tela_triangle_centre(shell->surface, t);
        for (int axis = 0; axis < 3; axis++) opening->centre[axis] += share * centre.at[axis];
    }
}

static void measure_rims(tela_shell *shell)
{
    for (int32_t side = 0; side < shell->ring.count; side++) {
        if (!is_on_rim(shell, side)) continue;
        tela_opening *opening = &shell->lumen->openings.at[face_of(shell, side / 3)];
        tela_opening_notes *notes = &shell->notes.at[face_of(shell, side / 3)];
        const rim_edge edge = edge_from_centre(shell, side);
        const tela_vertex normal = tela_vertex_from(opening->normal);
        opening->extent = fmax(opening->extent, tela_vertex_length(edge.from));
        notes->rim += tela_vertex_distance(edge.from, edge.to);
        notes->depth = fmax(notes->depth, fabs(tela_vertex_dot(edge.from, normal)));
        notes->winding += atan2(tela_vertex_dot(normal, tela_vertex_cross(edge.from, edge.to)),
                                tela_vertex_dot(edge.from, edge.to)) /
                          (2 * M_PI);
    }
}

void tela_shell_measure_openings(tela_shell *shell)
{
    for (int64_t i = 0; i < shell->notes.count; i++) {
        tela_opening *opening = &shell->lumen->openings.at[i];
        *opening = (tela_opening){.face_id = opening->face_id};
        shell->notes.at[i] = (tela_opening_notes){.is_cap = shell->notes.at[i].is_cap};
    }
    measure_areas(shell);
    measure_centres(shell);
    measure_rims(shell);
}

void tela_shell_wall_off_marked(tela_shell *shell)
{
    for (int32_t t = 0; t < shell->surface->triangles.count; t++) {
        int32_t *face = &shell->surface->triangles.at[t].face;
        if (*face != TELA_WALL && shell->notes.at[*face].is_wall) *face = TELA_WALL;
    }
    tela_shell_measure_openings(shell);
}

typedef struct {
    tela_opening opening;
    tela_opening_notes notes;
    int32_t was;
} ranked;

static int by_falling_area(const void *left, const void *right)
{
    const ranked *a = left, *b = right;
    if (a->opening.area == b->opening.area) return a->was - b->was;
    return a->opening.area < b->opening.area ? 1 : -1;
}

tela_status tela_shell_sort_openings(tela_shell *shell, tela_error *error)
{
    tela_opening *openings = shell->lumen->openings.at;
    TELA_TRY(tela_shell_clear_scratch(shell, shell->notes.count, error));
    ranked *ranks = calloc((size_t)shell->notes.count + 1, sizeof *ranks);
    if (!ranks) return tela_out_of_memory(error, "the openings");
    int32_t count = 0;
    for (int32_t i = 0; i < shell->notes.count; i++)
        if (shell->notes.at[i].spread > 0)
            ranks[count++] = (ranked){openings[i], shell->notes.at[i], i};
    qsort(ranks, (size_t)count, sizeof *ranks, by_falling_area);
    for (int32_t i = 0; i < count; i++) {
        openings[i] = ranks[i].opening;
        shell->notes.at[i] = ranks[i].notes;
        shell->scratch.at[ranks[i].was] = i;
    }
    free(ranks);
    shell->lumen->openings.count = shell->notes.count = count;
    for (int32_t t = 0; t < shell->surface->triangles.count; t++) {
        int32_t *face = &shell->surface->triangles.at[t].face;
        if (*face != TELA_WALL) *face = shell->scratch.at[*face];
    }
    return TELA_OK;
}

tela_status tela_shell_keep_rims(tela_shell *shell, tela_error *error)
{
    tela_opening *openings = shell->lumen->openings.at;
    TELA_TRY(tela_shell_clear_scratch(shell, shell->notes.count, error));
    int32_t *last = shell->scratch.at;
    for (int32_t side = 0; side < shell->ring.count; side++)
        if (is_on_rim(shell, side)) last[face_of(shell, side / 3)]++;
    for (int64_t i = 0; i < shell->notes.count; i++) {
        openings[i].rim =
            calloc(1, sizeof(struct tela_rim) + (size_t)(last[i] + 1) * sizeof(rim_edge));
        if (!openings[i].rim) return tela_out_of_memory(error, "the openings");
    }
    for (int32_t side = 0; side < shell->ring.count; side++) {
        if (!is_on_rim(shell, side)) continue;
        struct tela_rim *rim = openings[face_of(shell, side / 3)].rim;
        rim->edges[rim->count++] = edge_from_centre(shell, side);
    }
    return TELA_OK;
}

double tela_opening_reach(const tela_opening *opening, const double point[3])
{
    const tela_vertex normal = tela_vertex_from(opening->normal);
    tela_vertex out = tela_vertex_minus(tela_vertex_from(point), tela_vertex_from(opening->centre));
    out = tela_vertex_add(out, -tela_vertex_dot(out, normal), normal);
    const tela_vertex along = tela_vertex_unit(out), across = tela_vertex_cross(normal, along);
    double furthest = 0;
    for (int32_t i = 0; i < opening->rim->count; i++) {
        const rim_edge edge = opening->rim->edges[i];
        const double a = tela_vertex_dot(edge.from, across), b = tela_vertex_dot(edge.to, across);
        if ((a > 0) == (b > 0)) continue;
        furthest = fmax(furthest, (a * tela_vertex_dot(edge.to, along) -
                                   b * tela_vertex_dot(edge.from, along)) /
                                      (a - b));
    }
    /* A crescent has no rim in some directions. */
    return tela_vertex_length(out) / (furthest > 0 ? furthest : opening->radius);
}
