#include "space/axis.h"

#include <stdlib.h>

/* The inverse of M falls by 0.43 a place, so by this many it is below 1e-14. */
enum { INVERSE_REACH = 40 };

static tela_status band_create(int size, int half, tela_band *band, tela_error *error)
{
    half = tela_min(half, size - 1);
    *band = (tela_band){size, half, calloc((size_t)size * (size_t)(2 * half + 1), sizeof(double))};
    return band->entries ? TELA_OK : tela_out_of_memory(error, "the diffusion operator");
}

static int band_first(const tela_band *band, int row)
{
    return tela_max(0, row - band->half);
}

static int band_end(const tela_band *band, int row)
{
    return tela_min(band->size, row + band->half + 1);
}

int tela_band_reach(const tela_band *band)
{
    int reach = 0;
    for (int row = 0; row < band->size; row++)
        for (int column = band_first(band, row); column < band_end(band, row); column++)
            if (*tela_band_at(band, row, column) != 0) reach = tela_max(reach, abs(column - row));
    return reach;
}

void tela_band_free(tela_band *band)
{
    free(band->entries);
    *band = (tela_band){0};
}

/* ---- The splines ---- */

static int intervals_of(int points, int spacing)
{
    return (points + spacing - 1) / spacing;
}

/* Where splines would save nothing, a coefficient is a point. */
static bool is_exact(int points, int spacing)
{
    return intervals_of(points, spacing) + 2 >= points;
}

int tela_axis_coefficients(int points, int spacing)
{
    return is_exact(points, spacing) ? tela_max(points, TELA_TAPS)
                                     : intervals_of(points, spacing) + 2;
}

/* Knots that divide the axis evenly leave no sliver at its end, where M would be nearly singular.
 */
static tela_spline quadratic_spline(int point, int points, int intervals)
{
    const double per_point = (double)intervals / points;
    const double along = (point + 0.5) * per_point;
    const int first = (int)along;
    const double t = along - first;
    return (tela_spline){
        first,
        {(float)((1 - t) * (1 - t) / 2), (float)(0.5 + t * (1 - t)), (float)(t * t / 2)},
        {(float)((t - 1) * per_point), (float)((1 - 2 * t) * per_point), (float)(t * per_point)}};
}

/* Beyond a face the field is its mirror image, negated if the face is held. Moves *point inside,
 * and returns the sign. */
static int mirror(const tela_axis *axis, int *point)
{
    const int low = axis->faces[0] == TELA_FACE_HELD ? -1 : 1;
    const int high = axis->faces[1] == TELA_FACE_HELD ? -1 : 1;
    const int period = 2 * axis->points;
    const int periods = (*point - (*point < 0 ? period - 1 : 0)) / period;
    const int sign = periods % 2 != 0 ? low * high : 1;
    *point -= periods * period;
    if (*point < axis->points) return sign;
    *point = period - 1 - *point;
    return sign * high;
}

/* The value at the point itself, and a central difference. */
static tela_spline exact_spline(const tela_axis *axis, int point)
{
    tela_spline spline = {.first = tela_clamp(point - 1, 0, axis->coefficients - TELA_TAPS)};
    spline.value[point - spline.first] = 1;
    for (int side = -1; side <= 1; side += 2) {
        int neighbour = point + side;
        const int sign = mirror(axis, &neighbour);
        spline.slope[neighbour - spline.first] += 0.5F * (float)(side * sign);
    }
    return spline;
}

tela_status tela_axis_create(int points, int spacing, const tela_face faces[2], tela_axis *axis,
                             tela_error *error)
{
    *axis = (tela_axis){points,
                        tela_axis_coefficients(points, spacing),
                        {faces[0], faces[1]},
                        calloc((size_t)points, sizeof(tela_spline))};
    if (!axis->splines) return tela_out_of_memory(error, "the splines");
    TELA_TRY(band_create(axis->coefficients, TELA_TAPS - 1, &axis->mass, error));
    for (int point = 0; point < points; point++) {
        const tela_spline spline =
            is_exact(points, spacing)
                ? exact_spline(axis, point)
                : quadratic_spline(point, points, intervals_of(points, spacing));
        axis->splines[point] = spline;
        for (int i = 0; i < TELA_TAPS; i++)
            for (int j = 0; j < TELA_TAPS; j++)
                *tela_band_at(&axis->mass, spline.first + i, spline.first + j) +=
                    (double)spline.value[i] * spline.value[j];
    }
    return TELA_OK;
}

/* Spline n is highest in the middle of interval n - 1. */
int tela_axis_centre(const tela_axis *axis, int coefficient)
{
    if (axis->coefficients >= axis->points) return tela_min(coefficient, axis->points - 1);
    const int64_t halves = 2 * (int64_t)(axis->coefficients - 2);
    const int64_t point = (2 * (int64_t)coefficient - 1) * axis->points / halves;
    return tela_clamp((int)point, 0, axis->points - 1);
}

void tela_axis_free(tela_axis *axis)
{
    free(axis->splines);
    tela_band_free(&axis->mass);
    *axis = (tela_axis){0};
}

/* ---- The step ---- */

/* How far the exact step carries more than about 1e-14 of a source. */
static int kernel_reach(double spread)
{
    return (int)(8 * spread) + 12;
}

/* The exact step on an endless lattice is exp(-v) I_k(v) at a distance of k, with v = spread^2. The
 * Bessel functions' recurrence is stable downwards, and the kernel sums to one. */
static void endless_kernel(double spread, int reach, double *kernel)
{
    const double variance = spread * spread;
    double ratio = 0;
    for (int k = reach; k > 0; k--) kernel[k] = ratio = variance / (2 * k + variance * ratio);
    kernel[0] = 1;
    double sum = 1;
    for (int k = 1; k <= reach; k++) {
        kernel[k] *= kernel[k - 1];
        sum += 2 * kernel[k];
    }
    for (int k = 0; k <= reach; k++) kernel[k] /= sum;
}

/* Adds one point's part to P'GP. The faces enter by the method of images, which is exact. */
static void spread_point(const tela_axis *axis, int source, const double *kernel, int reach,
                         double *moments, tela_band *projected)
{
    const tela_spline *from = &axis->splines[source];
    const int first = axis->splines[tela_max(0, source - reach)].first;
    const int end = axis->splines[tela_min(axis->points - 1, source + reach)].first + TELA_TAPS;
    for (int row = first; row < end; row++) moments[row] = 0;
    for (int offset = -reach; offset <= reach; offset++) {
        int point = source + offset;
        const double share = mirror(axis, &point) * kernel[abs(offset)];
        const tela_spline *to = &axis->splines[point];
        for (int i = 0; i < TELA_TAPS; i++) moments[to->first + i] += share * to->value[i];
    }
    for (int row = first; row < end; row++)
        for (int i = 0; i < TELA_TAPS; i++)
            *tela_band_at(projected, row, from->first + i) += moments[row] * from->value[i];
}

/* M = L L', with L in the lower half of `factor`. A coefficient that pads a short axis has no mass,
 * and is given 1. */
static void factorise(const tela_band *mass, tela_band *factor)
{
    for (int row = 0; row < mass->size; row++)
        for (int column = band_first(mass, row); column <= row; column++) {
            double rest = *tela_band_at(mass, row, column);
            for (int k = band_first(mass, row); k < column; k++)
                rest -= *tela_band_at(factor, row, k) * *tela_band_at(factor, column, k);
            if (column < row)
                *tela_band_at(factor, row, column) = rest / *tela_band_at(factor, column, column);
            else
                *tela_band_at(factor, row, row) = rest > 0 ? sqrt(rest) : 1;
        }
}

/* Multiplies by M^-1 a vector that is nothing outside [first, end), before and after. */
static void solve(const tela_band *factor, int first, int end, double *vector)
{
    for (int row = first; row < end; row++) {
        for (int k = tela_max(first, row - factor->half); k < row; k++)
            vector[row] -= *tela_band_at(factor, row, k) * vector[k];
        vector[row] /= *tela_band_at(factor, row, row);
    }
    for (int row = end - 1; row >= first; row--) {
        for (int k = row + 1; k < tela_min(end, row + factor->half + 1); k++)
            vector[row] -= *tela_band_at(factor, k, row) * vector[k];
        vector[row] /= *tela_band_at(factor, row, row);
    }
}

/* Row `index` of the symmetric M^-1 (P'GP) M^-1. `scratch` holds two vectors. */
static void step_row(const tela_band *factor, const tela_band *projected, int index,
                     double *scratch, tela_band *step)
{
    double *dual = scratch, *spread = scratch + step->size;
    const int first = band_first(step, index), end = band_end(step, index);
    for (int i = first; i < end; i++) dual[i] = i == index;
    solve(factor, first, end, dual);
    for (int i = first; i < end; i++) {
        spread[i] = 0;
        for (int k = tela_max(first, i - projected->half);
             k < tela_min(end, i + projected->half + 1); k++)
            spread[i] += *tela_band_at(projected, i, k) * dual[k];
    }
    solve(factor, first, end, spread);

    double largest = 0;
    for (int i = first; i < end; i++) largest = fmax(largest, fabs(spread[i]));
    for (int i = first; i < end; i++)
        if (fabs(spread[i]) > fmax(1e-6 * largest, 1e-12))
            *tela_band_at(step, index, i) = spread[i];
}

tela_status tela_axis_step(const tela_axis *axis, double spread, tela_band *step, tela_error *error)
{
    const int size = axis->coefficients, reach = kernel_reach(spread);
    const int half = (int)fmin(size, (double)reach * size / axis->points) + TELA_TAPS + 1;
    tela_band projected = {0}, factor = {0};
    *step = (tela_band){0};
    double *scratch = calloc(2 * (size_t)size + (size_t)reach + 1, sizeof *scratch);
    tela_status status = scratch ? TELA_OK : tela_out_of_memory(error, "the diffusion operator");
    if (status == TELA_OK) status = band_create(size, half, &projected, error);
    if (status == TELA_OK) status = band_create(size, axis->mass.half, &factor, error);
    if (status == TELA_OK) status = band_create(size, half + INVERSE_REACH, step, error);
    if (status == TELA_OK) {
        double *kernel = scratch + 2 * (size_t)size;
        endless_kernel(spread, reach, kernel);
        for (int point = 0; point < axis->points; point++)
            spread_point(axis, point, kernel, reach, scratch, &projected);
        factorise(&axis->mass, &factor);
        for (int row = 0; row < size; row++) step_row(&factor, &projected, row, scratch, step);
    }
    tela_band_free(&projected);
    tela_band_free(&factor);
    free(scratch);
    return status;
}

/* ---- From one spacing to another ---- */

/* `point` is the first at which the column's spline counts, and `scratch` holds a vector. */
static tela_status transfer_column(const tela_axis *from, const tela_axis *to,
                                   const tela_band *factor, int column, int point, double *scratch,
                                   tela_sparse *transfer, tela_error *error)
{
    int last = point;
    while (last + 1 < from->points && from->splines[last + 1].first <= column) last++;
    const int first = tela_max(0, to->splines[point].first - INVERSE_REACH);
    const int end = tela_min(to->coefficients, to->splines[last].first + TELA_TAPS + INVERSE_REACH);
    for (int row = first; row < end; row++) scratch[row] = 0;
    for (; point <= last; point++) {
        const tela_spline *source = &from->splines[point], *target = &to->splines[point];
        for (int i = 0; i < TELA_TAPS; i++)
            scratch[target->first + i] +=
                (double)source->value[column - source->first] * target->value[i];
    }
    solve(factor, first, end, scratch);
    for (int row = first; row < end; row++) {
        const tela_entry entry = {row, column, (float)scratch[row]};
        if (fabsf(entry.value) > 1e-8F)
            TELA_TRY(TELA_APPEND(transfer, entry, "the splines", error));
    }
    return TELA_OK;
}

tela_status tela_axis_transfer(const tela_axis *from, const tela_axis *to, tela_sparse *transfer,
                               tela_error *error)
{
    tela_band factor = {0};
    double *scratch = calloc((size_t)to->coefficients, sizeof *scratch);
    if (!scratch) return tela_out_of_memory(error, "the splines");
    tela_status status = band_create(to->coefficients, to->mass.half, &factor, error);
    if (status == TELA_OK) factorise(&to->mass, &factor);
    for (int column = 0, point = 0; column < from->coefficients && status == TELA_OK; column++) {
        while (from->splines[point].first + TELA_TAPS <= column) point++;
        status = transfer_column(from, to, &factor, column, point, scratch, transfer, error);
    }
    tela_band_free(&factor);
    free(scratch);
    return status;
}
