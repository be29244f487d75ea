/* A glioma that invades the brain, by the Fisher-KPP equation
 *
 *     dc/dt = D laplacian(c) + rho c (1 - c) - k c
 *
 * where c is the cells' density over the most that fits. Lengths are in mm, and times in days. */
#include "core/rule.h"
#include "device/loop.h"
#include "models/dense.h"
#include "models/panels.h"
#include "space/shape.h"

typedef struct {
    tela_vector size;
    tela_shape initial;
    double spacing, step, diffusivity, proliferation, kill, visible;
} glioma_params;

/* clang-format off */
#define KEY(member, kind) TELA_KEY(glioma_params, member, kind)
static const tela_param keys[] = {
    {KEY(size, VECTOR), "[64 mm, 64 mm, 64 mm]", "mm", "of the block of brain", TELA_POSITIVE, 1000, .least = 3, .most = 3},
    {KEY(initial, SHAPE), NULL, "", "where c is 1 at first", .children = tela_shape_table},
    {KEY(spacing, NUMBER), "1 mm", "mm", "between points", TELA_POSITIVE, 100, .min = 0.01},
    {KEY(step, NUMBER), "6 h", "d", "of Euler's method", TELA_POSITIVE},
    {KEY(diffusivity, NUMBER), "0.1 mm^2/d", "mm^2/d", "D, how fast the cells wander"},
    {KEY(proliferation, NUMBER), "0.03 /d", "/d", "rho, how fast they divide", TELA_LIVE, 1},
    {KEY(kill, NUMBER), "0 /d", "/d", "k, how fast a treatment kills them", TELA_LIVE, 1},
    {KEY(visible, NUMBER), "0.16", "", "the least c that shows on a scan", TELA_POSITIVE, 1},
    {0}};
/* clang-format on */

enum { DENSITY, FIELDS };
static const tela_field fields[] = {[DENSITY] = {"density", "", "c, of tumour cells"}};

enum { TIME, BURDEN, RADIUS, COLUMNS };
static const char *const columns[] = {"time_d", "burden_mm3", "radius_mm"};

/* A neighbour outside the block counts as the point itself, so no cell leaves. */
TELA_RULE void invade(const tela_dense *brain, int64_t i)
{
    const glioma_params *p = brain->params;
    const tela_point at = tela_span_point(&brain->span, i);
    const int64_t nx = brain->span.to[0], ny = brain->span.to[1], nz = brain->span.to[2];
    const float *here = &brain->now[i];
    const double c = *here;
    const double around = (double)here[at.x > 0 ? -1 : 0] + here[at.x + 1 < nx ? 1 : 0] +
                          here[at.y > 0 ? -nx : 0] + here[at.y + 1 < ny ? nx : 0] +
                          here[at.z > 0 ? -nx * ny : 0] + here[at.z + 1 < nz ? nx * ny : 0];
    const double laplacian = (around - 6 * c) / (p->spacing * p->spacing);
    const double rate = p->diffusivity * laplacian + p->proliferation * c * (1 - c) - p->kill * c;
    brain->next[i] = (float)(c + p->step * rate);
}

TELA_LOOP(invade_all, tela_dense, 4096, invade)

static double step_s(const tela_config *config)
{
    const glioma_params *p = config->params;
    return 86400 * p->step;
}

static tela_status check(const tela_config *config, const tela_device *device,
                         tela_outline *outline, json_t *derived, tela_error *error)
{
    (void)device, (void)derived;
    const glioma_params *p = config->params;
    /* Up to this, c stays between 0 and 1 at any rates that an event may set. */
    const double longest = 1 / (6 * p->diffusivity / (p->spacing * p->spacing) + 2);
    if (p->step > longest)
        return tela_config_fail(config, "step", error, "this may be unstable; use under %.3g h",
                                24 * longest);

    tela_span all = {0};
    for (int axis = 0; axis < 3; axis++)
        all.to[axis] = tela_max((int)round(p->size.at[axis] / p->spacing), 1);
    const double bytes = 2.0 * FIELDS * sizeof(float) * (double)tela_span_points(&all);
    *outline = (tela_outline){.lattice = {{all.to[0], all.to[1], all.to[2]}, 3, p->spacing / 1000},
                              .fields = fields,
                              .field_count = FIELDS,
                              .column_count = COLUMNS,
                              .focus = tela_span_box(all),
                              .memory_bytes = bytes,
                              .size_key = "spacing",
                              .size_advice = "try a wider spacing"};
    TELA_TRY(tela_dense_check_shape(config, &outline->lattice, "initial", &p->initial, error));
    return tela_dense_check_places(config, &outline->lattice, error);
}

static tela_status create(const tela_context *context, void **state, tela_error *error)
{
    for (int column = 0; column < COLUMNS; column++)
        TELA_TRY(tela_series_add_column(context->series, error, "%s", columns[column]));
    return tela_dense_create(context, FIELDS, state, error);
}

/* One thread sums, so the order is always the same. */
static tela_status add_row(const tela_dense *brain, tela_error *error)
{
    const glioma_params *p = brain->params;
    double cells = 0, visible = 0, *row = NULL;
    for (int64_t i = 0; i < brain->points; i++) {
        cells += brain->now[i];
        visible += brain->now[i] >= p->visible;
    }
    TELA_TRY(tela_series_add_row(brain->run.series, &row, error));
    row[TIME] = (double)brain->steps * p->step;
    row[BURDEN] = cells * p->spacing * p->spacing * p->spacing;
    row[RADIUS] = cbrt(visible * 3 / (4 * M_PI)) * p->spacing; /* of a ball with that volume */
    return TELA_OK;
}

static tela_status start(void *state, tela_error *error)
{
    tela_dense *brain = state;
    const glioma_params *p = brain->params;
    tela_dense_fill(brain, DENSITY, &p->initial, p->spacing / 1000, 1);
    return add_row(brain, error);
}

static tela_status advance(void *state, int64_t steps, int64_t *done, tela_error *error)
{
    tela_dense *brain = state;
    for (*done = 0; *done < steps; ++*done) {
        TELA_TRY(invade_all(brain->run.device, brain, brain->points, error));
        tela_dense_end_step(brain);
        if (tela_series_due(brain->run.series, brain->steps)) TELA_TRY(add_row(brain, error));
    }
    return TELA_OK;
}

static const char *const acts[] = {"resect", NULL};

static tela_status act(void *state, const tela_event *event, tela_error *error)
{
    (void)error;
    tela_dense *brain = state;
    const glioma_params *p = brain->params = event->params;
    if (tela_event_is_act(event))
        tela_dense_fill(brain, DENSITY, &event->shape, p->spacing / 1000, 0);
    return TELA_OK;
}

static const tela_chart charts[] = {{"Radius on a scan", "mm", {{"radius_mm"}}},
                                    {"Volume of all the cells", "mm³", {{"burden_mm3"}}},
                                    {0}};
static const tela_panels panels = {
    .title = "Glioma invasion",
    .caveat = "An example of a model, with made-up rates and a uniform brain.",
    .headlines = (const tela_headline[]){{"radius_mm", "Last radius on a scan", "mm", 1, 1}, {0}},
    .views = (const tela_view[]){{"Density of tumour cells", NULL, {DENSITY}, 1, .high = 1}, {0}},
    .groups = (const tela_chart_group[]){{"Growth", NULL, charts}, {0}}};

const tela_model glioma_model = {.schema = {"glioma", "a glioma that invades the brain", keys,
                                            sizeof(glioma_params), "{duration: 100 d}", acts},
                                 .step_s = step_s,
                                 .check = check,
                                 .create = create,
                                 .start = start,
                                 .advance = advance,
                                 .act = act,
                                 .read_field = tela_dense_read_field,
                                 .tables = tela_dense_tables,
                                 .save = tela_dense_save,
                                 .load = tela_dense_load,
                                 .panels = &panels,
                                 .spacing_key = "spacing"};
