#include "run/words.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "scenario/scenario.h"

static void add_scalar(tela_text *text, const json_t *value)
{
    const double number = json_number_value(value);
    if (json_is_string(value))
        tela_text_add(text, json_string_value(value));
    else if (json_is_integer(value) || (fabs(number) >= 1e3 && fabs(number) < 1e15))
        tela_text_format(text, "%.0f", number);
    else if (json_is_real(value))
        tela_text_format(text, "%.4g", number);
    else if (json_is_boolean(value))
        tela_text_add(text, json_is_true(value) ? "yes" : "no");
    else
        tela_text_add(text, json_is_null(value) ? "n/a" : "none");
}

static void add_value(tela_text *text, json_t *value)
{
    const char *separator = "";
    for (size_t i = 0; i < json_array_size(value); i++, separator = ", ") {
        tela_text_add(text, separator);
        add_scalar(text, json_array_get(value, i));
    }
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
        tela_text_format(text, "%s%s ", separator, json_object_iter_key(at));
        add_scalar(text, json_object_iter_value(at));
        separator = ", ";
    }
    if (!separator[0]) add_scalar(text, value);
}

void tela_text_add_members(tela_text *text, json_t *object)
{
    int width = 0;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const int length = (int)strlen(json_object_iter_key(at));
        if (length > width) width = length;
    }
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        tela_text_format(text, "  %-*s  ", width, json_object_iter_key(at));
        add_value(text, json_object_iter_value(at));
        tela_text_add(text, "\n");
    }
}

void tela_say_unknown(tela_error *error, const char *kind, const char *typed,
                      const char *const *names)
{
    const char *nearest = tela_nearest_word(typed, names);
    if (nearest) {
        tela_error_format(error, "unknown %s \"%.80s\"; did you mean \"%s\"?", kind, typed,
                          nearest);
        return;
    }
    tela_text all = {0};
    for (int i = 0; names[i]; i++) {
        const char *separator = names[i + 1] ? ", " : " or ";
        tela_text_format(&all, "%s%s", i == 0 ? "; choose " : separator, names[i]);
    }
    tela_error_format(error, "unknown %s \"%.80s\"%s", kind, typed, all.data ? all.data : "");
    tela_text_free(&all);
}
