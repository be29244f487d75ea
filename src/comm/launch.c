#include <limits.h>
#include <stdlib.h>

#include "comm/link.h"

/* How each launcher tells a process its place. Slurm's are last, since mpirun may run inside one of
 * its steps. */
static const struct {
    const char *ranks, *rank;
} launchers[] = {{"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"},
                 {"PMI_SIZE", "PMI_RANK"},
                 {"MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_RANK"},
                 {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID"}};

/* Or -1. */
static int number_in(const char *variable)
{
    const char *text = getenv(variable);
    char *end = NULL;
    const long number = text ? strtol(text, &end, 10) : -1;
    return end != text && number >= 0 && number <= INT_MAX ? (int)number : -1;
}

tela_status tela_launch_join(tela_launch *launch, tela_error *error)
{
    *launch = (tela_launch){.ranks = 1, .threaded = launch->threaded};
    if (number_in("TELA_MPI") == 0) return TELA_OK;
    for (int i = 0; i < TELA_COUNT(launchers); i++) {
        const int ranks = number_in(launchers[i].ranks), rank = number_in(launchers[i].rank);
        if (ranks < 1 || rank < 0) continue;
        if (ranks == 1) return TELA_OK;
        launch->rank = rank;
        launch->ranks = ranks;
        return tela_mpi.join(launch, error);
    }
    return TELA_OK;
}

tela_status tela_launch_leave(tela_launch *launch, tela_error *error)
{
    if (!launch->communicator) return TELA_OK;
    launch->communicator = NULL;
    return tela_mpi.leave(error);
}
