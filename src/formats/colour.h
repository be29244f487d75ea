/* Colours for pictures. */
#ifndef TELA_FORMATS_COLOUR_H
#define TELA_FORMATS_COLOUR_H

#include <stdint.h>

typedef uint32_t tela_colour; /* sRGB, as 0xRRGGBB */

/* Channel 0 is red, 1 green and 2 blue. It runs from 0 to 1. */
static inline double tela_colour_channel(tela_colour colour, int channel)
{
    return (double)((colour >> (16 - 8 * channel)) & 0xff) / 255;
}

/* The reverse, which clips each channel. NaN counts as 0, here and below. */
tela_colour tela_colour_of(const double channels[3]);

/* The colour that lies `share` of the way from one to the other. */
tela_colour tela_colour_mix(tela_colour from, tela_colour to, double share);

/* A scale from near black at 0, through violet and orange, to pale yellow at 1. Its perceived
 * lightness rises evenly, so it also reads in grey and with any colour blindness. */
tela_colour tela_colour_scale(double share);

/* More of that kind. The first is no map, for what has one colour, and the second is the scale
 * above. */
typedef enum {
    TELA_MAP_NONE,
    TELA_MAP_EMBER,
    TELA_MAP_SEA,
    TELA_MAP_ICE,
    TELA_MAP_GREY,
    TELA_MAP_REEF, /* it starts lighter, for a surface that must show at any value */
    TELA_MAPS
} tela_colour_map;

extern const char *const tela_map_names[TELA_MAPS];

tela_colour tela_map_colour(tela_colour_map map, double share);

#endif
