#include "models/lung/cell_files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "formats/file.h"
#include "models/lung/cell_list.h"
#include "models/lung/grid.h"

static const char key[] = "tissue.lung_model";

/* After three int32 sizes come int32 ids, or else 12 meaningless bytes and int64 ids. */
typedef struct {
    size_t start, width;
} layout;

static const layout narrow = {12, 4}, wide = {24, 8};

typedef struct {
    const tela_config *config;
    tela_path path;
    unsigned char *bytes;
    size_t length;
    int64_t voxels;
} cell_file;

#define refuse(file, error, format, ...) \
    tela_config_fail((file)->config, key, error, "\"%s\" " format, (file)->path.text, __VA_ARGS__)

static int64_t number_at(const cell_file *file, size_t at, size_t width)
{
    uint64_t value = 0;
    for (size_t n = 0; n < width; n++) value |= (uint64_t)file->bytes[at + n] << 8 * n;
    return width == 4 ? (int32_t)value : (int64_t)value;
}

static tela_status refuse_to_open(const cell_file *file, const char *advice, tela_error *error)
{
    tela_error cause;
    if (tela_open_fail(&cause) == TELA_NO_MEMORY)
        return tela_out_of_memory(error, "the lung model");
    return refuse(file, error, "%s%s", cause.message, advice);
}

static tela_status read_bytes(cell_file *file, tela_error *error)
{
    struct stat facts;
    if (stat(file->path.text, &facts) != 0)
        return refuse_to_open(file, "; give the folder that holds alveolus.dat and bronchiole.dat",
                              error);
    if (!S_ISREG(facts.st_mode)) return refuse(file, error, "%s", "is not a file");
    file->length = (size_t)facts.st_size;
    if (file->length < narrow.start)
        return refuse(file, error, "is truncated: it has %zu bytes, and its sizes alone take %zu",
                      file->length, narrow.start);
    file->bytes = malloc(file->length);
    if (!file->bytes) return tela_out_of_memory(error, "the lung model");
    FILE *stream = fopen(file->path.text, "rb");
    if (!stream) return refuse_to_open(file, "", error);
    const size_t got = fread(file->bytes, 1, file->length, stream);
    (void)fclose(stream);
    return got == file->length ? TELA_OK : refuse(file, error, "cannot be read past byte %zu", got);
}

/* The first file sets the grid, and the second must agree. */
static tela_status read_size(cell_file *file, lung_anatomy *anatomy, tela_error *error)
{
    int size[3];
    for (size_t axis = 0; axis < 3; axis++) size[axis] = (int)number_at(file, 4 * axis, 4);
    for (int axis = 0; axis < 3; axis++)
        if (size[axis] < 1 || size[axis] > LUNG_LONGEST_AXIS)
            return refuse(file, error,
                          "is not a list of cells: it must start with three little-endian int32 "
                          "sizes from 1 to %d, and has %d, %d, %d",
                          LUNG_LONGEST_AXIS, size[0], size[1], size[2]);
    file->voxels = (int64_t)size[0] * size[1] * size[2];
    if (anatomy->dimensions == 0)
        return lung_grid_set(file->config, key, (double[]){size[0], size[1], size[2]}, anatomy,
                             error);
    if (!memcmp(size, anatomy->size, sizeof size)) return TELA_OK;
    return refuse(file, error, "is for %s voxels, and alveolus.dat for %s; they are not one model",
                  lung_size_label(size).text, lung_size_label(anatomy->size).text);
}

/* Where the first id that is cut short or outside the grid starts, or the file's length. */
static size_t first_fault(const cell_file *file, layout form)
{
    size_t at = form.start;
    for (; at + form.width <= file->length; at += form.width) {
        const int64_t id = number_at(file, at, form.width);
        if (id < 0 || id >= file->voxels) break;
    }
    return at;
}

/* A damaged file of int64 ids could pass for int32 ids, but every other one would be its
 * neighbour's upper half, which repeats as no list of cells does. */
static bool has_upper_halves(const cell_file *file)
{
    size_t pairs = 0, repeats = 0;
    for (size_t at = wide.start + 4; at + 12 <= file->length; at += 8, pairs++) {
        const int64_t half = number_at(file, at, 4);
        repeats += half <= (file->voxels - 1) >> 32 && half == number_at(file, at + 8, 4);
    }
    return 2 * repeats > pairs;
}

static tela_status read_ids(const cell_file *file, lung_cell_list *list, tela_error *error)
{
    const bool is_wide = first_fault(file, wide) == file->length || has_upper_halves(file);
    const layout form = is_wide ? wide : narrow;
    const size_t fault = first_fault(file, form);
    if (fault + form.width <= file->length)
        return refuse(file, error,
                      "is damaged or mislabelled: the int%zu id at byte %zu is %lld, and its grid "
                      "has only %lld voxels",
                      8 * form.width, fault, (long long)number_at(file, fault, form.width),
                      (long long)file->voxels);
    if (fault < file->length)
        return refuse(file, error, "is truncated: its last id has %zu of %zu bytes",
                      file->length - fault, form.width);
    for (size_t at = form.start; at < file->length; at += form.width)
        TELA_TRY(lung_cell_list_add(list, number_at(file, at, form.width), error));
    return TELA_OK;
}

static tela_status load_file(const tela_config *config, const char *name, lung_anatomy *anatomy,
                             lung_cell_list *list, tela_error *error)
{
    const lung_params *params = config->params;
    cell_file file = {config};
    if (tela_path_format(&file.path, NULL, "%s/%s", params->tissue.lung_model, name) != TELA_OK)
        return tela_config_fail(config, key, error, "the folder's path is too long");
    tela_status status = read_bytes(&file, error);
    if (status == TELA_OK) status = read_size(&file, anatomy, error);
    if (status == TELA_OK) status = read_ids(&file, list, error);
    free(file.bytes);
    return status;
}

tela_status lung_cell_files_load(const tela_config *config, const tela_device *device,
                                 lung_anatomy *anatomy, tela_error *error)
{
    lung_cell_list *list = lung_cell_list_create();
    if (!list) return tela_out_of_memory(error, "the lung model");
    anatomy->map = &list->map;
    TELA_TRY(load_file(config, "alveolus.dat", anatomy, list, error));
    TELA_TRY(load_file(config, "bronchiole.dat", anatomy, list, error));
    anatomy->cell_count = lung_cell_list_finish(list, anatomy->size);
    if (anatomy->cell_count == 0)
        return tela_config_fail(config, key, error,
                                "there are no cells: neither file has an id after its sizes");

    lung_anatomy given = {0};
    const lung_params *params = config->params;
    if (device && params->tissue.size.count > 0 &&
        (lung_grid_set_as_given(config, &given, NULL) != TELA_OK ||
         memcmp(given.size, anatomy->size, sizeof given.size) != 0))
        tela_warn(device, "the lung model sets the grid to %s voxels, in place of tissue.size",
                  lung_size_label(anatomy->size).text);
    return TELA_OK;
}
