/* The table of what a run should show, and whether it did. */
#include <math.h>

#include "formats/html.h"
#include "run/report_parts.h"
#include "run/words.h"

static void add_criterion(const tela_measure *measure, tela_text *html)
{
    const tela_label low = tela_rounded_label(measure->low),
                     high = tela_rounded_label(measure->high);
    if (isinf(measure->low))
        tela_text_format(html, "≤ %s", high.text);
    else if (isinf(measure->high))
        tela_text_format(html, "≥ %s", low.text);
    else
        tela_text_format(html, "%s–%s", low.text, high.text);
    tela_html_wrap(html, " ", measure->unit, "");
}

static void add_measure(const tela_measure *measure, tela_text *html)
{
    tela_html_wrap(html, "<td class=\"measure\">", measure->name, "</td>");
    tela_text_format(html, "<td class=\"number%s\">", measure->met ? "" : " missed");
    if (isfinite(measure->value)) {
        tela_text_add(html, tela_rounded_label(measure->value).text);
        tela_html_wrap(html, " ", measure->unit, "");
    } else {
        tela_text_add(html, "–");
    }
    tela_text_add(html, "</td><td class=\"number wanted\">");
    add_criterion(measure, html);
    tela_text_add(html, "</td>");
}

static void add_check(const tela_check *check, int number, tela_text *html)
{
    const char *verdict = check->met ? "<span class=\"verdict met\">✓ met</span>"
                                     : "<span class=\"verdict missed\">✗ not met</span>";
    tela_text_format(html, "<tbody><tr><th scope=\"row\" rowspan=\"%d\"><span>%d</span>",
                     check->measure_count, number);
    tela_html_text(html, check->claim);
    tela_text_add(html, "</th>");
    add_measure(&check->measures[0], html);
    tela_text_format(html, "<td class=\"result\" rowspan=\"%d\">%s</td></tr>", check->measure_count,
                     verdict);
    for (int i = 1; i < check->measure_count; i++) {
        tela_text_add(html, "<tr>");
        add_measure(&check->measures[i], html);
        tela_text_add(html, "</tr>");
    }
    tela_text_add(html, "</tbody>\n");
}

report_verdicts report_judge(const tela_checklist *list, const tela_series *series)
{
    report_verdicts verdicts = {list};
    if (!list->judge || series->rows < 2) return verdicts;
    verdicts.count = list->judge(series, verdicts.checks);
    for (int i = 0; i < verdicts.count; i++) verdicts.met += verdicts.checks[i].met;
    verdicts.row_s = (tela_series_at(series, 1, 0) - tela_series_at(series, 0, 0)) *
                     report_seconds_per_time(series);
    return verdicts;
}

static void add_score(const report_verdicts *verdicts, tela_text *html)
{
    tela_text_format(html, " <span class=\"verdict%s\">%d of %d met</span>",
                     verdicts->met == verdicts->count ? " met" : "", verdicts->met,
                     verdicts->count);
}

void report_add_tally(const report_verdicts *verdicts, tela_text *html)
{
    if (verdicts->count == 0) return;
    tela_html_wrap(html, "<p class=\"tally\"><a href=\"#checks\">", verdicts->list->title, "</a>");
    add_score(verdicts, html);
    tela_text_add(html, "</p>\n");
}

static void add_table(const report_verdicts *verdicts, tela_text *html)
{
    tela_text_add(html, "<table class=\"checks\"><thead><tr><th>Expected</th><th>Measure</th>"
                        "<th class=\"number\">This run</th><th class=\"number\">Criterion</th>"
                        "<th class=\"result\">Result</th></tr></thead>\n");
    for (int i = 0; i < verdicts->count; i++) add_check(&verdicts->checks[i], i + 1, html);
    tela_text_add(html, "</table>\n<p class=\"note foot\">");
    tela_html_wrap(html, "", verdicts->list->footnote, " ");
    tela_text_format(html, "All are measured on rows %s apart (<code>output.series</code>).</p>\n",
                     tela_time_label(verdicts->row_s).text);
}

void report_add_checks(const report_verdicts *verdicts, tela_text *html)
{
    const tela_checklist *list = verdicts->list;
    if (!list->judge) return;
    tela_html_wrap(html, "<section class=\"whole\" id=\"checks\"><h2>", list->title, "");
    if (verdicts->count > 0) {
        add_score(verdicts, html);
        tela_text_add(html, "</h2>");
        tela_html_wrap(html, "<p class=\"note\">", list->note, "</p>\n");
        add_table(verdicts, html);
    } else {
        tela_text_add(html, " <span class=\"verdict\">not judged</span></h2>");
        tela_html_wrap(html, "<p class=\"note\">", list->unjudged, "</p>\n");
    }
    tela_text_add(html, "</section>\n");
}
