/* Reading the lung model's state from the host. */
#include <stdlib.h>

#include "models/fields.h"
#include "models/lung/state.h"
#include "space/reading.h"

static const char *const state_codes[] = {"no cell",   "healthy", "incubating", "expressing",
                                          "apoptotic", "dead",    NULL};
static const char *const t_cell_codes[] = {"none", "T cell", NULL};

const tela_field lung_fields[FIELDS] = {
    [VIRIONS] = {"virions", "", "virions in the voxel"},
    [CHEMOKINE] = {"chemokine", "", "inflammatory signal, from 0 to 1"},
    [FIELD_CELL_STATE] = {"cell_state", "", "the state of the voxel's epithelial cell",
                          state_codes},
    [FIELD_T_CELLS] = {"t_cells", "", "whether the voxel holds a T cell", t_cell_codes},
};

tela_status lung_prepare(tela_config *config, const tela_device *device, tela_error *error)
{
    (void)device;
    tela_field_list *list = calloc(1, sizeof *list);
    if (!list) return tela_out_of_memory(error, "the fields");
    tela_list_fields(lung_fields, FIELDS, config, list);
    return tela_config_attach(config, list, free, error);
}

typedef struct {
    const lung_state *lung;
    lung_view view;
} reading;

/* As if the infection had reached nothing. An item is a row of the window. */
static void fill_untouched(const void *job, int64_t begin, int64_t end)
{
    const reading *read = job;
    const tela_window_view *window = &read->view.window;
    const int width = window->points.to[0], stride = window->stride;
    const int at_once = (TELA_WORD - 1) / stride + 1;
    for (int64_t row = begin; row < end; row++) {
        float *values = window->values + row * width;
        memset(values, 0, (size_t)width * sizeof *values);
        tela_point voxel = tela_view_point(window, row * width);
        for (int x = 0; read->view.field == FIELD_CELL_STATE && x < width;
             x += at_once, voxel.x += at_once * stride) {
            const int count = tela_min(at_once, width - x);
            const uint32_t cells =
                lung_cells_along(&read->lung->anatomy, voxel, (count - 1) * stride + 1);
            for (int n = 0; n < count; n++) values[x + n] = cells >> n * stride & 1 ? HEALTHY : AIR;
        }
    }
}

static tela_status fill_from_tiles(void *job, tela_error *error)
{
    const reading *read = job;
    const lung_state *lung = read->lung;
    return lung->kernels->view_rows(lung->device, &read->view,
                                    (int64_t)(lung->tiling.published - 1) * LUNG_ROWS, error);
}

tela_status lung_read_field(void *state, int field, tela_box box, int64_t stride, float *values,
                            tela_error *error)
{
    const lung_state *lung = state;
    if (field >= FIELDS)
        return tela_signals_read(lung->signals, field - FIELDS, box, stride, values, false, error);
    reading read = {lung, {lung->world, field, tela_view_of(box, stride, values)}};
    tela_parallel(lung->device, fill_untouched, &read, tela_span_rows(&read.view.window.points),
                  64);
    return tela_fill_view(lung->device, &read.view.window, true, fill_from_tiles, &read, error);
}

tela_status lung_extent(void *state, tela_box *box, tela_error *error)
{
    const lung_state *lung = state;
    const int *size = lung->anatomy.size;
    const tela_span all = {.to = {size[0], size[1], size[2]}};
    tela_span reached;
    TELA_TRY(lung_find_reached(&lung->tiling, &reached, error));
    /* Cells that are not everywhere are worth seeing whole. */
    *box = tela_span_box(
        lung->anatomy.map ? all : tela_span_hull(reached, tela_signals_dosed(lung->signals)));
    return TELA_OK;
}

tela_status lung_hash(void *state, uint64_t *hash, tela_error *error)
{
    const lung_state *lung = state;
    const lung_world *world = &lung->world;
    TELA_TRY(tela_device_zero(lung->device, &world->tally->hash, sizeof *hash, error));
    TELA_TRY(lung->kernels->hash_rows(lung->device, world,
                                      (int64_t)lung->tiling.published * LUNG_ROWS, error));
    TELA_TRY(lung->kernels->hash_t_cells(lung->device, world, world->t_cell_count, error));
    TELA_TRY(tela_device_fetch(lung->device, hash, &world->tally->hash, sizeof *hash, error));
    if (lung->partition->rank == 0 && (lung->blood.count > 0 || lung->blood.arrived > 0))
        *hash += tela_hash(tela_hash(RECORD_BLOOD, (uint64_t)lung->blood.count),
                           (uint64_t)lung->blood.arrived);
    return tela_signals_hash(lung->signals, hash, error);
}
