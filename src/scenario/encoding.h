/* Text as editors and word processors save it, made into what the YAML parser expects. */
#ifndef TELA_SCENARIO_ENCODING_H
#define TELA_SCENARIO_ENCODING_H

#include "core/text.h"

/* Reads one character and moves *at past it. A byte that is not UTF-8 is taken for Latin-1. */
uint32_t tela_utf8_next(const char **at, const char *end);

/* Appends UTF-8, Latin-1 or marked UTF-16 as UTF-8. Line ends become "\n", typographic spaces and
 * minus signs become plain ones, and invisible marks are dropped. So that a line with nothing to
 * read is never an error, its leading tabs become spaces. */
void tela_text_add_clean(tela_text *text, const char *bytes, size_t count);

/* The same for a whole text, in place, which then has `data` even if it is empty. `what` names it
 * if there is no memory, for this or for an earlier append. */
tela_status tela_text_clean(tela_text *text, const char *what, tela_error *error);

#endif
