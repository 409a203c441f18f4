/* channel.h - what a ChannelHandle stands for. Any thread may call these functions. */
#ifndef TUTTI_HCOMM_CHANNEL_H
#define TUTTI_HCOMM_CHANNEL_H

#include "remote/remote.h"

#include <hcomm/hcomm_res_defs.h>

/* The open remote of a channel of COMM_ENGINE_CCU, which the caller must release. HCCL_E_PTR for
 * what is no live channel, and HCCL_E_PARA for another engine's. */
tutti_status tutti_ccu_channel_remote(ChannelHandle handle, tutti_remote **remote);

#endif
