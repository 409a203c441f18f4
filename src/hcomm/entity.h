/* entity.h - the records that a ThreadHandle or a ChannelHandle is the address of.
 *
 * A record has an ABI header and one word that stands for its object, such as a pool's handle. Any
 * thread may call these functions.
 */
#ifndef TUTTI_HCOMM_ENTITY_H
#define TUTTI_HCOMM_ENTITY_H

#include "base/error.h"

typedef enum tutti_entity_kind { TUTTI_ENTITY_THREAD, TUTTI_ENTITY_CHANNEL } tutti_entity_kind;

tutti_status tutti_entity_create(tutti_entity_kind kind, void *object, uint64_t *handle);

/* From now on the handle is refused. */
void tutti_entity_destroy(uint64_t handle);

/* Checks a user's handle: 0, or a record with no object, is HCCL_E_PTR, and a bad header
 * HCCL_E_PARA. The record may be the user's copy, so `object` is to be looked up, not followed. */
tutti_status tutti_entity_find(tutti_entity_kind kind, uint64_t handle, void **object);

#endif
