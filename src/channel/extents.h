/* extents.h - which parts of a range of offsets are taken.
 *
 * Only what is taken is stored, so free neighbours are one gap without being merged. Each operation
 * takes logarithmic time. An empty set is NULL. The caller owns the extents and does the locking.
 */
#ifndef TUTTI_CHANNEL_EXTENTS_H
#define TUTTI_CHANNEL_EXTENTS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct tutti_extent {
    size_t start, end;
    int owner;

    /* The set's own: a treap ordered by offset, in which each node sums up its subtree. */
    struct tutti_extent *left, *right;
    size_t lowest, highest, widest_gap;
} tutti_extent;

/* Finds the first gap of `bytes` between `from` and `to`, which enclose the set. */
bool tutti_extents_fit(const tutti_extent *set, size_t from, size_t to, size_t bytes,
                       size_t *start);

/* The extent that contains `offset`, or NULL. */
tutti_extent *tutti_extents_find(tutti_extent *set, size_t offset);

/* These return the new set. */
tutti_extent *tutti_extents_add(tutti_extent *set, tutti_extent *extent);
tutti_extent *tutti_extents_remove(tutti_extent *set, const tutti_extent *extent);

#endif
