/* What the models make of a checkpoint's records. Changing a file's bytes would only meet its
 * checksum, so an input is a world and a list of edits to the records that it saves. Whatever is
 * then loaded must be safe to step. */
#include <math.h>
#include <stdio.h>

#include "worlds.h"

enum { MOST_TABLES = 16, MOST_EDITS = 4 };
enum { FLIP, REPLACE, REPLACE_ALL, NUDGE, SCALE, BORROW, REMOVE, REPEAT, KINDS };

/* Each number is taken modulo what there is to choose from. */
typedef struct {
    uint8_t kind, table, member, element;
    uint16_t record, operand;
} edit;

typedef struct {
    const tela_table *tables;
    int count;
    tela_text records[MOST_TABLES];
} saved_state;

static tela_status keep(void *context, int table, const void *records, int64_t count,
                        tela_error *unused)
{
    (void)unused;
    saved_state *state = context;
    tela_text_add_bytes(&state->records[table], records,
                        (size_t)count * state->tables[table].record_bytes);
    return TELA_OK;
}

static tela_status pour(void *context, tela_sink sink, tela_error *cause)
{
    const saved_state *state = context;
    for (int i = 0; i < state->count; i++) {
        const int64_t count = (int64_t)(state->records[i].length / state->tables[i].record_bytes);
        if (count > 0) TELA_TRY(sink.put(sink.context, i, state->records[i].data, count, cause));
    }
    return TELA_OK;
}

/* ---- One number ---- */

static const size_t widths[] = {
    [TELA_UINT8] = 1, [TELA_UINT16] = 2,  [TELA_UINT32] = 4, [TELA_INT32] = 4,
    [TELA_INT64] = 8, [TELA_FLOAT32] = 4, [TELA_FLOAT64] = 8};

static double changed_real(double value, edit change)
{
    static const double edges[] = {0,   -0.0, 1,    -1,    1e-44, 1e-9,  9e3, -9e3,     9e5,
                                   3e9, -3e9, 9e17, -9e17, 3e38,  -3e38, NAN, INFINITY, -INFINITY};
    double changed = edges[change.operand % TELA_COUNT(edges)];
    if (change.kind == NUDGE) changed = value + (int8_t)change.operand;
    if (change.kind == SCALE) changed = ldexp(value, (int8_t)change.operand);
    return changed;
}

static uint64_t changed_whole(uint64_t value, edit change)
{
    if (change.kind == NUDGE) return value + (uint64_t)(int8_t)change.operand;
    if (change.kind == SCALE) return value << change.operand % 64;
    const uint64_t near_power = (UINT64_C(1) << change.operand % 64) - change.operand / 64 % 2;
    return change.operand / 128 % 2 ? -near_power : near_power;
}

static void change_number(char *at, tela_number_type type, edit change)
{
    if (change.kind == FLIP) {
        ((unsigned char *)at)[change.operand / 8 % widths[type]] ^= 1U << change.operand % 8;
    } else if (type == TELA_FLOAT32) {
        *(float *)at = (float)changed_real(*(float *)at, change);
    } else if (type == TELA_FLOAT64) {
        *(double *)at = changed_real(*(double *)at, change);
    } else {
        uint64_t value = 0;
        memcpy(&value, at, widths[type]);
        value = changed_whole(value, change);
        memcpy(at, &value, widths[type]);
    }
}

/* ---- One edit ---- */

static void apply(saved_state *state, edit change)
{
    static const char *const words[KINDS] = {"flip",  "replace", "replace all", "nudge",
                                             "scale", "borrow",  "remove",      "repeat"};
    change.kind %= KINDS;
    /* Only a repeat goes to a table that this world leaves empty, which then gets zeros. */
    int index = change.table % state->count;
    for (int i = 0; i < state->count && change.kind != REPEAT && !state->records[index].length; i++)
        index = (index + 1) % state->count;
    const tela_table *table = &state->tables[index];
    tela_text *records = &state->records[index];
    const size_t bytes = table->record_bytes;
    promise(bytes > 0);
    while (records->length < bytes) tela_text_add_bytes(records, "", 1);
    const size_t count = records->length / bytes;
    int members = 1;
    while (table->members[members].name) members++;
    const tela_member *member = &table->members[change.member % members];
    const size_t offset = member->offset + change.element * widths[member->type] % member->bytes;
    char *record = records->data + change.record % count * bytes;
    if (is_verbose())
        (void)fprintf(stderr, "%s: %s[%zu of %zu].%s[%zu], by %d\n", words[change.kind],
                      table->name, change.record % count, count, member->name,
                      (offset - member->offset) / widths[member->type], change.operand);
    if (change.kind == BORROW) {
        const char *other = records->data + change.operand % count * bytes;
        memmove(record + member->offset, other + member->offset, member->bytes);
    } else if (change.kind == REMOVE) {
        records->length -= bytes;
        memmove(record, records->data + records->length, bytes);
    } else if (change.kind == REPEAT) {
        tela_text copy = {0};
        tela_text_add_bytes(&copy, record, bytes);
        tela_text_add_bytes(records, copy.data, bytes);
        tela_text_free(&copy);
    } else if (change.kind == REPLACE_ALL) {
        for (size_t i = 0; i < count; i++)
            change_number(records->data + i * bytes + offset, member->type, change);
    } else {
        change_number(record + offset, member->type, change);
    }
}

static void go_on(tela_sim *sim)
{
    uint64_t hash = 0;
    char *results = NULL;
    must(tela_sim_hash(sim, &hash, &refusal));
    if (survives(tela_sim_step(sim, 2, &refusal))) count_success();
    (void)survives(tela_sim_results(sim, &results, &refusal));
    tela_free(results);
}

/* A copy, whose records are to be freed. */
static saved_state state_of(int world)
{
    static saved_state states[WORLDS];
    saved_state *kept = &states[world];
    if (!kept->tables) {
        kept->tables = sim_of(world)->setup.model->tables;
        while (kept->tables[kept->count].name) kept->count++;
        promise(kept->count <= MOST_TABLES);
        must(tela_sim_save(sim_of(world), (tela_sink){keep, kept}, &refusal));
    }
    saved_state copy = {kept->tables, kept->count};
    for (int i = 0; i < kept->count; i++)
        tela_text_add_bytes(&copy.records[i], kept->records[i].data, kept->records[i].length);
    return copy;
}

void fuzz_checkpoint(fuzz_input input)
{
    const int world = take_choice(&input, WORLDS);
    if (input.count < sizeof(edit)) return;
    saved_state state = state_of(world);
    for (size_t i = 0; i < MOST_EDITS && i < input.count / sizeof(edit); i++) {
        edit change;
        memcpy(&change, input.bytes + i * sizeof change, sizeof change);
        apply(&state, change);
    }
    tela_sim *sim = NULL;
    must(tela_sim_prepare(scenario_of(world), &small_machine, &sim, &refusal));
    if (survives(
            tela_sim_load(sim, sim_of(world)->done, NULL, (tela_source){pour, &state}, &refusal)))
        go_on(sim);
    tela_sim_destroy(sim);
    for (int i = 0; i < state.count; i++) tela_text_free(&state.records[i]);
}
