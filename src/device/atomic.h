/* Updates to memory that other threads update too. All are on integers, so their order does not
 * change the result.
 *
 * A locked instruction costs a CPU as much as the rest of a cell's step, so its loops are arranged
 * to give each thread a part of the world to itself (space/blocks.h). They pass TELA_ALONE and get
 * plain instructions. A GPU thread is never alone, whatever is passed. */
#ifndef TELA_DEVICE_ATOMIC_H
#define TELA_DEVICE_ATOMIC_H

#include "core/exact_sum.h"

typedef enum { TELA_SHARED, TELA_ALONE } tela_access;

/* The linter cannot see that the __atomic built-ins write through their pointers. */
/* NOLINTBEGIN(readability-non-const-parameter) */

/* This and the next two return what was there before. */
TELA_RULE int64_t tela_add(int64_t *at, int64_t value, tela_access access)
{
#ifdef __CUDA_ARCH__
    (void)access;
    return (int64_t)atomicAdd((unsigned long long *)at, (unsigned long long)value);
#else
    if (access == TELA_SHARED) return __atomic_fetch_add(at, value, __ATOMIC_RELAXED);
    const int64_t before = *at;
    *at = before + value;
    return before;
#endif
}

TELA_RULE int32_t tela_count(int32_t *at, int32_t value)
{
#ifdef __CUDA_ARCH__
    return atomicAdd(at, value);
#else
    return __atomic_fetch_add(at, value, __ATOMIC_RELAXED);
#endif
}

TELA_RULE int32_t tela_exchange(int32_t *at, int32_t value, tela_access access)
{
#ifdef __CUDA_ARCH__
    (void)access;
    return atomicExch(at, value);
#else
    if (access == TELA_SHARED) return __atomic_exchange_n(at, value, __ATOMIC_RELAXED);
    const int32_t before = *at;
    *at = value;
    return before;
#endif
}

#ifdef __CUDA_ARCH__
#define TELA_UPDATE_BITS(at, bits, access, op, gpu, cpu) ((void)(access), (void)gpu(at, bits))
#else
#define TELA_UPDATE_BITS(at, bits, access, op, gpu, cpu) \
    (void)((access) == TELA_SHARED ? cpu(at, bits, __ATOMIC_RELAXED) : (*(at)op(bits)))
#endif

TELA_RULE void tela_set(uint32_t *at, uint32_t bits, tela_access access)
{
    TELA_UPDATE_BITS(at, bits, access, |=, atomicOr, __atomic_fetch_or);
}

TELA_RULE void tela_clear(uint32_t *at, uint32_t bits, tela_access access)
{
    TELA_UPDATE_BITS(at, ~bits, access, &=, atomicAnd, __atomic_fetch_and);
}

TELA_RULE void tela_flip(uint32_t *at, uint32_t bits, tela_access access)
{
    TELA_UPDATE_BITS(at, bits, access, ^=, atomicXor, __atomic_fetch_xor);
}

/* Reads a word in which others may be changing other bits. */
TELA_RULE uint32_t tela_peek(const uint32_t *at, tela_access access)
{
#ifdef __CUDA_ARCH__
    (void)access;
    return *at;
#else
    return access == TELA_SHARED ? __atomic_load_n(at, __ATOMIC_RELAXED) : *at;
#endif
}

/* Sets bits of two words in a row, the low ones in the first. Many of them may be set already. */
TELA_RULE void tela_set_pair(uint32_t *at, uint64_t bits, tela_access access)
{
#ifndef __CUDA_ARCH__
    if (access == TELA_ALONE) {
        at[0] |= (uint32_t)bits;
        at[1] |= (uint32_t)(bits >> 32);
        return;
    }
#endif
    for (; bits != 0; bits >>= 32, at++)
        if ((uint32_t)bits != 0 && (uint32_t)bits & ~tela_peek(at, access))
            tela_set(at, (uint32_t)bits, access);
}

TELA_RULE void tela_raise(int32_t *at, int32_t value)
{
#ifdef __CUDA_ARCH__
    if (*(volatile int32_t *)at < value) atomicMax(at, value);
#else
    int32_t seen = __atomic_load_n(at, __ATOMIC_RELAXED);
    while (seen < value &&
           !__atomic_compare_exchange_n(at, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
#endif
}

/* Reads what others may be raising with the next. It may be out of date. */
TELA_RULE uint64_t tela_glimpse(const uint64_t *at)
{
#ifdef __CUDA_ARCH__
    return *at;
#else
    return __atomic_load_n(at, __ATOMIC_RELAXED);
#endif
}

/* Leaves the greater of the two there, and returns the other. */
TELA_RULE uint64_t tela_keep_greater(uint64_t *at, uint64_t value)
{
#ifdef __CUDA_ARCH__
    const uint64_t seen = atomicMax((unsigned long long *)at, (unsigned long long)value);
#else
    uint64_t seen = __atomic_load_n(at, __ATOMIC_RELAXED);
    while (seen < value &&
           !__atomic_compare_exchange_n(at, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
#endif
    return seen < value ? seen : value;
}

/* NOLINTEND(readability-non-const-parameter) */

/* Stops at the largest value, where wrapping round would not. A CPU thread must be alone. */
TELA_RULE void tela_add_saturating(uint32_t *at, uint32_t value)
{
#ifdef __CUDA_ARCH__
    /* Whoever wraps it round mends it, so the last to touch it leaves it full. */
    if (atomicAdd(at, value) > ~value) atomicOr(at, ~0U);
#else
    *at = *at > ~value ? ~0U : *at + value;
#endif
}

/* counts[which]++ in a thread's partial sums. An index would drive them out of a GPU's registers.
 */
TELA_RULE void tela_count_one(int64_t *counts, int size, int which)
{
#ifdef __CUDA_ARCH__
    TELA_UNROLL
    for (int i = 0; i < size; i++) counts[i] += i == which;
#else
    (void)size;
    counts[which]++;
#endif
}

/* Adds a thread's partial sum to a total. On a GPU every thread of the block must call it, and one
 * speaks for all: updates to one address queue up. */
TELA_RULE void tela_contribute(int64_t *total, int64_t value)
{
#ifdef __CUDA_ARCH__
    __shared__ unsigned long long sum;
    if (threadIdx.x == 0) sum = 0;
    if (!__syncthreads_or(value != 0)) return;
    unsigned long long part = (unsigned long long)value;
    for (int gap = 16; gap > 0; gap /= 2) part += __shfl_down_sync(~0U, part, gap);
    if (threadIdx.x % 32 == 0) atomicAdd(&sum, part);
    __syncthreads();
    if (threadIdx.x == 0) atomicAdd((unsigned long long *)total, sum);
#else
    if (value != 0) tela_add(total, value, TELA_SHARED);
#endif
}

TELA_RULE void tela_contribute_fixed(tela_fixed_sum *total, tela_fixed_sum part)
{
    tela_contribute(&total->whole, part.whole);
    tela_contribute(&total->fraction, part.fraction);
}

/* The same for a maximum of numbers that are not negative. */
TELA_RULE void tela_contribute_max(int32_t *most, int32_t value)
{
#ifdef __CUDA_ARCH__
    for (int gap = 16; gap > 0; gap /= 2) value = max(value, __shfl_down_sync(~0U, value, gap));
    if (threadIdx.x % 32 != 0) return;
#endif
    if (value > 0) tela_raise(most, value);
}

#endif
