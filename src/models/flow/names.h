/* The flow model's fields, and what a snapshot shows. */
#ifndef TELA_FLOW_NAMES_H
#define TELA_FLOW_NAMES_H

#include "core/rule.h"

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
    FLOW_FIELDS
};

enum { FLOW_OUTSIDE, FLOW_IN_BLOOD, FLOW_AT_WALL }; /* the codes of FLOW_LUMEN */

typedef struct {
    int32_t at[3];
    float velocity[3], pressure, viscosity; /* m/s, Pa and Pa s */
} flow_shown_node;

typedef struct {
    int32_t at[3];     /* the node whose link the wall cuts */
    float position[3]; /* where, counted in nodes from the lattice's origin */
    float area;        /* in squares of the spacing */
    float shear[3];    /* Pa, as it is now */
    float tawss, osi;  /* over the last whole period; until there is one, as it is now */
} flow_shown_sample;

enum { FLOW_SHOWN_NODES, FLOW_SHOWN_SAMPLES };

#endif
