/* context.h - what an opResCtx stands for: a workspace, a resident server, and its one client.
 *
 * The server's collectives run on a twin of the communicator, and so keep no order with the
 * program's own calls or with other contexts. When either of the two stops, so does the other. A
 * context lasts as long as the communicator's engine, and then until its last user lets go.
 */
#ifndef TUTTI_MC2_CONTEXT_H
#define TUTTI_MC2_CONTEXT_H

#include "comm/comm.h"
#include "engine/resource.h"
#include "mc2/client.h"
#include "mc2/server.h"
#include "mc2/tiling.h"

struct tutti_mc2_context {
    tutti_pooled pooled;
    tutti_mc2_resources shown; /* the opResCtx */
    tutti_resource resource;
    int users;

    tutti_mc2_menu menu;
    _Atomic uint64_t offsets[TUTTI_MC2_MOST_ENTRIES]; /* of the entries, in the latest tiling */
    int rank, size;
    char *workspace;

    HcclComm comm, twin;
    tutti_engine *comm_engine; /* not held, so only for the server */
    tutti_engine *engine;      /* the twin's */

    const tutti_mc2_server_kind *kind;
    void *server;
    tutti_stream *stream; /* on which the server resides */
    atomic_uint launches; /* of a CCU server, whose runs have not ended */
    const char *_Atomic last_algorithm;
    atomic_bool has_failed; /* the server has gone for good, and touches no buffer */
    tutti_failure failure;

    tutti_mc2_client client;
};

/* Finds or makes the context for a menu. The communicator is locked, and has not stopped. */
tutti_status tutti_mc2_context_get(tutti_comm *comm, const tutti_mc2_menu *menu, void **opResCtx);

/* Finds the context of an opResCtx, or of a copy of one. Any thread may call these three. */
tutti_status tutti_mc2_context_hold(const void *opResCtx, tutti_mc2_context **context);
void tutti_mc2_context_release(tutti_mc2_context *context);

/* TUTTI_OK, or the failure that has ended its server, which is raised. */
static inline tutti_status tutti_mc2_context_status(const tutti_mc2_context *context)
{
    return context->has_failed ? tutti_failure_raise(&context->failure) : TUTTI_OK;
}

enum { TUTTI_MC2_NO_ENTRY = -1 };

/* The operator's entry at that offset, or else its first, or else TUTTI_MC2_NO_ENTRY. */
int tutti_mc2_find_entry(const tutti_mc2_context *context, tutti_operator op, uint64_t offset);

/* For an operator that has none. */
tutti_status tutti_mc2_fail_no_entry(tutti_operator op);

#endif
