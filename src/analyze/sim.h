/* sim.h - predicts a call by running the plans of all its ranks, with clocks in place of data.
 *
 * CPU times are those of effort.h, and links are as the machine's tariffs say. Failures are quiet.
 */
#ifndef TUTTI_ANALYZE_SIM_H
#define TUTTI_ANALYZE_SIM_H

#include "analyze/machine.h"
#include "engine/executor.h"
#include "kernel/kernel.h"

typedef enum tutti_sim_activity {
    TUTTI_SIM_SEND,
    TUTTI_SIM_RECEIVE, /* from one peer or several, with the fold if there is one */
    TUTTI_SIM_COMPUTE,
    TUTTI_SIM_NIC_OUT,
    TUTTI_SIM_NIC_IN
} tutti_sim_activity;

/* A stretch of time for which a rank keeps its CPU, or its host's NIC, busy. */
typedef struct tutti_sim_slice {
    tutti_sim_activity activity;
    int rank;
    int peer, peers; /* the first, and how many */
    int step;        /* this and the pass are those of a CPU alone */
    uint64_t pass, bytes;
    double start, end; /* in seconds */
} tutti_sim_slice;

typedef struct tutti_sim_call {
    const tutti_executor *executor;
    const tutti_type *type;
    uint64_t count; /* elements of a block, at least 1; all blocks of an uneven operator have it */

    /* The rest may be zero. */
    int root;
    bool in_place;
    bool can_lend;       /* peers can read the buffers, as they can those of aclrtMalloc */
    uint64_t tile_bytes; /* in place of the engine's */
    bool runs_every_pass;
    void (*observe)(void *context, const tutti_sim_slice *slice);
    void *context;
} tutti_sim_call;

/* The traffic between ranks whose lowest common layer is this one. */
typedef struct tutti_sim_layer {
    int steps;              /* of a pass, in which some rank sends */
    double messages, bytes; /* of all ranks */
    double rank_bytes;      /* the most that a rank sends, or receives */
    double host_bytes;      /* and the ranks of a host together */
} tutti_sim_layer;

typedef struct tutti_sim_result {
    double seconds; /* from when all ranks start until the last has ended */
    int steps;      /* of a pass */
    uint64_t tile_bytes, passes;
    uint64_t passes_run; /* and observed; the others are taken to go at the pace of these */
    tutti_sim_layer layers[TUTTI_MOST_NET_LAYERS];
} tutti_sim_result;

/* HCCL_E_UNAVAIL if the plans are too large to simulate, HCCL_E_NOT_SUPPORT if the algorithm
 * declines these ranks, and HCCL_E_INTERNAL if it is faulty. */
tutti_status tutti_simulate(const tutti_machine *machine, const tutti_sim_call *call,
                            tutti_sim_result *result);

#endif
