/* Nodes come in packs of eight along a row. A CPU thread takes a whole pack, as one vector, and a
 * GPU thread takes one lane of it. The rules are written for `flow_real`, which is either. */
#ifndef TELA_FLOW_REAL_H
#define TELA_FLOW_REAL_H

#if defined __AVX2__ && !defined __CUDACC__
#include <immintrin.h>
#endif

#include "core/half.h"
#include "core/lanes.h"

enum { FLOW_PACK = TELA_LANES };

#ifdef __CUDACC__
enum { FLOW_WIDTH = 1 };
typedef float flow_real;
typedef bool flow_truth;
typedef uint32_t flow_bits;
#define FLOW_LANE(real, n) (real)
#else
enum { FLOW_WIDTH = FLOW_PACK };
typedef tela_lanes flow_real;
typedef tela_lane_mask flow_truth;
typedef uint32_t flow_bits __attribute__((vector_size(sizeof(flow_real))));
#define FLOW_LANE(real, n) ((real)[n])
#endif

/* The pack and the first lane of a loop's item. */
typedef struct {
    int64_t pack;
    int lane;
} flow_item;

TELA_RULE flow_item flow_item_of(int64_t index)
{
    const flow_item item = {(int64_t)((uint64_t)index / (FLOW_PACK / FLOW_WIDTH)),
                            (int)((uint64_t)index % (FLOW_PACK / FLOW_WIDTH))};
    return item;
}

TELA_RULE flow_bits flow_bits_of(flow_real real)
{
    flow_bits bits;
    memcpy(&bits, &real, sizeof bits);
    return bits;
}

TELA_RULE flow_real flow_real_of(flow_bits bits)
{
    flow_real real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

TELA_RULE flow_real flow_size(flow_real real)
{
    return flow_real_of(flow_bits_of(real) & 0x7fffffffU);
}

#ifdef __CUDACC__

TELA_RULE flow_real flow_all(float value)
{
    return value;
}

TELA_RULE flow_real flow_choose(flow_truth first, flow_real one, flow_real other)
{
    return first ? one : other;
}

TELA_RULE flow_truth flow_is_negative(flow_real real)
{
    return real < 0;
}

TELA_RULE flow_real flow_larger(flow_real one, flow_real other)
{
    return fmaxf(one, other);
}

/* Whether each lane has its bit set. */
TELA_RULE flow_truth flow_lanes_in(uint32_t bits, int lane)
{
    return bits >> lane & 1;
}

#else

TELA_RULE flow_real flow_all(float value)
{
    return tela_lanes_of(value);
}

TELA_RULE flow_real flow_choose(flow_truth first, flow_real one, flow_real other)
{
#ifdef __AVX2__
    return _mm256_blendv_ps(other, one, (flow_real)first);
#else
    return (flow_real)(((flow_truth)one & first) | ((flow_truth)other & ~first));
#endif
}

/* Only for flow_choose, whose instruction looks at no more than the sign. */
TELA_RULE flow_truth flow_is_negative(flow_real real)
{
#ifdef __AVX2__
    return (flow_truth)real;
#else
    return (flow_truth)real >> 31;
#endif
}

TELA_RULE flow_real flow_larger(flow_real one, flow_real other)
{
    return tela_lanes_max(one, other);
}

TELA_RULE flow_truth flow_lanes_in(uint32_t bits, int lane)
{
    const flow_truth each = {1, 2, 4, 8, 16, 32, 64, 128};
    return (each & (int32_t)(bits >> lane)) == each;
}

#endif

TELA_RULE flow_real flow_load_floats(const float *from)
{
#ifdef __CUDACC__
    return *from;
#else
    return tela_lanes_load(from);
#endif
}

TELA_RULE void flow_store_floats(float *to, flow_real real)
{
#ifdef __CUDACC__
    *to = real;
#else
    typedef float floats __attribute__((vector_size(sizeof real), aligned(4)));
    *(floats *)to = real; /* unlike memcpy, this cannot be taken to change a pointer */
#endif
}

TELA_RULE flow_real flow_load_bytes(const int8_t *from)
{
#if defined __AVX2__ && !defined __CUDACC__
    return _mm256_cvtepi32_ps(_mm256_cvtepi8_epi32(_mm_loadl_epi64((const void *)from)));
#else
    flow_real real;
    for (int n = 0; n < FLOW_WIDTH; n++) FLOW_LANE(real, n) = from[n];
    return real;
#endif
}

TELA_RULE flow_real flow_load_halves(const uint16_t *from)
{
#if defined __F16C__ && !defined __CUDACC__
    return _mm256_cvtph_ps(_mm_loadu_si128((const void *)from));
#else
    flow_real real;
    for (int n = 0; n < FLOW_WIDTH; n++) FLOW_LANE(real, n) = tela_half_value(from[n]);
    return real;
#endif
}

TELA_RULE void flow_store_halves(uint16_t *to, flow_real real)
{
#if defined __F16C__ && !defined __CUDACC__
    _mm_storeu_si128((void *)to, _mm256_cvtps_ph(real, _MM_FROUND_TO_ZERO));
#else
    for (int n = 0; n < FLOW_WIDTH; n++) to[n] = tela_half_below(FLOW_LANE(real, n));
#endif
}

#endif
