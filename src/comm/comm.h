/* The ranks that share a simulation: those of an MPI communicator, or one alone.
 *
 * Ranks meet only in rounds. A round delivers whatever has been posted since the last, and combines
 * a few numbers. No rank need know who will write to it, so nothing is sent where nothing happens.
 *
 * Every round has the same shape, so a rank that has failed can join the one that the others are
 * in, whichever that is. A failure therefore needs no care where it happens. It is passed up to
 * tela_comm_agree, and meanwhile the other ranks' next round fails with the same message. */
#ifndef TELA_COMM_COMM_H
#define TELA_COMM_COMM_H

#include "core/status.h"

enum { TELA_LONGEST_MESSAGE = INT32_MAX };

/* Says where a message that has come should be put. */
typedef tela_status tela_mailbox(void *context, int from, int topic, size_t bytes, void **room,
                                 tela_error *error);

/* From this rank, so far. */
typedef struct {
    int64_t messages, bytes, rounds;
} tela_traffic;

typedef struct {
    int rank, ranks;
    int node_rank, node_ranks; /* among those that share this machine */
    bool reaches_gpu;          /* MPI can read and write a GPU's memory */
    bool threaded;             /* several threads may use MPI at once */
    /* MPI itself has failed here, and the other ranks cannot be told. It may still use what was
     * posted and what the mailbox gave, so those must never be freed. */
    bool broken;
    tela_traffic traffic;
    tela_mailbox *mailbox; /* see device/mail.h */
    void *context;
    struct tela_link *link; /* NULL for one rank alone */
} tela_comm;

/* `communicator` points to an MPI_Comm, or is NULL. *comm is for tela_comm_close even after a
 * failure. Every rank calls both, and each call below that is a round. */
tela_status tela_comm_open(const void *communicator, tela_comm *comm, tela_error *error);
void tela_comm_close(tela_comm *comm);

/* Starts to send a message to another rank. `data` must stay as it is until the next round ends. */
tela_status tela_comm_post(tela_comm *comm, int to, int topic, const void *data, size_t bytes,
                           tela_error *error);

/* Each of these is one round, and replaces the values by their sum, their greatest or all their
 * bits over the ranks. Sums wrap round, and `count` may be 0. */
tela_status tela_comm_sum(tela_comm *comm, int64_t *values, int count, tela_error *error);
tela_status tela_comm_max(tela_comm *comm, int64_t *values, int count, tela_error *error);
tela_status tela_comm_or(tela_comm *comm, int64_t *values, int count, tela_error *error);

/* One round, which copies rank 0's bytes to the others. */
tela_status tela_comm_broadcast(tela_comm *comm, void *data, size_t bytes, tela_error *error);

/* Sends a message to `peer` and back, `trips` times. Those two ranks alone call it, between the
 * same two rounds. */
tela_status tela_comm_bounce(tela_comm *comm, int peer, void *data, int bytes, int trips,
                             tela_error *error);

/* Ends a stretch of work that gave this rank `status`. If any rank failed in it, all get the status
 * and message of the lowest that did. Rounds can go on afterwards. The failure of a broken
 * communicator breaks this one too, since the other ranks are still waiting in that one. */
tela_status tela_comm_agree(tela_comm *comm, tela_status status, tela_error *error);

/* One round. Each of a machine's ranks gives `bytes`, and gets them all in order of `node_rank`. */
tela_status tela_comm_gather_on_node(tela_comm *comm, const void *mine, size_t bytes, void *all,
                                     tela_error *error);

#endif
