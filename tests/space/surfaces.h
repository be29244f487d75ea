/* Surfaces made for tests, in mm, and the lumen that one gives by way of an STL file. */
#ifndef TELA_TESTS_SURFACES_H
#define TELA_TESTS_SURFACES_H

#include "formats/scratch.h"

#include "core/hash.h"
#include "formats/vertex.h"
#include "space/voxels.h"

#define MM 1e-3

enum { SIDES = 32 };

typedef struct {
    tela_vertex corners[3];
} facet;

typedef struct {
    TELA_LIST(facet) facets;
    tela_lumen_source source;
    tela_lumen lumen;
    tela_device device;
    tela_text warnings;
} rig;

static inline tela_vertex xyz(double x, double y, double z)
{
    return (tela_vertex){{x, y, z}};
}

static inline double draw(uint64_t *seed)
{
    *seed = tela_hash(*seed, 1);
    return (double)(*seed >> 11) * 0x1p-53;
}

static inline void add_facet(rig *r, tela_vertex a, tela_vertex b, tela_vertex c)
{
    const facet f = {{a, b, c}};
    assert_ok(TELA_APPEND(&r->facets, f, "facets", &error));
}

static inline void add_quad(rig *r, tela_vertex a, tela_vertex b, tela_vertex c, tela_vertex d)
{
    add_facet(r, a, b, c);
    add_facet(r, a, c, d);
}

/* Stations along `axis` from `base`. A radius of 0 closes an end. As in many scripts, the seam is
 * left to the rounding of sin(2 pi). */
static inline void add_revolved(rig *r, tela_vertex base, tela_vertex axis,
                                const tela_station *stations, int count)
{
    axis = tela_vertex_unit(axis);
    const tela_vertex u = tela_vertex_unit(tela_vertex_cross(xyz(0, 1, 0), axis));
    const tela_vertex v = tela_vertex_cross(axis, u);
    for (int i = 0; i + 1 < count; i++)
        for (int side = 0; side < SIDES; side++) {
            tela_vertex p[4];
            for (int k = 0; k < 4; k++) {
                const tela_station s = stations[i + k / 2];
                const double angle = 2 * M_PI * (side + k % 2) / SIDES;
                p[k] = tela_vertex_add(base, s.z, axis);
                p[k] = tela_vertex_add(p[k], s.radius * cos(angle), u);
                p[k] = tela_vertex_add(p[k], s.radius * sin(angle), v);
            }
            add_quad(r, p[0], p[1], p[3], p[2]);
        }
}

/* Open at both ends, with a ring every mm. */
static inline void add_pipe(rig *r, tela_vertex base, tela_vertex axis, double radius, int length)
{
    for (int i = 0; i < length; i++)
        add_revolved(r, base, axis, (tela_station[]){{i, radius}, {i + 1, radius}}, 2);
}

static inline void add_disc(rig *r, double z, double radius)
{
    add_revolved(r, xyz(0, 0, z), xyz(0, 0, 1), (tela_station[]){{0, 0}, {0, radius}}, 2);
}

static inline void add_ball(rig *r, tela_vertex centre, double radius)
{
    tela_station stations[SIDES / 2 + 1];
    for (int i = 0; i <= SIDES / 2; i++) {
        const double angle = 2 * M_PI * i / SIDES;
        stations[i] = (tela_station){-radius * cos(angle), radius * sin(angle)};
    }
    add_revolved(r, centre, xyz(0, 0, 1), stations, TELA_COUNT(stations));
}

/* Of the polygon that stands for a circle. */
static inline double section(double radius)
{
    return SIDES / 2.0 * sin(2 * M_PI / SIDES) * radius * radius;
}

static inline void note_warning(void *user, const char *message)
{
    tela_text_format(user, "%s\n", message);
}

static inline tela_status read_lumen(rig *r, tela_error *error)
{
    (void)unlink("s.stl");
    FILE *file = fopen("s.stl", "w");
    require(file, "cannot write");
    for (int64_t i = 0; i < r->facets.count; i++) {
        (void)fputs("facet normal 0 0 0 outer loop\n", file);
        for (int k = 0; k < 3; k++) {
            const double *at = r->facets.at[i].corners[k].at;
            (void)fprintf(file, "vertex %.12g %.12g %.12g\n", at[0], at[1], at[2]);
        }
        (void)fputs("endloop endfacet\n", file);
    }
    assert_int_equal(fclose(file), 0);
    tela_lumen_free(&r->lumen);
    tela_text_free(&r->warnings);
    r->device = (tela_device){.threads = 1, .warn = note_warning, .user = &r->warnings};
    r->source.path = "s.stl", r->source.unit = MM;
    return tela_lumen_read(&r->source, &r->device, &r->lumen, error);
}

/* With NULL, that there was none. */
static inline void assert_warned(const rig *r, const char *words)
{
    const char *all = r->warnings.data ? r->warnings.data : "";
    require(words ? strstr(all, words) != NULL : !*all, "the warnings were: %s", all);
}

static inline void free_rig(rig *r)
{
    free(r->facets.at);
    tela_lumen_free(&r->lumen);
    tela_text_free(&r->warnings);
    *r = (rig){0};
}

#endif
