#include "scenario/message.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_EXCERPT = 72, LONGEST_SOURCE = 160 };

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xC0U) == 0x80U;
}

/* Ends `text` with "..." at or just before byte `at`, between two characters. */
static void cut(char *text, size_t at)
{
    while (at > 0 && continues_character(text[at])) at--;
    memcpy(text + at, "...", sizeof "...");
}

void tela_error_locate(tela_error *error, tela_origin origin)
{
    if (!error) return;
    const char *source = origin.source ? origin.source : "built-in default";
    const char *shown = source; /* a long path matters most at its end */
    if (strlen(source) > LONGEST_SOURCE) shown += strlen(source) - LONGEST_SOURCE;
    while (shown > source && continues_character(*shown)) shown--;

    const char *dots = shown > source ? "..." : "";
    if (origin.line > 0)
        tela_error_prefix(error, "%s%s:%d: ", dots, shown, origin.line);
    else
        tela_error_prefix(error, "%s%s: ", dots, shown);
    for (char *at = error->message; *at; at++)
        if ((unsigned char)*at < ' ') *at = ' ';
}

void tela_phrase_add(tela_phrase *phrase, const char *format, ...)
{
    const size_t used = strlen(phrase->text);
    const size_t room = sizeof phrase->text - used;
    va_list arguments;
    va_start(arguments, format);
    const int wanted = vsnprintf(phrase->text + used, room, format, arguments);
    va_end(arguments);
    if (wanted >= (int)room) cut(phrase->text, sizeof phrase->text - sizeof "...");
}

tela_phrase tela_excerpt(const char *text, size_t length)
{
    tela_phrase phrase = {""};
    const size_t kept = strnlen(text, length <= LONGEST_EXCERPT ? length : LONGEST_EXCERPT + 1);
    memcpy(phrase.text, text, kept);
    if (kept > LONGEST_EXCERPT) cut(phrase.text, LONGEST_EXCERPT);
    return phrase;
}

tela_phrase tela_quote(const char *text)
{
    tela_phrase phrase = {""};
    tela_phrase_add(&phrase, "\"%s\"", tela_excerpt(text, SIZE_MAX).text);
    return phrase;
}

tela_phrase tela_alternatives(const char *const *words)
{
    tela_phrase phrase = {""};
    for (int i = 0; words[i]; i++) {
        if (i > 0) tela_phrase_add(&phrase, "%s", words[i + 1] ? ", " : " or ");
        tela_phrase_add(&phrase, "%s", words[i]);
    }
    return phrase;
}
