/* A build without MPI runs alone, and never as one of several copies. */
#include "check.h"
#include "comm/comm.h"
#include "comm/launch.h"

static const char *const variables[][2] = {{"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"},
                                           {"PMI_SIZE", "PMI_RANK"},
                                           {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID"}};

static void launched_as(int launcher, const char *ranks, const char *rank)
{
    for (int i = 0; i < TELA_COUNT(variables); i++) assert_int_equal(unsetenv(variables[i][0]), 0);
    assert_int_equal(setenv(variables[launcher][0], ranks, 1), 0);
    assert_int_equal(setenv(variables[launcher][1], rank, 1), 0);
}

static void it_refuses_to_be_one_of_several(void **unused)
{
    (void)unused;
    for (int launcher = 0; launcher < TELA_COUNT(variables); launcher++) {
        tela_launch launch = {0};
        launched_as(launcher, "4", "3");
        assert_fails(tela_launch_join(&launch, &error), TELA_BAD_INPUT,
                     "started as 4 ranks, but this build has no MPI");
        assert_int_equal(launch.rank, 3);
        assert_ok(tela_launch_leave(&launch, &error));

        launched_as(launcher, "1", "0");
        assert_ok(tela_launch_join(&launch, &error));
        assert_null(launch.communicator);
    }
}

static void it_refuses_a_communicator(void **unused)
{
    (void)unused;
    const int communicator = 0;
    tela_comm comm;
    assert_fails(tela_comm_open(&communicator, &comm, &error), TELA_BAD_INPUT, "no MPI");
    tela_comm_close(&comm);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(it_refuses_to_be_one_of_several),
                                       cmocka_unit_test(it_refuses_a_communicator)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
