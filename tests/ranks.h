/* For tests that every rank runs together: on one, or on as many as mpirun started. */
#ifndef TELA_TESTS_RANKS_H
#define TELA_TESTS_RANKS_H

#include <stdio.h>

#include "comm/launch.h"
#include "devices.h"

static tela_launch launch;

/* The same options, for all ranks together. */
static inline tela_options shared_among_ranks(tela_options options)
{
    options.communicator = launch.communicator;
    options.threads = 1;
    return options;
}

/* A failure ends the rank at once, and so all of them. The others would only wait for it. */
static inline int join_ranks(void **unused)
{
    (void)unused;
    assert_ok(tela_launch_join(&launch, &error));
    if (launch.rank > 0 && !freopen("/dev/null", "w", stdout)) return 1;
    return launch.ranks > 1 ? setenv("CMOCKA_TEST_ABORT", "1", 1) : 0;
}

static inline int leave_ranks(void **unused)
{
    (void)unused;
    assert_ok(tela_launch_leave(&launch, &error));
    return 0;
}

#define run_on_ranks(tests) cmocka_run_group_tests(tests, join_ranks, leave_ranks)

#endif
