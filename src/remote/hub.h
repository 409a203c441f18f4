/* hub.h - one rank's end of a lane for one-sided traffic, which all its remotes share.
 *
 * A hub sends what its remotes have posted, and serves what their peers ask. That happens whenever
 * somebody advances it. If nobody has for a millisecond the service thread does, so a transfer
 * finishes while its target computes. Any thread may call these functions, and only those block
 * that say so.
 */
#ifndef TUTTI_REMOTE_HUB_H
#define TUTTI_REMOTE_HUB_H

#include "base/wait.h"
#include "channel/channel.h"
#include "kernel/kernel.h"

typedef struct tutti_hub tutti_hub;

typedef struct tutti_hub_spec {
    tutti_lane_spec lane;
    const tutti_route *routes; /* by rank */
    const tutti_kernels *kernels;
    bool maps_peers; /* within a host, transfers go straight to the peer's memory if they can */
} tutti_hub_spec;

/* The caller is its first user. The routes are copied, and the lane's network is held. */
tutti_status tutti_hub_create(const tutti_hub_spec *spec, tutti_hub **result);

/* The last user's release stops it. Each remote is a user. It accepts NULL. */
void tutti_hub_release(tutti_hub *hub);

/* Does a bounded amount of work for all peers. True if anything moved. Whoever waits for a remote
 * calls this once in each round of the wait, before tutti_wait, and learns of changes by the bell.
 */
bool tutti_hub_advance(tutti_hub *hub);

/* The same for all hubs of the process. */
bool tutti_hubs_advance(void);

/* One round of a wait by a thread that has nothing else to run. False after the deadline. */
bool tutti_hub_wait(tutti_hub *hub, tutti_waiter *waiter, tutti_time deadline);

/* Blocks until all that was posted can do without this rank, or nothing has moved for a second. */
void tutti_hub_linger(tutti_hub *hub);

/* For after a region was removed. Blocks until the transfers that had begun in it have ended, and
 * stops a hub on which nothing of that has moved for a second. */
void tutti_hubs_clear_withdrawn(void);

/* Fails all its remotes with the thread's latest message, unless it has stopped already.
 * Afterwards it touches no buffer, and neither does a peer. */
void tutti_hub_stop(tutti_hub *hub, tutti_status status);

#endif
