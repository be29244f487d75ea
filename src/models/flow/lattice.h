/* D3Q19. Direction 0 is rest, 1 to 6 are along the axes, and the rest are four diagonals in the
 * plane across each axis. An odd direction is followed by its opposite. */
#ifndef TELA_FLOW_LATTICE_H
#define TELA_FLOW_LATTICE_H

#include "space/span.h"

enum { FLOW_FIRST_DIAGONAL = 7, FLOW_DIRECTIONS = 19 };

/* Of any direction but rest. */
TELA_RULE int flow_opposite(int i)
{
    return ((i - 1) ^ 1) + 1;
}

/* That a direction runs along or, for a diagonal, across. */
TELA_RULE int flow_axis_of(int i)
{
    return i < FLOW_FIRST_DIAGONAL ? (i - 1) / 2 : (i - FLOW_FIRST_DIAGONAL) / 4;
}

/* Whether a diagonal's two steps have opposite signs. */
TELA_RULE bool flow_is_skew(int i)
{
    return (i - FLOW_FIRST_DIAGONAL) / 2 % 2 == 1;
}

TELA_RULE int flow_step_along(int i, int axis)
{
    const int sign = i % 2 == 1 ? 1 : -1, own = flow_axis_of(i);
    if (i < FLOW_FIRST_DIAGONAL) return i > 0 && axis == own ? sign : 0;
    if (axis == own) return 0;
    return axis == (own + 2) % 3 && flow_is_skew(i) ? -sign : sign;
}

TELA_RULE tela_point flow_step_of(int i)
{
    const tela_point step = {flow_step_along(i, 0), flow_step_along(i, 1), flow_step_along(i, 2)};
    return step;
}

/* In 36ths, of any direction but rest. */
TELA_RULE int flow_shares_of(int i)
{
    return i < FLOW_FIRST_DIAGONAL ? 2 : 1;
}

TELA_RULE float flow_weight_of(int i)
{
    return (float)flow_shares_of(i) * (1.0F / 36);
}

#endif
