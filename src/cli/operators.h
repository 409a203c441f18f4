/* operators.h - what a benchmark must know of each operator. */
#ifndef TUTTI_CLI_OPERATORS_H
#define TUTTI_CLI_OPERATORS_H

#include "cli/member.h"

/* The arguments of one call. A buffer holds one block of `count` elements, or one for each rank. */
typedef struct cli_call {
    const cli_member *member;
    void *input, *output;
    size_t count;
    HcclDataType type;
    HcclReduceOp reduction;
} cli_call;

/* An output block is the reduction of one input block over a range of ranks. */
typedef struct cli_origin {
    int first_rank, ranks, block;
} cli_origin;

typedef struct cli_operator {
    const char *name;
    bool reduces;
    bool input_has_all_blocks, output_has_all_blocks;
    int bus_trips; /* bus bandwidth is algorithm bandwidth times this, times (n - 1) / n */
    HcclResult (*start)(const cli_call *call);
    cli_origin (*origin)(const cli_member *member, int output_block);
} cli_operator;

/* Ended by an entry with no name. */
extern const cli_operator cli_operators[];

#endif
