/* contexts.h - the blocks of memory that a communicator keeps for operators, by tag and engine.
 *
 * The caller holds the communicator's lock, and passes its resources.
 */
#ifndef TUTTI_HCOMM_CONTEXTS_H
#define TUTTI_HCOMM_CONTEXTS_H

#include "base/error.h"
#include "engine/resource.h"

#include <hccl/hccl_res.h>

typedef struct tutti_context_key {
    const char *tag; /* of up to HCCL_RES_TAG_MAX_LEN characters, or NULL */
    CommEngine engine;
} tutti_context_key;

typedef struct tutti_context {
    void *memory;
    uint64_t bytes;
} tutti_context;

/* False if there is none. */
bool tutti_context_find(const tutti_resources *resources, tutti_context_key key,
                        tutti_context *found);

/* For a key that has none. The memory is zeroed, and is the device's unless the engine runs on the
 * host. */
tutti_status tutti_context_create(tutti_resources *resources, tutti_context_key key, int device,
                                  uint64_t bytes, void **memory);

/* False if there is none. */
bool tutti_context_destroy(tutti_resources *resources, tutti_context_key key);

#endif
