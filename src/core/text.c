#include "core/text.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool make_room(tela_text *text, size_t more)
{
    if (text->failed) return false;
    const size_t needed = text->length + more + 1;
    if (needed <= text->capacity) return true;
    char *grown = realloc(text->data, 2 * needed);
    if (!grown) {
        text->failed = true;
        return false;
    }
    text->data = grown;
    text->capacity = 2 * needed;
    return true;
}

void tela_text_add_bytes(tela_text *text, const void *bytes, size_t count)
{
    if (!make_room(text, count)) return;
    if (count > 0) memcpy(text->data + text->length, bytes, count);
    text->length += count;
    text->data[text->length] = '\0';
}

void tela_text_add(tela_text *text, const char *string)
{
    tela_text_add_bytes(text, string, strlen(string));
}

void tela_text_format(tela_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int count = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (count < 0) text->failed = true;
    if (!make_room(text, (size_t)count)) return;
    va_start(arguments, format);
    (void)vsnprintf(text->data + text->length, (size_t)count + 1, format, arguments);
    va_end(arguments);
    text->length += (size_t)count;
}

tela_status tela_text_finish(tela_text *text, char **string, tela_error *error)
{
    *string = NULL;
    tela_text_add(text, "");
    if (text->failed) {
        tela_text_free(text);
        return tela_out_of_memory(error, "text");
    }
    *string = text->data;
    *text = (tela_text){0};
    return TELA_OK;
}

void tela_text_free(tela_text *text)
{
    free(text->data);
    *text = (tela_text){0};
}

void tela_free(char *text)
{
    free(text);
}

static tela_label prefixed_label(double value, const char *unit)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P", "E"};
    int prefix = 0;
    for (; fabs(value) >= 999.5 && prefix + 1 < TELA_COUNT(prefixes); prefix++) value /= 1000;
    tela_label label;
    (void)snprintf(label.text, sizeof label.text, "%.3g%s%s%s", value,
                   prefix > 0 || unit[0] ? " " : "", prefixes[prefix], unit);
    return label;
}

tela_label tela_bytes_label(double bytes)
{
    return prefixed_label(bytes, "B");
}

tela_label tela_count_label(double count)
{
    return prefixed_label(count, "");
}

tela_label tela_time_label(double seconds)
{
    static const struct {
        const char *name;
        double seconds, from;
    } units[] = {{"d", 86400, 2}, {"h", 3600, 1},  {"min", 60, 2},
                 {"s", 1, 1},     {"ms", 1e-3, 1}, {"us", 1e-6, 0}};
    int unit = 0;
    while (unit + 1 < TELA_COUNT(units) && seconds < units[unit].from * units[unit].seconds) unit++;
    const double count = seconds / units[unit].seconds;
    tela_label label;
    (void)snprintf(label.text, sizeof label.text, "%.*g %s", count < 999 ? 3 : 6, count,
                   seconds > 0 ? units[unit].name : "s");
    return label;
}
