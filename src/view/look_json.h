/* A look as the JSON of docs/view-api.md. */
#ifndef TELA_VIEW_LOOK_JSON_H
#define TELA_VIEW_LOOK_JSON_H

#include "models/look.h"

/* These two give NULL if memory runs out. */
json_t *tela_look_to_json(const tela_look *look, const tela_outline *outline);
json_t *tela_colour_to_json(tela_colour colour);

/* Changes the parts of `look` that `json` names, or on a refusal none. `json` may be NULL. The
 * camera's vectors come out of unit length and at right angles, and the cut holds a point. */
tela_status tela_look_from_json(const json_t *json, const tela_outline *outline, tela_look *look,
                                tela_error *error);

/* The names of the ways in which a field can be drawn. */
json_t *tela_drawings_to_json(const tela_outline *outline, int field);

#endif
