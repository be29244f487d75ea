/* The flow model's fields, and what a snapshot shows. */
#ifndef TELA_FLOW_NAMES_H
#define TELA_FLOW_NAMES_H

#include "core/maths.h"

/* All are 0 outside the blood, and those from FLOW_WSS on are also 0 but next to the wall. */
enum {
    FLOW_SPEED,
    FLOW_VELOCITY,
    FLOW_PRESSURE = FLOW_VELOCITY + 3,
    FLOW_VISCOSITY,
    FLOW_LUMEN,
    FLOW_WSS,
    FLOW_TAWSS,
    FLOW_OSI,
    FLOW_RRT,
    FLOW_FIELDS
};

enum { FLOW_OUTSIDE, FLOW_IN_BLOOD, FLOW_AT_WALL }; /* the codes of FLOW_LUMEN */

typedef struct {
    float wss, shear[3]; /* Pa, as it is now */
    float tawss, osi;    /* over the last whole period; until there is one, as it is now */
    float rrt;           /* only of a vertex, from its means */
} flow_wall_values;

/* The records of space/body.h. */
typedef struct {
    int32_t at[3];
    float velocity[3], pressure, viscosity; /* m/s, Pa and Pa s */
} flow_shown_node;

typedef struct {
    int32_t at[3];     /* the node whose link the wall cuts */
    float position[3]; /* where, counted in nodes from the lattice's origin */
    float area;        /* in squares of the spacing */
    flow_wall_values values;
} flow_shown_sample;

enum { FLOW_SHOWN_NODES }; /* their table, which is TELA_NODES */

/* In 1/Pa. It stays finite where the shear has no mean. */
TELA_RULE float flow_residence(float tawss, float osi)
{
    return 1 / tela_maxf((1 - 2 * osi) * tawss, 1e-6F);
}

#endif
