#include "run/snapshot.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "formats/vtkhdf.h"
#include "run/body_files.h"
#include "run/json.h"
#include "run/sphere_files.h"
#include "view/members.h"

typedef struct {
    tela_sim *sim;
    tela_window window;
} snapshot_source;

static tela_status read_points(void *user, int array, tela_box points, float *values,
                               tela_error *error)
{
    const snapshot_source *source = user;
    const tela_window *window = &source->window;
    const tela_setup *setup = &source->sim->setup;
    tela_box box;
    for (int axis = 0; axis < 3; axis++) {
        box.from[axis] = window->box.from[axis] + points.from[axis] * window->stride;
        box.to[axis] = window->box.from[axis] + (points.to[axis] - 1) * window->stride + 1;
    }
    return tela_sim_reader(source->sim)
        .read(source->sim, setup->snapshots.fields[array], box, window->stride, values, error);
}

/* "55 x 267 x 183 points, cropped to where something has happened, at stride 2" */
static void add_note(tela_text *note, const tela_setup *setup, tela_window window)
{
    const tela_lattice *lattice = &setup->outline.lattice;
    bool cropped = false;
    for (int axis = 0; axis < lattice->dimensions; axis++) {
        tela_text_format(note, "%s%" PRId64, axis > 0 ? " x " : "", tela_window_size(window, axis));
        cropped |= window.box.to[axis] - window.box.from[axis] < lattice->size[axis];
    }
    const char *crop = setup->snapshots.has_region ? "cropped to output.region"
                                                   : "cropped to where something has happened";
    tela_text_format(note, " points, %s", cropped ? crop : "the whole world");
    if (window.stride > 1) tela_text_format(note, ", at stride %" PRId64, window.stride);
}

/* "12.4 k nodes and the wall, cropped to output.region" */
static void add_body_note(tela_text *note, const tela_snapshot_plan *plan)
{
    if (plan->nodes > 0) tela_text_format(note, "%s nodes", tela_count_label(plan->nodes).text);
    if (plan->nodes > 0 && plan->stride > 1)
        tela_text_format(note, " at stride %" PRId64, plan->stride);
    if (plan->parts >> TELA_SKIN & 1)
        tela_text_add(note, plan->nodes > 0 ? ", and the wall" : "the wall");
    if (plan->has_region) tela_text_add(note, ", cropped to output.region");
}

/* "12.4 k cells, one in 8, cropped to output.region" */
static void add_spheres_note(tela_text *note, const tela_snapshot_plan *plan, int64_t count)
{
    tela_text_format(note, "%s cell%s", tela_count_label((double)count).text,
                     count == 1 ? "" : "s");
    if (plan->stride > 1) tela_text_format(note, ", one in %.0f", pow((double)plan->stride, 3));
    if (plan->has_region) tela_text_add(note, ", cropped to output.region");
}

static json_t *make_record(const tela_sim *sim, tela_window window, int64_t spheres)
{
    const tela_snapshot_plan *plan = &sim->setup.snapshots;
    tela_path files[TELA_PARTS];
    for (tela_part part = 0; part < TELA_PARTS; part++)
        if (tela_snapshot_name(sim->done, part, &files[part], NULL) != TELA_OK) return NULL;
    tela_text note = {0};
    if (plan->parts)
        add_body_note(&note, plan);
    else if (plan->of_spheres)
        add_spheres_note(&note, plan, spheres);
    else
        add_note(&note, &sim->setup, window);
    const char *wall = plan->parts >> TELA_SKIN & 1 ? files[TELA_SKIN].text : NULL;
    json_t *record =
        json_pack("{ss ss? sI sf so so sI ss}", "file",
                  plan->parts == 1U << TELA_SKIN ? wall : files[TELA_NODES].text, "wall", wall,
                  "step", (json_int_t)sim->done, "time_s", (double)sim->done * sim->setup.step_s,
                  "from", tela_json_point(window.box.from), "to", tela_json_point(window.box.to),
                  "stride", (json_int_t)window.stride, "note", note.failed ? NULL : note.data);
    tela_text_free(&note);
    /* Jansson's own way to leave a member out would do so for lack of memory too. */
    if (!wall) (void)json_object_del(record, "wall");
    return record;
}

/* What the file says of itself: its record, and what a reader needs without summary.json. */
static json_t *make_notes(const tela_setup *setup, json_t *record)
{
    json_t *notes =
        json_pack("{si ss ss ss}", "format_version", TELA_FORMAT_VERSION, "version", tela_version(),
                  "model", setup->model->schema.name, "length_unit", "mm");
    if (json_object_update(notes, record) != 0) {
        json_decref(notes);
        return NULL;
    }
    (void)json_object_del(notes, "file"); /* these fail only if it is not there */
    (void)json_object_del(notes, "wall");
    return notes;
}

static tela_status write_image(tela_sim *sim, const char *path, tela_window window, json_t *notes,
                               tela_error *error)
{
    const tela_setup *setup = &sim->setup;
    const tela_snapshot_plan *plan = &setup->snapshots;
    const double patch_mm = 1e3 * setup->outline.lattice.spacing;
    snapshot_source source = {sim, window};
    tela_vtkhdf_array *arrays = calloc((size_t)plan->field_count + 1, sizeof *arrays);
    tela_vtkhdf_image image = {.spacing = patch_mm * (double)window.stride,
                               .arrays = arrays,
                               .array_count = plan->field_count,
                               .notes = notes,
                               .read = read_points,
                               .user = &source};
    for (int axis = 0; axis < 3; axis++) {
        image.size[axis] = tela_window_size(window, axis);
        image.origin[axis] = 1e3 * setup->outline.lattice.origin[axis] +
                             patch_mm * ((double)window.box.from[axis] + 0.5);
    }
    for (int i = 0; arrays && i < plan->field_count; i++) {
        const tela_field *field = &setup->outline.fields[plan->fields[i]];
        arrays[i] = (tela_vtkhdf_array){field->name, field->unit, field->help, field->codes};
    }
    const tela_status status =
        arrays ? tela_vtkhdf_write(path, &image, error) : tela_out_of_memory(error, "a snapshot");
    free(arrays);
    return status;
}

typedef struct {
    const char *name;
    double seconds;
} time_unit;

/* That of the series' first column, so that ParaView shows the same times as series.csv. */
static time_unit series_time_unit(const tela_series *series)
{
    static const time_unit units[] = {
        {"s", 1}, {"ms", 1e-3}, {"min", 60}, {"h", 3600}, {"d", 86400}};
    const char *ending = strrchr(series->names[0], '_');
    for (int i = 0; ending && i < TELA_COUNT(units); i++)
        if (strcmp(ending + 1, units[i].name) == 0) return units[i];
    return units[0];
}

static tela_status write_index(const tela_sim *sim, const tela_folder *folder,
                               const json_t *records, tela_part part, tela_error *error)
{
    tela_path path;
    TELA_TRY(tela_folder_path(folder, tela_snapshot_index(part), &path, error));
    const time_unit unit = series_time_unit(&sim->series);
    json_t *index = json_pack("{ss si ss s[]}", "file-series-version", "1.0", "format_version",
                              TELA_FORMAT_VERSION, "time_unit", unit.name, "files");
    bool whole = index != NULL;
    for (size_t i = 0; whole && i < json_array_size(records); i++) {
        const json_t *record = json_array_get(records, i);
        const char *file = tela_snapshot_file(record, part);
        if (!file) continue;
        const double time_s = json_real_value(json_object_get(record, "time_s"));
        json_t *entry = json_pack("{ss sf}", "name", file + strlen(TELA_FIELDS_FOLDER "/"), "time",
                                  time_s / unit.seconds);
        whole = json_array_append_new(json_object_get(index, "files"), entry) == 0;
    }
    tela_status status = whole ? TELA_OK : tela_out_of_memory(error, "the index of snapshots");
    if (whole && json_array_size(json_object_get(index, "files")) > 0)
        status = tela_json_write(index, path.text, error);
    json_decref(index);
    return status;
}

static tela_status write_indices(const tela_sim *sim, const tela_folder *folder,
                                 const json_t *records, tela_error *error)
{
    for (tela_part part = 0; part < TELA_PARTS; part++)
        TELA_TRY(write_index(sim, folder, records, part, error));
    return TELA_OK;
}

const char *tela_snapshot_file(const json_t *record, tela_part part)
{
    const json_t *file = json_object_get(record, "file"), *wall = json_object_get(record, "wall");
    return json_string_value(part == TELA_SKIN ? wall : json_equal(file, wall) ? NULL : file);
}

static int64_t step_of(const json_t *record)
{
    return json_integer_value(json_object_get(record, "step"));
}

int64_t tela_snapshot_last_step(const json_t *records)
{
    const size_t count = json_array_size(records);
    return count > 0 ? step_of(json_array_get(records, count - 1)) : -1;
}

static tela_status write_files(tela_sim *sim, const tela_folder *folder, tela_window window,
                               const tela_sights *spheres, json_t *notes, tela_error *error)
{
    if (sim->setup.snapshots.parts) return tela_write_body(sim, folder, notes, error);
    tela_path file, path;
    TELA_TRY(tela_snapshot_name(sim->done, TELA_NODES, &file, error));
    TELA_TRY(tela_folder_path(folder, file.text, &path, error));
    return sim->setup.snapshots.of_spheres
               ? tela_write_spheres(&sim->setup.outline, spheres, notes, path.text, error)
               : write_image(sim, path.text, window, notes, error);
}

/* `spheres` is room for those of a world that has any. With no `records` it is not listed. */
static tela_status take(tela_sim *sim, const tela_folder *folder, json_t *records,
                        tela_sights *spheres, tela_error *error)
{
    const tela_snapshot_plan *plan = &sim->setup.snapshots;
    tela_box extent = plan->region;
    if (plan->of_spheres)
        TELA_TRY(tela_collect_spheres(sim, spheres, &extent, error));
    else if (!plan->has_region)
        TELA_TRY(tela_sim_extent(sim, &extent, error));
    const tela_window window =
        plan->of_spheres ? (tela_window){extent, plan->stride} : tela_snapshot_window(plan, extent);

    TELA_TRY(tela_folder_make(folder, TELA_FIELDS_FOLDER, error));
    json_t *record = make_record(sim, window, spheres->count),
           *notes = make_notes(&sim->setup, record);
    tela_status status = notes ? write_files(sim, folder, window, spheres, notes, error)
                               : tela_out_of_memory(error, "a snapshot");
    json_decref(notes);
    if (status == TELA_OK && records && json_array_append(records, record) != 0)
        status = tela_out_of_memory(error, "a snapshot");
    json_decref(record);
    return status == TELA_OK && records ? write_indices(sim, folder, records, error) : status;
}

tela_status tela_snapshot_take(tela_sim *sim, const tela_folder *folder, json_t *records,
                               tela_error *error)
{
    if (tela_snapshot_last_step(records) == sim->done) return TELA_OK;
    tela_sights spheres = {0};
    const tela_status status = take(sim, folder, records, &spheres, error);
    free(spheres.records);
    return status;
}

tela_status tela_snapshot_rehearse(tela_sim *sim, const tela_folder *folder, tela_error *error)
{
    TELA_TRY(tela_snapshot_take(sim, folder, NULL, error));
    for (tela_part part = 0; part < TELA_PARTS; part++) {
        tela_path file, path;
        TELA_TRY(tela_snapshot_name(sim->done, part, &file, error));
        TELA_TRY(tela_folder_path(folder, file.text, &path, error));
        if (unlink(path.text) != 0 && errno != ENOENT)
            return tela_file_fail(error, "remove", path.text);
    }
    return TELA_OK;
}

/* The name comes from the step, so that no checkpoint can point outside the folder. */
static tela_status inherit(const tela_folder *source, const tela_folder *folder,
                           const json_t *record, tela_part part, bool *found, tela_error *error)
{
    const char *listed = tela_snapshot_file(record, part);
    if (!listed) return TELA_OK;
    tela_path file, from, to;
    TELA_TRY(tela_snapshot_name(step_of(record), part, &file, error));
    TELA_TRY(tela_folder_path(source, file.text, &from, error));
    TELA_TRY(tela_folder_path(folder, file.text, &to, error));
    *found = strcmp(listed, file.text) == 0 && access(from.text, F_OK) == 0;
    if (!*found || tela_file_is(from.text, to.text)) return TELA_OK;
    TELA_TRY(tela_folder_make(folder, TELA_FIELDS_FOLDER, error));
    return tela_file_copy(from.text, to.text, (tela_onlooker){0}, error);
}

tela_status tela_snapshots_inherit(const tela_sim *sim, const tela_folder *source,
                                   const tela_folder *folder, json_t *records, tela_error *error)
{
    const size_t listed = json_array_size(records);
    for (size_t i = listed; i-- > 0;) {
        const json_t *record = json_array_get(records, i);
        bool found = json_is_string(json_object_get(record, "file"));
        for (tela_part part = 0; found && part < TELA_PARTS; part++)
            TELA_TRY(inherit(source, folder, record, part, &found, error));
        if (!found) (void)json_array_remove(records, i); /* it is there */
    }
    const size_t left = json_array_size(records);
    if (left < listed)
        tela_warn(sim->setup.device,
                  "%zu of the %zu earlier snapshots in \"%.350s\" cannot be found", listed - left,
                  listed, source->path.text);
    return left > 0 ? write_indices(sim, folder, records, error) : TELA_OK;
}
