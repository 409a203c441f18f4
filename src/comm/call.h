/* call.h - from a collective call with sound arguments to a task: selection, plan and signature. */
#ifndef TUTTI_COMM_CALL_H
#define TUTTI_COMM_CALL_H

#include "comm/comm.h"
#include "engine/collective.h"

typedef struct tutti_call {
    tutti_operator op;
    HcclDataType type;
    HcclReduceOp reduction; /* 0 if there is none */
    uint32_t root;          /* likewise */
    const void *input;
    void *output;
    uint64_t count;      /* of a block; of the longest, if they differ */
    tutti_block *blocks; /* from malloc, for an uneven operator; in bytes if that is pairwise */
    size_t input_bytes, output_bytes; /* up to the end of the last block; 0 if there is none */
} tutti_call;

/* The caller has locked the communicator. On success the task owns the blocks, and must go to a
 * stream. A failure leaves the communicator as it was. */
tutti_status tutti_call_issue(tutti_comm *comm, const tutti_call *call, tutti_collective *task);

#endif
