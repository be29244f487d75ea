#include "run/sphere_files.h"

#include <stdlib.h>

#include "formats/vtkhdf_grid.h"
#include "space/claims.h"
#include "space/shape.h"
#include "space/stamp.h"

static const char *const label = "a snapshot";

enum { MOST_FIELDS = 32 };

/* ---- Writing ---- */

typedef struct {
    tela_sights *spheres;
    TELA_LIST(char) bytes;
} collection;

static tela_status keep(void *context, int table, const void *records, int64_t count,
                        tela_error *error)
{
    (void)table;
    collection *kept = context;
    const int64_t had = kept->bytes.count, more = count * tela_sight_bytes(kept->spheres->fields);
    TELA_TRY(TELA_RESIZE(&kept->bytes, had + more, label, error));
    memcpy(kept->bytes.at + had, records, (size_t)more);
    kept->spheres->records = kept->bytes.at;
    kept->spheres->count += count;
    return TELA_OK;
}

tela_status tela_gather_spheres(tela_sim *sim, tela_choice choice, tela_sights *spheres,
                                tela_error *error)
{
    *spheres = (tela_sights){choice.fields};
    collection kept = {spheres};
    TELA_TRY(tela_sim_pour_spheres(sim, choice, (tela_sink){keep, &kept}, error));
    tela_sort_sights(sim->setup.device, spheres);
    return TELA_OK;
}

tela_status tela_collect_spheres(tela_sim *sim, tela_sights *spheres, tela_box *box,
                                 tela_error *error)
{
    const tela_snapshot_plan *plan = &sim->setup.snapshots;
    const tela_outline *outline = &sim->setup.outline;
    tela_choice choice = {0, plan->region, plan->stride};
    for (int i = 0; i < plan->field_count; i++) choice.fields |= 1U << plan->fields[i];
    TELA_TRY(tela_gather_spheres(sim, choice, spheres, error));

    const tela_frame frame = tela_frame_of(&outline->lattice);
    tela_span hull = {0};
    for (int64_t i = 0; i < spheres->count; i++)
        hull = tela_span_hull(
            hull, tela_claimed_span(&frame, tela_sight_place(tela_sight_at(spheres, i))));
    *box = spheres->count > 0 ? tela_span_box(hull) : outline->focus;
    return TELA_OK;
}

typedef struct {
    const tela_lattice *lattice;
    const tela_sights *spheres;
    int64_t points, cells; /* so far */
} walk;

static void next_centres(void *user, int64_t count, float *coordinates)
{
    for (walk *at = user; count-- > 0; at->points++)
        for (int axis = 0; axis < 3; axis++)
            *coordinates++ =
                tela_centre_mm(at->lattice, tela_sight_at(at->spheres, at->points), axis);
}

static void next_dots(void *user, int64_t count, int64_t *corners)
{
    for (walk *at = user; count-- > 0;) *corners++ = at->cells++;
}

tela_status tela_write_spheres(const tela_outline *outline, const tela_sights *spheres,
                               json_t *notes, const char *path, tela_error *error)
{
    struct {
        tela_sight sight;
        float values[MOST_FIELDS];
    } none = {0};
    const tela_sights first = {spheres->fields, 1, spheres->count > 0 ? spheres->records : &none};
    tela_sight *sight = first.records;
    const int gap = (int)(tela_sight_bytes(spheres->fields) / (int64_t)sizeof(float));
    tela_grid_array arrays[MOST_FIELDS + 2] = {
        {"id", "", "the cell's own number, which it keeps until it divides", (void *)sight->id, 1,
         gap, .is_id = true},
        {"radius", "um", "the cell's radius", &sight->place[TELA_RADIUS], 1, gap}};
    int count = 2;
    TELA_EACH_BIT(number, spheres->fields) {
        const tela_field *field = &outline->fields[number];
        arrays[count++] = (tela_grid_array){
            field->name, field->unit, field->help, tela_sight_value(&first, 0, (int)number),
            1,           gap,         field->codes};
    }
    walk at = {&outline->lattice, spheres};
    const tela_vtkhdf_grid grid = {
        spheres->count, spheres->count, TELA_VTK_VERTEX, arrays, count,
        notes,          next_centres,   next_dots,       &at,    .is_scattered = true};
    return tela_vtkhdf_write_grid(path, &grid, error);
}

/* ---- Reading ---- */

tela_status tela_sphere_file_open(tela_sphere_file *file, const tela_outline *outline,
                                  tela_device *device, const char *path, tela_error *error)
{
    tela_sphere_file_close(file);
    tela_grid_array arrays[MOST_FIELDS];
    const int count = tela_min(outline->field_count, MOST_FIELDS);
    for (int i = 0; i < count; i++) arrays[i] = (tela_grid_array){outline->fields[i].name};
    tela_grid_notes notes;
    TELA_TRY(tela_vtkhdf_read_grid(path, TELA_FORMAT_VERSION, arrays, count, 0, &notes, error));
    for (int axis = 0; axis < 3; axis++)
        if (notes.box.to[axis] > outline->lattice.size[axis])
            return tela_snapshot_overreaches(path, error);
    *file = (tela_sphere_file){outline, device, .box = notes.box, notes.points, notes.held};
    return tela_path_format(&file->path, error, "%s", path);
}

/* They must all be there. */
static tela_status read_arrays(const tela_sphere_file *file, const tela_grid_array *arrays,
                               int count, tela_error *error)
{
    tela_grid_notes notes;
    TELA_TRY(tela_vtkhdf_read_grid(file->path.text, TELA_FORMAT_VERSION, arrays, count, file->count,
                                   &notes, error));
    if (notes.held == (1U << count) - 1) return TELA_OK;
    return tela_fail(error, TELA_BAD_INPUT,
                     "\"%.300s\" is no snapshot of this run: it has no %.60s; remove it to do "
                     "without it",
                     file->path.text, arrays[tela_lowest_bit(~notes.held)].name);
}

/* A sphere that no run could have written gets no radius. */
static void move_into_frame(const tela_lattice *lattice, tela_quad *place)
{
    const float widest = (float)(1e6 * lattice->spacing * (double)lattice->size[0]);
    for (int axis = 0; axis < 3; axis++)
        place->at[axis] = (float)(1e3 * place->at[axis] - 1e6 * tela_lattice_middle(lattice, axis));
    for (int n = 0; n < 4; n++)
        if (!(fabsf(place->at[n]) < widest && place->at[TELA_RADIUS] > 0)) *place = (tela_quad){0};
}

static tela_status load_places(tela_sphere_file *file, tela_error *error)
{
    if (file->places) return TELA_OK;
    tela_quad *places = calloc((size_t)file->count + 1, sizeof *places);
    if (!places) return tela_out_of_memory(error, label);
    const tela_grid_array arrays[] = {{TELA_GRID_POINTS, .values = places->at, 3, 4},
                                      {"radius", .values = &places->at[TELA_RADIUS], 1, 4}};
    const tela_status status = read_arrays(file, arrays, TELA_COUNT(arrays), error);
    for (int64_t i = 0; status == TELA_OK && i < file->count; i++)
        move_into_frame(&file->outline->lattice, &places[i]);
    if (status == TELA_OK)
        file->places = places;
    else
        free(places);
    return status;
}

static float empty_value(const tela_sphere_file *file, int field)
{
    return file->outline->fields[field].codes ? 0 : NAN;
}

static tela_status load_field(tela_sphere_file *file, int field, tela_error *error)
{
    if (file->values[field]) return TELA_OK;
    float *values = calloc((size_t)file->count + 1, sizeof *values);
    if (!values) return tela_out_of_memory(error, label);
    for (int64_t i = 0; i < file->count; i++) values[i] = empty_value(file, field);
    const tela_grid_array array = {file->outline->fields[field].name, .values = values, 1, 1};
    const tela_status status =
        file->fields >> field & 1 ? read_arrays(file, &array, 1, error) : TELA_OK;
    if (status == TELA_OK)
        file->values[field] = values;
    else
        free(values);
    return status;
}

static tela_status sight(void *context, int64_t first, tela_sights sights, tela_error *error)
{
    tela_sphere_file *file = context;
    TELA_TRY(load_places(file, error));
    TELA_EACH_BIT(field, sights.fields) TELA_TRY(load_field(file, (int)field, error));
    for (int64_t i = 0; i < sights.count; i++) {
        const float *at = file->places[first + i].at;
        *tela_sight_at(&sights, i) = (tela_sight){{at[0], at[1], at[2], at[3]}};
        TELA_EACH_BIT(field, sights.fields)
            *tela_sight_value(&sights, i, (int)field) = file->values[field][first + i];
    }
    return TELA_OK;
}

tela_crowd tela_sphere_file_crowd(tela_sphere_file *file)
{
    return (tela_crowd){file->device, file->count, sight, file};
}

static tela_status read_field(void *from, int field, tela_box box, int64_t stride, float *values,
                              tela_error *error)
{
    tela_sphere_file *file = from;
    TELA_TRY(load_places(file, error));
    TELA_TRY(load_field(file, field, error));
    const tela_sphere_field spheres = {tela_frame_of(&file->outline->lattice), file->count,
                                       file->places, file->values[field], empty_value(file, field)};
    return tela_read_stamped(file->device, &spheres, box, stride, values, error);
}

tela_reader tela_sphere_file_reader(tela_sphere_file *file)
{
    return (tela_reader){read_field, file};
}

void tela_sphere_file_close(tela_sphere_file *file)
{
    free(file->places);
    for (int i = 0; i < TELA_COUNT(file->values); i++) free(file->values[i]);
    *file = (tela_sphere_file){0};
}
