/* gate.h - a task that holds its stream until the test lets it go, so that no test needs timing. */
#ifndef TESTS_ACL_GATE_H
#define TESTS_ACL_GATE_H

#include "base/error.h"
#include "support.h"

#include <stdatomic.h>

#define GATE_MESSAGE "the gate failed on purpose"

/* A zeroed gate is shut. It must outlast its task. */
typedef struct gate {
    tutti_status status; /* with which the task ends */
    atomic_bool open, passed, cancelled;
    atomic_bool watched; /* a thread has come to wait at it: see gate_watch */
} gate;

void gate_queue(gate *shut, aclrtStream stream);
void gate_open(gate *shut);

/* Queues a task that fails with `status` and GATE_MESSAGE as soon as its turn comes. */
void queue_failure(aclrtStream stream, tutti_status status);

/* From now on, a gate that this thread runs becomes `watched`. */
void gate_watch(void);

/* Sleeps until the flag is set, and runs no stream meanwhile. */
void await(const atomic_bool *flag);

#endif
