#include "move.h"

#include "buffer.h"
#include "call.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef enum pattern { BCAST, GATHER, SCATTER, ALLGATHER, ALLGATHERV, ALLTOALL, ALLTOALLV } pattern;

typedef struct movement {
    pattern pattern;
    served_comm *comm;
    int root;
    bool discards_output;
    buffer in, out; /* one that this rank lacks has no blocks */
} movement;

static bool even(buffer *b, const even_blocks *given, int blocks)
{
    return buffer_even(b, given->start, given->count, given->type, blocks);
}

static bool uneven(buffer *b, const uneven_blocks *given, int blocks, uint64_t *room)
{
    return buffer_uneven(b, given->start, given->counts, &given->displacements, given->type, blocks,
                         room);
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
    call_begin();
    return call_end(m->comm, call_tutti(m));
}

static int class_of(int code)
{
    int error_class;

    PMPI_Error_class(code, &error_class);
    return error_class;
}

static int stage(movement *m)
{
    int code = m->out.needs_copy ? buffer_stage(&m->out) : MPI_SUCCESS;

    if (code == MPI_SUCCESS && m->in.needs_copy)
        code = buffer_stage(&m->in);
    if (code != MPI_SUCCESS)
        return call_refuse(m->comm, code,
                           "there is no memory for a packed copy of a buffer; split the call");
    if (m->in.needs_copy && (code = buffer_pack(&m->in)) != MPI_SUCCESS)
        return call_refuse(m->comm, class_of(code),
                           "MPI cannot pack the input; check it, and commit its datatype");
    return MPI_SUCCESS;
}

static int deliver(const movement *m)
{
    const int code =
        m->out.needs_copy && !m->discards_output ? buffer_unpack(&m->out) : MPI_SUCCESS;

    if (code == MPI_SUCCESS)
        return code;
    return call_fail(m->comm, class_of(code),
                     "MPI cannot unpack the output; check it, and commit its datatype");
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
    return call_refuse(m->comm, m->in.bytes > m->out.bytes ? MPI_ERR_TRUNCATE : MPI_ERR_COUNT,
                       message);
}

static int run_even(movement *m)
{
    if (m->in.blocks && m->out.blocks && m->in.bytes != m->out.bytes)
        return refuse_sizes(m);
    return m->in.bytes > MOST_ELEMENTS || m->out.bytes > MOST_ELEMENTS ? call_pass_on() : run(m);
}

int move_bcast(const even_blocks *data, int root, served_comm *comm)
{
    movement m = {BCAST, comm, .root = root};
    const bool is_root = comm->rank == root;

    return even(is_root ? &m.in : &m.out, data, 1) ? run_even(&m) : call_pass_on();
}

/* The root has a block for every rank, and each rank has its own. */
static bool describe_rooted(const movement *m, buffer *all, const even_blocks *given_all,
                            buffer *one, const even_blocks *given_one)
{
    if (m->comm->rank != m->root)
        return even(one, given_one, 1);
    return even(all, given_all, m->comm->size) && own(one, given_one, all, m->root);
}

int move_gather(const even_blocks *send, const even_blocks *receive, int root, served_comm *comm)
{
    movement m = {GATHER, comm, .root = root};

    if (!describe_rooted(&m, &m.out, receive, &m.in, send))
        return call_pass_on();
    return run_even(&m);
}

int move_scatter(const even_blocks *send, const even_blocks *receive, int root, served_comm *comm)
{
    movement m = {SCATTER, comm, .root = root};

    if (!describe_rooted(&m, &m.in, send, &m.out, receive))
        return call_pass_on();
    m.discards_output = receive->start == MPI_IN_PLACE; /* the input may be read-only */
    return run_even(&m);
}

int move_allgather(const even_blocks *send, const even_blocks *receive, served_comm *comm)
{
    movement m = {ALLGATHER, .comm = comm};

    if (!even(&m.out, receive, comm->size) || !own(&m.in, send, &m.out, comm->rank))
        return call_pass_on();
    return run_even(&m);
}

int move_allgatherv(const even_blocks *send, const uneven_blocks *receive, served_comm *comm)
{
    movement m = {ALLGATHERV, .comm = comm};

    if (!uneven(&m.out, receive, comm->size, comm->scratch) ||
        !own(&m.in, send, &m.out, comm->rank) || m.out.bytes > MOST_ELEMENTS)
        return call_pass_on();
    return run(&m);
}

/* Tutti's AlltoAll forms want two buffers. */
static void separate(movement *m)
{
    m->in.needs_copy |= m->in.data == m->out.data && m->in.bytes;
}

int move_alltoall(const even_blocks *send, const even_blocks *receive, served_comm *comm)
{
    movement m = {ALLTOALL, .comm = comm};

    if (!even(&m.out, receive, comm->size) ||
        !even(&m.in, send->start == MPI_IN_PLACE ? receive : send, comm->size))
        return call_pass_on();
    separate(&m);
    return run_even(&m);
}

/* No rank knows the sizes of other pairs, so none is a reason to pass the call on. */
int move_alltoallv(const uneven_blocks *send, const uneven_blocks *receive, served_comm *comm)
{
    movement m = {ALLTOALLV, .comm = comm};
    const int size = comm->size;

    if (!uneven(&m.out, receive, size, comm->scratch) ||
        !uneven(&m.in, send->start == MPI_IN_PLACE ? receive : send, size,
                comm->scratch + 2 * size))
        return call_pass_on();
    separate(&m);
    return run(&m);
}
