/* What a tela_scenario holds: the user's YAML, or its translation, not yet checked against any
 * model. */
#ifndef TELA_SCENARIO_INPUT_H
#define TELA_SCENARIO_INPUT_H

#include "scenario/node.h"

struct tela_scenario {
    tela_arena arena;
    const tela_node *file; /* a mapping */
    tela_node overrides;   /* its children, in order, each under its dotted key */
    bool under_way;        /* its run has got to `reached_s` */
    double reached_s;
    /* Only for a file in a dialect: */
    const tela_node *preset; /* the defaults of its form, which apply first */
    tela_node warnings;
    const char *folder;
};

#endif
