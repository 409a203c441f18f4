/* run.h - the interpreter, which takes one call through its plan, pass by pass.
 *
 * A task works in rounds: it does as many elements as have arrived and as there is room for, so no
 * message has to fit anywhere. One thread at a time uses a run; its memory serves call after call.
 */
#ifndef TUTTI_ENGINE_RUN_H
#define TUTTI_ENGINE_RUN_H

#include "channel/channel.h"
#include "engine/executor.h"
#include "engine/signature.h"
#include "kernel/kernel.h"
#include "plan/plan.h"
#include "stream/stream.h"

/* In elements. */
typedef struct tutti_block {
    uint64_t count, offset;
} tutti_block;

/* All that is known of a call before it starts. */
typedef struct tutti_job {
    const tutti_executor *executor;
    const tutti_plan *plan;
    tutti_signature signature;
    const char *input;
    char *output;
    tutti_block *blocks; /* of an uneven operator, indexed as tutti_task says */
    uint64_t count;      /* of a block; of the longest, if they differ */
    uint64_t tile;       /* elements of each block in one pass */
    bool bypass_cache;   /* the output is too large to stay there */
} tutti_job;

typedef struct tutti_run {
    tutti_channel *channel;
    const tutti_kernels *kernels;

    tutti_job job;
    const tutti_traits *traits;
    tutti_fold_kernel *fold;
    unsigned shifts[2]; /* from elements to bytes: narrow, wide */
    tutti_tag tag;
    size_t connected; /* peers of the plan */
    bool has_lent;

    uint64_t pass_start; /* an element of every block */
    size_t first;        /* the first task that has not ended */
    size_t budget;       /* bytes until others get a turn */
    TUTTI_ARRAY(uint64_t) done; /* elements, for each task */
    char *scratch;
    size_t scratch_bytes, slot_bytes;

    /* The operands of one round. */
    TUTTI_ARRAY(tutti_source) sources;
    TUTTI_ARRAY(tutti_sink) sinks;
    TUTTI_ARRAY(int) senders;
    TUTTI_ARRAY(int) peers;
} tutti_run;

tutti_status tutti_run_start(tutti_run *run, const tutti_job *job);

/* Does a bounded amount of work. A failure shows in the channel, whose flush is the caller's. */
tutti_progress tutti_run_advance(tutti_run *run);

void tutti_run_free(tutti_run *run);

#endif
