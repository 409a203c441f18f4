/* cache.h - the plans of one rank in one communicator. One thread at a time adds to it.
 *
 * Nothing is evicted: there is at most a plan for each algorithm, root and alias.
 */
#ifndef TUTTI_PLAN_CACHE_H
#define TUTTI_PLAN_CACHE_H

#include "plan/plan.h"

enum { TUTTI_PLAN_BUCKETS = 64 };

/* A zeroed one is empty. */
typedef struct tutti_plan_cache {
    struct tutti_cached_plan *buckets[TUTTI_PLAN_BUCKETS];
    size_t count;
} tutti_plan_cache;

/* Finds or makes a plan, which lasts until the cache is cleared. Fails as tutti_plan_make does. */
tutti_status tutti_plan_cache_get(tutti_plan_cache *cache, const tutti_algorithm *algorithm,
                                  const tutti_shape *shape, int alias, const tutti_plan **plan);

void tutti_plan_cache_clear(tutti_plan_cache *cache);

#endif
