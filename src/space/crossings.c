/* Space is sheared so that the links run along w. Nodes keep whole coordinates (u, v, w), and the
 * triangle is drawn in the (u, v) plane row by row. */
#include "space/crossings.h"

#include <math.h>

__extension__ typedef __int128 wide;

enum { ONE = 1 << 20 }; /* the spacing, in the corners' units */

typedef struct {
    int u_axis, v_axis, w_axis;
    int u_step, v_step; /* the direction's, on those axes */
    int64_t u[3], v[3], w[3];
    int facing; /* the sign of its area in the (u, v) plane */
} sheared;

static int sign(wide value)
{
    return (value > 0) - (value < 0);
}

/* The sign that a linear function, 0 at a node, has at the shifted node. Its gradient is given in
 * u, v and w. */
static int break_tie(const sheared *s, wide by_u, wide by_v, wide by_w)
{
    wide gradient[3] = {0};
    gradient[s->u_axis] = by_u;
    gradient[s->v_axis] = by_v;
    gradient[s->w_axis] = by_w - by_u * s->u_step - by_v * s->v_step;
    return sign(gradient[0] ? gradient[0] : gradient[1] ? gradient[1] : gradient[2]);
}

/* A component of the normal, from the other two coordinates of the corners. */
static wide normal(const int64_t a[3], const int64_t b[3])
{
    return (wide)(a[1] - a[0]) * (b[2] - b[0]) - (wide)(b[1] - b[0]) * (a[2] - a[0]);
}

static sheared shear(const tela_surface *surface, int32_t triangle, const tela_voxels *voxels,
                     tela_point direction)
{
    const int steps[3] = {direction.x, direction.y, direction.z};
    sheared s = {.w_axis = direction.x ? 0 : direction.y ? 1 : 2};
    s.u_axis = s.w_axis == 0 ? 1 : 0;
    s.v_axis = s.w_axis == 2 ? 1 : 2;
    s.u_step = steps[s.u_axis], s.v_step = steps[s.v_axis];
    for (int i = 0; i < 3; i++) {
        const double *at = surface->vertices.at[surface->triangles.at[triangle].corners[i]].at;
        int64_t fixed[3];
        for (int axis = 0; axis < 3; axis++)
            fixed[axis] = llrint(((at[axis] - voxels->origin[axis]) / voxels->spacing - 0.5) * ONE);
        s.w[i] = fixed[s.w_axis];
        s.u[i] = fixed[s.u_axis] - s.u_step * s.w[i];
        s.v[i] = fixed[s.v_axis] - s.v_step * s.w[i];
    }
    s.facing = sign(normal(s.u, s.v));
    return s;
}

/* Whether the line (u, v) passes through it. The weights are those of its corners there. */
static bool pierces(const sheared *s, int64_t u, int64_t v, wide weights[3])
{
    for (int i = 0; i < 3; i++) {
        const int from = (i + 1) % 3, to = (i + 2) % 3;
        const int64_t du = s->u[to] - s->u[from], dv = s->v[to] - s->v[from];
        weights[i] = (wide)du * (v * ONE - s->v[from]) - (wide)dv * (u * ONE - s->u[from]);
        if ((weights[i] ? sign(weights[i]) : break_tie(s, -dv, du, 0)) != s->facing) return false;
    }
    return true;
}

/* Whether node w of such a line comes after the triangle. */
static bool is_beyond(const sheared *s, const wide weights[3], int64_t w)
{
    wide height = 0;
    for (int i = 0; i < 3; i++) height += weights[i] * (w * ONE - s->w[i]);
    if (height) return sign(height) == s->facing;
    return break_tie(s, normal(s->v, s->w), normal(s->w, s->u), normal(s->u, s->v)) == s->facing;
}

static tela_crossing crossing_of(const sheared *s, int64_t u, int64_t v, const wide weights[3])
{
    double sum = 0, moment = 0;
    for (int i = 0; i < 3; i++) {
        const double weight = (double)weights[i];
        sum += weight, moment += weight * (double)s->w[i];
    }
    /* The weights have one sign, so this errs by only a few roundings: under 1e-9. */
    const double at = moment / sum / ONE;
    const int64_t nearest = llrint(at);
    const double off = at - (double)nearest;
    const int64_t w = nearest - (fabs(off) > 1e-6 ? off < 0 : is_beyond(s, weights, nearest));
    int node[3] = {0};
    node[s->u_axis] = (int)(u + s->u_step * w);
    node[s->v_axis] = (int)(v + s->v_step * w);
    node[s->w_axis] = (int)w;
    const double fraction = at - (double)w;
    const bool leaves = (s->facing > 0) != (s->w_axis == 1); /* (x, z, y) is left-handed */
    return (tela_crossing){{node[0], node[1], node[2]},
                           leaves,
                           fraction < 0   ? 0
                           : fraction > 1 ? 1
                                          : fraction};
}

typedef struct {
    int64_t first, last;
} range;

/* The whole numbers from `low` to `high`, given in the corners' units, with room for rounding. */
static range nodes_between(double low, double high, range limit)
{
    const int64_t first = (int64_t)ceil((low - 1) / ONE), last = (int64_t)floor((high + 1) / ONE);
    return (range){first > limit.first ? first : limit.first,
                   last < limit.last ? last : limit.last};
}

static range extent(const int64_t corners[3], range limit)
{
    int64_t low = corners[0], high = corners[0];
    for (int i = 1; i < 3; i++) {
        if (corners[i] < low) low = corners[i];
        if (corners[i] > high) high = corners[i];
    }
    return nodes_between((double)low, (double)high, limit);
}

/* The lines of row v that may pass through it. */
static range row_of(const sheared *s, int64_t v, range limit)
{
    double low = INFINITY, high = -INFINITY;
    for (int from = 0; from < 3; from++) {
        const int to = (from + 1) % 3;
        const double before = (double)(v * ONE - s->v[from]), after = (double)(s->v[to] - v * ONE);
        if (before * after < 0 || s->v[from] == s->v[to]) continue;
        const double u =
            (double)s->u[from] + (double)(s->u[to] - s->u[from]) * before / (before + after);
        if (u < low) low = u;
        if (u > high) high = u;
    }
    return low <= high ? nodes_between(low, high, limit) : (range){0, -1};
}

/* The u or the v of the box's nodes. */
static range shadow(const tela_span *box, int axis, int step, int w_axis)
{
    const int64_t a = (int64_t)step * box->from[w_axis], b = (int64_t)step * (box->to[w_axis] - 1);
    return (range){box->from[axis] - (a > b ? a : b), box->to[axis] - 1 - (a > b ? b : a)};
}

tela_status tela_find_crossings(const tela_surface *surface, int32_t triangle,
                                const tela_voxels *voxels, tela_point direction, tela_span box,
                                tela_crossings *crossings, tela_error *error)
{
    const sheared s = shear(surface, triangle, voxels, direction);
    if (s.facing == 0) return TELA_OK;
    const range columns = shadow(&box, s.u_axis, s.u_step, s.w_axis);
    const range rows = extent(s.v, shadow(&box, s.v_axis, s.v_step, s.w_axis));
    for (int64_t v = rows.first; v <= rows.last; v++) {
        const range row = row_of(&s, v, columns);
        for (int64_t u = row.first; u <= row.last; u++) {
            wide weights[3];
            if (!pierces(&s, u, v, weights)) continue;
            const tela_crossing crossing = crossing_of(&s, u, v, weights);
            if (tela_span_holds(&box, crossing.node))
                TELA_TRY(TELA_APPEND(crossings, crossing, "the lattice's links", error));
        }
    }
    return TELA_OK;
}
