#include "models/flow/womersley.h"

#include <complex.h>

flow_harmonics flow_harmonics_of(const flow_opening *opening, const flow_drive *drive)
{
    enum { SAMPLES = 1024 };
    flow_harmonics harmonics = {{0}};
    for (int n = 0; n < SAMPLES; n++) {
        const double flow = flow_inflow_at(opening, drive, opening->period * n / SAMPLES) / SAMPLES;
        const double complex turn = cexp(2 * M_PI * I * n / SAMPLES);
        double complex phase = 1;
        harmonics.terms[0] += flow;
        for (int k = 1; k < FLOW_TERMS; k += 2) {
            phase *= turn;
            harmonics.terms[k] += 2 * flow * creal(phase);
            harmonics.terms[k + 1] += 2 * flow * cimag(phase);
        }
    }
    return harmonics;
}

void flow_womersley_terms(const flow_harmonics *harmonics, double periods, double terms[FLOW_TERMS])
{
    const double complex turn = cexp(2 * M_PI * I * (periods - floor(periods)));
    double complex phase = 1;
    terms[0] = harmonics->terms[0];
    for (int k = 1; k < FLOW_TERMS; k += 2) {
        phase *= turn;
        const double complex flow = (harmonics->terms[k] - I * harmonics->terms[k + 1]) * phase;
        terms[k] = creal(flow), terms[k + 1] = -cimag(flow);
    }
}

/* The modified Bessel function of order 0 or 1, times exp(-x), for x at 45 degrees. */
static double complex scaled_bessel(int order, double complex x)
{
    double complex term = 1, sum = 1;
    if (cabs(x) > 25) {
        for (int k = 1; k <= 8; k++) {
            term *= ((2.0 * k - 1) * (2 * k - 1) - 4 * order) / (8 * k * x);
            sum += term;
        }
        return sum / csqrt(2 * M_PI * x);
    }
    const double complex quarter = x * x / 4;
    for (int k = 1; fabs(creal(term)) + fabs(cimag(term)) > 1e-14; k++) {
        term *= quarter / (k * (k + order));
        sum += term;
    }
    return (order == 1 ? x / 2 : 1) * sum * cexp(-x);
}

/* Beyond the wall the formula grows exponentially, so there it is the inside's negative image. */
void flow_womersley_shapes(double number, double reach, float shapes[FLOW_TERMS])
{
    const double inside = reach > 1 ? 2 - reach : reach, sign = reach > 1 ? -1 : 1;
    shapes[0] = (float)(2 * (1 - reach * reach));
    for (int k = 1; k < FLOW_TERMS; k += 2) {
        const double complex x = fmax(number, 0.01) * sqrt((k + 1) / 4.0) * (1 + I);
        const double complex wall = scaled_bessel(0, x);
        const double complex shape =
            sign * (wall - scaled_bessel(0, x * inside) * cexp(x * (inside - 1))) /
            (wall - 2 * scaled_bessel(1, x) / x);
        shapes[k] = (float)creal(shape), shapes[k + 1] = (float)cimag(shape);
    }
}
