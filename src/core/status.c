#include "core/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void tela_error_format(tela_error *error, const char *format, ...)
{
    if (!error) return;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void tela_error_prefix(tela_error *error, const char *format, ...)
{
    if (!error) return;
    const tela_error cause = *error;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    const size_t used = strlen(error->message);
    const size_t room = sizeof error->message - used;
    (void)snprintf(error->message + used, room, "%.*s", (int)room - 1, cause.message);
}
