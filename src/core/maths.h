/* Arithmetic that gives the same bits on every processor and GPU, which their libraries do not.
 * It uses only the operations that IEEE 754 rounds exactly. */
#ifndef TELA_CORE_MATHS_H
#define TELA_CORE_MATHS_H

#include "core/rule.h"

#define TELA_LN2 0.69314718055994530942

TELA_RULE int tela_min(int a, int b)
{
    return a < b ? a : b;
}

TELA_RULE int tela_max(int a, int b)
{
    return a > b ? a : b;
}

TELA_RULE int tela_clamp(int value, int low, int high)
{
    return tela_max(low, tela_min(value, high));
}

TELA_RULE float tela_minf(float a, float b)
{
    return a < b ? a : b;
}

TELA_RULE float tela_maxf(float a, float b)
{
    return a > b ? a : b;
}

/* For |x| < 2^31. */
TELA_RULE int tela_floor(float x)
{
#if defined __CUDA_ARCH__ || defined __SSE4_1__ || defined __aarch64__
    return (int)floorf(x);
#else
    const int towards_zero = (int)x; /* floorf would be a call here, and stop a loop vectorising */
    return towards_zero - (x < (float)towards_zero);
#endif
}

TELA_RULE uint32_t tela_float_bits(float x)
{
    uint32_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

TELA_RULE float tela_bits_float(uint32_t bits)
{
    float x = 0;
    memcpy(&x, &bits, sizeof x);
    return x;
}

TELA_RULE int64_t tela_double_bits(double x)
{
    int64_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

TELA_RULE double tela_bits_double(int64_t bits)
{
    double x = 0;
    memcpy(&x, &bits, sizeof x);
    return x;
}

/* 1.5 * 2^52. Adding it leaves the nearest whole number in the low bits; unlike a conversion, that
 * has a vector form on every processor. */
#define TELA_ROUNDING_SHIFT 6755399441055744.0

/* For |x| < 2^51. Beyond that, as in a run that is diverging, it is wrong but does not overflow. */
TELA_RULE int64_t tela_nearest(double x)
{
    const uint64_t shifted = (uint64_t)tela_double_bits(x + TELA_ROUNDING_SHIFT);
    return (int64_t)(shifted - (uint64_t)tela_double_bits(TELA_ROUNDING_SHIFT));
}

/* To a relative 1e-15, for x < 709. Below -700 it is 0. */
TELA_RULE double tela_exp(double x)
{
    if (x < -700) return 0;
    const int64_t twos = tela_nearest(x * (1 / TELA_LN2));
    /* ln 2 in two parts, the first so short that its product is exact. */
    const double r =
        x - (double)twos * 0.693145751953125 - (double)twos * 1.42860682030941723212e-6;
    double sum = 1;
    TELA_UNROLL
    for (int n = 13; n > 0; n--) sum = 1 + sum * (r * (1.0 / n));
    return sum * tela_bits_double((twos + 1023) << 52);
}

/* To a relative 1e-15, for positive normal x. */
TELA_RULE double tela_log(double x)
{
    /* x = m * 2^twos with m within a factor sqrt(2) of 1, and log m = 2 artanh s. */
    const int64_t twos = (tela_double_bits(x * 1.41421356237309504880) >> 52) - 1023;
    const double m = tela_bits_double(tela_double_bits(x) - twos * ((int64_t)1 << 52));
    const double s = (m - 1) / (m + 1);
    double sum = 0;
    TELA_UNROLL
    for (int n = 19; n > 0; n -= 2) sum = 1.0 / n + sum * (s * s);
    return 2 * s * sum + (double)twos * TELA_LN2;
}

/* To a relative 2e-7, for positive normal x. */
TELA_RULE float tela_cube_root(float x)
{
    /* A third of the exponent is within 6 %, and each of Newton's steps squares the error. */
    float root = tela_bits_float(tela_float_bits(x) / 3 + tela_float_bits(1) / 3 * 2);
    TELA_UNROLL
    for (int n = 0; n < 3; n++) root += (x / (root * root) - root) * (1.0F / 3);
    return root;
}

TELA_RULE int tela_count_bits(uint32_t bits)
{
#ifdef __CUDA_ARCH__
    return __popc(bits);
#else
    return __builtin_popcount(bits);
#endif
}

/* The place of the lowest bit that is set, which there must be. */
TELA_RULE int tela_lowest_bit(uint32_t bits)
{
#ifdef __CUDA_ARCH__
    return __ffs((int)bits) - 1;
#else
    return __builtin_ctz(bits);
#endif
}

TELA_RULE int tela_highest_bit(uint32_t bits)
{
#ifdef __CUDA_ARCH__
    return 31 - __clz((int)bits);
#else
    return 31 - __builtin_clz(bits);
#endif
}

/* Runs with `n` at the place of each bit that is set in `bits` when the loop begins. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define TELA_EACH_BIT(n, bits)                                             \
    for (uint32_t n##_left = (bits), n = 0;                                \
         n##_left != 0 && (n = (uint32_t)tela_lowest_bit(n##_left), true); \
         n##_left &= n##_left - 1)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
