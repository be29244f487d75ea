/* A loop of nothing but products and sums. They are not fused, since Tela's never are. */
#ifndef TELA_BENCH_ARITHMETIC_H
#define TELA_BENCH_ARITHMETIC_H

#include "core/quads.h"
#include "device/kernels.h"

enum { BENCH_CHAINS = 12, BENCH_ROUNDS = 4096 };

typedef struct {
    float factor, term;
    float *never; /* is written only if the sums go wrong, which the compiler cannot know */
} bench_chains;

TELA_RULE void bench_run_chains(const bench_chains *job, int64_t item)
{
    const float factor = job->factor, term = job->term;
    tela_floats chains[BENCH_CHAINS], total = tela_floats_of(0);
    TELA_EACH_OF(n, BENCH_CHAINS) chains[n] = tela_floats_of((float)(item + n));
    for (int round = 0; round < BENCH_ROUNDS; round++)
        TELA_EACH_OF(n, BENCH_CHAINS) chains[n] = factor * chains[n] + term;
    TELA_EACH_OF(n, BENCH_CHAINS) total += chains[n];
    if (tela_positive_bits(total) == 0) tela_floats_store(job->never, total);
}

typedef struct {
    int operations; /* for each item */
    TELA_KERNEL(run, bench_chains);
} bench_kernels;

TELA_DECLARE_KERNELS(bench_kernels, bench_kernels);

#define BENCH_LOOPS(name)                                     \
    TELA_LOOP(run_chains, bench_chains, 64, bench_run_chains) \
    const bench_kernels name = {2 * BENCH_CHAINS * BENCH_ROUNDS * TELA_FLOATS, run_chains};

#endif
