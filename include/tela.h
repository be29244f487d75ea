/* Tela: a simulator of living tissue. This header is the whole public API.
 *
 * The library never prints or exits and has no mutable globals. Calls on different objects may
 * run on different threads. Whoever creates an object destroys it. In every options struct zero
 * means "the default", and later releases only append members, so initialise them with {0}. */
#ifndef TELA_H
#define TELA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    TELA_OK,
    TELA_BAD_INPUT,
    TELA_NO_MEMORY,
    TELA_IO,
    TELA_DEVICE,
    TELA_DIVERGED,
    TELA_STOPPED, /* a run ended early, at the caller's wish or at a limit */
    TELA_NO_FIT   /* no machine meets a plan's limits, or no run of a study succeeds */
} tela_status;

/* Filled in when a call fails; pass NULL to ignore it. Says where, what is wrong and what to try:
 *   fold.yaml:7: unknown key "wound.severty"; did you mean "wound.severity"? */
typedef struct {
    char message[512];
} tela_error;

const char *tela_version(void);

/* Frees a string that a call returned through `char **text`. Accepts NULL. */
void tela_free(char *text);

/* ---- Where a simulation runs ---- */

typedef enum { TELA_DEVICE_AUTO, TELA_DEVICE_CPU, TELA_DEVICE_CUDA } tela_device_kind;

/* The widest vector instructions that the CPU path may use. None of them changes a result. */
typedef enum { TELA_SIMD_AUTO, TELA_SIMD_BASELINE, TELA_SIMD_AVX2, TELA_SIMD_AVX512 } tela_simd;

typedef struct {
    tela_device_kind device;
    int threads; /* 0: one for each core that the process may use */
    tela_simd simd;
    size_t memory_limit; /* bytes of state on the device; 0: what is free */
    void (*warn)(void *user, const char *message);
    void *user;        /* passed to `warn` */
    bool keep_threads; /* use all `threads` even while other programs make that slower */
    /* Points to an MPI_Comm whose ranks share the simulation, or is NULL. Every rank then makes the
     * same calls with the same arguments, and a failure on one is a failure on all. Only rank 0
     * gives warnings, reads fields and writes files. MPI needs at least MPI_THREAD_FUNNELED. */
    const void *communicator;
    /* Others share its GPU, so it takes memory from the driver's pool and never waits for them, and
     * no kernel claims the whole card. Not for a run with a viewer. */
    bool is_one_of_many;
} tela_options;

/* ---- Scenarios ---- */

typedef struct tela_scenario tela_scenario;

/* Reads a YAML file, or SIMCoV's if the name ends in .config or .conf. Values are checked when the
 * scenario is used, after any overrides. */
tela_status tela_scenario_load(const char *path, tela_scenario **scenario, tela_error *error);

/* Reads YAML from memory. `name` stands for the file in messages, and paths start from its folder.
 */
tela_status tela_scenario_parse(const char *text, const char *name, tela_scenario **scenario,
                                tela_error *error);

/* Overrides one key, such as "wound.size.0", with a YAML value, such as "1 mm". The lung model also
 * takes SIMCoV's options, such as "dim" with "200,160,1". */
tela_status tela_scenario_set(tela_scenario *scenario, const char *key, const char *value,
                              tela_error *error);

/* Validates the scenario and describes its size, memory, disk and derived numbers. `options` and
 * `text` may be NULL. */
tela_status tela_scenario_check(const tela_scenario *scenario, const tela_options *options,
                                char **text, tela_error *error);

/* The scenario as YAML, with every default and override filled in. */
tela_status tela_scenario_yaml(const tela_scenario *scenario, char **text, tela_error *error);

/* The run folder that the scenario names, as a SIMCoV config may. *text is NULL if it names none.
 */
tela_status tela_scenario_folder(const tela_scenario *scenario, char **text, tela_error *error);

void tela_scenario_destroy(tela_scenario *scenario); /* accepts NULL */

/* ---- What is built in ---- */

/* The name of model or example `index`, or NULL past the last. */
const char *tela_model_name(int index);
const char *tela_example_name(int index);

/* The YAML of an example, which lives as long as the library. Its first line is a comment that
 * says what it shows. */
tela_status tela_example(const char *name, const char **yaml, tela_error *error);

typedef enum { TELA_FORMAT_TEXT, TELA_FORMAT_JSON, TELA_FORMAT_MARKDOWN } tela_format;

/* Every key of a model with its default, unit, range and help. */
tela_status tela_describe(const char *model, tela_format format, char **text, tela_error *error);

/* ---- A simulation, stepped by the caller ---- */

typedef struct tela_sim tela_sim;

/* Builds the state at time zero from a copy of `scenario`. `options` may be NULL. On failure *sim
 * is NULL. */
tela_status tela_sim_create(const tela_scenario *scenario, const tela_options *options,
                            tela_sim **sim, tela_error *error);

/* Advances by `steps`, or to the end of the scenario if that comes first, and applies the events on
 * the way. After a failure the series so far can be read, but the simulation cannot be stepped. */
tela_status tela_sim_step(tela_sim *sim, int64_t steps, tela_error *error);

int64_t tela_sim_steps_done(const tela_sim *sim);
int64_t tela_sim_steps_left(const tela_sim *sim);

/* How many steps come before an event at `time`, such as "2 d". */
tela_status tela_sim_step_at(const tela_sim *sim, const char *time, int64_t *step,
                             tela_error *error);

/* Adds an event before the next step, as if it were the last in the scenario's file. `action` is
 * "set", "add" (a dose of a signal) or one of the model's acts, and `yaml` is its value there:
 * "{signal: drug, amount: 4 ng}". A refusal is TELA_BAD_INPUT, and changes nothing. */
tela_status tela_sim_add_event(tela_sim *sim, const char *action, const char *yaml,
                               tela_error *error);

/* Its scenario with every default and added event, which repeats it. */
tela_status tela_sim_yaml(const tela_sim *sim, char **text, tela_error *error);

/* A JSON object of what no step changes: `model`, `step_s`, `acts`, `has_spheres`, `lattice` with
 * its `size`, `dimensions`, `spacing_mm` and `origin_mm`, and `fields`, each with its `name`,
 * `unit`, `help` and `codes`. */
tela_status tela_sim_describe(const tela_sim *sim, char **text, tela_error *error);

/* The rows of series.csv so far, one after another. Valid until the next step. */
typedef struct {
    int columns;
    int64_t rows;
    const char *const *names;
    const double *values;
} tela_series_view;

tela_series_view tela_sim_series(const tela_sim *sim);

/* The points from `from` up to, but not including, `to`. */
typedef struct {
    int64_t from[3], to[3];
} tela_box;

/* All points of the model's lattice. */
tela_box tela_sim_lattice(const tela_sim *sim);

/* The name of field `index`, or NULL past the last. */
const char *tela_sim_field_name(const tela_sim *sim, int index);

/* Reads every `stride`th point of `box`, x fastest. `values` holds ceil((to - from) / stride)
 * points along each axis. */
tela_status tela_sim_read_field(tela_sim *sim, const char *field, tela_box box, int64_t stride,
                                float *values, tela_error *error);

/* Cells that lie off the lattice, in the order of their ids. */
typedef struct {
    int64_t count;
    uint64_t *ids;
    float *centres_mm; /* three for each */
    float *radii_um;
    float *values; /* `count` for each of the simulation's fields in turn */
} tela_sphere_list;

/* Only for a model that has spheres. After a failure the list is empty. */
tela_status tela_sim_read_spheres(tela_sim *sim, tela_sphere_list *spheres, tela_error *error);
void tela_sphere_list_free(tela_sphere_list *spheres); /* leaves it empty, and accepts NULL */

/* Draws the state as a report does, and gives the `bytes` of a PNG file, for tela_free. */
tela_status tela_sim_picture(tela_sim *sim, int width, int height, char **png, size_t *bytes,
                             tela_error *error);

/* A fingerprint of the whole state, which no thread count or output setting changes. */
tela_status tela_sim_hash(tela_sim *sim, uint64_t *hash, tela_error *error);

/* The model's headline numbers so far, as a JSON object. */
tela_status tela_sim_results(tela_sim *sim, char **text, tela_error *error);

void tela_sim_destroy(tela_sim *sim); /* accepts NULL */

/* ---- A whole run, into a folder ---- */

typedef struct {
    int64_t step, steps;
    double simulated_s, duration_s;
    double elapsed_s, left_s; /* wall time; `left_s` is negative until it can be estimated */
} tela_progress;

enum { TELA_ANY_PORT = -1 };

/* A web server, through which a browser watches and steers. The callbacks come on the caller's
 * thread, on rank 0. With several ranks MPI needs MPI_THREAD_MULTIPLE. */
typedef struct {
    const char *address; /* to listen on; NULL for loopback */
    int port;            /* 0: 8750, or the next that is free */
    bool paused;         /* wait before the first step */
    bool stay;           /* go on serving after the end, until `progress` returns false */
    void (*serving)(void *user, const char *url, int port); /* the URL holds the token */
    /* With `stay`, gets the results of each run that ends, in place of the call's `text`. */
    void (*ended)(void *user, const char *text);
    void *user;
} tela_view_options;

typedef struct {
    tela_options sim;
    const char *folder; /* tela_run requires it */
    bool force;         /* replace the results of an earlier run in `folder` */
    /* Called between batches of steps, several times a second. Returning false ends the run with
     * TELA_STOPPED, after a checkpoint and the results so far have been written. Under MPI it is
     * called on every rank, and any may end the run. */
    bool (*progress)(void *user, const tela_progress *progress);
    void *user;                    /* passed to `progress` */
    const tela_view_options *view; /* NULL for no viewer */
    /* A history that gets a row for this run, or NULL; and the machine's name in it, by default the
     * one that tela_probe gives. */
    const char *history, *machine;
    /* When the scenario's `limits` began to count, in seconds of CLOCK_MONOTONIC; 0 for this call.
     * A run that they stop ends as if `progress` had returned false. */
    double began_s;
} tela_run_options;

/* Runs a scenario and writes its run folder. A lung run that fails with TELA_NO_MEMORY on the way
 * still completes it, with the results so far, and a flow run that diverges may start again with a
 * shorter step. If `text` is not NULL it gets a few lines of results for a person to read. */
tela_status tela_run(const tela_scenario *scenario, const tela_run_options *options, char **text,
                     tela_error *error);

/* The same run in memory, which writes nothing and so cannot go on after a stop. It does not use
 * `folder`, `force`, `view`, `history` or `machine`. *sim gets the simulation at its end, or NULL
 * on failure, and *summary what summary.json would hold. `options` and `summary` may be NULL. */
tela_status tela_simulate(const tela_scenario *scenario, const tela_run_options *options,
                          tela_sim **sim, char **summary, tela_error *error);

typedef struct {
    const char *key, *value; /* as tela_scenario_set takes them */
} tela_override;

/* Goes on with the run in `folder` from its last whole checkpoint, or else from the start, and ends
 * as tela_run does. Overrides may change the duration, the output and the events to come, and those
 * of live keys become an event at the checkpoint's time. If options->folder is not NULL the run
 * branches into that, and `folder` is only read. `options` may be NULL. */
tela_status tela_resume(const char *folder, const tela_override *overrides, int override_count,
                        const tela_run_options *options, char **text, tela_error *error);

/* Serves the snapshots of the run in `folder`, which is only read, until options->progress returns
 * false. It requires that and options->view, and takes one rank. */
tela_status tela_view_folder(const char *folder, const tela_run_options *options,
                             tela_error *error);

/* ---- Grid convergence ---- */

typedef struct {
    tela_run_options run; /* its `folder` gets a run folder for each level; `view` is not used */
    int levels;           /* by default 3 */
    double ratio;         /* of each spacing to the next; by default 1.5 */
} tela_converge_options;

/* Runs a scenario at coarser spacings and then at its own, and writes convergence.json: each result
 * by spacing, its observed order and its estimate for a spacing of zero. If `text` is not NULL it
 * gets that as a table. */
tela_status tela_converge(const tela_scenario *scenario, const tela_converge_options *options,
                          char **text, tela_error *error);

/* ---- Time and cost, before a run ---- */

/* Measures this machine, in under 20 s, and gives it as a catalogue in YAML. With a communicator it
 * measures all the ranks' machines and what joins them. `options` may be NULL. */
tela_status tela_probe(const tela_options *options, char **text, tela_error *error);

typedef struct {
    tela_options sim;     /* of the quick probe and the pilots; it uses no communicator */
    const char *machines; /* a catalogue; by default this machine is probed */
    const char *history;  /* earlier runs, to which the forecasts are fitted */
    int ranks;            /* try only this many; by default whole nodes */
    double deadline_s, budget;
    tela_format format;            /* of `text`: a table, or JSON */
    const char *dashboard, *slurm; /* files to write: a page, and a script for the best option */
} tela_plan_options;

/* Forecasts a run on each machine, and picks one. If none will do it fails with TELA_NO_FIT, names
 * the nearest miss, and still gives `text` and the dashboard. `options` may be NULL. */
tela_status tela_plan(const tela_scenario *scenario, const tela_plan_options *options, char **text,
                      tela_error *error);

/* The same for the file at `path`, which is a scenario or a whole study. The overrides apply to
 * every run. */
tela_status tela_plan_file(const char *path, const tela_override *overrides, int override_count,
                           const tela_plan_options *options, char **text, tela_error *error);

/* ---- Many runs ---- */

typedef struct {
    /* `folder` is required, and `view`, `history` and `machine` are not used. Progress counts runs
     * for steps. The threads and the memory are shared out among the runs, and ranks each take
     * whole runs. */
    tela_run_options run;
    const tela_override *overrides; /* for every run, after the study's `set` */
    int override_count;
    int jobs;          /* runs at a time; by default one for each thread, or 4 to 16 on a GPU */
    int slice, slices; /* a sweep does only every `slices`th run; count `slice` from 0 or from 1 */
} tela_study_options;

/* Each carries out the study file at `path`, and skips the runs that the folder has already. A run
 * that fails is noted, and the study goes on. `text`, if not NULL, gets a few lines for a person,
 * even with TELA_STOPPED. If every run fails the status is TELA_NO_FIT. */
tela_status tela_sweep(const char *path, const tela_study_options *options, char **text,
                       tela_error *error);
tela_status tela_fit(const char *path, const tela_study_options *options, char **text,
                     tela_error *error);

/* ---- Pictures of a run ---- */

typedef struct {
    tela_options sim; /* what draws; it uses no communicator */
    /* A movie if it ends in .avi, .png or .apng, and else a folder for PNG frames. By default it is
     * `frames` in the run folder. */
    const char *out;
    bool force;          /* replace that movie, or the frames in that folder */
    int width, height;   /* by default 1280 and 720 */
    const char *look;    /* a JSON file of changes to the model's opening look */
    double turn_degrees; /* that the camera orbits over all frames */
    int fps;             /* of a movie; by default 5, or 24 for a turn about one snapshot */
    /* Called before each frame, with frames for steps. Returning false ends the drawing with
     * TELA_STOPPED, which keeps a folder's frames so far and leaves no movie. */
    bool (*progress)(void *user, const tela_progress *progress);
    void *user; /* passed to `progress` */
} tela_render_options;

/* Draws each snapshot of the run in `folder`, with its legend. `options` may be NULL. If `text` is
 * not NULL it gets a line that says what was written. */
tela_status tela_render(const char *folder, const tela_render_options *options, char **text,
                        tela_error *error);

/* Draws one snapshot, counted from 0, and gives the `bytes` of a PNG file, for tela_free. Of
 * `options`, which may be NULL, it uses `sim`, `width`, `height` and `look`. */
tela_status tela_render_snapshot(const char *folder, int snapshot,
                                 const tela_render_options *options, char **png, size_t *bytes,
                                 tela_error *error);

#ifdef __cplusplus
}
#endif

#endif
