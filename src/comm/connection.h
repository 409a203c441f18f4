/* connection.h - how a channel between two endpoints comes about.
 *
 * The client calls the server's listener, and they swap cards as the ranks of a communicator do.
 * Each then has a hub of two ranks: the client is 0 and the server 1. Nothing waits for the peer.
 */
#ifndef TUTTI_COMM_CONNECTION_H
#define TUTTI_COMM_CONNECTION_H

#include "comm/hendpoint.h"
#include "hcomm/hchannel.h"

#include <hcomm/hcomm_channel.h>

typedef struct tutti_connection tutti_connection;

/* The caller of these three holds the endpoints' lock. The descriptor's own fields have been
 * checked. */
tutti_status tutti_connection_begin(tutti_hendpoint *endpoint, CommEngine engine,
                                    const HcommChannelDesc *desc, ChannelHandle *handle);
void tutti_connections_advance(void);

/* HCCL_E_AGAIN, with no message, until it is ready or has failed. Either is for good. */
tutti_status tutti_connection_status(const tutti_connection *connection);

/* For a user of a channel that has a connection. Closes it, and blocks as tutti_hub_linger does. */
void tutti_connection_end(tutti_hchannel *channel);

#endif
