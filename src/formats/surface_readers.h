/* What the readers of surfaces share. Each takes a whole file, which ends in a NUL. */
#ifndef TELA_FORMATS_SURFACE_READERS_H
#define TELA_FORMATS_SURFACE_READERS_H

#include <string.h>

#include "core/text.h"
#include "formats/surface.h"

/* Of points, and of triangles: three times as many still fit in 32 bits after repairs. */
enum { TELA_MOST_IN_SURFACE = 1 << 28 };

static inline bool tela_is_blank(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline const char *tela_past_blanks(const char *at)
{
    while (tela_is_blank(*at)) at++;
    return at;
}

static inline const char *tela_past_byte_order_mark(const char *at)
{
    return strncmp(at, "\xEF\xBB\xBF", 3) == 0 ? at + 3 : at;
}

bool tela_stl_is_binary(const tela_text *file);
tela_status tela_stl_read(const char *path, const tela_text *file, tela_surface *surface,
                          tela_error *error);
tela_status tela_vtp_read(const char *path, const tela_text *file, tela_surface *surface,
                          tela_error *error);

/* Cuts a polygon, which may be concave, into triangles. Overwrites `corners`. */
tela_status tela_surface_add_polygon(tela_surface *surface, int32_t *corners, int64_t count,
                                     int32_t face, tela_error *error);

#endif
