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

/* Forces algorithms from the next call on. It takes what HCCL_ALGO does: "ring", "level1:NHR",
 * "allreduce:sequence{mesh,nhr}" or "HostAllReduceSoleRing", say. "" is automatic. Every rank must
 * do the same. Bad text is HCCL_E_PARA, and changes nothing. */
HcclResult tutti_comm_set_algorithm(HcclComm comm, const char *algConfig);

/* The executor that the latest call chose, or "". The text lasts as long as the communicator. */
const char *tutti_comm_last_algorithm(HcclComm comm);

/* Why the latest collective did not run what is forced; "" if it did, or if nothing is. The text
 * lasts until the next tutti_comm_set_algorithm. */
const char *tutti_comm_last_fallback(HcclComm comm);

/* Stops the communicator at once, from any thread and with no peer's help. Its calls fail, here and
 * soon on every rank. It can still be shrunk, and needs HcclCommDestroy. */
HcclResult tutti_comm_abort(HcclComm comm);

/* Stops the communicator, and makes another of the ranks that also call this, in the same order and
 * with the same settings. It waits until each rank has called it, destroyed `comm` or died, for up
 * to HCCL_CONNECT_TIMEOUT. If one more dies meanwhile, the new communicator may fail at once:
 * shrink that. `comm` still needs HcclCommDestroy. */
HcclResult tutti_comm_shrink(HcclComm comm, HcclComm *survivors);

/* Stores how many ranks the shrink that made this communicator left behind, and the first `room` of
 * them, by their old numbers and in order. */
HcclResult tutti_comm_departed(HcclComm survivors, uint32_t *ranks, uint32_t room, uint32_t *count);

typedef enum tutti_path {
    TUTTI_PATH_INLINE, /* beside the flag that announces it */
    TUTTI_PATH_STAGED, /* through a shared slot */
    TUTTI_PATH_DIRECT, /* read by the peer from where it lay */
    TUTTI_PATH_NETWORK /* by a transport between hosts */
} tutti_path;

/* Stores how many bytes this rank has sent by one path. */
HcclResult tutti_comm_traffic(HcclComm comm, tutti_path path, uint64_t *bytes);

/* Has every thread that waits for a peer's data or a stream call `poll` over and over, the
 * library's own threads too. That keeps another library going, such as an MPI. While it returns
 * true, the thread does not sleep. It must neither block nor call Tutti. A process has one, or
 * NULL. */
void tutti_poll_while_waiting(bool (*poll)(void));

/* This thread's latest failure, with its cause and cure, or "". */
const char *tutti_last_error(void);

#ifdef __cplusplus
}
#endif

#endif
