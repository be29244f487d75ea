#ifndef TELA_RUN_ARGUMENTS_H
#define TELA_RUN_ARGUMENTS_H

#include "core/status.h"

/* Returns from a public function that was given NULL for `pointer`. */
#define TELA_REQUIRE(pointer, error)                                                         \
    do {                                                                                     \
        if (!(pointer))                                                                      \
            return tela_fail((error), TELA_BAD_INPUT, "%s: %s is NULL", __func__, #pointer); \
    } while (0)

#endif
