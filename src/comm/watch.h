/* watch.h - keeps watch over one rank's communicator, and stops it when that cannot go on.
 *
 * A rank follows the bulletins of its two neighbours in the ring of ranks (ring.c), and of whomever
 * it has long waited for. From these it learns of deaths and of calls that differ. The first
 * failure goes into its own bulletin, and so round the ring: every rank gives the same cause.
 *
 * Any thread may call these functions, and holds no lane.
 */
#ifndef TUTTI_COMM_WATCH_H
#define TUTTI_COMM_WATCH_H

#include "comm/options.h"
#include "comm/roster.h"
#include "engine/engine.h"

typedef struct tutti_watch tutti_watch;

/* The caller is its first user. It holds the engine, and copies the people. */
tutti_status tutti_watch_open(tutti_engine *engine, const tutti_person *people,
                              const tutti_patience *patience, tutti_watch **result);
void tutti_watch_hold(tutti_watch *watch);

/* The last user's release tells the peers that this rank has left. It then stops the engine, unless
 * that has stopped, with HCCL_E_SUSPENDING and the thread's latest message. It accepts NULL. */
void tutti_watch_release(tutti_watch *watch);

/* For the spec of an engine that is to be watched. */
tutti_alarm tutti_watch_alarm;

/* Stops an engine for the failure of its twin, with the thread's latest message. If a peer has told
 * of a failure already, that is the cause, and is given instead. */
void tutti_watch_relay(tutti_engine *engine, tutti_status status);

void tutti_watch_abort(tutti_watch *watch);

/* Stops the engine, and agrees with the other ranks that call this on who is still there. Stores
 * their ranks in order, for which there must be room for all. */
tutti_status tutti_watch_find_survivors(tutti_watch *watch, uint32_t *ranks, int *count);

#endif
