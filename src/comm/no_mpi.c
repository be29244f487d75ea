#include "comm/link.h"

static tela_status refuse_communicator(const void *communicator, tela_comm *comm, tela_error *error)
{
    (void)communicator, (void)comm;
    return tela_fail(error, TELA_BAD_INPUT,
                     "cannot use a communicator: this build has no MPI; install Open MPI or MPICH, "
                     "and build again");
}

static tela_status refuse_launch(tela_launch *launch, tela_error *error)
{
    return tela_fail(error, TELA_BAD_INPUT,
                     "started as %d ranks, but this build has no MPI, and each would do the whole "
                     "run; start it without mpirun or srun, or install Open MPI or MPICH and build "
                     "again",
                     launch->ranks);
}

const tela_link_ops tela_mpi = {.open = refuse_communicator, .join = refuse_launch};
