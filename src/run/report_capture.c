/* Reads the report's slices as the run passes each of its moments. */
#include <math.h>
#include <stdlib.h>

#include "run/report_parts.h"

enum { MOST_POINTS_SEEN_THROUGH = 1 << 24 }; /* beyond it, planes are skipped */

/* Where point `i` of a frame lies among the values that a model reads, which run x fastest. */
static int read_index(const report_figure *figure, int i)
{
    const tela_slice *slice = figure->slice;
    const int column = i % figure->width;
    const int row = slice->upside_down ? figure->height - 1 - i / figure->width : i / figure->width;
    return slice->across < slice->down ? row * figure->width + column
                                       : column * figure->height + row;
}

/* Gives each line of sight the field's largest value and, if `filled` is not NULL, the number of
 * points at which it is not 0. NaN counts as empty. */
static tela_status look_through(const report_figure *figure, tela_reader state, int field,
                                float *largest, float *filled, float *plane, tela_error *error)
{
    const tela_slice *slice = figure->slice;
    const int normal = report_normal(slice), points = figure->width * figure->height;
    const int64_t gap = 1 + report_thickness(slice) * points / MOST_POINTS_SEEN_THROUGH;
    for (int i = 0; i < points; i++) largest[i] = NAN;
    for (tela_box box = slice->box; box.from[normal] < slice->box.to[normal];
         box.from[normal] += gap) {
        box.to[normal] = box.from[normal] + 1;
        TELA_TRY(state.read(state.from, field, box, figure->stride, plane, error));
        for (int i = 0; i < points; i++) largest[i] = fmaxf(largest[i], plane[i]);
        if (!filled) continue;
        for (int i = 0; i < points; i++) filled[i] += fabsf(plane[i]) > 0 ? (float)gap : 0;
    }
    return TELA_OK;
}

/* Gives each point with no marker the nearest one within reach, on either side of the slice. */
static tela_status add_markers_nearby(const tela_report *report, const report_figure *figure,
                                      tela_reader state, float *markers, float *plane,
                                      tela_error *error)
{
    const tela_slice *slice = figure->slice;
    const int normal = report_normal(slice);
    const int field = figure->view->fields[figure->view->field_count - 1];
    for (int64_t turn = 1; turn <= 2 * slice->reach; turn++) {
        tela_box box = slice->box;
        box.from[normal] += turn % 2 ? (turn + 1) / 2 : -turn / 2;
        box.to[normal] = box.from[normal] + 1;
        if (box.from[normal] < 0 || box.to[normal] > report->outline->lattice.size[normal])
            continue;
        TELA_TRY(state.read(state.from, field, box, figure->stride, plane, error));
        for (int i = 0; i < figure->width * figure->height; i++)
            if (markers[i] == 0) markers[i] = plane[i];
    }
    return TELA_OK;
}

/* `planes` is zeroed, and has room for each of the view's fields and two more. */
static tela_status capture_frame(const tela_report *report, const report_figure *figure,
                                 tela_reader state, float *planes, tela_error *error)
{
    const tela_view *view = figure->view;
    const int points = figure->width * figure->height, frame = report->reached * points;
    float *last = planes + (view->field_count - 1) * points;
    float *filled = last + points, *spare = filled + points;
    for (int field = 0; field < view->field_count; field++)
        TELA_TRY(look_through(figure, state, view->fields[field], planes + field * points,
                              field == 0 ? filled : NULL, spare, error));
    if (view->markers) TELA_TRY(add_markers_nearby(report, figure, state, last, spare, error));

    for (int i = 0; i < points; i++) {
        const int at = read_index(figure, i);
        float values[TELA_MOST_INPUTS + 1];
        for (int field = 0; field <= view->field_count; field++)
            values[field] = planes[field * points + at];
        if (figure->painted) figure->painted[frame + i] = view->paint(values);
        if (figure->values) figure->values[frame + i] = last[at];
    }
    return TELA_OK;
}

static tela_status capture_frames(const tela_report *report, tela_reader state, tela_error *error)
{
    for (int i = 0; i < report->figure_count; i++) {
        const report_figure *figure = &report->figures[i];
        float *planes = calloc((size_t)figure->width * figure->height,
                               (figure->view->field_count + 2) * sizeof *planes);
        if (!planes) return tela_out_of_memory(error, "the report's pictures");
        const tela_status status = capture_frame(report, figure, state, planes, error);
        free(planes);
        TELA_TRY(status);
    }
    return TELA_OK;
}

static void keep_cut(tela_report *report, const report_cut *cut)
{
    const int points = REPORT_CUT_SIDE * REPORT_CUT_SIDE;
    for (const report_figure *figure = report->figures;
         figure < report->figures + report->figure_count; figure++)
        for (int i = 0; figure->painted && i < points; i++) {
            tela_colour *colour = &figure->painted[report->reached * points + i];
            *colour = report_edge_cells(cut, read_index(figure, i), *colour);
        }
    report->planes[report->reached] =
        (report_plane){{cut->centre[0], cut->centre[1], cut->centre[2]}, cut->pixel};
    report->shells = cut->shells;
}

static tela_status capture_spheres(tela_report *report, tela_reader state, tela_error *error)
{
    report_cut cut = {0};
    tela_status status = report_cut_spheres(report, state, &cut, error);
    if (status == TELA_OK) status = capture_frames(report, report_cut_reader(&cut), error);
    if (status == TELA_OK) keep_cut(report, &cut);
    report_cut_free(&cut);
    return status;
}

tela_status tela_report_capture(tela_report *report, tela_reader state, int64_t step,
                                tela_error *error)
{
    if (report->reached == report->planned_count) return TELA_OK;
    if (report->frame_count > 0 && report->frames[report->frame_count - 1].step == step)
        return TELA_OK;

    report->frame_count = report->reached;
    report->shells = (report_shells){0};
    TELA_TRY(report->outline->of_spheres ? capture_spheres(report, state, error)
                                         : capture_frames(report, state, error));
    const report_moment planned = report->planned[report->reached];
    report->frames[report->frame_count++] = step == planned.step ? planned : (report_moment){step};
    if (step >= planned.step) report->reached++;
    return TELA_OK;
}
