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

typedef struct {
    int id; /* a ModelFaceID */
    char name[128];
} tela_face_name;

typedef TELA_LIST(tela_face_name) tela_face_names;

/* Appends the faces that a SimVascular .mdl names, walls and caps alike. Free names->at even after
 * a failure. */
tela_status tela_mdl_read(const char *path, tela_face_names *names, tela_error *error);

#endif
