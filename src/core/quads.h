/* Four floats that belong together, such as a centre and a radius. One load brings a neighbour's,
 * and a rule works on those of TELA_FLOATS items at once, turned into four tela_floats. */
#ifndef TELA_CORE_QUADS_H
#define TELA_CORE_QUADS_H

#include "core/floats.h"

typedef struct __attribute__((aligned(16))) {
    float at[4];
} tela_quad;

typedef struct {
    tela_floats at[4];
} tela_quads;

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define TELA_EACH_OF(n, count) \
    TELA_UNROLL                \
    for (int n = 0; n < (count); n++)
/* NOLINTEND(bugprone-macro-parentheses) */

#ifdef TELA_WIDE

/* Swaps rows and columns in each 4 x 4 square. */
TELA_RULE tela_quads tela_quads_turned(tela_quads rows)
{
    const tela_floats a = TELA_WIDE(unpacklo_ps)(rows.at[0], rows.at[1]),
                      b = TELA_WIDE(unpacklo_ps)(rows.at[2], rows.at[3]),
                      c = TELA_WIDE(unpackhi_ps)(rows.at[0], rows.at[1]),
                      d = TELA_WIDE(unpackhi_ps)(rows.at[2], rows.at[3]);
    const tela_quads columns = {
        {TELA_WIDE(shuffle_ps)(a, b, 0x44), TELA_WIDE(shuffle_ps)(a, b, 0xee),
         TELA_WIDE(shuffle_ps)(c, d, 0x44), TELA_WIDE(shuffle_ps)(c, d, 0xee)}};
    return columns;
}

/* Every fourth of those that `which` names. */
TELA_RULE tela_floats tela_quads_row(const tela_quad *quads, const int32_t *which)
{
    const __m128 first = _mm_load_ps(quads[which[0]].at);
#if defined __AVX512F__
    __m512 row = _mm512_castps128_ps512(first);
    row = _mm512_insertf32x4(row, _mm_load_ps(quads[which[4]].at), 1);
    row = _mm512_insertf32x4(row, _mm_load_ps(quads[which[8]].at), 2);
    return _mm512_insertf32x4(row, _mm_load_ps(quads[which[12]].at), 3);
#elif defined __AVX__
    return _mm256_insertf128_ps(_mm256_castps128_ps256(first), _mm_load_ps(quads[which[4]].at), 1);
#else
    return first;
#endif
}

TELA_RULE tela_quads tela_quads_gather(const tela_quad *quads, const int32_t *which)
{
    tela_quads rows;
    TELA_EACH_OF(n, 4) rows.at[n] = tela_quads_row(quads, which + n);
    return tela_quads_turned(rows);
}

TELA_RULE void tela_quads_store(tela_quad *to, tela_quads values)
{
    const tela_quads rows = tela_quads_turned(values);
    TELA_EACH_OF(n, 4) {
#if defined __AVX512F__
        _mm_store_ps(to[n].at, _mm512_castps512_ps128(rows.at[n]));
        _mm_store_ps(to[n + 4].at, _mm512_extractf32x4_ps(rows.at[n], 1));
        _mm_store_ps(to[n + 8].at, _mm512_extractf32x4_ps(rows.at[n], 2));
        _mm_store_ps(to[n + 12].at, _mm512_extractf32x4_ps(rows.at[n], 3));
#elif defined __AVX__
        _mm_store_ps(to[n].at, _mm256_castps256_ps128(rows.at[n]));
        _mm_store_ps(to[n + 4].at, _mm256_extractf128_ps(rows.at[n], 1));
#else
        _mm_store_ps(to[n].at, rows.at[n]);
#endif
    }
}

#else

TELA_RULE tela_quads tela_quads_gather(const tela_quad *quads, const int32_t *which)
{
    float columns[4][TELA_FLOATS];
    TELA_EACH_OF(lane, TELA_FLOATS) {
        const tela_quad quad = quads[which[lane]];
        TELA_EACH_OF(n, 4) columns[n][lane] = quad.at[n];
    }
    tela_quads values;
    TELA_EACH_OF(n, 4) values.at[n] = tela_floats_load(columns[n]);
    return values;
}

TELA_RULE void tela_quads_store(tela_quad *to, tela_quads values)
{
    TELA_EACH_OF(lane, TELA_FLOATS) {
        tela_quad quad;
        TELA_EACH_OF(n, 4) quad.at[n] = TELA_FLOAT_AT(values.at[n], lane);
        to[lane] = quad;
    }
}

#endif

TELA_RULE tela_quads tela_quads_load(const tela_quad *from)
{
    const int32_t in_order[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return tela_quads_gather(from, in_order);
}

#ifndef __CUDACC__
typedef float tela_quad_vector __attribute__((vector_size(sizeof(tela_quad))));
#endif

/* `share` of the way from a to b. */
TELA_RULE tela_quad tela_quad_between(tela_quad a, tela_quad b, float share)
{
#ifdef __CUDACC__
    TELA_EACH_OF(n, 4) a.at[n] += share * (b.at[n] - a.at[n]);
#else
    tela_quad_vector from, to;
    memcpy(&from, &a, sizeof a), memcpy(&to, &b, sizeof b);
    from += share * (to - from);
    memcpy(&a, &from, sizeof a);
#endif
    return a;
}

/* One quad in every place. */
TELA_RULE tela_quads tela_quads_of(tela_quad quad)
{
    tela_quads values;
    TELA_EACH_OF(n, 4) values.at[n] = tela_floats_of(quad.at[n]);
    return values;
}

/* The first place's. */
TELA_RULE tela_quad tela_quads_first(tela_quads values)
{
    tela_quad quad;
    TELA_EACH_OF(n, 4) quad.at[n] = tela_floats_first(values.at[n]);
    return quad;
}

#endif
