/* What a tela_scenario holds: the user's YAML, not yet checked against any model. */
#ifndef TELA_SCENARIO_INPUT_H
#define TELA_SCENARIO_INPUT_H

#include "scenario/node.h"

struct tela_scenario {
    tela_arena arena;
    const tela_node *file; /* a mapping */
    tela_node overrides;   /* its children, in order, each under its dotted key */
};

#endif
