/* tela_render: a run's snapshots as a folder of frames, or as a movie. */
#include <dirent.h>
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "core/c_locale.h"
#include "core/clock.h"
#include "formats/movie.h"
#include "run/arguments.h"
#include "run/folder.h"
#include "run/replay.h"
#include "run/still.h"
#include "scenario/encoding.h"
#include "view/look_json.h"

#define FRAME_NAME "frame_%06d.png"
#define ANY_FRAME "frame_[0-9][0-9][0-9][0-9][0-9][0-9].png"

enum { MOST_FPS = 240, MOST_DEGREES = 3600 };
enum { MOST_LOOK_BYTES = 1 << 20 };
enum { SNAPSHOTS_FPS = 5, TURNTABLE_FPS = 24, TURNTABLE_DEGREES = 3 }; /* the last for each frame */

typedef struct {
    tela_render_options options; /* with the defaults filled in */
    tela_replay *replay;
    tela_look look;
    int frames;
    tela_renderer *renderer;
    tela_image image;

    tela_path out;
    tela_movie *movie; /* or NULL for frames in `folder` */
    tela_folder folder;
} rendering;

/* ---- What is asked for ---- */

static tela_status check_options(tela_render_options *options, tela_error *error)
{
    if (options->width == 0) options->width = 1280;
    if (options->height == 0) options->height = 720;
    if (options->fps < 0 || options->fps > MOST_FPS)
        return tela_fail(error, TELA_BAD_INPUT, "a movie has from 1 to %d frames a second, not %d",
                         MOST_FPS, options->fps);
    if (!(fabs(options->turn_degrees) <= MOST_DEGREES))
        return tela_fail(error, TELA_BAD_INPUT, "the turn must be from -%d to %d degrees, not %g",
                         MOST_DEGREES, MOST_DEGREES, options->turn_degrees);
    options->sim.communicator = NULL;
    return TELA_OK;
}

/* The path may be a snapshot named by mistake, or a pipe that never ends. */
static tela_status add_piece(void *context, const void *piece, size_t count, tela_error *error)
{
    tela_text *bytes = context;
    if (bytes->length + count > MOST_LOOK_BYTES)
        return tela_fail(error, TELA_BAD_INPUT, "a look has at most 1 MiB; name a JSON file");
    tela_text_add_bytes(bytes, piece, count);
    return bytes->failed ? tela_out_of_memory(error, "a look") : TELA_OK;
}

static tela_status load_json(const char *path, json_t **json, tela_error *error)
{
    tela_text text = {0};
    tela_status status = tela_file_or_pipe_read(path, (tela_onlooker){add_piece, &text}, error);
    if (status == TELA_IO) status = TELA_BAD_INPUT;
    if (status == TELA_OK) status = tela_text_clean(&text, "a look", error);
    json_error_t fault;
    if (status == TELA_OK)
        *json = json_loadb(text.data, text.length, JSON_REJECT_DUPLICATES, &fault);
    if (status == TELA_OK && !*json)
        status = tela_fail(error, TELA_BAD_INPUT,
                           "%.250s:%d: %s; a look is JSON, such as {\"theme\": \"light\"}", path,
                           fault.line, fault.text);
    tela_text_free(&text);
    return status;
}

static tela_status read_look(rendering *job, tela_error *error)
{
    const char *path = job->options.look;
    job->look = tela_replay_look(job->replay);
    if (!path) return TELA_OK;
    json_t *json = NULL;
    TELA_TRY(load_json(path, &json, error));
    const tela_status status =
        tela_look_from_json(json, &tela_replay_setup(job->replay)->outline, &job->look, error);
    json_decref(json);
    if (status != TELA_OK) tela_error_prefix(error, "%.250s: ", path);
    return status;
}

/* ---- Where it goes ---- */

static tela_status refuse_to_replace(const rendering *job, const char *what, tela_error *error)
{
    return tela_fail(error, TELA_BAD_INPUT,
                     "\"%.350s\" %s; choose another name with --out, or replace it with --force",
                     job->out.text, what);
}

/* Frames of an earlier, longer rendering would pass for part of this one. */
static tela_status open_folder(rendering *job, tela_error *error)
{
    TELA_TRY(tela_folder_create(job->out.text, TELA_LOCKED, &job->folder, error));
    DIR *listing = opendir(job->out.text);
    if (!listing) return tela_file_fail(error, "read the folder", job->out.text);
    tela_status status = TELA_OK;
    for (const struct dirent *entry = NULL; status == TELA_OK && (entry = readdir(listing));) {
        if (fnmatch(ANY_FRAME, entry->d_name, 0) != 0) continue;
        if (!job->options.force)
            status = refuse_to_replace(job, "already holds frames", error);
        else if (unlinkat(job->folder.lock, entry->d_name, 0) != 0)
            status = tela_file_fail(error, "remove the frames in", job->out.text);
    }
    (void)closedir(listing); /* it was only read */
    return status;
}

static bool ends_in(const char *path, const char *suffix)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, suffix) == 0;
}

static tela_status open_output(rendering *job, const char *run, tela_error *error)
{
    static const char *const others[] = {".mp4", ".mov", ".mkv", ".webm", ".gif", ".jpg", ".jpeg"};
    const tela_render_options *options = &job->options;
    const char *out = options->out;
    if (out && !out[0]) return tela_fail(error, TELA_BAD_INPUT, "the output's name is empty");
    TELA_TRY(out ? tela_path_format(&job->out, error, "%s", out)
                 : tela_path_format(&job->out, error, "%s%sframes", run,
                                    run[strlen(run) - 1] == '/' ? "" : "/"));
    out = job->out.text;
    for (int i = 0; i < TELA_COUNT(others); i++)
        if (ends_in(out, others[i]))
            return tela_fail(error, TELA_BAD_INPUT,
                             "cannot write a %s file; name an .avi, a .png or a folder", others[i]);
    const bool avi = ends_in(out, ".avi");
    if (!avi && !ends_in(out, ".png") && !ends_in(out, ".apng")) return open_folder(job, error);

    const int fps = tela_replay_count(job->replay) > 1 ? SNAPSHOTS_FPS : TURNTABLE_FPS;
    const tela_movie_plan plan = {avi ? TELA_MOVIE_AVI : TELA_MOVIE_PNG, options->width,
                                  options->height, job->frames, options->fps ? options->fps : fps};
    TELA_TRY(tela_movie_open(out, plan, &job->movie, error));
    /* Only now, since another command may just have finished it. */
    if (options->force || access(out, F_OK) != 0) return TELA_OK;
    return refuse_to_replace(job, "is already there", error);
}

static tela_status write_frame(const rendering *job, int frame, tela_error *error)
{
    if (job->movie) return tela_movie_add(job->movie, &job->image, error);
    tela_path path;
    TELA_TRY(tela_path_format(&path, error, "%s/" FRAME_NAME, job->folder.path.text, frame));
    tela_text png = {0};
    tela_status status = tela_png_encode(&job->image, &png, error);
    if (status == TELA_OK) status = tela_file_write(path.text, png.data, png.length, error);
    tela_text_free(&png);
    return status;
}

/* ---- Drawing ---- */

/* Rodrigues' formula. `axis` is of unit length. */
static void rotate(double vector[3], const double axis[3], double radians)
{
    const double old[3] = {vector[0], vector[1], vector[2]};
    const double along = tela_vector_dot(axis, old);
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3, k = (i + 2) % 3;
        vector[i] = old[i] * cos(radians) + (axis[j] * old[k] - axis[k] * old[j]) * sin(radians) +
                    axis[i] * along * (1 - cos(radians));
    }
}

/* The last frame stops short of the whole turn, so that a full circle loops with no halt. */
static tela_status draw_frame(rendering *job, int frame, tela_error *error)
{
    const int snapshot = tela_replay_count(job->replay) > 1 ? frame : 0;
    tela_subject subject;
    TELA_TRY(tela_replay_subject(job->replay, snapshot, &subject, error));
    if (snapshot > 0) tela_renderer_forget(job->renderer);
    tela_look look = job->look;
    const double radians = job->options.turn_degrees * M_PI / 180 * frame / job->frames;
    rotate(look.camera.forward, look.zenith, radians);
    rotate(look.camera.up, look.zenith, radians);
    return tela_draw_still(job->renderer, &subject, tela_replay_step(job->replay, snapshot),
                           tela_replay_setup(job->replay)->step_s, &look, &job->image, error);
}

static tela_status ask_to_go_on(const rendering *job, int done, double elapsed_s, tela_error *error)
{
    const tela_progress progress = {.step = done,
                                    .steps = job->frames,
                                    .elapsed_s = elapsed_s,
                                    .left_s = done ? elapsed_s / done * (job->frames - done) : -1};
    if (!job->options.progress || job->options.progress(job->options.user, &progress))
        return TELA_OK;
    return tela_fail(error, TELA_STOPPED, "stopped after %d of %d frames, %s \"%.350s\"", done,
                     job->frames, job->movie ? "without writing" : "which are in", job->out.text);
}

static tela_status prepare(rendering *job, const char *folder, tela_error *error)
{
    const tela_render_options *options = &job->options;
    TELA_TRY(check_options(&job->options, error));
    TELA_TRY(tela_still_create(options->width, options->height, &job->image, error));
    TELA_TRY(tela_replay_open(folder, &job->replay, error));
    TELA_TRY(read_look(job, error));
    job->frames = tela_replay_count(job->replay);
    if (job->frames == 1)
        job->frames = (int)fmax(ceil(fabs(options->turn_degrees) / TURNTABLE_DEGREES), 1);
    return tela_renderer_create(&tela_replay_setup(job->replay)->outline.lattice, &options->sim,
                                &job->renderer, error);
}

static void release(rendering *job)
{
    tela_folder_release(&job->folder);
    tela_renderer_destroy(job->renderer);
    tela_replay_close(job->replay);
    free(job->image.pixels);
}

static tela_status draw_all(rendering *job, const char *folder, tela_error *error)
{
    TELA_TRY(prepare(job, folder, error));
    TELA_TRY(open_output(job, folder, error));
    const double started_s = tela_clock_s();
    for (int frame = 0; frame < job->frames; frame++) {
        TELA_TRY(ask_to_go_on(job, frame, tela_clock_s() - started_s, error));
        TELA_TRY(draw_frame(job, frame, error));
        TELA_TRY(write_frame(job, frame, error));
    }
    return TELA_OK;
}

static tela_status render(const char *folder, const tela_render_options *options, char **text,
                          tela_error *error)
{
    rendering job = {.folder.lock = -1};
    if (options) job.options = *options;
    tela_status status = draw_all(&job, folder, error);
    status = tela_movie_close(job.movie, status, error);
    if (status == TELA_OK && text) {
        tela_text line = {0};
        tela_text_format(&line, "Drew %d frame%s of %d x %d into %s\n", job.frames,
                         job.frames == 1 ? "" : "s", job.image.width, job.image.height,
                         job.out.text);
        status = tela_text_finish(&line, text, error);
    }
    release(&job);
    return status;
}

tela_status tela_render(const char *folder, const tela_render_options *options, char **text,
                        tela_error *error)
{
    if (text) *text = NULL;
    TELA_REQUIRE(folder, error);
    tela_locale locale;
    TELA_TRY(tela_locale_enter(&locale, error));
    return tela_locale_leave(locale, render(folder, options, text, error));
}

static tela_status draw_one(rendering *job, const char *folder, int snapshot, tela_error *error)
{
    job->options.turn_degrees = 0;
    TELA_TRY(prepare(job, folder, error));
    if (snapshot >= 0 && snapshot < job->frames) return draw_frame(job, snapshot, error);
    return tela_fail(error, TELA_BAD_INPUT, "\"%.350s\" has snapshots 0 to %d, and no %d", folder,
                     job->frames - 1, snapshot);
}

tela_status tela_render_snapshot(const char *folder, int snapshot,
                                 const tela_render_options *options, char **png, size_t *bytes,
                                 tela_error *error)
{
    TELA_REQUIRE(png, error);
    *png = NULL;
    TELA_REQUIRE(bytes, error);
    TELA_REQUIRE(folder, error);
    tela_locale locale;
    TELA_TRY(tela_locale_enter(&locale, error));
    rendering job = {.folder.lock = -1};
    if (options) job.options = *options;
    tela_status status = draw_one(&job, folder, snapshot, error);
    if (status == TELA_OK) status = tela_still_png(&job.image, png, bytes, error);
    release(&job);
    return tela_locale_leave(locale, status);
}
