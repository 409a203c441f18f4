/* hcomm_res_entity_defs.h - what a ThreadHandle or a ChannelHandle is the address of.
 *
 * Every call checks the header. Another version or magic word, or a smaller size, is HCCL_E_PARA.
 */
#ifndef HCOMM_RES_ENTITY_DEFS_H_
#define HCOMM_RES_ENTITY_DEFS_H_

#include <hcomm/hcomm_res_defs.h>

#define HCOMM_RESOURCE_THREAD_MAGIC_WORD 0x0fcf0f6fU
#define HCOMM_RESOURCE_THREAD_VERSION 0U
#define HCOMM_RESOURCE_THREAD_ENTITY_SIZE 256U

#define HCOMM_RESOURCE_CHANNEL_MAGIC_WORD 0x0fcf0f5fU
#define HCOMM_RESOURCE_CHANNEL_VERSION 0U
#define HCOMM_RESOURCE_CHANNEL_ENTITY_SIZE 256U

#define HCOMM_RESOURCE_RTSQ_SQE_SIZE 64U             /* bytes of an entry in a thread's ring */
#define HCOMM_RESOURCE_RTSQ_BATCH_SIZE 128U          /* entries that a batch holds back */
#define HCOMM_RESOURCE_RTSQ_TASK_ID_BATCH_SIZE 1024U /* unused: Tutti's tasks have no ids */

#pragma pack(push, 4)

typedef struct {
    CommAbiHeader abiHeader;
    uint64_t object; /* private; 0 gives HCCL_E_PTR */
    uint8_t reserved[232];
} ThreadEntity, ChannelEntity;

#pragma pack(pop)

#endif
