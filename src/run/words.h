/* Numbers and refusals, put for people. */
#ifndef TELA_RUN_WORDS_H
#define TELA_RUN_WORDS_H

#include <jansson.h>

#include "core/text.h"

/* Appends an indented line for each member of a JSON object, with the values in a column. */
void tela_text_add_members(tela_text *text, json_t *object);

/* Words that `typed` is not a `kind` of thing, and offers the nearest of `names`, or else all of
 * them. `names` ends with NULL. */
void tela_say_unknown(tela_error *error, const char *kind, const char *typed,
                      const char *const *names);

#endif
