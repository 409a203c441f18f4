/* trial.h - one call on one rank: prepare its buffers, issue it, and judge what it wrote. */
#ifndef HARNESS_TRIAL_H
#define HARNESS_TRIAL_H

#include "buffer.h"
#include "layout.h"

typedef struct trial {
    rank *rank;
    call call;
    layout layout;
    arguments arguments;  /* a test may change them before the call is issued */
    buffer input, output; /* `output` is unused unless they lie APART */
    char executor[128];   /* that the call chose */
} trial;

trial trial_prepare(rank *self, call what);
HcclResult trial_issue(trial *t);

/* Each ends the trial. The first is for a call that has run, and returns a digest of what it
 * reduced. The second expects that nothing was written; the third, nothing but the output. */
uint64_t trial_verify(trial *t);
void trial_verify_untouched(trial *t);
void trial_abandon(trial *t);

/* Prepares and issues. */
trial trial_start(rank *self, call what);

/* The two halves of a transfer. They must be given the same seed. */
call send_to(int peer, call what);
call receive_from(int peer, call what);

/* Synchronizes the stream of each, and verifies it. */
void finish_all(trial *trials, size_t count);

/* Starts, synchronizes and verifies. */
uint64_t run(rank *self, call what);

/* Runs a short call of every operator. */
void expect_working(rank *self);

#endif
