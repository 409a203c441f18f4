/* call.h - from a collective call with sound arguments to a job: selection, plan and signature.
 *
 * The caller has locked the communicator, and a failure leaves that as it was.
 */
#ifndef TUTTI_COMM_CALL_H
#define TUTTI_COMM_CALL_H

#include "engine/run.h"
#include "select/contest.h"

typedef struct tutti_call {
    tutti_operator op;
    HcclDataType type;
    HcclReduceOp reduction; /* 0 if there is none */
    uint32_t root;          /* likewise */
    const void *input;
    void *output;
    uint64_t count; /* of a block; of the longest, if they differ */
    /* From malloc, for an uneven operator, and in bytes if that is pairwise. Any other has them if
     * its blocks lie apart; its two buffers must then not overlap if both have one for each rank.
     */
    tutti_block *blocks;
    size_t input_bytes, output_bytes; /* up to the end of the last block; 0 if there is none */
} tutti_call;

/* An operator's latest call. Programs loop, so the next one is likely to be the same. */
typedef struct tutti_memo {
    tutti_call call; /* its count is 0 if there is none */
    bool is_strict;
    tutti_job job;
    const char *fallback; /* why the job is not as the settings ask, or "" */
} tutti_memo;

/* Whether the memo's job serves a call with equal blocks, whose sizes need not be known yet. */
static inline bool tutti_memo_fits(const tutti_memo *memo, const tutti_call *call, bool is_strict)
{
    const tutti_call *last = &memo->call;

    return last->count == call->count && last->input == call->input &&
           last->output == call->output && last->type == call->type &&
           last->reduction == call->reduction && last->root == call->root &&
           memo->is_strict == is_strict;
}

/* Leaves the job in the memo of the call's operator. */
struct tutti_comm;
tutti_status tutti_call_prepare(struct tutti_comm *comm, const tutti_call *call);

/* All the bids for the operator's latest call, as tutti_selector_rank gives them. */
tutti_status tutti_call_rank(struct tutti_comm *comm, tutti_operator op, tutti_bids *ranking);

#endif
