#include "plan/hierarchy.h"

#include <stdlib.h>
#include <string.h>

static int child_with(const tutti_hierarchy *h, int level, int rank)
{
    return level == 0 ? rank : h->tiers[level - 1].group_of[rank];
}

static int child_at(const tutti_tier *tier, int group, int place)
{
    return tier->children[tier->starts[group] + place];
}

int tutti_place_in_team(const tutti_hierarchy *h, int level, int rank)
{
    return h->tiers[level].places[child_with(h, level, rank)];
}

static void list_children(tutti_hierarchy *h, int level)
{
    tutti_tier *tier = &h->tiers[level];

    for (int child = 0; child < h->size; child++)
        tier->places[child] = -1;
    for (int rank = 0; rank < h->size; rank++) {
        int *place = &tier->places[child_with(h, level, rank)];
        if (*place < 0)
            *place = tier->starts[tier->group_of[rank] + 1]++;
        tier->groups = TUTTI_MAX(tier->groups, tier->group_of[rank] + 1);
    }
    for (int group = 0; group < tier->groups; group++)
        tier->starts[group + 1] += tier->starts[group];
    for (int rank = 0; rank < h->size; rank++)
        tier->children[tier->starts[tier->group_of[rank]] + tutti_place_in_team(h, level, rank)] =
            child_with(h, level, rank);
}

tutti_status tutti_hierarchy_open(tutti_hierarchy *h, const tutti_shape *shape, int levels)
{
    const int size = shape->size;

    *h = (tutti_hierarchy){.size = size};
    for (int level = 0; level < levels; level++) {
        tutti_tier *tier = &h->tiers[level];

        tier->group_of = calloc(4 * (size_t)size + 1, sizeof(int));
        if (!tier->group_of)
            return tutti_fail_memory("the teams");
        tier->children = tier->group_of + size;
        tier->places = tier->children + size;
        tier->starts = tier->places + size;
        const int *groups = level == 0 ? shape->host_of : shape->pod_of;
        if (level < levels - 1 && groups)
            memcpy(tier->group_of, groups, (size_t)size * sizeof(int));
        list_children(h, level);
    }
    return TUTTI_OK;
}

void tutti_hierarchy_close(tutti_hierarchy *h)
{
    for (int level = 0; level < TUTTI_MOST_LEVELS; level++)
        free(h->tiers[level].group_of);
    *h = (tutti_hierarchy){0};
}

/* NULL if memory ran out. */
static tutti_team *add_team(tutti_teams *teams, const int *members, int size)
{
    if (!tutti_array_push(teams, (tutti_team){0}))
        return NULL;
    tutti_team *team = &teams->at[teams->count - 1];
    return tutti_team_open(team, members, size) ? team : NULL;
}

/* ---- A vector: each team cuts its stretch evenly ---- */

static tutti_span part_of(tutti_span span, int index, int parts)
{
    return (tutti_span){tutti_cut_in(span, (uint64_t)index, (uint64_t)parts),
                        tutti_cut_in(span, (uint64_t)index + 1, (uint64_t)parts)};
}

static tutti_span stretch_in_child(const tutti_hierarchy *h, int level, int child, uint32_t at,
                                   int *owner);

/* The team for one point of the vector, and the stretch round it that all its members own. */
static tutti_span stretch_of_team(const tutti_hierarchy *h, int level, int group, uint32_t at,
                                  int *members)
{
    const tutti_tier *tier = &h->tiers[level];
    tutti_span common = {0, TUTTI_WHOLE};

    for (int i = 0; i < tutti_team_size(tier, group); i++) {
        const tutti_span own =
            stretch_in_child(h, level, child_at(tier, group, i), at, &members[i]);
        common = (tutti_span){TUTTI_MAX(common.from, own.from), TUTTI_MIN(common.to, own.to)};
    }
    return common;
}

/* The owner of one point within a child of that level, and its stretch round that point. */
static tutti_span stretch_in_child(const tutti_hierarchy *h, int level, int child, uint32_t at,
                                   int *owner)
{
    if (level == 0) {
        *owner = child;
        return (tutti_span){0, TUTTI_WHOLE};
    }
    const int size = tutti_team_size(&h->tiers[level - 1], child);
    int members[size];

    memset(members, 0, sizeof members);
    const tutti_span span = stretch_of_team(h, level - 1, child, at, members);
    const int index = (int)((uint64_t)(at - span.from) * (uint64_t)size / (span.to - span.from));

    *owner = members[index];
    return part_of(span, index, size);
}

/* Who loses a point at one level has lost it at all above, and the lower are quicker to ask. If
 * the rank has lost it, `stretch` ends where it might own one again. */
static bool owns(const tutti_hierarchy *h, int level, int rank, uint32_t at, tutti_span *stretch)
{
    for (int below = 0; below < level; below++) {
        const int group = h->tiers[below].group_of[rank];
        const int size = tutti_team_size(&h->tiers[below], group);
        int members[size];

        *stretch = stretch_of_team(h, below, group, at, members);
        const tutti_span own = part_of(*stretch, tutti_place_in_team(h, below, rank), size);
        if (at < own.from)
            stretch->to = own.from;
        if (at < own.from || at >= own.to)
            return false;
    }
    return true;
}

static bool share_vector(const tutti_hierarchy *h, int level, int rank, bool is_cut,
                         tutti_teams *teams)
{
    const int group = h->tiers[level].group_of[rank];
    const int size = tutti_team_size(&h->tiers[level], group), parts = is_cut ? size : 1;
    int members[size];

    for (tutti_span span = {0, 0}; span.to < TUTTI_WHOLE;) {
        const uint32_t at = span.to;

        if (!owns(h, level, rank, at, &span))
            continue;
        span = stretch_of_team(h, level, group, at, members);
        tutti_team *team = add_team(teams, members, size);
        for (int i = 0; i < parts; i++)
            if (!team ||
                !tutti_array_push(&team->blocks[i], (tutti_piece){0, part_of(span, i, parts)}))
                return false;
    }
    return true;
}

/* ---- Blocks: each goes to the member that stands where its rank does, wrapping ---- */

static int keeper_in_child(const tutti_hierarchy *h, int level, int child, int block)
{
    while (level-- > 0) {
        const tutti_tier *tier = &h->tiers[level];
        child = child_at(tier, child,
                         tutti_place_in_team(h, level, block) % tutti_team_size(tier, child));
    }
    return child;
}

/* Blocks whose ranks stand alike in the levels below have the same keepers. */
static bool stand_alike(const tutti_hierarchy *h, int level, int a, int b)
{
    while (level-- > 0)
        if (tutti_place_in_team(h, level, a) != tutti_place_in_team(h, level, b))
            return false;
    return true;
}

/* The number of the block's team, which may be new. -1 if memory ran out. */
static int team_of(const tutti_hierarchy *h, int level, int group, int block, tutti_teams *teams)
{
    const tutti_tier *tier = &h->tiers[level];
    const int size = tutti_team_size(tier, group);
    int members[size];

    for (int i = 0; i < size; i++)
        members[i] = keeper_in_child(h, level, child_at(tier, group, i), block);
    for (size_t i = 0; i < teams->count; i++)
        if (memcmp(teams->at[i].members, members, sizeof members) == 0)
            return (int)i;
    return add_team(teams, members, size) ? (int)teams->count - 1 : -1;
}

/* A block whose team is known, to spare a search through the members for those that stand alike. */
typedef struct precedent {
    int block, team;
} precedent;

static bool share_blocks(const tutti_hierarchy *h, int level, int rank, tutti_teams *teams)
{
    const int group = h->tiers[level].group_of[rank];
    TUTTI_ARRAY(precedent) known = {0};
    bool has_room = true;

    for (int block = 0; has_room && block < h->size; block++) {
        size_t i = 0;

        if (keeper_in_child(h, level, child_with(h, level, rank), block) != rank)
            continue;
        while (i < known.count && !stand_alike(h, level, known.at[i].block, block))
            i++;
        if (i == known.count) {
            const precedent found = {block, team_of(h, level, group, block, teams)};
            has_room = found.team >= 0 && tutti_array_push(&known, found);
        }
        if (has_room) {
            const tutti_team *team = &teams->at[known.at[i].team];
            const int place = tutti_place_in_team(h, level, block) % team->size;
            has_room =
                tutti_array_push(&team->blocks[place], (tutti_piece){block, {0, TUTTI_WHOLE}});
        }
    }
    free(known.at);
    return has_room;
}

tutti_status tutti_teams_find(const tutti_hierarchy *h, int level, int rank,
                              tutti_division division, tutti_teams *teams)
{
    *teams = (tutti_teams){0};
    const bool found = division == TUTTI_RANKS_BLOCKS
                           ? share_blocks(h, level, rank, teams)
                           : share_vector(h, level, rank, division == TUTTI_CUT_VECTOR, teams);
    return found ? TUTTI_OK : tutti_fail_memory("the teams");
}

void tutti_teams_free(tutti_teams *teams)
{
    for (size_t i = 0; i < teams->count; i++)
        tutti_team_close(&teams->at[i]);
    free(teams->at);
    *teams = (tutti_teams){0};
}
