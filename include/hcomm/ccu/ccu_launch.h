/* ccu_launch.h - registering CCU kernels, and launching them.
 *
 * A kernel is a function that is called once, when it is registered. Its Ccu* calls record a
 * program, which each launch runs with new arguments.
 */
#ifndef CCU_LAUNCH_H_
#define CCU_LAUNCH_H_

#include <hcomm/ccu/ccu_res.h>
#include <hcomm/hcomm_res_defs.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Kernels are registered in rounds, and can be launched when theirs has ended. Once one has failed,
 * the round takes no more: end it, or start another. */
CcuResult HcommCcuKernelRegisterStart(CcuInsHandle insHandle);
CcuResult HcommCcuKernelRegisterEnd(CcuInsHandle insHandle);

/* kernelFunc is `CcuResult f(void)` if argNum is 0, and `CcuResult f(CcuKernelArg)`, which gets
 * kernelArgs[0], if it is 1. Its failure is returned, and a C++ exception is CCU_E_INTERNAL. */
CcuResult HcommCcuKernelRegister(CcuInsHandle insHandle, uint32_t dieId, const char *kernelFuncName,
                                 const void *kernelFunc, const void **kernelArgs, uint32_t argNum,
                                 CcuKernelHandle *kernelHandle);

/* How many 64-bit arguments a launch takes. */
CcuResult HcommCcuGetTaskArgsNum(CcuKernelHandle kernelHandle, uint32_t *argNum);

/* Queues one run. The arguments are copied. A failure of the run shows on the thread's stream. */
CcuResult HcommCcuKernelLaunch(ThreadHandle threadHandle, CcuKernelHandle kernelHandle,
                               const void *taskArgs, uint32_t argNum);

#ifdef __cplusplus
}
#endif

#endif
