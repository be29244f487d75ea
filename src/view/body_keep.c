/* The keeper of a body: has its copy read, finds each field's range and error, and publishes it. */
#include <stdlib.h>

#include "view/renderer_state.h"

enum { RANKED_VERTICES = 8192, TESTED_RUNS = 1024 };

/* Shear is singular at a rim or a corner, so a wall's range leaves out this share at either end. It
 * reaches twice the median at least, so that an even wall is in the middle of its colours. */
static const double outliers = 0.005;

static float value_of(const tela_body_shape *shape, const tela_specimen *specimen,
                      tela_quantity what, int64_t item)
{
    const tela_part part = what.on_wall ? TELA_SKIN : TELA_NODES;
    const float *at = specimen->values[part] + item * shape->widths[part] + what.first;
    return what.width == 1 ? at[0] : sqrtf(at[0] * at[0] + at[1] * at[1] + at[2] * at[2]);
}

static int compare_floats(const void *left, const void *right)
{
    const float a = *(const float *)left, b = *(const float *)right;
    return (a > b) - (a < b);
}

static void find_wall_range(const tela_body_shape *shape, const tela_specimen *specimen,
                            tela_quantity what, double range[2])
{
    float values[RANKED_VERTICES];
    size_t count = 0;
    const int64_t facets = shape->skin.surface.triangles.count;
    for (int64_t i = 0; i < facets; i += 1 + facets / RANKED_VERTICES) {
        if (!shape->facets[i].is_wall) continue;
        values[count] = value_of(shape, specimen, what, shape->facets[i].corners[0]);
        count += isfinite(values[count]) != 0;
    }
    if (count == 0) return;
    qsort(values, count, sizeof *values, compare_floats);
    const size_t left_out = (size_t)(outliers * (double)count);
    range[0] = values[left_out], range[1] = values[count - 1 - left_out];
    range[1] = fmax(range[1], 2.0 * values[count / 2]);
}

static void find_node_range(const tela_body_shape *shape, const tela_specimen *specimen,
                            tela_quantity what, double range[2])
{
    float low = INFINITY, high = -INFINITY;
    for (int64_t node = 0; node < specimen->counts[TELA_NODES]; node++) {
        const float value = value_of(shape, specimen, what, node);
        if (isfinite(value)) low = tela_minf(low, value), high = tela_maxf(high, value);
    }
    range[0] = low, range[1] = high;
}

/* Half way between two nodes, a straight line misses by an eighth of the second difference. */
static double estimate_error(const tela_body_shape *shape, const tela_specimen *specimen,
                             tela_quantity what, double extent)
{
    const tela_node_index *index = &specimen->index;
    if (what.on_wall || index->stride == 1 || !(extent > 0)) return 0;
    double sum = 0, count = 0;
    for (int32_t i = 0; i < index->run_count; i += 1 + index->run_count / TESTED_RUNS) {
        const tela_node_run run = index->runs[i];
        for (int64_t node = run.first + 1; node + 1 < run.first + run.to - run.from; node++) {
            const double bend = (double)value_of(shape, specimen, what, node - 1) -
                                2.0 * value_of(shape, specimen, what, node) +
                                value_of(shape, specimen, what, node + 1);
            sum += bend * bend, count++;
        }
    }
    return sqrt(sum / count) / 8 / extent;
}

static void appraise(const tela_body_shape *shape, tela_body_copy *copy)
{
    for (int field = 0; field < TELA_MOST_LAYERS; field++) {
        const tela_quantity what = shape->quantities[field];
        double *range = copy->ranges[field];
        range[0] = INFINITY, range[1] = -INFINITY;
        if (what.width == 0) continue;
        (what.on_wall ? find_wall_range : find_node_range)(shape, &copy->specimen, what, range);
        copy->errors[field] = estimate_error(shape, &copy->specimen, what, range[1] - range[0]);
    }
}

static tela_status renew(tela_renderer *renderer, const tela_subject *subject, int64_t moment,
                         tela_error *error)
{
    tela_body_state *body = &renderer->body;
    if (!body->shape.facets) {
        const tela_status status = tela_body_shape_create(subject->outline, &body->shape, error);
        if (status != TELA_OK) tela_body_shape_free(&body->shape);
        TELA_TRY(status);
    }
    TELA_TRY(subject->sample(subject->sampled, &body->shape.skin, &body->next.specimen, error));
    appraise(&body->shape, &body->next);
    body->next.moment = moment;

    (void)pthread_mutex_lock(&renderer->copy_lock);
    const tela_body_copy spare = body->published;
    body->published = body->next;
    body->published.version = __atomic_add_fetch(&renderer->version, 1, __ATOMIC_RELAXED);
    (void)pthread_mutex_unlock(&renderer->copy_lock);
    body->next = spare;
    return TELA_OK;
}

tela_status tela_refresh_body(tela_renderer *renderer, const tela_subject *subject, tela_comm *comm,
                              int64_t moment, tela_error *error)
{
    tela_body_state *body = &renderer->body;
    bool is_stale = !body->is_current || body->moment != moment;
    TELA_TRY(tela_comm_broadcast(comm, &is_stale, sizeof is_stale, error));
    if (!is_stale) return TELA_OK;
    TELA_TRY(comm->rank == 0 ? renew(renderer, subject, moment, error)
                             : subject->sample(subject->sampled, NULL, NULL, error));
    body->is_current = true;
    body->moment = moment;
    return TELA_OK;
}

void tela_free_body(tela_body_state *body)
{
    tela_body_shape_free(&body->shape);
    tela_specimen_free(&body->next.specimen);
    tela_specimen_free(&body->published.specimen);
    tela_specimen_free(&body->painted.specimen);
}
