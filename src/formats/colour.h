/* Colours for pictures. They are mixed in Oklab, where equal distances look equal. */
#ifndef TELA_FORMATS_COLOUR_H
#define TELA_FORMATS_COLOUR_H

#include <stdint.h>

typedef uint32_t tela_colour; /* sRGB, as 0xRRGGBB */

typedef struct {
    double lightness, a, b;
} tela_oklab;

tela_oklab tela_colour_to_oklab(tela_colour colour);

/* A colour that sRGB cannot show is clipped. */
tela_colour tela_colour_from_oklab(tela_oklab colour);

/* From light emitted by each primary, 0 to 1. */
tela_colour tela_colour_from_light(double red, double green, double blue);

/* The colour that lies `share` of the way from one to the other. */
tela_colour tela_colour_mix(tela_colour from, tela_colour to, double share);

/* A scale from near black at 0, through violet and orange, to pale yellow at 1. Its lightness rises
 * evenly, so it also reads in grey and with any colour blindness. NaN counts as 0. */
tela_colour tela_colour_scale(double share);

#endif
