/* stall.h - why ranks that have not finished cannot go on. */
#ifndef TUTTI_ANALYZE_STALL_H
#define TUTTI_ANALYZE_STALL_H

#include "analyze/trial.h"

/* The first task that a rank has not ended, and the peer that holds it up. */
typedef struct tutti_stall {
    int task;        /* TUTTI_NO_TASK if the rank has finished */
    tutti_span rest; /* what the task has yet to move */
    int peer;
    bool is_unmatched; /* the peer has no task left that would answer */
} tutti_stall;

/* Reports the fault, from the stall of each rank. At least one has not finished. */
tutti_status tutti_stall_report(const tutti_trial *trial, const tutti_stall *stalls);

#endif
