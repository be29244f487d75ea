/* The grid and the foci where every voxel has a cell. */
#include "anatomies.h"

static bool always(tela_point voxel)
{
    (void)voxel;
    return true;
}

static void sizes_round_to_whole_voxels(void **state)
{
    (void)state;
    lung_anatomy a = anatomy_of("seed: 1");
    assert_size(&a, 1000, 1000, 1);
    assert_near(a.lung_voxels, 48000.0 * 40000 * 20000, 0);
    assert_int_equal(a.focus_count, 1);
    assert_point(a.foci[0].voxel, 500, 500, 0);
    lung_anatomy_free(&a);

    a = anatomy_of("tissue.size: [348 um, 52 um, 5 um]");
    assert_size(&a, 70, 10, 1);
    assert_cells(&a, always);
    lung_anatomy_free(&a);

    a = anatomy_of("tissue.size: [240 mm, 200 mm, 100 mm]");
    assert_int_equal(a.cell_count, 38400000000000);
    assert_point(a.foci[0].voxel, 24000, 20000, 10000);
    lung_anatomy_free(&a);
}

static void uniform_foci_fill_x_outermost(void **state)
{
    (void)state;
    lung_anatomy a = anatomy_of("tissue.size: [100 um, 50 um], infection.foci: 5");
    static const int expected[5][2] = {{5, 3}, {10, 3}, {15, 3}, {5, 6}, {10, 6}};
    assert_int_equal(a.focus_count, 5);
    for (int n = 0; n < 5; n++) assert_point(a.foci[n].voxel, expected[n][0], expected[n][1], 0);
    lung_anatomy_free(&a);

    a = anatomy_of("tissue.size: [50 mm, 50 mm], infection.foci: 16");
    for (int n = 0; n < 16; n++)
        assert_point(a.foci[n].voxel, 2000 * (n % 4 + 1), 2000 * (n / 4 + 1), 0);
    lung_anatomy_free(&a);

    a = anatomy_of("tissue.size: [150 um, 150 um, 150 um], infection.foci: 8");
    for (int n = 0; n < 8; n++)
        assert_point(a.foci[n].voxel, 10 * (n % 2 + 1), 10 * (n / 2 % 2 + 1), 10 * (n / 4 + 1));
    lung_anatomy_free(&a);
}

static void random_foci_keep_from_the_edges_and_follow_the_seed(void **state)
{
    (void)state;
#define KEYS "tissue.size: [125 um, 50 um], infection: {foci: 3200, placement: random}"
    lung_anatomy a = anatomy_of(KEYS), same = anatomy_of(KEYS),
                 other = anatomy_of("seed: 2, " KEYS);
    assert_memory_equal(a.foci, same.foci, 3200 * sizeof *a.foci);
    assert_memory_not_equal(a.foci, other.foci, 3200 * sizeof *a.foci);
    assert_point(a.foci[0].voxel, 2, 1, 0);
    assert_point(a.foci[3199].voxel, 21, 8, 0);
    int columns[25] = {0};
    for (int n = 0; n < 3200; n++) columns[a.foci[n].voxel.x]++;
    for (int x = 0; x < 25; x++) {
        const double mean = x >= 2 && x < 22 ? 160 : 0;
        assert_near(columns[x], mean, 5 * sqrt(mean));
    }
    lung_anatomy_free(&a);
    lung_anatomy_free(&same);
    lung_anatomy_free(&other);
}

static void sites_are_sorted_by_step_and_replace_the_usual_focus(void **state)
{
    (void)state;
    lung_anatomy a =
        anatomy_of("infection.sites: [{position: [0 um, 0 um], at: 30 d}, "
                   "{position: [0.145 mm, 9 um], at: 89 s}, {position: [1 mm, 2 mm]}]");
    assert_warned("infection.sites.0 comes at 43200 min");
    assert_int_equal(a.focus_count, 3);
    assert_point(a.foci[0].voxel, 200, 400, 0);
    assert_point(a.foci[1].voxel, 29, 1, 0);
    assert_point((tela_point){a.foci[0].step, a.foci[1].step, a.foci[2].step}, 0, 1, 43200);
    lung_anatomy_free(&a);

    a = anatomy_of("infection: {foci: 2, sites: [{position: [0 um, 0 um]}]}");
    assert_int_equal(a.focus_count, 3);
    lung_anatomy_free(&a);
    a = anatomy_of("tissue.size: [5 um, 5 um], infection.foci: 0");
    assert_int_equal(a.focus_count, 0);
    lung_anatomy_free(&a);
}

static void impossible_worlds_are_refused(void **state)
{
    (void)state;
    refused("tissue.size: [1 mm, 2 um]", "under half a voxel of 5 um along y");
    refused("tissue.size: [6 m, 1 mm]", "the most is 1048576");
    refused("tissue.size: [240 mm, 200 mm, 101 mm]", "more than the whole lung's");
    refused("infection.sites: [{position: [1 mm, 5 mm]}]", "outside the grid");
    refused("infection.sites: [{position: [1 mm, 1 mm, 5 um]}]", "its z is 5 um");
    refused("tissue.size: [50 um, 50 um], infection.foci: 100", "no room for 100");
    refused("tissue.size: [10 um, 10 um]", "no room for 1 ");
    refused("infection: {foci: 1e9, placement: random}", "the most is");
    refused("airways.generations: 2, scan.file: a.png", "airways and scan both");
    refused("airways.generations: 2, tissue.lung_model: a", "tissue.lung_model and airways both");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_round_to_whole_voxels),
        cmocka_unit_test(uniform_foci_fill_x_outermost),
        cmocka_unit_test(random_foci_keep_from_the_edges_and_follow_the_seed),
        cmocka_unit_test(sites_are_sorted_by_step_and_replace_the_usual_focus),
        cmocka_unit_test(impossible_worlds_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
