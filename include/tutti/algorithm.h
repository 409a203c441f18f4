/* algorithm.h - all that it takes to add a collective algorithm to Tutti.
 *
 * A plugin is one family of algorithms. Each is a function that writes down what one rank sends,
 * receives and reduces. It moves no data, and sees no count, type or address: Tutti runs the
 * schedule on every engine and data path, and cuts large messages into passes.
 *
 *     #include <tutti/algorithm.h>
 *
 *     static void all_gather(tutti_schedule *s, const tutti_shape *shape)
 *     {
 *         const int r = shape->rank;
 *
 *         tutti_copy(s, tutti_output(r), tutti_input(r));
 *         for (int k = 0; k < shape->size - 1; k++) {
 *             tutti_send(s, r + 1, tutti_output(r - k));
 *             tutti_recv(s, r - 1, tutti_output(r - k - 1));
 *             tutti_step(s);
 *         }
 *     }
 *
 *     TUTTI_FAMILY("Loop", {.op = TUTTI_ALL_GATHER, .expand = all_gather});
 *
 *     cc -shared -fPIC $(pkg-config --cflags tutti) loop.c -o loop.so
 *     tutti check ./loop.so
 *     TUTTI_PLUGIN_PATH=. tutti bench allgather -n 4 --alg loop
 *
 * The rules, which `tutti check` verifies:
 *
 *  1. A schedule depends on its shape alone. Its function may be called for any rank, at any time,
 *     from any thread.
 *  2. Verbs take effect in the order written. The n-th block that a rank sends to a peer is the
 *     n-th that the peer receives from it.
 *  3. The sends and receives of one step advance together, and the step ends when all have. A send
 *     may not end before it is received, so put the two halves of an exchange in one step.
 *  4. The input is never written, and nothing is read before it is written. Input and output may be
 *     the same memory: Tutti takes care of that.
 *  5. Blocks, and parts of a block, may differ in size. So data keeps its place: what belongs to
 *     block j is only ever held in block j of a buffer, and in the same part of it. In AlltoAll
 *     alone, all blocks are equal and data may move from one to another.
 *  6. In AllReduce all ranks get the same bits, so whoever computes a result does it in the same
 *     order. (a op b) and (b op a) are the same.
 */
#ifndef TUTTI_ALGORITHM_H
#define TUTTI_ALGORITHM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Later versions only append to what is here, so a built plugin keeps working. */
#define TUTTI_ALGORITHM_ABI 2

/* With p ranks, the buffers of rank r have these blocks. Scratch has as many as the larger one.
 *
 *                        input             output
 *     AllReduce          1                 1: the reduction of all inputs
 *     Reduce             1                 the same, on the root
 *     Broadcast          1, on the root    1: the root's input
 *     AllGather          1, as block r     p: block j is the input of rank j
 *     Gather             1, as block r     the same, on the root
 *     ReduceScatter      p                 1, as block r: the reduction of every block r
 *     Scatter            p, on the root    1, as block r: the root's block r
 *     AlltoAll           p                 p: block j is block r of rank j
 *
 * The V forms have the buffers of their plain forms. A Barrier is an AllReduce of one element, so
 * it too must count each rank once. Where the output counts only on the root, other ranks may use
 * theirs as scratch.
 *
 * A family that does not list one of the following gets it from those that it does list:
 * AllReduce from ReduceScatter and AllGather; Broadcast from Scatter and AllGather; Reduce from
 * ReduceScatter and Gather; AllGatherV and ReduceScatterV from their plain forms; Barrier from
 * AllReduce; AlltoAll and AlltoAllVC from AlltoAllV. */
typedef enum tutti_operator {
    TUTTI_ALL_REDUCE,
    TUTTI_ALL_GATHER,
    TUTTI_REDUCE_SCATTER,
    TUTTI_BROADCAST,
    TUTTI_REDUCE,
    TUTTI_SCATTER,
    TUTTI_GATHER,
    TUTTI_ALL_TO_ALL,
    TUTTI_ALL_TO_ALL_V, /* only its two ends know a block's size: send it whole and straight */
    TUTTI_ALL_TO_ALL_VC,
    TUTTI_ALL_GATHER_V,
    TUTTI_REDUCE_SCATTER_V,
    TUTTI_BARRIER
} tutti_operator;

typedef struct tutti_shape {
    int rank; /* whose schedule this is */
    int size; /* the number of ranks, from 1 */
    int root; /* 0 if the operator has none */

    /* Where the ranks are. Hosts, and the pods that they make up, are numbered in the order of
     * their lowest ranks. They may differ in size, and their ranks may come in any order. */
    int hosts, pods;
    const int *host_of, *pod_of;         /* by rank */
    const int *place_of;                 /* by rank: its number among the ranks of its host */
    const int *host_starts, *host_ranks; /* for the two functions below */
} tutti_shape;

/* The number of ranks on a host. Numbers of hosts wrap, so -1 is the last. */
static inline int tutti_host_size(const tutti_shape *shape, int host)
{
    const int *start = &shape->host_starts[(host % shape->hosts + shape->hosts) % shape->hosts];
    return start[1] - start[0];
}

/* The rank in a place of a host. Places wrap too. */
static inline int tutti_host_rank(const tutti_shape *shape, int host, int place)
{
    const int start = shape->host_starts[(host % shape->hosts + shape->hosts) % shape->hosts];
    const int size = tutti_host_size(shape, host);
    return shape->host_ranks[start + (place % size + size) % size];
}

/* ---- Operands ----
 *
 * Make them with the functions below. Numbers of ranks and of blocks wrap, so -1 is the last. In a
 * buffer of one block, every number means that block. */

typedef enum tutti_space { TUTTI_INPUT, TUTTI_OUTPUT, TUTTI_SCRATCH, TUTTI_PEER } tutti_space;

typedef struct tutti_data {
    tutti_space space;
    int layer;
    int first, count;        /* blocks; for TUTTI_PEER, `first` is the rank */
    int64_t from, to, whole; /* of each block, the share from from/whole to to/whole */
} tutti_data;

static inline tutti_data tutti_block_of(tutti_space space, int block)
{
    const tutti_data data = {space, 0, block, 1, 0, 1, 1};
    return data;
}

static inline tutti_data tutti_input(int block)
{
    return tutti_block_of(TUTTI_INPUT, block);
}

static inline tutti_data tutti_output(int block)
{
    return tutti_block_of(TUTTI_OUTPUT, block);
}

/* Scratch costs memory only while it holds something that is still needed. */
static inline tutti_data tutti_scratch(int block)
{
    return tutti_block_of(TUTTI_SCRATCH, block);
}

/* One of several scratch buffers, numbered from 0. tutti_scratch is the first. */
static inline tutti_data tutti_scratch_in(int layer, int block)
{
    tutti_data data = tutti_scratch(block);
    data.layer = layer;
    return data;
}

/* As a source: the next data to arrive from that rank, as much as the destination takes. */
static inline tutti_data tutti_from(int peer)
{
    return tutti_block_of(TUTTI_PEER, peer);
}

/* `count` blocks, starting with this one and wrapping. A verb on no blocks does nothing. */
static inline tutti_data tutti_blocks(tutti_data first, int count)
{
    first.count = count;
    return first;
}

/* Cuts each block, or each part, into `parts`, and takes those from `begin` up to, but without,
 * `end`. Nothing can be cut finer than 2^31 parts. */
static inline tutti_data tutti_parts(tutti_data data, int begin, int end, int parts)
{
    const int64_t length = data.to - data.from;

    if (begin < 0 || begin > end || end > parts || data.whole * parts > INT64_C(1) << 31)
        begin = end = parts = 0; /* the verb that gets this reports it */
    data.to = data.from * parts + length * end;
    data.from = data.from * parts + length * begin;
    data.whole *= parts;
    return data;
}

/* Part `index` of `parts`. The index wraps. */
static inline tutti_data tutti_part(tutti_data data, int index, int parts)
{
    const int wrapped = parts > 0 ? (index % parts + parts) % parts : 0;
    return tutti_parts(data, wrapped, wrapped + 1, parts);
}

/* ---- Verbs ----
 *
 * None returns an error: a wrong one spoils the schedule, and Tutti says which and why. A copy
 * costs nothing unless it makes the final content of the output. */

typedef struct tutti_schedule tutti_schedule;

struct tutti_schedule { /* Tutti's side of the verbs */
    void (*assign)(tutti_schedule *s, const tutti_data *sink, const tutti_data *sources, int count);
    void (*step)(tutti_schedule *s);
    void (*decline)(tutti_schedule *s, const char *reason);
};

/* to = (sources[0] op sources[1]) op sources[2] ... Each source is local, or tutti_from() a
 * different peer. Partial results of floats narrower than 32 bits stay in fp32. */
static inline void tutti_fold(tutti_schedule *s, tutti_data to, const tutti_data *sources,
                              int count)
{
    s->assign(s, &to, sources, count);
}

/* to = left op right */
static inline void tutti_reduce(tutti_schedule *s, tutti_data to, tutti_data left, tutti_data right)
{
    const tutti_data sources[] = {left, right};
    tutti_fold(s, to, sources, 2);
}

static inline void tutti_copy(tutti_schedule *s, tutti_data to, tutti_data from)
{
    tutti_fold(s, to, &from, 1);
}

static inline void tutti_send(tutti_schedule *s, int peer, tutti_data data)
{
    tutti_copy(s, tutti_block_of(TUTTI_PEER, peer), data);
}

static inline void tutti_recv(tutti_schedule *s, int peer, tutti_data to)
{
    tutti_copy(s, to, tutti_from(peer));
}

/* Ends a step. A rank with nothing to do in a step still ends it: the number of steps is how the
 * algorithm's latency is estimated. */
static inline void tutti_step(tutti_schedule *s)
{
    s->step(s);
}

/* Says, on every rank and for every root, that the algorithm does not serve these ranks.
 * The reason completes "it ...", as in "needs a power of two". */
static inline void tutti_decline(tutti_schedule *s, const char *reason)
{
    s->decline(s, reason);
}

/* ---- The family ---- */

typedef void tutti_expand(tutti_schedule *s, const tutti_shape *shape);

typedef struct tutti_entry { /* NOLINT(*.Padding): the order is the ABI, which only grows */
    tutti_operator op;

    /* Promises the fold order of strict mode, which then may choose this algorithm. While m > 1
     * values are left, starting with the ranks' own, and M is the largest power of two below m:
     * x[i - M] = x[i - M] op x[i] for M <= i < m, and m = M. */
    bool strict;

    tutti_expand *expand;

    /* Optional, to build AllReduce, Broadcast or Reduce from two halves. The vector is then cut
     * into p blocks; `expand` is a ReduceScatter or Scatter, and this an AllGather or Gather. */
    tutti_expand *then;

    /* Tells apart a family's algorithms for one operator, as in "OneShot". One may have none. */
    const char *variant;

    /* Made for several hosts: on one it runs only when it is forced. */
    bool hierarchical;
} tutti_entry;

typedef struct tutti_family {
    uint32_t abi, entry_bytes;
    const char *name;
    const tutti_entry *entries;
    size_t entry_count;
} tutti_family;

/* Use this once, with the family's name and its entries. Names and variants are made of up to 24
 * letters, digits and underscores; users may type them in any case. */
#define TUTTI_FAMILY(name, ...)                                                                    \
    static const tutti_entry tutti_entries[] = {__VA_ARGS__};                                      \
    const tutti_family tutti_algorithm_family = {TUTTI_ALGORITHM_ABI, sizeof(tutti_entry), (name), \
                                                 tutti_entries,                                    \
                                                 sizeof tutti_entries / sizeof(tutti_entry)}

extern __attribute__((visibility("default"))) const tutti_family tutti_algorithm_family;

#ifdef __cplusplus
}
#endif

#endif
