#include "run/echoes.h"

#include <string.h>

/* If memory runs out, a warning is only heard twice. */
static void hear(void *user, const char *message)
{
    tela_echoes *echoes = user;
    const bool is_new = !echoes->heard.data || !strstr(echoes->heard.data, message);
    if (is_new) tela_text_format(&echoes->heard, "%s\n", message);
    if (echoes->passes == TELA_PASS_NONE || (echoes->passes == TELA_PASS_NEW && !is_new)) return;
    tela_error warning;
    tela_error_format(&warning, "%s%s", echoes->prefix, message);
    echoes->listener->warn(echoes->listener->user, warning.message);
}

tela_options tela_echoes_options(tela_echoes *echoes)
{
    tela_options options = *echoes->listener;
    options.warn = options.warn ? hear : NULL;
    options.user = echoes;
    return options;
}
