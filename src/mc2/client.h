/* client.h - the client's count of its handles and turns, whichever server it has.
 *
 * One thread at a time calls these functions for a context, which it holds. A handle is the number
 * of an order since the last finalizing.
 */
#ifndef TUTTI_MC2_CLIENT_H
#define TUTTI_MC2_CLIENT_H

#include "base/lock.h"
#include "mc2/order.h"

#include <tutti/mc2.h>

typedef struct tutti_mc2_context tutti_mc2_context;

typedef struct tutti_mc2_ticket {
    tutti_mc2_order order;
    uint32_t committed, waited; /* turns */
} tutti_mc2_ticket;

/* How far the turns of all handles have come through the ring of a CCU server. */
typedef struct tutti_mc2_backlog {
    uint32_t committed[TUTTI_MC2_MOST_HANDLES + 1]; /* the last stays 0 */
    uint32_t handle, turn;                          /* the next to be posted */
    uint32_t posted;
    _Atomic uint32_t collected;
} tutti_mc2_backlog;

/* A zeroed one has prepared nothing. */
typedef struct tutti_mc2_client {
    int prepared;
    tutti_mc2_ticket tickets[TUTTI_MC2_MOST_HANDLES];
    uint64_t offsets[TUTTI_OPERATORS]; /* of the entries that it has asked for */

    tutti_lock lock; /* to change these two, which a CCU server does too */
    tutti_mc2_backlog backlog;
    atomic_bool is_leaving;
} tutti_mc2_client;

/* What a client writes to the workspace of one kind of server, and reads there. Nothing blocks. */
typedef struct tutti_mc2_protocol {
    /* Takes the order of a new handle, and moves its shares to the workspace. */
    void (*prepare)(tutti_mc2_context *context, int handle);

    /* The handle has more turns committed than before. */
    void (*commit)(tutti_mc2_context *context, int handle);
    uint32_t (*count_finished)(tutti_mc2_context *context, int handle);

    /* All turns have finished. Once the second is true, the workspace is as new. */
    void (*dismiss)(tutti_mc2_context *context);
    bool (*has_left)(tutti_mc2_context *context);
} tutti_mc2_protocol;

extern const tutti_mc2_protocol tutti_mc2_message_protocol, tutti_mc2_ring_protocol;

tutti_status tutti_mc2_client_use_entry(tutti_mc2_context *context, uint64_t offset);
tutti_status tutti_mc2_client_prepare(tutti_mc2_context *context, const tutti_mc2_order *order,
                                      int *handle);

/* Commits so many more turns, or as many as are left. */
tutti_status tutti_mc2_client_commit(tutti_mc2_context *context, int handle, uint32_t turns);
tutti_status tutti_mc2_client_wait(tutti_mc2_context *context, int handle);
tutti_status tutti_mc2_client_query(tutti_mc2_context *context, int handle, uint32_t *finished);
tutti_status tutti_mc2_client_finalize(tutti_mc2_context *context);

#endif
