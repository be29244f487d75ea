/* Pieces of a self-contained page. They are well-formed XML too, so a strict parser can check. */
#ifndef TELA_FORMATS_HTML_H
#define TELA_FORMATS_HTML_H

#include "core/text.h"
#include "formats/png.h"

/* Appends `string` so that it is only ever text, in an element or in a quoted attribute. */
void tela_html_text(tela_text *html, const char *string);

/* The same between two pieces of markup. Appends nothing at all for NULL or "". */
void tela_html_wrap(tela_text *html, const char *before, const char *string, const char *after);

/* Appends an <img> that carries its own pixels. */
tela_status tela_html_image(tela_text *html, const tela_image *image, const char *description,
                            tela_error *error);

/* The same as JPEG, for a picture of smooth shades. */
tela_status tela_html_photo(tela_text *html, const tela_image *image, const char *description,
                            tela_error *error);

void tela_html_base64(tela_text *html, const void *bytes, size_t count);

/* Three significant digits, or all those before the point: "0.0123", "4.5", "1640". */
tela_label tela_rounded_label(double value);

/* A power of ten: "0.1", "100", "10⁶", "10⁻³". */
tela_label tela_power_label(int exponent);

tela_label tela_length_label(double metres); /* "500 µm", "2 mm" */

#endif
