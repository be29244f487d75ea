/* The inside of a vessel: a closed surface, of which some parts are openings. Lengths are in m. */
#ifndef TELA_SPACE_LUMEN_H
#define TELA_SPACE_LUMEN_H

#include "device/device.h"
#include "formats/surface.h"

enum { TELA_WALL = -1 };

typedef struct {
    double centre[3], normal[3]; /* the centroid, and a unit vector outwards */
    double area, radius;         /* of a circle with that area */
    double extent;               /* from the centre to the furthest point of the rim */
    int face_id;                 /* its ModelFaceID, or -1 */
    struct tela_rim *rim;
} tela_opening;

typedef struct {
    /* Its triangles face outwards, and the `face` of each is its opening or TELA_WALL. */
    tela_surface surface;
    TELA_LIST(tela_opening) openings; /* by falling area; a tube's are its low end and its high */
    double low[3], high[3];
    double volume, wall_area;
} tela_lumen;

/* A disc that cuts off whatever end of a vessel lies beyond it, and becomes an opening. */
typedef struct {
    double at[3], normal[3], radius;
} tela_disc;

typedef struct {
    const char *path;
    double unit; /* of the file's lengths */
    const tela_disc *cuts;
    int cut_count;
    const tela_vertex *closed; /* points near openings that are to be wall */
    int closed_count;
} tela_lumen_source;

/* `device` is for warnings, and may be NULL for none. With both, *lumen is for tela_lumen_free even
 * after a failure. */
tela_status tela_lumen_read(const tela_lumen_source *source, const tela_device *device,
                            tela_lumen *lumen, tela_error *error);

/* The same for a wall that has been generated: *lumen has that as its `surface`, and nothing else.
 */
tela_status tela_lumen_enclose(tela_lumen *lumen, tela_error *error);

/* Round the z axis. z never falls from one station to the next, and may stay for a step. */
typedef struct {
    double z, radius;
} tela_station;

tela_status tela_lumen_tube(const tela_station *stations, int count, tela_lumen *lumen,
                            tela_error *error);

void tela_lumen_free(tela_lumen *lumen);

/* A point's distance from the centre in the opening's plane, over that of the rim that way. */
double tela_opening_reach(const tela_opening *opening, const double point[3]);

/* A unit vector, outwards. */
void tela_lumen_normal(const tela_lumen *lumen, int32_t triangle, double normal[3]);

#endif
