/* The page from top to bottom: its heading, its sections and the facts of the run. */
#include <string.h>

#include "formats/html.h"
#include "run/report_parts.h"

/* "" if it is missing. */
static const char *string_of(const json_t *object, const char *key)
{
    const char *string = json_string_value(json_object_get(object, key));
    return string ? string : "";
}

static void add_head(const tela_report *report, tela_text *html)
{
    tela_text_add(html,
                  "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"/>\n"
                  "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"/>\n"
                  "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                  "img-src data:; style-src 'unsafe-inline'\"/>\n");
    tela_html_wrap(html, "<title>", report->panels->title, " · Tela</title>\n");
    report_add_style(html);
    tela_text_add(html, "</head>\n");
}

static void add_headline(const tela_headline *headline, const json_t *result, tela_text *html)
{
    tela_html_wrap(html, "<div><dt>", headline->label, "</dt><dd>");
    if (json_is_number(result)) {
        tela_text_format(html, "%.*f", headline->decimals,
                         headline->scale * json_number_value(result));
        tela_html_wrap(html, " <small>", headline->unit, "</small>");
    } else {
        tela_html_wrap(html, "<small>", headline->absent, "</small>");
    }
    tela_text_add(html, "</dd></div>\n");
}

static void add_ending(const tela_report *report, const json_t *summary, tela_text *html)
{
    const char *status = string_of(summary, "status");
    if (!status[0] || strcmp(status, "done") == 0) return;
    const report_time_unit unit = report_time_unit_for(report->config->duration);
    const double reached_s = json_number_value(json_object_get(summary, "steps")) * report->step_s;
    tela_text_format(html,
                     "<p class=\"notice missed\">This run %s after %.3g of its %.3g %s. The page "
                     "shows it up to there.</p>\n",
                     strcmp(status, "stopped") == 0 ? "was stopped" : "failed",
                     reached_s / unit.seconds, report->config->duration / unit.seconds, unit.name);
}

static void add_header(const tela_report *report, const json_t *summary, tela_text *html)
{
    const tela_panels *panels = report->panels;
    const report_time_unit unit = report_time_unit_for(report->config->duration);
    tela_html_wrap(html, "<header><p class=\"kicker\">Tela · ", report->model->schema.name,
                   " model");
    tela_text_format(html, " · %.4g %s simulated</p>", report->config->duration / unit.seconds,
                     unit.name);
    tela_html_wrap(html, "<h1>", panels->title, "</h1>\n");
    if (panels->describe) {
        tela_text line = {0};
        panels->describe(report->config, report->outline, &line);
        tela_html_wrap(html, "<p class=\"lead\">", line.data, "</p>\n");
        html->failed = html->failed || line.failed;
        tela_text_free(&line);
    }
    add_ending(report, summary, html);
    if (panels->headlines) {
        const json_t *results = json_object_get(summary, "results");
        tela_text_add(html, "<dl class=\"headlines\">\n");
        for (const tela_headline *headline = panels->headlines; headline->key; headline++)
            add_headline(headline, json_object_get(results, headline->key), html);
        tela_text_add(html, "</dl>\n");
    }
    tela_html_wrap(html, "<p class=\"notice\">", panels->caveat, "</p>");
    tela_text_add(html, "</header>\n");
}

static void add_value(const json_t *value, tela_text *html)
{
    if (json_is_string(value)) tela_html_text(html, json_string_value(value));
    if (json_is_boolean(value)) tela_text_add(html, json_is_true(value) ? "yes" : "no");
    if (json_is_real(value)) tela_text_add(html, tela_rounded_label(json_real_value(value)).text);
    if (json_is_integer(value))
        tela_text_format(html, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    for (size_t i = 0; i < json_array_size(value); i++) {
        if (i > 0) tela_text_add(html, ", ");
        add_value(json_array_get(value, i), html);
    }
}

static void add_fact(const char *label, const json_t *value, const char *unit, tela_text *html)
{
    if (!value || json_is_null(value) || json_is_object(value)) return;
    tela_text_add(html, "<div><dt>");
    tela_html_text(html, label);
    tela_text_add(html, "</dt><dd>");
    if (strcmp(unit, "B") == 0) {
        tela_text_add(html, tela_bytes_label(json_number_value(value)).text);
    } else {
        add_value(value, html);
        tela_html_wrap(html, " ", unit, "");
    }
    tela_text_add(html, "</dd></div>\n");
}

static void add_facts(const json_t *summary, tela_text *html)
{
    static const struct {
        const char *key, *label, *unit;
    } facts[] = {
        {"version", "Tela version", ""},  {"seed", "Seed", ""},
        {"state_hash", "State hash", ""}, {"steps", "Steps", ""},
        {"device", "Device", ""},         {"device_name", "Processor", ""},
        {"threads", "Threads", ""},       {"simd", "Vector instructions", ""},
        {"setup_s", "Set-up", "s"},       {"step_s", "Stepping", "s"},
        {"wall_s", "Whole run", "s"},     {"peak_bytes", "Peak memory", "B"},
    };
    tela_text_add(html, "<section class=\"whole\"><h2>This run</h2><dl class=\"facts\">\n");
    for (int i = 0; i < TELA_COUNT(facts); i++)
        add_fact(facts[i].label, json_object_get(summary, facts[i].key), facts[i].unit, html);
    tela_text_add(html, "</dl>\n");

    json_t *derived = json_object_get(summary, "derived");
    if (json_object_size(derived) > 0) {
        tela_text_add(html, "<h3>Numbers that follow from the scenario</h3><dl class=\"facts\">\n");
        for (void *at = json_object_iter(derived); at; at = json_object_iter_next(derived, at))
            add_fact(json_object_iter_key(at), json_object_iter_value(at), "", html);
        tela_text_add(html, "</dl>\n");
    }
    tela_text_add(html, "</section>\n");
}

tela_status tela_report_write(tela_report *report, const tela_series *series, const json_t *summary,
                              const char *scenario_yaml, tela_text *html, tela_error *error)
{
    add_head(report, html);
    tela_text_add(html, "<body><main>\n");
    add_header(report, summary, html);
    TELA_TRY(report_add_pictures(report, html, error));
    report_add_charts(report, series, html);
    report_add_checks(&report->panels->checklist, series, html);
    add_facts(summary, html);
    tela_html_wrap(
        html,
        "<section><h2>Scenario</h2><p class=\"note\">Every default and override is filled "
        "in, so <code>tela run</code> on this text repeats the run.</p>\n"
        "<pre tabindex=\"0\">",
        scenario_yaml, "</pre></section>\n");
    tela_text_add(html, "</main></body></html>\n");
    return html->failed ? tela_out_of_memory(error, "the report") : TELA_OK;
}
