/* plain.h - short cuts for calls that move a common predefined type, which most do.
 *
 * Each makes the very call to Tutti that its counterpart in move.h would, and leaves all else to
 * that. So ranks need not agree on taking one. They return one of MPI's codes, or PASS_ON.
 */
#ifndef TUTTI_MPI_PLAIN_H
#define TUTTI_MPI_PLAIN_H

#include "call.h"
#include "move.h"
#include "types.h"

#include <limits.h>

/* The general forms get copies, so that the arguments need not lie in memory for a short cut. */
#define EVEN_COPY(b) (&(even_blocks){(b).start, (b).count, (b).type})
#define UNEVEN_COPY(b) (&(uneven_blocks){(b).start, (b).counts, (b).displacements, (b).type})

static inline bool is_address(const void *start)
{
    return start && start != MPI_IN_PLACE;
}

/* Of a block, or 0 if it is not plain. A plain type has at most 16, so Tutti takes the block. */
static inline uint64_t plain_bytes(even_blocks b)
{
    if (!is_address(b.start) || (uint64_t)b.count > INT_MAX)
        return 0;
    return (uint64_t)b.count * type_plain_size(b.type);
}

static inline bool are_alike(even_blocks a, even_blocks b)
{
    return is_address(a.start) && a.count == b.count && a.type == b.type;
}

/* Where a rank's own block lies, or NULL if it is not like each of `all`. */
static inline void *own_block(even_blocks own, even_blocks all, uint64_t bytes, int rank)
{
    if (own.start == MPI_IN_PLACE)
        return (char *)all.start + rank * bytes;
    return are_alike(own, all) ? (void *)own.start : NULL;
}

/* Fills in `ranks` lengths and then as many offsets, in bytes. False if it is not plain. */
static inline bool plain_layout(uneven_blocks b, int ranks, uint64_t *room)
{
    const uint64_t size = type_plain_size(b.type);
    uint64_t all_bits = 0;

    if (!size || !is_address(b.start) || !b.counts.at || !b.displacements.at)
        return false;
    for (int i = 0; i < ranks; i++) {
        const uint64_t count = number_at(b.counts, i), place = number_at(b.displacements, i);

        all_bits |= count | place;
        room[i] = count * size;
        room[ranks + i] = place * size;
    }
    return all_bits <= INT_MAX;
}

static inline served_comm *find_with_root(MPI_Comm comm, int root)
{
    served_comm *c = comms_find(comm);

    return c && is_rank(c, root) ? c : NULL;
}

static inline int serve_barrier(MPI_Comm comm)
{
    served_comm *c = comms_find(comm);

    if (!c)
        return call_pass_on();
    call_begin();
    return call_end(c, HcclBarrier(c->tutti, NULL));
}

static inline int serve_bcast(even_blocks data, int root, MPI_Comm comm)
{
    served_comm *c = find_with_root(comm, root);
    if (!c)
        return call_pass_on();

    const uint64_t bytes = plain_bytes(data);
    if (!bytes)
        return move_bcast(EVEN_COPY(data), root, c);
    call_begin();
    return call_end(c, HcclBroadcast((void *)data.start, bytes, BYTE, root, c->tutti, NULL));
}

static inline int serve_gather(even_blocks send, even_blocks receive, int root, MPI_Comm comm)
{
    served_comm *c = find_with_root(comm, root);
    if (!c)
        return call_pass_on();

    const bool is_root = c->rank == root;
    const uint64_t bytes = plain_bytes(is_root ? receive : send);
    void *input = is_root && bytes ? own_block(send, receive, bytes, root) : (void *)send.start;
    if (!bytes || !input)
        return move_gather(EVEN_COPY(send), EVEN_COPY(receive), root, c);
    call_begin();
    return call_end(c, tutti_gather(input, is_root ? (void *)receive.start : NULL, bytes, BYTE,
                                    root, c->tutti, NULL));
}

static inline int serve_scatter(even_blocks send, even_blocks receive, int root, MPI_Comm comm)
{
    served_comm *c = find_with_root(comm, root);
    if (!c)
        return call_pass_on();

    const bool is_root = c->rank == root;
    const uint64_t bytes = plain_bytes(is_root ? send : receive);
    void *output = is_root && bytes ? own_block(receive, send, bytes, root) : (void *)receive.start;
    if (!bytes || !output)
        return move_scatter(EVEN_COPY(send), EVEN_COPY(receive), root, c);
    call_begin();
    return call_end(c, HcclScatter(is_root ? (void *)send.start : NULL, output, bytes, BYTE, root,
                                   c->tutti, NULL));
}

static inline int serve_allgather(even_blocks send, even_blocks receive, MPI_Comm comm)
{
    served_comm *c = comms_find(comm);
    if (!c)
        return call_pass_on();

    const uint64_t bytes = plain_bytes(receive);
    void *input = bytes ? own_block(send, receive, bytes, c->rank) : NULL;
    if (!input)
        return move_allgather(EVEN_COPY(send), EVEN_COPY(receive), c);
    call_begin();
    return call_end(c, HcclAllGather(input, (void *)receive.start, bytes, BYTE, c->tutti, NULL));
}

static inline int serve_allgatherv(even_blocks send, uneven_blocks receive, MPI_Comm comm)
{
    served_comm *c = comms_find(comm);
    if (!c)
        return call_pass_on();

    uint64_t *lengths = c->scratch, *offsets = lengths + c->size;
    const bool in_place = send.start == MPI_IN_PLACE;
    uint64_t bytes = in_place ? 0 : plain_bytes(send);
    char *input = (char *)send.start, *output = (char *)receive.start;
    if ((!in_place && !bytes) || !plain_layout(receive, c->size, lengths))
        return move_allgatherv(EVEN_COPY(send), UNEVEN_COPY(receive), c);
    if (in_place) {
        input = output + offsets[c->rank];
        bytes = lengths[c->rank];
    }
    call_begin();
    return call_end(c,
                    HcclAllGatherV(input, bytes, output, lengths, offsets, BYTE, c->tutti, NULL));
}

static inline int serve_alltoall(even_blocks send, even_blocks receive, MPI_Comm comm)
{
    served_comm *c = comms_find(comm);
    if (!c)
        return call_pass_on();

    const uint64_t bytes = plain_bytes(receive);
    if (!bytes || !are_alike(send, receive) || send.start == receive.start)
        return move_alltoall(EVEN_COPY(send), EVEN_COPY(receive), c);
    call_begin();
    return call_end(
        c, HcclAlltoAll(send.start, bytes, BYTE, receive.start, bytes, BYTE, c->tutti, NULL));
}

static inline int serve_alltoallv(uneven_blocks send, uneven_blocks receive, MPI_Comm comm)
{
    served_comm *c = comms_find(comm);
    if (!c)
        return call_pass_on();

    uint64_t *in = c->scratch, *out = in + 2 * c->size;
    if (send.start == receive.start || !plain_layout(send, c->size, in) ||
        !plain_layout(receive, c->size, out))
        return move_alltoallv(UNEVEN_COPY(send), UNEVEN_COPY(receive), c);
    call_begin();
    return call_end(c, HcclAlltoAllV(send.start, in, in + c->size, BYTE, receive.start, out,
                                     out + c->size, BYTE, c->tutti, NULL));
}

#endif
