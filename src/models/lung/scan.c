#include "models/lung/scan.h"

#include <stdlib.h>
#include <string.h>

#include "formats/raster.h"
#include "models/lung/cell_map.h"
#include "models/lung/foci.h"
#include "models/lung/grid.h"

typedef struct {
    int pixels;
    int *edge;     /* pixel n holds the voxels from edge[n] up to edge[n + 1] */
    int *pixel_of; /* each voxel below edge[pixels] */
} scan_axis;

typedef struct {
    lung_cell_map map;
    scan_axis axes[3];
    uint8_t *tissue; /* 1 for each pixel that has cells */
} scan_map;

static const uint8_t *tissue_row(const scan_map *scan, int j, int k)
{
    return scan->tissue + scan->axes[0].pixels * (j + (int64_t)scan->axes[1].pixels * k);
}

static int voxels_covered(const scan_axis *axis)
{
    return axis->edge[axis->pixels];
}

static uint32_t cells_along(const lung_cell_map *map, tela_point start, int count)
{
    const scan_map *scan = (const scan_map *)map;
    const scan_axis *axes = scan->axes;
    if (start.y >= voxels_covered(&axes[1]) || start.z >= voxels_covered(&axes[2])) return 0;
    const uint8_t *row = tissue_row(scan, axes[1].pixel_of[start.y], axes[2].pixel_of[start.z]);
    const int end = tela_min(start.x + count, voxels_covered(&axes[0]));
    uint32_t bits = 0;
    for (int x = start.x; x < end;) {
        const int pixel = axes[0].pixel_of[x], next = tela_min(axes[0].edge[pixel + 1], end);
        if (row[pixel]) bits |= lung_bits_between(x - start.x, next - start.x);
        x = next;
    }
    return bits;
}

static bool may_have_cells(const lung_cell_map *map, const tela_span *span)
{
    const scan_map *scan = (const scan_map *)map;
    tela_span pixels;
    for (int a = 0; a < 3; a++) {
        const scan_axis *axis = &scan->axes[a];
        if (span->from[a] >= voxels_covered(axis)) return false;
        pixels.from[a] = axis->pixel_of[span->from[a]];
        pixels.to[a] = axis->pixel_of[tela_min(span->to[a], voxels_covered(axis)) - 1] + 1;
    }
    /* A search is better off halving a large span than reading it. */
    if (tela_span_points(&pixels) > 1 << 15) return true;
    for (int k = pixels.from[2]; k < pixels.to[2]; k++)
        for (int j = pixels.from[1]; j < pixels.to[1]; j++)
            if (memchr(tissue_row(scan, j, k) + pixels.from[0], 1, tela_span_length(&pixels, 0)))
                return true;
    return false;
}

static void destroy(lung_cell_map *map)
{
    scan_map *scan = (scan_map *)map;
    for (int axis = 0; axis < 3; axis++) {
        free(scan->axes[axis].edge);
        free(scan->axes[axis].pixel_of);
    }
    free(scan->tissue);
    free(scan);
}

/* ---- From the file ---- */

typedef struct {
    const tela_config *config;
    const lung_params *params;
    const tela_device *device;
    tela_raster raster;
    int64_t first_pixel; /* of the chosen slice */
    lung_anatomy *anatomy;
    scan_map *scan;
} loading;

static tela_status lay_axis(scan_axis *axis, int pixels, double pixel_um, int voxels,
                            tela_error *error)
{
    *axis = (scan_axis){pixels, calloc((size_t)pixels + 1, sizeof(int)),
                        calloc((size_t)voxels, sizeof(int))};
    if (!axis->edge || !axis->pixel_of) return tela_out_of_memory(error, "the scan");
    for (int pixel = 0; pixel < pixels; pixel++) {
        /* A centre on the line between two pixels is in the later, despite rounding. */
        const double next = ceil((pixel + 1) * pixel_um / LUNG_VOXEL_UM - 0.5 - 1e-6);
        axis->edge[pixel + 1] = (int)fmin(next, voxels);
        for (int at = axis->edge[pixel]; at < axis->edge[pixel + 1]; at++)
            axis->pixel_of[at] = pixel;
    }
    return TELA_OK;
}

static tela_status lay_grid(loading *l, tela_error *error)
{
    const lung_scan_params *keys = &l->params->scan;
    const int *size = l->raster.size;
    const bool sliced = keys->slice.word < 0, flat = sliced || size[2] == 1;
    if (sliced && keys->slice.value >= size[2])
        return tela_config_fail(l->config, "scan.slice", error,
                                "there is no slice %.0f; the scan's last, counted from 0, is %d",
                                keys->slice.value, size[2] - 1);
    l->first_pixel = sliced ? (int64_t)keys->slice.value * size[0] * size[1] : 0;

    double pixel_um[3] = {0, 0, LUNG_VOXEL_UM}, voxels[3] = {1, 1, 1};
    for (int axis = 0; axis < (flat ? 2 : 3); axis++) {
        pixel_um[axis] = keys->pixel.word < 0 ? keys->pixel.value : l->raster.pixel_um[axis];
        if (pixel_um[axis] == 0)
            return tela_config_fail(l->config, "scan.file", error,
                                    "\"%s\" does not say how large a pixel is; give scan.pixel, "
                                    "such as 0.7 mm",
                                    keys->file);
        voxels[axis] = round(size[axis] * pixel_um[axis] / LUNG_VOXEL_UM);
    }
    if (l->params->tissue.size.count > 0)
        TELA_TRY(lung_grid_set_as_given(l->config, l->anatomy, error));
    else
        TELA_TRY(lung_grid_set(l->config, keys->pixel.word < 0 ? "scan.pixel" : "scan.file", voxels,
                               l->anatomy, error));
    if (flat && l->anatomy->dimensions == 3)
        return tela_config_fail(l->config, "tissue.size", error,
                                "one slice of a scan is a sheet; give two lengths, or auto");
    if (!flat && l->anatomy->dimensions == 2 && l->device)
        tela_warn(l->device,
                  "the tissue is a sheet, so it shows only one of the scan's %d slices; "
                  "scan.slice chooses which",
                  size[2]);
    for (int axis = 0; axis < 3; axis++)
        TELA_TRY(lay_axis(&l->scan->axes[axis], axis == 2 && flat ? 1 : size[axis], pixel_um[axis],
                          l->anatomy->size[axis], error));
    return TELA_OK;
}

static tela_status read_range(const loading *l, const char *key, const tela_vector *given,
                              tela_range *range, tela_error *error)
{
    if (given->count == 0) return TELA_OK;
    if (given->at[0] > given->at[1])
        return tela_config_fail(l->config, key, error, "%g is above %g; give [low, high]",
                                given->at[0], given->at[1]);
    *range = (tela_range){tela_raster_round(&l->raster, given->at[0]),
                          tela_raster_round(&l->raster, given->at[1])};
    return TELA_OK;
}

static bool within(tela_range range, double value)
{
    return value >= range.low && value <= range.high;
}

static tela_status find_tissue(loading *l, tela_error *error)
{
    const tela_vector *given = &l->params->scan.tissue;
    tela_range wanted = {0, 0}, found = {INFINITY, -INFINITY};
    TELA_TRY(read_range(l, "scan.tissue", given, &wanted, error));
    const scan_axis *axes = l->scan->axes;
    const int *x = axes[0].edge, *y = axes[1].edge, *z = axes[2].edge;
    uint8_t *tissue = calloc((size_t)axes[0].pixels * axes[1].pixels, (size_t)axes[2].pixels);
    if (!tissue) return tela_out_of_memory(error, "the scan");
    l->scan->tissue = tissue;

    int64_t cells = 0, pixel = 0;
    for (int k = 0; k < axes[2].pixels; k++) {
        for (int j = 0; j < axes[1].pixels; j++) {
            const int64_t rows = (int64_t)(y[j + 1] - y[j]) * (z[k + 1] - z[k]);
            for (int i = 0; i < axes[0].pixels; i++, pixel++) {
                if (rows == 0 || x[i + 1] == x[i]) continue;
                const double value = tela_raster_value(&l->raster, l->first_pixel + pixel);
                if (value < found.low) found.low = value;
                if (value > found.high) found.high = value;
                tissue[pixel] = given->count == 0 || within(wanted, value);
                cells += tissue[pixel] * rows * (x[i + 1] - x[i]);
            }
        }
    }
    l->anatomy->cell_count = cells;
    if (cells > 0) return TELA_OK;
    if (found.low > found.high)
        return tela_config_fail(l->config, "scan.file", error,
                                "there are no cells: no pixel with a value holds the centre of a "
                                "voxel; check the size of a pixel");
    return tela_config_fail(l->config, "scan.tissue", error,
                            "there are no cells: no pixel is from %g to %g, and those in the grid "
                            "run from %g to %g",
                            wanted.low, wanted.high, found.low, found.high);
}

/* The points of the lattice of foci that lie in a pixel, by their places in that lattice. */
static tela_span lattice_in(const loading *l, tela_point pixel, int spacing)
{
    const int at[3] = {pixel.x, pixel.y, pixel.z}, lead = spacing - 1 - spacing / 2;
    tela_span span = {{0, 0, 0}, {1, 1, 1}};
    for (int axis = 0; axis < (l->anatomy->dimensions == 3 ? 3 : 2); axis++) {
        const int *edge = l->scan->axes[axis].edge + at[axis];
        span.from[axis] = (edge[0] + lead) / spacing;
        span.to[axis] = (edge[1] + lead) / spacing;
    }
    return span;
}

/* Counts the foci of the lesions, and stores them too unless `foci` is NULL. */
static int64_t visit_lesions(const loading *l, tela_range lesion, int spacing, lung_focus *foci)
{
    const scan_axis *axes = l->scan->axes;
    const tela_span image = {{0, 0, 0}, {axes[0].pixels, axes[1].pixels, axes[2].pixels}};
    const int64_t pixels = tela_span_points(&image);
    const int half = spacing / 2, half_z = l->anatomy->dimensions == 3 ? half : 0;
    int64_t count = 0;
    for (int64_t pixel = 0; pixel < pixels; pixel++) {
        if (!l->scan->tissue[pixel] ||
            !within(lesion, tela_raster_value(&l->raster, l->first_pixel + pixel)))
            continue;
        const tela_span lattice = lattice_in(l, tela_span_point(&image, pixel), spacing);
        const int64_t points = tela_span_points(&lattice);
        for (int64_t n = 0; foci && n < points; n++) {
            const tela_point p = tela_span_point(&lattice, n);
            foci[count + n] = (lung_focus){
                {p.x * spacing + half, p.y * spacing + half, p.z * spacing + half_z}, 0};
        }
        count += points;
    }
    return count;
}

static tela_status find_foci(loading *l, tela_error *error)
{
    const lung_scan_params *keys = &l->params->scan;
    tela_range lesion = {1, INFINITY};
    TELA_TRY(read_range(l, "scan.lesion", &keys->lesion, &lesion, error));
    const int spacing =
        (int)fmin(round(keys->focus_spacing / LUNG_VOXEL_UM), 2.0 * LUNG_LONGEST_AXIS);
    if (spacing < 1)
        return tela_config_fail(l->config, "scan.focus_spacing", error,
                                "%g um is under half a voxel; %g um infects every cell",
                                keys->focus_spacing, LUNG_VOXEL_UM);
    const int64_t count = visit_lesions(l, lesion, spacing, NULL);
    if (count > LUNG_MOST_FOCI)
        return tela_config_fail(l->config, "scan.focus_spacing", error,
                                "the lesions hold %lld foci, and the most is %d; widen "
                                "scan.focus_spacing, narrow scan.lesion, or take one scan.slice",
                                (long long)count, LUNG_MOST_FOCI);
    if (count == 0 && l->device)
        tela_warn(l->device, "the scan gives no focus: %s",
                  visit_lesions(l, lesion, 1, NULL) > 0
                      ? "its lesions fall between the foci; try a smaller scan.focus_spacing"
                      : "no pixel with cells has a value within scan.lesion");
    l->anatomy->foci = calloc((size_t)count + 1, sizeof(lung_focus));
    if (!l->anatomy->foci) return tela_out_of_memory(error, "the foci");
    l->anatomy->focus_count = visit_lesions(l, lesion, spacing, l->anatomy->foci);
    return TELA_OK;
}

static tela_status load(loading *l, tela_error *error)
{
    tela_error cause;
    const tela_status status = tela_raster_read(l->params->scan.file, &l->raster, &cause);
    if (status == TELA_BAD_INPUT)
        return tela_config_fail(l->config, "scan.file", error, "%s", cause.message);
    if (status != TELA_OK) return tela_fail(error, status, "%s", cause.message);
    TELA_TRY(lay_grid(l, error));
    TELA_TRY(find_tissue(l, error));
    return find_foci(l, error);
}

tela_status lung_scan_load(const tela_config *config, const tela_device *device,
                           lung_anatomy *anatomy, tela_error *error)
{
    scan_map *scan = malloc(sizeof *scan);
    if (!scan) return tela_out_of_memory(error, "the scan");
    *scan = (scan_map){{cells_along, may_have_cells, destroy}};
    anatomy->map = &scan->map;
    loading l = {config, config->params, device, .anatomy = anatomy, .scan = scan};
    const tela_status status = load(&l, error);
    tela_raster_free(&l.raster);
    return status;
}
