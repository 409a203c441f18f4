/* operations.h - the operators: how each is called, and what its buffers hold. */
#ifndef HARNESS_OPERATIONS_H
#define HARNESS_OPERATIONS_H

#include "call.h"
#include "job.h"

/* Where a buffer holds the block of each rank, in elements. All zero if it has just one block. */
typedef struct blocks {
    uint64_t counts[MOST_RANKS], displacements[MOST_RANKS];
} blocks;

typedef struct arguments {
    void *input, *output; /* Broadcast takes the output */
    uint64_t count;       /* in AllGatherV and ReduceScatterV, the rank's own */
    HcclDataType type;
    HcclReduceOp reduction;
    uint32_t root;
    HcclComm comm;
    aclrtStream stream;
    blocks sent, received;
    uint64_t matrix[MOST_RANKS * MOST_RANKS];
} arguments;

typedef struct operation {
    const char *name; /* as in the names of its executors */
    HcclResult (*issue)(const arguments *with);
    bool has_data, reduces;
    bool input_per_rank, output_per_rank; /* the buffer has a block for each rank */
    bool from_root, to_root;              /* only the root has an input, or an output */
    bool uneven;                          /* each block has its own count */
    bool same_everywhere;                 /* all ranks get the same bits */
} operation;

enum {
    ALL_REDUCE,
    ALL_GATHER,
    REDUCE_SCATTER,
    BROADCAST,
    REDUCE,
    SCATTER,
    GATHER,
    ALL_TO_ALL,
    ALL_TO_ALL_V,
    ALL_TO_ALL_VC,
    ALL_GATHER_V,
    REDUCE_SCATTER_V,
    BARRIER,
    OPERATION_COUNT
};
extern const operation operations[OPERATION_COUNT];

/* Not collective: a call's root is its peer, and the two halves must be given one seed. */
extern const operation sending, receiving;

bool accepts(const operation *op, const data_type *type);
bool has_root(const operation *op);

/* Whether `count` is that of one block among many, and not of the whole buffer. */
bool counts_one_block(const operation *op);

/* A call on fp32 whose blocks have at least `block_bytes` each. */
call call_with_blocks(const operation *op, const rank *self, size_t block_bytes);

#endif
