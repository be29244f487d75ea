/* What every C test includes: cmocka, and assertions that show why they failed. */
#ifndef TELA_TESTS_CHECK_H
#define TELA_TESTS_CHECK_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "core/status.h"

/* cmocka's failures leave by longjmp; abort() tells static analysis so. */
#define require(condition, ...)    \
    do {                           \
        if (!(condition)) {        \
            fail_msg(__VA_ARGS__); \
            abort();               \
        }                          \
    } while (0)

/* `call` passes &error. */
#define assert_ok(call)                                  \
    do {                                                 \
        tela_error error = {""};                         \
        require((call) == TELA_OK, "%s", error.message); \
    } while (0)

#define assert_fails(call, status, words)                                                    \
    do {                                                                                     \
        tela_error error = {""};                                                             \
        assert_int_equal((call), (status));                                                  \
        require(strstr(error.message, (words)), "no \"%s\" in: %s", (words), error.message); \
    } while (0)

#define assert_near(value, expected, tolerance)                                                  \
    do {                                                                                         \
        const double got = (value);                                                              \
        const double wanted = (expected);                                                        \
        require(fabs(got - wanted) <= (tolerance), "%s is %.9g, not %.9g", #value, got, wanted); \
    } while (0)

#endif
