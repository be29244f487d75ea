/* A cell's step has the mean and the variance that its speed and motility call for. */
#include "check.h"
#include "models/wound/rates.h"

enum { DRAWS = 200000 };

static void a_walk_has_its_variance_at_any_resolution(void **unused)
{
    (void)unused;
    static const double variances[] = {0.01, 0.2, 0.5, 0.7, 1.02, 3, 30.6, 400};
    for (int i = 0; i < TELA_COUNT(variances); i++) {
        wound_params params = {.step = 0.5, .tissue = {.patch = 10}, .cells = {.per_agent = 1}};
        params.cells.kinds[NEUTROPHIL].motility = variances[i] * 100;
        const wound_anatomy anatomy = {0};
        const float jump = wound_rules_of(&params, &anatomy).kinds[NEUTROPHIL].jump;
        double sum = 0, squares = 0;
        for (uint64_t id = 0; id < DRAWS; id++) {
            const tela_point step =
                wound_random_offset(jump, 3, tela_random((tela_rng){1, 0}, id, DRAW_CELL));
            sum += step.x + step.y + step.z;
            squares += step.x * step.x + step.y * step.y + step.z * step.z;
        }
        assert_near(sum / (3 * DRAWS), 0, 5 * sqrt(variances[i] / (3 * DRAWS)));
        assert_near(squares / (3 * DRAWS), variances[i],
                    0.01 * variances[i] + 0.01 * sqrt(variances[i]));
    }
}

static void drift_climbs_the_attractants_at_the_saturating_speed(void **unused)
{
    (void)unused;
    wound_rules rules = {.kinds[MACROPHAGE] = {.speed = 2, .like = MACROPHAGE},
                         .attractants[MACROPHAGE].at = {[TNF] = 1, [TGF] = 1}};
    for (int c = 0; c < CHEMICALS; c++) rules.per_half_effect.at[c] = c == TGF ? 0.5F : 1;
    tela_reading reading = {0};
    reading.level[TNF] = 1.01F;
    reading.level[TGF] = 4.02F;
    reading.level[IL8] = reading.slope[2][IL8] = 50; /* which does not attract it */
    reading.slope[0][TNF] = 3;
    reading.slope[1][TGF] = -8;
    const wound_drift drift =
        wound_chemotaxis(&rules, &rules.kinds[MACROPHAGE], wound_sensed(&rules, reading.level),
                         &reading, TELA_UNRULED);
    assert_near(drift.x, 2 * 0.75 * 0.6, 1e-6);
    assert_near(drift.y, 2 * 0.75 * -0.8, 1e-6);
    assert_near(drift.z, 0, 0);

    double sum = 0;
    for (uint64_t id = 0; id < DRAWS; id++)
        sum += wound_offset(drift, 0.3F, 3, tela_random((tela_rng){1, 0}, id, DRAW_CELL)).y;
    assert_near(sum / DRAWS, drift.y, 0.005);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_walk_has_its_variance_at_any_resolution),
        cmocka_unit_test(drift_climbs_the_attractants_at_the_saturating_speed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
