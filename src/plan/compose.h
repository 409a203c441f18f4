/* compose.h - schedules that are made of other algorithms' schedules. */
#ifndef TUTTI_PLAN_COMPOSE_H
#define TUTTI_PLAN_COMPOSE_H

#include "plan/hierarchy.h"

typedef enum tutti_manner {
    TUTTI_SEQUENCE,   /* hosts, then pods if there are three levels, then all; and back */
    TUTTI_PARALLEL,   /* a Sequence of two, while some of the data takes them in the other order */
    TUTTI_CONCURRENT, /* two algorithms over all ranks, each on half of the data */
    TUTTI_PIPELINED   /* a Sequence on each half, the second a stage behind the first */
} tutti_manner;

enum { TUTTI_MANNERS = TUTTI_PIPELINED + 1 };

/* What one family contributes. Those that the composition does not need are NULL. */
typedef struct tutti_level {
    const tutti_algorithm *divide; /* a ReduceScatter or Scatter, on the way out */
    const tutti_algorithm *whole;  /* the operator itself, at the last level */
    const tutti_algorithm *gather; /* an AllGather or Gather, on the way back */
} tutti_level;

typedef struct tutti_composition {
    tutti_manner manner;
    int level_count;
    tutti_level levels[TUTTI_MOST_LEVELS]; /* the innermost first */
    bool starts_late; /* a Sequence that first idles for as long as its first stage takes */
} tutti_composition;

/* What a stage of a Sequence has found out. */
typedef struct tutti_stage_notes {
    int steps;
    bool has_steps;
    tutti_script own; /* of the latest team, whose shape it holds */
} tutti_stage_notes;

/* What writing one rank's schedule leaves for the next rank's, which then takes a fraction of the
 * time. It starts zeroed, and serves one algorithm on one topology. */
typedef struct tutti_groundwork {
    tutti_hierarchy hierarchy;
    tutti_stage_notes stages[2 * TUTTI_MOST_LEVELS];
} tutti_groundwork;

void tutti_groundwork_free(tutti_groundwork *groundwork);

/* As tutti_script_write, for any algorithm. */
tutti_status tutti_script_write_on(tutti_groundwork *groundwork, const tutti_algorithm *algorithm,
                                   const tutti_shape *shape, tutti_script *script);

/* Fills a script that has only its traits and shape. Free it whether or not this fails. */
tutti_status tutti_compose(const tutti_algorithm *algorithm, tutti_groundwork *groundwork,
                           tutti_script *script);

#endif
