/* Floats in 16 bits, with the same result on every processor and GPU. */
#ifndef TELA_CORE_HALF_H
#define TELA_CORE_HALF_H

#include "core/maths.h"

/* For a finite one. */
TELA_RULE float tela_half_value(uint16_t half)
{
#ifdef __CUDA_ARCH__
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(half));
    return value;
#else
    return tela_bits_float((uint32_t)(half & 0x8000) << 16 | (uint32_t)(half & 0x7fff) << 13) *
           0x1p112F;
#endif
}

/* Rounds a finite float towards zero, so it never overflows. */
TELA_RULE uint16_t tela_half_below(float value)
{
#ifdef __CUDA_ARCH__
    uint16_t half;
    asm("cvt.rz.f16.f32 %0, %1;" : "=h"(half) : "f"(value));
    return half;
#else
    const float size = tela_minf(fabsf(value), 65504);
    const uint32_t rest =
        size < 0x1p-14F ? (uint32_t)(size * 0x1p24F) : (tela_float_bits(size) >> 13) - (112 << 10);
    return (uint16_t)((tela_float_bits(value) >> 16 & 0x8000) | rest);
#endif
}

#endif
