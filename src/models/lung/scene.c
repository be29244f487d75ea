/* The lung as the viewer opens on it: its cells by state, under the virus and the T cells. */
#include "models/lung/scene.h"

#include <math.h>

#include "models/lung/names.h"
#include "models/lung/params.h"
#include "space/shape.h"

/* An opacity at which healthy cells show their shape, and the lesion through it. A ray meets only a
 * few walls of airways, but a solid block all the way. */
static double glassy(const lung_params *params, const tela_outline *outline)
{
    const int64_t *size = outline->lattice.size;
    const bool walls = params->tissue.lung_model ||
                       (params->airways.generations > 0 && params->airways.cells == AIRWAY_LINING);
    return walls ? 0.52
                 : fmin(pow(0.08 / cbrt((double)size[0] * (double)size[1] * (double)size[2]), 0.25),
                        0.42);
}

/* With the default rates a lesion's rim moves about 25 voxels a day, until T cells stop it. The
 * focus has room for the first four. */
static tela_box room_to_grow(const tela_config *config, const tela_outline *outline)
{
    const int64_t *size = outline->lattice.size;
    const int sides[3] = {(int)size[0], (int)size[1], (int)size[2]};
    const double days = fmin(fmax(config->duration / 86400 - 4, 0), 8);
    return tela_span_box(tela_span_around(tela_box_span(outline->focus), (int)(25 * days), sides));
}

static void open_on_lesions(const tela_config *config, const tela_outline *outline, tela_look *look)
{
    static const tela_colour states[CELL_STATES] = {[HEALTHY] = 0xd9b3ad,
                                                    [INCUBATING] = 0xf5a623,
                                                    [EXPRESSING] = 0xd7303b,
                                                    [APOPTOTIC] = 0x6a3cc0,
                                                    [DEAD] = 0x5b6270};
    const bool sheet = outline->lattice.dimensions == 2;
    tela_layer *cells = &look->layers[FIELD_CELL_STATE], *virions = &look->layers[VIRIONS],
               *t_cells = &look->layers[FIELD_T_CELLS];
    cells->shown = virions->shown = t_cells->shown = true;
    memcpy(cells->code_colours, states, sizeof states);
    cells->opacity = 0.7;
    if (!sheet) cells->code_opacities[HEALTHY] = glassy(config->params, outline) / cells->opacity;
    virions->map = TELA_MAP_ICE;
    virions->log = true;
    virions->low = 0.01; /* or the traces of a cleared infection would fill the scale */
    virions->opacity = sheet ? 0.55 : 0.22;
    look->layers[CHEMOKINE].map = TELA_MAP_SEA;
    look->layers[CHEMOKINE].opacity = virions->opacity;
    t_cells->draw = TELA_DRAW_CELLS;
    t_cells->opacity = 1;
    t_cells->code_colours[1] = 0x3be8a0;
    tela_look_at(look, room_to_grow(config, outline));
}

const tela_scene lung_scene = {open_on_lesions, {"virions", "virions", "", 1}};
