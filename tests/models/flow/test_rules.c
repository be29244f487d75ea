/* The flow model's rules against the equations as they are usually written. */
#include "check.h"
#include "models/flow/fit.h"
#include "models/flow/womersley.h"

static double draw(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (double)(*seed >> 11) / 0x1p52 - 1;
}

static void directions_are_those_of_d3q19(void **unused)
{
    (void)unused;
    uint32_t seen = 0;
    double weight = 1.0 / 3;
    for (int i = 1; i < FLOW_DIRECTIONS; i++) {
        const tela_point step = flow_step_of(i), back = flow_step_of(flow_opposite(i));
        assert_true(step.x == -back.x && step.y == -back.y && step.z == -back.z);
        assert_int_equal(step.x * step.x + step.y * step.y + step.z * step.z,
                         3 - flow_shares_of(i));
        seen |= 1U << (13 + step.x + 3 * step.y + 9 * step.z);
        weight += flow_weight_of(i);
    }
    assert_int_equal(tela_count_bits(seen), 18);
    assert_near(weight, 1, 1e-7);
}

typedef struct {
    double density, velocity[3], flux[3][3];
} textbook;

static textbook textbook_moments(const flow_real *f)
{
    textbook m = {0};
    for (int i = 0; i < FLOW_DIRECTIONS; i++) {
        m.density += f[i][0];
        for (int a = 0; a < 3; a++) m.velocity[a] += (double)f[i][0] * flow_step_along(i, a);
        for (int n = 0; n < 9; n++)
            m.flux[n / 3][n % 3] +=
                (double)f[i][0] * flow_step_along(i, n / 3) * flow_step_along(i, n % 3);
    }
    for (int n = 0; n < 9; n++) m.flux[n / 3][n % 3] -= m.velocity[n / 3] * m.velocity[n % 3];
    const double trace = m.flux[0][0] + m.flux[1][1] + m.flux[2][2];
    for (int a = 0; a < 3; a++) m.flux[a][a] -= trace / 3;
    return m;
}

static double textbook_population(const textbook *m, int i, double kept)
{
    double along = 0, square = 0, in_plane = 0, flux = 0;
    for (int a = 0; a < 3; a++) {
        along += flow_step_along(i, a) * m->velocity[a];
        square += pow(m->velocity[a], 2);
        in_plane += pow(flow_step_along(i, a) * m->velocity[a], 2);
        for (int b = 0; b < 3; b++)
            flux += flow_step_along(i, a) * flow_step_along(i, b) * m->flux[a][b];
    }
    if (i == 0) return (m->density - square) / 3;
    const double rest = m->density + 3 * along + 4.5 * kept * flux;
    return i < FLOW_FIRST_DIAGONAL ? (rest + 6 * along * along - 3 * square) / 18
                                   : (rest + 4.5 * along * along - 1.5 * in_plane) / 36;
}

static void collisions_follow_their_equations(void **unused)
{
    (void)unused;
    uint64_t seed = 1;
    for (int trial = 0; trial < 200; trial++) {
        flow_real f[FLOW_DIRECTIONS], relaxed[FLOW_DIRECTIONS];
        for (int i = 0; i < FLOW_DIRECTIONS; i++)
            relaxed[i] = f[i] = flow_all((float)(0.03 * draw(&seed)));
        const float rate = (float)(1 + draw(&seed)), odd_rate = (float)(1 + draw(&seed));
        const textbook exact = textbook_moments(f);
        const flow_moments m = flow_moments_of(f);
        const flow_parts parts = flow_regularise(&m, flow_all(1 - rate));
        flow_relax(relaxed, &m, flow_all(rate), flow_all(odd_rate));
        for (int i = 0; i < FLOW_DIRECTIONS; i++) {
            assert_near(flow_population(parts.at, i)[0], textbook_population(&exact, i, 1 - rate),
                        2e-8);
            const double out = f[i][0] - textbook_population(&exact, i, 0),
                         back = i == 0 ? out
                                       : f[flow_opposite(i)][0] -
                                             textbook_population(&exact, flow_opposite(i), 0);
            assert_near(relaxed[i][0],
                        f[i][0] - rate * (out + back) / 2 - odd_rate * (out - back) / 2, 6e-8);
        }
    }
}

static void walls_interpolate_as_bouzidi_does(void **unused)
{
    (void)unused;
    const float leaving = 1, following = 0.25F, parting = -0.5F;
    for (int n = 0; n <= 100; n++) {
        const float q = (float)n / 100;
        const double exact = q < 0.5 ? 2 * q * leaving + (1 - 2 * q) * following
                                     : leaving / (2 * q) + (1 - 1 / (2 * q)) * parting;
        const flow_real loss = flow_wall_loss(flow_all(flow_wall_code(q, true)), flow_all(leaving),
                                              flow_all(following), flow_all(parting));
        assert_near(leaving - loss[0], exact, 1.5 * 0.5 / FLOW_BLEND_STEPS + 1e-6);
    }
    assert_int_equal(flow_wall_code(0.2F, false), flow_wall_code(0.5F, true));
}

static void halves_are_exact_and_round_down(void **unused)
{
    (void)unused;
    assert_near(tela_half_value(0x3c00), 1, 0);
    assert_near(tela_half_value(0xfbff), -65504, 0);
    assert_near(tela_half_value(1), 0x1p-24, 0);
    assert_int_equal(tela_half_below(1e9F), 0x7bff);
    for (uint16_t half = 0; half < 0x7bff; half++) {
        assert_int_equal(tela_half_below(-tela_half_value(half)), half | 0x8000);
        assert_int_equal(tela_half_below(nextafterf(tela_half_value(half + 1), 0)), half);
    }
}

/* On both sides of where the Bessel functions change their method. */
static void womersley_profiles_carry_a_unit_flow(void **unused)
{
    (void)unused;
    enum { RINGS = 2000 };
    static const double numbers[] = {0.1, 4, 9, 30};
    for (int n = 0; n < TELA_COUNT(numbers); n++) {
        double means[FLOW_TERMS] = {0};
        float shapes[FLOW_TERMS];
        for (int ring = 0; ring < RINGS; ring++) {
            const double reach = (ring + 0.5) / RINGS;
            flow_womersley_shapes(numbers[n], reach, shapes);
            for (int i = 0; i < FLOW_TERMS; i++) means[i] += 2 * reach * shapes[i] / RINGS;
        }
        flow_womersley_shapes(numbers[n], 1, shapes);
        for (int i = 0; i < FLOW_TERMS; i++) {
            assert_near(means[i], i == 0 || i % 2 == 1, 2e-5);
            assert_near(shapes[i], 0, 1e-6);
        }
    }
}

static void a_fit_finds_its_own_kind_of_polynomial(void **unused)
{
    (void)unused;
    uint64_t seed = 2;
    for (int trial = 0; trial < 50; trial++) {
        flow_fit fit = {trial % 2 ? FLOW_LINEAR : FLOW_QUADRATIC};
        double places[40][3], found = 0;
        for (int n = 0; n < 40; n++) {
            for (int c = 0; c < 3; c++) places[n][c] = 2 * draw(&seed) + 0.5;
            flow_fit_add(&fit, places[n], 1 + n % 3);
        }
        flow_fit_solve(&fit);
        for (int n = 0; n < 40; n++) {
            const double *at = places[n], bend = fit.terms == FLOW_QUADRATIC;
            found += (1 + n % 3) * flow_fit_weight(&fit, at) *
                     (7 + at[0] - 2 * at[2] + bend * at[1] * (at[1] - at[0]));
        }
        assert_near(found, 7, 2e-3);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(directions_are_those_of_d3q19),
        cmocka_unit_test(collisions_follow_their_equations),
        cmocka_unit_test(walls_interpolate_as_bouzidi_does),
        cmocka_unit_test(halves_are_exact_and_round_down),
        cmocka_unit_test(womersley_profiles_carry_a_unit_flow),
        cmocka_unit_test(a_fit_finds_its_own_kind_of_polynomial),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
