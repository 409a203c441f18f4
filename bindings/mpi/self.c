#include "self.h"

#include <limits.h>
#include <stdatomic.h>

enum { TAGS = 32768 }; /* as many as MPI promises */

static MPI_Comm self;

/* It carries no message, so a probe always goes on to drive MPI's progress. MPICH would not do
 * that for a communicator of one rank. */
static MPI_Comm silent;

int self_open(void)
{
    int code = PMPI_Comm_dup(MPI_COMM_WORLD, &silent);

    if (code == MPI_SUCCESS)
        code = PMPI_Comm_dup(MPI_COMM_SELF, &self);
    return code == MPI_SUCCESS ? PMPI_Comm_set_errhandler(self, MPI_ERRORS_RETURN) : code;
}

void self_close(void)
{
    PMPI_Comm_free(&self);
    PMPI_Comm_free(&silent);
}

__attribute__((noinline)) void self_poll(void)
{
    int found;

    PMPI_Iprobe(MPI_ANY_SOURCE, 0, silent, &found, MPI_STATUS_IGNORE);
}

/* Threads must not get each other's messages. */
static int next_tag(void)
{
    static atomic_uint copies;

    return (int)(copies++ % TAGS);
}

#if MPI_VERSION >= 4

static int copy(const void *from, MPI_Count from_count, MPI_Datatype from_type, void *to,
                MPI_Count to_count, MPI_Datatype to_type)
{
    const int tag = next_tag();

    return PMPI_Sendrecv_c(from, from_count, from_type, 0, tag, to, to_count, to_type, 0, tag, self,
                           MPI_STATUS_IGNORE);
}

#else

/* Turns a count that no int holds into one element of a new type, which the caller frees. */
static int shorten(MPI_Count *count, MPI_Datatype *type)
{
    enum { CHUNK = 1 << 30 };
    MPI_Datatype parts[2] = {MPI_DATATYPE_NULL, *type};
    MPI_Aint lower, extent;

    if (*count <= INT_MAX)
        return MPI_SUCCESS;
    PMPI_Type_get_extent(*type, &lower, &extent);
    const int lengths[2] = {(int)(*count / CHUNK), (int)(*count % CHUNK)};
    const MPI_Aint places[2] = {0, (*count - lengths[1]) * extent};

    int code = PMPI_Type_contiguous(CHUNK, *type, &parts[0]);
    if (code != MPI_SUCCESS)
        return code;
    code = PMPI_Type_create_struct(2, lengths, places, parts, type);
    PMPI_Type_free(&parts[0]);
    *count = 1;
    return code == MPI_SUCCESS ? PMPI_Type_commit(type) : code;
}

static int copy(const void *from, MPI_Count from_count, MPI_Datatype from_type, void *to,
                MPI_Count to_count, MPI_Datatype to_type)
{
    MPI_Datatype sent = from_type, received = to_type;
    const int tag = next_tag();

    int code = shorten(&from_count, &sent);
    if (code == MPI_SUCCESS)
        code = shorten(&to_count, &received);
    if (code == MPI_SUCCESS)
        code = PMPI_Sendrecv(from, (int)from_count, sent, 0, tag, to, (int)to_count, received, 0,
                             tag, self, MPI_STATUS_IGNORE);
    if (sent != from_type)
        PMPI_Type_free(&sent);
    if (received != to_type)
        PMPI_Type_free(&received);
    return code;
}

#endif

int self_pack(const void *typed, MPI_Count count, MPI_Datatype type, void *packed, MPI_Count bytes)
{
    return copy(typed, count, type, packed, bytes, MPI_PACKED);
}

int self_unpack(void *typed, MPI_Count count, MPI_Datatype type, const void *packed,
                MPI_Count bytes)
{
    return copy(packed, bytes, MPI_PACKED, typed, count, type);
}
