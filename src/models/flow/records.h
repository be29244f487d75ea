/* The flow model's tables. The records of openings and probes have no place of their own, and are
 * kept at the lattice's corner. */
#ifndef TELA_FLOW_RECORDS_H
#define TELA_FLOW_RECORDS_H

#include "models/flow/state.h"

enum {
    TABLE_CIRCUIT,
    TABLE_OPENINGS,
    TABLE_PROBES,
    TABLE_PARTS,
    TABLE_POPULATIONS,
    TABLE_EARLIER,
    TABLE_SHEARS,
    TABLES
};

static inline int flow_table_of_state(const flow_state *flow)
{
    return flow->world.form.populations ? TABLE_POPULATIONS : TABLE_PARTS;
}

#endif
