/* Diffusion against the lattice's own eigenvectors, which share nothing with how it is computed.
 * Rules run on the host here; the wound model's tests hold a GPU to the same bits. */
#include "devices.h"
#include "space/diffusion.h"

static const double pi = 3.14159265358979323846;

/* What a unit at `source` has become at each point of an axis, once it has spread to `variance`. */
static void green(int points, const tela_face faces[2], int source, double variance, double *values)
{
    const bool wall = faces[0] == TELA_FACE_WALL;
    const double shift = faces[0] != faces[1] ? 0.5 : wall ? 0 : 1;
    for (int i = 0; i < points; i++) values[i] = 0;
    for (int mode = 0; mode < points; mode++) {
        const double wave = pi * (mode + shift) / points, phase = wall ? 0 : pi / 2;
        double norm = 0;
        for (int i = 0; i < points; i++) norm += pow(cos(wave * (i + 0.5) - phase), 2);
        const double weight =
            exp(variance * (cos(wave) - 1)) * cos(wave * (source + 0.5) - phase) / norm;
        for (int i = 0; i < points; i++) values[i] += weight * cos(wave * (i + 0.5) - phase);
    }
}

typedef struct {
    tela_diffusion_layout layout;
    double spread[TELA_LANES], decay;
    tela_point source;
} experiment;

typedef struct {
    double value, gradient, mean; /* largest over the peak; relative L2; relative */
} errors;

static bool everywhere(const void *context, tela_point point)
{
    (void)context, (void)point;
    return true;
}

/* The exact operator's slope is a central difference. A spline's is a true derivative, and that
 * difference is itself 1 % off it at a spread of 8 points. */
static double slope_at(const double *value, bool derivative)
{
    const double near = (value[1] - value[-1]) / 2, far = (value[2] - value[-2]) / 4;
    return derivative ? (4 * near - far) / 3 : near;
}

static errors compare(const experiment *test, tela_diffusion *diffusion, int chemical, int steps)
{
    enum { LONGEST = 160 };
    const int *size = test->layout.size,
              source[3] = {test->source.x, test->source.y, test->source.z};
    double along[3][LONGEST] = {{0}, {0}, {1}};
    for (int axis = 0; axis < 3 && axis < test->layout.dimensions; axis++)
        green(size[axis], test->layout.faces[axis], source[axis],
              steps * pow(test->spread[chemical], 2), along[axis]);
    const double left = (test->decay > 0 ? -expm1(-test->decay) / test->decay : 1) *
                        exp(-test->decay * (steps - 1));

    const tela_span all = {.to = {size[0], size[1], size[2]}};
    double worst = 0, peak = 0, sum = 0, slope_error = 0, slopes = 0;
    for (int64_t i = 0; i < tela_span_points(&all); i++) {
        const tela_point p = tela_span_point(&all, i);
        const double across = left * along[0][p.x] * along[2][p.z], exact = across * along[1][p.y];
        sum += exact;
        if (i % 7 != 0) continue;
        const tela_reading reading = tela_sense(tela_diffusion_chemicals(diffusion), p, true);
        worst = fmax(worst, fabs(reading.level[chemical] - exact));
        peak = fmax(peak, exact);
        if (p.y < 2 || p.y >= size[1] - 2) continue;
        const double slope = across * slope_at(&along[1][p.y], test->layout.spacing[chemical] > 1);
        slope_error += pow(reading.slope[1][chemical] - slope, 2);
        slopes += slope * slope;
    }
    double means[TELA_LANES];
    assert_ok(tela_diffusion_means(diffusion, means, &error));
    return (errors){worst / peak, sqrt(slope_error / slopes),
                    fabs(means[chemical] * (double)tela_span_points(&all) / sum - 1)};
}

/* The worst errors over every chemical, after one step and after four. */
static errors release_a_unit(const experiment *test)
{
    tela_device *device = open_or_skip(&on_cpu);
    tela_diffusion *diffusion = NULL;
    tela_chemical_rates rates[TELA_LANES];
    for (int c = 0; c < TELA_LANES; c++)
        rates[c] = (tela_chemical_rates){test->spread[c], test->decay, 1, 1e-15};
    const int *size = test->layout.size;
    assert_ok(tela_diffusion_create(device, &test->layout, &diffusion, &error));
    assert_ok(tela_diffusion_set_rates(diffusion, rates, &error));
    assert_ok(tela_diffusion_watch(diffusion, (tela_span){.to = {size[0], size[1], size[2]}},
                                   everywhere, NULL, &error));

    const tela_point at = test->source;
    tela_secrete(tela_diffusion_chemicals(diffusion), at, 1, tela_lanes_of(1));
    tela_span sources = {{at.x, at.y, at.z}, {at.x + 1, at.y + 1, at.z + 1}};
    errors worst = {0};
    for (int step = 1; step <= 4; step++, sources = (tela_span){0}) {
        assert_ok(tela_diffusion_step(diffusion, sources, &error));
        for (int c = 0; step % 3 == 1 && c < test->layout.chemical_count; c++) {
            const errors now = compare(test, diffusion, c, step);
            worst = (errors){fmax(worst.value, now.value), fmax(worst.gradient, now.gradient),
                             fmax(worst.mean, now.mean)};
        }
    }
    tela_diffusion_destroy(diffusion);
    tela_device_close(device);
    print_message("value %.2g, gradient %.2g, mean %.2g\n", worst.value, worst.gradient,
                  worst.mean);
    return worst;
}

#define WALL_AND_HELD                                                       \
    {                                                                       \
        {TELA_FACE_WALL, TELA_FACE_HELD}, {TELA_FACE_HELD, TELA_FACE_HELD}, \
        {                                                                   \
            TELA_FACE_WALL, TELA_FACE_WALL                                  \
        }                                                                   \
    }

static void a_spacing_of_one_is_the_exact_operator(void **unused)
{
    (void)unused;
    const experiment tests[] = {
        {{{21, 30, 17}, 3, WALL_AND_HELD, 3, {1, 1, 1}}, {0.3, 2, 9}, 0.7, {1, 20, 16}},
        {{{2, 40, 1}, 3, WALL_AND_HELD, 1, {1}}, {1.5}, 0, {1, 14, 0}},
        {{{50, 61, 1}, 2, WALL_AND_HELD, 2, {1, 1}}, {15.5, 4}, 2, {7, 30, 0}},
    };
    for (int i = 0; i < TELA_COUNT(tests); i++) {
        const errors worst = release_a_unit(&tests[i]);
        assert_near(worst.value, 0, 1e-5);
        assert_near(worst.gradient, 0, 1e-5);
        assert_near(worst.mean, 0, 1e-5);
    }
}

static void splines_follow_a_point_source_to_a_thousandth(void **unused)
{
    (void)unused;
    const int r = tela_spacing_for(15.5);
    assert_int_equal(r, 4);
    const experiment tests[] = {
        {{{110, 150, 131}, 3, WALL_AND_HELD, 1, {r}}, {15.5}, 0.69, {20, 77, 60}},
        /* Three share a wide grid, and two have their own. */
        {{{97, 155, 1}, 2, WALL_AND_HELD, 5, {4, 2, 4, 8, 4}},
         {15.5, 8, 27, 33, 14.4},
         0.69,
         {0, 70, 0}},
    };
    for (int i = 0; i < TELA_COUNT(tests); i++) {
        const errors worst = release_a_unit(&tests[i]);
        assert_near(worst.value, 0, 1e-3);
        assert_near(worst.gradient, 0, 1e-2);
        assert_near(worst.mean, 0, 1e-4);
    }
}

static void secreting_a_row_at_once_adds_what_each_point_would(void **unused)
{
    (void)unused;
    const tela_diffusion_layout layout = {{45, 20, 20}, 3, WALL_AND_HELD, 1, {4}};
    const tela_chemical_rates rates = {15, 0, 3, 0};
    const uint32_t points = 0x8F00B6D1;
    tela_device *device = open_or_skip(&on_cpu);
    tela_diffusion *ways[2];
    for (int way = 0; way < 2; way++) {
        assert_ok(tela_diffusion_create(device, &layout, &ways[way], &error));
        assert_ok(tela_diffusion_set_rates(ways[way], &rates, &error));
    }
    tela_secrete(tela_diffusion_chemicals(ways[0]), (tela_point){9, 5, 6}, points,
                 tela_lanes_of(3));
    TELA_EACH_BIT(n, points)
        tela_secrete(tela_diffusion_chemicals(ways[1]), (tela_point){9 + n, 5, 6}, 1,
                     tela_lanes_of(3));
    for (int way = 0; way < 2; way++)
        assert_ok(tela_diffusion_step(ways[way], (tela_span){.to = {45, 20, 20}}, &error));
    for (int x = 0; x < 45; x++) {
        const double each =
            tela_sense(tela_diffusion_chemicals(ways[1]), (tela_point){x, 9, 9}, false).level[0];
        assert_true(each > 0);
        assert_near(
            tela_sense(tela_diffusion_chemicals(ways[0]), (tela_point){x, 9, 9}, false).level[0],
            each, 1e-4 * each);
    }
    for (int way = 0; way < 2; way++) tela_diffusion_destroy(ways[way]);
    tela_device_close(device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spacing_of_one_is_the_exact_operator),
        cmocka_unit_test(splines_follow_a_point_source_to_a_thousandth),
        cmocka_unit_test(secreting_a_row_at_once_adds_what_each_point_would),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
