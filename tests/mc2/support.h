/* support.h - what the tests of MC2 share: tilings, and collectives with their expected results. */
#ifndef MC2_SUPPORT_H
#define MC2_SUPPORT_H

#include <tutti/mc2.h>

#include "../hccl/harness/operations.h"

typedef struct tiling {
    tutti_mc2_tiling head;
    tutti_mc2_tiling_entry entries[4];
} tiling;

/* It has one entry, for int32. */
tiling tiling_for(int engine, HcclCMDType command, const char *config);
void add_entry(tiling *t, HcclCMDType command, const char *config);

void *context_of(const rank *self, tiling t);
void *context_for(const rank *self, int engine, HcclCMDType command);

/* A collective on int32, which sums. */
typedef struct series {
    HcclCMDType command;
    uint32_t count; /* in an AlltoAllV, the largest */
    uint32_t turns;
    uint32_t gap;  /* between the tensors of two ranks; each rank's own choice */
    bool in_place; /* an AllReduce, AllGather or ReduceScatter */

    /* These follow. */
    const rank *self;
    uint64_t seed, stride, sent_length, received_length;
    blocks sent, received; /* in the first turn */
    uint32_t *input, *output, *memory;
} series;

/* All ranks open it together. Its buffers hold a filler, until a turn's input is made. */
series open_series(rank *self, series s);
tutti_mc2_handle prepare(void *context, const series *s);
void make_input(const series *s, uint32_t turn);
void expect_output(const series *s, uint32_t turn);

/* Expects that nothing but the output of its turns has been written. */
void close_series(series *s);
void abandon_series(series *s);

/* Opens it, commits each turn as its input is made, finalizes, and judges the output. */
void run_series(rank *self, void *context, series s);

const char *name_of_engine(int engine);
bool starts_with(const char *text, const char *start);

/* For a call of the client. */
#define expect_refusal(call, word) expect_failure(call, -1, word)

void test_contexts(void);
void test_turns(void);
void test_faults(void);

#endif
