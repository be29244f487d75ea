/* Reporting failure to the caller. */
#ifndef TELA_CORE_STATUS_H
#define TELA_CORE_STATUS_H

#include "tela.h"

#define TELA_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

#define TELA_COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* Returns from the calling function if `call` fails. */
#define TELA_TRY(call)                      \
    do {                                    \
        const tela_status tried = (call);   \
        if (tried != TELA_OK) return tried; \
    } while (0)

/* Writes the message, if `error` is not NULL, and has the value `status`. It is a macro so that
 * static analysis sees which status comes back. */
#define tela_fail(error, status, ...) (tela_error_format((error), __VA_ARGS__), (status))

#define tela_out_of_memory(error, what) \
    tela_fail((error), TELA_NO_MEMORY, "out of memory for %s", (what))

void tela_error_format(tela_error *error, const char *format, ...) TELA_PRINTF(2, 3);

/* Puts context in front of a message that is already there. */
void tela_error_prefix(tela_error *error, const char *format, ...) TELA_PRINTF(2, 3);

#endif
