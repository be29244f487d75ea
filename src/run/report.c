/* Chooses the moments and the slices that a report will show. */
#include "run/report.h"

#include <math.h>
#include <stdlib.h>

#include "models/look.h"
#include "run/report_parts.h"
#include "scenario/scenario.h"

/* A larger slice is read at a stride, which bounds the page's size whatever the world's. */
enum { MOST_SIDE = 720, MOST_POINTS = 120000 };

/* Inserts in order, unless that step is there already or there is no room. */
static void plan_moment(tela_report *report, report_moment moment)
{
    int at = 0;
    while (at < report->planned_count && report->planned[at].step < moment.step) at++;
    if (at < report->planned_count && report->planned[at].step == moment.step) return;
    if (report->planned_count == REPORT_MOMENTS) return;
    for (int i = report->planned_count++; i > at; i--) report->planned[i] = report->planned[i - 1];
    report->planned[at] = moment;
}

static bool planned_near(const tela_report *report, double step)
{
    for (int i = 0; i < report->planned_count; i++)
        if (fabs((double)report->planned[i].step - step) <= 0.05 * step) return true;
    return false;
}

static void plan_moments(tela_report *report, int64_t steps)
{
    const tela_config *config = report->config;
    plan_moment(report, (report_moment){0});
    plan_moment(report, (report_moment){steps});

    /* An act first shows after the step that it comes before. Acts leave room for two others. */
    for (int i = 0; i < config->event_count && report->planned_count < REPORT_MOMENTS - 2; i++) {
        const tela_event *event = &config->events[i];
        const double step = (double)tela_step_at(event->at, report->step_s) + 1;
        if (event->act == TELA_EVENT_SET || step >= (double)steps || planned_near(report, step))
            continue;
        const char *act = tela_event_is_act(event) ? config->schema->acts[event->act] : NULL;
        plan_moment(report, (report_moment){(int64_t)step, act, event->act == TELA_EVENT_ADD});
    }
    for (const double *at_s = report->panels->moments_s; at_s && *at_s > 0; at_s++) {
        const double step = round(*at_s / report->step_s);
        if (step < (double)steps && !planned_near(report, step))
            plan_moment(report, (report_moment){(int64_t)step});
    }
    /* A world of spheres may be due to end well before its last step. */
    const int64_t expected = report->outline->outlook.steps;
    const int64_t lively = expected > 0 && expected < steps ? expected : steps;
    for (int i = 1; i < REPORT_MOMENTS - 1; i++)
        plan_moment(report, (report_moment){lively * i / (REPORT_MOMENTS - 1)});
}

static int64_t points_along(const tela_slice *slice, int axis, int64_t stride)
{
    return (slice->box.to[axis] - slice->box.from[axis] + stride - 1) / stride;
}

static tela_status plan_figure(report_figure *figure, const tela_slice *slice,
                               const tela_view *view, tela_error *error)
{
    int64_t stride = 0, width = 0, height = 0;
    do {
        stride += 1 + stride / 8;
        width = points_along(slice, slice->across, stride);
        height = points_along(slice, slice->down, stride);
    } while (width > MOST_SIDE || height > MOST_SIDE || width * height > MOST_POINTS);
    *figure = (report_figure){view, slice, stride, (int)width, (int)height};

    const size_t points = (size_t)(REPORT_MOMENTS * width * height);
    if (view->paint) {
        figure->painted = calloc(points, sizeof *figure->painted);
        if (!figure->painted) return tela_out_of_memory(error, "the report's pictures");
    }
    if (!view->paint || view->markers) {
        figure->values = calloc(points, sizeof *figure->values);
        if (!figure->values) return tela_out_of_memory(error, "the report's pictures");
    }
    return TELA_OK;
}

static const tela_view *views_of(const tela_report *report, int slice)
{
    return report->slices[slice].views ? report->slices[slice].views : report->panels->views;
}

static bool is_viewed(const tela_view *view, int field)
{
    for (; view->title; view++)
        if (view->fields[0] == field && view->field_count == 1) return true;
    return false;
}

static tela_colour paint_kind(const float *values)
{
    return tela_kind_colour(values[0] >= 1 ? (int)values[0] : 0);
}

static tela_view view_of_kinds(tela_report *report, int field)
{
    const char *const *codes = report->outline->fields[field].codes;
    for (int code = 1; code <= 1 + TELA_MOST_KINDS && codes[code]; code++)
        report->kind_keys[code - 1] = (tela_key){codes[code], tela_kind_colour(code)};
    return (tela_view){"Kinds of cell", NULL, {field}, 1, paint_kind, report->kind_keys};
}

/* On a lattice a dose is soon a thousandth of what it was. */
static void plan_added_views(tela_report *report)
{
    const tela_additions *added = tela_added_to(report->model, report->config);
    const bool of_spheres = report->outline->of_spheres;
    tela_view *view = report->added_views;
    const int kinds = tela_field_of_kinds(added, report->outline);
    if (kinds >= 0 && !is_viewed(report->panels->views, kinds))
        *view++ = view_of_kinds(report, kinds);
    for (int s = 0; s < added->signals.count; s++) {
        const int field = tela_field_of_signal(added, report->outline, s);
        if (field < 0 || is_viewed(report->panels->views, field)) continue;
        *view++ = (tela_view){added->signals.names[s],
                              "A signal that the scenario adds.",
                              {field},
                              1,
                              .decades = of_spheres ? 0 : 3,
                              .from_zero = of_spheres,
                              .empty = of_spheres ? "no cell" : NULL};
    }
}

static tela_status plan_views(tela_report *report, int slice, const tela_view *view,
                              tela_error *error)
{
    for (; view->title; view++)
        TELA_TRY(plan_figure(&report->figures[report->figure_count++], &report->slices[slice], view,
                             error));
    return TELA_OK;
}

static tela_slice middle_plane(const tela_lattice *lattice)
{
    const int64_t *size = lattice->size, z = size[2] / 2;
    return (tela_slice){"A section through the middle",
                        {{0, 0, z}, {size[0], size[1], z + 1}},
                        .down = 1,
                        .upside_down = true};
}

static tela_status plan_figures(tela_report *report, int64_t steps, tela_error *error)
{
    const tela_panels *panels = report->panels;
    if (!panels->views) return TELA_OK;
    if (report->outline->of_spheres)
        report->slices[report->slice_count++] =
            (tela_slice){"A cut through the centre",
                         {.to = {REPORT_CUT_SIDE, REPORT_CUT_SIDE, 1}},
                         .down = 1,
                         .upside_down = true};
    else if (panels->slices)
        TELA_TRY(panels->slices(report->config, report->outline, report->slices,
                                &report->slice_count, error));
    else
        report->slices[report->slice_count++] = middle_plane(&report->outline->lattice);
    size_t count = 0;
    for (int i = 0; i < report->slice_count; i++)
        for (const tela_view *view = views_of(report, i); view->title; view++) count++;
    if (count == 0) return TELA_OK;

    plan_added_views(report);
    count += (size_t)report->slice_count * TELA_COUNT(report->added_views);
    report->figures = calloc(count, sizeof *report->figures);
    if (!report->figures) return tela_out_of_memory(error, "the report's pictures");
    for (int i = 0; i < report->slice_count; i++) {
        TELA_TRY(plan_views(report, i, views_of(report, i), error));
        TELA_TRY(plan_views(report, i, report->added_views, error));
    }
    plan_moments(report, steps);
    return TELA_OK;
}

tela_status tela_report_create(const tela_model *model, const tela_config *config,
                               const tela_outline *outline, int64_t steps, double step_s,
                               tela_report **report, tela_error *error)
{
    static const tela_panels plain = {.title = "Simulation"};
    *report = malloc(sizeof **report);
    if (!*report) return tela_out_of_memory(error, "the report");
    const tela_panels *panels = tela_panels_of(model, config);
    **report = (tela_report){model, panels ? panels : &plain, config, outline, step_s};
    const tela_status status = plan_figures(*report, steps, error);
    if (status != TELA_OK) {
        tela_report_destroy(*report);
        *report = NULL;
    }
    return status;
}

int64_t tela_report_next_step(const tela_report *report)
{
    return report->reached < report->planned_count ? report->planned[report->reached].step
                                                   : INT64_MAX;
}

const tela_series *tela_report_take_history(tela_report *report, const tela_series *history,
                                            const tela_series *series)
{
    if (!report->panels->kymograph.stations) return history;
    report->history = history;
    return series;
}

void tela_report_destroy(tela_report *report)
{
    if (!report) return;
    for (int i = 0; i < report->figure_count; i++) {
        free(report->figures[i].painted);
        free(report->figures[i].values);
    }
    free(report->figures);
    tela_text_free(&report->still);
    free(report);
}
