/* Starts Tutti with MPI, and ends it with MPI. */
#include "base/log.h"
#include "call.h"
#include "types.h"

#include <inttypes.h>
#include <string.h>

#ifdef OPEN_MPI
#define OTHER_MPI "MPICH"
#define CURE "use libtutti-mpich.so, or configure Tutti with --with-mpi=mpich"
#else
#define OTHER_MPI "Open MPI"
#define CURE "use a libtutti-mpi.so that was configured with --with-mpi=ompi-c"
#endif

/* The two differ in every handle, so not even passing calls on would work. */
static bool is_the_right_mpi(void)
{
    char version[8192] = ""; /* MPICH's limit, which is the larger */
    int length;

    PMPI_Get_library_version(version, &length);
    if (strncmp(version, OTHER_MPI, strlen(OTHER_MPI)) != 0)
        return true;
    tutti_log(TUTTI_LOG_ERROR, "MPI_Init fails, as this program uses " OTHER_MPI
                               " and the interposer was built for another MPI; " CURE);
    return false;
}

static int world_rank(void)
{
    int rank;

    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

static int finish(MPI_Comm comm, int key, void *value, void *unused)
{
    (void)comm, (void)key, (void)value, (void)unused;
    const uint64_t served = comms_close();
    tutti_poll_while_waiting(NULL);
    self_close();
    tutti_log(TUTTI_LOG_INFO, "MPI calls of rank %d: %" PRIu64 " served, %" PRIu64 " passed on",
              world_rank(), served, calls_passed_on());
    return MPI_SUCCESS;
}

/* MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF, the oldest last. So calls that
 * other libraries make in their own such callbacks are still served. */
static int start(void)
{
    int key, code = self_open();

    if (code == MPI_SUCCESS)
        code = PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, finish, &key, NULL);
    if (code != MPI_SUCCESS)
        return code;
    PMPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    PMPI_Comm_free_keyval(&key);

    types_learn();
    tutti_poll_while_waiting(call_poll);
    if (!comms_open() && world_rank() == 0)
        tutti_log(TUTTI_LOG_WARN, "Tutti could not start on every rank, so all calls go to MPI; "
                                  "the error of a rank tells why");
    return MPI_SUCCESS;
}

int MPI_Init(int *argc, char ***argv)
{
    const int code = is_the_right_mpi() ? PMPI_Init(argc, argv) : MPI_ERR_OTHER;

    return code == MPI_SUCCESS ? start() : code;
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    const int code =
        is_the_right_mpi() ? PMPI_Init_thread(argc, argv, required, provided) : MPI_ERR_OTHER;

    return code == MPI_SUCCESS ? start() : code;
}
