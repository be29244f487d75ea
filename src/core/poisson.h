/* Poisson numbers of any mean, the same on every device and with no table. */
#ifndef TELA_CORE_POISSON_H
#define TELA_CORE_POISSON_H

#include "core/random.h"

/* By Stirling's series, to 1e-10. */
TELA_RULE double tela_log_factorial(double k)
{
    double shift = 1, n = k + 1;
    while (n < 10) shift *= n++;
    const double r = 1 / (n * n);
    const double series = (1.0 / 12 - r * (1.0 / 360 - r / 1260)) / n;
    return (n - 0.5) * tela_log(n) - n + 0.91893853320467274178 + series -
           (shift > 1 ? tela_log(shift) : 0);
}

/* A small mean goes by inversion, and any other by transformed rejection (Hormann, 1993). It uses
 * tela_nth of `purpose`. */
TELA_RARE_RULE int64_t tela_poisson(double mean, tela_rng rng, uint64_t id, uint32_t purpose)
{
    if (mean < 10) {
        double left = tela_fine_unit(tela_random(rng, id, purpose)), chance = tela_exp(-mean);
        int k = 0;
        while (left >= chance && k < 100) {
            left -= chance;
            chance *= mean / ++k;
        }
        return k;
    }
    const double b = 0.931 + 2.53 * sqrt(mean), a = -0.059 + 0.02483 * b;
    for (int attempt = 0;; attempt++) {
        const tela_draw draw = tela_random(rng, id, tela_nth(purpose, attempt));
        const double u = (draw.word[0] + 0.5) / 4294967296.0 - 0.5,
                     v = (draw.word[1] + 0.5) / 4294967296.0;
        const double edge = 0.5 - fabs(u), k = floor((2 * a / edge + b) * u + mean + 0.43);
        if (edge >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2)) return (int64_t)k;
        if (k < 0 || (edge < 0.013 && v > edge)) continue;
        const double envelope = v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (edge * edge) + b);
        if (tela_log(envelope) <= k * tela_log(mean) - mean - tela_log_factorial(k))
            return (int64_t)k;
    }
}

#endif
