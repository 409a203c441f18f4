/* remote.h - one end of a connection by which a rank reaches into a peer's memory and signals it.
 *
 * Requests take effect in the order of posting: when a signal arrives, the writes before it have
 * landed and the reads have finished. Different remotes keep no order between them. Nothing here
 * blocks or times out, and apart from posting nothing makes progress, so a wait looks like this:
 *
 *     while (!tutti_remote_take_bits(remote, index, mask)) {
 *         if (tutti_remote_status(remote) != TUTTI_OK)
 *             return tutti_remote_take_bits(remote, index, mask) ? TUTTI_OK : the failure;
 *         if (!tutti_hub_advance(tutti_remote_hub(remote)))
 *             stall;
 *     }
 *
 * The second look is for a peer that signals and then leaves. Any thread may call these functions.
 */
#ifndef TUTTI_REMOTE_REMOTE_H
#define TUTTI_REMOTE_REMOTE_H

#include "remote/hub.h"

/* An end has this many notifies, as many words of 16 bits, and as many variables. All start as 0.
 */
enum { TUTTI_REMOTE_SIGNALS = 64 };

typedef struct tutti_remote tutti_remote;
typedef struct tutti_regions tutti_regions;

typedef struct tutti_remote_spec {
    int peer;     /* not the hub's own rank */
    uint64_t key; /* the n-th end that a rank opens with a key pairs with the peer's n-th */

    /* What the peer may reach, which is held. Where it maps this memory, it checks by itself.
     * With NULL it may reach all of the process, if it shows the token. */
    tutti_regions *exposed;
} tutti_remote_spec;

typedef enum tutti_action {
    TUTTI_SIGNAL_ONLY,
    TUTTI_WRITE,
    TUTTI_READ,
    TUTTI_TELL /* the layer's own, for a letter */
} tutti_action;

typedef enum tutti_signal_kind {
    TUTTI_NO_SIGNAL,
    TUTTI_NOTIFY,      /* adds one to the peer's notify `index` */
    TUTTI_SET_BITS,    /* sets `mask` in its word `index` */
    TUTTI_SET_VARIABLE /* stores `value` in its `variable`, and then does the same */
} tutti_signal_kind;

typedef struct tutti_signal {
    uint8_t kind, index, variable;
    uint16_t mask;
    uint64_t value;
} tutti_signal;

typedef struct tutti_request {
    tutti_action action;
    void *local;      /* any memory */
    uint64_t address; /* as the peer's own process sees it */
    uint64_t bytes;
    uint64_t token; /* the peer's, if the ends were opened with no regions */

    bool reduces; /* destination = destination op source. Writes of several peers may overlap */
    HcclDataType type;
    HcclReduceOp reduction;

    tutti_signal signal; /* follows the data; a read has none */
    bool wants_receipt;  /* saves a packet, if tutti_remote_is_done is going to be asked */
} tutti_request;

/* An end numbers its requests from 1. Ticket 0 is always done. */
typedef uint64_t tutti_ticket;

/* The caller is its first user. Requests may be posted at once, and go when the peer has opened. */
tutti_status tutti_remote_open(tutti_hub *hub, const tutti_remote_spec *spec,
                               tutti_remote **result);
bool tutti_remote_is_open(const tutti_remote *remote); /* at both ends */

/* The last user's release closes it. It accepts NULL. */
void tutti_remote_hold(tutti_remote *remote);
void tutti_remote_release(tutti_remote *remote);

/* Fails both ends, after what has been sent. Unfinished transfers are cancelled. */
void tutti_remote_close(tutti_remote *remote);

/* For one who gives up waiting: afterwards no request touches its buffer. If one was
 * unfinished this closes the end, and if it was half sent, stops the hub. */
void tutti_remote_cancel(tutti_remote *remote);

tutti_hub *tutti_remote_hub(const tutti_remote *remote);
int tutti_remote_peer(const tutti_remote *remote);

/* TUTTI_OK, or the failure that has ended it, which is raised: the hub has stopped, the peer has
 * gone or closed its end, or one end has refused an access. What arrived before can be taken. */
tutti_status tutti_remote_status(const tutti_remote *remote);
bool tutti_remote_has_failed(const tutti_remote *remote); /* raises nothing */

/* Changes whenever bytes move to or from the peer, which tells a slow transfer from a stuck one. */
uint64_t tutti_remote_pulse(const tutti_remote *remote);

/* ---- Requests ---- */

/* Starts a request, or queues it; there is always room. A bad one is HCCL_E_PARA, and leaves the
 * end as it was. A mere signal to a peer that has left is dropped, as nobody can miss it. `ticket`
 * may be NULL. */
tutti_status tutti_remote_post(tutti_remote *remote, const tutti_request *request,
                               tutti_ticket *ticket);
tutti_ticket tutti_remote_last_ticket(const tutti_remote *remote);

/* Whether the requests up to this one need neither their sources nor this process any more. It says
 * nothing of reads. */
bool tutti_remote_is_sent(tutti_remote *remote, tutti_ticket ticket);

/* Whether the writes up to this one are visible at the peer, and the reads have landed. */
bool tutti_remote_is_done(tutti_remote *remote, tutti_ticket ticket);

/* ---- Signals that have come ---- */

bool tutti_remote_take_notify(tutti_remote *remote, unsigned index); /* one, if there is one */
bool tutti_remote_take_bits(tutti_remote *remote, unsigned index, uint16_t mask); /* all or none */
_Atomic uint64_t *tutti_remote_variable(tutti_remote *remote, unsigned index);

/* ---- Letters, by which the ends tell each other addresses and the like ---- */

tutti_status tutti_remote_tell(tutti_remote *remote, const void *data, size_t bytes); /* copies */

/* Takes the oldest, which is the caller's to free. NULL if there is none. */
void *tutti_remote_hear(tutti_remote *remote, size_t *bytes);

/* ---- The peer's memory. Both are for an open end ---- */

uint64_t tutti_remote_peer_token(const tutti_remote *remote);

/* Where a range of the peer's lies in this process for as long as the hub lasts, or NULL. */
void *tutti_remote_map(const tutti_remote *remote, uint64_t address, uint64_t bytes);

/* The key to this process's memory. It is never 0, and must not be logged. */
uint64_t tutti_process_token(void);

/* Whether a range is live memory of this process, so that a wild address can be refused. */
bool tutti_process_has(uint64_t address, uint64_t bytes);

#endif
