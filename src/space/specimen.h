/* A body at one moment, on the host: what a snapshot holds, and what a picture is drawn from. */
#ifndef TELA_SPACE_SPECIMEN_H
#define TELA_SPACE_SPECIMEN_H

#include "formats/records.h"
#include "space/node_index.h"
#include "space/skin.h"

/* Start from {0}. */
typedef struct {
    tela_box box;
    tela_node_index index;
    /* Of node after node, and of the skin's vertices. What is not known is NaN. */
    float *values[TELA_PARTS];
    int64_t counts[TELA_PARTS];
} tela_specimen;

/* How many of every `stride`th point of a box are nodes, and the least stride that leaves `most`.
 */
int64_t tela_count_nodes(const tela_voxels *voxels, tela_box box, int64_t stride);
int64_t tela_stride_for(const tela_voxels *voxels, tela_box box, int64_t most);

/* Makes room for those nodes, and for the vertices of `skin` unless that is NULL, with no value
 * known. An empty box has no nodes. */
tela_status tela_specimen_lay_out(tela_specimen *specimen, const tela_body *body,
                                  const tela_skin *skin, tela_box box, int64_t stride,
                                  tela_error *error);

/* Takes its values from a model's records, whatever their order. Other nodes are passed over. */
tela_status tela_specimen_fill(tela_specimen *specimen, const tela_body *body,
                               const tela_skin *skin, tela_source records, tela_error *error);

void tela_specimen_free(tela_specimen *specimen);

#endif
