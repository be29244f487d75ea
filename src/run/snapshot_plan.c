#include "run/snapshot_plan.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "formats/vtkhdf.h"
#include "run/words.h"
#include "space/shape.h"
#include "space/specimen.h"

static const double most_points = 1 << 24; /* unless the scenario gives a stride */

tela_status tela_find_field(const tela_outline *outline, const char *name, int *field,
                            tela_error *error)
{
    for (*field = 0; *field < outline->field_count; ++*field)
        if (strcmp(outline->fields[*field].name, name) == 0) return TELA_OK;
    const char **names = calloc((size_t)outline->field_count + 1, sizeof *names);
    if (!names) return tela_out_of_memory(error, "a list of names");
    for (int i = 0; i < outline->field_count; i++) names[i] = outline->fields[i].name;
    tela_say_unknown(error, "field", name, names);
    free((void *)names);
    return TELA_BAD_INPUT;
}

static void include_field(tela_snapshot_plan *plan, const tela_outline *outline, int field)
{
    for (int i = 0; i < plan->field_count; i++)
        if (plan->fields[i] == field) return;
    plan->fields[plan->field_count++] = field;
    plan->point_bytes += outline->fields[field].codes ? sizeof(uint8_t) : sizeof(float);
}

static bool is_always_written(const char *array_of_spheres)
{
    return strcmp(array_of_spheres, "id") == 0 || strcmp(array_of_spheres, "radius") == 0;
}

static tela_status choose_fields(const tela_config *config, const tela_outline *outline,
                                 tela_snapshot_plan *plan, tela_error *error)
{
    plan->fields = calloc((size_t)outline->field_count + 1, sizeof *plan->fields);
    if (!plan->fields) return tela_out_of_memory(error, "the snapshots' fields");
    const tela_list include = config->output.include;
    const char *const *names = include.items;
    for (int i = 0; i < (include.count > 0 ? include.count : outline->field_count); i++) {
        int field = i;
        tela_error cause;
        if (include.count > 0 && outline->of_spheres && is_always_written(names[i])) continue;
        if (include.count > 0 && tela_find_field(outline, names[i], &field, &cause) != TELA_OK)
            return tela_config_fail(config, "output.include", error, "%s", cause.message);
        include_field(plan, outline, field);
    }
    return TELA_OK;
}

/* A shape's lowest and highest coordinate along one axis. */
static tela_range shape_span(const tela_shape *shape, int axis)
{
    if (shape->kind == TELA_SHAPE_BOX)
        return (tela_range){shape->from.at[axis], shape->to.at[axis]};
    return (tela_range){shape->centre.at[axis] - shape->radius,
                        shape->centre.at[axis] + shape->radius};
}

/* The points whose cubes the region's bounding box cuts. There is at least one. */
static tela_status place_region(const tela_config *config, const tela_lattice *lattice,
                                tela_box *box, tela_error *error)
{
    const tela_shape *shape = &config->output.region;
    if (shape->kind == TELA_SHAPE_ALL) {
        *box = (tela_box){.to = {lattice->size[0], lattice->size[1], lattice->size[2]}};
        return TELA_OK;
    }
    const bool is_box = shape->kind == TELA_SHAPE_BOX;
    const int first_count = is_box ? shape->from.count : shape->centre.count;
    if (first_count != lattice->dimensions || (is_box && shape->to.count != first_count))
        return tela_config_fail(config, "output.region", error,
                                "each point needs %d coordinates, since the world "
                                "is %d-D",
                                lattice->dimensions, lattice->dimensions);

    const double rounding = 1e-6; /* of a patch, so that a face on a boundary adds no layer */
    *box = (tela_box){.to = {1, 1, 1}};
    for (int axis = 0; axis < lattice->dimensions; axis++) {
        const tela_range span = shape_span(shape, axis);
        const double size = (double)lattice->size[axis], origin = lattice->origin[axis];
        const double from = floor((span.low - origin) / lattice->spacing + rounding);
        const double to = fmax(ceil((span.high - origin) / lattice->spacing - rounding), from + 1);
        if (from >= size || to <= 0)
            return tela_config_fail(config, "output.region", error,
                                    "this is outside the world: along %c it spans %g to "
                                    "%g mm, and the world %g to %g mm",
                                    "xyz"[axis], 1e3 * span.low, 1e3 * span.high, 1e3 * origin,
                                    1e3 * (origin + size * lattice->spacing));
        box->from[axis] = (int64_t)fmax(from, 0);
        box->to[axis] = (int64_t)fmin(to, size);
    }
    return TELA_OK;
}

/* ---- A body ---- */

static tela_status choose_arrays(const tela_config *config, const tela_body *body,
                                 tela_snapshot_plan *plan, tela_error *error)
{
    const tela_list include = config->output.include;
    const char *const *wanted = include.items, *names[CHAR_BIT * sizeof plan->arrays + 1] = {NULL};
    for (int i = 0; i < body->array_count; i++) names[i] = body->arrays[i].name;
    for (int i = 0; i < (include.count > 0 ? include.count : body->array_count); i++) {
        int array = include.count > 0 ? 0 : i;
        while (include.count > 0 && names[array] && strcmp(names[array], wanted[i]) != 0) array++;
        plan->arrays |= 1U << array;
        if (names[array]) continue;
        tela_error cause;
        tela_say_unknown(&cause, "field", wanted[i], names);
        return tela_config_fail(config, "output.include", error, "%s", cause.message);
    }
    TELA_EACH_BIT(array, plan->arrays) {
        const tela_column column = body->arrays[array].column;
        plan->parts |= 1U << column.part;
        *(column.part == TELA_NODES ? &plan->point_bytes : &plan->vertex_bytes) +=
            (double)sizeof(float) * column.width;
    }
    return TELA_OK;
}

static tela_status plan_body(const tela_config *config, const tela_outline *outline,
                             tela_snapshot_plan *plan, tela_error *error)
{
    const tela_body *body = &outline->body;
    const int64_t *size = outline->lattice.size;
    TELA_TRY(choose_arrays(config, body, plan, error));
    if (!plan->has_region) plan->region = (tela_box){.to = {size[0], size[1], size[2]}};
    const double inside = (double)tela_count_nodes(body->voxels, plan->region, 1);
    if (inside == 0)
        return tela_config_fail(config, "output.region", error,
                                "this holds none of the %s model's nodes; its coordinates are "
                                "those of the surface",
                                config->schema->name);
    if (plan->stride == 0)
        plan->stride = tela_stride_for(body->voxels, plan->region, (int64_t)most_points);
    if (plan->parts >> TELA_SKIN & 1)
        plan->triangles = tela_skin_estimate(body) * inside / (double)body->voxels->nodes;
    if (!(plan->parts >> TELA_NODES & 1)) return TELA_OK;
    plan->nodes = (double)tela_count_nodes(body->voxels, plan->region, plan->stride);
    if (plan->nodes > 0) return TELA_OK;
    return tela_config_fail(config, "output.stride", error,
                            "this passes over every node; try a smaller one");
}

/* ---- Spheres ---- */

/* It leaves in `spheres` the share of them that is taken, supposing that they fill the focus. */
static tela_status plan_spheres(const tela_config *config, const tela_outline *outline,
                                tela_snapshot_plan *plan, tela_error *error)
{
    const int64_t *size = outline->lattice.size;
    if (!plan->has_region) plan->region = (tela_box){.to = {size[0], size[1], size[2]}};
    if (plan->stride == 0) plan->stride = 1;
    const tela_span focus = tela_box_span(outline->focus),
                    inside = tela_span_overlap(focus, tela_box_span(plan->region));
    plan->of_spheres = true;
    plan->spheres = (double)tela_span_points(&inside) / fmax((double)tela_span_points(&focus), 1) /
                    pow((double)plan->stride, 3);
    return choose_fields(config, outline, plan, error);
}

/* ---- Any world ---- */

tela_status tela_snapshot_plan_create(const tela_config *config, const tela_outline *outline,
                                      int64_t every, tela_snapshot_plan *plan, tela_error *error)
{
    const tela_output *output = &config->output;
    *plan = (tela_snapshot_plan){.wanted = output->fields.word != TELA_FIELDS_NEVER,
                                 .every = every,
                                 .has_region = output->region.kind != TELA_SHAPE_NONE};
    if (output->stride.word < 0) plan->stride = (int64_t)output->stride.value;
    if (plan->has_region) TELA_TRY(place_region(config, &outline->lattice, &plan->region, error));
    if (outline->of_spheres) return plan_spheres(config, outline, plan, error);
    return (outline->body.voxels ? plan_body : choose_fields)(config, outline, plan, error);
}

int64_t tela_snapshot_count(const tela_snapshot_plan *plan, int64_t steps)
{
    if (!plan->wanted) return 0;
    return plan->every > 0 ? 1 + (steps + plan->every - 1) / plan->every : 1;
}

static tela_window window_at_stride(const tela_snapshot_plan *plan, tela_box extent, int64_t stride)
{
    if (plan->has_region || plan->parts || plan->of_spheres)
        return (tela_window){plan->region, stride};
    /* Start on a multiple of the stride, so that a growing extent keeps sampling the same points.
     */
    for (int axis = 0; axis < 3; axis++) extent.from[axis] -= extent.from[axis] % stride;
    return (tela_window){extent, stride};
}

/* How many its file holds. */
static double points_in(tela_window window)
{
    double points = 1;
    for (int axis = 0; axis < 3; axis++)
        points *= (double)tela_vtkhdf_layers(tela_window_size(window, axis));
    return points;
}

tela_window tela_snapshot_window(const tela_snapshot_plan *plan, tela_box extent)
{
    tela_window window = window_at_stride(plan, extent, plan->stride > 0 ? plan->stride : 1);
    while (plan->stride == 0 && points_in(window) > most_points)
        window = window_at_stride(plan, extent, window.stride + 1);
    return window;
}

double tela_snapshot_points(const tela_snapshot_plan *plan, tela_window window)
{
    if (plan->of_spheres) return ceil(plan->spheres);
    return plan->parts ? plan->nodes + plan->triangles / 2 : points_in(window);
}

double tela_snapshot_bytes(const tela_snapshot_plan *plan, tela_window window)
{
    const double point = 12, hexahedron = 37, triangle = 17, dot = 9, id_and_radius = 12;
    if (plan->of_spheres) return plan->spheres * (point + dot + id_and_radius + plan->point_bytes);
    if (!plan->parts) return points_in(window) * plan->point_bytes;
    return plan->nodes * (point + hexahedron + plan->point_bytes) +
           plan->triangles * (triangle + (point + plan->vertex_bytes) / 2);
}

void tela_snapshot_plan_free(tela_snapshot_plan *plan)
{
    free(plan->fields);
    *plan = (tela_snapshot_plan){0};
}

int64_t tela_window_size(tela_window window, int axis)
{
    return (window.box.to[axis] - window.box.from[axis] - 1) / window.stride + 1;
}
