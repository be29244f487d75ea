#include "run/words.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "scenario/message.h"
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
        const bool is_list = json_array_size(json_object_iter_value(at)) > 0;
        tela_text_add(text, is_list ? "[" : "");
        add_value(text, json_object_iter_value(at));
        tela_text_add(text, is_list ? "]" : "");
        separator = ", ";
    }
    if (!separator[0]) add_scalar(text, value);
}

/* An object of objects has a line for each. Returns the width of the longest name, and adds nothing
 * if `text` is NULL. */
static int add_lines(tela_text *text, json_t *object, const char *path, int width)
{
    int widest = 0;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        json_t *value = json_object_iter_value(at);
        tela_phrase name = {""};
        tela_phrase_add(&name, "%s%s%s", path, *path ? "." : "", json_object_iter_key(at));
        int length = (int)strlen(name.text);
        if (json_is_object(json_object_iter_value(json_object_iter(value)))) {
            length = add_lines(text, value, name.text, width);
        } else if (text) {
            tela_text_format(text, "  %-*s  ", width, name.text);
            add_value(text, value);
            tela_text_add(text, "\n");
        }
        if (length > widest) widest = length;
    }
    return widest;
}

void tela_text_add_members(tela_text *text, json_t *object)
{
    (void)add_lines(text, object, "", add_lines(NULL, object, "", 0));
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
