/* Decimal numbers, read and written with a point whatever the process's locale. */
#ifndef TELA_CORE_NUMBER_H
#define TELA_CORE_NUMBER_H

#include "core/text.h"

static inline bool tela_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Reads a number such as "-1.5e3" from the start of `text`, and returns what follows it, or NULL if
 * there is none. Hexadecimal, "inf" and "nan" are not numbers, but an overflow gives infinity. */
const char *tela_number_read(const char *text, double *value);

/* As "%.*g" would write it in the C locale. `digits` is at most 17. */
tela_label tela_number_label(double value, int digits);

/* The double nearest to `value` as written with `digits` significant digits. */
double tela_number_round(double value, int digits);

#endif
