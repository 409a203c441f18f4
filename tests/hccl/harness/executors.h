/* executors.h - the executors that `tutti info` lists, so that a new one is tested unasked. */
#ifndef HARNESS_EXECUTORS_H
#define HARNESS_EXECUTORS_H

#include "operations.h"

typedef struct executor {
    char name[128];
    const operation *operation;
    bool mem2mem;
} executor;

/* Call this in main. It bails out if an operator has no executor, or an executor no operator. */
void load_executors(void);

/* Walks those of one operator, or with a NULL `op` all. *current starts as NULL. */
bool next_executor(const operation *op, const executor **current);

/* The same, but it stops at just one executor of each algorithm, which it draws. */
bool next_algorithm(uint64_t *dice, const operation *op, const executor **current);

const executor *draw_executor(uint64_t *dice, const operation *op);

void force(const rank *self, const char *names);
void expect_executor(const rank *self, const char *name); /* that the latest call chose */

/* Also accepts another, after a warning that this one does not serve so many ranks. */
void expect_executor_unless_declined(const rank *self, const char *name);

#endif
