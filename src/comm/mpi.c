/* Rounds, over MPI. They are the NBX exchange of Hoefler, Siebert and Lumsdaine (2010): a send ends
 * only when it has been received, and a rank whose sends have all ended starts a reduction, but
 * goes on receiving. When the reduction ends, no message is left. */
#include <mpi.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "comm/link.h"
#include "core/clock.h"
#include "core/list.h"

/* The first counts the ranks that have failed, and a short sum rides in the rest. */
enum { ROUND_WORDS = 48 };

typedef struct {
    tela_status status;
    tela_error error;
} verdict;

struct tela_link {
    MPI_Comm lanes[2]; /* in turn, since a rank may post for the next round before this one ends */
    MPI_Comm node;
    TELA_LIST(MPI_Request) sends, receipts;
    verdict shared; /* a failure that all ranks have heard of, until they agree on it */
    verdict lost;   /* the mailbox's failure in this round */
    tela_error breakage;
    /* A collective call cannot be cancelled, so it gets no buffer that a caller may free. */
    int64_t words[ROUND_WORDS];
    void *copy;
    size_t copy_bytes;
};

/* A process has several communicators, and only a failure's message passes between them. */
#define LOST_TOUCH "has lost touch with the others"

static tela_status blame(int code, const char *call, tela_error *error)
{
    if (code == MPI_SUCCESS) return TELA_OK;
    char reason[MPI_MAX_ERROR_STRING] = "no reason given";
    int length = 0;
    (void)MPI_Error_string(code, reason, &length);
    return tela_fail(error, TELA_DEVICE, "MPI failed in %.*s: %.300s", (int)strcspn(call, "("),
                     call, reason);
}

static tela_status check_link(const tela_comm *comm, tela_error *error)
{
    if (!comm->broken) return TELA_OK;
    if (error) *error = comm->link->breakage;
    return TELA_DEVICE;
}

/* `status` is worded in the link's `breakage`. */
static tela_status break_unless(tela_comm *comm, tela_status status, tela_error *error)
{
    if (status == TELA_OK) return TELA_OK;
    comm->broken = true;
    tela_error_prefix(&comm->link->breakage, "rank %d " LOST_TOUCH ": ", comm->rank);
    return check_link(comm, error);
}

/* Both need `error`, and the second `comm`. */
#define MPI_TRY(call) TELA_TRY(blame((call), #call, error))
#define LINK_TRY(call) \
    TELA_TRY(break_unless(comm, blame((call), #call, &comm->link->breakage), error))

/* MPI spins while it waits. That is right for a short wait, but would hold a core that another rank
 * may need. */
static void rest(double since_s)
{
    static const struct timespec nap = {0, 50000};
    const double waited_s = tela_clock_s() - since_s;
    if (waited_s > 5e-3)
        (void)nanosleep(&nap, NULL); /* a signal only shortens it */
    else if (waited_s > 2e-5)
        (void)sched_yield();
}

/* ---- Rounds ---- */

static MPI_Comm lane_of(const tela_comm *comm)
{
    return comm->link->lanes[comm->traffic.rounds % 2];
}

static tela_status post(tela_comm *comm, int to, int topic, const void *data, int bytes,
                        tela_error *error)
{
    struct tela_link *link = comm->link;
    TELA_TRY(check_link(comm, error));
    TELA_TRY(TELA_APPEND(&link->sends, MPI_REQUEST_NULL, "a message", error));
    LINK_TRY(MPI_Issend(data, bytes, MPI_BYTE, to, topic, lane_of(comm),
                        &link->sends.at[link->sends.count - 1]));
    return TELA_OK;
}

/* So that its sender can go on. Open MPI overruns a buffer that is too short. */
static tela_status discard(tela_comm *comm, MPI_Message *message, int bytes, tela_error *error)
{
    tela_error *cause = &comm->link->breakage;
    void *bin = malloc((size_t)bytes + 1);
    const tela_status status =
        bin ? blame(MPI_Mrecv(bin, bytes, MPI_BYTE, message, MPI_STATUS_IGNORE), "MPI_Mrecv", cause)
            : tela_out_of_memory(cause, "a message");
    free(bin);
    return break_unless(comm, status, error);
}

static tela_status receive_one(tela_comm *comm, int *found, tela_error *error)
{
    struct tela_link *link = comm->link;
    MPI_Message message;
    MPI_Status about;
    int bytes = 0;
    LINK_TRY(MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, lane_of(comm), found, &message, &about));
    if (!*found) return TELA_OK;
    LINK_TRY(MPI_Get_count(&about, MPI_BYTE, &bytes));
    void *room = NULL;
    if (link->lost.status == TELA_OK)
        link->lost.status =
            TELA_APPEND(&link->receipts, MPI_REQUEST_NULL, "a message", &link->lost.error);
    if (link->lost.status == TELA_OK)
        link->lost.status = comm->mailbox(comm->context, about.MPI_SOURCE, about.MPI_TAG,
                                          (size_t)bytes, &room, &link->lost.error);
    if (link->lost.status != TELA_OK) return discard(comm, &message, bytes, error);
    LINK_TRY(
        MPI_Imrecv(room, bytes, MPI_BYTE, &message, &link->receipts.at[link->receipts.count - 1]));
    return TELA_OK;
}

static tela_status await(tela_comm *comm, MPI_Request *request, bool receives, tela_error *error)
{
    for (double since_s = tela_clock_s();;) {
        int found = 0, complete = 0;
        if (receives) TELA_TRY(receive_one(comm, &found, error));
        LINK_TRY(MPI_Test(request, &complete, MPI_STATUS_IGNORE));
        if (complete) return TELA_OK;
        if (found) since_s = tela_clock_s();
        rest(since_s);
    }
}

/* Delivers the messages, and sums the link's `words`. */
static tela_status meet(tela_comm *comm, tela_error *error)
{
    struct tela_link *link = comm->link;
    for (; link->sends.count > 0; link->sends.count--)
        TELA_TRY(await(comm, &link->sends.at[link->sends.count - 1], true, error));
    MPI_Request reduction;
    LINK_TRY(MPI_Iallreduce(MPI_IN_PLACE, link->words, ROUND_WORDS, MPI_UINT64_T, MPI_SUM,
                            lane_of(comm), &reduction));
    TELA_TRY(await(comm, &reduction, true, error));
    for (; link->receipts.count > 0; link->receipts.count--)
        TELA_TRY(await(comm, &link->receipts.at[link->receipts.count - 1], false, error));
    comm->traffic.rounds++;
    return TELA_OK;
}

static tela_status pass_on(verdict failure, tela_error *error)
{
    if (failure.status != TELA_OK && error) *error = failure.error;
    return failure.status;
}

/* After a round in which some rank had failed. One that failed alone is named. */
static tela_status share_failure(tela_comm *comm, verdict own, int64_t failures, tela_error *error)
{
    struct tela_link *link = comm->link;
    int first = own.status != TELA_OK ? comm->rank : comm->ranks;
    LINK_TRY(MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, lane_of(comm)));
    LINK_TRY(MPI_Bcast(&own, sizeof own, MPI_BYTE, first, lane_of(comm)));
    if (first > 0 && failures < comm->ranks) tela_error_prefix(&own.error, "on rank %d: ", first);
    link->shared = own;
    return pass_on(own, error);
}

/* All ranks have just met, and none can have failed since, so these calls cannot hang. */
static tela_status finish_task(tela_comm *comm, tela_link_task task, void *data, int count,
                               tela_error *error)
{
    struct tela_link *link = comm->link;
    MPI_Comm lane = lane_of(comm);
    MPI_Request request;
    if (task == LINK_SUM)
        LINK_TRY(MPI_Iallreduce(MPI_IN_PLACE, data, count, MPI_UINT64_T, MPI_SUM, lane, &request));
    else if (task == LINK_MAX)
        LINK_TRY(MPI_Iallreduce(MPI_IN_PLACE, data, count, MPI_INT64_T, MPI_MAX, lane, &request));
    else if (task == LINK_OR)
        LINK_TRY(MPI_Iallreduce(MPI_IN_PLACE, data, count, MPI_UINT64_T, MPI_BOR, lane, &request));
    else if (task == LINK_BROADCAST)
        LINK_TRY(MPI_Ibcast(data, count, MPI_BYTE, 0, lane, &request));
    else
        LINK_TRY(
            MPI_Iallgather(MPI_IN_PLACE, 0, MPI_BYTE, data, count, MPI_BYTE, link->node, &request));
    return await(comm, &request, false, error);
}

static size_t bytes_of(const tela_comm *comm, tela_link_task task, int count)
{
    if (task == LINK_GATHER_ON_NODE) return (size_t)count * (size_t)comm->node_ranks;
    return (size_t)count * (task == LINK_BROADCAST ? 1 : sizeof(int64_t));
}

static tela_status reserve_copy(struct tela_link *link, size_t bytes, tela_error *error)
{
    if (bytes <= link->copy_bytes) return TELA_OK;
    free(link->copy);
    link->copy = malloc(bytes);
    link->copy_bytes = link->copy ? bytes : 0;
    return link->copy ? TELA_OK : tela_out_of_memory(error, "a message");
}

static tela_status hold_round(tela_comm *comm, tela_link_task task, void *data, int count,
                              tela_error *error)
{
    struct tela_link *link = comm->link;
    TELA_TRY(check_link(comm, error));
    TELA_TRY(pass_on(link->shared, error));
    const size_t bytes = bytes_of(comm, task, count);
    const bool rides = count == 0 || (task == LINK_SUM && count < ROUND_WORDS);
    if (!rides) TELA_TRY(reserve_copy(link, bytes, error));
    void *copy = rides ? link->words + 1 : link->copy;
    memset(link->words, 0, sizeof link->words);
    if (bytes > 0) memcpy(copy, data, bytes);
    link->lost.status = TELA_OK;
    TELA_TRY(meet(comm, error));
    if (link->words[0] > 0) return share_failure(comm, (verdict){TELA_OK}, link->words[0], error);
    if (!rides) TELA_TRY(finish_task(comm, task, copy, count, error));
    if (bytes > 0) memcpy(data, copy, bytes);
    return pass_on(link->lost, error);
}

static tela_status agree(tela_comm *comm, tela_status status, tela_error *error)
{
    struct tela_link *link = comm->link;
    if (status == TELA_DEVICE && error && strstr(error->message, LOST_TOUCH)) {
        comm->broken = true;
        link->breakage = *error;
    }
    TELA_TRY(check_link(comm, error));
    if (link->shared.status == TELA_OK) {
        verdict own = {status, {"a rank has failed"}};
        if (status != TELA_OK && error) own.error = *error;
        memset(link->words, 0, sizeof link->words);
        link->words[0] = status != TELA_OK;
        TELA_TRY(meet(comm, error));
        if (link->words[0] == 0) return TELA_OK;
        status = share_failure(comm, own, link->words[0], error);
        if (comm->broken) return status;
    }
    status = pass_on(link->shared, error);
    link->shared.status = TELA_OK;
    return status;
}

/* On the next round's lane, which neither rank is probing yet. */
static tela_status bounce(tela_comm *comm, int peer, void *data, int bytes, int trips,
                          tela_error *error)
{
    TELA_TRY(check_link(comm, error));
    for (int leg = 0; leg < 2 * trips; leg++) {
        if ((leg % 2 == 0) == (comm->rank < peer))
            LINK_TRY(MPI_Send(data, bytes, MPI_BYTE, peer, 0, lane_of(comm)));
        else
            LINK_TRY(MPI_Recv(data, bytes, MPI_BYTE, peer, 0, lane_of(comm), MPI_STATUS_IGNORE));
    }
    return TELA_OK;
}

/* ---- Opening and closing ---- */

/* MPI's own answer to a mistake here is to end the process. */
static tela_status check_communicator(MPI_Comm given, tela_error *error)
{
    int started = 0, ended = 0, joins_two_groups = 0;
    MPI_TRY(MPI_Initialized(&started));
    if (!started || given == MPI_COMM_NULL)
        return tela_fail(error, TELA_BAD_INPUT, "the communicator is null, or MPI has not started");
    MPI_TRY(MPI_Finalized(&ended));
    if (ended)
        return tela_fail(error, TELA_BAD_INPUT,
                         "cannot use a communicator, since MPI has ended; call MPI_Finalize later");
    MPI_TRY(MPI_Comm_test_inter(given, &joins_two_groups));
    if (joins_two_groups)
        return tela_fail(error, TELA_BAD_INPUT,
                         "cannot use an intercommunicator; give that of one group, or merge the "
                         "two with MPI_Intercomm_merge");
    return TELA_OK;
}

/* Any thread may ask these two, at any level. */
static tela_status check_thread(tela_comm *comm, tela_error *error)
{
    int level = 0, started_mpi = 0;
    MPI_TRY(MPI_Query_thread(&level));
    MPI_TRY(MPI_Is_thread_main(&started_mpi));
    comm->threaded = level == MPI_THREAD_MULTIPLE;
    if (started_mpi || level >= MPI_THREAD_SERIALIZED) return TELA_OK;
    return tela_fail(error, TELA_BAD_INPUT,
                     "only the thread that started MPI may use it; call Tela from that one, or "
                     "start MPI with MPI_THREAD_SERIALIZED or more");
}

static tela_status open_link(const void *communicator, tela_comm *comm, tela_error *error)
{
    MPI_Comm given = *(const MPI_Comm *)communicator;
    TELA_TRY(check_communicator(given, error));
    MPI_TRY(MPI_Comm_rank(given, &comm->rank));
    MPI_TRY(MPI_Comm_size(given, &comm->ranks));
    if (comm->ranks == 1) return TELA_OK;
    TELA_TRY(check_thread(comm, error));

    struct tela_link *link = comm->link = malloc(sizeof *link);
    if (!link) return tela_out_of_memory(error, "the communicator");
    *link = (struct tela_link){{MPI_COMM_NULL, MPI_COMM_NULL}, MPI_COMM_NULL};
    LINK_TRY(MPI_Comm_dup(given, &link->lanes[0]));
    LINK_TRY(MPI_Comm_set_errhandler(link->lanes[0], MPI_ERRORS_RETURN));
    LINK_TRY(MPI_Comm_dup(link->lanes[0], &link->lanes[1]));
    LINK_TRY(MPI_Comm_split_type(link->lanes[0], MPI_COMM_TYPE_SHARED, comm->rank, MPI_INFO_NULL,
                                 &link->node));
    LINK_TRY(MPI_Comm_rank(link->node, &comm->node_rank));
    LINK_TRY(MPI_Comm_size(link->node, &comm->node_ranks));
    comm->reaches_gpu = tela_mpi_reaches_gpu();
    return TELA_OK;
}

static void close_link(tela_comm *comm)
{
    struct tela_link *link = comm->link;
    int ended = 0;
    bool usable = !comm->broken && MPI_Finalized(&ended) == MPI_SUCCESS && !ended;
    MPI_Comm *const made[] = {&link->lanes[0], &link->lanes[1], &link->node};
    for (int i = 0; i < TELA_COUNT(made) && usable; i++)
        usable = *made[i] == MPI_COMM_NULL || MPI_Comm_free(made[i]) == MPI_SUCCESS;
    free(link->sends.at);
    free(link->receipts.at);
    if (comm->broken) return; /* MPI may yet write to its `words` or its `copy` */
    free(link->copy);
    free(link);
}

/* ---- For a program ---- */

static tela_status join(tela_launch *launch, tela_error *error)
{
    static const MPI_Comm world = MPI_COMM_WORLD; /* NOLINT(misc-misplaced-const): it is a handle */
    int level = 0, ranks = 0;
    const int wanted = launch->threaded ? MPI_THREAD_MULTIPLE : MPI_THREAD_FUNNELED;
    MPI_TRY(MPI_Init_thread(NULL, NULL, wanted, &level));
    MPI_TRY(MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN));
    /* From MPI 4, errors that concern no communicator go to this one. */
    MPI_TRY(MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN));
    MPI_TRY(MPI_Comm_size(world, &ranks));
    if (ranks == 1) {
        MPI_TRY(MPI_Finalize());
        return tela_fail(
            error, TELA_BAD_INPUT,
            "started as %d ranks, but MPI finds each on its own; use the mpirun of the "
            "MPI that Tela was built with, or srun --mpi=pmix",
            launch->ranks);
    }
    launch->ranks = ranks;
    launch->communicator = &world;
    MPI_TRY(MPI_Comm_rank(world, &launch->rank));
    return TELA_OK;
}

/* A rank that has lost touch would wait in MPI_Finalize for ever. If it ends without that, the
 * launcher ends the others. */
static tela_status leave(tela_error *error)
{
    const double patience_s = 120, since_s = tela_clock_s();
    MPI_Request barrier;
    MPI_TRY(MPI_Ibarrier(MPI_COMM_WORLD, &barrier));
    for (int complete = 0; !complete; rest(since_s)) {
        MPI_TRY(MPI_Test(&barrier, &complete, MPI_STATUS_IGNORE));
        if (!complete && tela_clock_s() - since_s > patience_s)
            return tela_fail(error, TELA_DEVICE, "lost touch with the other ranks");
    }
    MPI_TRY(MPI_Finalize());
    return TELA_OK;
}

const tela_link_ops tela_mpi = {open_link, close_link, post,  hold_round,
                                agree,     join,       leave, bounce};
