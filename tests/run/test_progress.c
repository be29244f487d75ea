/* The program's progress lines in a log, on a made-up clock. */
#include "formats/scratch.h"

#include <fcntl.h>

#include "cli/progress.h"

/* What a run of 14 days logs if it takes one step a second. */
static const char *log_of(int64_t steps, bool quiet)
{
    const int saved = dup(STDERR_FILENO);
    const int log = open("log", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    require(saved >= 0 && log >= 0 && dup2(log, STDERR_FILENO) >= 0, "cannot redirect stderr");
    cli_meter meter = cli_meter_create(quiet);
    const double duration_s = 14 * 86400.0;
    for (int64_t step = 0; step <= steps; step++) {
        const double done = (double)step, all = (double)steps;
        const tela_progress progress = {step,       steps, duration_s * done / all,
                                        duration_s, done,  all - done};
        (void)cli_meter_update(&meter, &progress);
    }
    cli_meter_clear(&meter);
    require(dup2(saved, STDERR_FILENO) >= 0 && close(saved) == 0 && close(log) == 0, "no stderr");
    return contents("log");
}

static void a_log_gets_plain_lines_with_the_time_left(void **state)
{
    (void)state;
    assert_string_equal(log_of(20, false), " 25%  3.5 d of 14 d, step 5 of 20, 15 s left\n"
                                           " 75%  10.5 d of 14 d, step 15 of 20, 5 s left\n");
    assert_non_null(strstr(log_of(100, false), "step 5 of 100, 1 min 35 s left\n"));
}

static void a_long_run_has_a_short_log(void **state)
{
    (void)state;
    const char *log = log_of(7200, false);
    assert_non_null(strstr(log, "step 5 of 7200, 1 h 59 min left\n"));
    int lines = 0;
    for (; *log; log++) lines += *log == '\n';
    assert_in_range(lines, 12, 40);
}

static void a_short_or_quiet_run_logs_nothing(void **state)
{
    (void)state;
    assert_string_equal(log_of(4, false), "");
    assert_string_equal(log_of(100, true), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(a_log_gets_plain_lines_with_the_time_left),
                                       scratch_test(a_long_run_has_a_short_log),
                                       scratch_test(a_short_or_quiet_run_logs_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
