/* The lung as the viewer opens on it: its cells by state, under the virus and the T cells. */
#include "models/lung/scene.h"

#include "models/lung/names.h"

static void open_on_lesions(const tela_config *config, const tela_outline *outline, tela_look *look)
{
    static const tela_colour states[CELL_STATES] = {[HEALTHY] = 0xd9b3ad,
                                                    [INCUBATING] = 0xf5a623,
                                                    [EXPRESSING] = 0xd7303b,
                                                    [APOPTOTIC] = 0x6a3cc0,
                                                    [DEAD] = 0x5b6270};
    (void)config;
    const bool sheet = outline->lattice.dimensions == 2;
    tela_layer *cells = &look->layers[FIELD_CELL_STATE], *virions = &look->layers[VIRIONS],
               *t_cells = &look->layers[FIELD_T_CELLS];
    cells->shown = virions->shown = t_cells->shown = true;
    memcpy(cells->code_colours, states, sizeof states);
    cells->opacity = 0.7;
    /* In a block the healthy cells would hide the lesion. */
    if (!sheet) cells->shown_codes &= ~(1U << HEALTHY);
    virions->map = TELA_MAP_ICE;
    virions->log = true;
    virions->low = 0.01; /* or the traces of a cleared infection would fill the scale */
    virions->opacity = sheet ? 0.55 : 0.22;
    look->layers[CHEMOKINE].map = TELA_MAP_SEA;
    look->layers[CHEMOKINE].opacity = virions->opacity;
    t_cells->draw = TELA_DRAW_CELLS;
    t_cells->opacity = 1;
    t_cells->code_colours[1] = 0x3be8a0;
    tela_look_at(look, outline->focus);
}

const tela_scene lung_scene = {open_on_lesions, {"virions", "virions", "", 1}};
