/* grapevine_state.h - what grapevine.c and post.c share. All of it is under the grapevine's lock.
 */
#ifndef TUTTI_NET_GRAPEVINE_STATE_H
#define TUTTI_NET_GRAPEVINE_STATE_H

#include "base/array.h"
#include "net/conduit.h"
#include "net/grapevine.h"

typedef struct header {
    enum { ASK, BULLETIN, FAREWELL } kind;
    uint32_t unused;
    tutti_topic topic;
} header;

/* Only the end that has dialled asks. If the other closes, it dials again to see who lives. */
typedef struct connection {
    tutti_conduit conduit; /* its socket is -1 until the next dial */
    bool is_outgoing;
    TUTTI_ARRAY(tutti_topic) followed; /* by the process that has dialled this one */

    tutti_contact contact;
    tutti_switchboard *board;
    tutti_time silence;
    int interests, dials;       /* the latter since anything was heard */
    tutti_time unreached_since; /* when one of these first found no way, or 0 */
    tutti_loss loss;
    tutti_time lost_at;
    struct connection *next;
} connection;

/* ---- grapevine.c ---- */

/* The first of the list. */
connection *tutti_grapevine_connections(void);

/* Finds the outgoing connection to that process, or dials one. NULL if memory ran out. */
connection *tutti_grapevine_connect(const tutti_post *post, const tutti_contact *contact);

/* Does nothing between two dials. */
void tutti_grapevine_tell(connection *c, header h, const void *body, size_t bytes);

void tutti_grapevine_hang_up_on_callers(void);

/* Frees the incoming connections that have ended, and the outgoing ones that no post needs. */
void tutti_grapevine_sweep(void);

/* ---- post.c ---- */

/* On a connection that has just been dialled. */
void tutti_posts_ask_again(connection *c);

void tutti_posts_receive(connection *c, const header *h, const char *body, size_t bytes);
void tutti_posts_report_loss(const connection *c);

/* Frees what has ended, which a post's own functions may not do under their caller's feet. */
void tutti_posts_sweep(void);

void tutti_posts_say_farewell(void); /* as the process exits */
void tutti_posts_forget(void);       /* in a forked child */

#endif
