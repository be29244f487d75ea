#include "run/replay.h"

#include <stdlib.h>

#include "formats/csv.h"
#include "formats/vtkhdf_read.h"
#include "run/body_files.h"
#include "run/json.h"
#include "run/sphere_files.h"
#include "scenario/encoding.h"
#include "scenario/scenario.h"
#include "space/shape.h"

static const size_t cache_bytes = (size_t)512 << 20;

struct tela_replay {
    tela_folder folder;
    tela_setup setup;
    tela_series series;
    tela_steps steps;
    tela_box hull;               /* of all snapshots */
    bool held[TELA_MOST_LAYERS]; /* by some snapshot */
    int64_t last_step;           /* of a run that is done; else 0 */
    int snapshot;                /* that it has turned to */
    tela_box box;                /* which covers this */
    tela_vtkhdf *file;           /* and is this, unless the world has a body */
    uint32_t arrays;             /* or else has these of the body's */
    tela_sphere_file spheres;    /* or is this, in a world of spheres */
};

static tela_status read_setup(tela_replay *replay, tela_error *error)
{
    tela_path path;
    TELA_TRY(tela_folder_path(&replay->folder, TELA_SCENARIO_FILE, &path, error));
    tela_text yaml = {0};
    tela_scenario *scenario = NULL;
    tela_status status = tela_file_text(path.text, &yaml, error);
    if (status == TELA_OK) status = tela_text_clean(&yaml, "the scenario", error);
    if (status == TELA_OK) status = tela_scenario_resume(yaml.data, path.text, 0, &scenario, error);
    if (status == TELA_OK) status = tela_setup_outline(scenario, &replay->setup, error);
    tela_scenario_destroy(scenario);
    tela_text_free(&yaml);
    return status;
}

static tela_status turn_to(tela_replay *replay, int snapshot, tela_error *error)
{
    if ((replay->file || replay->spheres.outline) && replay->snapshot == snapshot) return TELA_OK;
    tela_vtkhdf_close(replay->file);
    replay->file = NULL;
    replay->snapshot = snapshot;
    const tela_outline *outline = &replay->setup.outline;
    const int64_t step = replay->steps.at[snapshot], *size = outline->lattice.size;
    if (outline->body.voxels) {
        tela_window window;
        TELA_TRY(tela_survey_body(&outline->body, &replay->folder, step, &window, &replay->arrays,
                                  error));
        replay->box = window.box;
        return TELA_OK;
    }
    tela_path name, path;
    TELA_TRY(tela_snapshot_name(step, TELA_NODES, &name, error));
    TELA_TRY(tela_folder_path(&replay->folder, name.text, &path, error));
    if (outline->of_spheres) {
        TELA_TRY(tela_sphere_file_open(&replay->spheres, outline, replay->setup.device, path.text,
                                       error));
        replay->box = replay->spheres.box;
        return TELA_OK;
    }
    TELA_TRY(tela_vtkhdf_open(path.text, TELA_FORMAT_VERSION, cache_bytes, &replay->file, error));
    const tela_box box = replay->box = tela_vtkhdf_box(replay->file);
    if (box.to[0] <= size[0] && box.to[1] <= size[1] && box.to[2] <= size[2]) return TELA_OK;
    tela_vtkhdf_close(replay->file);
    replay->file = NULL;
    return tela_snapshot_overreaches(path.text, error);
}

static bool holds(const tela_replay *replay, int field)
{
    const tela_outline *outline = &replay->setup.outline;
    if (replay->file) return tela_vtkhdf_has(replay->file, outline->fields[field].name);
    if (outline->of_spheres) return replay->spheres.fields >> field & 1;
    const tela_column wanted = outline->body.fields[field];
    TELA_EACH_BIT(array, replay->arrays) {
        const tela_column held = outline->body.arrays[array].column;
        if (wanted.width > 0 && held.part == wanted.part && held.first <= wanted.first &&
            wanted.first < held.first + held.width)
            return true;
    }
    return false;
}

static tela_status survey(tela_replay *replay, tela_error *error)
{
    const tela_outline *outline = &replay->setup.outline;
    tela_span hull = {0};
    for (int i = 0; i < tela_replay_count(replay); i++) {
        TELA_TRY(turn_to(replay, i, error));
        if (!outline->of_spheres || replay->spheres.count > 0)
            hull = tela_span_hull(hull, tela_box_span(replay->box));
        for (int field = 0; field < outline->field_count && field < TELA_MOST_LAYERS; field++)
            if (!replay->held[field]) replay->held[field] = holds(replay, field);
    }
    replay->hull = tela_span_box(hull);
    return TELA_OK;
}

/* A run that is still going, or was killed, has no summary. */
static tela_status find_last_step(tela_replay *replay, tela_error *error)
{
    tela_path path;
    TELA_TRY(tela_folder_path(&replay->folder, TELA_SUMMARY_FILE, &path, error));
    json_t *summary = NULL;
    TELA_TRY(tela_json_read(path.text, &summary, error));
    const char *status = json_string_value(json_object_get(summary, "status"));
    if (status && strcmp(status, "done") == 0)
        replay->last_step = json_integer_value(json_object_get(summary, "steps"));
    json_decref(summary);
    return TELA_OK;
}

static tela_status read_folder(tela_replay *replay, const char *path, tela_error *error)
{
    tela_folder *folder = &replay->folder;
    if (tela_is_folder(path)) TELA_TRY(tela_folder_visit(path, folder, error));
    if (folder->lock < 0 || !tela_folder_holds(folder, TELA_SCENARIO_FILE))
        return tela_fail(error, TELA_BAD_INPUT,
                         "\"%.350s\" holds no run; name a folder that tela run wrote", path);
    TELA_TRY(tela_folder_snapshots(folder, &replay->steps, error));
    if (replay->steps.count == 0)
        return tela_fail(
            error, TELA_BAD_INPUT,
            "\"%.300s\" has no snapshots; %srun it again with --set output.fields=end, "
            "or with a time between snapshots such as 1d",
            folder->path.text,
            tela_folder_holds(folder, TELA_SUMMARY_FILE)
                ? ""
                : "wait for one if the run is still going, or ");
    TELA_TRY(read_setup(replay, error));
    TELA_TRY(survey(replay, error));
    TELA_TRY(find_last_step(replay, error));

    /* After the list of snapshots, so that a run that is still going has a row for each. */
    tela_path series;
    TELA_TRY(tela_folder_path(folder, TELA_SERIES_FILE, &series, error));
    replay->series.every = replay->setup.series_every;
    replay->series.last = replay->setup.steps;
    return tela_csv_read(series.text, &replay->series, error);
}

tela_status tela_replay_open(const char *folder, tela_replay **replay, tela_error *error)
{
    *replay = calloc(1, sizeof **replay);
    if (!*replay) return tela_out_of_memory(error, "the snapshots");
    (*replay)->folder.lock = -1;
    return read_folder(*replay, folder, error);
}

const tela_setup *tela_replay_setup(const tela_replay *replay)
{
    return &replay->setup;
}

const tela_series *tela_replay_series(const tela_replay *replay)
{
    return &replay->series;
}

/* The camera moves only to close in on what is left, or if it would miss it. */
static void cut_to(tela_look *look, tela_box hull)
{
    const tela_camera opening = look->camera;
    bool shrinks = false, misses = false;
    for (int axis = 0; axis < 3; axis++) {
        int64_t *from = &look->cut.from[axis], *to = &look->cut.to[axis];
        const bool apart = *to <= hull.from[axis] || *from >= hull.to[axis];
        shrinks = shrinks || *from < hull.from[axis] || *to > hull.to[axis];
        if (apart || *from < hull.from[axis]) *from = hull.from[axis];
        if (apart || *to > hull.to[axis]) *to = hull.to[axis];
        misses =
            misses || opening.target[axis] < (double)*from || opening.target[axis] > (double)*to;
        if (axis == look->slice_axis && (look->slice_at < *from || look->slice_at >= *to))
            look->slice_at = (*from + *to) / 2;
    }
    tela_look_at(look, look->cut);
    if (!shrinks || (!misses && look->camera.span > opening.span)) look->camera = opening;
}

tela_look tela_replay_look(const tela_replay *replay)
{
    const tela_setup *setup = &replay->setup;
    tela_look look = (tela_replay_count(replay) > 1 ? tela_opening_look : tela_closing_look)(
        setup->model, setup->config, &setup->outline);
    (look.of_spheres ? tela_look_at_spheres : cut_to)(&look, replay->hull);
    bool any_shown = false;
    for (int i = 0; i < look.layer_count; i++) {
        look.layers[i].shown = look.layers[i].shown && replay->held[i];
        any_shown = any_shown || look.layers[i].shown;
    }
    /* Snapshots of other fields alone would open on an empty picture. */
    for (int i = 0; i < look.layer_count && !any_shown; i++)
        any_shown = look.layers[i].shown = replay->held[i];
    return look;
}

int64_t tela_replay_steps(const tela_replay *replay)
{
    const bool fits = replay->last_step > 0 && replay->last_step < replay->setup.steps &&
                      replay->last_step >= replay->steps.at[replay->steps.count - 1];
    return fits ? replay->last_step : replay->setup.steps;
}

int tela_replay_count(const tela_replay *replay)
{
    return (int)replay->steps.count;
}

int64_t tela_replay_step(const tela_replay *replay, int snapshot)
{
    return replay->steps.at[snapshot];
}

static tela_status read_field(void *from, int field, tela_box box, int64_t stride, float *values,
                              tela_error *error)
{
    const tela_replay *replay = from;
    return tela_vtkhdf_read(replay->file, replay->setup.outline.fields[field].name, box, stride,
                            values, error);
}

static tela_status sample_body(void *from, const tela_skin *skin, tela_specimen *specimen,
                               tela_error *error)
{
    const tela_replay *replay = from;
    return tela_read_body(&replay->setup.outline.body, &replay->folder,
                          replay->steps.at[replay->snapshot], skin, specimen, error);
}

tela_status tela_replay_subject(tela_replay *replay, int snapshot, tela_subject *subject,
                                tela_error *error)
{
    TELA_TRY(turn_to(replay, snapshot, error));
    *subject = (tela_subject){&replay->setup.outline,
                              {replay->file ? read_field : NULL, replay},
                              replay->box,
                              .sample = sample_body,
                              .sampled = replay};
    if (!replay->setup.outline.of_spheres) return TELA_OK;
    subject->reader = tela_sphere_file_reader(&replay->spheres);
    subject->crowd = tela_sphere_file_crowd(&replay->spheres);
    return TELA_OK;
}

void tela_replay_close(tela_replay *replay)
{
    if (!replay) return;
    tela_vtkhdf_close(replay->file);
    tela_sphere_file_close(&replay->spheres);
    tela_series_free(&replay->series);
    tela_setup_close(&replay->setup);
    tela_folder_release(&replay->folder);
    free(replay->steps.at);
    free(replay);
}
