/* For a program that mpirun or srun may have started. */
#ifndef TELA_COMM_LAUNCH_H
#define TELA_COMM_LAUNCH_H

#include "core/status.h"

typedef struct {
    int rank, ranks;
    const void *communicator; /* for tela_options; NULL for a process on its own */
    bool threaded;            /* set before joining, if several threads will use MPI at once */
} tela_launch;

/* Starts MPI, but only if a launcher started several processes: that takes a good part of a second.
 * With TELA_MPI=0 in its environment a process stays on its own.
 * Fails if they cannot find each other, as in a build without MPI. `rank` is right even then, so
 * that only one need say so. */
tela_status tela_launch_join(tela_launch *launch, tela_error *error);

tela_status tela_launch_leave(tela_launch *launch, tela_error *error);

#endif
