#include "hcomm/contexts.h"

#include "base/array.h"
#include "channel/arena.h"

#include <stdlib.h>

typedef struct block {
    tutti_context context;
    CommEngine engine;
    bool has_tag;
    char tag[HCCL_RES_TAG_MAX_LEN + 1];
} block;

typedef struct contexts {
    tutti_resource resource;
    TUTTI_ARRAY(block) blocks;
} contexts;

static bool runs_on_host(CommEngine engine)
{
    return engine == COMM_ENGINE_CPU || engine == COMM_ENGINE_CPU_TS || engine == COMM_ENGINE_CCU;
}

static void free_block(const block *b)
{
    if (runs_on_host(b->engine))
        free(b->context.memory);
    else
        tutti_arena_free(b->context.memory);
}

static void destroy(tutti_resource *resource)
{
    contexts *all = (contexts *)resource;

    for (size_t i = 0; i < all->blocks.count; i++)
        free_block(&all->blocks.at[i]);
    free(all->blocks.at);
    free(all);
}

static const tutti_resource_kind kind = {.destroy = destroy};

static block *find(const contexts *all, tutti_context_key key)
{
    for (size_t i = 0; all && i < all->blocks.count; i++) {
        block *b = &all->blocks.at[i];
        if (b->engine == key.engine && b->has_tag == (key.tag != NULL) &&
            (!key.tag || strcmp(b->tag, key.tag) == 0))
            return b;
    }
    return NULL;
}

bool tutti_context_find(const tutti_resources *resources, tutti_context_key key,
                        tutti_context *found)
{
    const block *b = find(tutti_resources_find(resources, &kind), key);

    if (b)
        *found = b->context;
    return b != NULL;
}

static tutti_status allocate(CommEngine engine, int device, uint64_t bytes, void **memory)
{
    if (!runs_on_host(engine))
        return tutti_arena_allocate(bytes, device, memory);
    *memory = bytes <= PTRDIFF_MAX ? calloc(1, bytes) : NULL;
    return *memory ? TUTTI_OK : tutti_fail_memory("a context");
}

tutti_status tutti_context_create(tutti_resources *resources, tutti_context_key key, int device,
                                  uint64_t bytes, void **memory)
{
    contexts *all = tutti_resources_find(resources, &kind);

    if (!all && (all = calloc(1, sizeof *all)))
        tutti_resources_add(resources, &all->resource, &kind);
    if (!all || !tutti_array_reserve(&all->blocks, all->blocks.count + 1))
        return tutti_fail_memory("a context");
    const tutti_status status = allocate(key.engine, device, bytes, memory);
    if (status != TUTTI_OK)
        return status;

    block *b = &all->blocks.at[all->blocks.count++];
    *b = (block){.context = {*memory, bytes}, .engine = key.engine, .has_tag = key.tag != NULL};
    snprintf(b->tag, sizeof b->tag, "%s", key.tag ? key.tag : "");
    return TUTTI_OK;
}

bool tutti_context_destroy(tutti_resources *resources, tutti_context_key key)
{
    contexts *all = tutti_resources_find(resources, &kind);
    block *b = find(all, key);

    if (!b)
        return false;
    free_block(b);
    *b = all->blocks.at[--all->blocks.count];
    return true;
}
