#include "formats/colour.h"

#include <math.h>

static double clipped(double share)
{
    return share > 0 ? (share < 1 ? share : 1) : 0;
}

tela_colour tela_colour_of(const double channels[3])
{
    tela_colour colour = 0;
    for (int channel = 0; channel < 3; channel++)
        colour = colour << 8 | (tela_colour)lrint(255 * clipped(channels[channel]));
    return colour;
}

tela_colour tela_colour_mix(tela_colour from, tela_colour to, double share)
{
    share = clipped(share);
    double channels[3];
    for (int channel = 0; channel < 3; channel++)
        channels[channel] = (1 - share) * tela_colour_channel(from, channel) +
                            share * tela_colour_channel(to, channel);
    return tela_colour_of(channels);
}

/* sRGB's transfer function. */
static double encoded(double light)
{
    return light <= 0.0031308 ? 12.92 * light : 1.055 * pow(light, 1 / 2.4) - 0.055;
}

/* Oklab, as CSS Color 4 defines it, is a space in which equal distances look equal. */
static tela_colour from_oklab(double lightness, double a, double b)
{
    const double l = pow(lightness + 0.3963377774 * a + 0.2158037573 * b, 3);
    const double m = pow(lightness - 0.1055613458 * a - 0.0638541728 * b, 3);
    const double s = pow(lightness - 0.0894841775 * a - 1.2914855480 * b, 3);
    const double channels[3] = {encoded(4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s),
                                encoded(-1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s),
                                encoded(-0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s)};
    return tela_colour_of(channels);
}

const char *const tela_map_names[TELA_MAPS] = {"none", "ember", "sea", "ice", "grey", "reef"};

/* Each is a spiral in Oklab, about as wide in the middle as sRGB allows. */
tela_colour tela_map_colour(tela_colour_map map, double share)
{
    static const struct {
        double darkest, rise, least_chroma, more_chroma, first_hue, turn;
    } spirals[TELA_MAPS] = {[TELA_MAP_EMBER] = {0.2, 0.76, 0.045, 0.125, 275, 190},
                            [TELA_MAP_SEA] = {0.28, 0.65, 0.085, 0.015, 300, -195},
                            [TELA_MAP_ICE] = {0.22, 0.75, 0.02, 0.085, 270, -60},
                            [TELA_MAP_GREY] = {0.15, 0.83},
                            [TELA_MAP_REEF] = {0.44, 0.5, 0.105, 0.01, 268, -165}};
    share = clipped(share);
    const double chroma =
        spirals[map].least_chroma + spirals[map].more_chroma * sin(M_PI * share * 0.93);
    const double hue = (spirals[map].first_hue + spirals[map].turn * share) * M_PI / 180;
    return from_oklab(spirals[map].darkest + spirals[map].rise * share, chroma * cos(hue),
                      chroma * sin(hue));
}

tela_colour tela_colour_scale(double share)
{
    return tela_map_colour(TELA_MAP_EMBER, share);
}
