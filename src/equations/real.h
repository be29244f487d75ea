/* Arithmetic in one precision: double if TELA_DOUBLE is 1, and else single. Generated code starts
 * with this text, so it includes nothing of Tela's.
 *
 * Formulas work on `tela_reals`, which is one number unless TELA_VECTORS is defined, and then the
 * processor's widest vector. Either way every CPU gives the same bits. A GPU uses its own quicker
 * functions. */
#ifndef TELA_EQUATIONS_REAL_H
#define TELA_EQUATIONS_REAL_H

#ifndef __CUDACC_RTC__
#include <math.h>
#include <stdbool.h>
#include <string.h>
#endif

#ifdef __CUDACC__
#define TELA_FORMULA static __forceinline__ __device__
#else
#define TELA_FORMULA static inline __attribute__((always_inline))
#endif

#if TELA_DOUBLE
typedef double tela_real;
typedef unsigned long long tela_real_bits;
#define TELA_IN_PRECISION(single, twice) twice
#else
typedef float tela_real;
typedef unsigned tela_real_bits;
#define TELA_IN_PRECISION(single, twice) single
#endif

/* ---- One number, or a vector ---- */

#ifndef TELA_VECTORS

enum { TELA_WIDTH = 1 };
typedef tela_real tela_reals;
typedef tela_real_bits tela_bits;
typedef bool tela_truths;
#define TELA_LANE(reals, lane) (reals)

TELA_FORMULA tela_reals tela_choose(tela_truths first, tela_reals one, tela_reals other)
{
    return first ? one : other;
}

#else

#if defined __AVX512F__
enum { TELA_WIDTH = 64 / sizeof(tela_real) };
#elif defined __AVX2__
enum { TELA_WIDTH = 32 / sizeof(tela_real) };
#else
enum { TELA_WIDTH = 16 / sizeof(tela_real) };
#endif
typedef tela_real tela_reals
    __attribute__((vector_size(TELA_WIDTH * sizeof(tela_real)), aligned(sizeof(tela_real))));
typedef tela_real_bits tela_bits __attribute__((vector_size(sizeof(tela_reals))));
typedef __typeof__((tela_reals){0} < (tela_reals){0}) tela_truths;
#define TELA_LANE(reals, lane) ((reals)[lane])

/* GCC does not find the one instruction for a choice or a bound in these vectors. */
#if defined __AVX512F__ && !defined __clang__ && !TELA_DOUBLE
#define TELA_SPELL_OUT
#endif

TELA_FORMULA tela_reals tela_choose(tela_truths first, tela_reals one, tela_reals other)
{
#if defined __AVX2__ && !defined __AVX512F__
    return TELA_IN_PRECISION(__builtin_ia32_blendvps256,
                             __builtin_ia32_blendvpd256)(other, one, (tela_reals)first);
#elif defined TELA_SPELL_OUT
    return __builtin_ia32_blendmps_512_mask(other, one, __builtin_ia32_cvtd2mask512(first));
#else
    return (tela_reals)(((tela_truths)one & first) | ((tela_truths)other & ~first));
#endif
}

#endif

TELA_FORMULA tela_reals tela_all(tela_real real)
{
    const tela_reals zeros = {0};
    return real - zeros;
}

/* Those that start at a real. */
#define tela_reals_at(reals) (*(tela_reals *)(reals))

TELA_FORMULA tela_reals tela_reals_of(tela_bits bits)
{
    tela_reals reals;
    memcpy(&reals, &bits, sizeof reals);
    return reals;
}

TELA_FORMULA tela_bits tela_bits_of(tela_reals reals)
{
    tela_bits bits;
    memcpy(&bits, &reals, sizeof bits);
    return bits;
}

#define tela_one_if(truths) tela_choose((truths), tela_all(1), tela_all(0))

/* ---- Functions ---- */

#ifdef __CUDACC__
#define TELA_REAL_INFINITY ((tela_real)__int_as_float(0x7f800000))
#define TELA_REAL_NAN ((tela_real)__int_as_float(0x7fc00000))
#else
#define TELA_REAL_INFINITY ((tela_real)INFINITY)
#define TELA_REAL_NAN ((tela_real)NAN)
#endif

/* The first two are exact. Few models have the rest, so they are the library's too. */
#define TELA_FROM_LIBRARY(name, function, type)                                 \
    TELA_FORMULA tela_reals tela_real_##name(tela_reals x)                      \
    {                                                                           \
        for (int lane = 0; lane < TELA_WIDTH; lane++)                           \
            TELA_LANE(x, lane) = (tela_real)function((type)TELA_LANE(x, lane)); \
        return x;                                                               \
    }
TELA_FROM_LIBRARY(sqrt, TELA_IN_PRECISION(sqrtf, sqrt), tela_real)
TELA_FROM_LIBRARY(floor, TELA_IN_PRECISION(floorf, floor), tela_real)
TELA_FROM_LIBRARY(sin, sin, double)
TELA_FROM_LIBRARY(cos, cos, double)
TELA_FROM_LIBRARY(asin, asin, double)
TELA_FROM_LIBRARY(acos, acos, double)
TELA_FROM_LIBRARY(atan, atan, double)

#ifdef __CUDACC__

/* One instruction each. CUDA's own functions take three more for subnormal numbers, which a CPU's
 * step flushes too. */
#define TELA_FROM_CARD(name, instruction)                              \
    TELA_FORMULA float tela_card_##name(float x)                       \
    {                                                                  \
        asm(instruction ".approx.ftz.f32 %0, %1;" : "=f"(x) : "f"(x)); \
        return x;                                                      \
    }
TELA_FROM_CARD(exp2, "ex2")
TELA_FROM_CARD(log2, "lg2")
TELA_FROM_CARD(inverse, "rcp")

#define tela_real_abs TELA_IN_PRECISION(fabsf, fabs)
#define tela_real_exp(x) TELA_IN_PRECISION(tela_card_exp2(1.44269504F * (x)), exp(x))
#define tela_real_log(x) TELA_IN_PRECISION(0.693147181F * tela_card_log2(x), log(x))
#define tela_real_divide(a, b) TELA_IN_PRECISION((a)*tela_card_inverse(b), (a) / (b))

/* Only the sums that ask for it are fused, so that every kernel with a step in it rounds alike. */
#define tela_real_fused(product, a, b, c) ((void)(product), TELA_IN_PRECISION(fmaf, fma)(a, b, c))

#else

#define tela_real_abs(x) tela_reals_of(tela_bits_of(x) & ~(tela_real_bits)0 >> 1)
#define tela_real_divide(a, b) ((a) / (b))
#define tela_real_fused(product, a, b, c) ((product) + (c))

enum {
    TELA_FRACTION_BITS = TELA_IN_PRECISION(23, 52),
    TELA_EXPONENT_BIAS = TELA_IN_PRECISION(127, 1023)
};

/* Adding it leaves the nearest whole number in the low bits. */
#define TELA_WHOLE_SHIFT ((tela_real)(3ULL << (TELA_FRACTION_BITS - 1)))

/* c[0] + c[1] x + ..., as its even and odd parts, which a processor works on side by side. */
TELA_FORMULA tela_reals tela_polynomial(const double *c, int count, tela_reals x)
{
    const tela_reals square = x * x;
    tela_reals sums[2] = {x, x};
#pragma GCC unroll 16
    for (int n = count - 1; n >= 0; n--)
        sums[n & 1] =
            n + 2 >= count ? tela_all((tela_real)c[n]) : (tela_real)c[n] + square * sums[n & 1];
    return sums[0] + x * sums[1];
}

/* NaN stays. */
TELA_FORMULA tela_reals tela_real_within(tela_reals x, tela_reals least, tela_reals most)
{
#ifdef TELA_SPELL_OUT
    enum { EVERY_LANE = -1, USUAL_ROUNDING = 4 };
    x = __builtin_ia32_minps512_mask(most, x, x, EVERY_LANE, USUAL_ROUNDING);
    return __builtin_ia32_maxps512_mask(least, x, x, EVERY_LANE, USUAL_ROUNDING);
#else
    return tela_choose(x < least, least, tela_choose(x > most, most, x));
#endif
}

TELA_FORMULA tela_reals tela_real_exp(tela_reals x)
{
    static const double series[] = {1.0 / 2,        1.0 / 6,         1.0 / 24,
                                    1.0 / 120,      1.0 / 720,       1.0 / 5040,
                                    1.0 / 40320,    1.0 / 362880,    1.0 / 3628800,
                                    1.0 / 39916800, 1.0 / 479001600, 1.0 / 6227020800};
    /* At these the power of two is 0 and infinity. */
    const tela_reals least = tela_all(TELA_IN_PRECISION(-88, -709)),
                     most = tela_all(TELA_IN_PRECISION(89, 710));
    x = tela_real_within(x, least, most);
    const tela_reals shifted = x * (tela_real)1.44269504088896340736 + TELA_WHOLE_SHIFT,
                     twos = shifted - TELA_WHOLE_SHIFT;
    /* ln 2 in two parts, the first so short that its product is exact. */
    const tela_reals r =
        x - twos * (tela_real)0.693145751953125 - twos * (tela_real)1.42860682030941723212e-6;
    return (1 + (r + r * r * tela_polynomial(series, TELA_IN_PRECISION(5, 12), r))) *
           tela_reals_of((tela_bits_of(shifted) + TELA_EXPONENT_BIAS) << TELA_FRACTION_BITS);
}

/* x = m 2^twos with m within a factor sqrt(2) of 1, and log m = 2 artanh s. */
TELA_FORMULA tela_reals tela_real_log(tela_reals x)
{
    static const double series[] = {2,        2.0 / 3,  2.0 / 5,  2.0 / 7,  2.0 / 9,
                                    2.0 / 11, 2.0 / 13, 2.0 / 15, 2.0 / 17, 2.0 / 19};
    const tela_bits one = tela_bits_of(tela_all(1)),
                    lift = one - tela_bits_of(tela_all((tela_real)0.70710678118654752440)),
                    exponent = (tela_bits_of(x) + lift) >> TELA_FRACTION_BITS;
    const tela_reals m = tela_reals_of(tela_bits_of(x) + one - (exponent << TELA_FRACTION_BITS)),
                     twos = tela_reals_of(tela_bits_of(tela_all(TELA_WHOLE_SHIFT)) + exponent) -
                            (TELA_WHOLE_SHIFT + TELA_EXPONENT_BIAS);
    const tela_reals s = (m - 1) / (m + 1),
                     logarithm = s * tela_polynomial(series, TELA_IN_PRECISION(4, 10), s * s) +
                                 twos * (tela_real)0.69314718055994530942;
    return tela_choose(x > 0, logarithm,
                       tela_choose(x == 0, tela_all(-TELA_REAL_INFINITY), tela_all(TELA_REAL_NAN)));
}

#endif

/* Whole powers have become products by now. */
#define tela_real_power(x, y) tela_real_exp((y)*tela_real_log(x))

#endif
