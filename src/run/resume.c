/* Going on with a run. Rank 0 alone reads the folder, and settles where the run starts and whether
 * its scenario allows that. No file changes until tela_run_scenario has the state back. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/c_locale.h"
#include "core/sha256.h"
#include "run/arguments.h"
#include "run/catalog.h"
#include "run/json.h"
#include "run/run.h"
#include "run/words.h"
#include "scenario/encoding.h"
#include "scenario/scenario.h"

/* What rank 0 tells the others, and then the scenario's text. */
typedef struct {
    tela_path name; /* of the scenario */
    size_t length;
    double time_s;
    bool finished; /* there is nothing to do */
    bool had_finished;
} verdict;

typedef struct {
    const tela_override *overrides;
    int override_count;
    const tela_run_options *options;
    tela_resumption from;
    verdict verdict;
    const char *converged_by; /* on rank 0: the key that ended the run before its duration */
    char *yaml;
} resumption;

/* ---- The folder ---- */

static tela_status refuse_folder(const char *path, tela_error *error)
{
    return tela_fail(error, TELA_BAD_INPUT,
                     "\"%.350s\" holds no run to resume; name a folder that tela run wrote", path);
}

/* A branch only reads the folder, so its run may still be going. */
static tela_status open_folder(resumption *self, const char *path, tela_error *error)
{
    tela_resumption *from = &self->from;
    const char *out = self->options->folder;
    if (!tela_is_folder(path)) return refuse_folder(path, error);
    from->branches = out && !tela_file_is(out, path);
    if (from->branches) return tela_folder_visit(path, &from->folder, error);
    return tela_folder_claim(path, true, &from->folder, error);
}

/* scenario.yaml may hold changes that came after the checkpoint, or a user's edits. */
static tela_status read_scenario(resumption *self, tela_error *error)
{
    const tela_folder *folder = &self->from.folder;
    const tela_saved *saved = &self->from.saved;
    tela_path *name = &self->verdict.name;
    TELA_TRY(tela_folder_path(folder, TELA_SCENARIO_FILE, name, error));
    bool is_run = saved->file || saved->damaged > 0;
    if (!is_run) TELA_TRY(tela_folder_has_own_scenario(folder, &is_run, error));
    if (!is_run) return refuse_folder(folder->path.text, error);
    tela_text yaml = {0};
    tela_status status = TELA_OK;
    if (saved->file && access(name->text, F_OK) != 0)
        tela_text_add(&yaml, saved->scenario_yaml);
    else
        status = tela_file_text(name->text, &yaml, error);
    if (status == TELA_OK) status = tela_text_clean(&yaml, "the scenario", error);
    self->verdict.length = yaml.length;
    self->verdict.time_s = saved->time_s;
    if (status == TELA_OK) status = tela_text_finish(&yaml, &self->yaml, error);
    tela_text_free(&yaml);
    return status;
}

/* How the folder's run ended. */
typedef struct {
    int64_t steps; /* or -1, if it did not reach its end */
    bool edited;   /* scenario.yaml has changed since */
} ending;

static tela_status read_ending(const resumption *self, ending *found, tela_error *error)
{
    *found = (ending){-1};
    if (self->from.branches) return TELA_OK;
    tela_path path;
    json_t *summary = NULL;
    TELA_TRY(tela_folder_path(&self->from.folder, TELA_SUMMARY_FILE, &path, error));
    TELA_TRY(tela_json_read(path.text, &summary, error));
    const char *status = json_string_value(json_object_get(summary, "status"));
    const char *digest = json_string_value(json_object_get(summary, "scenario_sha256"));
    const bool done = status && strcmp(status, "done") == 0;
    *found = (ending){done ? json_integer_value(json_object_get(summary, "steps")) : -1,
                      digest && strcmp(digest, tela_sha256_of(self->yaml).text) != 0};
    json_decref(summary);
    return TELA_OK;
}

/* ---- The scenario ---- */

/* With the first `count` overrides, less any of the key `skipped`, which may be NULL. *scenario is
 * for tela_scenario_destroy even after a failure. */
static tela_status compose(const resumption *self, const char *yaml, int count, const char *skipped,
                           tela_scenario **scenario, tela_error *error)
{
    const verdict *found = &self->verdict;
    TELA_TRY(tela_scenario_resume(yaml, found->name.text, found->time_s, scenario, error));
    for (const tela_override *next = self->overrides; count > 0; count--, next++)
        if (!skipped || strcmp(next->key, skipped) != 0)
            TELA_TRY(tela_scenario_set(*scenario, next->key, next->value, error));
    return TELA_OK;
}

/* Limits change no result, so scenarios are compared without them. */
static tela_status drop_limits(tela_scenario *scenario, tela_error *error)
{
    return tela_scenario_set(scenario, "limits", "{wall_time: none, cost: none, price_per_hour: 0}",
                             error);
}

/* The same as a config, less its limits. The first call finds *model, and holds the later ones to
 * it. */
static tela_status configure(const resumption *self, const char *yaml, int count,
                             const tela_model **model, tela_config **config, tela_error *error)
{
    tela_scenario *scenario = NULL;
    tela_status status = compose(self, yaml, count, NULL, &scenario, error);
    if (status == TELA_OK) status = drop_limits(scenario, error);
    if (status == TELA_OK && !*model) status = tela_model_of(scenario, model, error);
    if (status == TELA_OK) status = tela_config_create(scenario, &(*model)->schema, config, error);
    tela_scenario_destroy(scenario);
    return status;
}

/* At the checkpoint, in the folder, and with the overrides. */
enum { EARLIER, PRESENT, WANTED, CONFIGS };

static tela_status are_same(const tela_config *one, const tela_config *other, bool *same,
                            tela_error *error)
{
    tela_text first = {0}, second = {0};
    tela_config_write(one, &first);
    tela_config_write(other, &second);
    const bool failed = first.failed || second.failed;
    *same = !failed && strcmp(first.data, second.data) == 0;
    tela_text_free(&first);
    tela_text_free(&second);
    return failed ? tela_out_of_memory(error, "a scenario") : TELA_OK;
}

/* Only the last value counts, since a run does not finish before its last event. */
static bool loosens(const tela_model *model, tela_config *const *configs)
{
    if (!model->tolerance) return false;
    const tela_config *present = configs[PRESENT], *wanted = configs[WANTED];
    return model->tolerance(configs[EARLIER], tela_config_params(wanted, wanted->event_count)) >
           model->tolerance(configs[EARLIER], tela_config_params(present, present->event_count));
}

/* But for any that set a limit. */
static bool all_set(const resumption *self, const char *key)
{
    for (int i = 0; i < self->override_count; i++) {
        const char *set = self->overrides[i].key;
        if (strcmp(set, key) != 0 && strncmp(set, "limits", strlen("limits")) != 0) return false;
    }
    return true;
}

/* Whether the overrides change no more than when the run ends, and its checkpoints. */
static tela_status only_lengthen(const resumption *self, const tela_model *model, bool *only,
                                 tela_error *error)
{
    tela_config *configs[2] = {NULL, NULL};
    tela_status status = TELA_OK;
    for (int i = 0; i < 2 && status == TELA_OK; i++) {
        tela_scenario *scenario = NULL;
        status = compose(self, self->yaml, i * self->override_count, model->tolerance_key,
                         &scenario, error);
        if (status == TELA_OK) status = drop_limits(scenario, error);
        if (status == TELA_OK) status = tela_scenario_set(scenario, "duration", "0 s", error);
        if (status == TELA_OK)
            status = tela_scenario_set(scenario, "output.checkpoint", "never", error);
        if (status == TELA_OK)
            status = tela_config_create(scenario, &model->schema, &configs[i], error);
        tela_scenario_destroy(scenario);
    }
    if (status == TELA_OK) status = are_same(configs[0], configs[1], only, error);
    for (int i = 0; i < 2; i++) tela_config_destroy(configs[i]);
    return status;
}

/* A finished run may gain steps from its end. Steps that must be taken again must be the same ones,
 * with the same output. */
static tela_status judge_finished(resumption *self, tela_config *const *configs, ending ended,
                                  const tela_model *model, int64_t steps, tela_error *error)
{
    const tela_saved *saved = &self->from.saved;
    const tela_config *wanted = configs[WANTED];
    bool unchanged = false;
    TELA_TRY(are_same(configs[PRESENT], wanted, &unchanged, error));
    if (self->converged_by && all_set(self, "duration")) unchanged = true; /* it ends as it did */
    const bool from_its_end = saved->steps == ended.steps;
    const bool lacks_last_checkpoint =
        saved->file && !from_its_end && wanted->output.checkpoint.word < 0;
    self->verdict.finished = /* a model may finish before its last step */
        unchanged && !ended.edited && steps >= ended.steps && !lacks_last_checkpoint;

    bool repeats = false;
    if (!ended.edited && !loosens(model, configs))
        TELA_TRY(only_lengthen(self, model, &repeats, error));
    const bool keeps_results =
        steps > ended.steps ? from_its_end || repeats : steps == ended.steps && repeats;
    if (keeps_results || self->options->force) return TELA_OK;
    return tela_fail(error, TELA_BAD_INPUT,
                     "\"%.300s\" holds a finished run, and this would change it from %s on; branch "
                     "with --out, or replace its results with --force",
                     self->from.folder.path.text, tela_time_label(saved->time_s).text);
}

/* A model may choose its own step, and another release may choose otherwise. */
static tela_status check_step(const tela_saved *saved, double step_s, tela_error *error)
{
    if (fabs((double)saved->steps * step_s - saved->time_s) <= 1e-6 * saved->time_s) return TELA_OK;
    return tela_fail(error, TELA_BAD_INPUT,
                     "\"%.300s\" was made in steps of %.6g s, and this release would take steps of "
                     "%.6g s; resume it with the release that made it, or run it afresh",
                     saved->path.text, saved->time_s / (double)saved->steps, step_s);
}

/* Each of `configs` is for tela_config_destroy even after a failure. */
static tela_status judge(resumption *self, tela_config **configs, tela_error *error)
{
    const tela_saved *saved = &self->from.saved;
    const tela_model *model = NULL;
    const char *earlier = saved->file ? saved->scenario_yaml : self->yaml;
    TELA_TRY(configure(self, earlier, 0, &model, &configs[EARLIER], error));
    TELA_TRY(configure(self, self->yaml, self->override_count, &model, &configs[WANTED], error));
    const tela_config *wanted = configs[WANTED];
    if (model->prepare) TELA_TRY(model->prepare(configs[EARLIER], NULL, error));
    const double step_s = model->step_s(configs[EARLIER]);
    TELA_TRY(check_step(saved, step_s, error));
    TELA_TRY(tela_config_schedule(configs[EARLIER], step_s, error));
    TELA_TRY(tela_config_schedule(configs[WANTED], step_s, error));
    const int64_t steps = tela_model_steps(model, wanted->duration, step_s);
    if (steps < saved->steps)
        return tela_config_fail(wanted, "duration", error,
                                "the last checkpoint is at %s, and a run cannot end before that",
                                tela_time_label(saved->time_s).text);
    TELA_TRY(tela_config_check_past(configs[EARLIER], wanted, saved->steps, step_s, error));

    ending ended;
    TELA_TRY(read_ending(self, &ended, error));
    if (ended.steps < 0) return TELA_OK;
    self->verdict.had_finished = true;
    TELA_TRY(configure(self, self->yaml, 0, &model, &configs[PRESENT], error));
    TELA_TRY(tela_config_schedule(configs[PRESENT], step_s, error));
    if (ended.steps < tela_model_steps(model, configs[PRESENT]->duration, step_s))
        self->converged_by = model->tolerance_key;
    return judge_finished(self, configs, ended, model, steps, error);
}

static tela_status settle(resumption *self, const char *path, tela_error *error)
{
    const tela_options *options = &self->options->sim;
    tela_resumption *from = &self->from;
    TELA_TRY(open_folder(self, path, error));
    TELA_TRY(tela_checkpoints_find(&from->folder, INT64_MAX, options, &from->saved, error));
    TELA_TRY(read_scenario(self, error));
    tela_config *configs[CONFIGS] = {NULL};
    const tela_status status = judge(self, configs, error);
    for (int i = 0; i < CONFIGS; i++) tela_config_destroy(configs[i]);

    if (status == TELA_OK && !from->saved.file && !self->verdict.finished && options->warn) {
        tela_error warning;
        tela_error_format(&warning, "\"%.350s\" has no %scheckpoint, so the run starts over",
                          from->folder.path.text, from->saved.damaged > 0 ? "whole " : "");
        options->warn(options->user, warning.message);
    }
    return status;
}

/* ---- All ranks ---- */

/* *scenario is for tela_scenario_destroy even after a failure. */
static tela_status share(resumption *self, const char *path, tela_comm *comm,
                         tela_scenario **scenario, tela_error *error)
{
    if (comm->rank == 0) TELA_TRY(settle(self, path, error));
    TELA_TRY(tela_comm_broadcast(comm, &self->verdict, sizeof self->verdict, error));
    self->from.had_finished = self->verdict.had_finished;
    if (comm->rank > 0) self->yaml = calloc(self->verdict.length + 1, 1);
    if (!self->yaml) return tela_out_of_memory(error, "a scenario");
    TELA_TRY(tela_comm_broadcast(comm, self->yaml, self->verdict.length, error));
    return compose(self, self->yaml, self->override_count, NULL, scenario, error);
}

static tela_status say_finished(const resumption *self, char **text, tela_error *error)
{
    const char *folder = self->from.folder.path.text;
    tela_text lines = {0};
    tela_text_format(&lines, "The run in %s has finished", folder);
    if (self->converged_by)
        tela_text_format(&lines, ", as it converged; --set %s=0, or a tighter value,",
                         self->converged_by);
    else
        tela_text_add(&lines, "; --set duration=...");
    tela_text_format(&lines, " would extend it%s.\nReport: %s/" TELA_REPORT_FILE "\n",
                     self->from.saved.file ? "" : ", from the start, as it has no checkpoint",
                     folder);
    return tela_text_finish(&lines, text, error);
}

static tela_status resume(resumption *self, const char *path, char **text, tela_error *error)
{
    tela_comm comm;
    tela_scenario *scenario = NULL;
    tela_error cause = {""}; /* the other ranks need it even if the caller does not */
    tela_status status = tela_comm_open(self->options->sim.communicator, &comm, &cause);
    if (status == TELA_OK)
        status = tela_comm_agree(&comm, share(self, path, &comm, &scenario, &cause), &cause);
    const bool leads = comm.rank == 0;
    tela_comm_close(&comm);

    if (status == TELA_OK && !self->verdict.finished)
        status = tela_run_scenario(scenario, self->options, &self->from, text, &cause);
    else if (status == TELA_OK && leads && text)
        status = say_finished(self, text, &cause);
    if (status != TELA_OK && error) *error = cause;
    tela_scenario_destroy(scenario);
    free(self->yaml);
    tela_saved_close(&self->from.saved);
    tela_folder_release(&self->from.folder);
    return status;
}

tela_status tela_resume(const char *folder, const tela_override *overrides, int override_count,
                        const tela_run_options *options, char **text, tela_error *error)
{
    static const tela_run_options defaults = {.folder = NULL};
    if (text) *text = NULL;
    TELA_REQUIRE(folder, error);
    for (int i = 0; i < override_count; i++) {
        TELA_REQUIRE(overrides, error);
        TELA_REQUIRE(overrides[i].key, error);
        TELA_REQUIRE(overrides[i].value, error);
    }
    const tela_run_options begun = tela_limits_begin(options ? options : &defaults);
    resumption self = {overrides, override_count, &begun, .from.folder.lock = -1};
    tela_locale locale;
    TELA_TRY(tela_locale_enter(&locale, error));
    return tela_locale_leave(locale, resume(&self, folder, text, error));
}
