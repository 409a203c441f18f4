/* channels.h - what the tests of channels share. Ranks 0 and 1 are each other's peers. */
#ifndef TESTS_HCOMM_CHANNELS_H
#define TESTS_HCOMM_CHANNELS_H

#include "../hccl/harness/job.h"

#include <hccl/hccl.h>
#include <hccl/hccl_res.h>
#include <hcomm/hcomm_primitives_expt.h>
#include <hcomm/hcomm_res.h>

#include <stdlib.h>

enum { NOTIFIES = 4, PATIENCE = 100 /* seconds */ };

typedef enum memory_kind { HCCL_BUFFER, DEVICE_MEMORY, PLAIN_MEMORY } memory_kind;

/* One end of a channel, with as much memory on either side. */
typedef struct end {
    ChannelHandle channel;
    ThreadHandle thread; /* 0 for an immediate channel */
    char *own, *peers;
    size_t bytes;
    memory_kind kind;
} end;

HcclChannelDesc channel_to(int peer);
end open_end(HcclComm comm, int peer, CommEngine engine, memory_kind kind, size_t bytes);
void free_memory_of(const end *e);

/* Waits for what is queued on its thread. */
void settle(const end *e);

/* Bytes that differ from place to place, and from seed to seed. */
void fill(void *data, size_t bytes, unsigned seed);
bool is_filled(const void *data, size_t bytes, unsigned seed);
bool is_zero(const void *data, size_t bytes);

/* Rank 1 stops, and rank 0 returns once it has. `thaw` is for rank 0, with what this gave. */
int freeze_rank_1(const rank *self);
void thaw(int process);

/* Runs the job on shm and on tcp, or else on TUTTI_TEST_CLUSTER. */
void test_on_transports(job spec, const char *promise);

/* The same, for a job whose ranks cannot be threads. */
void test_on_processes(job spec, const char *promise);

void test_moves(void);
void test_setup(void);
void test_faults(void);
void test_endpoints(void);

#endif
