/* hierarchy.h - who answers for which data at each level, and the teams that follow from that.
 *
 * A group of level 0 is made of ranks, and one of a higher level of groups of the level below: its
 * children. The last level has a single group. In every group, each piece of the data has one
 * owner. A team is the owners of the same pieces, one from each child, and it divides those pieces
 * among its members, who so become their owners in the whole group.
 *
 * Children may differ in size. Then their pieces do too, and a rank is in several teams.
 */
#ifndef TUTTI_PLAN_HIERARCHY_H
#define TUTTI_PLAN_HIERARCHY_H

#include "plan/team.h"

enum { TUTTI_MOST_LEVELS = 3 };

typedef struct tutti_tier {
    int groups;
    int *group_of; /* by rank */
    int *starts;   /* by group, and one more: where its children start */
    int *children;
    int *places; /* by child: its number among its siblings */
} tutti_tier;

typedef struct tutti_hierarchy {
    int size;
    tutti_tier tiers[TUTTI_MOST_LEVELS];
} tutti_hierarchy;

typedef TUTTI_ARRAY(tutti_team) tutti_teams;

/* How a team sees the data. */
typedef enum tutti_division {
    TUTTI_WHOLE_VECTOR, /* one block: a stretch of the vector */
    TUTTI_CUT_VECTOR,   /* such a stretch, cut into a block for each member */
    TUTTI_RANKS_BLOCKS  /* a block for each member, made of the blocks of several ranks */
} tutti_division;

/* The groups are the shape's hosts and then, if there are three levels, its pods. Close the
 * hierarchy whether or not this fails. */
tutti_status tutti_hierarchy_open(tutti_hierarchy *h, const tutti_shape *shape, int levels);
void tutti_hierarchy_close(tutti_hierarchy *h);

/* The number that a rank, or the owners from its child, have in the teams of that level. */
int tutti_place_in_team(const tutti_hierarchy *h, int level, int rank);

static inline int tutti_team_size(const tutti_tier *tier, int group)
{
    return tier->starts[group + 1] - tier->starts[group];
}

/* The teams of a rank, in an order that all ranks share. Free them whether or not this fails. */
tutti_status tutti_teams_find(const tutti_hierarchy *h, int level, int rank,
                              tutti_division division, tutti_teams *teams);
void tutti_teams_free(tutti_teams *teams);

#endif
