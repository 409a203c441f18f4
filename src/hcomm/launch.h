/* launch.h - a program's AICPU kernel, as a task of the program's stream.
 *
 * A kernel is a function that queues primitives. It may block, on a full ring for one, so each run
 * has a thread of the system to itself. The task ends when the kernel has returned, and its HCOMM
 * threads have run what it queued.
 */
#ifndef TUTTI_HCOMM_LAUNCH_H
#define TUTTI_HCOMM_LAUNCH_H

#include "engine/engine.h"

#include <hccl/hccl_launch.h>

typedef uint32_t tutti_aicpu_kernel(void *parameters);

typedef struct tutti_launch_spec {
    tutti_aicpu_kernel *kernel;
    const char *name;
    const void *arguments;
    size_t argument_bytes;

    /* Both have streams of their own. The kernel is given the first, and has it to itself. */
    ThreadHandle thread, other_thread;
    HcclComm comm;
    void (*clean_up)(HcclComm comm); /* on the kernel's own thread, if it returns a failure */
    tutti_engine *engine;
    int device;
    tutti_time timeout;
} tutti_launch_spec;

/* The task of tutti_launch_kind is a pointer to one of these. */
typedef struct tutti_launch tutti_launch;
extern const tutti_task_kind tutti_launch_kind;

/* Copies name and arguments, and holds the engine. */
tutti_status tutti_launch_create(const tutti_launch_spec *spec, tutti_launch **task);

/* The communicator on which the calling kernel was launched. NULL if the caller is no kernel. */
HcclComm tutti_launching_comm(void);

#endif
