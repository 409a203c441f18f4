/* state.h - what the files of this folder share. The hub's lock guards all that is not atomic, and
 * the caller of these functions holds it. */
#ifndef TUTTI_REMOTE_STATE_H
#define TUTTI_REMOTE_STATE_H

#include "base/array.h"
#include "base/clock.h"
#include "base/lock.h"
#include "base/pool.h"
#include "remote/fifo.h"
#include "remote/message.h"
#include "remote/regions.h"
#include "remote/remote.h"

typedef struct tutti_letter {
    void *data;
    size_t bytes;
} tutti_letter;

struct tutti_remote {
    atomic_int users;
    tutti_hub *hub;
    struct tutti_peer *peer;
    tutti_regions *exposed;
    uint32_t number, peers_number;
    bool is_paired;
    bool is_listed; /* among its peer's busy ends */
    atomic_bool is_open;

    /* Request n of the queue has ticket n + 1. Those before `written` are reads that await their
     * replies. */
    tutti_fifo requests;
    uint64_t copied;            /* of the next, through the window */
    tutti_ticket written;       /* all up to it have been carried out, or handed to the transport */
    tutti_ticket last_transfer; /* the latest that has data */
    tutti_ticket last_wired;    /* the latest of which only the peer can say that it is done */
    tutti_ticket last_asked;    /* the latest that wants a receipt */
    tutti_ticket confirmed;     /* by the peer */
    _Atomic tutti_ticket sent, done;

    tutti_ticket served; /* the peer's latest write */
    tutti_fifo letters;
    _Atomic uint32_t notifies[TUTTI_REMOTE_SIGNALS];
    _Atomic uint16_t words[TUTTI_REMOTE_SIGNALS];
    _Atomic uint64_t variables[TUTTI_REMOTE_SIGNALS];

    atomic_bool has_failed;
    bool is_deserted; /* the failure is that the peer has left, or closed its end */
    tutti_failure failure;
};

/* The ends that one side has opened, in order. */
typedef struct tutti_opening {
    uint64_t key;
    bool is_paired;
    tutti_remote *remote; /* NULL for the peer's, and once it has failed */
} tutti_opening;

typedef struct tutti_openings {
    TUTTI_ARRAY(tutti_opening) all;
    size_t paired; /* so many at the front */
} tutti_openings;

/* A message that is no request, and so goes ahead of those. */
typedef struct tutti_errand {
    tutti_message message;
    void *payload;    /* a letter's is freed once it has gone */
    uint32_t own_end; /* whose memory a reply comes from */
} tutti_errand;

typedef struct tutti_peer {
    tutti_hub *hub;
    int rank;
    bool is_connected, is_welcome;
    bool is_leaving; /* nothing more can be sent, and `failure` says why */
    bool is_gone;    /* and all that it sent has been read */
    tutti_time looked_at;
    size_t owed;
    _Atomic uint64_t pulse;
    uint64_t unanswered_pings;
    tutti_hello own_hello, hello;
    tutti_window window;
    tutti_openings own, theirs;

    tutti_fifo errands;
    tutti_fifo busy; /* the numbers of the ends that have requests to send */
    struct {
        bool is_under_way, is_lent;
        tutti_errand what;
        tutti_remote *lender; /* if the payload is the program's memory */
        bool is_request;      /* the lender's */
        uint64_t bytes;       /* of message and payload that have gone */
    } out;
    struct {
        tutti_message message;
        char *into;     /* NULL if the payload is to be dropped */
        uint64_t bytes; /* of message and payload that have come */
    } in;

    tutti_failure failure;
    struct tutti_peer *next;
} tutti_peer;

struct tutti_hub {
    tutti_pooled pooled;
    tutti_lock lock;
    atomic_int users;
    _Atomic unsigned turns; /* that the program's threads have given it */
    unsigned turns_seen;    /* by the service thread, */
    tutti_time seen_at;     /* and when that last changed */

    tutti_hub_spec spec;
    tutti_channel channel;
    tutti_gate *gate; /* stays with the hub's place in the pool */
    bool has_gate;
    tutti_peer *peers; /* those to which an end was opened */
    bool has_stopped;
    tutti_failure failure;
};

/* ---- hub.c ---- */

tutti_hub *tutti_hub_next(const tutti_hub *previous); /* walks the live ones, with no lock */

/* Advances it with no lock held, and without telling the service thread to keep away. */
bool tutti_hub_serve(tutti_hub *hub);

void tutti_hub_stop_locked(tutti_hub *hub, tutti_status status);

/* ---- peer.c ---- */

tutti_status tutti_peer_find(tutti_hub *hub, int rank, tutti_peer **result); /* or adds it */
void tutti_peer_free(tutti_peer *peer);

/* Each is true if anything moved. The channel must be flushed afterwards. */
bool tutti_peer_advance(tutti_peer *peer);
bool tutti_peer_push(tutti_peer *peer); /* only sends */

/* Both take the thread's latest message. The first still lets what has been sent arrive. */
void tutti_peer_give_up(tutti_peer *peer, tutti_status status);
void tutti_peer_fail(tutti_peer *peer, tutti_status status);
void tutti_peer_note_departure(tutti_peer *peer);
bool tutti_peer_take_failure(tutti_peer *peer); /* the channel's, if it has one */

/* Queues an errand. If memory has run out, it gives the peer up. */
void tutti_peer_say(tutti_peer *peer, tutti_errand errand);

bool tutti_peer_has_backlog(const tutti_peer *peer);

static inline void tutti_peer_count_pulse(tutti_peer *peer)
{
    atomic_fetch_add_explicit(&peer->pulse, 1, memory_order_relaxed);
}

/* ---- pairing.c ---- */

tutti_status tutti_pair_own(tutti_peer *peer, tutti_remote *remote, uint64_t key);
void tutti_pair_theirs(tutti_peer *peer, uint64_t key);
void tutti_pair_welcome(tutti_peer *peer);

/* NULL if there is no such end, or it has failed. */
tutti_remote *tutti_peer_end(const tutti_peer *peer, uint64_t number);

/* ---- remote.c ---- */

/* Ends it with the thread's latest message. */
void tutti_remote_fail(tutti_remote *remote, tutti_status status);

/* Sends what it can for the peer, gives the lock back, and tells whoever must know. */
void tutti_push_and_unlock(tutti_peer *peer);

/* ---- request.c ---- */

/* Moves `done` up to what is now known. */
void tutti_remote_confirm(tutti_remote *remote, tutti_ticket ticket);

/* ---- send.c and receive.c: one step, if it can be taken. A failure is left in the channel. ----
 */

bool tutti_send_step(tutti_peer *peer);
bool tutti_receive_step(tutti_peer *peer);

bool tutti_send_collect_loan(tutti_peer *peer); /* ends the message, if its loan has been repaid */
tutti_message tutti_message_of(const tutti_remote *remote, const tutti_request *request);

bool tutti_can_reduce(HcclDataType type, HcclReduceOp reduction, uint64_t bytes);

/* Copies, or folds into what is there. `how` has the reduction. */
void tutti_land(const tutti_hub *hub, const tutti_message *how, void *into, const void *from,
                size_t bytes);

#endif
