/* team.h - runs a schedule over some of the ranks, on some pieces of the data.
 *
 * The schedule is written as usual, as if the team were all there is. Weaving then renames its
 * peers, buffers and blocks, and appends it to a larger schedule.
 */
#ifndef TUTTI_PLAN_TEAM_H
#define TUTTI_PLAN_TEAM_H

#include "plan/schedule.h"

typedef struct tutti_piece {
    int block;
    tutti_span span;
} tutti_piece;

typedef TUTTI_ARRAY(tutti_piece) tutti_pieces;

typedef struct tutti_team {
    int size;
    int *members;         /* [size]: their ranks in the larger schedule */
    tutti_pieces *blocks; /* [size]: a block of the team is these pieces end to end, maybe none */
} tutti_team;

/* Makes a team whose blocks are empty. False if memory ran out; close it in either case. */
bool tutti_team_open(tutti_team *team, const int *members, int size);
void tutti_team_close(tutti_team *team);

/* A team's schedule, and the buffers of the larger one that stand for its own. */
typedef struct tutti_strand {
    const tutti_script *script;
    const tutti_team *team;
    tutti_ref input, output;
    int first_layer; /* of its scratch */
    size_t woven;    /* verbs so far */
} tutti_strand;

/* Appends strands that touch different pieces, side by side in the same steps. Several strands
 * must each be in lockstep (lockstep.h), and be listed in the same order on all ranks. */
tutti_status tutti_weave(tutti_script *script, tutti_strand *strands, size_t count);

/* Where share/whole of a span ends, rounded up as all cuts are. */
static inline uint32_t tutti_cut_in(tutti_span span, uint64_t share, uint64_t whole)
{
    return span.from + (uint32_t)(((span.to - span.from) * share + whole - 1) / whole);
}

#endif
