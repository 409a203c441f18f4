#include "plan/cache.h"

#include <stdlib.h>

typedef struct tutti_cached_plan {
    const tutti_algorithm *algorithm;
    int root, alias;
    struct tutti_cached_plan *next;
    tutti_plan plan;
} entry;

static tutti_status add(entry **bucket, const tutti_algorithm *algorithm, const tutti_shape *shape,
                        int alias)
{
    entry *e = malloc(sizeof *e);
    if (!e)
        return tutti_fail_memory("a plan");

    *e = (entry){.algorithm = algorithm, .root = shape->root, .alias = alias, .next = *bucket};
    const tutti_status status = tutti_plan_make(algorithm, shape, alias, &e->plan);
    if (status == TUTTI_OK)
        *bucket = e;
    else
        free(e);
    return status;
}

tutti_status tutti_plan_cache_get(tutti_plan_cache *cache, const tutti_algorithm *algorithm,
                                  const tutti_shape *shape, int alias, const tutti_plan **plan)
{
    const size_t hash =
        (uintptr_t)algorithm / sizeof *algorithm + (size_t)(shape->root + alias + 1);
    entry **bucket = &cache->buckets[hash % TUTTI_PLAN_BUCKETS];

    for (const entry *e = *bucket; e; e = e->next) {
        if (e->algorithm == algorithm && e->root == shape->root && e->alias == alias) {
            *plan = &e->plan;
            return TUTTI_OK;
        }
    }
    const tutti_status status = add(bucket, algorithm, shape, alias);
    if (status != TUTTI_OK)
        return status;
    cache->count++;
    *plan = &(*bucket)->plan;
    return TUTTI_OK;
}

void tutti_plan_cache_clear(tutti_plan_cache *cache)
{
    for (size_t i = 0; i < TUTTI_PLAN_BUCKETS; i++) {
        for (entry *e = cache->buckets[i], *next; e; e = next) {
            next = e->next;
            tutti_plan_free(&e->plan);
            free(e);
        }
    }
    *cache = (tutti_plan_cache){0};
}
