/* kernels.h - the arguments of the tests' AICPU kernels. */
#ifndef TESTS_HCOMM_KERNELS_H
#define TESTS_HCOMM_KERNELS_H

#include <hccl/hccl_launch.h>

/* The kernel "act" queues, in this order, each step whose field is not 0. */
typedef struct script {
    uint32_t recorded_id, awaited_id; /* of ACL notifies */
    uint32_t timeout;
    int32_t *dst;
    const int32_t *src; /* is added to *dst */

    const char *acquired; /* the name of a communicator to hold meanwhile */
    bool leaves_batch_open;
    uint32_t result;
    ThreadHandle *thread; /* receives the thread that it was given */
} script;

uint32_t act(HcclP2pKernelParam *parameters);

/* Arguments too long for an HcclP2pKernelParam. The kernel stores the last byte. */
typedef struct long_script {
    char *last;
    char bytes[P2P_MAX_ARG_SIZE];
} long_script;

uint32_t read_last(long_script *arguments);

#endif
