#include "models/dense.h"

#include "space/shape.h"

tela_status tela_dense_check_shape(const tela_config *config, const tela_lattice *lattice,
                                   const char *key, const tela_shape *shape, tela_error *error)
{
    const int size[3] = {(int)lattice->size[0], (int)lattice->size[1], (int)lattice->size[2]};
    if (tela_shape_dimensions(shape) < 3)
        return tela_config_fail(config, key, error, "the world is 3-D; give three coordinates");
    const tela_region region = tela_shape_region(shape, lattice->spacing, size, 3);
    if (tela_region_touches(&region, region.span)) return TELA_OK;
    return tela_config_fail(config, key, error,
                            "this holds no point; make it larger, or place it between 0 and %s",
                            tela_extent_label(lattice->spacing, size, 3).text);
}

tela_status tela_dense_check_places(const tela_config *config, const tela_lattice *lattice,
                                    tela_error *error)
{
    if (config->probes.count > 0)
        return tela_config_fail(config, "probes", error, "the %s model takes none; leave them out",
                                config->schema->name);
    for (int i = 0; i < config->event_count; i++) {
        const tela_event *event = &config->events[i];
        if (tela_event_is_act(event))
            TELA_TRY(tela_dense_check_shape(config, lattice, tela_event_key(event).text,
                                            &event->shape, error));
    }
    return TELA_OK;
}

static size_t bytes_of(const tela_dense *dense)
{
    return (size_t)dense->fields * (size_t)dense->points * sizeof(float);
}

tela_status tela_dense_create(const tela_context *context, int fields, void **state,
                              tela_error *error)
{
    static const char *const label = "the fields";
    TELA_TRY(tela_device_reserve(context->device, state, sizeof(tela_dense), label, error));
    tela_dense *dense = *state;
    const tela_span span = context->partition->lattice;
    *dense =
        (tela_dense){*context, context->config->params, 0, span, tela_span_points(&span), fields};
    TELA_TRY(tela_device_reserve(context->device, &dense->now, bytes_of(dense), label, error));
    return tela_device_reserve(context->device, &dense->next, bytes_of(dense), label, error);
}

static float *value_at(const tela_dense *dense, int field, tela_point at)
{
    return &dense->now[field * dense->points + tela_span_index(&dense->span, at)];
}

void tela_dense_fill(tela_dense *dense, int field, const tela_shape *shape, double spacing,
                     float value)
{
    const tela_region region = tela_shape_region(shape, spacing, dense->span.to, 3);
    for (int64_t i = 0; i < tela_span_points(&region.span); i++) {
        const tela_point at = tela_span_point(&region.span, i);
        if (tela_region_holds(&region, at)) *value_at(dense, field, at) = value;
    }
}

tela_status tela_dense_read_field(void *state, int field, tela_box box, int64_t stride,
                                  float *values, tela_error *error)
{
    (void)error;
    for (int64_t z = box.from[2]; z < box.to[2]; z += stride)
        for (int64_t y = box.from[1]; y < box.to[1]; y += stride) {
            const float *row = value_at(state, field, (tela_point){0, (int)y, (int)z});
            for (int64_t x = box.from[0]; x < box.to[0]; x += stride) *values++ = row[x];
        }
    return TELA_OK;
}

/* ---- Records: one for each value that is not zero ---- */

typedef struct {
    tela_point at;
    int32_t field;
    float value;
} dense_record;

static const tela_member members[] = {{TELA_MEMBER(dense_record, at, INT32)},
                                      {TELA_MEMBER(dense_record, field, INT32)},
                                      {TELA_MEMBER(dense_record, value, FLOAT32)},
                                      {0}};
const tela_table tela_dense_tables[] = {{"values", sizeof(dense_record), members}, {0}};

static tela_status post_values(const tela_dense *dense, tela_outbox *box, tela_error *error)
{
    const float *value = dense->now;
    for (int field = 0; field < dense->fields; field++)
        for (int64_t i = 0; i < dense->points; i++, value++) {
            if (*value == 0) continue;
            const dense_record record = {tela_span_point(&dense->span, i), field, *value};
            TELA_TRY(tela_outbox_post(box, 0, &record, sizeof record, error));
        }
    return TELA_OK;
}

tela_status tela_dense_save(void *state, tela_sink sink, tela_error *error)
{
    tela_outbox box = {sink};
    return tela_outbox_close(&box, post_values(state, &box, error), error);
}

/* The engine has checked that each lies in the lattice. */
static tela_status take_records(void *state, int table, const void *records, int64_t count,
                                tela_error *error)
{
    const tela_dense *dense = state;
    const dense_record *record = records;
    for (int64_t i = 0; i < count; i++, record++) {
        if (record->field < 0 || record->field >= dense->fields ||
            !tela_record_is_finite(&tela_dense_tables[table], record))
            return tela_fail(error, TELA_BAD_INPUT,
                             "it holds a value that no run could have saved");
        *value_at(dense, record->field, record->at) = record->value;
    }
    return TELA_OK;
}

tela_status tela_dense_load(void *state, tela_moment moment, tela_source source, tela_error *error)
{
    tela_dense *dense = state;
    dense->steps = moment.steps;
    dense->params = tela_config_params(dense->run.config, moment.events);
    TELA_TRY(tela_device_zero(dense->run.device, dense->now, bytes_of(dense), error));
    return source.pour(source.context, (tela_sink){take_records, dense}, error);
}
