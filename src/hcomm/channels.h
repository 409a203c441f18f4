/* channels.h - a communicator's channels, its HCCL buffer and its registered memory.
 *
 * The caller holds the communicator's lock. Channels end with the engine that they were made on;
 * the memory lasts as long as the communicator.
 */
#ifndef TUTTI_HCOMM_CHANNELS_H
#define TUTTI_HCOMM_CHANNELS_H

#include "engine/engine.h"
#include "hcomm/hchannel.h"

#define TUTTI_BUFFER_TAG "HcclBuffer"

typedef struct tutti_channels tutti_channels;

/* Finds them among the communicator's resources, or adds them. */
tutti_status tutti_channels_of(tutti_resources *resources, tutti_engine *engine, int device,
                               tutti_channels **result);

/* ---- Memory ---- */

tutti_status tutti_channels_buffer(tutti_channels *channels, bool clears, tutti_region *buffer);
tutti_status tutti_channels_register(tutti_channels *channels, const tutti_exhibit *exhibit,
                                     void **handle);

/* ---- Channels ---- */

/* The descriptors have been checked, but for their memory handles. */
typedef struct tutti_wishes {
    CommEngine engine;
    const char *queue_tag; /* "" unless the queue is shared */
    const HcclChannelDesc *descs;
    uint32_t count;
} tutti_wishes;

void tutti_channels_query(tutti_channels *channels, const tutti_wishes *wishes,
                          ChannelHandle *handles);

typedef struct tutti_acquisition {
    tutti_hchannel *channel; /* held */
    bool is_new;
} tutti_acquisition;

/* Finds or makes a channel for each wish, and sends its letter. `list` starts as zeros. */
tutti_status tutti_channels_acquire(tutti_channels *channels, const tutti_wishes *wishes,
                                    tutti_acquisition *list);

/* Must follow, with that call's status and without the lock. Blocks until the peers have answered,
 * and then gives the handles. After a failure it closes the channels that were new. */
tutti_status tutti_acquisitions_end(tutti_acquisition *list, uint32_t count, tutti_status status,
                                    tutti_time patience, ChannelHandle *handles);

/* The communicator stays a user. NULL if the handle is not one of its live channels. */
tutti_hchannel *tutti_channels_find(const tutti_channels *channels, ChannelHandle handle);

/* The live channels to a rank, counted from 0. NULL after the last. */
tutti_hchannel *tutti_channels_to(tutti_channels *channels, int peer, size_t index);

/* ---- Exchange info ---- */

/* For the next acquisition. With no bytes there is none. */
tutti_status tutti_channels_set_note(tutti_channels *channels, const void *data, uint32_t bytes);

/* Gives the latest that has come from that rank, and drops all. `into` may be NULL. */
tutti_status tutti_channels_take_note(tutti_channels *channels, int peer, void *into, uint32_t room,
                                      uint32_t *bytes);

#endif
