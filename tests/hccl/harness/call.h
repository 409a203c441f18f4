/* call.h - the description of one call. A zeroed field is the plainest choice. */
#ifndef HARNESS_CALL_H
#define HARNESS_CALL_H

#include "numbers.h"

/* What floats are reduced. Integers, and whatever only moves, are always random bits. */
typedef enum values {
    WHOLE,     /* so that every order of folding gives the same result */
    FRACTIONS, /* with all bits in use */
    EXTREMES,  /* fractions, with infinities and NaNs among them */
    VALUES_COUNT
} values;

typedef enum placement {
    APART,
    IN_PLACE,    /* the smaller buffer is this rank's block of the larger */
    OTHER_BLOCK, /* it is the next rank's block */
    SHIFTED,     /* as IN_PLACE, with the output one element further on */
    PLACEMENT_COUNT
} placement;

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
    uint64_t seed; /* of the inputs; 0 draws a new one */

    /* Each rank's own choice. Buffers that overlap lie in the input's memory. */
    placement placement;
    memory input, output;
} call;

#endif
