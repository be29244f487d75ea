/* Tables of the results that have a name each. */
#include <math.h>

#include "core/number.h"
#include "formats/html.h"
#include "run/report_parts.h"

static void add_number(double value, int digits, tela_text *html)
{
    const int whole = (int)fmin(log10(fabs(value) + 1.5) + 1, 9); /* these are all written */
    tela_text_add(html, tela_number_label(value, whole > digits ? whole : digits).text);
}

/* A vector's parts share their last digit, so that rounding does not pass for a value. */
static void add_numbers(const json_t *list, int digits, tela_text *html)
{
    double largest = 1e-9;
    for (size_t i = 0; i < json_array_size(list); i++)
        largest = fmax(largest, fabs(json_number_value(json_array_get(list, i))));
    const double unit = pow(10, floor(log10(largest)) + 1 - digits);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const double value = unit * round(json_number_value(json_array_get(list, i)) / unit) + 0.0;
        if (i > 0) tela_text_add(html, ", ");
        add_number(value, digits, html);
    }
}

static void add_cell(const json_t *value, int digits, tela_text *html)
{
    tela_text_add(html, "<td>");
    if (json_is_string(value))
        tela_html_text(html, json_string_value(value));
    else if (json_is_number(value))
        add_number(json_number_value(value), digits, html);
    else if (json_is_array(value))
        add_numbers(value, digits, html);
    else
        tela_text_add(html, "–");
    tela_text_add(html, "</td>");
}

static void add_roster(const tela_roster *roster, json_t *rows, tela_text *html)
{
    int count = 0;
    while (count < TELA_COUNT(roster->columns) && roster->columns[count].key) count++;
    tela_html_wrap(html, "<section class=\"whole\"><h2>", roster->title, "</h2>");
    tela_html_wrap(html, "<p class=\"note\">", roster->note, "</p>\n");
    tela_text_add(html, "<div class=\"roster\" tabindex=\"0\"><table><thead><tr><th>Name</th>");
    for (int i = 0; i < count; i++) {
        tela_html_wrap(html, "<th>", roster->columns[i].label, "");
        tela_html_wrap(html, ", ", roster->columns[i].unit, "");
        tela_text_add(html, "</th>");
    }
    tela_text_add(html, "</tr></thead><tbody>\n");
    for (void *at = json_object_iter(rows); at; at = json_object_iter_next(rows, at)) {
        tela_html_wrap(html, "<tr><th scope=\"row\">", json_object_iter_key(at), "</th>");
        for (int i = 0; i < count; i++)
            add_cell(json_object_get(json_object_iter_value(at), roster->columns[i].key),
                     roster->columns[i].digits, html);
        tela_text_add(html, "</tr>\n");
    }
    tela_text_add(html, "</tbody></table></div></section>\n");
}

void report_add_rosters(const tela_report *report, const json_t *results, tela_text *html)
{
    for (const tela_roster *roster = report->panels->rosters; roster && roster->key; roster++) {
        json_t *rows = json_object_get(results, roster->key);
        if (json_object_size(rows) > 0) add_roster(roster, rows, html);
    }
}
