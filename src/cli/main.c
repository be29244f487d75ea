/* The tela program: arguments in, library calls out. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "cli/arguments.h"
#include "cli/progress.h"
#include "formats/file.h"

enum { EXIT_DONE, EXIT_FAILED, EXIT_BAD_INPUT, EXIT_STOPPED };

/* *scenario is for tela_scenario_destroy even after a failure. */
static tela_status load_scenario(const cli_request *request, tela_scenario **scenario,
                                 tela_error *error)
{
    const tela_status status = tela_scenario_load(request->operand, scenario, error);
    if (status != TELA_OK) return status == TELA_IO ? TELA_BAD_INPUT : status;
    for (int i = 0; i < request->override_count; i++) {
        const cli_override *override = &request->overrides[i];
        TELA_TRY(tela_scenario_set(*scenario, override->key, override->value, error));
    }
    return TELA_OK;
}

/* The one that the scenario names, or else runs/NAME for any/where/NAME.yaml */
static tela_status default_folder(const tela_scenario *scenario, const char *scenario_path,
                                  tela_path *folder, tela_error *error)
{
    char *named = NULL;
    TELA_TRY(tela_scenario_folder(scenario, &named, error));
    if (named) {
        const tela_status status = tela_path_format(folder, error, "%s", named);
        tela_free(named);
        return status;
    }
    const char *slash = strrchr(scenario_path, '/');
    const char *name = slash ? slash + 1 : scenario_path;
    const char *dot = strrchr(name + strspn(name, "."), '.');
    const size_t length = dot ? (size_t)(dot - name) : strlen(name);
    return tela_path_format(folder, error, "runs/%.*s", (int)length, name);
}

static tela_status run_or_check(const cli_request *request, const tela_scenario *scenario,
                                char **text, tela_error *error)
{
    cli_meter meter = cli_meter_create(request->quiet);
    tela_run_options options = {request->sim, request->folder, request->force, cli_meter_update,
                                &meter};
    options.sim.warn = cli_meter_warn;
    options.sim.user = &meter;
    if (request->command == COMMAND_CHECK)
        return tela_scenario_check(scenario, &options.sim, text, error);

    tela_path folder;
    if (!options.folder) {
        TELA_TRY(default_folder(scenario, request->operand, &folder, error));
        options.folder = folder.text;
    }
    cli_catch_signals();
    const tela_status status = tela_run(scenario, &options, text, error);
    cli_meter_clear(&meter);
    return status;
}

static tela_status use_scenario(const cli_request *request, char **text, tela_error *error)
{
    tela_scenario *scenario = NULL;
    tela_status status = load_scenario(request, &scenario, error);
    if (status == TELA_OK)
        status = run_or_check(request, scenario, request->quiet ? NULL : text, error);
    tela_scenario_destroy(scenario);
    return status;
}

static tela_status add_example_list(tela_text *lines, tela_error *error)
{
    int width = 0;
    for (int i = 0; tela_example_name(i); i++)
        if ((int)strlen(tela_example_name(i)) > width) width = (int)strlen(tela_example_name(i));
    for (int i = 0; tela_example_name(i); i++) {
        const char *yaml = NULL;
        TELA_TRY(tela_example(tela_example_name(i), &yaml, error));
        const char *comment = yaml + strspn(yaml, "# ");
        tela_text_format(lines, "%-*s  %.*s\n", width, tela_example_name(i),
                         (int)strcspn(comment, "\n"), comment);
    }
    return TELA_OK;
}

static tela_status add_example(tela_text *lines, const char *name, tela_error *error)
{
    if (!name) return add_example_list(lines, error);
    const char *yaml = NULL;
    TELA_TRY(tela_example(name, &yaml, error));
    tela_text_add(lines, yaml);
    return TELA_OK;
}

static void add_version(tela_text *lines)
{
#ifdef TELA_HAS_CUDA
    tela_text_format(lines, "tela %s (CPU and CUDA)\n", tela_version());
#else
    tela_text_format(lines, "tela %s (CPU only)\n", tela_version());
#endif
}

/* Does what was asked. *text is what to print, or stays NULL. */
static tela_status carry_out(const cli_request *request, char **text, tela_error *error)
{
    tela_text lines = {0};
    tela_status status = TELA_OK;
    if (request->help)
        cli_add_help(&lines, request->command);
    else if (request->version)
        add_version(&lines);
    else if (request->command == COMMAND_EXAMPLE)
        status = add_example(&lines, request->operand, error);
    else if (request->command == COMMAND_DESCRIBE)
        return tela_describe(request->operand, request->format, text, error);
    else
        return use_scenario(request, text, error);
    if (status == TELA_OK) status = tela_text_finish(&lines, text, error);
    tela_text_free(&lines);
    return status;
}

static int exit_status(tela_status status)
{
    switch (status) {
    case TELA_OK: return EXIT_DONE;
    case TELA_BAD_INPUT: return EXIT_BAD_INPUT;
    case TELA_STOPPED: return EXIT_STOPPED;
    default: return EXIT_FAILED;
    }
}

int main(int count, char **words)
{
    cli_request request;
    tela_error error = {""};
    char *text = NULL;
    tela_status status = cli_parse(count, words, &request, &error);
    if (status == TELA_OK) status = carry_out(&request, &text, &error);
    if (text && (fputs(text, stdout) == EOF || fflush(stdout) == EOF) && status == TELA_OK)
        status = tela_fail(&error, TELA_IO, "cannot write to standard output: %s", strerror(errno));
    if (status != TELA_OK) (void)fprintf(stderr, "tela: %s\n", error.message);
    tela_free(text);
    cli_request_free(&request);
    return exit_status(status);
}
