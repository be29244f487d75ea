/* The heart model's records, and their hash. */
#include <stdlib.h>

#include "core/hash.h"
#include "models/heart/records.h"

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define INNER(record, part, name, type) \
    {#name, offsetof(record, part.name), sizeof(((record *)0)->part.name), TELA_##type}
/* NOLINTEND(bugprone-macro-parentheses) */
#define TRACKER(record)                                                                        \
    INNER(record, tracker, beats, INT32), INNER(record, tracker, finished, INT32),             \
        INNER(record, tracker, is_disarmed, INT32), INNER(record, tracker, is_excited, INT32), \
        INNER(record, tracker, lowest, FLOAT64), INNER(record, tracker, activation, FLOAT64),  \
        INNER(record, tracker, cycle, FLOAT64), INNER(record, tracker, rest, FLOAT64),         \
        INNER(record, tracker, peak, FLOAT64), INNER(record, tracker, last_rest, FLOAT64),     \
        INNER(record, tracker, last_peak, FLOAT64), INNER(record, tracker, apd90, FLOAT64)
#define MEMBER(name, type) {TELA_MEMBER(RECORD, name, type)}
#define TABLE(name, ...) {name, sizeof(RECORD), (const tela_member[]){MEMBER(at, INT32), __VA_ARGS__, {0}}}

const tela_table heart_tables[TABLES + 1] = {
#define RECORD heart_probe_record
    [TABLE_PROBES] = TABLE("probes", MEMBER(probe, INT32), MEMBER(voltage, FLOAT64), TRACKER(RECORD)),
#undef RECORD
#define RECORD heart_activation_record
    [TABLE_ACTIVATIONS] = TABLE("activations", MEMBER(probe, INT32), MEMBER(beat, INT64), MEMBER(time, FLOAT64)),
#undef RECORD
#define RECORD heart_course_record
    [TABLE_COURSE] = TABLE("course", MEMBER(state, INT32), MEMBER(time, FLOAT64), MEMBER(step, FLOAT64), MEMBER(value, FLOAT64)),
#undef RECORD
#define RECORD heart_cell_record
    [TABLE_CELLS] = TABLE("cells", MEMBER(part, INT32), MEMBER(values, FLOAT32)),
#undef RECORD
#define RECORD heart_double_cell_record
    [TABLE_DOUBLE_CELLS] = TABLE("double_cells", MEMBER(part, INT32), MEMBER(values, FLOAT64)),
#undef RECORD
#define RECORD heart_firings_record
    [TABLE_FIRINGS] = TABLE("firings", INNER(RECORD, firings, count, INT32), INNER(RECORD, firings, is_disarmed, INT32), INNER(RECORD, firings, times, FLOAT64)),
#undef RECORD
#define RECORD heart_tracker_record
    [TABLE_TRACKERS] = TABLE("trackers", TRACKER(RECORD)),
#undef RECORD
};
/* clang-format on */

/* ---- Mirrors ---- */

tela_status heart_mirrors_open(const heart_state *state, heart_mirrors *mirrors, tela_error *error)
{
    const heart_world *world = &state->world;
    if (heart_is_adaptive(state)) return TELA_OK;
    TELA_TRY(heart_mirror(state, world->voltages, tela_real_bytes(state->is_double),
                          &mirrors->voltages, error));
    TELA_TRY(heart_mirror(state, world->activations, sizeof(float), &mirrors->activations, error));
    TELA_TRY(heart_mirror(state, world->firings, sizeof(heart_firings), &mirrors->firings, error));
    TELA_TRY(
        heart_mirror(state, world->trackers, sizeof(heart_tracker), &mirrors->trackers, error));
    for (int kind = 0; kind < state->heart->kind_count; kind++)
        TELA_TRY(tela_cells_mirror(&state->populations[kind].cells, &mirrors->planes[kind], error));
    return TELA_OK;
}

tela_status heart_mirrors_close(const heart_state *state, heart_mirrors *mirrors, bool changed,
                                tela_status status, tela_error *error)
{
    tela_mirror *const arrays[] = {&mirrors->voltages, &mirrors->activations, &mirrors->firings,
                                   &mirrors->trackers};
    for (int i = -TELA_COUNT(arrays); i < state->heart->kind_count; i++) {
        tela_mirror *mirror = i < 0 ? arrays[-1 - i] : &mirrors->planes[i];
        if (changed && status == TELA_OK) status = tela_mirror_send(state->device, mirror, error);
        tela_mirror_close(mirror);
    }
    return status;
}

/* ---- Saving ---- */

static tela_status post(tela_outbox *box, int table, const void *record, tela_error *error)
{
    return tela_outbox_post(box, table, record, heart_tables[table].record_bytes, error);
}

static tela_status save_shared(const heart_state *state, tela_outbox *box, tela_error *error)
{
    for (int i = 0; i < state->heart->probe_count; i++) {
        const heart_probe *probe = &state->probes[i];
        TELA_TRY(post(box, TABLE_PROBES,
                      &(heart_probe_record){{0}, i, probe->voltage, probe->tracker}, error));
    }
    for (int i = 0; i < state->heart->probe_count; i++)
        for (int64_t beat = 0; beat < state->probes[i].activations.count; beat++)
            TELA_TRY(post(
                box, TABLE_ACTIVATIONS,
                &(heart_activation_record){{0}, i, beat, state->probes[i].activations.at[beat]},
                error));
    const tela_course *course = &state->lone.behind;
    for (int i = 0; course->states && i < state->populations->equations.states.count; i++)
        TELA_TRY(post(box, TABLE_COURSE,
                      &(heart_course_record){{0}, i, course->time, course->step, course->states[i]},
                      error));
    return TELA_OK;
}

static tela_status save_cell(const heart_state *state, const heart_mirrors *mirrors, int kind,
                             int64_t cell, tela_outbox *box, tela_error *error)
{
    const heart_population *population = &state->populations[kind];
    const bool is_double = state->is_double;
    const int32_t place = population->places.at[cell];
    const tela_point at = tela_span_point(&state->world.held, place);
    for (int first = 0; first < heart_numbers_of(population); first += HEART_PART) {
        union {
            heart_double_cell_record twice;
            heart_cell_record single;
        } record = {{{at.x, at.y, at.z}, first / HEART_PART}};
        void *values = is_double ? (void *)record.twice.values : (void *)record.single.values;
        for (int n = first; n < tela_min(first + HEART_PART, heart_numbers_of(population)); n++)
            tela_put_real(values, is_double, n - first,
                          n == HEART_SAVED_VOLTAGE
                              ? tela_real_at(mirrors->voltages.host, is_double, place)
                          : n == HEART_SAVED_ACTIVATION
                              ? tela_real_at(mirrors->activations.host, false, place)
                              : tela_real_at(mirrors->planes[kind].host, is_double,
                                             tela_plane_index(population->cells.job.shape, cell,
                                                              n - HEART_SAVED_STATES)));
        TELA_TRY(post(box, is_double ? TABLE_DOUBLE_CELLS : TABLE_CELLS, &record, error));
    }
    return TELA_OK;
}

static tela_status save_kind(const heart_state *state, const heart_mirrors *mirrors, int kind,
                             tela_outbox *box, tela_error *error)
{
    const heart_places *places = &state->populations[kind].places;
    const heart_firings *firings = mirrors->firings.host;
    const heart_tracker *trackers = mirrors->trackers.host;
    for (int64_t cell = 0; cell < places->count; cell++)
        TELA_TRY(save_cell(state, mirrors, kind, cell, box, error));
    for (int64_t cell = 0; firings && cell < places->count; cell++) {
        const heart_firings_record record = {{places->at[cell]}, 0, firings[places->at[cell]]};
        TELA_TRY(post(box, TABLE_FIRINGS, &record, error));
    }
    for (int64_t cell = 0; trackers && cell < places->count; cell++) {
        const tela_point at = tela_span_point(&state->world.held, places->at[cell]);
        const heart_tracker_record record = {{at.x, at.y, at.z}, 0, trackers[places->at[cell]]};
        TELA_TRY(post(box, TABLE_TRACKERS, &record, error));
    }
    return TELA_OK;
}

tela_status heart_save(void *made, tela_sink sink, tela_error *error)
{
    const heart_state *state = made;
    heart_mirrors mirrors = {0};
    tela_outbox box = {sink};
    tela_status status = heart_mirrors_open(state, &mirrors, error);
    if (status == TELA_OK && state->partition->rank == 0) status = save_shared(state, &box, error);
    const int kinds =
        mirrors.voltages.host ? state->heart->kind_count : 0; /* none in a lone cell */
    for (int kind = 0; status == TELA_OK && kind < kinds; kind++)
        status = save_kind(state, &mirrors, kind, &box, error);
    status = tela_outbox_close(&box, status, error);
    return heart_mirrors_close(state, &mirrors, false, status, error);
}

/* No record has padding. */
static tela_status add_to_hash(void *sum, int table, const void *records, int64_t count,
                               tela_error *error)
{
    (void)error;
    const size_t bytes = heart_tables[table].record_bytes;
    for (int64_t i = 0; table != TABLE_TRACKERS && i < count; i++) {
        uint64_t hash = (uint64_t)table, word = 0;
        for (size_t at = 0; at < bytes; at += sizeof word) {
            memcpy(&word, (const char *)records + (size_t)i * bytes + at, sizeof word);
            hash = tela_hash(hash, word);
        }
        *(uint64_t *)sum += hash;
    }
    return TELA_OK;
}

tela_status heart_hash(void *made, uint64_t *hash, tela_error *error)
{
    *hash = 0;
    return heart_save(made, (tela_sink){add_to_hash, hash}, error);
}
