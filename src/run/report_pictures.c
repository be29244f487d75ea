/* Draws the captured slices, with their legends and scale bars. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "formats/html.h"
#include "run/report_parts.h"

enum {
    SHADES = 256,
    PAINTED_SIDE = 1100, /* pixels; about twice what a frame gets on the page, so it stays sharp */
    MOST_ZOOM = 10,
    COARSE_SIDE = 360 /* points; a frame with fewer is enlarged on the page */
};

/* One scale for all of a figure's frames, so that they can be compared. */
typedef struct {
    double low, high;
    bool logarithmic;
    tela_colour shades[SHADES];
} colour_scale;

static void fit_scale(const report_figure *figure, int frames, colour_scale *scale)
{
    double low = INFINITY, high = -INFINITY;
    const int points = figure->width * figure->height;
    for (int i = figure->first_frame * points; i < frames * points; i++) {
        if (!isfinite(figure->values[i])) continue;
        low = fmin(low, figure->values[i]);
        high = fmax(high, figure->values[i]);
    }
    scale->low = isfinite(low) ? low : 0;
    /* A field that is flat but for rounding should look flat. */
    scale->high = fmax(high, scale->low + 0.05 * fabs(scale->low));
    if (scale->high == scale->low) scale->high = 1;
    if (figure->view->decades > 0) scale->low = scale->high * pow(10, -figure->view->decades);
    scale->logarithmic = scale->low > 0 && scale->high > 4 * scale->low;
    for (int i = 0; i < SHADES; i++) scale->shades[i] = tela_colour_scale(i / (SHADES - 1.0));
}

static double share_of(const colour_scale *scale, double value)
{
    return scale->logarithmic ? log(value / scale->low) / log(scale->high / scale->low)
                              : (value - scale->low) / (scale->high - scale->low);
}

static tela_colour shade_of(const colour_scale *scale, double value)
{
    if (value <= scale->low) return scale->shades[0];
    return scale->shades[lrint(fmin(fmax(share_of(scale, value), 0), 1) * (SHADES - 1))];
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

/* Only round dots need more pixels than points. The browser enlarges any other picture. */
static int zoom_of(const report_figure *figure)
{
    const int side = figure->width > figure->height ? figure->width : figure->height;
    const int zoom = (PAINTED_SIDE + side / 2) / side;
    return !figure->view->markers ? 1 : zoom > MOST_ZOOM ? MOST_ZOOM : zoom;
}

static double point_size_m(const tela_report *report, const report_figure *figure)
{
    return report->outline->lattice.spacing * (double)figure->stride;
}

static tela_status add_image(const tela_report *report, const report_figure *figure, int frame,
                             const colour_scale *scale, tela_text *html, tela_error *error)
{
    const int zoom = zoom_of(figure), first = frame * figure->width * figure->height;
    tela_image image = {figure->width * zoom, figure->height * zoom};
    image.pixels = calloc((size_t)image.width * image.height, sizeof *image.pixels);
    if (!image.pixels) return tela_out_of_memory(error, "the report's pictures");
    for (int row = 0; row < image.height; row++) {
        for (int column = 0; column < image.width; column++) {
            const int point = first + row / zoom * figure->width + column / zoom;
            image.pixels[row * image.width + column] =
                figure->painted ? figure->painted[point] : shade_of(scale, figure->values[point]);
        }
    }
    if (figure->view->markers)
        draw_markers(figure, figure->values + first, point_size_m(report, figure), &image);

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
    tela_html_wrap(html, " after <code>", moment.act, "</code>");
    if (frame == figure->first_frame) {
        const double width_m = figure->width * point_size_m(report, figure);
        const double bar_m = tela_round_step(width_m / 10);
        tela_text_format(html, "<i style=\"width:%.2f%%\"></i><span>%s</span>",
                         100 * bar_m / width_m, tela_length_label(bar_m).text);
    }
    tela_text_add(html, "</figcaption>");
}

static void add_keys(const tela_key *keys, const char *shape, tela_text *html)
{
    for (; keys && keys->label; keys++) {
        tela_text_format(html, "<li><i class=\"%s\" style=\"background:#%06x\"></i>", shape,
                         (unsigned)keys->colour);
        tela_html_text(html, keys->label);
        tela_text_add(html, "</li>");
    }
}

static void add_decade_ticks(const colour_scale *scale, tela_text *html)
{
    const int first = (int)ceil(log10(scale->low) - 1e-6),
              last = (int)floor(log10(scale->high) + 1e-6);
    for (int exponent = first; exponent <= last; exponent += 1 + (last - first) / 8)
        tela_text_format(html, "<span style=\"left:%.1f%%\">%s</span>",
                         100 * share_of(scale, pow(10, exponent)), tela_power_label(exponent).text);
}

/* At round values, and no closer than their labels allow. */
static void add_ticks(const colour_scale *scale, tela_text *html)
{
    const double step = tela_round_step((scale->high - scale->low) / 6);
    double value =
        scale->logarithmic ? tela_round_step(scale->low) : step * ceil(scale->low / step);
    double last = -1;
    while (share_of(scale, value) < 1 + 1e-6) {
        if (share_of(scale, value) - last > 0.15) {
            last = share_of(scale, value);
            tela_text_format(html, "<span style=\"left:%.1f%%\">%s</span>", 100 * last,
                             tela_rounded_label(value).text);
        }
        value = scale->logarithmic ? tela_round_step(1.5 * value) : step * round(value / step + 1);
    }
}

static void add_colour_bar(const colour_scale *scale, const char *unit, tela_text *html)
{
    enum { STOPS = 16 };
    tela_text_add(html, "<div class=\"scale\"><div><i style=\"background:linear-gradient(90deg");
    for (int i = 0; i < STOPS; i++)
        tela_text_format(html, ",#%06x", (unsigned)scale->shades[i * (SHADES - 1) / (STOPS - 1)]);
    tela_text_add(html, ")\"></i><p>");
    if (scale->logarithmic && scale->high > 5000 * scale->low)
        add_decade_ticks(scale, html);
    else
        add_ticks(scale, html);
    tela_text_add(html, "</p></div><span>");
    tela_html_text(html, unit);
    if (scale->logarithmic) tela_text_add(html, unit[0] ? ", log scale" : "log scale");
    tela_text_add(html, "</span></div>\n");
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
    colour_scale scale = {0};
    if (!figure->painted) fit_scale(figure, report->frame_count, &scale);

    tela_text_add(html, "<div class=\"view\">");
    add_heading(report, figure, html);
    const bool coarse = figure->width * zoom_of(figure) <= COARSE_SIDE;
    tela_text_format(html, "<div class=\"frames%s%s\">\n",
                     !figure->painted ? " smooth"
                     : coarse         ? " coarse"
                                      : "",
                     figure->width > 2.8 * figure->height ? " wide" : "");
    for (int frame = figure->first_frame; frame < report->frame_count; frame++) {
        tela_text_add(html, "<figure>");
        add_caption(report, figure, frame, html);
        TELA_TRY(add_image(report, figure, frame, &scale, html, error));
        tela_text_add(html, "</figure>\n");
    }
    tela_text_add(html, "</div>");
    if (figure->painted) {
        tela_text_add(html, "<ul class=\"legend\">");
        add_keys(view->markers, "dot", html);
        add_keys(view->keys, "patch", html);
        tela_text_add(html, "</ul>\n");
    } else {
        add_colour_bar(&scale, report->outline->fields[view->fields[0]].unit, html);
    }
    tela_text_add(html, "</div>\n");
    return TELA_OK;
}

static double mm_at(const tela_report *report, int64_t index)
{
    return 1e3 * report->outline->lattice.spacing * (double)index;
}

static void add_span(const tela_report *report, tela_box box, int axis, tela_text *html)
{
    tela_text_format(html, "%c runs from %.4g to %.4g mm", 'x' + axis,
                     mm_at(report, box.from[axis]), mm_at(report, box.to[axis]));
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
                         mm_at(report, slice->box.from[normal]));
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

tela_status report_add_pictures(const tela_report *report, tela_text *html, tela_error *error)
{
    if (report->frame_count == 0) return TELA_OK;
    const report_figure *figure = report->figures, *end = figure + report->figure_count;
    while (figure < end) {
        const tela_slice *slice = figure->slice;
        tela_text_add(html, "<section>");
        tela_html_wrap(html, "<h2>", slice->title, "</h2>");
        add_place(report, figure, html);
        for (; figure < end && figure->slice == slice; figure++)
            TELA_TRY(add_figure(report, figure, html, error));
        tela_text_add(html, "</section>\n");
    }
    return TELA_OK;
}
