/* Every `stride`th point of a box, as the loops that read a field see it. */
#ifndef TELA_SPACE_WINDOW_H
#define TELA_SPACE_WINDOW_H

#include "space/span.h"

typedef struct {
    tela_point corner;
    int stride;
    tela_span points; /* counted from zero */
    float *values;    /* on the device, x fastest */
} tela_window_view;

TELA_RULE tela_point tela_view_place(const tela_window_view *view, tela_point counted)
{
    const tela_point offset = {counted.x * view->stride, counted.y * view->stride,
                               counted.z * view->stride};
    return tela_point_plus(view->corner, offset);
}

TELA_RULE tela_point tela_view_point(const tela_window_view *view, int64_t index)
{
    return tela_view_place(view, tela_span_point(&view->points, index));
}

/* The inverse, or -1 for a point that it does not hold. */
TELA_RULE int64_t tela_view_index(const tela_window_view *view, tela_point point)
{
    const int offset[3] = {point.x - view->corner.x, point.y - view->corner.y,
                           point.z - view->corner.z};
    int64_t index = 0;
    TELA_UNROLL
    for (int axis = 2; axis >= 0; axis--) {
        if (offset[axis] < 0 || offset[axis] / view->stride >= view->points.to[axis] ||
            offset[axis] % view->stride != 0)
            return -1;
        index = index * view->points.to[axis] + offset[axis] / view->stride;
    }
    return index;
}

#endif
