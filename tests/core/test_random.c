#include "check.h"
#include "core/poisson.h"
#include "core/random_batch.h"

/* The known answers for Philox4x32-10 that its authors publish with Random123. */
static void philox_gives_its_known_answers(void **unused)
{
    (void)unused;
    static const struct {
        uint32_t counter[4], key[2], answer[4];
    } cases[] = {
        {{0, 0, 0, 0}, {0, 0}, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
        {{~0U, ~0U, ~0U, ~0U}, {~0U, ~0U}, {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
        {{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344},
         {0xa4093822, 0x299f31d0},
         {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}},
    };
    for (int i = 0; i < TELA_COUNT(cases); i++) {
        const uint32_t *counter = cases[i].counter, *key = cases[i].key;
        const tela_rng rng = {(uint64_t)key[1] << 32 | key[0], counter[2]};
        const tela_draw draw =
            tela_random(rng, (uint64_t)counter[1] << 32 | counter[0], counter[3]);
        assert_memory_equal(draw.word, cases[i].answer, sizeof draw.word);
    }
}

static void a_batch_is_the_same_as_single_draws(void **unused)
{
    (void)unused;
    const tela_rng rng = {0x123456789abcdef, 77};
    static tela_batch batch;
    for (uint32_t i = 0; i < TELA_BATCH; i++) {
        batch.id_low[i] = i * 0x9E3779B9U;
        batch.id_high[i] = ~i;
    }
    tela_random_batch(rng, 5, &batch, TELA_BATCH - 3);
    for (int i = 0; i < TELA_BATCH - 3; i++) {
        const tela_draw draw =
            tela_random(rng, (uint64_t)batch.id_high[i] << 32 | batch.id_low[i], 5);
        for (int w = 0; w < 4; w++) assert_int_equal(batch.word[w][i], draw.word[w]);
    }
}

static void skipping_ahead_gives_each_trial_its_chance(void **unused)
{
    (void)unused;
    enum { TRIALS = 16, RUNS = 40000 };
    static const double chances[] = {0, 0.001, 0.3, 0.99, 1, 2};
    for (int c = 0; c < TELA_COUNT(chances); c++) {
        int successes[TRIALS] = {0};
        for (uint64_t id = 0; id < RUNS; id++)
            for (tela_trials t = tela_trials_begin(chances[c], TRIALS);
                 tela_trials_next(&t, (tela_rng){3, 0}, id, 0);)
                successes[t.at]++;
        const double p = fmin(chances[c], 1);
        for (int at = 0; at < TRIALS; at++)
            assert_near(successes[at], RUNS * p, 5 * sqrt(RUNS * p * (1 - p)));
    }
}

static void a_rate_becomes_its_probability(void **unused)
{
    (void)unused;
    const double edge = (1 - exp(-0.5)) * 4294967296.0;
    assert_true(tela_happens(0.5F, (uint32_t)edge - 1));
    assert_false(tela_happens(0.5F, (uint32_t)edge + 2));
    assert_false(tela_happens(0, 0));
    assert_true(tela_happens(1e30F, UINT32_MAX));
}

static void poisson_numbers_have_their_distribution(void **unused)
{
    (void)unused;
    enum { DRAWS = 100000, BINS = 40 };
    static const double means[] = {0.5, 9.9, 10, 45, 480, 1e6};
    for (int m = 0; m < TELA_COUNT(means); m++) {
        const double mean = means[m];
        const int width = (int)ceil(sqrt(mean) / 4),
                  first = (int)fmax(0, mean - BINS * width / 2.0);
        int counts[BINS] = {0};
        for (uint64_t id = 0; id < DRAWS; id++) {
            const int64_t k = tela_poisson(mean, (tela_rng){5, 0}, id, 0);
            if (k >= first && k < first + BINS * width) counts[(k - first) / width]++;
        }
        for (int bin = 0; bin < BINS; bin++) {
            double expected = 0;
            for (int k = first + bin * width; k < first + (bin + 1) * width; k++)
                expected += DRAWS * exp(k * log(mean) - mean - lgamma(k + 1));
            assert_near(counts[bin], expected, 4.5 * sqrt(expected) + 1);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(philox_gives_its_known_answers),
        cmocka_unit_test(a_batch_is_the_same_as_single_draws),
        cmocka_unit_test(skipping_ahead_gives_each_trial_its_chance),
        cmocka_unit_test(a_rate_becomes_its_probability),
        cmocka_unit_test(poisson_numbers_have_their_distribution),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
