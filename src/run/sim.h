/* A simulation, as the rest of this layer sees it. */
#ifndef TELA_RUN_SIM_H
#define TELA_RUN_SIM_H

#include "run/setup.h"

struct tela_sim {
    tela_setup setup;
    tela_series series;
    void *state;
    int64_t done;
    int64_t steps; /* those of the setup, or fewer if the model finished early */
    int next_event;
    bool failed;
    bool whole; /* it failed for want of memory, and its state can still be read */
};

/* tela_sim_create for any model, in its two halves: the checks, which are quick, and building the
 * state. After tela_sim_start fails, `sim` can only be destroyed. */
tela_status tela_sim_prepare(const tela_model *model, const tela_scenario *scenario,
                             const tela_options *options, tela_sim **sim, tela_error *error);
tela_status tela_sim_start(tela_sim *sim, tela_error *error);

#endif
