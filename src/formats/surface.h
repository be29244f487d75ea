/* A surface of triangles, and the files that hold one. */
#ifndef TELA_FORMATS_SURFACE_H
#define TELA_FORMATS_SURFACE_H

#include "core/list.h"

typedef struct {
    double at[3];
} tela_vertex;

typedef struct {
    int32_t corners[3];
    int32_t face; /* the part of the surface that it belongs to */
} tela_triangle;

/* Start from {0}. */
typedef struct {
    TELA_LIST(tela_vertex) vertices;
    TELA_LIST(tela_triangle) triangles;
    bool has_faces; /* the file had a ModelFaceID */
} tela_surface;

/* STL or VTP, as it is in the file, but for polygons being cut into triangles. *surface is for
 * tela_surface_free even after a failure. */
tela_status tela_surface_read(const char *path, tela_surface *surface, tela_error *error);

void tela_surface_free(tela_surface *surface);

#endif
