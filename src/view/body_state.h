/* What a renderer has of a body. It is small beside the box, so rank 0 keeps a reduced copy of all
 * of it, and draws alone: body_keep.c is its keeper, and body_paint.c its painter. */
#ifndef TELA_VIEW_BODY_STATE_H
#define TELA_VIEW_BODY_STATE_H

#include "models/look.h"
#include "space/specimen.h"
#include "view/body_rays.h"

/* All that never changes. It is made before the first copy is published. */
typedef struct {
    tela_skin skin;
    tela_place *vertices, *normals;
    tela_facet *facets;
    tela_seed seeds[TELA_MOST_LINES];
    int seed_count;
    float inlet_radius;
    int widths[TELA_PARTS];
    tela_quantity quantities[TELA_MOST_LAYERS], velocity;
} tela_body_shape;

typedef struct {
    tela_specimen specimen;
    int64_t moment, version; /* the second is 0 until it has been filled */
    double ranges[TELA_MOST_LAYERS][2], errors[TELA_MOST_LAYERS];
} tela_body_copy;

typedef struct {
    /* The keeper's own. */
    tela_body_shape shape;
    tela_body_copy next;
    bool is_current;
    int64_t moment;

    tela_body_copy published; /* under the copy's lock; the painter swaps it for its own if newer */

    /* The painter's own. The pointers are to the device. */
    tela_body_copy painted;
    int64_t sent_version;
    tela_figure figure;
    const tela_seed *seeds;
    tela_lines lines;
    int traced;
    tela_place *screen;
    uint64_t *hits;
    tela_spot *first;
    float *readings;
} tela_body_state;

/* body_shape.c. *shape is for the second even after a failure. */
tela_status tela_body_shape_create(const tela_outline *outline, tela_body_shape *shape,
                                   tela_error *error);
void tela_body_shape_free(tela_body_shape *shape);

#endif
