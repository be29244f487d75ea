/* JSON as Tela writes it: indented, in the order given, and without rounding noise. */
#ifndef TELA_RUN_JSON_H
#define TELA_RUN_JSON_H

#include <jansson.h>

#include "core/status.h"

/* *text is for tela_free. */
tela_status tela_json_text(const json_t *json, char **text, tela_error *error);

tela_status tela_json_write(const json_t *json, const char *path, tela_error *error);

#endif
