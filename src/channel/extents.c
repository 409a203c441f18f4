#include "channel/extents.h"

#include "base/array.h"

#include <stdint.h>

/* A hash of the offset is random enough to keep the tree shallow. */
static uint64_t priority(const tutti_extent *node)
{
    const uint64_t golden = UINT64_C(0x9e3779b97f4a7c15), product = node->start * golden;
    return (product ^ product >> 32) * golden;
}

static tutti_extent *sum_up(tutti_extent *node)
{
    const tutti_extent *left = node->left, *right = node->right;
    const size_t before = left ? TUTTI_MAX(left->widest_gap, node->start - left->highest) : 0;
    const size_t after = right ? TUTTI_MAX(right->widest_gap, right->lowest - node->end) : 0;

    node->lowest = left ? left->lowest : node->start;
    node->highest = right ? right->highest : node->end;
    node->widest_gap = TUTTI_MAX(before, after);
    return node;
}

static void split(tutti_extent *set, size_t offset, tutti_extent **below, tutti_extent **rest)
{
    if (!set) {
        *below = *rest = NULL;
    } else if (set->start < offset) {
        split(set->right, offset, &set->right, rest);
        *below = sum_up(set);
    } else {
        split(set->left, offset, below, &set->left);
        *rest = sum_up(set);
    }
}

static tutti_extent *join(tutti_extent *below, tutti_extent *above)
{
    if (!below || !above)
        return below ? below : above;
    if (priority(below) > priority(above)) {
        below->right = join(below->right, above);
        return sum_up(below);
    }
    above->left = join(below, above->left);
    return sum_up(above);
}

bool tutti_extents_fit(const tutti_extent *set, size_t from, size_t to, size_t bytes, size_t *start)
{
    if (!set) {
        *start = from;
        return to - from >= bytes;
    }
    if (set->lowest - from < bytes && set->widest_gap < bytes && to - set->highest < bytes)
        return false;
    return tutti_extents_fit(set->left, from, set->start, bytes, start) ||
           tutti_extents_fit(set->right, set->end, to, bytes, start);
}

tutti_extent *tutti_extents_find(tutti_extent *set, size_t offset)
{
    while (set && (offset < set->start || offset >= set->end))
        set = offset < set->start ? set->left : set->right;
    return set;
}

tutti_extent *tutti_extents_add(tutti_extent *set, tutti_extent *extent)
{
    tutti_extent *below, *above;

    extent->left = extent->right = NULL;
    split(set, extent->start, &below, &above);
    return join(join(below, sum_up(extent)), above);
}

tutti_extent *tutti_extents_remove(tutti_extent *set, const tutti_extent *extent)
{
    if (set == extent)
        return join(set->left, set->right);
    if (extent->start < set->start)
        set->left = tutti_extents_remove(set->left, extent);
    else
        set->right = tutti_extents_remove(set->right, extent);
    return sum_up(set);
}
