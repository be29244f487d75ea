/* Diffusion against the lattice's own eigenvectors, which share nothing with how it is computed.
 * Rules run on the host here; the wound model's tests hold a GPU to the same bits. */
#include "diffusion_rig.h"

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
    tela_chemical_rates rates[TELA_LANES];
    for (int c = 0; c < TELA_LANES; c++)
        rates[c] = (tela_chemical_rates){test->spread[c], test->decay, 1, 1e-15};
    rig lone = open_rig(&on_cpu, &test->layout, rates);
    tela_diffusion *diffusion = lone.diffusion;

    const tela_point at = test->source;
    tela_secrete(tela_diffusion_chemicals(diffusion), at, 1, tela_lanes_of(1));
    tela_span sources = span_at(at);
    errors worst = {0};
    for (int step = 1; step <= 4; step++, sources = (tela_span){0}) {
        assert_ok(tela_diffusion_step(diffusion, sources, &error));
        for (int c = 0; step % 3 == 1 && c < test->layout.chemical_count; c++) {
            const errors now = compare(test, diffusion, c, step);
            worst = (errors){fmax(worst.value, now.value), fmax(worst.gradient, now.gradient),
                             fmax(worst.mean, now.mean)};
        }
    }
    close_rig(&lone);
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
    rig rigs[2] = {open_rig(&on_cpu, &layout, &rates), open_rig(&on_cpu, &layout, &rates)};
    tela_diffusion *ways[2] = {rigs[0].diffusion, rigs[1].diffusion};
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
    for (int way = 0; way < 2; way++) close_rig(&rigs[way]);
}

static void release_at(tela_diffusion *diffusion, tela_point at, float amount)
{
    tela_secrete(tela_diffusion_chemicals(diffusion), at, 1, tela_lanes_of(amount));
    assert_ok(tela_diffusion_step(diffusion, span_at(at), &error));
}

static void means_hold_at_any_magnitude(void **unused)
{
    (void)unused;
    const tela_diffusion_layout layout = {{70, 20, 9}, 3, {{TELA_FACE_WALL}}, 1, {2}};
    for (int power = -20; power <= 36; power += 4) {
        const double amount = pow(10, power);
        rig lone = open_rig(&on_cpu, &layout, &(tela_chemical_rates){8, 0, amount, 0});
        release_at(lone.diffusion, (tela_point){30, 4, 4}, (float)amount);
        double means[TELA_LANES];
        assert_ok(tela_diffusion_means(lone.diffusion, means, &error));
        assert_near(means[0] * 70 * 20 * 9 / amount, 1, 1e-4);
        close_rig(&lone);
    }
}

/* ---- Records ---- */

static void runs_that_no_diffusion_saved_are_refused(void **unused)
{
    (void)unused;
    const tela_diffusion_layout layout = {{150, 30, 1}, 2, WALL_AND_HELD, 2, {4, 1}};
    const tela_chemical_rates rates[] = {{15, 0, 1, 1e-9}, {2, 0, 1, 1e-9}};
    rig saved = open_rig(&on_cpu, &layout, rates), fresh = open_rig(&on_cpu, &layout, rates);
    release_at(saved.diffusion, (tela_point){70, 15, 0}, 1);
    const run_list runs = saved_runs(saved.diffusion);
    require(runs.count > 0, "nothing was saved");
    tela_coefficient_run bad[11];
    for (int i = 0; i < TELA_COUNT(bad); i++) bad[i] = runs.at[0];
    bad[0].chemical = 2;
    bad[1].spacing = 2;
    bad[2].values[3] = NAN;
    bad[3].values[0] = -INFINITY;
    bad[4].first[0] = -1;
    bad[5].first[1] = INT32_MAX;
    bad[6].first[2] = 1;
    bad[7].at[1]++;
    bad[8].count = 0;
    bad[9].count = TELA_LONGEST_RUN + 1;
    bad[10] = runs.at[1]; /* which ends its row */
    bad[10].count++;
    const char *const words[] = {"only 2", "spacing of 2", "not finite", "not finite"};
    for (int i = 0; i < TELA_COUNT(bad); i++)
        assert_fails(tela_diffusion_take(fresh.diffusion, &bad[i], 1, &error), TELA_BAD_INPUT,
                     i < TELA_COUNT(words) ? words[i] : "has no run");
    assert_ok(tela_diffusion_take(fresh.diffusion, runs.at, runs.count, &error));
    free(runs.at);
    close_rig(&saved);
    close_rig(&fresh);
}

/* ---- Refinement ---- */

typedef struct {
    tela_diffusion_layout layout;
    int finer[TELA_LANES];
    tela_point source;
} refinement;

/* The worst over the chemicals, against the field as it was. */
static errors refine_a_unit(const refinement *test)
{
    const tela_span all = lattice_of(&test->layout);
    tela_chemical_rates rates[TELA_LANES];
    for (int c = 0; c < TELA_LANES; c++)
        rates[c] = (tela_chemical_rates){3.5 * test->layout.spacing[c], 0.3, 1, 1e-15};
    rig old = open_rig(&on_cpu, &test->layout, rates),
        new = open_rig(&on_cpu, &test->layout, rates);
    release_at(old.diffusion, test->source, 1);
    release_at(new.diffusion, test->source, 1);
    tela_diffusion_layout layout = test->layout;
    memcpy(layout.spacing, test->finer, sizeof layout.spacing);
    for (int c = 0; c < TELA_LANES; c++) rates[c].spread = 3.5 * layout.spacing[c];
    assert_ok(tela_diffusion_refine(new.diffusion, &layout, rates, &error));

    double gaps[TELA_LANES] = {0}, peaks[TELA_LANES] = {0}, means[2][TELA_LANES];
    for (int64_t i = 0; i < tela_span_points(&all); i++) {
        const tela_point at = tela_span_point(&all, i);
        const tela_lanes was = tela_sense(tela_diffusion_chemicals(old.diffusion), at, false).level;
        const tela_lanes is = tela_sense(tela_diffusion_chemicals(new.diffusion), at, false).level;
        TELA_EACH_LANE(c) gaps[c] = fmax(gaps[c], fabs((double)is[c] - was[c]));
        TELA_EACH_LANE(c) peaks[c] = fmax(peaks[c], was[c]);
    }
    assert_ok(tela_diffusion_means(old.diffusion, means[0], &error));
    assert_ok(tela_diffusion_means(new.diffusion, means[1], &error));
    errors worst = {0};
    for (int c = 0; c < layout.chemical_count; c++) {
        assert_true(peaks[c] > 0);
        if (layout.spacing[c] == test->layout.spacing[c]) assert_near(gaps[c], 0, 0);
        worst.value = fmax(worst.value, gaps[c] / peaks[c]);
        worst.mean = fmax(worst.mean, fabs(means[1][c] / means[0][c] - 1));
    }
    close_rig(&old);
    close_rig(&new);
    print_message("value %.2g, mean %.2g\n", worst.value, worst.mean);
    return worst;
}

static void finer_splines_keep_the_field_and_its_mass(void **unused)
{
    (void)unused;
    /* No new knot meets an old one. A wide grid breaks up, and then narrow ones join. */
    const refinement tests[] = {
        {{{57, 70, 45}, 3, WALL_AND_HELD, 3, {4, 4, 4}}, {4, 2, 4}, {1, 66, 20}},
        {{{201, 333, 1}, 2, WALL_AND_HELD, 4, {8, 2, 16, 2}}, {2, 2, 8, 2}, {190, 150, 0}},
    };
    for (int i = 0; i < TELA_COUNT(tests); i++) {
        const errors worst = refine_a_unit(&tests[i]);
        assert_near(worst.value, 0, 1e-3); /* the splines' own error */
        assert_near(worst.mean, 0, 1e-6);
    }
}

static void points_and_nested_knots_keep_the_field_to_rounding(void **unused)
{
    (void)unused;
    const refinement tests[] = {
        {{{37, 45, 2}, 3, WALL_AND_HELD, 3, {4, 2, 1}}, {1, 1, 1}, {0, 20, 1}},
        {{{64, 96, 1}, 2, WALL_AND_HELD, 2, {8, 4}}, {2, 2}, {60, 3, 0}},
    };
    for (int i = 0; i < TELA_COUNT(tests); i++) {
        const errors worst = refine_a_unit(&tests[i]);
        assert_near(worst.value, 0, 1e-6);
        assert_near(worst.mean, 0, 1e-6);
    }
}

static void a_refined_field_steps_on_as_the_lattice_does(void **unused)
{
    (void)unused;
    experiment test = {{{97, 155, 1}, 2, WALL_AND_HELD, 1, {4}}, {16}, 0.2, {5, 70, 0}};
    rig lone = open_rig(&on_cpu, &test.layout, &(tela_chemical_rates){16, 0.2, 1, 1e-15});
    release_at(lone.diffusion, test.source, 1);
    const tela_chemical_rates slower = {8, 0.2, 1, 1e-15};
    test.layout.spacing[0] = 2;
    assert_ok(tela_diffusion_refine(lone.diffusion, &test.layout, &slower, &error));
    assert_ok(tela_diffusion_step(lone.diffusion, (tela_span){0}, &error));
    test.spread[0] = sqrt((16 * 16 + 8 * 8) / 2.0); /* variances add */
    const errors worst = compare(&test, lone.diffusion, 0, 2);
    assert_near(worst.value, 0, 1e-3);
    assert_near(worst.gradient, 0, 1e-2);
    assert_near(worst.mean, 0, 1e-4);

    test.layout.spacing[0] = 4;
    assert_fails(tela_diffusion_refine(lone.diffusion, &test.layout, &slower, &error),
                 TELA_BAD_INPUT, "only to finer");
    tela_diffusion_destroy(lone.diffusion);
    lone.diffusion = NULL;
    assert_int_equal(lone.device->used_bytes, 0);
    close_rig(&lone);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spacing_of_one_is_the_exact_operator),
        cmocka_unit_test(splines_follow_a_point_source_to_a_thousandth),
        cmocka_unit_test(secreting_a_row_at_once_adds_what_each_point_would),
        cmocka_unit_test(means_hold_at_any_magnitude),
        cmocka_unit_test(runs_that_no_diffusion_saved_are_refused),
        cmocka_unit_test(finer_splines_keep_the_field_and_its_mass),
        cmocka_unit_test(points_and_nested_knots_keep_the_field_to_rounding),
        cmocka_unit_test(a_refined_field_steps_on_as_the_lattice_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
