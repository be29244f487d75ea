/* Files and messages have a decimal point whatever locale the host program has chosen. A public
 * function does its work as:
 *
 *   tela_locale locale;
 *   TELA_TRY(tela_locale_enter(&locale, error));
 *   return tela_locale_leave(locale, work(error)); */
#ifndef TELA_CORE_C_LOCALE_H
#define TELA_CORE_C_LOCALE_H

#include <locale.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

#include "core/status.h"

typedef struct {
    locale_t own, host;
} tela_locale;

static inline tela_status tela_locale_enter(tela_locale *locale, tela_error *error)
{
    locale->own = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!locale->own) return tela_out_of_memory(error, "the C locale");
    locale->host = uselocale(locale->own);
    return TELA_OK;
}

/* Returns `status`. */
static inline tela_status tela_locale_leave(tela_locale locale, tela_status status)
{
    (void)uselocale(locale.host);
    freelocale(locale.own);
    return status;
}

#endif
