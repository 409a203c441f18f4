/* operations.h - the operators: how each is called, and where its output comes from. */
#ifndef HARNESS_OPERATIONS_H
#define HARNESS_OPERATIONS_H

#include "call.h"
#include "job.h"

enum { REDUCED = -1 };

/* `count` elements of the output at `target` come from the input at `source`. */
typedef struct span {
    int from; /* a rank, or REDUCED over all */
    uint64_t source, target, count;
} span;

/* One rank's buffers, in elements. What no span covers must not be written. */
typedef struct layout {
    uint64_t input_count, output_count;
    int span_count;
    span spans[MOST_RANKS];
} layout;

typedef struct arguments {
    void *input, *output;
    uint64_t count;
    HcclDataType type;
    HcclReduceOp reduction;
    HcclComm comm;
    aclrtStream stream;
} arguments;

typedef struct operation {
    const char *name; /* as in the names of its executors */
    HcclResult (*issue)(const arguments *with);
    layout (*lay_out)(const call *what, const rank *self);
    bool has_data, reduces;
    bool same_everywhere; /* all ranks get the same bits */
    bool splits_count;    /* `count` covers the blocks of all ranks, not one block */
} operation;

enum { ALL_REDUCE, ALL_GATHER, REDUCE_SCATTER, BARRIER, OPERATION_COUNT };
extern const operation operations[OPERATION_COUNT];

bool accepts(const operation *op, const data_type *type);

/* A call on fp32 whose blocks have at least `block_bytes` each. */
call call_with_blocks(const operation *op, const rank *self, size_t block_bytes);

#endif
