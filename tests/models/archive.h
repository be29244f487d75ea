/* For tests of saving and loading, for any model: its records, held in memory. */
#ifndef TELA_TESTS_ARCHIVE_H
#define TELA_TESTS_ARCHIVE_H

#include "models/worlds.h"

enum { MOST_TABLES = 8 };

typedef struct {
    const tela_table *tables;
    char *records[MOST_TABLES];
    int64_t counts[MOST_TABLES];
} archive;

static inline void *record_of(const archive *saved, int table, int64_t index)
{
    require(index < saved->counts[table], "too few %s", saved->tables[table].name);
    return saved->records[table] + (size_t)index * saved->tables[table].record_bytes;
}

static inline tela_status keep(void *context, int table, const void *records, int64_t count,
                               tela_error *error)
{
    (void)error;
    archive *saved = context;
    const size_t bytes = saved->tables[table].record_bytes,
                 before = (size_t)saved->counts[table] * bytes;
    char *grown = realloc(saved->records[table], before + (size_t)count * bytes + 1);
    require(grown, "out of memory");
    memcpy(grown + before, records, (size_t)count * bytes);
    saved->records[table] = grown;
    saved->counts[table] += count;
    return TELA_OK;
}

/* In another order than they were saved, and in two pieces. */
static inline tela_status pour(void *context, tela_sink sink, tela_error *error)
{
    const archive *saved = context;
    for (int table = MOST_TABLES - 1; table >= 0; table--) {
        const int64_t count = saved->counts[table], third = count / 3;
        if (count == 0) continue;
        TELA_TRY(
            sink.put(sink.context, table, record_of(saved, table, third), count - third, error));
        TELA_TRY(sink.put(sink.context, table, record_of(saved, table, 0), third, error));
    }
    return TELA_OK;
}

static inline archive save(tela_sim *sim)
{
    archive saved = {sim->setup.model->tables};
    assert_ok(tela_sim_save(sim, (tela_sink){keep, &saved}, &error));
    return saved;
}

static inline void discard(archive *saved)
{
    for (int table = 0; table < MOST_TABLES; table++) free(saved->records[table]);
}

static inline void repeat_first(archive *saved, int table)
{
    char copy[1024];
    assert_in_range(saved->tables[table].record_bytes, 1, sizeof copy);
    memcpy(copy, record_of(saved, table, 0), saved->tables[table].record_bytes);
    assert_ok(keep(saved, table, copy, 1, &error));
}

/* Flips some bits of one word of one record. */
static inline void damage_at_random(archive *saved, int table, int trial)
{
    const tela_draw draw = tela_random((tela_rng){7, 0}, (uint64_t)trial, 0);
    uint32_t *words = record_of(saved, table, draw.word[0] % saved->counts[table]);
    words[draw.word[1] % (saved->tables[table].record_bytes / 4)] ^=
        draw.word[2] >> draw.word[3] % 32;
}

/* Ready to be loaded. */
static inline tela_sim *prepare_from(const char *yaml, tela_options options)
{
    tela_scenario *scenario = NULL;
    tela_sim *sim = NULL;
    assert_ok(tela_scenario_parse(yaml, "random.yaml", &scenario, &error));
    assert_ok(tela_sim_prepare(scenario, &options, &sim, &error));
    tela_scenario_destroy(scenario);
    return sim;
}

static inline tela_sim *resume_as(tela_sim *from, const char *yaml, tela_options options)
{
    archive saved = save(from);
    tela_sim *sim = prepare_from(yaml, options);
    assert_ok(tela_sim_load(sim, from->done, NULL, (tela_source){pour, &saved}, &error));
    discard(&saved);
    return sim;
}

/* Takes both to the end. Each step must get a row. */
static inline void assert_same_ending(tela_sim *unbroken, tela_sim *resumed)
{
    const int64_t steps = tela_sim_steps_left(unbroken);
    assert_ok(tela_sim_step(unbroken, steps, &error));
    assert_ok(tela_sim_step(resumed, steps, &error));
    assert_same_fields(unbroken, resumed);
    assert_same_extent(unbroken, resumed);
    const tela_series_view all = tela_sim_series(unbroken), rest = tela_sim_series(resumed);
    assert_int_equal(rest.rows, steps);
    assert_memory_equal(all.values + (all.rows - rest.rows) * all.columns, rest.values,
                        (size_t)(rest.rows * rest.columns) * sizeof(double));
}

/* A changed word in one of the first `tables` is refused, or gives a state that can be stepped. */
static inline void assert_damage_never_crashes(const char *yaml, int64_t steps, int tables)
{
    const int trials = 300;
    tela_sim *good = create_from(yaml, one_thread);
    assert_ok(tela_sim_step(good, steps, &error));
    int refused = 0;
    for (int trial = 0; trial < trials; trial++) {
        archive saved = save(good);
        damage_at_random(&saved, trial % tables, trial);
        tela_sim *sim = prepare_from(yaml, one_thread);
        const tela_status status =
            tela_sim_load(sim, steps, NULL, (tela_source){pour, &saved}, NULL);
        if (status == TELA_OK)
            assert_ok(tela_sim_step(sim, 2, &error));
        else
            assert_int_equal(status, TELA_BAD_INPUT);
        refused += status != TELA_OK;
        tela_sim_destroy(sim);
        discard(&saved);
    }
    assert_in_range(refused, 1, trials - 1);
    tela_sim_destroy(good);
}

/* Padding would be neither set nor stored. */
static inline void assert_members_fill_their_records(const tela_table *tables)
{
    for (const tela_table *table = tables; table->name; table++) {
        size_t bytes = 0;
        for (const tela_member *member = table->members; member->name; member++) {
            assert_int_equal(member->offset, bytes);
            bytes += member->bytes;
        }
        assert_int_equal(bytes, table->record_bytes);
    }
}

#endif
