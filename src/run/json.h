/* JSON as Tela writes it: indented, in the order given, and without rounding noise. */
#ifndef TELA_RUN_JSON_H
#define TELA_RUN_JSON_H

#include <jansson.h>

#include "core/text.h"

/* *text is for tela_free. */
tela_status tela_json_text(const json_t *json, char **text, tela_error *error);

tela_status tela_json_write(const json_t *json, const char *path, tela_error *error);

/* Null, as JSON has it, if `text` is NULL or is not UTF-8. NULL only if memory runs out. */
json_t *tela_json_string_or_null(const char *text);

/* *json is for json_decref. It is NULL after a failure, and also if the bytes are not JSON or there
 * is no such file, which are none. */
tela_status tela_json_parse(const char *bytes, size_t count, json_t **json, tela_error *error);
tela_status tela_json_read(const char *path, json_t **json, tela_error *error);

/* Frees `text`. NULL if memory runs out, or had for the text. */
json_t *tela_json_string_from(tela_text *text);

#endif
