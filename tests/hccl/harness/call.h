/* call.h - the description of one call. A zeroed field is the plainest choice. */
#ifndef HARNESS_CALL_H
#define HARNESS_CALL_H

#include "numbers.h"

/* What floats are reduced. Integers, and whatever only moves, are always random bits. */
typedef enum values {
    WHOLE,      /* so that every order of folding gives the same result */
    FRACTIONS,  /* with all bits in use */
    EXTREMES,   /* fractions, with infinities and NaNs among them */
    CANCELLING, /* terms so unequal that the order of a sum shows, even in a narrow type */
    VALUES_COUNT
} values;

typedef enum placement {
    APART,
    IN_PLACE,    /* the smaller buffer is this rank's block of the larger */
    OTHER_BLOCK, /* it is the next rank's block */
    SHIFTED,     /* as IN_PLACE, with the output one element further on */
    PLACEMENT_COUNT
} placement;

/* The blocks of an operator that takes a count for each. */
typedef enum spread {
    EVEN,   /* `count` each, side by side */
    RAGGED, /* from 0 to `count`; with gaps and in any order, where there are displacements */
    SPARSE, /* the same, with most of them empty */
    SPREAD_COUNT
} spread;

typedef struct memory {
    bool device;   /* from aclrtMalloc */
    unsigned skew; /* bytes past an aligned address */
} memory;

enum { REDUCTION_COUNT = HCCL_REDUCE_MIN + 1 };

typedef struct call {
    /* The same on all ranks. */
    const struct operation *operation;
    uint64_t count;
    const data_type *type;
    HcclReduceOp reduction;
    values values;
    int root;
    spread spread;
    uint64_t seed;    /* of the inputs and the blocks; 0 draws a new one */
    bool keeps_count; /* whatever TUTTI_TEST_SHRINK says */

    /* Each rank's own choice. Buffers that overlap lie in the input's memory. */
    placement placement; /* ignored where the operator leaves no choice */
    memory input, output;
    bool omits_unused; /* passes NULL for a buffer that the call does not need */
} call;

#endif
