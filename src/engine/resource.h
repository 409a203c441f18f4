/* resource.h - what the layers above hang on an engine, or on a communicator.
 *
 * An engine's resources stop with it, on a failure, an abort, a suspension or the communicator's
 * destruction, and are destroyed with its last user. A resumed communicator has a new engine, which
 * has none. A communicator's own resources last until it is destroyed, after its engine has
 * stopped.
 *
 * Adding is for whoever holds the communicator's lock. Any thread may find one.
 */
#ifndef TUTTI_ENGINE_RESOURCE_H
#define TUTTI_ENGINE_RESOURCE_H

struct tutti_engine;
typedef struct tutti_resource tutti_resource;

typedef struct tutti_resource_kind {
    void (*destroy)(tutti_resource *resource);

    /* May be NULL. A communicator's are all stopped just before the first is destroyed, so that
     * none uses another's memory any more.
     *
     * An engine's are stopped once, by any thread. That holds the grapevine's lock, so this must
     * take no lock under which the engine's alarm is raised. One that is added to an engine that is
     * stopping may miss the call. */
    void (*stop)(tutti_resource *resource);

    /* Only for a communicator's, and may be NULL. */
    void (*resume)(tutti_resource *resource, struct tutti_engine *engine);
} tutti_resource_kind;

/* The first member of every resource. */
struct tutti_resource {
    const tutti_resource_kind *kind;
    tutti_resource *older;
};

/* A zeroed list is empty. */
typedef struct tutti_resources {
    tutti_resource *_Atomic newest;
} tutti_resources;

void tutti_resources_add(tutti_resources *list, tutti_resource *resource,
                         const tutti_resource_kind *kind);

/* The newest of that kind, or NULL. */
void *tutti_resources_find(const tutti_resources *list, const tutti_resource_kind *kind);

/* Each goes from the newest to the oldest. */
void tutti_resources_stop(const tutti_resources *list);
void tutti_resources_resume(const tutti_resources *list, struct tutti_engine *engine);
void tutti_resources_destroy(tutti_resources *list);

#endif
