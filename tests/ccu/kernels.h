/* kernels.h - what the tests of CCU kernels share. All of it is for the bodies of jobs. */
#ifndef TESTS_CCU_KERNELS_H
#define TESTS_CCU_KERNELS_H

#include "../hccl/harness/job.h"

#include <hccl/hccl_ccu_res.h>
#include <hccl/hccl_res.h>
#include <hcomm/ccu/ccu_control_flow_macro.h>
#include <hcomm/ccu/ccu_launch.h>

#define must expect_success
#define ADDRESS(pointer) ((uint64_t)(uintptr_t)(pointer))

typedef CcuResult kernel_function(CcuKernelArg argument);

/* ---- The host ---- */

typedef struct rig {
    CcuInsHandle instance;
    ThreadHandle thread;
    aclrtStream stream;
} rig;

/* The communicator owns the instance. The second shares it, and has a stream of its own. */
rig open_rig(const rank *self);
rig second_rig(const rank *self, const rig *first);

/* Within a round, and in one of its own. `argument` may be NULL. */
CcuResult try_to_register(CcuInsHandle instance, kernel_function *function, const void *argument,
                          CcuKernelHandle *kernel);
CcuKernelHandle register_kernel(const rig *r, kernel_function *function, const void *argument);

/* Each gives what synchronizing does. `arguments` has as many as the kernel takes. */
aclError run_kernel(const rig *r, CcuKernelHandle kernel, const uint64_t *arguments);
aclError run_once(const rig *r, kernel_function *function, const void *argument);

ChannelHandle connect_to(const rank *self, int peer, CommEngine engine);

/* Waits for a word that a kernel writes. */
void await_word(const uint64_t *word, uint64_t wanted);

/* ---- Kernels ---- */

CcuVariableHandle variable(uint64_t value);
CcuVariableHandle argument(uint32_t id);
CcuEventHandle event(void);
CcuLocalAddrHandle local(const void *address);
void store(uint64_t *word, CcuVariableHandle value);
void add(CcuVariableHandle sum, uint16_t term);

/* ---- The parts ---- */

void test_local(void);
void test_flow(void);
void test_channels(void);
void test_refusals(void);
void test_host(void);
void test_stuck(void);

#endif
