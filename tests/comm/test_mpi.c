/* What Tela asks of a caller's MPI, and that it leaves that MPI as it was. */
#include <mpi.h>
#include <pthread.h>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#include "device/mail.h"
#include "ranks.h"

#ifdef MPIX_CUDA_AWARE_SUPPORT
/* In place of Open MPI's own, so that Tela goes on to ask whether that has been switched off. */
int MPIX_Query_cuda_support(void) /* NOLINT(readability-identifier-naming) */
{
    return 1;
}
#endif

static void opening_keeps_the_level_of_threads(void **unused)
{
    (void)unused;
    if (launch.ranks == 1) skip();
    int before = 0, after = 0;
    tela_comm comm;
    assert_int_equal(unsetenv("TELA_CUDA_AWARE_MPI"), 0);
    assert_int_equal(MPI_Query_thread(&before), MPI_SUCCESS);
    assert_ok(tela_comm_open(launch.communicator, &comm, &error));
    assert_int_equal(MPI_Query_thread(&after), MPI_SUCCESS);
    assert_int_equal(after, before);
    assert_int_equal(comm.threaded, before == MPI_THREAD_MULTIPLE);
    tela_comm_close(&comm);
}

static void an_intercommunicator_is_refused(void **unused)
{
    (void)unused;
    if (launch.ranks != 2) skip();
    MPI_Comm bridge = MPI_COMM_NULL;
    tela_comm comm;
    assert_int_equal(
        MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, 1 - launch.rank, 0, &bridge),
        MPI_SUCCESS);
    assert_fails(tela_comm_open((const void *)&bridge, &comm, &error), TELA_BAD_INPUT,
                 "intercommunicator");
    tela_comm_close(&comm);
    assert_int_equal(MPI_Comm_free(&bridge), MPI_SUCCESS);
}

/* ---- MPI fails in the middle of a round ---- */

/* What Tela last started. Once it has, probes fail. */
static struct {
    bool watching, started;
    MPI_Request request;
    MPI_Comm lane;
    const int64_t *sums;
} fault;

/* NOLINTBEGIN(readability-identifier-naming): MPI's profiling interface */
int MPI_Issend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
               MPI_Request *request)
{
    const int code = PMPI_Issend(buf, count, datatype, dest, tag, comm, request);
    fault.request = *request, fault.lane = comm, fault.started = fault.watching;
    return code;
}

int MPI_Iallreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                   MPI_Comm comm, MPI_Request *request)
{
    const int code = PMPI_Iallreduce(sendbuf, recvbuf, count, datatype, op, comm, request);
    fault.request = *request, fault.sums = recvbuf, fault.started = fault.watching;
    return code;
}

int MPI_Improbe(int source, int tag, MPI_Comm comm, int *flag, MPI_Message *message,
                MPI_Status *status)
{
    return fault.started ? MPI_ERR_OTHER : PMPI_Improbe(source, tag, comm, flag, message, status);
}
/* NOLINTEND(readability-identifier-naming) */

static void a_letter_on_its_way_outlasts_the_device(void **unused)
{
    (void)unused;
    if (launch.ranks != 2) skip();
    enum { BYTES = 1 << 20 }; /* too long for MPI to have copied it */
    static char got[BYTES];
    const tela_options options = shared_among_ranks(on_cpu);
    tela_device *device = open_or_skip(&options);
    tela_letter *letter = NULL;
    assert_ok(tela_mail_write(device, 1 - launch.rank, TELA_TOPIC_MODEL, BYTES, &letter, &error));
    memset(letter->data, 'x', BYTES);
    fault.watching = true;
    assert_fails(tela_mail_exchange(device, &error), TELA_DEVICE, "MPI failed in MPI_Improbe");
    fault.watching = fault.started = false;
    assert_fails(tela_comm_post(device->comm, 1 - launch.rank, 0, got, 1, &error), TELA_DEVICE,
                 "MPI failed in MPI_Improbe");
    tela_device_close(device);

    assert_int_equal(MPI_Barrier(MPI_COMM_WORLD), MPI_SUCCESS);
    assert_int_equal(MPI_Recv(got, BYTES, MPI_BYTE, 1 - launch.rank, TELA_TOPIC_MODEL, fault.lane,
                              MPI_STATUS_IGNORE),
                     MPI_SUCCESS);
    assert_int_equal(MPI_Wait(&fault.request, MPI_STATUS_IGNORE), MPI_SUCCESS);
    for (int i = 0; i < BYTES; i++) require(got[i] == 'x', "byte %d has changed", i);
}

static void a_sum_outlasts_its_round_and_no_other_round_waits(void **unused)
{
    (void)unused;
    if (launch.ranks != 2) skip();
    tela_comm inner, outer;
    tela_error cause = {""};
    int64_t value = 21;
    assert_ok(tela_comm_open(launch.communicator, &inner, &error));
    assert_ok(tela_comm_open(launch.communicator, &outer, &error));
    fault.watching = true;
    const tela_status status = tela_comm_sum(&inner, &value, 1, &cause);
    fault.watching = fault.started = false;
    tela_comm_close(&inner);
    if (launch.rank == 1) {
        assert_int_equal(tela_comm_agree(&outer, status, &cause), TELA_DEVICE);
        assert_non_null(strstr(cause.message, "rank 1 has lost touch"));
        assert_true(outer.broken);
    }
    tela_comm_close(&outer);
    assert_int_equal(MPI_Wait(&fault.request, MPI_STATUS_IGNORE), MPI_SUCCESS);
    assert_int_equal(fault.sums[1], 42);
}

/* ---- Threads ---- */

static int thread_level = -1; /* in place of the true one */

int MPI_Query_thread(int *provided) /* NOLINT(readability-identifier-naming) */
{
    *provided = thread_level;
    return thread_level < 0 ? PMPI_Query_thread(provided) : MPI_SUCCESS;
}

static void *open_and_close(void *cause)
{
    tela_comm comm;
    (void)tela_comm_open(launch.communicator, &comm, cause);
    tela_comm_close(&comm);
    return NULL;
}

static void another_thread_is_refused_unless_mpi_allows_it(void **unused)
{
    (void)unused;
    if (launch.ranks == 1) skip();
    pthread_t thread;
    tela_error cause = {""};
    thread_level = MPI_THREAD_FUNNELED;
    assert_int_equal(pthread_create(&thread, NULL, open_and_close, &cause), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    thread_level = -1;
    assert_non_null(strstr(cause.message, "only the thread that started MPI"));
}

/* Last, since it ends MPI. */
static void a_communicator_is_refused_while_mpi_is_not_running(void **unused)
{
    (void)unused;
    MPI_Comm world = MPI_COMM_WORLD;
    tela_comm comm;
    const char *words = launch.ranks == 1 ? "has not started" : "has ended";
    assert_ok(tela_launch_leave(&launch, &error));
    assert_fails(tela_comm_open((const void *)&world, &comm, &error), TELA_BAD_INPUT, words);
    tela_comm_close(&comm);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(opening_keeps_the_level_of_threads),
        cmocka_unit_test(an_intercommunicator_is_refused),
        cmocka_unit_test(a_letter_on_its_way_outlasts_the_device),
        cmocka_unit_test(a_sum_outlasts_its_round_and_no_other_round_waits),
        cmocka_unit_test(another_thread_is_refused_unless_mpi_allows_it),
        cmocka_unit_test(a_communicator_is_refused_while_mpi_is_not_running),
    };
    launch.threaded = true;
    return run_on_ranks(tests);
}
