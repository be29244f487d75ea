/* Who may use the viewer: those who have its token, and reach it by one of its own names. The names
 * stop a web page elsewhere from reaching it through the user's browser. */
#ifndef TELA_VIEW_GUARD_H
#define TELA_VIEW_GUARD_H

#include "core/text.h"

enum { TELA_TOKEN_LENGTH = 32 }; /* hexadecimal digits */

typedef struct {
    char token[TELA_TOKEN_LENGTH + 1];
    tela_text names; /* besides loopback's, each ended by a NUL */
} tela_guard;

/* With a new token. */
tela_status tela_guard_start(tela_guard *guard, tela_error *error);

/* Also accepts `address`, and this machine's names and addresses. */
tela_status tela_guard_widen(tela_guard *guard, const char *address, tela_error *error);

/* Any of the three may be NULL, as when a request lacks it. */
tela_status tela_guard_check(const tela_guard *guard, const char *token, const char *host,
                             const char *origin, tela_error *error);

void tela_guard_free(tela_guard *guard);

#endif
