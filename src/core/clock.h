#ifndef TELA_CORE_CLOCK_H
#define TELA_CORE_CLOCK_H

#include <time.h>

/* Seconds on a clock that never goes back. */
static inline double tela_clock_s(void)
{
    struct timespec now = {0, 0};
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
