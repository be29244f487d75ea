/* Generated airways, against their definition applied to every voxel and every tube. */
#include "anatomies.h"

#include "models/lung/lobes.h"

typedef struct {
    double start[3], direction[3], length, radius;
} tube;

static struct {
    const lung_lobe *lobe;
    tube tubes[256];
    int count, dimensions;
    bool lining;
} plain;

static void branch(int row, const double start[3], const double d[3], const double w[3])
{
    const lung_airway *airway = &plain.lobe->airways[row];
    const double length = airway->length_um / 5.0;
    require(plain.count < TELA_COUNT(plain.tubes), "too many tubes");
    plain.tubes[plain.count++] = (tube){
        {start[0], start[1], start[2]}, {d[0], d[1], d[2]}, length, airway->diameter_um / 10.0};
    if (++row == plain.lobe->generations) return;
    const double angle = airway[1].angle_deg * M_PI / 180;
    for (int sign = 1; sign >= -1; sign -= 2) {
        double end[3], direction[3], side[3];
        for (int a = 0; a < 3; a++) {
            const int b = (a + 1) % 3, c = (a + 2) % 3;
            end[a] = start[a] + length * d[a];
            direction[a] = d[a] * cos(angle) + sign * w[a] * sin(angle);
            side[a] = plain.dimensions == 3 ? d[b] * w[c] - d[c] * w[b]
                                            : w[a] * cos(angle) - sign * d[a] * sin(angle);
        }
        branch(row, end, direction, side);
    }
}

static bool inside(int x, int y, int z)
{
    for (const tube *t = plain.tubes; t < plain.tubes + plain.count; t++) {
        const double p[3] = {x + 0.5 - t->start[0], y + 0.5 - t->start[1], z + 0.5 - t->start[2]};
        double along = p[0] * t->direction[0] + p[1] * t->direction[1] + p[2] * t->direction[2];
        along = along < 0 ? 0 : along > t->length ? t->length : along;
        double square = 0;
        for (int a = 0; a < 3; a++)
            square += (p[a] - along * t->direction[a]) * (p[a] - along * t->direction[a]);
        if (square <= t->radius * t->radius) return true;
    }
    return false;
}

static bool has_cell(tela_point v)
{
    if (!inside(v.x, v.y, v.z)) return !plain.lining;
    const int up = plain.dimensions == 3;
    return plain.lining &&
           !(inside(v.x - 1, v.y, v.z) && inside(v.x + 1, v.y, v.z) && inside(v.x, v.y - 1, v.z) &&
             inside(v.x, v.y + 1, v.z) && inside(v.x, v.y, v.z - up) && inside(v.x, v.y, v.z + up));
}

static void compare(int lobe, int generations, bool lining, int x, int y, int z)
{
    char keys[256];
    (void)snprintf(keys, sizeof keys,
                   "tissue.size: [%d um, %d um, %d um], airways: {lobe: %s, generations: %d, "
                   "cells: %s}",
                   5 * x, 5 * y, 5 * z, lung_lobes[lobe].name, generations,
                   lining ? "lining" : "around");
    lung_anatomy a = anatomy_of(keys);
    plain.lobe = &lung_lobes[lobe];
    plain.count = 0;
    plain.dimensions = a.dimensions;
    plain.lining = lining;
    branch(plain.lobe->generations - generations, (double[]){x / 2.0, 0, z / 2.0},
           (double[]){0, 1, 0}, (double[]){1, 0, 0});
    assert_cells(&a, has_cell);
    assert_true(has_cell(a.foci[0].voxel));
    lung_anatomy_free(&a);
}

static void cells_follow_the_definition(void **state)
{
    (void)state;
    compare(0, 1, true, 65, 90, 64);
    compare(1, 3, true, 150, 260, 70);
    compare(2, 3, false, 121, 250, 41);
    compare(3, 6, true, 701, 600, 1);
    compare(4, 5, false, 500, 500, 1);
}

static void four_generations_have_the_reference_count(void **state)
{
    (void)state;
    lung_anatomy a = anatomy_of("tissue.size: [2 mm, 2 mm, 1.5 mm], airways.generations: 4");
    assert_near(a.cell_count, 210396, 0.003 * 210396);
    assert_string_equal(last_warning.message, "");
    lung_anatomy_free(&a);
}

static void the_cells_of_very_many_tubes_are_estimated(void **state)
{
    (void)state;
    lung_anatomy a = anatomy_of("tissue.size: [30 mm, 30 mm, 10 um], infection.foci: 0, "
                                "airways.generations: 17");
    assert_warned("is an estimate (standard error 1.4%)");
    /* The tree is its own mirror image in z, so the two layers are alike. */
    double cells = 0;
    for (tela_point at = {0, 0, 0}; at.y < a.size[1]; at.y++)
        for (at.x = 0; at.x < a.size[0]; at.x += 32)
            cells += 2 * tela_count_bits(lung_cells_along(&a, at, 32));
    assert_near(a.cell_count, cells, 3 * 0.014 * cells);
    lung_anatomy_free(&a);
}

static void the_first_generations_have_one_child(void **state)
{
    (void)state;
    lung_anatomy a = anatomy_of("tissue.size: [30 mm, 128 mm], infection.foci: 0, "
                                "airways: {generations: 24, cells: around}");
    /* The main bronchus leaves the trachea at 25 degrees, towards +x only. */
    const int aside = (int)(6000 * sin(25 * M_PI / 180)),
              y = 20000 + (int)(6000 * cos(25 * M_PI / 180));
    assert_int_equal(lung_cells_along(&a, (tela_point){3000 + aside, y, 0}, 1), 0);
    assert_int_equal(lung_cells_along(&a, (tela_point){3000 - aside, y, 0}, 1), 1);
    lung_anatomy_free(&a);
}

static void impossible_airways_are_refused(void **state)
{
    (void)state;
    refused("airways.generations: 25", "the right_upper lobe has only 24 generations");
    refused("airways.generations: 24", "there are no cells");
    refused("airways: {generations: 26, lobe: right_lower, cells: around}", "20.1 mm wide");
}

static void the_table_is_the_published_one(void **state)
{
    (void)state;
    FILE *file = fopen(SHARED_FOLDER "/reference/lung/airway-dimensions.csv", "r");
    if (!file) {
        print_message("no airway-dimensions.csv in " SHARED_FOLDER "\n");
        skip();
        return;
    }
    char line[128];
    require(fgets(line, sizeof line, file), "no header");
    for (const lung_lobe *lobe = lung_lobes; lobe < lung_lobes + LUNG_LOBES; lobe++) {
        for (int n = 0; n < lobe->generations; n++) {
            require(fgets(line, sizeof line, file), "too few rows");
            char *at = line + strlen(lobe->name);
            assert_memory_equal(line, lobe->name, strlen(lobe->name));
            assert_near(strtod(at + 1, &at), n + 1, 0);
            assert_int_equal(strtod(at + 1, &at) == 1, n < lobe->unbranched);
            assert_near(1000 * strtod(at + 1, &at), lobe->airways[n].length_um, 1e-6);
            assert_near(1000 * strtod(at + 1, &at), lobe->airways[n].diameter_um, 1e-6);
            assert_near(strtod(at + 1, &at), lobe->airways[n].angle_deg, 0);
        }
    }
    assert_null(fgets(line, sizeof line, file));
    (void)fclose(file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cells_follow_the_definition),
        cmocka_unit_test(four_generations_have_the_reference_count),
        cmocka_unit_test(the_cells_of_very_many_tubes_are_estimated),
        cmocka_unit_test(the_first_generations_have_one_child),
        cmocka_unit_test(impossible_airways_are_refused),
        cmocka_unit_test(the_table_is_the_published_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
