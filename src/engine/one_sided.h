/* one_sided.h - a communicator's hub, which is made on first use and stops with its engine.
 *
 * The caller holds the communicator's lock.
 */
#ifndef TUTTI_ENGINE_ONE_SIDED_H
#define TUTTI_ENGINE_ONE_SIDED_H

#include "engine/engine.h"
#include "remote/remote.h"

/* The hub lasts as long as the engine. Keys below 2^32 are free for the library's own remotes. */
tutti_status tutti_engine_hub(tutti_engine *engine, tutti_hub **hub);

/* Before a communicator is destroyed: as tutti_hub_linger, if the engine has a hub. */
void tutti_engine_linger(tutti_engine *engine);

/* For tutti_engine_stop, with no lock: a peer may await a hub that this engine has never made. */
void tutti_engine_leave_unused_lane(const tutti_engine *engine);

#endif
