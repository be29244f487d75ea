/* The curves of the series: the model's own charts, then those of the probes. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "formats/html.h"
#include "run/report_parts.h"

enum { MOST_NAMED_EVENTS = 8, MOST_PROBES = 4 * TELA_INKS };

/* Each reads well from three of itself upwards. */
static const report_time_unit time_units[] = {{"d", "days", 86400},
                                              {"h", "hours", 3600},
                                              {"min", "minutes", 60},
                                              {"s", "seconds", 1},
                                              {"ms", "milliseconds", 1e-3}};

report_time_unit report_time_unit_for(double seconds)
{
    int i = 0;
    while (i + 1 < TELA_COUNT(time_units) && seconds < 3 * time_units[i].seconds) i++;
    return time_units[i];
}

tela_label report_time_label(double seconds)
{
    const report_time_unit unit = report_time_unit_for(seconds * 3.001);
    const double count = round(10 * seconds / unit.seconds) / 10;
    tela_label label = {"Start"};
    if (unit.seconds == time_units[0].seconds)
        (void)snprintf(label.text, sizeof label.text, "Day %g", count);
    else if (seconds > 0)
        (void)snprintf(label.text, sizeof label.text, "%g %s", count, unit.symbol);
    return label;
}

/* The first column is named time_<unit>. */
double report_seconds_per_time(const tela_series *series)
{
    const char *symbol = strrchr(series->names[0], '_');
    for (int i = 0; symbol && i < TELA_COUNT(time_units); i++)
        if (strcmp(symbol + 1, time_units[i].symbol) == 0) return time_units[i].seconds;
    return 1;
}

void report_add_key(const char *label, tela_ink ink, tela_text *html)
{
    tela_text_format(html, "<li><i class=\"line ink%d\"></i>", (int)ink);
    tela_html_text(html, label);
    tela_text_add(html, "</li>");
}

/* A column that the series lacks is left out. */
static bool add_curve(tela_plot *plot, const char *column, tela_ink ink)
{
    const int index = tela_series_find(plot->series, column);
    if (index >= 0) plot->curves[plot->curve_count++] = (struct tela_plot_curve){index, ink};
    return index >= 0;
}

static tela_plot sized(tela_plot plot, tela_chart_group group)
{
    plot.width = group.small ? 250 : group.wide ? 1060 : 340;
    plot.height = group.small ? 165 : 240;
    return plot;
}

/* `plot` has the chart's curves. Leaves the <figure> open for a legend. */
static void open_figure(tela_plot plot, const tela_chart *chart, tela_text *html)
{
    plot.title = chart->title;
    plot.has_level = chart->level_label != NULL;
    plot.level = chart->level;
    plot.logarithmic = chart->logarithmic;
    plot.omits_zero = chart->omits_zero;
    tela_text_add(html, "<figure><figcaption>");
    tela_html_wrap(html, "<b>", chart->title, "</b>");
    tela_html_wrap(html, " ", chart->unit, "");
    if (chart->logarithmic) tela_text_add(html, chart->unit[0] ? ", log scale" : " log scale");
    tela_text_add(html, "</figcaption>");
    tela_plot_svg(&plot, html);
}

static void add_chart(tela_plot plot, const tela_chart *chart, tela_text *html)
{
    const char *labels[TELA_INKS] = {0};
    for (int i = 0; i < TELA_INKS && chart->curves[i].column; i++)
        if (add_curve(&plot, chart->curves[i].column, chart->curves[i].ink))
            labels[plot.curve_count - 1] = chart->curves[i].label;
    if (plot.curve_count == 0) return;
    open_figure(plot, chart, html);
    tela_text_add(html, "<ul class=\"legend\">");
    for (int i = 0; i < plot.curve_count; i++)
        if (labels[i]) report_add_key(labels[i], plot.curves[i].ink, html);
    tela_html_wrap(html, "<li><i class=\"level\"></i>", chart->level_label, "</li>");
    tela_text_add(html, "</ul>");
    tela_text_add(html, "</figure>\n");
}

static void add_event_note(const tela_config *config, int count, tela_text *html)
{
    if (count == 0) return;
    tela_text_add(html, "<p class=\"note\">Events are marked ▾ on every chart: ");
    for (int i = 0; i < count && i < MOST_NAMED_EVENTS; i++) {
        const tela_event *event = &config->events[i];
        if (i > 0) tela_text_add(html, ", ");
        if (event->act == TELA_EVENT_ADD)
            tela_html_wrap(html, "a dose of ", event->signal, "");
        else
            tela_html_wrap(html, "<code>", tela_event_action(config->schema, event), "</code>");
        tela_text_format(html, " (%s)", report_time_label(event->at).text);
    }
    if (count > MOST_NAMED_EVENTS)
        tela_text_format(html, " and %d more", count - MOST_NAMED_EVENTS);
    if (count > REPORT_MOST_EVENTS)
        tela_text_format(html, "; only the first %d are marked", REPORT_MOST_EVENTS);
    tela_text_add(html, ".</p>\n");
}

static void add_probe_charts(const tela_chart *chart, const char *const *names, int count,
                             tela_plot blank, tela_text *html)
{
    for (; chart && chart->title; chart++) {
        tela_plot plot = blank;
        for (int i = 0; i < count; i++) {
            char column[256];
            (void)snprintf(column, sizeof column, "%s_%s", names[i], chart->curves[0].column);
            (void)add_curve(&plot, column, (tela_ink)i);
        }
        if (plot.curve_count == 0) continue;
        open_figure(sized(plot, (tela_chart_group){.small = true}), chart, html);
        tela_text_add(html, "</figure>\n");
    }
}

/* As many probes as there are inks share a set of charts. */
static void add_probe_set(const tela_report *report, const tela_chart *added, tela_plot blank,
                          int first, tela_text *html)
{
    const char *const *names = report->config->probes.names + first;
    const int count = tela_min(report->config->probes.count - first, TELA_INKS);
    tela_text_add(html, "<ul class=\"legend\">");
    for (int i = 0; i < count; i++) report_add_key(names[i], (tela_ink)i, html);
    tela_text_add(html, "</ul><div class=\"charts small\">\n");
    add_probe_charts(report->panels->probe_charts, names, count, blank, html);
    add_probe_charts(added, names, count, blank, html);
    tela_text_add(html, "</div>\n");
}

static void add_probes(const tela_report *report, const tela_chart *added, tela_plot blank,
                       tela_text *html)
{
    const int count = report->config->probes.count;
    if (count == 0 || !report->panels->probe_charts) return;
    tela_text_add(
        html, "<section><h2>Probes</h2><p class=\"note\">Values at the scenario's named points.");
    if (count > MOST_PROBES)
        tela_text_format(html, " These are the first %d; series.csv has all %d.", MOST_PROBES,
                         count);
    tela_text_add(html, "</p>\n");
    for (int first = 0; first < count && first < MOST_PROBES; first += TELA_INKS)
        add_probe_set(report, added, blank, first, html);
    tela_text_add(html, "</section>\n");
}

static double end_of(const tela_series *series)
{
    return tela_series_at(series, series->rows - 1, 0) * report_seconds_per_time(series);
}

static int events_before(const tela_config *config, double end_s)
{
    int count = 0;
    while (count < config->event_count && config->events[count].at < end_s) count++;
    return count;
}

tela_plot report_blank_plot(const tela_report *report, const tela_series *series,
                            double events[REPORT_MOST_EVENTS])
{
    const tela_config *config = report->config;
    const double end_s = end_of(series);
    const report_time_unit unit = report_time_unit_for(end_s > 0 ? end_s : config->duration);
    const int count = tela_min(events_before(config, end_s), REPORT_MOST_EVENTS);
    for (int i = 0; i < count; i++) events[i] = config->events[i].at / unit.seconds;
    return (tela_plot){.series = series,
                       .time_scale = report_seconds_per_time(series) / unit.seconds,
                       .time_label = unit.name,
                       .events = events,
                       .event_count = count};
}

static void add_group(const tela_report *report, const tela_chart_group *group, tela_plot blank,
                      tela_text *html)
{
    const tela_config *config = report->config;
    tela_html_wrap(html, "<section class=\"whole\"><h2>", group->title, "</h2>");
    tela_html_wrap(html, "<p class=\"note\">", group->note, "</p>\n");
    if (group == report->panels->groups)
        add_event_note(config, events_before(config, end_of(blank.series)), html);
    tela_text_format(html, "<div class=\"charts%s\">\n",
                     group->small  ? " small"
                     : group->wide ? " wide"
                                   : "");
    tela_named_chart named;
    for (const tela_chart *chart = group->charts; chart->title; chart++)
        for (int page = 0; tela_chart_page(chart, config, page, &named); page++)
            add_chart(sized(blank, *group), &named.chart, html);
    tela_text_add(html, "</div></section>\n");
}

void report_add_charts(const tela_report *report, const tela_series *series, tela_text *html)
{
    if (series->rows == 0) return;
    double events[REPORT_MOST_EVENTS];
    const tela_plot blank = report_blank_plot(report, series, events);
    for (const tela_chart_group *group = report->panels->groups; group && group->title; group++)
        add_group(report, group, blank, html);
    tela_added_charts added;
    tela_chart_additions(report->model, report->config, report->outline, &added);
    if (added.group.title) add_group(report, &added.group, blank, html);
    add_probes(report, added.probe_charts, blank, html);
}
