/* job.h - runs a function on several ranks, as one TAP test.
 *
 * Every job gets fresh processes, so the test program itself must not call the library. The first
 * expectation that fails ends the whole job; so do a crash, the watchdog, and output on stdout.
 *
 *   TUTTI_TEST_SEED=N      draws other random numbers
 *   TUTTI_TEST_ONLY=TEXT   skips the jobs whose promise lacks TEXT; the rest draw the same numbers
 *   TUTTI_TEST_CLUSTER="TRANSPORTS [HOSTS [PODS]]"
 *                          spreads ranks that are processes: "shm,tcp aab" has rank 2 on host b.
 *                          Jobs that would stay on one of the HOSTS are left out
 *   TUTTI_TEST_MODE=MODE   is HCCL_OP_EXPANSION_MODE for the ranks, and for the list of executors
 *   TUTTI_TEST_RANKS=N     leaves out the jobs of more ranks
 *   TUTTI_TEST_SHRINK=N    for slow machines: long calls are N times shorter, and only one executor
 *                          in N is tried
 *   TUTTI_TEST_SHARE=K     which one in N: the shares 0 to N-1 try them all between them
 *   TUTTI_TEST_NETWORKS=DIR
 *                          host b is then the network namespace DIR/b, with an interface "wire"
 */
#ifndef HARNESS_JOB_H
#define HARNESS_JOB_H

#include "../../tap.h"

#include <tutti/tutti.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

enum { EXPECTED_EXIT = 42 };
enum { MOST_RANKS = 16, KIB = 1024, MIB = 1024 * KIB };

typedef struct rank {
    int id, size;
    HcclComm comm;
    aclrtStream stream;
    const void *subject;  /* the job's */
    uint64_t common_dice; /* a generator that starts alike on all ranks */
    uint64_t own_dice;    /* and one that does not */
    uint64_t digest;      /* of the results so far that all ranks must have bit for bit */
} rank;

typedef struct job {
    void (*body)(rank *self);
    int size;
    bool threads;    /* ranks are threads of one process */
    bool bare;       /* the body gets no communicator, and ranks do not meet after it */
    bool has_deaths; /* a rank may end by SIGKILL, or with EXPECTED_EXIT */
    const void *subject;
    struct {
        const char *name, *value;
    } setting;          /* an environment variable; no others of the library's are inherited */
    const char *logged; /* text that must appear on stderr */
} job;

void test_job(job spec, const char *promise, ...) TAP_PRINTF(2);

/* TUTTI_TEST_SHRINK, or 1. */
int shrinkage(void);

/* "processes" or "threads", for promises. */
const char *kind_of_ranks(bool threads);

/* ---- For bodies ---- */

/* Says what this rank is about to do, for the report if it fails or hangs. */
void doing(const char *format, ...) TAP_PRINTF(1);

_Noreturn void fail(const char *format, ...) TAP_PRINTF(1);

#define expect(condition) ((condition) ? (void)0 : fail("%s:%d: not true: %s", HERE, #condition))

/* For an HcclResult or an aclError. A failure's message must mention `word`, in any case. */
#define expect_success(call) expect_result(call, 0, "", HERE, #call)
#define expect_failure(call, code, word) expect_result(call, code, word, HERE, #call)

#define HERE __FILE__, __LINE__
void expect_result(int got, int wanted, const char *word, const char *file, int line,
                   const char *call);

/* The last line with `text` that any rank has put on stderr, or NULL. It lasts until the next. */
const char *find_logged(const char *text);

/* Every rank calls the following together. The first three do not use the library. */
void meet(void);
void exchange(const rank *self, uint64_t mine, uint64_t all[MOST_RANKS]);
void expect_same_digest(const rank *self);
HcclRootInfo share_root_info(const rank *self);
HcclComm join(const rank *self, const HcclCommConfig *config); /* `config` may be NULL */

#endif
