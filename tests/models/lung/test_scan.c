/* Cells and foci from scans. */
#include "anatomies.h"

enum { WIDTH = 9, LENGTH = 7, DEPTH = 4 };

static struct {
    double pixel_um[3];
    int slice; /* or -1 */
} view;

static uint8_t label(int i, int j, int k)
{
    return (uint8_t)(i < 2 || j > 5 ? 0 : (i * i + 2 * j + 5 * k + i * j * k) % 3);
}

static void write_scan(float x_um, float y_um, float z_um)
{
    uint8_t labels[WIDTH * LENGTH * DEPTH];
    for (int n = 0; n < WIDTH * LENGTH * DEPTH; n++)
        labels[n] = label(n % WIDTH, n / WIDTH % LENGTH, n / WIDTH / LENGTH);
    const nifti_header header = {{WIDTH, LENGTH, DEPTH}, 2, 8, {x_um, y_um, z_um}, .units = 3};
    save("a.nii", nifti_bytes(header, labels));
    memcpy(view.pixel_um, (double[]){x_um, y_um, z_um}, sizeof view.pixel_um);
    view.slice = -1;
}

static int label_at(tela_point v)
{
    const int i = (int)((v.x + 0.5) * 5 / view.pixel_um[0]),
              j = (int)((v.y + 0.5) * 5 / view.pixel_um[1]),
              k = view.slice >= 0 ? view.slice : (int)((v.z + 0.5) * 5 / view.pixel_um[2]);
    return i < WIDTH && j < LENGTH && k < DEPTH ? label(i, j, k) : 0;
}

static bool has_cell(tela_point voxel)
{
    return label_at(voxel) > 0;
}

static void compare(const char *keys, int spacing, int x, int y, int z)
{
    lung_anatomy a = anatomy_of(keys);
    assert_size(&a, x, y, z);
    assert_cells(&a, has_cell);
    int64_t count = 0;
    for (tela_point v = {0, 0, z > 1 ? spacing / 2 : 0}; v.z < z; v.z += spacing) {
        for (v.y = spacing / 2; v.y < y; v.y += spacing) {
            for (v.x = spacing / 2; v.x < x; v.x += spacing) {
                if (label_at(v) != 2) continue;
                require(count < a.focus_count, "too few foci");
                assert_point(a.foci[count++].voxel, v.x, v.y, v.z);
            }
        }
    }
    assert_int_equal(a.focus_count, count);
    assert_true(count > 0);
    lung_anatomy_free(&a);
}

#define SCAN "scan: {file: a.nii, tissue: [1, 2], lesion: [2, 2], "

static void a_voxel_takes_the_pixel_that_holds_its_centre(void **state)
{
    (void)state;
    write_scan(52.5F, 33, 21);
    compare(SCAN "focus_spacing: 20 um}", 4, 95, 46, 17);
    compare(SCAN "focus_spacing: 35 um}, tissue.size: [1 mm, 0.1 mm, 0.2 mm]", 7, 200, 20, 40);
    view.slice = 2;
    compare(SCAN "focus_spacing: 25 um, slice: 2}", 5, 95, 46, 1);
    view.pixel_um[0] = view.pixel_um[1] = 200;
    compare(SCAN "slice: 2, pixel: 0.2 mm}", 50, 360, 280, 1);
    write_scan(3, 4, 7);
    compare(SCAN "focus_spacing: 5 um}", 1, 5, 6, 6);
}

static void by_default_all_is_tissue_and_one_and_above_is_lesion(void **state)
{
    (void)state;
    const float values[4] = {NAN, 0.3F, 1, 500};
    save("a.nii", nifti_bytes((nifti_header){{4, 1}, 16, 32, {0.25F, 0.25F}}, values));
    lung_anatomy a = anatomy_of("scan.file: a.nii");
    assert_size(&a, 200, 50, 1);
    assert_int_equal(a.cell_count, 10000);
    assert_int_equal(a.focus_count, 2);
    lung_anatomy_free(&a);

    a = anatomy_of("scan: {file: a.nii, tissue: [0.3, 0.3]}, infection.foci: 1");
    assert_warned("no pixel with cells has a value within scan.lesion");
    assert_int_equal(a.cell_count, 2500);
    assert_int_equal(a.focus_count, 1);
    assert_point(a.foci[0].voxel, 99, 25, 0);
    lung_anatomy_free(&a);

    a = anatomy_of("scan: {file: a.nii, focus_spacing: 1 mm}");
    assert_warned("try a smaller scan.focus_spacing");
    lung_anatomy_free(&a);
}

static void a_scan_the_size_of_a_lung_is_not_expanded(void **state)
{
    (void)state;
    write_scan(25000, 25000, 25000);
    lung_anatomy a =
        anatomy_of(SCAN "focus_spacing: 25 mm}, infection.sites: [{position: [0 um, 0 um]}]");
    assert_size(&a, 45000, 35000, 20000);
    int64_t pixels = 0;
    for (int n = 0; n < WIDTH * LENGTH * DEPTH; n++)
        pixels += label(n % WIDTH, n / WIDTH % LENGTH, n / WIDTH / LENGTH) > 0;
    assert_int_equal(a.cell_count, pixels * 5000 * 5000 * 5000);
    assert_point(a.foci[0].voxel, 10000, 0, 0);
    lung_anatomy_free(&a);
    refused(SCAN "focus_spacing: 5 um}", "widen scan.focus_spacing");
}

static void impossible_scans_are_refused(void **state)
{
    (void)state;
    refused("scan.file: a.nii", "a.nii\" cannot be opened");
    write_scan(50, 50, 0);
    refused("scan.file: a.nii", "give scan.pixel");
    refused(SCAN "slice: 4}", "there is no slice 4");
    refused(SCAN "slice: 1}, tissue.size: [1 mm, 1 mm, 1 mm]", "is a sheet");
    refused(SCAN "pixel: 1 m}", "the most is 1048576");
    refused(SCAN "pixel: 0.1 um}", "under half a voxel");
    refused(SCAN "pixel: 0.1 um}, tissue.size: [1 mm, 1 mm]", "there are no cells");
    refused(SCAN "slice: 1, focus_spacing: 2 um}", "5 um infects every cell");
    refused("scan: {file: a.nii, slice: 0, tissue: [2, 1]}", "give [low, high]");
    refused("scan: {file: a.nii, slice: 0, tissue: [7, 9]}", "run from 0 to 2");
}

static void the_reference_scans_have_their_counts(void **state)
{
    (void)state;
#define LESIONS SHARED_FOLDER "/reference/lung/lesions"
    if (!exists(LESIONS ".png")) {
        print_message("no lesions.png in " SHARED_FOLDER "\n");
        skip();
    }
    lung_anatomy a =
        anatomy_of("scan: {file: '" LESIONS ".nii.gz', tissue: [1, 2], lesion: [2, 2]}");
    lung_anatomy b = anatomy_of("scan: {file: '" LESIONS ".png', pixel: 0.25 mm, "
                                "tissue: [127, 254], lesion: [254, 254]}");
    assert_size(&a, 3200, 2400, 1);
    assert_int_equal(a.cell_count, 3860000);
    assert_int_equal(a.focus_count, 202);
    assert_int_equal(b.cell_count, 3860000);
    assert_int_equal(b.focus_count, 202);
    assert_memory_equal(a.foci, b.foci, 202 * sizeof *a.foci);
    lung_anatomy_free(&a);
    lung_anatomy_free(&b);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_voxel_takes_the_pixel_that_holds_its_centre),
        scratch_test(by_default_all_is_tissue_and_one_and_above_is_lesion),
        scratch_test(a_scan_the_size_of_a_lung_is_not_expanded),
        scratch_test(impossible_scans_are_refused),
        cmocka_unit_test(the_reference_scans_have_their_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
