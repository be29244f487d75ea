/* Saving and loading, over seeded random worlds: a run goes on as if unbroken, and records that no
 * run could have saved are refused. */
#include "models/wound/random_worlds.h"
#include "models/wound/state.h"
#include "run/catalog.h"
#include "run/sim.h"

typedef struct {
    char *records[TABLES];
    int64_t counts[TABLES];
} archive;

static void *record_of(const archive *saved, int table, int64_t index)
{
    require(index < saved->counts[table], "too few %s", wound_tables[table].name);
    return saved->records[table] + (size_t)index * wound_tables[table].record_bytes;
}

static tela_status keep(void *context, int table, const void *records, int64_t count,
                        tela_error *error)
{
    (void)error;
    archive *saved = context;
    const size_t bytes = wound_tables[table].record_bytes,
                 before = (size_t)saved->counts[table] * bytes;
    char *grown = realloc(saved->records[table], before + (size_t)count * bytes + 1);
    require(grown, "out of memory");
    memcpy(grown + before, records, (size_t)count * bytes);
    saved->records[table] = grown;
    saved->counts[table] += count;
    return TELA_OK;
}

/* In another order than they were saved, and in two pieces. */
static tela_status pour(void *context, tela_sink sink, tela_error *error)
{
    const archive *saved = context;
    for (int table = TABLES - 1; table >= 0; table--) {
        const int64_t count = saved->counts[table], third = count / 3;
        if (count == 0) continue;
        TELA_TRY(
            sink.put(sink.context, table, record_of(saved, table, third), count - third, error));
        TELA_TRY(sink.put(sink.context, table, record_of(saved, table, 0), third, error));
    }
    return TELA_OK;
}

static archive save(tela_sim *sim)
{
    archive saved = {0};
    assert_ok(tela_sim_save(sim, (tela_sink){keep, &saved}, &error));
    return saved;
}

static void discard(archive *saved)
{
    for (int table = 0; table < TABLES; table++) free(saved->records[table]);
}

static tela_sim *prepare(int world, const char *more, tela_options options)
{
    tela_scenario *scenario = NULL;
    const tela_model *model = NULL;
    tela_sim *sim = NULL;
    assert_ok(tela_scenario_parse(write_world(world, more).text, "random.yaml", &scenario, &error));
    assert_ok(tela_model_of(scenario, &model, &error));
    assert_ok(tela_sim_prepare(model, scenario, &options, &sim, &error));
    tela_scenario_destroy(scenario);
    return sim;
}

static tela_sim *resume(tela_sim *from, int world, const char *more, tela_options options)
{
    archive saved = save(from);
    tela_sim *sim = prepare(world, more, options);
    assert_ok(tela_sim_load(sim, from->done, NULL, (tela_source){pour, &saved}, &error));
    discard(&saved);
    return sim;
}

/* ---- Good records ---- */

static void a_loaded_run_goes_on_as_if_unbroken(void **state)
{
    const tela_options options = *(const tela_options *)*state;
    tela_device_close(open_or_skip(&options));
    for (int world = 0; world < WORLDS; world++) {
        /* Some start without the event that they will meet, and some change how cells are kept. */
        const int steps = world == 0 ? 0 : world == 1 ? 15 : (int)pick(world, 20, 1, STEPS);
        const char *before = steps <= 18 ? (world % 2 ? ALL_LISTED : "") : FINER_GRID;
        tela_sim *unbroken = create_world(world, FINER_GRID, one_thread),
                 *first = create_world(world, before, options);
        assert_ok(tela_sim_step(unbroken, steps, &error));
        assert_ok(tela_sim_step(first, steps, &error));
        tela_sim *second =
            resume(first, world, world % 4 < 2 ? FINER_GRID : FINER_GRID ALL_LISTED, options);
        assert_same_fields(unbroken, second);
        assert_same_fields(unbroken, first);

        assert_ok(tela_sim_step(unbroken, STEPS, &error));
        assert_ok(tela_sim_step(second, STEPS, &error));
        assert_same_fields(unbroken, second);
        const tela_series_view all = tela_sim_series(unbroken), rest = tela_sim_series(second);
        assert_int_equal(rest.rows, STEPS - steps);
        assert_memory_equal(all.values + (all.rows - rest.rows) * all.columns, rest.values,
                            (size_t)(rest.rows * rest.columns) * sizeof(double));
        tela_sim_destroy(unbroken);
        tela_sim_destroy(first);
        tela_sim_destroy(second);
    }
}

/* Whatever their order. */
static uint64_t digest(const archive *saved, int table)
{
    uint64_t sum = 0;
    for (int64_t i = 0; i < saved->counts[table]; i++) {
        const uint8_t *bytes = record_of(saved, table, i);
        uint64_t hash = 0;
        for (size_t n = 0; n < wound_tables[table].record_bytes; n++)
            hash = tela_hash(hash, bytes[n]);
        sum += hash;
    }
    return sum;
}

static void records_show_neither_layout_nor_past(void **state)
{
    const tela_options options = *(const tela_options *)*state;
    tela_device_close(open_or_skip(&options));
    for (int world = 0; world < 3; world++) {
        tela_sim *usual = create_world(world, "", one_thread);
        assert_ok(tela_sim_step(usual, 10, &error));
        tela_sim *other = resume(usual, world, ALL_LISTED, options);
        assert_ok(tela_sim_step(usual, 10, &error));
        assert_ok(tela_sim_step(other, 10, &error));
        archive first = save(usual), second = save(other);
        for (int table = 0; table < TABLES; table++) {
            assert_true(first.counts[table] > 0);
            assert_int_equal(digest(&first, table), digest(&second, table));
        }
        discard(&first);
        discard(&second);
        tela_sim_destroy(usual);
        tela_sim_destroy(other);
    }
}

static void members_fill_their_records(void **unused)
{
    (void)unused;
    for (const tela_table *table = wound_tables; table->name; table++) {
        size_t bytes = 0;
        for (const tela_member *member = table->members; member->name; member++) {
            assert_int_equal(member->offset, bytes);
            bytes += member->bytes;
        }
        assert_int_equal(bytes, table->record_bytes);
    }
}

static void loading_again_takes_no_more_memory(void **state)
{
    const tela_options options = *(const tela_options *)*state;
    tela_device_close(open_or_skip(&options));
    tela_sim *sim = create_world(1, "", options);
    assert_ok(tela_sim_step(sim, 5, &error));
    archive saved = save(sim);
    size_t used[3];
    for (int i = 0; i < TELA_COUNT(used); i++) {
        assert_ok(wound_load(sim->state, (tela_moment){5, 0}, (tela_source){pour, &saved}, &error));
        used[i] = sim->setup.device->used_bytes;
        assert_int_equal(used[i], used[0]);
        assert_ok(tela_sim_step(sim, 1, &error));
    }
    discard(&saved);
    tela_sim_destroy(sim);
}

/* ---- Bad records ---- */

static void repeat_first(archive *saved, int table)
{
    wound_injury_record copy; /* the largest */
    memcpy(&copy, record_of(saved, table, 0), wound_tables[table].record_bytes);
    assert_ok(keep(saved, table, &copy, 1, &error));
}

/* Damages the records in one of many ways, and returns words of the refusal; NULL after the last.
 */
static const char *damage(archive *saved, const wound_anatomy *anatomy, int way)
{
    wound_totals_record *totals = record_of(saved, TABLE_TOTALS, 0);
    wound_fibroblast_record *run = record_of(saved, TABLE_FIBROBLASTS, 0);
    wound_cell_record *cell = record_of(saved, TABLE_CELLS, 0);
    wound_injury_record *injury = record_of(saved, TABLE_INJURIES, 0);
    const int first = tela_lowest_bit(injury->injured);
    const int middle = anatomy->vessel_spacing / 2;
    const int32_t capillary[3] = {anatomy->plan.epithelium + middle, middle, 0};
    switch (way) {
    case 0: totals->divisions = -1; return "divisions";
    case 1: saved->counts[TABLE_TOTALS] = 0; return "totals";
    case 2: repeat_first(saved, TABLE_TOTALS); return "totals";
    case 3: run->at[0] = 1; return "starts amiss";
    case 4: run->held[0] |= 1; return "fibroblast outside the tissue";
    case 5: run->held[3] |= 1U << 31; return "fibroblast outside the tissue";
    case 6: repeat_first(saved, TABLE_FIBROBLASTS); return "two cells on one patch";
    case 7: repeat_first(saved, TABLE_CELLS); return "two cells on one patch";
    case 8: cell->at[0] = 0; return "epithelium";
    case 9: cell->at[1] = -1; return "outside";
    case 10: cell->at[2] = 70000; return "outside";
    case 11: cell->code = 0; return "no known kind";
    case 12: cell->code = 5; return "no known kind";
    case 13: cell->code = 7; return "no known kind";
    case 14: cell->resident = 2; return "no known kind";
    case 15: cell->timer = NAN; return "timer";
    case 16: cell->age = INFINITY; return "age";
    case 17:
        cell->code = 6, memcpy(cell->at, capillary, sizeof capillary);
        return "fibroblast outside the tissue";
    case 18: injury->at[0] += 1; return "starts amiss";
    case 19: injury->injured = 0; return "flags";
    case 20: injury->fragments = injury->injured, injury->damaged = 0; return "flags";
    case 21: injury->amounts[ELASTIN][first] = NAN; return "protein";
    case 22: injury->amounts[COLLAGEN][first] = 1e30F; return "protein";
    case 23: injury->clot_age[first] = -1; return "clot";
    case 24: injury->at[0] = 0, injury->injured |= 1; return "injury outside the tissue";
    case 25: repeat_first(saved, TABLE_INJURIES); return "two records";
    default: return NULL;
    }
}

static void impossible_records_are_refused(void **state)
{
    const tela_options options = *(const tela_options *)*state;
    tela_device_close(open_or_skip(&options));
    tela_sim *good = create_world(1, "", one_thread);
    assert_ok(tela_sim_step(good, 5, &error));
    const char *words = "";
    for (int way = 0; words; way++) {
        archive saved = save(good);
        words = damage(&saved, &((wound_state *)good->state)->anatomy, way);
        tela_sim *sim = prepare(1, "", options);
        const tela_source source = {pour, &saved};
        if (words)
            assert_fails(tela_sim_load(sim, 5, NULL, source, &error), TELA_BAD_INPUT, words);
        else
            assert_ok(tela_sim_load(sim, 5, NULL, source, &error));
        tela_sim_destroy(sim);
        discard(&saved);
    }
    tela_sim_destroy(good);
}

/* A changed word is refused, or else it gives a state that can be stepped. */
static void random_damage_never_crashes(void **unused)
{
    (void)unused;
    tela_sim *good = create_world(3, "", one_thread);
    assert_ok(tela_sim_step(good, 12, &error));
    int refused = 0, trials = 300;
    for (int trial = 0; trial < trials; trial++) {
        archive saved = save(good);
        const tela_draw draw = tela_random((tela_rng){7, 0}, (uint64_t)trial, 0);
        const int table = trial % TABLE_CHEMICALS;
        uint32_t *words = record_of(&saved, table, draw.word[0] % saved.counts[table]);
        words[draw.word[1] % (wound_tables[table].record_bytes / 4)] ^=
            draw.word[2] >> draw.word[3] % 32;
        tela_sim *sim = prepare(3, "", one_thread);
        const tela_status status = tela_sim_load(sim, 12, NULL, (tela_source){pour, &saved}, NULL);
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EACH_DEVICE(a_loaded_run_goes_on_as_if_unbroken),
        ON_EACH_DEVICE(records_show_neither_layout_nor_past),
        cmocka_unit_test(members_fill_their_records),
        ON_EACH_DEVICE(loading_again_takes_no_more_memory),
        ON_EACH_DEVICE(impossible_records_are_refused),
        cmocka_unit_test(random_damage_never_crashes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
