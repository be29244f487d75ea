/* The table of what a run should show, and whether it did. */
#include <math.h>

#include "formats/html.h"
#include "run/report_parts.h"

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

static void add_measure(const tela_measure *measure, bool judged, tela_text *html)
{
    tela_html_wrap(html, "<td class=\"measure\">", measure->name, "</td>");
    tela_text_format(html, "<td class=\"number%s\">", judged && !measure->met ? " missed" : "");
    if (isfinite(measure->value)) {
        const double thousandths = round(1000 * measure->value) + 0.0; /* the sum turns -0 into 0 */
        tela_text_add(html, tela_rounded_label(thousandths / 1000).text);
        tela_html_wrap(html, " ", measure->unit, "");
    } else {
        tela_text_add(html, "–");
    }
    tela_text_add(html, "</td><td class=\"number wanted\">");
    add_criterion(measure, html);
    tela_text_add(html, "</td>");
}

static void add_check(const tela_check *check, int number, bool judged, tela_text *html)
{
    const char *verdict = !judged      ? "<span class=\"verdict\">not judged</span>"
                          : check->met ? "<span class=\"verdict met\">✓ met</span>"
                                       : "<span class=\"verdict missed\">✗ not met</span>";
    tela_text_format(html, "<tbody><tr><th scope=\"row\" rowspan=\"%d\"><span>%d</span>",
                     check->measure_count, number);
    tela_html_text(html, check->claim);
    tela_text_add(html, "</th>");
    add_measure(&check->measures[0], judged, html);
    tela_text_format(html, "<td class=\"result\" rowspan=\"%d\">%s</td></tr>", check->measure_count,
                     verdict);
    for (int i = 1; i < check->measure_count; i++) {
        tela_text_add(html, "<tr>");
        add_measure(&check->measures[i], judged, html);
        tela_text_add(html, "</tr>");
    }
    tela_text_add(html, "</tbody>\n");
}

void report_add_checks(const tela_checklist *list, const tela_series *series, tela_text *html)
{
    if (!list->judge) return;
    tela_check checks[TELA_MOST_CHECKS];
    int count = 0, met = 0;
    const bool judged = list->judge(series, checks, &count);
    for (int i = 0; i < count; i++) met += checks[i].met;

    tela_text_add(html, "<section class=\"whole\"><h2>");
    tela_html_text(html, list->title);
    if (judged)
        tela_text_format(html, " <span class=\"verdict%s\">%d of %d met</span>",
                         met == count ? " met" : "", met, count);
    tela_text_add(html, "</h2>");
    tela_html_wrap(html, "<p class=\"note\">", list->note, "</p>\n");
    if (!judged) tela_html_wrap(html, "<p class=\"notice\">", list->unjudged, "</p>\n");
    tela_text_add(html, "<table class=\"checks\"><thead><tr><th>Expected</th><th>Measure</th>"
                        "<th class=\"number\">This run</th><th class=\"number\">Criterion</th>"
                        "<th class=\"result\">Result</th></tr></thead>\n");
    for (int i = 0; i < count; i++) add_check(&checks[i], i + 1, judged, html);
    tela_text_add(html, "</table></section>\n");
}
