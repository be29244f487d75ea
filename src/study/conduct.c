/* What tela_sweep and tela_fit share. */
#include "core/c_locale.h"
#include "run/arguments.h"
#include "run/setup.h"
#include "study/runner.h"

void study_warn_unused(const study_runner *runner, const study_file *study, const char *key,
                       const char *command)
{
    tela_error words;
    tela_error_format(&words, "this is for tela %s, and is not used now", command);
    study_locate(study, key, &words);
    tela_warn(runner->device, "%s", words.message);
}

/* The ranks need a device to agree on the study, so it was opened before the model was known. */
static tela_status suit_device(study_runner *runner, const tela_model *model, tela_error *error)
{
    tela_options suited = runner->options->run.sim;
    TELA_TRY(tela_suit_device(model, &suited.device, error));
    if (suited.device == runner->options->run.sim.device) return TELA_OK;
    tela_device_close(runner->device);
    return tela_device_open(&suited, &runner->device, error);
}

static tela_status conduct(study_conductor *conductor, const char *path, study_runner *runner,
                           char **text, tela_error *error)
{
    const tela_study_options *options = runner->options;
    study_file study;
    tela_text words = {0};
    tela_status status =
        study_read(path, options->overrides, options->override_count, &study, error);
    status = tela_comm_agree(runner->device->comm, status, error);
    if (status == TELA_OK) status = suit_device(runner, study.model, error);
    if (status == TELA_OK) status = conductor(path, &study, runner, &words, error);
    study_free(&study);
    if (text && (words.length > 0 || words.failed)) {
        const tela_status finished =
            tela_text_finish(&words, text, status == TELA_OK ? error : NULL);
        if (status == TELA_OK) status = finished;
    }
    tela_text_free(&words);
    return status;
}

tela_status study_conduct(study_conductor *conductor, const char *path,
                          const tela_study_options *options, char **text, tela_error *error)
{
    if (text) *text = NULL;
    TELA_REQUIRE(path, error);
    TELA_REQUIRE(options, error);
    TELA_REQUIRE(options->run.folder, error);
    if (options->override_count > 0) TELA_REQUIRE(options->overrides, error);
    tela_locale locale;
    TELA_TRY(tela_locale_enter(&locale, error));
    tela_error cause = {""}; /* the other ranks need it even if the caller does not */
    study_runner runner;
    tela_status status = study_runner_open(options, &runner, &cause);
    if (status == TELA_OK) status = conduct(conductor, path, &runner, text, &cause);
    study_runner_close(&runner);
    if (status != TELA_OK && error) *error = cause;
    return tela_locale_leave(locale, status);
}
