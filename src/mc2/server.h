/* server.h - a server that resides on the AICPU thread, and how its client talks to it.
 *
 * There are two kinds: one reads messages and runs plans, and the other is a CCU program. Each
 * takes its orders from the workspace.
 */
#ifndef TUTTI_MC2_SERVER_H
#define TUTTI_MC2_SERVER_H

#include "mc2/client.h"

typedef struct tutti_mc2_server_kind {
    size_t workspace_bytes, scratch_bytes; /* the second follows the first */
    const tutti_mc2_protocol *protocol;

    /* Makes context->server, and describes it in context->shown. */
    tutti_status (*open)(tutti_mc2_context *context);

    /* Does a bounded amount of work, and never finishes. A failure raises the twin's alarm. */
    tutti_progress (*serve)(tutti_mc2_context *context);

    /* Gives up the turn under way, and frees context->server. It follows a failed opening too. */
    void (*close)(tutti_mc2_context *context);
} tutti_mc2_server_kind;

extern const tutti_mc2_server_kind tutti_mc2_message_server, tutti_mc2_ccu_server;

/* Has an opened server reside until the communicator or its twin stops, or it is evicted. Either
 * closes it, and so does a failure here. Evicting returns when the server has gone. */
tutti_status tutti_mc2_server_settle(tutti_mc2_context *context);
void tutti_mc2_server_evict(tutti_mc2_context *context);

/* For `serve`: it has nothing to do; or has a failure that is no peer's, with the thread's latest
 * message. */
tutti_progress tutti_mc2_server_doze(void);
tutti_progress tutti_mc2_server_fail(tutti_mc2_context *context, tutti_status status);

/* Queues one run of a CCU server's program. Any thread may call it. */
tutti_status tutti_mc2_server_launch(tutti_mc2_context *context);

#endif
