/* hcomm_tenancy.h - the lock that HcommAcquireComm takes. */
#ifndef TUTTI_API_HCOMM_TENANCY_H
#define TUTTI_API_HCOMM_TENANCY_H

#include <hccl/hccl_types.h>

/* Releases the communicator, if it is live and the calling thread has acquired it. */
void tutti_tenancy_give_up(HcclComm handle);

#endif
