/* A vessel that divides in two, so that a first study needs no scan. */
#ifndef TELA_FLOW_FORK_H
#define TELA_FLOW_FORK_H

#include "formats/surface.h"
#include "models/flow/params.h"

/* Makes its wall, with three open ends. TELA_BAD_INPUT says what no such wall can have. *surface
 * starts from {0}, and is for tela_surface_free even after a failure. */
tela_status flow_fork_surface(const flow_fork_params *fork, tela_surface *surface,
                              tela_error *error);

#endif
