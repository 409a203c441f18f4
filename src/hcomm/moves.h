/* moves.h - the primitives that use a channel.
 *
 * Each is an entry. On a channel of COMM_ENGINE_CPU the caller runs it, and `thread` is ignored. On
 * any other it is queued, as by tutti_submit. The caller is a user of the channel, which is open.
 */
#ifndef TUTTI_HCOMM_MOVES_H
#define TUTTI_HCOMM_MOVES_H

#include "hcomm/hchannel.h"
#include "hcomm/submit.h"

/* The request has been checked. A read ends when it has landed, and anything else when it no longer
 * needs its source. */
tutti_status tutti_move(ThreadHandle thread, tutti_hchannel *channel, const tutti_request *request);

tutti_status tutti_move_await_notify(ThreadHandle thread, tutti_hchannel *channel, uint32_t index,
                                     uint32_t seconds);

/* Ends when all transfers that the channel has begun have taken effect. */
tutti_status tutti_move_drain(ThreadHandle thread, tutti_hchannel *channel);

static inline bool tutti_hchannel_is_immediate(const tutti_hchannel *channel)
{
    return channel->spec.engine == COMM_ENGINE_CPU;
}

#endif
