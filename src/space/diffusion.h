/* Up to eight chemicals that diffuse and decay over a step of any length.
 *
 * The step separates into one matrix for each axis (axis.h), so it has no limit of stability. With
 * c the coefficients and d the moments of what was secreted, it is c <- B (decay M c + survival d).
 * It covers only the box that holds anything. */
#ifndef TELA_SPACE_DIFFUSION_H
#define TELA_SPACE_DIFFUSION_H

#include "device/device.h"
#include "space/axis.h"

typedef struct {
    int size[3]; /* points */
    int dimensions;
    tela_face faces[3][2];
    int chemical_count;
    int spacing[TELA_LANES]; /* of each chemical's coefficients, in points; 1 is the exact operator
                              */
} tela_diffusion_layout;

/* What may change between steps. */
typedef struct {
    double spread;        /* sqrt(2 D dt), in points */
    double decay;         /* rate * dt */
    double most_secreted; /* at one point in one step; sets the quantum of the sums */
    double negligible;    /* a coefficient smaller than this becomes zero */
} tela_chemical_rates;

typedef struct tela_diffusion tela_diffusion;

/* The spacing that resolves what a point source becomes in one step to about 0.1 %. */
int tela_spacing_for(double spread);

/* Device memory that tela_diffusion_create takes. */
double tela_diffusion_bytes(const tela_diffusion_layout *layout);

/* Starts with nothing anywhere. Its arrays last as long as the device. *diffusion is for
 * tela_diffusion_destroy even after a failure. */
tela_status tela_diffusion_create(tela_device *device, const tela_diffusion_layout *layout,
                                  tela_diffusion **diffusion, tela_error *error);

/* Before the first step, and never between a secretion and its step. */
tela_status tela_diffusion_set_rates(tela_diffusion *diffusion, const tela_chemical_rates *rates,
                                     tela_error *error);

/* For rules to sense and secrete through. It changes with every step and every change of rates. */
const tela_chemicals *tela_diffusion_chemicals(const tela_diffusion *diffusion);

/* Two points more than twice this far apart never secrete into the same coefficient. */
int tela_diffusion_halo(const tela_diffusion *diffusion);

/* `sources` holds every point that has secreted since the last step. */
tela_status tela_diffusion_step(tela_diffusion *diffusion, tela_span sources, tela_error *error);

/* Sets the points that tela_diffusion_means averages over: those of `span` that pass `holds`. There
 * must be at least one. */
tela_status tela_diffusion_watch(tela_diffusion *diffusion, tela_span span,
                                 bool (*holds)(const void *context, tela_point point),
                                 const void *context, tela_error *error);

tela_status tela_diffusion_means(tela_diffusion *diffusion, double means[TELA_LANES],
                                 tela_error *error);

tela_status tela_diffusion_hash(tela_diffusion *diffusion, uint64_t *hash, tela_error *error);

void tela_diffusion_destroy(tela_diffusion *diffusion); /* accepts NULL */

#endif
