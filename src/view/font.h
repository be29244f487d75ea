/* Text in a picture, in a font of round strokes that is smooth at any size. It has ASCII, the micro
 * sign, the middle dot and superscript numbers, and draws a box for anything else. */
#ifndef TELA_VIEW_FONT_H
#define TELA_VIEW_FONT_H

#include "formats/png.h"

typedef struct {
    double size; /* pixels to the em; a capital is 0.7 of it */
    tela_colour colour;
    bool bold;
} tela_font;

/* Of UTF-8, in pixels. */
double tela_font_width(tela_font font, const char *text);

/* From `left`, on `baseline`. What falls outside the image is dropped. */
void tela_font_draw(const tela_image *image, tela_font font, double left, double baseline,
                    const char *text);

#endif
