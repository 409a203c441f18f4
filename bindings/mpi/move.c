#include "move.h"

#include "buffer.h"
#include "call.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define BYTE HCCL_DATA_TYPE_UINT8

typedef enum pattern { BCAST, GATHER, SCATTER, ALLGATHER, ALLGATHERV, ALLTOALL, ALLTOALLV } pattern;

typedef struct movement {
    pattern pattern;
    served_comm *comm;
    int root;
    bool discards_output;
    buffer in, out; /* one that this rank lacks has no blocks */
} movement;

/* False if the call is for MPI. An initializer would spend time on clearing the buffers. */
static bool begin(movement *m, pattern p, int root, MPI_Comm comm)
{
    m->pattern = p;
    m->comm = comms_find(comm);
    m->root = root;
    m->discards_output = false;
    return m->comm && is_rank(m->comm, root);
}

static bool even(buffer *b, const even_blocks *given, int blocks)
{
    return buffer_even(b, given->start, given->count, given->type, blocks);
}

static bool uneven(buffer *b, const uneven_blocks *given, int blocks, uint64_t *room)
{
    return buffer_uneven(b, given->start, given->counts, &given->displacements, given->type, blocks,
                         room);
}

static bool absent(buffer *b)
{
    return buffer_even(b, NULL, 0, MPI_DATATYPE_NULL, 0);
}

/* A rank's own block, which MPI_IN_PLACE puts among all the others. */
static bool own(buffer *b, const even_blocks *given, const buffer *all, int rank)
{
    if (given->start != MPI_IN_PLACE)
        return even(b, given, 1);
    buffer_block(b, all, rank);
    return true;
}

static HcclResult call_tutti(const movement *m)
{
    const buffer *in = &m->in, *out = &m->out, *either = in->blocks ? in : out;
    HcclComm comm = m->comm->tutti;

    switch (m->pattern) {
    case BCAST:
        return HcclBroadcast(either->data, either->bytes, BYTE, m->root, comm, NULL);
    case GATHER:
        return tutti_gather(in->data, out->data, in->bytes, BYTE, m->root, comm, NULL);
    case SCATTER:
        return HcclScatter(in->data, out->data, out->bytes, BYTE, m->root, comm, NULL);
    case ALLGATHER:
        return HcclAllGather(in->data, out->data, in->bytes, BYTE, comm, NULL);
    case ALLGATHERV:
        return HcclAllGatherV(in->data, in->bytes, out->data, out->lengths, out->offsets, BYTE,
                              comm, NULL);
    case ALLTOALL:
        return HcclAlltoAll(in->data, in->bytes, BYTE, out->data, out->bytes, BYTE, comm, NULL);
    default:
        return HcclAlltoAllV(in->data, in->lengths, in->offsets, BYTE, out->data, out->lengths,
                             out->offsets, BYTE, comm, NULL);
    }
}

static int run_directly(const movement *m)
{
    call_begin(m->comm);
    return call_end(m->comm, call_tutti(m));
}

static int fail_to_copy(const served_comm *comm, int code)
{
    int error_class;

    PMPI_Error_class(code, &error_class);
    return call_fail(comm, error_class,
                     code == MPI_ERR_NO_MEM
                         ? "there is no memory for a packed copy of a buffer; split the call"
                         : "MPI cannot pack or unpack a buffer; check it, and commit its datatype");
}

static int stage(movement *m)
{
    int code = m->out.needs_copy ? buffer_stage(&m->out) : MPI_SUCCESS;

    if (code == MPI_SUCCESS && m->in.needs_copy)
        code = buffer_stage(&m->in);
    if (code == MPI_SUCCESS && m->in.needs_copy)
        code = buffer_pack(&m->in);
    return code == MPI_SUCCESS ? code : fail_to_copy(m->comm, code);
}

static int deliver(const movement *m)
{
    const int code =
        m->out.needs_copy && !m->discards_output ? buffer_unpack(&m->out) : MPI_SUCCESS;

    return code == MPI_SUCCESS ? code : fail_to_copy(m->comm, code);
}

static int run_with_copies(movement *m)
{
    int code = stage(m);

    if (code == MPI_SUCCESS)
        code = run_directly(m);
    if (code == MPI_SUCCESS)
        code = deliver(m);
    free(m->in.copy);
    free(m->out.copy);
    return code;
}

static int run(movement *m)
{
    return m->in.needs_copy || m->out.needs_copy ? run_with_copies(m) : run_directly(m);
}

/* Its peers may be in Tutti already, so this rank cannot leave the complaint to MPI. */
static int refuse_sizes(const movement *m)
{
    char message[200];

    snprintf(message, sizeof message,
             "rank %d sends blocks of %" PRIu64 " bytes, but receives blocks of %" PRIu64
             "; make the counts and datatypes of the call's two sides agree",
             m->comm->rank, m->in.bytes, m->out.bytes);
    return call_fail(m->comm, m->in.bytes > m->out.bytes ? MPI_ERR_TRUNCATE : MPI_ERR_COUNT,
                     message);
}

static int run_even(movement *m)
{
    if (m->in.blocks && m->out.blocks && m->in.bytes != m->out.bytes)
        return refuse_sizes(m);
    return m->in.bytes > MOST_ELEMENTS || m->out.bytes > MOST_ELEMENTS ? PASS_ON : run(m);
}

int serve_barrier(MPI_Comm comm)
{
    served_comm *c = comms_find(comm);

    if (!c)
        return PASS_ON;
    call_begin(c);
    return call_end(c, HcclBarrier(c->tutti, NULL));
}

int serve_bcast(const even_blocks *data, int root, MPI_Comm comm)
{
    movement m;

    if (!begin(&m, BCAST, root, comm))
        return PASS_ON;
    const bool is_root = m.comm->rank == root;
    absent(is_root ? &m.out : &m.in);
    return even(is_root ? &m.in : &m.out, data, 1) ? run_even(&m) : PASS_ON;
}

/* The root has a block for every rank, and each rank has its own. */
static bool describe_rooted(const movement *m, buffer *all, const even_blocks *given_all,
                            buffer *one, const even_blocks *given_one)
{
    if (m->comm->rank != m->root)
        return absent(all) && even(one, given_one, 1);
    return even(all, given_all, m->comm->size) && own(one, given_one, all, m->root);
}

int serve_gather(const even_blocks *send, const even_blocks *receive, int root, MPI_Comm comm)
{
    movement m;

    if (!begin(&m, GATHER, root, comm) || !describe_rooted(&m, &m.out, receive, &m.in, send))
        return PASS_ON;
    return run_even(&m);
}

int serve_scatter(const even_blocks *send, const even_blocks *receive, int root, MPI_Comm comm)
{
    movement m;

    if (!begin(&m, SCATTER, root, comm) || !describe_rooted(&m, &m.in, send, &m.out, receive))
        return PASS_ON;
    m.discards_output = receive->start == MPI_IN_PLACE; /* the input may be read-only */
    return run_even(&m);
}

int serve_allgather(const even_blocks *send, const even_blocks *receive, MPI_Comm comm)
{
    movement m;

    if (!begin(&m, ALLGATHER, 0, comm) || !even(&m.out, receive, m.comm->size) ||
        !own(&m.in, send, &m.out, m.comm->rank))
        return PASS_ON;
    return run_even(&m);
}

int serve_allgatherv(const even_blocks *send, const uneven_blocks *receive, MPI_Comm comm)
{
    movement m;

    if (!begin(&m, ALLGATHERV, 0, comm) ||
        !uneven(&m.out, receive, m.comm->size, m.comm->scratch) ||
        !own(&m.in, send, &m.out, m.comm->rank) || m.out.bytes > MOST_ELEMENTS)
        return PASS_ON;
    return run(&m);
}

/* Tutti's AlltoAll forms want two buffers. */
static void separate(movement *m)
{
    m->in.needs_copy |= m->in.data == m->out.data && m->in.bytes;
}

int serve_alltoall(const even_blocks *send, const even_blocks *receive, MPI_Comm comm)
{
    movement m;

    if (!begin(&m, ALLTOALL, 0, comm) || !even(&m.out, receive, m.comm->size) ||
        !even(&m.in, send->start == MPI_IN_PLACE ? receive : send, m.comm->size))
        return PASS_ON;
    separate(&m);
    return run_even(&m);
}

/* No rank knows the sizes of other pairs, so none is a reason to pass the call on. */
int serve_alltoallv(const uneven_blocks *send, const uneven_blocks *receive, MPI_Comm comm)
{
    movement m;

    if (!begin(&m, ALLTOALLV, 0, comm))
        return PASS_ON;
    const int size = m.comm->size;
    if (!uneven(&m.out, receive, size, m.comm->scratch) ||
        !uneven(&m.in, send->start == MPI_IN_PLACE ? receive : send, size,
                m.comm->scratch + 2 * size))
        return PASS_ON;
    separate(&m);
    return run(&m);
}
