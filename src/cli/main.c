/* The tela program: arguments in, library calls out. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/arguments.h"
#include "cli/help.h"
#include "cli/serving.h"
#include "comm/comm.h"
#include "comm/launch.h"
#include "core/clock.h"
#include "formats/file.h"
#include "plan/probe.h"

enum { EXIT_DONE, EXIT_FAILED, EXIT_BAD_INPUT, EXIT_STOPPED };

/* *scenario is for tela_scenario_destroy even after a failure. */
static tela_status load_scenario(const cli_request *request, tela_scenario **scenario,
                                 tela_error *error)
{
    const tela_status status = tela_scenario_load(request->operand, scenario, error);
    if (status != TELA_OK) return status == TELA_IO ? TELA_BAD_INPUT : status;
    for (int i = 0; i < request->override_count; i++) {
        const tela_override *override = &request->overrides[i];
        TELA_TRY(tela_scenario_set(*scenario, override->key, override->value, error));
    }
    return TELA_OK;
}

/* The one that any scenario names, or else runs/NAME for any/where/NAME.yaml */
static tela_status default_folder(const tela_scenario *scenario, const cli_request *request,
                                  tela_path *folder, tela_error *error)
{
    char *named = NULL;
    if (scenario) TELA_TRY(tela_scenario_folder(scenario, &named, error));
    if (named) {
        const tela_status status = tela_path_format(folder, error, "%s", named);
        tela_free(named);
        return status;
    }
    const char *slash = strrchr(request->operand, '/');
    const char *name = slash ? slash + 1 : request->operand;
    const char *dot = strrchr(name + strspn(name, "."), '.');
    const size_t length = dot ? (size_t)(dot - name) : strlen(name);
    return tela_path_format(folder, error, "runs/%.*s%s", (int)length, name,
                            request->command == COMMAND_CONVERGE ? "-converge" : "");
}

static tela_status hand_over(const cli_request *request, const tela_scenario *scenario,
                             const tela_run_options *options, char **text, tela_error *error)
{
    if (request->command == COMMAND_RUN) return tela_run(scenario, options, text, error);
    if (request->command == COMMAND_CHECK)
        return tela_scenario_check(scenario, &options->sim, text, error);
    const tela_converge_options study = {*options, request->levels, request->ratio};
    return tela_converge(scenario, &study, text, error);
}

/* A file may be there for some ranks only, so they agree before any waits for another. */
static tela_status run_or_check(const cli_request *request, tela_comm *comm,
                                tela_run_options options, char **text, tela_error *error)
{
    const bool runs = request->command != COMMAND_CHECK;
    tela_scenario *scenario = NULL;
    tela_path folder;
    tela_status status = load_scenario(request, &scenario, error);
    if (status == TELA_OK && runs && !options.folder) {
        status = default_folder(scenario, request, &folder, error);
        options.folder = folder.text;
    }
    status = tela_comm_agree(comm, status, error);
    if (status == TELA_OK) status = hand_over(request, scenario, &options, text, error);
    tela_scenario_destroy(scenario);
    return status;
}

static tela_status simulate(const cli_request *request, tela_comm *comm, char **text,
                            tela_error *error)
{
    const bool only_views = request->command == COMMAND_VIEW;
    cli_meter meter = cli_meter_create(request->quiet || comm->rank > 0 || only_views);
    const tela_view_options view = cli_serving(request->view, &meter);
    tela_run_options options = {request->sim, request->folder, request->force, cli_meter_update,
                                &meter};
    options.began_s = request->began_s;
    options.history = request->record;
    options.machine = request->machine;
    options.sim.warn = cli_meter_warn;
    options.sim.user = &meter;
    if (request->views) options.view = &view;
    if (only_views) return tela_view_folder(request->operand, &options, error);
    const tela_status status = request->command == COMMAND_RESUME
                                   ? tela_resume(request->operand, request->overrides,
                                                 request->override_count, &options, text, error)
                                   : run_or_check(request, comm, options, text, error);
    cli_meter_clear(&meter);
    return status;
}

static tela_status render(const cli_request *request, char **text, tela_error *error)
{
    cli_meter meter = cli_meter_create(request->quiet);
    meter.quiet |= !meter.on_terminal;
    meter.counted = "frame";
    tela_render_options options = request->render;
    options.sim = request->sim;
    options.sim.warn = cli_meter_warn;
    options.sim.user = &meter;
    options.out = request->folder;
    options.force = request->force;
    options.progress = cli_meter_update;
    options.user = &meter;
    const tela_status status =
        tela_render(request->operand, &options, request->quiet ? NULL : text, error);
    cli_meter_clear(&meter);
    return status;
}

static tela_status study(const cli_request *request, const tela_comm *comm, char **text,
                         tela_error *error)
{
    tela_path folder;
    TELA_TRY(default_folder(NULL, request, &folder, error));
    cli_meter meter = cli_meter_create(request->quiet || comm->rank > 0);
    meter.counted = "run";
    tela_study_options options = request->study;
    options.run = (tela_run_options){request->sim, request->folder ? request->folder : folder.text,
                                     request->force, cli_meter_update, &meter};
    options.run.sim.warn = cli_meter_warn;
    options.run.sim.user = &meter;
    options.run.began_s = request->began_s;
    options.overrides = request->overrides;
    options.override_count = request->override_count;
    const tela_status status = (request->command == COMMAND_FIT ? tela_fit : tela_sweep)(
        request->operand, &options, request->quiet ? NULL : text, error);
    cli_meter_clear(&meter);
    return status;
}

static tela_status plan(const cli_request *request, char **text, tela_error *error)
{
    cli_meter meter = cli_meter_create(true);
    tela_plan_options options = request->plan;
    options.sim = request->sim;
    options.sim.warn = cli_meter_warn;
    options.sim.user = &meter;
    options.format = request->format;
    return tela_plan_file(request->operand, request->overrides, request->override_count, &options,
                          request->quiet ? NULL : text, error);
}

static tela_status probe(const cli_request *request, tela_comm *comm, char **text,
                         tela_error *error)
{
    const char *path = comm->rank == 0 ? request->folder : NULL;
    TELA_TRY(tela_comm_agree(
        comm, path && !request->force ? probe_may_replace(path, error) : TELA_OK, error));
    TELA_TRY(tela_probe(&request->sim, text, error));
    if (path) TELA_TRY(tela_file_write(path, *text, strlen(*text), error));
    if (request->quiet && path) **text = '\0';
    return TELA_OK;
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
    const char *devices = "CPU and CUDA";
#else
    const char *devices = "CPU only";
#endif
#ifdef TELA_HAS_MPI
    const char *ranks = "with MPI";
#else
    const char *ranks = "without MPI";
#endif
    tela_text_format(lines, "tela %s (%s, %s)\n", tela_version(), devices, ranks);
}

/* Does what was asked. *text is what to print, or stays NULL. */
static tela_status carry_out(const cli_request *request, tela_comm *comm, char **text,
                             tela_error *error)
{
    tela_text lines = {0};
    tela_status status = TELA_OK;
    if (request->help)
        cli_add_help(&lines, request->command);
    else if (request->version)
        add_version(&lines);
    else if (request->command == COMMAND_EXAMPLE)
        status = add_example(&lines, request->operand, error);
    else if (request->command == COMMAND_RENDER)
        return render(request, text, error);
    else if (cli_is_study(request))
        return study(request, comm, text, error);
    else if (request->command == COMMAND_PLAN)
        return plan(request, text, error);
    else if (request->command == COMMAND_PROBE)
        return probe(request, comm, text, error);
    else if (request->command == COMMAND_DESCRIBE)
        return tela_describe(request->operand, request->format, text, error);
    else
        return simulate(request, comm, request->quiet ? NULL : text, error);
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

/* Rank 0 speaks for all, and all end with the same status. `status` is that of reading the request.
 */
static tela_status take_part(const cli_request *request, tela_comm *comm, tela_status status,
                             tela_error *error)
{
    char *text = NULL;
    status = tela_comm_agree(comm, status, error);
    if (status == TELA_OK) status = carry_out(request, comm, &text, error);
    if (text && comm->rank == 0 && (fputs(text, stdout) == EOF || fflush(stdout) == EOF) &&
        status == TELA_OK)
        status = tela_fail(error, TELA_IO, "cannot write to standard output: %s", strerror(errno));
    tela_free(text);
    return tela_comm_agree(comm, status, error);
}

static tela_status complain(const tela_launch *launch, tela_status status, const tela_error *error)
{
    if (status != TELA_OK && launch->rank == 0) (void)fprintf(stderr, "tela: %s\n", error->message);
    return status;
}

static bool needs_ranks(const cli_request *request)
{
    const cli_command command = request->command;
    return !request->help && !request->version &&
           (command == COMMAND_RUN || command == COMMAND_RESUME || command == COMMAND_CHECK ||
            command == COMMAND_CONVERGE || command == COMMAND_PROBE || cli_is_study(request));
}

int main(int count, char **words)
{
    cli_request request;
    tela_error error = {""};
    const tela_status parsed = cli_parse(count, words, &request, &error);
    request.began_s = tela_clock_s(); /* a limit also counts the start of MPI */
    if (request.command == COMMAND_RUN || request.command == COMMAND_RESUME ||
        request.command == COMMAND_VIEW || request.command == COMMAND_RENDER ||
        request.command == COMMAND_CONVERGE || cli_is_study(&request))
        cli_catch_signals();

    tela_launch launch = {.ranks = 1, .threaded = request.views};
    tela_status status = needs_ranks(&request) ? tela_launch_join(&launch, &error) : TELA_OK;
    if (status != TELA_OK && launch.rank > 0) {
        /* Ranks that cannot meet leave it to rank 0 to say so, and most launchers then end them. */
        (void)sleep(5);
        launch.rank = 0;
    }
    if (status == TELA_OK) {
        tela_comm comm;
        request.sim.communicator = launch.communicator;
        status = tela_comm_open(launch.communicator, &comm, &error);
        if (status == TELA_OK) status = take_part(&request, &comm, parsed, &error);
        /* A rank that has lost touch speaks for itself. It ends without MPI_Finalize, which needs
         * every request complete, and the launcher then ends the others. */
        if (comm.broken) launch = (tela_launch){.ranks = 1};
        tela_comm_close(&comm);
    }
    cli_request_free(&request);
    /* A launcher kills all ranks once one has failed, so the message comes before any leaves. */
    (void)complain(&launch, status, &error);
    const tela_status left = tela_launch_leave(&launch, &error);
    return exit_status(status == TELA_OK ? complain(&launch, left, &error) : status);
}
