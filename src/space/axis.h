/* Diffusion along one axis of a lattice, as banded matrices on spline coefficients.
 *
 * With P the splines' values at the points and G the exact step, M = P'P takes coefficients to
 * moments, and B = M^-1 P'GP M^-1 takes moments to the coefficients of the best fit one step later.
 * At a spacing of one point P is the identity, and B is G itself. */
#ifndef TELA_SPACE_AXIS_H
#define TELA_SPACE_AXIS_H

#include "core/list.h"
#include "space/chemicals.h"

typedef enum {
    TELA_FACE_WALL, /* nothing crosses it */
    TELA_FACE_HELD  /* the field is zero on it */
} tela_face;

/* A square matrix that is zero more than `half` places from its diagonal. */
typedef struct {
    int size, half;
    double *entries;
} tela_band;

static inline double *tela_band_at(const tela_band *band, int row, int column)
{
    return &band->entries[(int64_t)row * (2 * band->half + 1) + band->half + column - row];
}

/* The furthest from the diagonal that an entry is not zero. */
int tela_band_reach(const tela_band *band);

void tela_band_free(tela_band *band);

typedef struct {
    int points, coefficients;
    tela_face faces[2];
    tela_spline *splines; /* one for each point */
    tela_band mass;       /* M */
} tela_axis;

int tela_axis_coefficients(int points, int spacing);

/* Knots are spread evenly, `spacing` points apart or a little less. On failure, free it too. */
tela_status tela_axis_create(int points, int spacing, const tela_face faces[2], tela_axis *axis,
                             tela_error *error);

/* The point at which a coefficient is centred. It never falls as the index rises. */
int tela_axis_centre(const tela_axis *axis, int coefficient);

/* B, for a step in which a point source spreads to a standard deviation of `spread` points.
 * Entries too small to change a float are zero. */
tela_status tela_axis_step(const tela_axis *axis, double spread, tela_band *step,
                           tela_error *error);

typedef struct {
    int row, column;
    float value;
} tela_entry;

/* The entries that are not zero, in order of column. */
typedef TELA_LIST(tela_entry) tela_sparse;

/* Adds to an empty matrix M^-1 P'Q, where Q is the P of `from`. It takes that axis's coefficients
 * to those of the best fit on `to`, which has the same sum over the points. */
tela_status tela_axis_transfer(const tela_axis *from, const tela_axis *to, tela_sparse *transfer,
                               tela_error *error);

void tela_axis_free(tela_axis *axis);

#endif
