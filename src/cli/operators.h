/* operators.h - what a benchmark must know of each operator. */
#ifndef TUTTI_CLI_OPERATORS_H
#define TUTTI_CLI_OPERATORS_H

#include "cli/member.h"

/* A rank's input or output: blocks that lie side by side. Counts and offsets are in elements. */
typedef struct cli_buffer {
    char *data; /* NULL if the rank has no such buffer */
    size_t bytes;
    int blocks;
    uint64_t *counts, *offsets;
} cli_buffer;

/* The arguments of one call. */
typedef struct cli_call {
    const cli_member *member;
    cli_buffer input, output;
    size_t count;     /* of a block; the mean if they differ */
    uint64_t *matrix; /* with CLI_BY_PAIR, the count from each rank to each */
    HcclDataType type;
    HcclReduceOp reduction;
    int root;
} cli_call;

typedef struct cli_side {
    enum { CLI_NO_BLOCK, CLI_ONE_BLOCK, CLI_BLOCK_PER_RANK } blocks;
    bool only_on_root;
} cli_side;

typedef struct cli_operator {
    const char *name;
    HcclResult (*start)(const cli_call *call);
    cli_side input, output;
    double (*bus_factor)(int ranks); /* bus bandwidth over algorithm bandwidth, as in nccl-tests */
    enum { CLI_EQUAL, CLI_BY_RANK, CLI_BY_PAIR } counts; /* what a block's count depends on */
    enum { CLI_EITHER, CLI_ONLY_APART, CLI_ONLY_IN_PLACE } placement;
    bool reduces;
} cli_operator;

/* Ended by an entry with no name. The first few are those that bench/ measures by default. */
extern const cli_operator cli_operators[];
enum { CLI_MAIN_OPERATORS = 3 };

static inline bool cli_is_rooted(const cli_operator *op)
{
    return op->input.only_on_root || op->output.only_on_root;
}

static inline bool cli_is_barrier(const cli_operator *op)
{
    return op->input.blocks == CLI_NO_BLOCK;
}

#endif
