/* Eight floats that are added and scaled together: one vector on a CPU, registers on a GPU. */
#ifndef TELA_CORE_LANES_H
#define TELA_CORE_LANES_H

#include "core/rule.h"

enum { TELA_LANES = 8 };

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define TELA_EACH_LANE(lane) \
    TELA_UNROLL              \
    for (int lane = 0; lane < TELA_LANES; lane++)
/* NOLINTEND(bugprone-macro-parentheses) */

#ifdef __CUDACC__

extern "C++" {
struct tela_lanes {
    float at[TELA_LANES];
    __host__ __device__ float &operator[](int lane)
    {
        return at[lane];
    }
    __host__ __device__ float operator[](int lane) const
    {
        return at[lane];
    }
};

TELA_RULE void operator+=(tela_lanes &a, tela_lanes b)
{
    TELA_EACH_LANE(lane) a[lane] += b[lane];
}

#define TELA_LANE_OPERATOR(op)                                   \
    TELA_RULE tela_lanes operator op(tela_lanes a, tela_lanes b) \
    {                                                            \
        TELA_EACH_LANE(lane) a[lane] = a[lane] op b[lane];       \
        return a;                                                \
    }                                                            \
    TELA_RULE tela_lanes operator op(float a, tela_lanes b)      \
    {                                                            \
        TELA_EACH_LANE(lane) b[lane] = a op b[lane];             \
        return b;                                                \
    }
TELA_LANE_OPERATOR(+)
TELA_LANE_OPERATOR(*)
TELA_LANE_OPERATOR(/)
}

#else
typedef float tela_lanes __attribute__((vector_size(TELA_LANES * sizeof(float))));
#endif

TELA_RULE tela_lanes tela_lanes_of(float value)
{
    const tela_lanes lanes = {value, value, value, value, value, value, value, value};
    return lanes;
}

/* For structs that pass from host to GPU, since each aligns tela_lanes in its own way. It is a
 * struct because nvcc drops the alignment of a bare typedef from an array of it. */
typedef struct __attribute__((aligned(16))) {
    float at[TELA_LANES];
} tela_stored_lanes;

/* On a GPU this and the next need memory that is aligned to 16 bytes. */
TELA_RULE tela_lanes tela_lanes_load(const float *from)
{
#ifdef __CUDA_ARCH__
    const float4 low = ((const float4 *)from)[0], high = ((const float4 *)from)[1];
    const tela_lanes lanes = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
#else
    tela_lanes lanes;
    memcpy(&lanes, from, sizeof lanes);
#endif
    return lanes;
}

TELA_RULE void tela_lanes_store(float *to, tela_lanes lanes)
{
#ifdef __CUDA_ARCH__
    ((float4 *)to)[0] = make_float4(lanes[0], lanes[1], lanes[2], lanes[3]);
    ((float4 *)to)[1] = make_float4(lanes[4], lanes[5], lanes[6], lanes[7]);
#else
    memcpy(to, &lanes, sizeof lanes);
#endif
}

#ifndef __CUDACC__
typedef int32_t tela_lane_mask __attribute__((vector_size(sizeof(tela_lanes))));
#endif

TELA_RULE tela_lanes tela_lanes_max(tela_lanes a, tela_lanes b)
{
#ifdef __CUDACC__
    TELA_EACH_LANE(lane) a[lane] = a[lane] > b[lane] ? a[lane] : b[lane];
    return a;
#elif defined __AVX__ && !defined __clang__
    return __builtin_ia32_maxps256(a, b); /* the same, in one instruction */
#else
    const tela_lane_mask first = a > b;
    return (tela_lanes)(((tela_lane_mask)a & first) | ((tela_lane_mask)b & ~first));
#endif
}

/* 1 for each of the low eight bits that is set, else 0. */
TELA_RULE tela_lanes tela_lanes_from_bits(uint32_t bits)
{
    tela_lanes ones = tela_lanes_of(1);
#ifdef __CUDACC__
    TELA_EACH_LANE(lane) ones[lane] = bits >> lane & 1 ? 1.0F : 0.0F;
    return ones;
#else
    const tela_lane_mask each = {1, 2, 4, 8, 16, 32, 64, 128};
    return (tela_lanes)((tela_lane_mask)ones & ((each & (int32_t)bits) != 0));
#endif
}

/* A bit for each that is no more than `limit`. */
TELA_RULE uint32_t tela_lanes_within(tela_lanes a, float limit)
{
#if defined __AVX__ && !defined __CUDACC__
    return (uint32_t)__builtin_ia32_movmskps256((tela_lanes)(a <= limit));
#else
    uint32_t bits = 0;
    TELA_EACH_LANE(lane) bits |= (uint32_t)(a[lane] <= limit) << lane;
    return bits;
#endif
}

TELA_RULE float tela_lanes_sum(tela_lanes a)
{
    return ((a[0] + a[4]) + (a[2] + a[6])) + ((a[1] + a[5]) + (a[3] + a[7]));
}

#endif
