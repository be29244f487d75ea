/* A made-up model whose every value is known in closed form. Linked ahead of the library, it takes
 * the place of the built-in models, which shows that the run layer needs none of them. */
#include <stdlib.h>
#include <time.h>

#include "core/hash.h"
#include "models/model.h"

typedef struct {
    tela_vector size;
    double rate, read_delay;
    int64_t fail_at, finish_at, point_bytes;
} toy_params;

/* clang-format off */
#define KEY(member, kind) .key = #member, .type = TELA_PARAM_##kind, .offset = offsetof(toy_params, member)
static const tela_param params[] = {
    {KEY(size, VECTOR), "[12, 10, 8]", "", "points along each axis", TELA_POSITIVE | TELA_WHOLE, 1e6, .least = 2, .most = 3},
    {KEY(rate, NUMBER), "1 /h", "/h", "how fast the level rises", TELA_LIVE},
    {KEY(read_delay, NUMBER), "0 s", "s", "wall time that reading a field takes", .max = 0.5},
    {KEY(fail_at, INTEGER), "0", "", "the step that diverges, if any"},
    {KEY(finish_at, INTEGER), "0", "", "the step after which it has finished, if any"},
    {KEY(point_bytes, INTEGER), "1", "", "memory that it claims to need for each point"},
    {0}};
/* clang-format on */

enum { PLACE, LEVEL, BAND };
static const char *const bands[] = {"low", "middle", "high", NULL};
static const tela_field fields[] = {[PLACE] = {"place", "", "x + 100 y + 10000 z"},
                                    [LEVEL] = {"level", "pg/mL", "the same everywhere"},
                                    [BAND] = {"band", "", "x / 4 modulo 3", bands}};

typedef struct {
    const toy_params *params;
    tela_series *series;
    const tela_config *config;
    const tela_partition *partition;
    int64_t step;
    double level;
    int64_t loaded; /* points */
} toy;

static double step_s(const tela_config *config)
{
    (void)config;
    return 3600;
}

static tela_lattice lattice_of(const toy_params *p)
{
    tela_lattice lattice = {{1, 1, 1}, p->size.count, 1e-4};
    for (int axis = 0; axis < p->size.count; axis++) lattice.size[axis] = (int64_t)p->size.at[axis];
    return lattice;
}

/* The middle point, and one more on every side for each step. */
static tela_box reach(const toy_params *p, int64_t steps)
{
    const tela_lattice lattice = lattice_of(p);
    tela_box box;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t size = lattice.size[axis], middle = size / 2;
        box.from[axis] = middle > steps ? middle - steps : 0;
        box.to[axis] = middle + steps < size ? middle + steps + 1 : size;
    }
    return box;
}

static tela_status check(const tela_config *config, const tela_device *device,
                         tela_outline *outline, json_t *derived, tela_error *error)
{
    (void)device;
    const toy_params *p = config->params;
    const tela_lattice lattice = lattice_of(p);
    const int64_t points = lattice.size[0] * lattice.size[1] * lattice.size[2];
    *outline = (tela_outline){.lattice = lattice,
                              .fields = fields,
                              .field_count = TELA_COUNT(fields),
                              .column_count = 2,
                              .focus = reach(p, (int64_t)(config->duration / 3600)),
                              .memory_bytes = (double)points * (double)p->point_bytes,
                              .size_key = "size",
                              .size_advice = "try a smaller size",
                              .sharing = {.grain = {1, 1, 1}}};
    if (json_object_set_new(derived, "points", json_integer(points)) != 0)
        return tela_out_of_memory(error, "the derived numbers");
    return TELA_OK;
}

static tela_status add_row(const toy *self, tela_error *error)
{
    double *row = NULL;
    TELA_TRY(tela_series_add_row(self->series, &row, error));
    row[0] = (double)self->step;
    row[1] = self->level;
    return TELA_OK;
}

static tela_status create(const tela_context *context, void **state, tela_error *error)
{
    TELA_TRY(tela_device_reserve(context->device, state, sizeof(toy), "the toy", error));
    toy *self = *state;
    *self = (toy){context->config->params, context->series, context->config, context->partition};
    TELA_TRY(tela_series_add_column(self->series, error, "time_h"));
    return tela_series_add_column(self->series, error, "level_pg_ml");
}

static tela_status start(void *state, tela_error *error)
{
    return add_row(state, error);
}

static tela_status advance(void *state, int64_t steps, int64_t *done, tela_error *error)
{
    toy *self = state;
    const toy_params *p = self->params;
    for (*done = 0; *done < steps; ++*done) {
        if (p->finish_at > 0 && self->step == p->finish_at) break;
        if (self->step + 1 == p->fail_at) return tela_fail(error, TELA_DIVERGED, "the toy broke");
        self->step++;
        self->level += p->rate;
        if (tela_series_due(self->series, self->step)) TELA_TRY(add_row(self, error));
    }
    return TELA_OK;
}

/* A poke doubles the level, so the order of events and steps shows in the result. */
static tela_status act(void *state, const tela_event *event, tela_error *error)
{
    (void)error;
    toy *self = state;
    self->params = event->params;
    if (event->act != TELA_EVENT_SET) self->level *= 2;
    return TELA_OK;
}

static float value_at(const toy *self, int field, int64_t x, int64_t y, int64_t z)
{
    if (field == PLACE) return (float)(x + 100 * y + 10000 * z);
    const int64_t band = x / 4 % 3;
    return field == LEVEL ? (float)self->level : (float)band;
}

static tela_status read_field(void *state, int field, tela_box box, int64_t stride, float *values,
                              tela_error *error)
{
    const toy *self = state;
    const tela_lattice lattice = lattice_of(self->params);
    for (int axis = 0; axis < 3; axis++)
        if (box.from[axis] < 0 || box.to[axis] > lattice.size[axis])
            return tela_fail(error, TELA_DEVICE, "the toy was read outside its lattice");
    const struct timespec delay = {0, (long)(1e9 * self->params->read_delay)};
    if (delay.tv_nsec > 0) (void)nanosleep(&delay, NULL);
    for (int64_t z = box.from[2]; z < box.to[2]; z += stride)
        for (int64_t y = box.from[1]; y < box.to[1]; y += stride)
            for (int64_t x = box.from[0]; x < box.to[0]; x += stride)
                *values++ = value_at(self, field, x, y, z);
    return TELA_OK;
}

static tela_status extent(void *state, tela_box *box, tela_error *error)
{
    (void)error;
    const toy *self = state;
    *box = reach(self->params, self->step);
    return TELA_OK;
}

static tela_status hash(void *state, uint64_t *sum, tela_error *error)
{
    (void)error;
    const toy *self = state;
    *sum = self->partition->rank > 0 ? 0 : tela_hash((uint64_t)self->step, (uint64_t)self->level);
    return TELA_OK;
}

/* Each point has a record, which gives a checkpoint its bulk and must come back to its owner. */
typedef struct {
    tela_point at;
    float place;
} toy_point;

typedef struct {
    double level;
} toy_level;

enum { POINTS, LEVELS };
static const tela_member point_members[] = {
    {TELA_MEMBER(toy_point, at, INT32)}, {TELA_MEMBER(toy_point, place, FLOAT32)}, {0}};
static const tela_member level_members[] = {{TELA_MEMBER(toy_level, level, FLOAT64)}, {0}};
static const tela_table tables[] = {[POINTS] = {"points", sizeof(toy_point), point_members},
                                    [LEVELS] = {"level", sizeof(toy_level), level_members, true},
                                    {0}};

static tela_status save(void *state, tela_sink sink, tela_error *error)
{
    const toy *self = state;
    const tela_span box = tela_own_box(self->partition);
    for (int64_t i = 0; i < tela_span_points(&box); i++) {
        const tela_point at = tela_span_point(&box, i);
        const toy_point point = {at, value_at(self, PLACE, at.x, at.y, at.z)};
        TELA_TRY(sink.put(sink.context, POINTS, &point, 1, error));
    }
    return sink.put(sink.context, LEVELS, &(toy_level){self->level}, 1, error);
}

static tela_status take_records(void *state, int table, const void *records, int64_t count,
                                tela_error *error)
{
    toy *self = state;
    const toy_point *points = records;
    if (table == LEVELS) self->level = ((const toy_level *)records)->level;
    for (int64_t i = 0; table == POINTS && i < count; i++, self->loaded++) {
        const tela_point at = points[i].at;
        if (points[i].place != value_at(self, PLACE, at.x, at.y, at.z))
            return tela_fail(error, TELA_BAD_INPUT, "the toy got a wrong point");
    }
    return TELA_OK;
}

static tela_status load(void *state, tela_moment moment, tela_source source, tela_error *error)
{
    toy *self = state;
    self->step = moment.steps;
    self->loaded = 0;
    if (moment.events > 0) self->params = self->config->events[moment.events - 1].params;
    TELA_TRY(source.pour(source.context, (tela_sink){take_records, self}, error));
    const tela_span box = tela_own_box(self->partition);
    if (self->loaded == tela_span_points(&box)) return TELA_OK;
    return tela_fail(error, TELA_BAD_INPUT, "the toy got too few points, or too many");
}

static tela_status results(void *state, json_t *numbers, tela_error *error)
{
    const toy *self = state;
    if (json_object_set_new(numbers, "level", json_real(self->level)) != 0)
        return tela_out_of_memory(error, "the results");
    return TELA_OK;
}

static const char *const acts[] = {"poke", NULL};

static const tela_model toy_model = {
    .schema = {"toy", "a level that rises", params, sizeof(toy_params), "{duration: 10 h}", acts},
    .step_s = step_s,
    .check = check,
    .create = create,
    .start = start,
    .advance = advance,
    .act = act,
    .read_field = read_field,
    .extent = extent,
    .hash = hash,
    .tables = tables,
    .save = save,
    .load = load,
    .results = results};

const tela_model *const tela_models[] = {&toy_model, NULL};
