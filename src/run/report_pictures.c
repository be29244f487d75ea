/* Draws the captured slices, with their legends and scale bars. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "formats/html.h"
#include "run/report_parts.h"

enum {
    PAINTED_SIDE = 1100, /* pixels; about twice what a frame gets on the page, so it stays sharp */
    MOST_ZOOM = 10,
    MAP_SIDE = 640,
    MAP_BANDS = 20,   /* at most */
    COARSE_SIDE = 360 /* points; a frame with fewer is enlarged on the page */
};

static int first_shown(const report_figure *figure, int frames)
{
    return figure->view->is_map ? tela_max(frames - 1, figure->first_frame) : figure->first_frame;
}

/* The edges of the bands are round numbers. */
static void band_scale(report_scale *scale)
{
    const double step = tela_round_step((scale->high - scale->low) / MAP_BANDS);
    scale->low = step * floor(scale->low / step);
    scale->bands = (int)fmin(fmax(ceil((scale->high - scale->low) / step), 1), MAP_BANDS + 1);
    scale->high = scale->low + step * scale->bands;
    scale->logarithmic = false;
}

/* One scale for all of a figure's frames, so that they can be compared. Returns whether any point
 * is empty. */
static bool fit_scale(const report_figure *figure, int frames, report_scale *scale)
{
    const tela_view *view = figure->view;
    double low = INFINITY, high = -INFINITY;
    bool has_gaps = false;
    const int points = figure->width * figure->height;
    for (int i = first_shown(figure, frames) * points; i < frames * points; i++) {
        has_gaps |= isnan(figure->values[i]);
        if (!isfinite(figure->values[i])) continue;
        low = fmin(low, figure->values[i]);
        high = fmax(high, figure->values[i]);
    }
    scale->low = isfinite(low) && !view->from_zero ? low : 0;
    /* A field that is flat but for rounding should look flat. */
    scale->high = fmax(high, scale->low + 0.05 * fabs(scale->low));
    if (scale->high == scale->low) scale->high = 1;
    if (view->least_span > 0 && isfinite(high))
        *scale = (report_scale){fmin(low, high - view->least_span), high};
    if (view->decades > 0) scale->low = scale->high * pow(10, -view->decades);
    scale->logarithmic = scale->low > 0 && scale->high > 4 * scale->low;
    if (view->high > view->low) *scale = (report_scale){view->low, view->high};
    if (view->is_map) band_scale(scale);
    report_mix_shades(scale);
    return has_gaps;
}

static void draw_dot(const tela_image *image, double x, double y, double radius, tela_colour colour)
{
    const int right = (int)fmin(x + radius + 1, image->width);
    const int bottom = (int)fmin(y + radius + 1, image->height);
    for (int row = (int)fmax(y - radius, 0); row < bottom; row++) {
        for (int column = (int)fmax(x - radius, 0); column < right; column++) {
            const double dx = column + 0.5 - x, dy = row + 0.5 - y;
            const double cover = radius + 0.5 - sqrt(dx * dx + dy * dy);
            tela_colour *pixel = &image->pixels[row * image->width + column];
            if (cover > 0) *pixel = tela_colour_mix(*pixel, colour, cover);
        }
    }
}

static void draw_markers(const report_figure *figure, const float *codes, double point_m,
                         const tela_image *image)
{
    const tela_key *markers = figure->view->markers;
    int count = 0;
    while (markers[count].label) count++;
    const double zoom = (double)image->width / figure->width;
    const double true_radius = 0.55 * zoom * fmin(fmax(figure->slice->marker_size / point_m, 1), 4);
    const double radius =
        fmax(true_radius, image->width / 600.0); /* any smaller is lost on a screen */
    for (int row = 0; row < figure->height; row++) {
        for (int column = 0; column < figure->width; column++) {
            const float code = codes[row * figure->width + column];
            if (code >= 1 && code <= (float)count)
                draw_dot(image, (column + 0.5) * zoom, (row + 0.5) * zoom, radius,
                         markers[(int)code - 1].colour);
        }
    }
}

/* Only round dots and contours need more pixels than points. The browser enlarges any other
 * picture. */
static int zoom_of(const report_figure *figure)
{
    const int side = figure->width > figure->height ? figure->width : figure->height;
    if (figure->view->is_map) return tela_max(MAP_SIDE / side, 1);
    const int zoom = (PAINTED_SIDE + side / 2) / side;
    return !figure->view->markers ? 1 : zoom > MOST_ZOOM ? MOST_ZOOM : zoom;
}

static double point_size_m(const tela_report *report, const report_figure *figure, int frame)
{
    if (report->outline->of_spheres) return 1e-6 * report->planes[frame].pixel;
    return report->outline->lattice.spacing * (double)figure->stride;
}

/* Blends the four points round a place, unless one is empty, and then gives the nearest. */
static double value_between(const report_figure *figure, const float *values, double x, double y)
{
    const int width = figure->width, height = figure->height;
    const double across = fmax(x - 0.5, 0), down = fmax(y - 0.5, 0);
    const int left = (int)across, right = tela_min(left + 1, width - 1), top = (int)down;
    const float *upper = values + top * width,
                *lower = values + tela_min(top + 1, height - 1) * width;
    const double above = upper[left] + (across - left) * (upper[right] - upper[left]),
                 below = lower[left] + (across - left) * (lower[right] - lower[left]),
                 blend = above + (down - top) * (below - above);
    return isnan(blend) ? values[(int)y * width + (int)x] : blend;
}

static tela_colour colour_at(const report_figure *figure, const report_scale *scale, int first,
                             double x, double y)
{
    const int point = first + (int)y * figure->width + (int)x;
    if (figure->painted) return figure->painted[point];
    return report_shade_of(scale, figure->view->is_map
                                      ? value_between(figure, figure->values + first, x, y)
                                      : figure->values[point]);
}

static tela_status add_image(const tela_report *report, const report_figure *figure, int frame,
                             const report_scale *scale, tela_text *html, tela_error *error)
{
    const int zoom = zoom_of(figure), first = frame * figure->width * figure->height;
    tela_image image = {figure->width * zoom, figure->height * zoom};
    image.pixels = calloc((size_t)image.width * image.height, sizeof *image.pixels);
    if (!image.pixels) return tela_out_of_memory(error, "the report's pictures");
    for (int row = 0; row < image.height; row++)
        for (int column = 0; column < image.width; column++)
            image.pixels[row * image.width + column] =
                colour_at(figure, scale, first, (column + 0.5) / zoom, (row + 0.5) / zoom);
    if (figure->view->markers)
        draw_markers(figure, figure->values + first, point_size_m(report, figure, frame), &image);

    char description[128];
    (void)snprintf(description, sizeof description, "%.80s: %s", figure->view->title,
                   report_time_label((double)report->frames[frame].step * report->step_s).text);
    const tela_status status = tela_html_image(html, &image, description, error);
    free(image.pixels);
    return status;
}

static void add_caption(const tela_report *report, const report_figure *figure, int frame,
                        tela_text *html)
{
    const report_moment moment = report->frames[frame];
    tela_text_format(html, "<figcaption><b>%s</b>",
                     report_time_label((double)moment.step * report->step_s).text);
    if (moment.follows_dose) tela_text_add(html, " after a dose");
    tela_html_wrap(html, " after <code>", moment.act, "</code>");
    if (frame == first_shown(figure, report->frame_count) || report->outline->of_spheres) {
        const double width_m = figure->width * point_size_m(report, figure, frame);
        const double bar_m = tela_round_step(width_m / 10);
        tela_text_format(html, "<i style=\"width:%.2f%%\"></i><span>%s</span>",
                         100 * bar_m / width_m, tela_length_label(bar_m).text);
    }
    tela_text_add(html, "</figcaption>");
}

static void add_key(tela_key key, const char *shape, tela_text *html)
{
    tela_text_format(html, "<li><i class=\"%s\" style=\"background:#%06x\"></i>", shape,
                     (unsigned)key.colour);
    tela_html_text(html, key.label);
    tela_text_add(html, "</li>");
}

static void add_keys(const tela_report *report, const tela_view *view, tela_text *html)
{
    const char *const *code = report->outline->fields[view->fields[view->field_count - 1]].codes;
    for (const tela_key *key = view->markers; key && key->label; key++) {
        if (code && *code) code++;
        const char *label = *key->label ? key->label : code ? *code : NULL;
        if (label) add_key((tela_key){label, key->colour}, "dot", html);
    }
    for (const tela_key *key = view->keys; key && key->label; key++) add_key(*key, "patch", html);
}

static void add_heading(const tela_report *report, const report_figure *figure, tela_text *html)
{
    const tela_view *view = figure->view;
    tela_html_wrap(html, "<h3>", view->title, "</h3>");
    tela_text_add(html, "<p class=\"note\">");
    tela_html_wrap(html, "", view->note, "");
    if (view->markers && figure->slice->reach > 0) {
        const double planes = (double)(2 * figure->slice->reach + 1);
        tela_text_format(html, " The dots come from a section %s thick.",
                         tela_length_label(planes * report->outline->lattice.spacing).text);
    }
    tela_text_add(html, "</p>\n");
}

static tela_status add_figure(const tela_report *report, const report_figure *figure,
                              tela_text *html, tela_error *error)
{
    const tela_view *view = figure->view;
    report_scale scale = {0};
    const bool has_gaps = !figure->painted && fit_scale(figure, report->frame_count, &scale);

    tela_text_add(html, "<div class=\"view\">");
    add_heading(report, figure, html);
    const bool coarse = figure->width * zoom_of(figure) <= COARSE_SIDE;
    tela_text_format(html, "<div class=\"frames%s%s\">\n",
                     view->is_map       ? " map"
                     : !figure->painted ? " smooth"
                     : coarse           ? " coarse"
                                        : "",
                     figure->width > 2.8 * figure->height ? " wide" : "");
    for (int frame = first_shown(figure, report->frame_count); frame < report->frame_count;
         frame++) {
        tela_text_add(html, "<figure>");
        add_caption(report, figure, frame, html);
        TELA_TRY(add_image(report, figure, frame, &scale, html, error));
        tela_text_add(html, "</figure>\n");
    }
    tela_text_add(html, "</div>");
    if (figure->painted) {
        tela_text_add(html, "<ul class=\"legend\">");
        add_keys(report, view, html);
        tela_text_add(html, "</ul>\n");
    } else {
        report_add_colour_bar(&scale, report->outline->fields[view->fields[0]].unit,
                              has_gaps ? view->empty : NULL, html);
    }
    tela_text_add(html, "</div>\n");
    return TELA_OK;
}

static double mm_at(const tela_report *report, int axis, int64_t index)
{
    const tela_lattice *lattice = &report->outline->lattice;
    return 1e3 * (lattice->origin[axis] + lattice->spacing * (double)index);
}

static void add_span(const tela_report *report, tela_box box, int axis, tela_text *html)
{
    tela_text_format(html, "%c runs from %.4g to %.4g mm", 'x' + axis,
                     mm_at(report, axis, box.from[axis]), mm_at(report, axis, box.to[axis]));
}

static void add_place(const tela_report *report, const report_figure *figure, tela_text *html)
{
    const tela_slice *slice = figure->slice;
    const int normal = report_normal(slice);
    tela_text_add(html, "<p class=\"note\">");
    if (report_thickness(slice) > 1) {
        tela_text_add(html, "Along the line of sight, ");
        add_span(report, slice->box, normal, html);
        tela_text_add(html, ". ");
    } else if (report->outline->lattice.dimensions == 3) {
        tela_text_format(html, "The plane %c = %.4g mm. ", 'x' + normal,
                         mm_at(report, normal, slice->box.from[normal]));
    }
    tela_text_add(html, "Across, ");
    add_span(report, slice->box, slice->across, html);
    tela_text_add(html, slice->upside_down ? "; upwards, " : "; downwards, ");
    add_span(report, slice->box, slice->down, html);
    tela_text_add(html, ".");
    if (figure->stride > 1)
        tela_text_format(html, " One point in %d is shown along each axis.", (int)figure->stride);
    tela_text_add(html, "</p>\n");
}

static void add_centroid(const tela_report *report, tela_text *html)
{
    const double *centre = report->planes[report->frame_count - 1].centre;
    double mm[3];
    for (int axis = 0; axis < 3; axis++) /* adding 0 turns -0 into 0 */
        mm[axis] =
            round(1e6 * tela_lattice_middle(&report->outline->lattice, axis) + centre[axis]) / 1e3 +
            0.0;
    tela_text_format(html,
                     "<p class=\"note\">Each picture is centred on the cells' centroid, which ends "
                     "at [%.3f, %.3f, %.3f] mm, with x across and y upwards. Each has its own "
                     "scale.</p>\n",
                     mm[0], mm[1], mm[2]);
}

tela_status report_add_pictures(const tela_report *report, tela_text *html, tela_error *error)
{
    if (report->frame_count == 0) return TELA_OK;
    const report_figure *figure = report->figures, *end = figure + report->figure_count;
    while (figure < end) {
        const tela_slice *slice = figure->slice;
        tela_text_add(html, "<section>");
        tela_html_wrap(html, "<h2>", slice->title, "</h2>");
        if (report->outline->of_spheres)
            add_centroid(report, html);
        else
            add_place(report, figure, html);
        for (; figure < end && figure->slice == slice; figure++)
            TELA_TRY(add_figure(report, figure, html, error));
        tela_text_add(html, "</section>\n");
    }
    return TELA_OK;
}
