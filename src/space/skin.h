/* A body's surface, fine enough to show what is measured on its wall. Lengths are in points. */
#ifndef TELA_SPACE_SKIN_H
#define TELA_SPACE_SKIN_H

#include "space/body.h"

typedef struct {
    float at[3];
    int32_t number;
} tela_skin_vertex;

/* Start from {0}. */
typedef struct {
    tela_surface surface; /* the lumen's, with its long edges divided; its vertices come first */
    /* The vertices, sorted by a hash of the cube that each is in. */
    tela_skin_vertex *sorted;
    int32_t *starts;
    uint32_t hash_mask;
} tela_skin;

/* *skin is for tela_skin_free even after a failure. */
tela_status tela_skin_create(const tela_body *body, tela_skin *skin, tela_error *error);
void tela_skin_free(tela_skin *skin);

/* About how many triangles its wall would have, without making it. */
double tela_skin_estimate(const tela_body *body);

/* Lists the wall's triangles that have a corner in `box`, and numbers the vertices that they use,
 * in their order. Free the two lists even after a failure. */
typedef struct {
    TELA_LIST(tela_triangle) triangles; /* whose corners are among the next */
    TELA_LIST(int32_t) vertices;
} tela_skin_part;

tela_status tela_skin_within(const tela_skin *skin, tela_box box, tela_skin_part *part,
                             tela_error *error);

/* ---- skin_means.c: from samples of the wall to its vertices ---- */

tela_status tela_skin_sort(tela_skin *skin, tela_error *error); /* for tela_skin_create */

/* For each vertex, the area of the samples near it, and `width` sums. Free `at`. */
typedef struct {
    const tela_skin *skin;
    int width;
    int64_t *at;
} tela_skin_sums;

tela_status tela_skin_sums_create(const tela_skin *skin, int width, tela_skin_sums *sums,
                                  tela_error *error);
void tela_skin_add(const tela_skin_sums *sums, const tela_wall_record *sample);

/* Gives each vertex the mean by area of the samples within 1.5 points. One with none takes the mean
 * of its nearest neighbours on the wall that have some, or else zeros. */
tela_status tela_skin_means(const tela_skin_sums *sums, float *means, tela_error *error);

#endif
