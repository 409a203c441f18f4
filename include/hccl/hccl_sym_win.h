/* hccl_sym_win.h - pointers into the symmetric windows of other ranks. */
#ifndef HCCL_SYM_WIN_H_
#define HCCL_SYM_WIN_H_

#include <acl/acl_rt.h>
#include <hccl/hccl_types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Where byte `offset` of that rank's window lies in this process, until the window is deregistered
 * here. Any thread may read and write there; a collective call orders that with the owner's own
 * use. HCCL_E_NOT_SUPPORT if the rank is on another host, or is another process whose window is not
 * within one block of aclrtMalloc or HcommMemAlloc, or one mapping of aclrtMapMem. */
HcclResult HcclSymWinGetPeerPointer(HcclCommSymWindow winHandle, size_t offset, uint32_t peerRank,
                                    void **ptr);

#ifdef __cplusplus
}
#endif

#endif
