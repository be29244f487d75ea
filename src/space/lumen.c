/* From a file to a lumen: the order of the steps, and which holes and caps count as openings. */
#include <stdlib.h>

#include "core/number.h"
#include "space/shell.h"

/* Of the largest opening's radius. */
#define PINHOLE 0.1

enum { MOST_TOLD = 8 }; /* openings that are warned of one by one */

static tela_place_label place_of(const tela_opening *opening)
{
    return tela_place_of(tela_vertex_from(opening->centre));
}

static tela_label in_mm(double length)
{
    return tela_number_label(length * 1e3, 3);
}

static tela_status scale(tela_shell *shell, double unit, tela_error *error)
{
    tela_surface *surface = shell->surface;
    for (int64_t v = 0; v < surface->vertices.count; v++)
        surface->vertices.at[v] = tela_vertex_times(unit, surface->vertices.at[v]);
    TELA_TRY(tela_shell_trim(shell, error));
    const double diagonal = tela_shell_diagonal(shell);
    if (unit > 0 && diagonal > 1e-12 && diagonal < 1e12) return TELA_OK;
    return tela_fail(error, TELA_BAD_INPUT, "the surface is %s mm across; check geometry.unit",
                     in_mm(diagonal).text);
}

/* Or -1 if there is none. */
static int32_t nearest_opening(const tela_shell *shell, tela_vertex point, bool *is_near)
{
    int32_t nearest = -1;
    double least = INFINITY;
    *is_near = false;
    for (int32_t i = 0; i < shell->notes.count; i++) {
        const tela_opening *opening = &shell->lumen->openings.at[i];
        const double distance = tela_vertex_distance(point, tela_vertex_from(opening->centre));
        if (shell->notes.at[i].spread == 0 || distance >= least) continue;
        nearest = i, least = distance;
        *is_near = distance < 2 * opening->extent + 0.05 * tela_shell_diagonal(shell);
    }
    return nearest;
}

static bool is_to_be_closed(const tela_shell *shell, const tela_lumen_source *source,
                            int32_t opening)
{
    bool is_near = false;
    for (int i = 0; i < source->closed_count; i++)
        if (nearest_opening(shell, source->closed[i], &is_near) == opening && is_near) return true;
    return false;
}

static bool is_ring(const tela_opening_notes *notes)
{
    return notes->winding < 0.5;
}

/* The flat parts of an open surface are wall. But a capped surface with a few triangles missing is
 * not an open one: that takes two holes that are no pinholes beside its largest round cap. */
static void choose_holes_or_caps(tela_shell *shell, const tela_lumen_source *source)
{
    const tela_opening *openings = shell->lumen->openings.at;
    tela_opening_notes *notes = shell->notes.at;
    double largest_cap = 0;
    for (int32_t i = 0; i < shell->notes.count; i++) {
        if (notes[i].is_cap && !is_ring(&notes[i]) && openings[i].extent < 2 * openings[i].radius)
            largest_cap = fmax(largest_cap, openings[i].radius);
        /* A crack, where a corner lies on another triangle's edge. */
        notes[i].is_wall = notes[i].spread <= 1e-4 * notes[i].rim * notes[i].rim;
    }
    int holes = 0;
    for (int32_t i = 0; i < shell->notes.count && holes < 2; i++)
        holes += !notes[i].is_cap && !notes[i].is_wall &&
                 openings[i].radius > 2 * PINHOLE * largest_cap &&
                 !is_to_be_closed(shell, source, i);
    for (int32_t i = 0; i < shell->notes.count && holes == 2; i++)
        notes[i].is_wall |= notes[i].is_cap;
    tela_shell_wall_off_marked(shell);
}

/* A flat ring is a step in radius, unless the vessel has no other way in and out. */
static void wall_off_steps(tela_shell *shell)
{
    tela_opening_notes *notes = shell->notes.at;
    int others = 0, steps = 0;
    for (int32_t i = 0; i < shell->notes.count; i++) others += !is_ring(&notes[i]);
    for (int32_t i = 0; i < shell->notes.count && others >= 2; i++) {
        notes[i].is_wall = notes[i].is_cap && notes[i].spread > 0 && is_ring(&notes[i]);
        if (notes[i].is_wall && ++steps <= MOST_TOLD)
            tela_warn_if_heard(shell->device,
                               "%.200s: the flat ring round %s is taken as a step in the wall, not "
                               "as an opening",
                               shell->name, place_of(&shell->lumen->openings.at[i]).text);
    }
    tela_shell_wall_off_marked(shell);
}

static tela_status make_cuts(tela_shell *shell, const tela_lumen_source *source, tela_error *error)
{
    for (int i = 0; i < source->cut_count; i++) {
        const tela_status status = tela_shell_cut(shell, &source->cuts[i], error);
        if (status == TELA_BAD_INPUT)
            tela_error_prefix(error, "the disc of geometry.cuts at %s ",
                              tela_place_of(tela_vertex_from(source->cuts[i].at)).text);
        TELA_TRY(status);
        tela_shell_measure_openings(shell);
    }
    return TELA_OK;
}

static tela_status close_openings(tela_shell *shell, const tela_lumen_source *source,
                                  tela_error *error)
{
    for (int i = 0; i < source->closed_count; i++) {
        bool is_near = false;
        const int32_t nearest = nearest_opening(shell, source->closed[i], &is_near);
        if (nearest < 0) break;
        if (!is_near)
            return tela_fail(
                error, TELA_BAD_INPUT,
                "geometry.close has %s, but no opening is near it; the nearest is at %s",
                tela_place_of(source->closed[i]).text,
                place_of(&shell->lumen->openings.at[nearest]).text);
        shell->notes.at[nearest].is_wall = true;
    }
    tela_shell_wall_off_marked(shell);
    return TELA_OK;
}

static const char *doubt_about(const tela_opening *opening, const tela_opening_notes *notes,
                               double largest)
{
    if (opening->radius < PINHOLE * largest)
        return "is under a tenth as wide as the largest; if it is no vessel, wall it off with "
               "geometry.close";
    if (is_ring(notes))
        return "is a ring or a crescent; if the surface has the wall's thickness, keep only its "
               "inner side";
    if (opening->extent > 3 * opening->radius)
        return "is a sliver, which is seldom a vessel; wall it off with geometry.close, or cut the "
               "vessel square with geometry.cuts";
    if (notes->depth > 0.25 * opening->radius)
        return "is not flat; cut the vessel square with geometry.cuts";
    return NULL;
}

static tela_status review_openings(const tela_shell *shell, tela_error *error)
{
    const tela_opening *openings = shell->lumen->openings.at;
    int doubts = 0;
    for (int64_t i = 0; i < shell->notes.count; i++) {
        const tela_opening_notes *notes = &shell->notes.at[i];
        if (openings[i].area <= TELA_CRUMPLED * notes->spread)
            return tela_fail(error, TELA_BAD_INPUT,
                             "the hole round %s, with a rim of %s mm, is too ragged or torn to be "
                             "an end; cut it off with geometry.cuts, mend it in a mesh editor or, "
                             "if it is small, wall it off with geometry.close",
                             place_of(&openings[i]).text, in_mm(notes->rim).text);
        const char *doubt = doubt_about(&openings[i], notes, openings[0].radius);
        if (doubt && ++doubts <= MOST_TOLD)
            tela_warn_if_heard(shell->device, "%.200s: the opening at %s, of radius %s mm, %s",
                               shell->name, place_of(&openings[i]).text,
                               in_mm(openings[i].radius).text, doubt);
    }
    if (doubts > MOST_TOLD)
        tela_warn_if_heard(shell->device,
                           "%.200s: %d more openings are as doubtful; fill the surface's holes, or "
                           "smooth it, in a mesh editor",
                           shell->name, doubts - MOST_TOLD);
    return TELA_OK;
}

tela_status tela_shell_finish(tela_shell *shell, tela_error *error)
{
    tela_lumen *lumen = shell->lumen;
    TELA_TRY(tela_shell_trim(shell, error));
    for (int32_t t = 0; t < lumen->surface.triangles.count; t++) {
        lumen->volume += tela_triangle_volume(&lumen->surface, t, tela_vertex_from(lumen->low));
        if (lumen->surface.triangles.at[t].face == TELA_WALL)
            lumen->wall_area += tela_vertex_length(tela_triangle_area(&lumen->surface, t));
    }
    return tela_shell_keep_rims(shell, error);
}

static tela_status make_lumen(tela_shell *shell, const tela_lumen_source *source, tela_error *error)
{
    TELA_TRY(scale(shell, source->unit, error));
    TELA_TRY(tela_shell_repair(shell, error));
    TELA_TRY(tela_shell_find_caps(shell, error));
    TELA_TRY(tela_shell_cap_holes(shell, error));
    TELA_TRY(tela_shell_face_outwards(shell, error));
    tela_shell_measure_openings(shell);
    choose_holes_or_caps(shell, source);
    TELA_TRY(make_cuts(shell, source, error));
    wall_off_steps(shell);
    TELA_TRY(close_openings(shell, source, error));
    TELA_TRY(tela_shell_choose_pieces(shell, error));
    tela_shell_measure_openings(shell);
    TELA_TRY(tela_shell_sort_openings(shell, error));
    TELA_TRY(review_openings(shell, error));
    return tela_shell_finish(shell, error);
}

tela_status tela_lumen_read(const tela_lumen_source *source, const tela_device *device,
                            tela_lumen *lumen, tela_error *error)
{
    *lumen = (tela_lumen){0};
    TELA_TRY(tela_surface_read(source->path, &lumen->surface, error));
    tela_shell shell = {lumen, &lumen->surface, device, source->path};
    const tela_status status = make_lumen(&shell, source, error);
    if (status != TELA_OK) tela_error_prefix(error, "%.200s: ", source->path);
    tela_shell_free(&shell);
    return status;
}

tela_status tela_lumen_enclose(tela_lumen *lumen, tela_error *error)
{
    tela_shell shell = {lumen, &lumen->surface};
    const tela_status status = make_lumen(&shell, &(tela_lumen_source){.unit = 1}, error);
    tela_shell_free(&shell);
    return status;
}

void tela_lumen_free(tela_lumen *lumen)
{
    for (int64_t i = 0; i < lumen->openings.count; i++) free(lumen->openings.at[i].rim);
    free(lumen->openings.at);
    tela_surface_free(&lumen->surface);
    *lumen = (tela_lumen){0};
}

void tela_lumen_normal(const tela_lumen *lumen, int32_t triangle, double normal[3])
{
    tela_vertex unit = tela_vertex_unit(tela_triangle_area(&lumen->surface, triangle));
    if (tela_vertex_length(unit) == 0) unit.at[2] = 1; /* a needle, kept to close the surface */
    for (int axis = 0; axis < 3; axis++) normal[axis] = unit.at[axis];
}
