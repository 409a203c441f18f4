#include "reduce.h"

#include "call.h"
#include "types.h"

static bool fits(MPI_Count count, const reduction *how)
{
    return count >= 0 && count <= MOST_ELEMENTS && count * how->parts <= MOST_ELEMENTS;
}

static bool is_buffer(const void *address, MPI_Count count)
{
    return address != MPI_IN_PLACE && (address || !count);
}

static void *input_of(const void *send, void *receive)
{
    return send == MPI_IN_PLACE ? receive : (void *)send;
}

int serve_allreduce(const void *send, void *receive, MPI_Count count, MPI_Datatype type, MPI_Op op,
                    MPI_Comm comm)
{
    void *input = input_of(send, receive);
    reduction how;
    served_comm *c = reduction_find(type, op, &how) ? comms_find(comm) : NULL;

    if (!c || !fits(count, &how) || !is_buffer(input, count) || !is_buffer(receive, count))
        return call_pass_on();
    call_begin();
    return call_end(
        c, HcclAllReduce(input, receive, count * how.parts, how.type, how.op, c->tutti, NULL));
}

int serve_reduce(const void *send, void *receive, MPI_Count count, MPI_Datatype type, MPI_Op op,
                 int root, MPI_Comm comm)
{
    reduction how;
    served_comm *c = reduction_find(type, op, &how) ? comms_find(comm) : NULL;
    if (!c || !fits(count, &how) || !is_rank(c, root))
        return call_pass_on();

    void *output = c->rank == root ? receive : NULL;
    void *input = input_of(send, output);
    if (!is_buffer(input, count) || (c->rank == root && !is_buffer(output, count)))
        return call_pass_on();
    call_begin();
    return call_end(
        c, HcclReduce(input, output, count * how.parts, how.type, how.op, root, c->tutti, NULL));
}

int serve_reduce_scatter_block(const void *send, void *receive, MPI_Count count, MPI_Datatype type,
                               MPI_Op op, MPI_Comm comm)
{
    void *input = input_of(send, receive);
    reduction how;
    served_comm *c = reduction_find(type, op, &how) ? comms_find(comm) : NULL;

    if (!c || !fits(count, &how) || !is_buffer(input, count) || !is_buffer(receive, count))
        return call_pass_on();
    call_begin();
    return call_end(
        c, HcclReduceScatter(input, receive, count * how.parts, how.type, how.op, c->tutti, NULL));
}

int serve_reduce_scatter(const void *send, void *receive, numbers counts, MPI_Datatype type,
                         MPI_Op op, MPI_Comm comm)
{
    void *input = input_of(send, receive);
    reduction how;
    served_comm *c = reduction_find(type, op, &how) ? comms_find(comm) : NULL;
    if (!c || !counts.at)
        return call_pass_on();

    uint64_t *lengths = c->scratch, *offsets = c->scratch + c->size, total = 0;
    for (int i = 0; i < c->size; i++) {
        if (!fits(number_at(counts, i), &how))
            return call_pass_on();
        lengths[i] = number_at(counts, i) * how.parts;
        offsets[i] = total;
        total += lengths[i];
    }
    if (!is_buffer(input, total) || !is_buffer(receive, lengths[c->rank]))
        return call_pass_on();
    call_begin();
    return call_end(c, HcclReduceScatterV(input, lengths, offsets, receive, lengths[c->rank],
                                          how.type, how.op, c->tutti, NULL));
}
