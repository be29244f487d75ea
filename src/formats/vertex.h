/* Arithmetic on the vertices of a surface, and on the vectors between them. */
#ifndef TELA_FORMATS_VERTEX_H
#define TELA_FORMATS_VERTEX_H

#include <math.h>

#include "formats/surface.h"

static inline tela_vertex tela_vertex_from(const double at[3])
{
    return (tela_vertex){{at[0], at[1], at[2]}};
}

/* a + times b */
static inline tela_vertex tela_vertex_add(tela_vertex a, double times, tela_vertex b)
{
    for (int axis = 0; axis < 3; axis++) a.at[axis] += times * b.at[axis];
    return a;
}

static inline tela_vertex tela_vertex_minus(tela_vertex a, tela_vertex b)
{
    return tela_vertex_add(a, -1, b);
}

static inline tela_vertex tela_vertex_times(double times, tela_vertex a)
{
    return (tela_vertex){{times * a.at[0], times * a.at[1], times * a.at[2]}};
}

static inline double tela_vertex_dot(tela_vertex a, tela_vertex b)
{
    return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2];
}

static inline tela_vertex tela_vertex_cross(tela_vertex a, tela_vertex b)
{
    return (tela_vertex){{a.at[1] * b.at[2] - a.at[2] * b.at[1],
                          a.at[2] * b.at[0] - a.at[0] * b.at[2],
                          a.at[0] * b.at[1] - a.at[1] * b.at[0]}};
}

static inline double tela_vertex_length(tela_vertex a)
{
    return sqrt(tela_vertex_dot(a, a));
}

static inline double tela_vertex_distance(tela_vertex a, tela_vertex b)
{
    return tela_vertex_length(tela_vertex_minus(a, b));
}

/* Zero stays zero. */
static inline tela_vertex tela_vertex_unit(tela_vertex a)
{
    const double length = tela_vertex_length(a);
    return length > 0 ? tela_vertex_times(1 / length, a) : a;
}

/* A triangle's normal times its area. */
static inline tela_vertex tela_area_vector(tela_vertex a, tela_vertex b, tela_vertex c)
{
    return tela_vertex_times(0.5,
                             tela_vertex_cross(tela_vertex_minus(b, a), tela_vertex_minus(c, a)));
}

#endif
