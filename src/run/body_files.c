/* A file holds no more than ParaView needs. Which nodes and vertices it has follows from the
 * scenario and the file's window, so only their values are read back. */
#include "run/body_files.h"

#include <stdlib.h>

#include "formats/vtkhdf_grid.h"

enum { MOST_ARRAYS = 32 };

/* Those of a part among `chosen`, which has a bit for each. */
static int list_arrays(const tela_body *body, tela_part part, uint32_t chosen, float *values,
                       tela_grid_array arrays[MOST_ARRAYS])
{
    int count = 0;
    for (int i = 0; i < body->array_count; i++) {
        const tela_body_array *array = &body->arrays[i];
        if (array->column.part != part || !(chosen >> i & 1)) continue;
        arrays[count] = (tela_grid_array){array->name, array->unit, array->help,
                                          .width = array->column.width, .gap = body->widths[part]};
        arrays[count++].values = values + array->column.first;
    }
    return count;
}

static float millimetres(const tela_voxels *voxels, int axis, double points)
{
    return (float)(1e3 * (voxels->origin[axis] + points * voxels->spacing));
}

/* ---- Nodes, with a hexahedron wherever eight of them are the corners of a cube ---- */

typedef struct {
    int64_t row;
    int32_t run, number;
} cursor;

typedef struct {
    const tela_voxels *voxels;
    const tela_node_index *index;
    cursor points, cells;
} node_walk;

static tela_point next_node(const tela_node_index *index, cursor *at)
{
    if (at->run + 1 < index->run_count && at->number == index->runs[at->run + 1].first) at->run++;
    while (index->rows[at->row + 1] <= at->run) at->row++;
    const tela_node_run *run = &index->runs[at->run];
    return (tela_point){run->from + at->number++ - run->first, (int)(at->row % index->size[1]),
                        (int)(at->row / index->size[1])};
}

static void next_nodes(void *user, int64_t count, float *coordinates)
{
    node_walk *walk = user;
    const tela_node_index *index = walk->index;
    while (count-- > 0) {
        const tela_point node = next_node(index, &walk->points);
        const int at[3] = {node.x, node.y, node.z};
        for (int axis = 0; axis < 3; axis++)
            *coordinates++ = millimetres(walk->voxels, axis,
                                         index->corner[axis] + 0.5 + at[axis] * index->stride);
    }
}

/* In VTK's order: round the bottom, and then round the top. */
static bool find_cube(const tela_node_index *index, tela_point low, int64_t corners[8])
{
    for (int n = 0; n < 8; n++) {
        corners[n] = tela_node_number(index, low.x + ((n ^ n >> 1) & 1), low.y + (n >> 1 & 1),
                                      low.z + (n >> 2));
        if (corners[n] < 0) return false;
    }
    return true;
}

static void next_cubes(void *user, int64_t count, int64_t *corners)
{
    node_walk *walk = user;
    for (const int64_t *end = corners + 8 * count; corners < end;)
        if (find_cube(walk->index, next_node(walk->index, &walk->cells), corners)) corners += 8;
}

static void next_dots(void *user, int64_t count, int64_t *corners)
{
    node_walk *walk = user;
    while (count-- > 0) *corners++ = walk->cells.number++;
}

/* Nodes that make no cube at all, such as those of one plane, are each a cell. */
static tela_status write_nodes(const tela_body *body, const tela_node_index *index,
                               tela_vtkhdf_grid grid, const char *path, tela_error *error)
{
    int64_t cubes = 0, corners[8];
    for (cursor at = {0}; at.number < index->count;)
        cubes += find_cube(index, next_node(index, &at), corners);
    node_walk walk = {body->voxels, index};
    grid.point_count = index->count;
    grid.cell_count = cubes > 0 ? cubes : index->count;
    grid.kind = cubes > 0 ? TELA_VTK_HEXAHEDRON : TELA_VTK_VERTEX;
    grid.next_points = next_nodes;
    grid.next_cells = cubes > 0 ? next_cubes : next_dots;
    grid.user = &walk;
    return tela_vtkhdf_write_grid(path, &grid, error);
}

/* ---- The wall ---- */

typedef struct {
    const tela_voxels *voxels;
    const tela_vertex *vertices;
    const int32_t *next_vertex;
    const tela_triangle *next_triangle;
} wall_walk;

static void next_vertices(void *user, int64_t count, float *coordinates)
{
    for (wall_walk *walk = user; count-- > 0; walk->next_vertex++)
        for (int axis = 0; axis < 3; axis++)
            *coordinates++ =
                millimetres(walk->voxels, axis, walk->vertices[*walk->next_vertex].at[axis]);
}

static void next_triangles(void *user, int64_t count, int64_t *corners)
{
    for (wall_walk *walk = user; count-- > 0; walk->next_triangle++)
        for (int n = 0; n < 3; n++) *corners++ = walk->next_triangle->corners[n];
}

/* Closes up `values` to those of the vertices that it writes. */
static tela_status write_wall(const tela_body *body, const tela_skin *skin, tela_box box,
                              float *values, tela_vtkhdf_grid grid, const char *path,
                              tela_error *error)
{
    const size_t width = (size_t)body->widths[TELA_SKIN];
    tela_skin_part part;
    tela_status status = tela_skin_within(skin, box, &part, error);
    for (int64_t i = 0; status == TELA_OK && i < part.vertices.count; i++)
        memmove(values + i * width, values + part.vertices.at[i] * width, width * sizeof *values);
    wall_walk walk = {body->voxels, skin->surface.vertices.at, part.vertices.at, part.triangles.at};
    grid.point_count = part.vertices.count;
    grid.cell_count = part.triangles.count;
    grid.kind = TELA_VTK_TRIANGLE;
    grid.next_points = next_vertices;
    grid.next_cells = next_triangles;
    grid.user = &walk;
    if (status == TELA_OK) status = tela_vtkhdf_write_grid(path, &grid, error);
    free(part.triangles.at);
    free(part.vertices.at);
    return status;
}

/* ---- Both ---- */

static tela_status find_file(const tela_folder *folder, int64_t step, tela_part part,
                             tela_path *path, bool *exists, tela_error *error)
{
    tela_path name;
    TELA_TRY(tela_snapshot_name(step, part, &name, error));
    *exists = tela_folder_holds(folder, name.text);
    return tela_folder_path(folder, name.text, path, error);
}

static tela_status write_part(tela_sim *sim, tela_part part, const tela_skin *skin,
                              tela_specimen *specimen, json_t *notes, const char *path,
                              tela_error *error)
{
    const tela_body *body = &sim->setup.outline.body;
    const tela_snapshot_plan *plan = &sim->setup.snapshots;
    tela_showing wanted = {sim, 1U << part, {skin ? (tela_box){{0}} : plan->region, plan->stride}};
    TELA_TRY(tela_specimen_lay_out(specimen, body, skin, wanted.window.box, plan->stride, error));
    TELA_TRY(
        tela_specimen_fill(specimen, body, skin, (tela_source){tela_sim_exhibit, &wanted}, error));
    tela_grid_array arrays[MOST_ARRAYS];
    float *values = specimen->values[part];
    const tela_vtkhdf_grid grid = {.arrays = arrays,
                                   .array_count =
                                       list_arrays(body, part, plan->arrays, values, arrays),
                                   .notes = notes};
    return skin ? write_wall(body, skin, plan->region, values, grid, path, error)
                : write_nodes(body, &specimen->index, grid, path, error);
}

tela_status tela_write_body(tela_sim *sim, const tela_folder *folder, json_t *notes,
                            tela_error *error)
{
    tela_status status = TELA_OK;
    TELA_EACH_BIT(part, sim->setup.snapshots.parts) {
        tela_skin skin = {0};
        tela_specimen specimen = {0};
        tela_path path;
        bool exists = false;
        status = find_file(folder, sim->done, part, &path, &exists, error);
        if (status == TELA_OK && part == TELA_SKIN)
            status = tela_skin_create(&sim->setup.outline.body, &skin, error);
        if (status == TELA_OK)
            status = write_part(sim, part, part == TELA_SKIN ? &skin : NULL, &specimen, notes,
                                path.text, error);
        tela_specimen_free(&specimen);
        tela_skin_free(&skin);
        TELA_TRY(status);
    }
    return TELA_OK;
}

/* ---- Reading ---- */

tela_status tela_survey_body(const tela_body *body, const tela_folder *folder, int64_t step,
                             tela_window *window, uint32_t *held, tela_error *error)
{
    tela_grid_array arrays[MOST_ARRAYS];
    for (int i = 0; i < body->array_count; i++) arrays[i] = (tela_grid_array){body->arrays[i].name};
    *window = (tela_window){.stride = 1};
    *held = 0;
    for (tela_part part = TELA_PARTS; part-- > 0;) {
        tela_path path;
        bool exists = false;
        TELA_TRY(find_file(folder, step, part, &path, &exists, error));
        if (!exists) continue;
        tela_grid_notes notes;
        TELA_TRY(tela_vtkhdf_read_grid(path.text, TELA_FORMAT_VERSION, arrays, body->array_count, 0,
                                       &notes, error));
        for (int axis = 0; axis < 3; axis++)
            if (notes.box.to[axis] > body->voxels->size[axis])
                return tela_snapshot_overreaches(path.text, error);
        *window = (tela_window){notes.box, notes.stride};
        *held |= notes.held;
    }
    return TELA_OK;
}

static tela_status read_part(const tela_body *body, const tela_folder *folder, int64_t step,
                             tela_part part, float *values, int64_t count, tela_error *error)
{
    tela_path path;
    bool exists = false;
    TELA_TRY(find_file(folder, step, part, &path, &exists, error));
    if (!exists) return TELA_OK;
    tela_grid_array arrays[MOST_ARRAYS];
    tela_grid_notes notes;
    return tela_vtkhdf_read_grid(path.text, TELA_FORMAT_VERSION, arrays,
                                 list_arrays(body, part, ~0U, values, arrays), count, &notes,
                                 error);
}

/* Moves each vertex's values from its place in the file to its place in the skin. */
static void open_up(float *values, size_t width, const tela_skin_part *part)
{
    for (int64_t i = part->vertices.count; i-- > 0 && part->vertices.at[i] != i;)
        for (size_t n = 0; n < width; n++) {
            values[part->vertices.at[i] * width + n] = values[i * width + n];
            values[i * width + n] = NAN;
        }
}

tela_status tela_read_body(const tela_body *body, const tela_folder *folder, int64_t step,
                           const tela_skin *skin, tela_specimen *specimen, tela_error *error)
{
    tela_window window;
    uint32_t held = 0;
    TELA_TRY(tela_survey_body(body, folder, step, &window, &held, error));
    if (held == 0)
        return tela_fail(error, TELA_IO, "a snapshot has been removed, or holds no field");
    TELA_TRY(tela_specimen_lay_out(specimen, body, skin, window.box, window.stride, error));
    TELA_TRY(read_part(body, folder, step, TELA_NODES, specimen->values[TELA_NODES],
                       specimen->counts[TELA_NODES], error));
    float *values = specimen->values[TELA_SKIN];
    tela_skin_part part;
    tela_status status = tela_skin_within(skin, window.box, &part, error);
    if (status == TELA_OK)
        status = read_part(body, folder, step, TELA_SKIN, values, part.vertices.count, error);
    if (status == TELA_OK) open_up(values, (size_t)body->widths[TELA_SKIN], &part);
    free(part.triangles.at);
    free(part.vertices.at);
    return status;
}
