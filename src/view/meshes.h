/* Where the reduced copy is how fine. */
#ifndef TELA_VIEW_MESHES_H
#define TELA_VIEW_MESHES_H

#include "models/look.h"
#include "view/plate.h"

/* Its points are the same whichever part of the lattice `span` is, so that ranks' meshes join up.
 */
tela_mesh tela_mesh_over(tela_span span, int stride);

/* The finest within the tier's budget; or none, if the tiers before it cover the span as finely. */
tela_mesh tela_tier_over(const tela_mesh tiers[TIERS], int tier, tela_span span);

/* What a look shows of the lattice: its cut, or its slice of that. */
tela_span tela_look_span(const tela_look *look, tela_span lattice);

/* The tier that its camera would like. */
tela_mesh tela_close_tier(const tela_mesh tiers[TIERS], const tela_look *look);

static inline bool tela_same_mesh(const tela_mesh *one, const tela_mesh *other)
{
    return memcmp(one, other, sizeof *one) == 0;
}

#endif
