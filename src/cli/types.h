/* types.h - the data types and reductions that benchmarks use, under nccl-tests' names. */
#ifndef TUTTI_CLI_TYPES_H
#define TUTTI_CLI_TYPES_H

#include <hccl/hccl_types.h>

typedef struct cli_type {
    const char *name;
    HcclDataType code;
    size_t bytes;
    int exact_bits; /* every whole number of this many bits is held exactly */
    int sum_bits;   /* and a sum of this many bits is rounded at most once, and stays finite */
    void (*store)(void *elements, const int32_t *numbers, size_t count); /* numbers are >= 0 */
} cli_type;

/* Ended by an entry with no name. The first is float. */
extern const cli_type cli_types[];

/* In the order of HcclReduceOp, ended by NULL. */
extern const char *const cli_reduction_names[];

#endif
