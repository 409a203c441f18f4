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

/* The width of an element: that of its type, or of a partial result. A flag `wide` is one too. */
enum { TUTTI_NARROW, TUTTI_WIDE };

/* In elements. */
typedef struct tutti_block {
    uint64_t count, offset;
} tutti_block;

/* What takes a call through its plan in the interpreter's stead: a compiled program. It starts once
 * the run's links are connected, and advances as tutti_run_advance does. */
struct tutti_run;
typedef struct tutti_driver {
    void (*start)(struct tutti_driver *driver, const struct tutti_run *run);
    tutti_progress (*advance)(struct tutti_driver *driver, const struct tutti_run *run);
} tutti_driver;

/* All that is known of a call before it starts. */
typedef struct tutti_job {
    const tutti_executor *executor;
    const tutti_plan *plan;
    tutti_driver *driver; /* NULL for the interpreter */
    const tutti_type *type;
    tutti_signature signature;
    const char *input;
    char *output;
    tutti_block *blocks;  /* of an uneven operator, indexed as tutti_task says */
    uint64_t count;       /* of a block; of the longest, if they differ */
    uint64_t tile;        /* elements of each block in one pass */
    bool bypass_cache;    /* the output is too large to stay there */
    size_t bytes_to_copy; /* of an input that overlaps the output in a way that no plan covers */
} tutti_job;

typedef struct tutti_run {
    tutti_channel *channel;
    const tutti_kernels *kernels;

    tutti_job *job; /* the caller sets it before each call below, as its task may have moved */

    /* These follow from the plan, and stay while calls use the same. */
    const tutti_plan *plan;
    const tutti_task *tasks;
    const tutti_operand *operands;
    size_t task_count;
    size_t connected; /* of its peers */

    /* These follow from the job. */
    bool is_fused, is_direct;
    const tutti_traits *traits;
    tutti_fold_kernel *fold;
    unsigned shifts[2]; /* from elements to bytes, by width */
    tutti_tag tag;
    bool has_set_out; /* its links are connected, and its first pass has begun */

    uint64_t pass_start;        /* an element of every block */
    size_t first;               /* the first task that has not ended */
    int held_rider;             /* in this sweep, the next of a chain that awaits common room */
    uint64_t round_bytes;       /* the most that a task does at a time */
    size_t budget;              /* bytes until others get a turn */
    TUTTI_ARRAY(uint64_t) done; /* elements, for each task */
    char *scratch;
    size_t scratch_bytes, slot_bytes;

    uint64_t lingers_in_vain, lingers_to_skip;
    bool yields; /* while it lingers, instead of spinning */

    /* The operands of one round. */
    TUTTI_ARRAY(tutti_source) sources;
    TUTTI_ARRAY(tutti_sink) sinks;
    TUTTI_ARRAY(int) senders;
    TUTTI_ARRAY(int) peers;
} tutti_run;

static inline char *tutti_scratch_at(const tutti_run *run, const tutti_operand *operand,
                                     uint64_t element)
{
    return run->scratch + (size_t)operand->index * run->slot_bytes +
           (element << run->shifts[operand->wide]);
}

/* Data of two widths cannot share a packet, so only what really is wider is marked. */
static inline tutti_view tutti_view_for(const tutti_run *run, const tutti_task *send)
{
    return (tutti_view){.wide = send->sink.wide &&
                                run->shifts[TUTTI_WIDE] != run->shifts[TUTTI_NARROW]};
}

tutti_status tutti_run_start(tutti_run *run);

/* Does a bounded amount of work. A failure shows in the channel, whose flush is the caller's. */
tutti_progress tutti_run_advance(tutti_run *run);

void tutti_run_free(tutti_run *run);

#endif
