/* A string that grows, and numbers written for people. */
#ifndef TELA_CORE_TEXT_H
#define TELA_CORE_TEXT_H

#include "core/status.h"

/* Start from {0}. A failed allocation is remembered and later appends do nothing, so a writer
 * checks once, with tela_text_finish. */
typedef struct {
    char *data; /* NUL-terminated once anything has been added */
    size_t length, capacity;
    bool failed;
} tela_text;

void tela_text_add(tela_text *text, const char *string);
void tela_text_add_bytes(tela_text *text, const void *bytes, size_t count);
void tela_text_format(tela_text *text, const char *format, ...) TELA_PRINTF(2, 3);

/* Hands the string to the caller, who frees it, and leaves `text` empty. */
tela_status tela_text_finish(tela_text *text, char **string, tela_error *error);

void tela_text_free(tela_text *text);

/* Returned by value, so that it can sit in an argument list: tela_bytes_label(n).text */
typedef struct {
    char text[32];
} tela_label;

tela_label tela_bytes_label(double bytes);  /* "1.4 GB" */
tela_label tela_count_label(double count);  /* "950", "56.2 k", "154 M" */
tela_label tela_time_label(double seconds); /* "12 ms", "30 min", "3.5 d" */

#endif
