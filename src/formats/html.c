#include "formats/html.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "formats/jpeg.h"

static const char *entity_of(unsigned char byte)
{
    switch (byte) {
    case '&': return "&amp;";
    case '<': return "&lt;";
    case '>': return "&gt;";
    case '"': return "&quot;";
    case '\'': return "&#39;";
    case '\n':
    case '\t': return NULL;
    default: return byte < ' ' ? "&#xfffd;" : NULL; /* no page may hold a control character */
    }
}

void tela_html_text(tela_text *html, const char *string)
{
    for (; *string; string++) {
        const char *entity = entity_of((unsigned char)*string);
        if (entity)
            tela_text_add(html, entity);
        else
            tela_text_add_bytes(html, string, 1);
    }
}

void tela_html_wrap(tela_text *html, const char *before, const char *string, const char *after)
{
    if (!string || !string[0]) return;
    tela_text_add(html, before);
    tela_html_text(html, string);
    tela_text_add(html, after);
}

void tela_html_base64(tela_text *html, const void *bytes, size_t count)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const unsigned char *in = bytes;
    for (size_t at = 0; at < count; at += 3) {
        const size_t taken = count - at < 3 ? count - at : 3;
        uint32_t bits = 0;
        for (size_t i = 0; i < taken; i++) bits |= (uint32_t)in[at + i] << (16 - 8 * i);
        char out[] = "====";
        for (size_t i = 0; i <= taken; i++) out[i] = digits[(bits >> (18 - 6 * i)) & 63];
        tela_text_add_bytes(html, out, 4);
    }
}

static void add_image(tela_text *html, const tela_image *image, const char *description,
                      const char *format, const tela_text *file)
{
    tela_text_format(html, "<img width=\"%d\" height=\"%d\" alt=\"", image->width, image->height);
    tela_html_text(html, description);
    tela_text_format(html, "\" src=\"data:image/%s;base64,", format);
    tela_html_base64(html, file->data, file->length);
    tela_text_add(html, "\"/>");
}

tela_status tela_html_image(tela_text *html, const tela_image *image, const char *description,
                            tela_error *error)
{
    tela_text png = {0};
    const tela_status status = tela_png_encode(image, &png, error);
    if (status == TELA_OK) add_image(html, image, description, "png", &png);
    tela_text_free(&png);
    return status;
}

tela_status tela_html_photo(tela_text *html, const tela_image *image, const char *description,
                            tela_error *error)
{
    tela_text jpeg = {0};
    const tela_status status = tela_jpeg_encode(image, false, &jpeg, error);
    if (status == TELA_OK) add_image(html, image, description, "jpeg", &jpeg);
    tela_text_free(&jpeg);
    return status;
}

tela_label tela_rounded_label(double value)
{
    tela_label label;
    const bool whole = fabs(value) >= 100 && fabs(value) < 1e12;
    (void)snprintf(label.text, sizeof label.text, whole ? "%.0f" : "%.3g",
                   value == 0 ? 0 : value); /* never "-0" */
    return label;
}

tela_label tela_power_label(int exponent)
{
    static const char *const raised[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    const int size = abs(exponent);
    if (size <= 2) return tela_rounded_label(pow(10, exponent));
    tela_label label;
    (void)snprintf(label.text, sizeof label.text, "10%s%s%s%s", exponent < 0 ? "⁻" : "",
                   size >= 100 ? raised[size / 100 % 10] : "",
                   size >= 10 ? raised[size / 10 % 10] : "", raised[size % 10]);
    return label;
}

tela_label tela_length_label(double metres)
{
    const bool small = metres < 0.9995e-3;
    tela_label label;
    (void)snprintf(label.text, sizeof label.text, "%.4g %s", metres * (small ? 1e6 : 1e3),
                   small ? "µm" : "mm");
    return label;
}
