/* Images in memory, and as PNG. */
#ifndef TELA_FORMATS_PNG_H
#define TELA_FORMATS_PNG_H

#include "core/text.h"
#include "formats/colour.h"

typedef struct {
    int width, height;
    tela_colour *pixels; /* row after row, from the top */
} tela_image;

/* Appends the bytes of a PNG file. */
tela_status tela_png_encode(const tela_image *image, tela_text *bytes, tela_error *error);

#endif
