/* What only a caller of tela_run can arrange. The rest is tested through the program. */
#include "formats/scratch.h"

#include <jansson.h>
#include <pthread.h>

static tela_status run(const char *yaml, tela_run_options options, tela_error *error)
{
    tela_scenario *scenario = NULL;
    TELA_TRY(tela_scenario_parse(yaml, "toy.yaml", &scenario, error));
    options.sim.device = TELA_DEVICE_CPU;
    const tela_status status = tela_run(scenario, &options, NULL, error);
    tela_scenario_destroy(scenario);
    return status;
}

static bool stop_after_one_step(void *user, const tela_progress *progress)
{
    assert_int_equal(progress->step, (*(int *)user)++);
    assert_int_equal(progress->steps, 10);
    assert_near(progress->simulated_s, 3600.0 * (double)progress->step, 0);
    assert_near(progress->duration_s, 36000, 0);
    assert_true((progress->left_s < 0) == (progress->step == 0));
    return progress->step == 0;
}

static void a_stopped_run_completes_its_folder(void **state)
{
    (void)state;
    int calls = 0;
    const tela_run_options options = {
        .folder = "out", .progress = stop_after_one_step, .user = &calls};
    assert_fails(run("model: toy", options, &error), TELA_STOPPED, "after 1 of 10 steps");
    assert_string_equal(contents("out/series.csv"), "time_h,level_pg_ml\n0,0\n1,1\n");
    assert_non_null(strstr(contents("out/summary.json"), "\"status\": \"stopped\""));
    assert_true(exists("out/fields/step_000001.hdf") && exists("out/report.html"));
}

static void a_run_stopped_between_rows_ends_on_one(void **state)
{
    (void)state;
    int calls = 0;
    const tela_run_options options = {
        .folder = "out", .progress = stop_after_one_step, .user = &calls};
    assert_fails(run("{model: toy, output: {series: 5 h}}", options, &error), TELA_STOPPED,
                 "after 2 of 10 steps");
    assert_string_equal(contents("out/series.csv"), "time_h,level_pg_ml\n0,0\n2,2\n");
    assert_true(exists("out/fields/step_000002.hdf"));
}

static bool intrude(void *user, const tela_progress *progress)
{
    (void)progress;
    const tela_run_options options = {.folder = "out", .force = true};
    assert_fails(run("model: toy", options, &error), TELA_BAD_INPUT, "another run is writing");
    ++*(int *)user;
    return true;
}

static void not_even_force_takes_a_folder_that_is_in_use(void **state)
{
    (void)state;
    int tries = 0;
    const tela_run_options options = {.folder = "out", .progress = intrude, .user = &tries};
    assert_ok(run("model: toy", options, &error));
    assert_true(tries > 0);
    assert_non_null(strstr(contents("out/summary.json"), "\"status\": \"done\""));
}

static void a_folder_without_permission_is_refused(void **state)
{
    (void)state;
    const uid_t self = geteuid(), nobody = 65534;
    assert_int_equal(chmod(".", 0755), 0);
    assert_int_equal(mkdir("locked", 0555), 0);
    if (self == 0 && seteuid(nobody) != 0) skip(); /* permissions do not bind root */
    tela_error inside, below;
    const tela_status first = run("model: toy", (tela_run_options){.folder = "locked"}, &inside);
    const tela_status second = run("model: toy", (tela_run_options){.folder = "locked/a"}, &below);
    assert_int_equal(seteuid(self), 0);
    assert_true(first == TELA_IO && second == TELA_IO);
    assert_non_null(strstr(inside.message, "\"locked\": Permission denied"));
    assert_string_equal(below.message, "cannot create the folder \"locked/a\": Permission denied");
}

static void *run_alone(void *folder)
{
    const tela_run_options options = {.folder = folder};
    return run("{model: toy, output: {fields: 1 h}}", options, NULL) == TELA_OK ? folder : NULL;
}

static void runs_may_share_a_process(void **state)
{
    (void)state;
    char folders[4][8] = {"all/a", "all/b", "all/c", "all/d"};
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, run_alone, folders[i]), 0);
    for (int i = 0; i < 4; i++) {
        void *finished = NULL;
        assert_int_equal(pthread_join(threads[i], &finished), 0);
        assert_ptr_equal(finished, folders[i]);
    }
}

static int allocations_left;

static void *failing_malloc(size_t bytes)
{
    return allocations_left-- == 0 ? NULL : malloc(bytes);
}

static void any_allocation_of_json_may_fail(void **state)
{
    (void)state;
    json_set_alloc_funcs(failing_malloc, free);
    const tela_run_options options = {.folder = "out", .force = true};
    int failures = 0;
    for (allocations_left = -1; allocations_left < 0; failures++) {
        allocations_left = failures;
        const tela_status status = run("model: toy", options, NULL);
        assert_int_equal(status, allocations_left < 0 ? TELA_NO_MEMORY : TELA_OK);
    }
    json_set_alloc_funcs(malloc, free);
    assert_true(failures > 50);
}

static void so_may_any_while_a_run_resumes(void **state)
{
    (void)state;
    const char *yaml = "{model: toy, output: {checkpoint: 4 h, fields: 6 h}}";
    assert_ok(run(yaml, (tela_run_options){.folder = "out"}, &error));
    json_set_alloc_funcs(failing_malloc, free);
    const tela_override longer = {"duration", "11 h"};
    const tela_run_options options = {{TELA_DEVICE_CPU}, "branch", true};
    int failures = 0;
    for (allocations_left = -1; allocations_left < 0; failures += 3) {
        allocations_left = failures;
        const tela_status status = tela_resume("out", &longer, 1, &options, NULL, NULL);
        /* Jansson does not always tell a lack of memory from bad syntax. */
        assert_true(status == TELA_OK || allocations_left < 0);
        if (status == TELA_OK)
            assert_non_null(strstr(contents("branch/series.csv"), "\n9,9\n10,10\n11,11\n"));
    }
    json_set_alloc_funcs(malloc, free);
    assert_true(failures > 50);
}

static void resuming_needs_only_a_folder(void **state)
{
    (void)state;
    int calls = 0;
    const tela_run_options options = {
        .folder = "out", .progress = stop_after_one_step, .user = &calls};
    assert_fails(run("{model: toy, output: {series: 5 h}}", options, &error), TELA_STOPPED,
                 "tela resume out");
    assert_fails(tela_resume(NULL, NULL, 0, NULL, NULL, &error), TELA_BAD_INPUT, "folder is NULL");
    assert_fails(tela_resume("out", NULL, 1, NULL, NULL, &error), TELA_BAD_INPUT, "is NULL");
    assert_ok(tela_resume("out", NULL, 0, NULL, NULL, &error));
    assert_string_equal(contents("out/series.csv"), "time_h,level_pg_ml\n0,0\n5,5\n10,10\n");
    assert_true(exists("out/fields/step_000010.hdf") && !exists("out/fields/step_000002.hdf"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(a_stopped_run_completes_its_folder),
                                       scratch_test(a_run_stopped_between_rows_ends_on_one),
                                       scratch_test(not_even_force_takes_a_folder_that_is_in_use),
                                       scratch_test(a_folder_without_permission_is_refused),
                                       scratch_test(runs_may_share_a_process),
                                       scratch_test(any_allocation_of_json_may_fail),
                                       scratch_test(so_may_any_while_a_run_resumes),
                                       scratch_test(resuming_needs_only_a_folder)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
