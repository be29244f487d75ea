/* Richardson's extrapolation. If a result is f + C h^p at a spacing h, then its successive changes
 * fall by ratio^p, which gives the order p, and their remaining sum gives f. */
#include "run/extrapolate.h"

#include <math.h>
#include <string.h>

#include "scenario/message.h"
#include "scenario/spelling.h"
#include "view/members.h"

/* A smaller relative change is rounding, and a lower order would multiply noise. */
static const double least_change = 1e-5, least_order = 0.5;

#define UNCHANGED "unchanged"

typedef struct {
    const char *verdict;
    double order, estimate; /* or NaN */
} trend;

static trend find_trend(const tela_levels *levels, const double *values)
{
    const double *last = values + levels->count - 1;
    double spread = 0;
    for (const double *value = values; value < last; value++)
        spread = fmax(spread, fabs(*value - *last));
    if (spread <= least_change * fabs(*last)) return (trend){UNCHANGED, NAN, NAN};
    if (fabs(last[0] - last[-1]) <= least_change * fabs(*last)) return (trend){"settled", NAN, NAN};
    if (levels->count < 3) return (trend){"needs 3 levels", NAN, NAN};

    const double fall = (last[-1] - last[-2]) / (last[0] - last[-1]);
    if (fall < 0) return (trend){"oscillates", NAN, NAN};
    if (fall <= 1) return (trend){"not converging", NAN, NAN};
    const double order = log(fall) / log(levels->ratio);
    if (order < least_order) return (trend){"converges slowly", order, NAN};
    return (trend){"converges", order, last[0] + (last[0] - last[-1]) / (fall - 1)};
}

/* A number, the length of a list of them, or else NaN. */
static double size_of(const json_t *value)
{
    if (json_is_number(value)) return json_number_value(value);
    double length = json_array_size(value) > 0 ? 0 : NAN;
    for (size_t i = 0; i < json_array_size(value); i++)
        length = hypot(length, size_of(json_array_get(value, i)));
    return length;
}

static tela_status add_trend(const tela_levels *levels, json_t *const *members, const char *key,
                             json_t *trends, tela_error *error)
{
    double values[TELA_MOST_LEVELS] = {0};
    for (int i = 0; i < levels->count; i++) {
        values[i] = size_of(members[i]);
        if (isnan(values[i])) return TELA_OK;
    }
    json_t *list = json_array();
    for (int i = 0; i < levels->count; i++) list = tela_json_appended(list, json_real(values[i]));
    const trend found = find_trend(levels, values);
    const double finest = values[levels->count - 1], before = values[levels->count - 2];
    json_t *entry = json_pack(
        "{so so so so so ss}", "values", list, "change",
        tela_json_number((finest - before) / fabs(finest)), "order", tela_json_number(found.order),
        "estimate", tela_json_number(found.estimate), "error",
        tela_json_number((finest - found.estimate) / fabs(found.estimate)), "trend", found.verdict);
    return json_object_set_new(trends, key, entry) == 0 ? TELA_OK
                                                        : tela_out_of_memory(error, "the results");
}

static tela_status add_members(const tela_levels *levels, json_t *const *objects, const char *path,
                               const char *const *skipped, json_t *trends, tela_error *error)
{
    json_t *finest = objects[levels->count - 1];
    for (void *at = json_object_iter(finest); at; at = json_object_iter_next(finest, at)) {
        const char *name = json_object_iter_key(at);
        if (tela_word_index(name, skipped) >= 0) continue;
        json_t *members[TELA_MOST_LEVELS] = {NULL};
        for (int i = 0; i < levels->count; i++) members[i] = json_object_get(objects[i], name);
        tela_phrase key = {""};
        tela_phrase_add(&key, "%s%s%s", path, *path ? "." : "", name);
        TELA_TRY(json_is_object(json_object_iter_value(at))
                     ? add_members(levels, members, key.text, NULL, trends, error)
                     : add_trend(levels, members, key.text, trends, error));
    }
    return TELA_OK;
}

tela_status tela_extrapolate(const tela_levels *levels, const char *const *skipped, json_t *trends,
                             tela_error *error)
{
    return add_members(levels, levels->results, "", skipped, trends, error);
}

/* ---- The table ---- */

static const char *verdict_of(const json_t *entry)
{
    return json_string_value(json_object_get(entry, "trend"));
}

static void add_percentage(tela_text *text, const json_t *share)
{
    if (json_is_number(share))
        tela_text_format(text, " %+8.2f%%", 100 * json_number_value(share));
    else
        tela_text_format(text, " %9s", "-");
}

static void add_row(tela_text *text, const json_t *entry)
{
    const json_t *values = json_object_get(entry, "values");
    for (size_t i = 0; i < json_array_size(values); i++)
        tela_text_format(text, " %10.4g", json_number_value(json_array_get(values, i)));
    add_percentage(text, json_object_get(entry, "change"));
    const json_t *estimate = json_object_get(entry, "estimate");
    if (json_is_number(estimate)) {
        tela_text_format(text, " %6.1f %10.4g", json_number_value(json_object_get(entry, "order")),
                         json_number_value(estimate));
        add_percentage(text, json_object_get(entry, "error"));
    } else {
        tela_text_format(text, "  %s", verdict_of(entry));
    }
    tela_text_add(text, "\n");
}

void tela_text_add_trends(tela_text *text, const tela_levels *levels, json_t *trends)
{
    static const char heading[] = "spacing (mm)";
    int width = (int)strlen(heading), unchanged = 0;
    for (void *at = json_object_iter(trends); at; at = json_object_iter_next(trends, at))
        if ((int)strlen(json_object_iter_key(at)) > width)
            width = (int)strlen(json_object_iter_key(at));

    tela_text_format(text, "%-*s", width, heading);
    for (int i = 0; i < levels->count; i++)
        tela_text_format(text, " %10.4g", 1e3 * levels->spacings[i]);
    tela_text_format(text, " %9s %6s %10s %9s\n", "change", "order", "estimate", "error");
    for (void *at = json_object_iter(trends); at; at = json_object_iter_next(trends, at)) {
        const json_t *entry = json_object_iter_value(at);
        if (strcmp(verdict_of(entry), UNCHANGED) == 0) {
            unchanged++;
            continue;
        }
        tela_text_format(text, "%-*s", width, json_object_iter_key(at));
        add_row(text, entry);
    }
    tela_text_add(text,
                  "The change is from the last spacing but one. The estimate is for a spacing "
                  "of zero,\nand the error is the last run's against it.");
    if (unchanged > 0) tela_text_format(text, " Left out: %d that did not change.", unchanged);
    tela_text_add(text, "\n");
}
