/* As many floats as one instruction works on: a vector on a CPU, and one in a GPU's thread. A rule
 * that is written with these gives the same bits at any width. */
#ifndef TELA_CORE_FLOATS_H
#define TELA_CORE_FLOATS_H

#include "core/rule.h"

#ifdef __CUDACC__

typedef float tela_floats;

enum { TELA_FLOATS = 1 };

#define TELA_FLOAT_AT(values, lane) (values)

TELA_RULE tela_floats tela_floats_of(float value)
{
    return value;
}

TELA_RULE float tela_floats_first(tela_floats values)
{
    return values;
}

TELA_RULE tela_floats tela_where_bits(uint32_t bits, float value)
{
    return bits & 1 ? value : 0;
}

TELA_RULE tela_floats tela_zero_below(tela_floats values, float least)
{
    return values >= least ? values : 0;
}

TELA_RULE tela_floats tela_floats_load(const float *from)
{
    return *from;
}

TELA_RULE void tela_floats_store(float *to, tela_floats values)
{
    *to = values;
}

TELA_RULE tela_floats tela_if_less(tela_floats a, tela_floats b, tela_floats then,
                                   tela_floats other)
{
    return a < b ? then : other;
}

TELA_RULE tela_floats tela_floats_min(tela_floats a, tela_floats b)
{
    return a < b ? a : b;
}

TELA_RULE tela_floats tela_floats_max(tela_floats a, tela_floats b)
{
    return a > b ? a : b;
}

TELA_RULE tela_floats tela_floats_root(tela_floats values)
{
    return sqrtf(values);
}

TELA_RULE uint32_t tela_positive_bits(tela_floats values)
{
    return values > 0;
}

#else

/* Most files come here without AVX, and the whole header would take longer to read than they do. */
#if defined __AVX__
#include <immintrin.h>
#elif defined __SSE2__
#include <emmintrin.h>
#endif

#if defined __AVX512F__
enum { TELA_FLOATS = 16 };
#define TELA_WIDE(operation) _mm512_##operation
#elif defined __AVX__
enum { TELA_FLOATS = 8 };
#define TELA_WIDE(operation) _mm256_##operation
#elif defined __SSE2__
enum { TELA_FLOATS = 4 };
#define TELA_WIDE(operation) _mm_##operation
#else
enum { TELA_FLOATS = 4 };
#endif

#define TELA_FLOAT_AT(values, lane) (values)[lane]

typedef float tela_floats __attribute__((vector_size(TELA_FLOATS * sizeof(float))));
typedef int32_t tela_floats_mask __attribute__((vector_size(sizeof(tela_floats))));

TELA_RULE tela_floats tela_floats_of(float value)
{
    return value - (tela_floats){0};
}

TELA_RULE float tela_floats_first(tela_floats values)
{
    return values[0];
}

/* `value` in each place whose bit is set, else 0. */
TELA_RULE tela_floats tela_where_bits(uint32_t bits, float value)
{
    static const int32_t places[16] = {1,   2,   4,    8,    16,   32,   64,    128,
                                       256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    tela_floats_mask each;
    memcpy(&each, places, sizeof each);
    return (tela_floats)((tela_floats_mask)tela_floats_of(value) &
                         ((each & (int32_t)bits) == each));
}

TELA_RULE tela_floats tela_floats_load(const float *from)
{
    tela_floats values;
    memcpy(&values, from, sizeof values);
    return values;
}

TELA_RULE void tela_floats_store(float *to, tela_floats values)
{
    memcpy(to, &values, sizeof values);
}

TELA_RULE tela_floats tela_if_less(tela_floats a, tela_floats b, tela_floats then,
                                   tela_floats other)
{
    const tela_floats_mask less = a < b;
    return (tela_floats)(((tela_floats_mask)then & less) | ((tela_floats_mask)other & ~less));
}

TELA_RULE tela_floats tela_floats_min(tela_floats a, tela_floats b)
{
#ifdef TELA_WIDE
    return TELA_WIDE(min_ps)(a, b);
#else
    return tela_if_less(a, b, a, b);
#endif
}

TELA_RULE tela_floats tela_floats_max(tela_floats a, tela_floats b)
{
#ifdef TELA_WIDE
    return TELA_WIDE(max_ps)(a, b);
#else
    return tela_if_less(b, a, a, b);
#endif
}

TELA_RULE tela_floats tela_floats_root(tela_floats values)
{
#ifdef TELA_WIDE
    return TELA_WIDE(sqrt_ps)(values);
#else
    for (int lane = 0; lane < TELA_FLOATS; lane++) values[lane] = sqrtf(values[lane]);
    return values;
#endif
}

TELA_RULE tela_floats tela_zero_below(tela_floats values, float least)
{
    return (tela_floats)((tela_floats_mask)values & (values >= least));
}

/* A bit for each that is above zero. */
TELA_RULE uint32_t tela_positive_bits(tela_floats values)
{
#if defined __AVX512F__
    return _mm512_cmp_ps_mask(values, tela_floats_of(0), _CMP_GT_OQ);
#elif defined __AVX__
    return (uint32_t)_mm256_movemask_ps((tela_floats)(values > 0));
#elif defined __SSE2__
    return (uint32_t)_mm_movemask_ps((tela_floats)(values > 0));
#else
    const tela_floats_mask bits = (values > 0) & (tela_floats_mask){1, 2, 4, 8};
    return (uint32_t)(bits[0] | bits[1] | bits[2] | bits[3]);
#endif
}

#endif

TELA_RULE tela_floats tela_at_most(tela_floats values, float most)
{
#ifdef __CUDACC__
    return fminf(values, most); /* one instruction, and the same unless `most` is 0 or NaN */
#else
    return tela_floats_min(values, tela_floats_of(most));
#endif
}

TELA_RULE tela_floats tela_at_least(tela_floats values, float least)
{
    return tela_floats_max(values, tela_floats_of(least));
}

#endif
