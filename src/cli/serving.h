/* What the user is told of a viewer. */
#ifndef TELA_CLI_SERVING_H
#define TELA_CLI_SERVING_H

#include "cli/progress.h"

/* `view` with its callbacks, which print through `meter`. On a terminal it stays after the end. */
tela_view_options cli_serving(tela_view_options view, cli_meter *meter);

#endif
