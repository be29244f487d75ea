/* Lung models: SIMCoV's folders of cell lists. */
#include "anatomies.h"

#define MODEL "tissue.lung_model: ."

static const int size[3] = {75, 21, 9};

static void append(file_bytes *file, int64_t number, size_t width)
{
    require(file->length + width <= sizeof file->bytes, "the file is too long");
    for (size_t n = 0; n < width; n++)
        file->bytes[file->length++] = (unsigned char)((uint64_t)number >> 8 * n);
}

static file_bytes header(const int sizes[3], size_t width)
{
    file_bytes file = {{0}, 0};
    for (int axis = 0; axis < 3; axis++) append(&file, sizes[axis], 4);
    if (width == 8) file.length += 12;
    return file;
}

static bool has_cell(tela_point v)
{
    return (v.y == 17 && v.z > 5) || (v.z < 3 && (v.x * 7 + v.y * 13 + v.z) % 41 == 0);
}

/* The cells of the layers from `low` to `high`, backwards. */
static file_bytes layers(int low, int high, size_t width)
{
    file_bytes file = header(size, width);
    const tela_span span = {{0, 0, low}, {size[0], size[1], high + 1}};
    for (int64_t n = tela_span_points(&span) - 1; n >= 0; n--) {
        const tela_point voxel = tela_span_point(&span, n);
        if (has_cell(voxel)) append(&file, lung_voxel_id(size, voxel), width);
    }
    return file;
}

static void both_layouts_give_the_cells_of_both_files(void **state)
{
    (void)state;
    for (size_t form = 0; form < 4; form++) {
        save("alveolus.dat", layers(0, 6, 4 << form % 2));
        save("bronchiole.dat", layers(6, 8, 4 << form / 2));
        lung_anatomy a = anatomy_of(MODEL ", tissue.size: [1 mm, 1 mm]");
        assert_warned("sets the grid to 75 x 21 x 9");
        assert_size(&a, 75, 21, 9);
        assert_cells(&a, has_cell);
        assert_true(has_cell(a.foci[0].voxel));
        lung_anatomy_free(&a);
    }
}

static void a_focus_finds_a_cell_across_a_whole_lung(void **state)
{
    (void)state;
    const int lung[3] = {48000, 40000, 20000};
    file_bytes file = header(lung, 8);
    memset(file.bytes + 12, 0xee, 12);
    save("bronchiole.dat", file);
    append(&file, lung_voxel_id(lung, (tela_point){24000, 20000, 19000}), 8);
    append(&file, lung_voxel_id(lung, (tela_point){33000, 20000, 10000}), 8);
    save("alveolus.dat", file);
    lung_anatomy a = anatomy_of(MODEL);
    assert_int_equal(a.cell_count, 2);
    assert_point(a.foci[0].voxel, 33000, 20000, 10000); /* as near, and the lower id */
    lung_anatomy_free(&a);
}

static void a_broken_model_gets_its_cause(void **state)
{
    (void)state;
    refused(MODEL, "alveolus.dat\" cannot be opened");
    save("alveolus.dat", header(size, 4));
    refused(MODEL, "bronchiole.dat\" cannot be opened");
    save("bronchiole.dat", header(size, 8));
    refused(MODEL, "there are no cells");
    save("bronchiole.dat", header((int[]){75, 21, 8}, 4));
    refused(MODEL, "is for 75 x 21 x 8 voxels, and alveolus.dat for 75 x 21 x 9");
    save("bronchiole.dat", (file_bytes){"75 21 9\n1\n2\n3\n", 14});
    refused(MODEL, "is not a list of cells");
    save("bronchiole.dat", (file_bytes){{75}, 11});
    refused(MODEL, "is truncated: it has 11 bytes");

    for (size_t width = 4; width <= 8; width += 4) {
        file_bytes file = layers(0, 8, width);
        append(&file, 75 * 21 * 9, width);
        save("bronchiole.dat", file);
        refused(MODEL, "is 14175, and its grid has only 14175 voxels");
        for (size_t cut = 1; cut < width; cut++) {
            file.length--;
            save("bronchiole.dat", file);
            refused(MODEL, "is truncated: its last id");
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(both_layouts_give_the_cells_of_both_files),
        scratch_test(a_focus_finds_a_cell_across_a_whole_lung),
        scratch_test(a_broken_model_gets_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
