/* For tests of whole simulations of any model, over seeded random worlds. */
#ifndef TELA_TESTS_WORLDS_H
#define TELA_TESTS_WORLDS_H

#include "core/random.h"
#include "devices.h"
#include "run/sim.h"

static inline tela_sim *create_from(const char *yaml, tela_options options)
{
    tela_scenario *scenario = NULL;
    tela_sim *sim = NULL;
    assert_ok(tela_scenario_parse(yaml, "random.yaml", &scenario, &error));
    assert_ok(tela_sim_create(scenario, &options, &sim, &error));
    tela_scenario_destroy(scenario);
    return sim;
}

static inline double pick(int world, uint32_t what, double low, double high)
{
    return low + (high - low) *
                     tela_unit(tela_random((tela_rng){2024, 0}, (uint64_t)world, what).word[0]);
}

static const tela_options one_thread = {.device = TELA_DEVICE_CPU, .threads = 1};

static inline float *read_all(tela_sim *sim, const char *field, int64_t stride, size_t *count)
{
    const tela_box box = tela_sim_lattice(sim);
    *count = 1;
    for (int axis = 0; axis < 3; axis++) *count *= (size_t)((box.to[axis] + stride - 1) / stride);
    float *values = malloc(*count * sizeof *values);
    require(values, "out of memory");
    assert_ok(tela_sim_read_field(sim, field, box, stride, values, &error));
    return values;
}

static inline double latest(const tela_sim *sim, const char *column)
{
    const tela_series_view series = tela_sim_series(sim);
    int c = 0;
    while (c < series.columns && strcmp(series.names[c], column) != 0) c++;
    require(c < series.columns, "no column %s", column);
    return series.values[(series.rows - 1) * series.columns + c];
}

/* And the same hash. */
static inline void assert_same_fields(tela_sim *a, tela_sim *b)
{
    uint64_t hashes[2];
    assert_ok(tela_sim_hash(a, &hashes[0], &error));
    assert_ok(tela_sim_hash(b, &hashes[1], &error));
    assert_int_equal(hashes[0], hashes[1]);
    for (int field = 0; tela_sim_field_name(a, field); field++) {
        size_t count = 0;
        const int64_t stride = 3 + tela_sim_lattice(a).to[0] / 500;
        float *mine = read_all(a, tela_sim_field_name(a, field), stride, &count);
        float *theirs = read_all(b, tela_sim_field_name(a, field), stride, &count);
        if (a->partition.rank == 0 && b->partition.rank == 0)
            assert_memory_equal(mine, theirs, count * sizeof *mine);
        free(mine);
        free(theirs);
    }
}

static inline void assert_same_series(const tela_sim *a, const tela_sim *b)
{
    const tela_series_view first = tela_sim_series(a), second = tela_sim_series(b);
    assert_int_equal(first.rows, second.rows);
    assert_memory_equal(first.values, second.values,
                        (size_t)(first.rows * first.columns) * sizeof(double));
}

static inline void assert_same_extent(tela_sim *a, tela_sim *b)
{
    tela_box extents[2];
    assert_ok(tela_sim_extent(a, &extents[0], &error));
    assert_ok(tela_sim_extent(b, &extents[1], &error));
    assert_memory_equal(&extents[0], &extents[1], sizeof *extents);
}

/* Either may be shared among ranks. */
static inline void assert_same_state(tela_sim *a, tela_sim *b)
{
    assert_same_fields(a, b);
    assert_same_series(a, b);
    assert_same_extent(a, b);
}

#endif
