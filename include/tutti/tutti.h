/* tutti.h - what Tutti adds to the HCCL interface. */
#ifndef TUTTI_TUTTI_H
#define TUTTI_TUTTI_H

#include <hccl/hccl.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Joins the job that `tutti run`, mpirun, srun or torchrun started, or that RANK, WORLD_SIZE,
 * MASTER_ADDR and MASTER_PORT describe. With no launcher, it makes a job of one rank. */
HcclResult tutti_comm_init(HcclComm *comm);

/* Block i of the root's recvBuf gets the input of rank i. Elsewhere recvBuf may be NULL. */
HcclResult tutti_gather(void *sendBuf, void *recvBuf, uint64_t sendCount, HcclDataType dataType,
                        uint32_t root, HcclComm comm, aclrtStream stream);

/* Forces families ("ring") or executors ("HostAllReduceSoleRing"), separated by commas, from the
 * next call on. "" is automatic. Every rank must do the same. An unknown name changes nothing. */
HcclResult tutti_comm_set_algorithm(HcclComm comm, const char *algConfig);

/* The executor that the latest call chose, or "". The text lasts as long as the communicator. */
const char *tutti_comm_last_algorithm(HcclComm comm);

typedef enum tutti_path {
    TUTTI_PATH_INLINE, /* beside the flag that announces it */
    TUTTI_PATH_STAGED, /* through a shared slot */
    TUTTI_PATH_DIRECT, /* read by the peer from where it lay */
    TUTTI_PATH_NETWORK /* by a transport between hosts */
} tutti_path;

/* Stores how many bytes this rank has sent by one path. */
HcclResult tutti_comm_traffic(HcclComm comm, tutti_path path, uint64_t *bytes);

/* This thread's latest failure, with its cause and cure, or "". */
const char *tutti_last_error(void);

#ifdef __cplusplus
}
#endif

#endif
