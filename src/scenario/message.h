/* The parts of a one-line refusal: where a value came from, and the user's own words. */
#ifndef TELA_SCENARIO_MESSAGE_H
#define TELA_SCENARIO_MESSAGE_H

#include "core/status.h"

/* Values from one file, or from one override, share the same `source` pointer. */
typedef struct {
    const char *source; /* a file's name or "--set key=value"; NULL for a default */
    int line;           /* from 1; 0 for none */
    const char *name;   /* what the user called the key, if that was in a dialect; never freed */
} tela_origin;

/* Starts the message with `origin`, and has the value TELA_BAD_INPUT. */
#define tela_fail_at(origin, error, ...) \
    (tela_error_format((error), __VA_ARGS__), tela_error_locate((error), (origin)), TELA_BAD_INPUT)

/* Puts `origin` in front of a message, and keeps the whole on one line. */
void tela_error_locate(tela_error *error, tela_origin origin);

/* Part of a message, returned by value. What does not fit is cut, and ends in "...". */
typedef struct {
    char text[200];
} tela_phrase;

void tela_phrase_add(tela_phrase *phrase, const char *format, ...) TELA_PRINTF(2, 3);

/* At most the first `length` bytes of `text`, and few enough to leave room for the advice. */
tela_phrase tela_excerpt(const char *text, size_t length);

/* An excerpt of `text` in double quotes. */
tela_phrase tela_quote(const char *text);

/* "a, b or c", from `words`, which ends with NULL. */
tela_phrase tela_alternatives(const char *const *words);

#endif
