#include "space/diffusion.h"

#include <stdlib.h>

#include "space/diffusion_kernels.h"

/* With fewer chemicals than this at one spacing, narrow grids are quicker than a wide one. */
enum { WORTH_A_WIDE_GRID = 3 };

/* One matrix for each lane, laid out for tela_sweep. */
typedef struct {
    int half;
    float *weights;
} banded_operator;

/* What the host keeps of a grid. */
typedef struct {
    int spacing;
    int chemical[TELA_LANES]; /* by lane, or -1 */
    tela_axis axes[3];
    banded_operator mass[3], step[3];
    float *scratch;
    double quantum[TELA_LANES]; /* these two by lane */
    float negligible[TELA_LANES];
    tela_gauge gauge;
} grid_plan;

struct tela_diffusion {
    tela_device *device;
    const tela_diffusion_kernels *kernels;
    tela_diffusion_layout layout;
    tela_chemicals chemicals;
    grid_plan plans[TELA_LANES];
    tela_chemical_rates rates[TELA_LANES]; /* that the operators were built for */
    tela_bounds *live;                     /* on the device, as is the hash */
    int64_t *hash;
    double *planes; /* room for any gauge's sums */
};

int tela_spacing_for(double spread)
{
    int spacing = 1;
    while (2 * spacing <= spread / 3.5 + 1e-6 && spacing < 1 << 16) spacing *= 2;
    return spacing;
}

/* Gives each chemical its grid and lane, and each grid its size. */
static void plan_grids(const tela_diffusion_layout *layout, tela_chemicals *chemicals,
                       grid_plan *plans)
{
    for (int chemical = 0; chemical < layout->chemical_count; chemical++) {
        const int spacing = layout->spacing[chemical];
        int alike = 0;
        for (int other = 0; other < layout->chemical_count; other++)
            alike += layout->spacing[other] == spacing;
        const bool wide = alike >= WORTH_A_WIDE_GRID;
        int g = 0;
        while (g < chemicals->grid_count && !(wide && plans[g].spacing == spacing)) g++;
        if (g == chemicals->grid_count) {
            tela_grid *grid = &chemicals->grids[chemicals->grid_count++];
            *grid = (tela_grid){.size = {1, 1, 1},
                                .lanes = wide ? TELA_LANES : 1,
                                .chemical = chemical,
                                .z_taps = layout->dimensions == 3 ? TELA_TAPS : 1};
            for (int axis = 0; axis < layout->dimensions; axis++)
                grid->size[axis] = tela_axis_coefficients(layout->size[axis], spacing);
            plans[g].spacing = spacing;
            for (int lane = 0; lane < TELA_LANES; lane++) plans[g].chemical[lane] = -1;
        }
        plans[g].chemical[wide ? chemical : 0] = chemical;
    }
}

static size_t grid_floats(const tela_grid *grid)
{
    return (size_t)grid->lanes * (size_t)tela_grid_index(grid, 0, 0, grid->size[2]);
}

double tela_diffusion_bytes(const tela_diffusion_layout *layout)
{
    tela_chemicals chemicals = {0};
    grid_plan plans[TELA_LANES] = {0};
    plan_grids(layout, &chemicals, plans);
    double floats = 0;
    for (int g = 0; g < chemicals.grid_count; g++)
        floats += (double)grid_floats(&chemicals.grids[g]);
    return floats * (2 * sizeof(float) + sizeof(int64_t));
}

static tela_status create_grid(tela_diffusion *diffusion, tela_grid *grid, grid_plan *plan,
                               tela_error *error)
{
    static const tela_face walls[2] = {TELA_FACE_WALL, TELA_FACE_WALL};
    tela_device *device = diffusion->device;
    const tela_diffusion_layout *layout = &diffusion->layout;
    for (int a = 0; a < 3; a++) {
        tela_axis *axis = &plan->axes[a];
        TELA_TRY(tela_axis_create(layout->size[a], plan->spacing,
                                  a < layout->dimensions ? layout->faces[a] : walls, axis, error));
        TELA_TRY(tela_device_store(device, &grid->splines[a], axis->splines,
                                   (size_t)axis->points * sizeof(tela_spline), "the splines",
                                   error));
    }
    const size_t floats = grid_floats(grid);
    const char *label = "the chemicals";
    TELA_TRY(
        tela_device_reserve(device, &grid->coefficients, floats * sizeof(float), label, error));
    TELA_TRY(tela_device_reserve(device, &plan->scratch, floats * sizeof(float), label, error));
    return tela_device_reserve(device, &grid->sources, floats * sizeof(int64_t), label, error);
}

tela_status tela_diffusion_create(tela_device *device, const tela_diffusion_layout *layout,
                                  tela_diffusion **diffusion, tela_error *error)
{
    tela_diffusion *made = *diffusion = calloc(1, sizeof *made);
    if (!made) return tela_out_of_memory(error, "diffusion");
    made->device = device;
    made->kernels = TELA_PICK_KERNELS(device, tela_diffusion_kernels);
    made->layout = *layout;
    made->planes = calloc((size_t)(layout->size[2] + TELA_TAPS) * TELA_LANES, sizeof(double));
    if (!made->planes) return tela_out_of_memory(error, "diffusion");
    plan_grids(layout, &made->chemicals, made->plans);
    for (int g = 0; g < made->chemicals.grid_count; g++)
        TELA_TRY(create_grid(made, &made->chemicals.grids[g], &made->plans[g], error));
    TELA_TRY(tela_device_reserve(device, &made->live, sizeof *made->live, "diffusion", error));
    return tela_device_reserve(device, &made->hash, sizeof *made->hash, "diffusion", error);
}

void tela_diffusion_destroy(tela_diffusion *diffusion)
{
    if (!diffusion) return;
    for (int g = 0; g < TELA_LANES; g++)
        for (int axis = 0; axis < 3; axis++) tela_axis_free(&diffusion->plans[g].axes[axis]);
    free(diffusion->planes);
    free(diffusion);
}

const tela_chemicals *tela_diffusion_chemicals(const tela_diffusion *diffusion)
{
    return &diffusion->chemicals;
}

int tela_diffusion_halo(const tela_diffusion *diffusion)
{
    int spacing = 1;
    for (int g = 0; g < diffusion->chemicals.grid_count; g++)
        spacing = tela_max(spacing, diffusion->plans[g].spacing);
    return (TELA_TAPS * spacing + 1) / 2 + 1;
}

/* ---- Rates ---- */

/* Interleaves the lanes' matrices, each times its scale. A lane with no entries stays zero. */
static tela_status store_operator(tela_device *device, const tela_band *bands, const double *scales,
                                  int lanes, int size, banded_operator *stored, tela_error *error)
{
    int half = 0;
    for (int lane = 0; lane < lanes; lane++) half = tela_max(half, tela_band_reach(&bands[lane]));
    const size_t count = (size_t)size * (size_t)(2 * half + 1) * (size_t)lanes;
    float *weights = calloc(count, sizeof *weights);
    if (!weights) return tela_out_of_memory(error, "the diffusion operator");
    for (int lane = 0; lane < lanes; lane++) {
        const int reach = tela_min(half, bands[lane].half);
        for (int row = 0; row < bands[lane].size; row++)
            for (int column = tela_max(0, row - reach); column < tela_min(size, row + reach + 1);
                 column++)
                weights[((int64_t)row * (2 * half + 1) + half + column - row) * lanes + lane] =
                    (float)(scales[lane] * *tela_band_at(&bands[lane], row, column));
    }
    stored->half = half;
    const tela_status status =
        tela_device_store(device, &stored->weights, weights, count * sizeof *weights,
                          "the diffusion operator", error);
    free(weights);
    return status;
}

static tela_status store_operators(tela_diffusion *diffusion, grid_plan *plan, int lanes, int a,
                                   const tela_chemical_rates *rates, tela_error *error)
{
    const tela_axis *axis = &plan->axes[a];
    tela_band mass[TELA_LANES] = {0}, step[TELA_LANES] = {0};
    double kept[TELA_LANES] = {0}, ones[TELA_LANES] = {0};
    tela_status status = TELA_OK;
    for (int lane = 0; lane < lanes && status == TELA_OK; lane++) {
        if (plan->chemical[lane] < 0) continue;
        const tela_chemical_rates *chemical = &rates[plan->chemical[lane]];
        mass[lane] = axis->mass;
        ones[lane] = 1;
        /* The decay rides on the first sweep. So little is left past e^-30 that it is dropped. */
        kept[lane] = a > 0 ? 1 : chemical->decay < 30 ? tela_exp(-chemical->decay) : 0;
        status = tela_axis_step(axis, chemical->spread, &step[lane], error);
    }
    if (status == TELA_OK)
        status = store_operator(diffusion->device, mass, kept, lanes, axis->coefficients,
                                &plan->mass[a], error);
    if (status == TELA_OK)
        status = store_operator(diffusion->device, step, ones, lanes, axis->coefficients,
                                &plan->step[a], error);
    for (int lane = 0; lane < lanes; lane++) tela_band_free(&step[lane]);
    return status;
}

/* A coefficient gathers the worth of at most spacing^3 points, and its sum must fit in 63 bits.
 * What 32 points add at once must fit in the 51 of tela_nearest. */
static double quantum_for(const tela_diffusion_layout *layout, int spacing, double most_secreted)
{
    double gathered = 1;
    for (int axis = 0; axis < 3; axis++) gathered *= tela_min(spacing, layout->size[axis]);
    int exponent = 0;
    (void)frexp(most_secreted * fmax(ldexp(gathered, -60), ldexp(1, -45)), &exponent);
    return ldexp(1, tela_max(exponent, -200));
}

/* The share of a steady secretion that is left at the end of the step. */
static double survival(double decay)
{
    return decay > 1e-6 ? (1 - tela_exp(-decay)) / decay : 1 - decay / 2;
}

static bool operators_suit(const tela_diffusion *diffusion, const grid_plan *plan,
                           const tela_chemical_rates *rates)
{
    for (int lane = 0; lane < TELA_LANES; lane++) {
        const int c = plan->chemical[lane];
        if (c >= 0 && (rates[c].spread != diffusion->rates[c].spread ||
                       rates[c].decay != diffusion->rates[c].decay))
            return false;
    }
    return plan->step[0].weights != NULL;
}

tela_status tela_diffusion_set_rates(tela_diffusion *diffusion, const tela_chemical_rates *rates,
                                     tela_error *error)
{
    for (int g = 0; g < diffusion->chemicals.grid_count; g++) {
        tela_grid *grid = &diffusion->chemicals.grids[g];
        grid_plan *plan = &diffusion->plans[g];
        const bool built = operators_suit(diffusion, plan, rates);
        for (int axis = 0; !built && axis < diffusion->layout.dimensions; axis++)
            TELA_TRY(store_operators(diffusion, plan, grid->lanes, axis, rates, error));
        for (int lane = 0; lane < grid->lanes; lane++) {
            const int chemical = plan->chemical[lane];
            if (chemical < 0) continue;
            diffusion->rates[chemical] = rates[chemical];
            const double quantum =
                quantum_for(&diffusion->layout, plan->spacing, rates[chemical].most_secreted);
            grid->per_quantum[chemical] = 1 / quantum;
            plan->quantum[lane] = quantum * survival(rates[chemical].decay);
            plan->negligible[lane] = (float)rates[chemical].negligible;
        }
    }
    return TELA_OK;
}

/* ---- The step ---- */

static tela_span support_of(const tela_grid *grid, const grid_plan *plan, const tela_span *points)
{
    tela_spline *const splines[3] = {plan->axes[0].splines, plan->axes[1].splines,
                                     plan->axes[2].splines};
    return tela_span_points(points) > 0 ? tela_grid_support(grid, splines, points) : (tela_span){0};
}

/* Sweeps the output of the last sweep into the other array, over a box wider by the band. */
static tela_status sweep_on(const tela_diffusion *diffusion, tela_sweep *sweep, int axis,
                            const banded_operator *matrix, tela_error *error)
{
    float *input = sweep->output;
    sweep->output = sweep->input;
    sweep->input = input;
    sweep->axis = axis;
    sweep->half = matrix->half;
    sweep->weights = matrix->weights;
    sweep->from = sweep->to;
    sweep->to.from[axis] = tela_max(0, sweep->from.from[axis] - matrix->half);
    sweep->to.to[axis] = tela_min(sweep->grid.size[axis], sweep->from.to[axis] + matrix->half);
    return diffusion->kernels->sweep(diffusion->device, sweep, error);
}

/* There is an even number of sweeps and their boxes only grow, so the last lands in the
 * coefficients and overwrites all that the others left there. */
static tela_status step_grid(tela_diffusion *diffusion, tela_grid *grid, const grid_plan *plan,
                             const tela_span *sources, tela_error *error)
{
    const int dimensions = diffusion->layout.dimensions;
    tela_intake intake = {.grid = *grid, .span = support_of(grid, plan, sources)};
    tela_sweep sweep = {.grid = *grid,
                        .input = plan->scratch,
                        .output = grid->coefficients,
                        .to = tela_span_hull(grid->live, intake.span)};
    if (tela_span_points(&sweep.to) == 0) return TELA_OK;
    memcpy(intake.quantum, plan->quantum, sizeof intake.quantum);
    memcpy(sweep.negligible, plan->negligible, sizeof sweep.negligible);

    TELA_TRY(tela_device_zero(diffusion->device, diffusion->live, sizeof *diffusion->live, error));
    for (int axis = 0; axis < dimensions; axis++)
        TELA_TRY(sweep_on(diffusion, &sweep, axis, &plan->mass[axis], error));
    intake.moments = sweep.output;
    TELA_TRY(diffusion->kernels->take_in(diffusion->device, &intake, error));
    for (int axis = 0; axis < dimensions; axis++) {
        if (axis == dimensions - 1) sweep.live = diffusion->live;
        TELA_TRY(sweep_on(diffusion, &sweep, axis, &plan->step[axis], error));
    }

    tela_bounds live;
    TELA_TRY(tela_device_fetch(diffusion->device, &live, diffusion->live, sizeof live, error));
    grid->live = tela_bounds_span(&live);
    return TELA_OK;
}

tela_status tela_diffusion_step(tela_diffusion *diffusion, tela_span sources, tela_error *error)
{
    for (int g = 0; g < diffusion->chemicals.grid_count; g++)
        TELA_TRY(step_grid(diffusion, &diffusion->chemicals.grids[g], &diffusion->plans[g],
                           &sources, error));
    return TELA_OK;
}

/* ---- Means and the hash ---- */

typedef struct {
    tela_span span;
    bool (*holds)(const void *context, tela_point point);
    const void *context;
} watched_points;

/* Adds the spline weights of one row's points to `weights`, and returns how many there are.
 * `along` is scratch for one row of the support. */
static int weigh_row(const grid_plan *plan, const watched_points *watched, int y, int z,
                     double *along, double *weights)
{
    const tela_span *support = &plan->gauge.span;
    const int width = tela_span_length(support, 0);
    int count = 0;
    memset(along, 0, (size_t)width * sizeof *along);
    for (int x = watched->span.from[0]; x < watched->span.to[0]; x++) {
        if (!watched->holds(watched->context, (tela_point){x, y, z})) continue;
        const tela_spline *spline = &plan->axes[0].splines[x];
        for (int i = 0; i < TELA_TAPS; i++)
            along[spline->first + i - support->from[0]] += spline->value[i];
        count++;
    }
    const tela_spline *across = &plan->axes[1].splines[y], *up = &plan->axes[2].splines[z];
    for (int k = 0; k < plan->gauge.grid.z_taps; k++)
        for (int j = 0; j < TELA_TAPS; j++) {
            const int64_t row =
                (int64_t)(up->first + k - support->from[2]) * tela_span_length(support, 1) +
                across->first + j - support->from[1];
            for (int i = 0; i < width; i++)
                weights[row * width + i] += along[i] * across->value[j] * up->value[k];
        }
    return count;
}

static tela_status watch_grid(tela_device *device, const tela_grid *grid, grid_plan *plan,
                              const watched_points *watched, tela_error *error)
{
    tela_gauge *gauge = &plan->gauge;
    gauge->grid = *grid;
    gauge->span = support_of(grid, plan, &watched->span);
    const size_t count = (size_t)tela_span_points(&gauge->span), sums = TELA_LANES * sizeof(double);
    TELA_TRY(tela_device_reserve(device, &gauge->rows, (size_t)tela_span_rows(&gauge->span) * sums,
                                 "the means", error));
    TELA_TRY(tela_device_reserve(device, &gauge->planes,
                                 (size_t)tela_span_length(&gauge->span, 2) * sums, "the means",
                                 error));

    double *weights = calloc(count + (size_t)grid->size[0], sizeof *weights);
    float *shares = calloc(count + 1, sizeof *shares);
    tela_status status = weights && shares ? TELA_OK : tela_out_of_memory(error, "the means");
    if (status == TELA_OK) {
        double points = 0;
        for (int z = watched->span.from[2]; z < watched->span.to[2]; z++)
            for (int y = watched->span.from[1]; y < watched->span.to[1]; y++)
                points += weigh_row(plan, watched, y, z, weights + count, weights);
        for (size_t i = 0; i < count; i++) shares[i] = (float)(weights[i] / points);
        status = tela_device_store(device, &gauge->weights, shares, count * sizeof *shares,
                                   "the means", error);
    }
    free(weights);
    free(shares);
    return status;
}

tela_status tela_diffusion_watch(tela_diffusion *diffusion, tela_span span,
                                 bool (*holds)(const void *context, tela_point point),
                                 const void *context, tela_error *error)
{
    const watched_points watched = {span, holds, context};
    for (int g = 0; g < diffusion->chemicals.grid_count; g++)
        TELA_TRY(watch_grid(diffusion->device, &diffusion->chemicals.grids[g], &diffusion->plans[g],
                            &watched, error));
    return TELA_OK;
}

tela_status tela_diffusion_means(tela_diffusion *diffusion, double means[TELA_LANES],
                                 tela_error *error)
{
    tela_device *device = diffusion->device;
    memset(means, 0, TELA_LANES * sizeof *means);
    for (int g = 0; g < diffusion->chemicals.grid_count; g++) {
        const tela_gauge *gauge = &diffusion->plans[g].gauge;
        const int sums = tela_span_length(&gauge->span, 2) * TELA_LANES;
        TELA_TRY(diffusion->kernels->sum_rows(device, gauge, tela_span_rows(&gauge->span), error));
        TELA_TRY(diffusion->kernels->sum_planes(device, gauge, sums, error));
        TELA_TRY(tela_device_fetch(device, diffusion->planes, gauge->planes,
                                   (size_t)sums * sizeof(double), error));
        for (int i = 0; i < sums; i++) means[i % TELA_LANES] += diffusion->planes[i];
    }
    return TELA_OK;
}

tela_status tela_diffusion_hash(tela_diffusion *diffusion, uint64_t *hash, tela_error *error)
{
    TELA_TRY(tela_device_zero(diffusion->device, diffusion->hash, sizeof *hash, error));
    for (int g = 0; g < diffusion->chemicals.grid_count; g++) {
        const tela_grid_hash job = {diffusion->chemicals.grids[g], diffusion->hash};
        TELA_TRY(diffusion->kernels->hash(diffusion->device, &job, tela_span_rows(&job.grid.live),
                                          error));
    }
    return tela_device_fetch(diffusion->device, hash, diffusion->hash, sizeof *hash, error);
}
