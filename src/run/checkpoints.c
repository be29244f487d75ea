#include "run/checkpoints.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { KEPT = 2 };

static tela_status path_of(const tela_folder *folder, int64_t steps, tela_path *path,
                           tela_error *error)
{
    return tela_path_format(path, error,
                            "%s/" TELA_CHECKPOINTS_FOLDER "/" TELA_STEP_NAME TELA_CHECKPOINT_SUFFIX,
                            folder->path.text, steps);
}

/* ---- Reading ---- */

static tela_status read_place(tela_saved *saved, int64_t steps, tela_error *error)
{
    double inside = 0;
    TELA_TRY(tela_checkpoint_number(saved->file, "step", &inside, error));
    if (inside != (double)steps)
        return tela_fail(error, TELA_BAD_INPUT,
                         "\"%.350s\" holds step %.0f; give it back the name that says so",
                         saved->path.text, inside);
    saved->steps = steps;
    TELA_TRY(tela_checkpoint_number(saved->file, "time_s", &saved->time_s, error));
    return tela_checkpoint_text(saved->file, TELA_SAVED_SCENARIO, &saved->scenario_yaml, error);
}

static tela_status open_last(const tela_folder *folder, const tela_steps *steps,
                             const tela_options *options, tela_saved *saved, tela_error *error)
{
    for (int64_t i = steps->count - 1; i >= 0; i--, saved->damaged++) {
        TELA_TRY(path_of(folder, steps->at[i], &saved->path, error));
        bool damaged = false;
        tela_error cause, warning;
        const tela_status status =
            tela_checkpoint_open(saved->path.text, &saved->file, &damaged, &cause);
        if (status == TELA_OK) return read_place(saved, steps->at[i], error);
        if (!damaged) return tela_fail(error, status, "%s", cause.message);
        tela_error_format(&warning, "%s; %s", cause.message,
                          i > 0 ? "trying the checkpoint before it" : "there is none before it");
        if (options->warn) options->warn(options->user, warning.message);
    }
    return TELA_OK;
}

tela_status tela_checkpoints_find(const tela_folder *folder, int64_t latest,
                                  const tela_options *options, tela_saved *saved, tela_error *error)
{
    *saved = (tela_saved){0};
    tela_steps steps = {0};
    tela_status status = tela_folder_checkpoints(folder, &steps, error);
    while (steps.count > 0 && steps.at[steps.count - 1] > latest) steps.count--;
    if (status == TELA_OK) status = open_last(folder, &steps, options, saved, error);
    free(steps.at);
    return status;
}

void tela_saved_close(tela_saved *saved)
{
    tela_checkpoint_close(saved->file);
    free(saved->scenario_yaml);
    saved->file = NULL;
    saved->scenario_yaml = NULL;
}

static tela_status set_aside(const tela_folder *folder, int64_t steps, tela_error *error)
{
    tela_path path, aside;
    TELA_TRY(path_of(folder, steps, &path, error));
    TELA_TRY(tela_path_format(&aside, error, "%s" TELA_DAMAGED, path.text));
    return rename(path.text, aside.text) == 0 ? TELA_OK
                                              : tela_file_fail(error, "rename", path.text);
}

tela_status tela_checkpoints_set_aside(const tela_folder *folder, const tela_saved *saved,
                                       tela_error *error)
{
    tela_steps steps = {0};
    tela_status status = tela_folder_checkpoints(folder, &steps, error);
    for (int64_t i = 0; status == TELA_OK && i < steps.count; i++)
        if (i >= steps.count - saved->damaged) status = set_aside(folder, steps.at[i], error);
    free(steps.at);
    return status;
}

/* ---- Writing ---- */

tela_status tela_checkpoints_begin(const tela_folder *folder, int64_t steps, tela_path *path,
                                   tela_error *error)
{
    TELA_TRY(tela_folder_make(folder, TELA_CHECKPOINTS_FOLDER, error));
    TELA_TRY(tela_file_sync(folder->path.text, error));
    return path_of(folder, steps, path, error);
}

tela_status tela_checkpoints_end(const tela_folder *folder, tela_error *error)
{
    tela_path path;
    TELA_TRY(tela_folder_path(folder, TELA_CHECKPOINTS_FOLDER, &path, error));
    TELA_TRY(tela_file_sync(path.text, error));
    tela_steps steps = {0};
    tela_status status = tela_folder_checkpoints(folder, &steps, error);
    for (int64_t i = 0; status == TELA_OK && i < steps.count - KEPT; i++) {
        status = path_of(folder, steps.at[i], &path, error);
        if (status == TELA_OK && unlink(path.text) != 0 && errno != ENOENT)
            status = tela_file_fail(error, "remove", path.text);
    }
    free(steps.at);
    return status;
}
