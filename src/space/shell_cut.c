/* Cuts a closed surface along one of the loops in which a disc's plane meets it. */
#include "core/number.h"
#include "space/shell.h"

typedef struct {
    tela_shell *shell;
    tela_vertex at, normal;
} plane;

/* It is followed by its rising sides: those that start below the plane and end above. */
typedef struct {
    int32_t first, sides;
    int32_t opening;        /* one that it runs through, or TELA_WALL */
    bool closed;            /* it meets no edge of more than two triangles */
    double reach, distance; /* from the disc's centre to its furthest point, and to its nearest */
    bool surrounds;         /* the disc's centre */
} loop;

static double height(const plane *p, int32_t side)
{
    return tela_vertex_dot(p->normal,
                           tela_vertex_minus(tela_side_point(p->shell->surface, side), p->at));
}

static bool rises(const plane *p, int32_t side)
{
    return height(p, side) <= 0 && height(p, tela_side_next(side)) > 0;
}

static tela_vertex meeting(const plane *p, int32_t side)
{
    const int32_t next = tela_side_next(side);
    const tela_vertex a = tela_side_point(p->shell->surface, side);
    const tela_vertex b = tela_side_point(p->shell->surface, next);
    return tela_vertex_add(a, height(p, side) / (height(p, side) - height(p, next)),
                           tela_vertex_minus(b, a));
}

/* The rising side of the triangle across a rising side, or -1. */
static int32_t follow(const plane *p, int32_t side)
{
    const int32_t falling = tela_shell_twin(p->shell, side);
    if (falling < 0) return -1;
    const int32_t next = tela_side_next(falling);
    return rises(p, next) ? next : tela_side_next(next);
}

/* Marks its triangles in `scratch`. */
static loop trace(const plane *p, int32_t first)
{
    loop l = {.first = first, .opening = TELA_WALL, .distance = INFINITY};
    double angle = 0;
    for (int32_t side = first, next = 0; side >= 0 && p->shell->scratch.at[side / 3] < 0;
         side = next, l.sides++) {
        p->shell->scratch.at[side / 3] = first;
        const int32_t face = p->shell->surface->triangles.at[side / 3].face;
        if (face != TELA_WALL) l.opening = face;
        const tela_vertex a = tela_vertex_minus(meeting(p, side), p->at);
        l.reach = fmax(l.reach, tela_vertex_length(a));
        l.distance = fmin(l.distance, tela_vertex_length(a));
        next = follow(p, side);
        l.closed = next == first;
        if (next < 0) continue;
        const tela_vertex b = tela_vertex_minus(meeting(p, next), p->at);
        angle += atan2(tela_vertex_dot(p->normal, tela_vertex_cross(a, b)), tela_vertex_dot(a, b));
    }
    l.surrounds = fabs(angle) > M_PI;
    return l;
}

/* The loop round the disc's centre, or else the nearest. */
static tela_status find_loop(const plane *p, double radius, loop *best, tela_error *error)
{
    const int64_t triangles = p->shell->surface->triangles.count;
    TELA_TRY(tela_shell_clear_scratch(p->shell, triangles, error));
    *best = (loop){.distance = INFINITY};
    for (int32_t side = 0; side < 3 * triangles; side++) {
        if (p->shell->scratch.at[side / 3] >= 0 || !rises(p, side)) continue;
        const loop l = trace(p, side);
        if (l.surrounds != best->surrounds ? l.surrounds : l.distance < best->distance) *best = l;
    }
    if (!best->surrounds && best->distance > radius)
        return tela_fail(error, TELA_BAD_INPUT,
                         "crosses no vessel; move it into one, and check geometry.unit");
    if (best->reach > radius)
        return tela_fail(error, TELA_BAD_INPUT,
                         "does not reach across the vessel; give it a radius over %s mm, or set "
                         "it square to the vessel",
                         tela_number_label(best->reach * 1.001e3, 4).text);
    if (best->opening != TELA_WALL)
        return tela_fail(
            error, TELA_BAD_INPUT,
            "runs through the opening at %s; move it further into the vessel",
            tela_place_of(tela_vertex_from(p->shell->lumen->openings.at[best->opening].centre))
                .text);
    if (!best->closed)
        return tela_fail(error, TELA_BAD_INPUT,
                         "meets an edge where the surface touches itself; move it a little");
    return TELA_OK;
}

/* `in` and `out` are where the loop crosses the falling side and the rising. Each is a pair of
 * vertices: the first for the part below, and the next for that above. */
static tela_status split(const plane *p, int32_t rising, int32_t in, int32_t out, tela_error *error)
{
    tela_surface *surface = p->shell->surface;
    const int32_t third = tela_side_next(tela_side_next(rising));
    const int32_t low = tela_side_start(surface, rising), high = tela_side_end(surface, rising);
    const int32_t other = tela_side_start(surface, third);
    const tela_triangle other_above[] = {{{low, out, in}, TELA_WALL},
                                         {{out + 1, high, other}, TELA_WALL},
                                         {{out + 1, other, in + 1}, TELA_WALL}};
    const tela_triangle other_below[] = {{{low, out, in}, TELA_WALL},
                                         {{low, in, other}, TELA_WALL},
                                         {{out + 1, high, in + 1}, TELA_WALL}};
    const tela_triangle *parts = height(p, third) > 0 ? other_above : other_below;
    for (int i = 0; i < 3; i++)
        TELA_TRY(TELA_APPEND(&surface->triangles, parts[i], "the surface", error));
    return TELA_OK;
}

/* The last three triangles are then a part below, another, and one above. */
static tela_status split_along(const plane *p, const loop *l, tela_error *error)
{
    tela_surface *surface = p->shell->surface;
    const int32_t first = (int32_t)surface->vertices.count;
    for (int32_t i = 0, side = l->first; i < l->sides; i++, side = follow(p, side)) {
        const tela_vertex point = meeting(p, side);
        for (int copy = 0; copy < 2; copy++)
            TELA_TRY(TELA_APPEND(&surface->vertices, point, "the surface", error));
    }
    for (int32_t i = 0, side = l->first, next = 0; i < l->sides; i++, side = next) {
        TELA_TRY(split(p, side, first + 2 * ((i + l->sides - 1) % l->sides), first + 2 * i, error));
        next = follow(p, side);
        tela_triangle_drop(&surface->triangles.at[side / 3]);
    }
    return tela_shell_link(p->shell, error);
}

tela_status tela_shell_cut(tela_shell *shell, const tela_disc *disc, tela_error *error)
{
    const plane p = {shell, tela_vertex_from(disc->at),
                     tela_vertex_unit(tela_vertex_from(disc->normal))};
    if (!(tela_vertex_length(p.normal) > 0.5 && disc->radius > 0))
        return tela_fail(error, TELA_BAD_INPUT, "needs a normal and a radius that are not zero");
    loop l;
    TELA_TRY(find_loop(&p, disc->radius, &l, error));
    TELA_TRY(split_along(&p, &l, error));
    TELA_TRY(tela_shell_group(shell, NULL, error));
    const int32_t count = (int32_t)shell->surface->triangles.count;
    tela_group *below = tela_shell_group_of(shell, count - 3);
    tela_group *above = tela_shell_group_of(shell, count - 1);
    if (below == above)
        return tela_fail(error, TELA_BAD_INPUT,
                         "cuts nothing off, since its two sides are joined elsewhere; move it to "
                         "an end of the vessel");
    (below->area < above->area ? below : above)->chosen = true;
    TELA_TRY(tela_shell_drop_chosen(shell, error));
    return tela_shell_cap_holes(shell, error);
}
