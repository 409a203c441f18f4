/* channel.h - a stream of bytes to and from each peer, over a transport's packets.
 *
 * The two sides may cut a stream differently: small writes share a packet, and a packet may be read
 * in parts. One thread at a time uses a channel, and calls tutti_channel_flush before it lets go.
 * Nothing blocks. A function that returns false either notes whom it awaits, or leaves a failure in
 * `status`, after which the channel is of no more use.
 */
#ifndef TUTTI_CHANNEL_CHANNEL_H
#define TUTTI_CHANNEL_CHANNEL_H

#include "base/error.h"

#include <tutti/transport.h>

#include <stdatomic.h>

enum { TUTTI_NOBODY = -1, TUTTI_PATHS = TUTTI_PATH_NETWORK + 1 };

/* Below this, copying takes less time than waiting for a loan's receipt. */
enum { TUTTI_LEAST_LOAN = 4 << 10 };

/* The channel's own bit in a tag: the packet holds wide elements. */
#define TUTTI_TAG_WIDE UINT64_C(1)

/* How one peer is reached. A channel's routes name at most one transport of each kind. */
typedef struct tutti_route {
    const tutti_transport *transport;
    tutti_address address;
} tutti_route;

/* A channel's state for one peer. */
typedef struct tutti_port {
    const tutti_transport *transport;
    tutti_link *link;
    bool is_connected, has_loans;
    size_t consumed, arrived; /* bytes of the oldest packet */
    tutti_room room;          /* the packet being written */
    size_t filled;
    tutti_tag tag;
} tutti_port;

enum { TUTTI_LOCAL_WAY, TUTTI_NETWORK_WAY, TUTTI_WAYS };

typedef struct tutti_channel {
    tutti_lane_spec spec;
    const tutti_route *routes; /* by rank; not the channel's */
    struct {
        const tutti_transport *transport;
        tutti_endpoint *endpoint; /* opened with the first link */
    } ways[TUTTI_WAYS];           /* by their transport's is_network */
    int debtors;                  /* ports with loans */
    tutti_port *ports;            /* by rank */
    tutti_link **links;           /* room for a list of them */
    tutti_port *unposted;         /* has a packet that awaits more bytes */

    tutti_status status;
    int failed_peer;      /* on whose link the failure arose */
    int awaited;          /* the first peer that held something up since this was reset */
    unsigned refusals;    /* of common room, in a row */
    bool has_waited_long; /* then a peer that has left goes before the first */
    struct {
        int peer;
        tutti_tag tag;
    } stranger; /* a packet that had another tag than expected; the failure then has no message */
    _Atomic uint64_t traffic[TUTTI_PATHS];
} tutti_channel;

/* Bytes that have arrived, or room for bytes to send. */
typedef struct tutti_view {
    char *data;
    size_t bytes;
    bool wide;
} tutti_view;

void tutti_channel_init(tutti_channel *channel, const tutti_lane_spec *spec,
                        const tutti_route *routes);
void tutti_channel_leave(tutti_channel *channel); /* calls back loans, and tells the peers */
void tutti_channel_close(tutti_channel *channel); /* after leaving */

/* Whether all peers are reached without a network. */
static inline bool tutti_channel_is_local(const tutti_channel *channel)
{
    return !channel->ways[TUTTI_NETWORK_WAY].transport;
}

/* Must have succeeded before anything else is done with that peer. */
bool tutti_channel_connect(tutti_channel *channel, int peer);
bool tutti_channel_has_left(const tutti_channel *channel, int peer);

/* Finds room for some of the `wanted` bytes, of the width in view->wide. A commit then sends the
 * first of them, or holds them back for a moment if `more` are to follow. */
bool tutti_channel_reserve(tutti_channel *channel, int peer, const tutti_tag *tag, size_t wanted,
                           tutti_view *view);
void tutti_channel_commit(tutti_channel *channel, int peer, size_t bytes, bool more);

/* Finds one room for several peers, to each of which it must then be committed, with no `more`.
 * HCCL_E_AGAIN if there will soon be one; HCCL_E_NOT_FOUND if each peer's own room must do. */
tutti_status tutti_channel_reserve_common(tutti_channel *channel, const int *peers, size_t count,
                                          const tutti_tag *tag, size_t wanted, tutti_view *view);

/* Whether lending is possible, and worth it. Within a host it is only if the caller `wishes`.
 * Data has company if more goes to the peer just before or after it. */
bool tutti_channel_can_lend(const tutti_channel *channel, int peer, const void *data, size_t bytes,
                            bool wishes, bool has_company);
bool tutti_channel_lend(tutti_channel *channel, int peer, const tutti_tag *tag, const void *data,
                        size_t bytes);
bool tutti_channel_is_repaid(tutti_channel *channel, int peer);
size_t tutti_channel_owed(const tutti_channel *channel, int peer); /* 0 if that is unknown */

/* The view lasts until it is consumed, or the channel flushed. */
bool tutti_channel_peek(tutti_channel *channel, int peer, const tutti_tag *expected,
                        tutti_view *view);
void tutti_channel_consume(tutti_channel *channel, int peer, size_t bytes);

/* Receives some narrow bytes straight into place, which spares a copy. HCCL_E_NOT_FOUND if it is
 * for tutti_channel_peek to do; any other failure stands for false. */
tutti_status tutti_channel_read(tutti_channel *channel, int peer, const tutti_tag *expected,
                                void *into, size_t most, size_t *got);

/* Whether all that has been sent can do without this rank. */
bool tutti_channel_settle(tutti_channel *channel);

void tutti_channel_flush(tutti_channel *channel);

#endif
