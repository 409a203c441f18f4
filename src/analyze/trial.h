/* trial.h - one call of a collective, as the checker imagines it: the plans of all its ranks. */
#ifndef TUTTI_ANALYZE_TRIAL_H
#define TUTTI_ANALYZE_TRIAL_H

#include "plan/plan.h"

typedef struct tutti_trial {
    const tutti_traits *traits;
    int size, root;
    bool strict;       /* reductions must have the order of strict mode */
    tutti_plan *plans; /* by rank */
    int *aliases;      /* by rank, as for tutti_plan_make */
} tutti_trial;

/* What the checker finds is reported quietly, as a clause that says where and what. */
#define tutti_fault(...) tutti_fail_quietly(HCCL_E_INTERNAL, __VA_ARGS__)

static inline const tutti_task *tutti_trial_task(const tutti_trial *trial, int rank, int task)
{
    return &trial->plans[rank].tasks.at[task];
}

static inline bool tutti_trial_has(const tutti_trial *trial, int rank, tutti_space space)
{
    const tutti_shape shape = {.rank = rank, .size = trial->size, .root = trial->root};
    return tutti_has_buffer(trial->traits, &shape, space);
}

#endif
