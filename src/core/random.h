/* Random numbers as a pure function of (seed, step, id, purpose), so that no order of work, thread
 * or device can change them. The function is Philox4x32-10 (Salmon et al., SC 2011). */
#ifndef TELA_CORE_RANDOM_H
#define TELA_CORE_RANDOM_H

#include "core/maths.h"

typedef struct {
    uint64_t seed;
    uint32_t step;
} tela_rng;

/* Four independent words. */
typedef struct {
    uint32_t word[4];
} tela_draw;

enum { TELA_PHILOX_ROUNDS = 10 };
#define TELA_PHILOX_M0 0xD2511F53u
#define TELA_PHILOX_M1 0xCD9E8D57u
#define TELA_PHILOX_W0 0x9E3779B9u
#define TELA_PHILOX_W1 0xBB67AE85u

/* `purpose` tells apart the uses of chance by one thing in one step. */
TELA_RULE tela_draw tela_random(tela_rng rng, uint64_t id, uint32_t purpose)
{
    uint32_t a = (uint32_t)id, b = (uint32_t)(id >> 32), c = rng.step, d = purpose;
    uint32_t key0 = (uint32_t)rng.seed, key1 = (uint32_t)(rng.seed >> 32);
    TELA_UNROLL
    for (int round = 0; round < TELA_PHILOX_ROUNDS; round++) {
        const uint64_t first = (uint64_t)TELA_PHILOX_M0 * a;
        const uint64_t second = (uint64_t)TELA_PHILOX_M1 * c;
        a = (uint32_t)(second >> 32) ^ b ^ key0;
        b = (uint32_t)second;
        c = (uint32_t)(first >> 32) ^ d ^ key1;
        d = (uint32_t)first;
        key0 += TELA_PHILOX_W0;
        key1 += TELA_PHILOX_W1;
    }
    const tela_draw draw = {{a, b, c, d}};
    return draw;
}

/* The purpose of draw `n` of up to 2^24 that serve one purpose below 256. */
TELA_RULE uint32_t tela_nth(uint32_t purpose, int n)
{
    return purpose | (uint32_t)n << 8;
}

/* Uniform in [0, 1), with 24 bits. */
TELA_RULE float tela_unit(uint32_t word)
{
    return (float)(int32_t)(word >> 8) * (1.0F / 16777216);
}

/* Uniform in [0, 1), with 53 bits from the first two words. */
TELA_RULE double tela_fine_unit(tela_draw draw)
{
    const int64_t bits = (int64_t)draw.word[0] << 21 | draw.word[1] >> 11;
    return (double)bits * (1.0 / 9007199254740992.0);
}

/* Whether a thing with this probability happens. */
TELA_RULE bool tela_chance(double probability, uint32_t word)
{
    return (double)word * (1.0 / 4294967296.0) < probability;
}

/* Whether a thing that is expected `mean` times in a step happens in it. */
TELA_RULE bool tela_happens(float mean, uint32_t word)
{
    /* The first two tests are quicker, and seldom pass. */
    return mean > 0 && tela_chance(mean, word) && tela_chance(1 - tela_exp(-(double)mean), word);
}

/* A count that a sum of independent chances with this mean all but never passes. */
TELA_RULE double tela_ample(double mean)
{
    return mean + 10 * sqrt(mean) + 100;
}

/* Visits those of `count` trials that succeed, at the cost of one draw for each success:
 *
 *     for (tela_trials t = tela_trials_begin(p, n); tela_trials_next(&t, rng, id, purpose);)
 *         ... trial t.at succeeded, and words 2 and 3 of t.draw are unused ... */
typedef struct {
    double chance;
    double per_log; /* 1 / log(1 - chance), or 0 until it is needed */
    int at, count, draws;
    tela_draw draw;
} tela_trials;

TELA_RULE tela_trials tela_trials_begin(double chance, int count)
{
    const tela_trials trials = {chance, 0, -1, chance > 1e-15 ? count : 0, 0, {{0, 0, 0, 0}}};
    return trials;
}

TELA_RULE bool tela_trials_next(tela_trials *trials, tela_rng rng, uint64_t id, uint32_t purpose)
{
    const int left = trials->count - trials->at - 1;
    if (left <= 0) return false;
    trials->draw = tela_random(rng, id, tela_nth(purpose, trials->draws++));
    const double uniform = tela_fine_unit(trials->draw);
    if (uniform >= trials->chance * left)
        return false; /* the usual end, which needs no logarithm */
    if (trials->per_log == 0 && trials->chance < 1)
        trials->per_log = 1 / tela_log(1 - trials->chance);
    const double failures = tela_log(1 - uniform) * trials->per_log;
    if (failures >= left) return false;
    trials->at += 1 + (int)failures;
    return true;
}

#endif
