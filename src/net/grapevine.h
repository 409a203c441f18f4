/* grapevine.h - how ranks hear of each other, apart from the paths of their data.
 *
 * Each rank of a communicator keeps a post, with a bulletin. Whoever has asked for that bulletin
 * also gets each one that is published later, and learns when the post is gone, and how. One thread
 * serves all posts of a process, and they share its connections.
 *
 * One lock covers everything here. It is held when a post's functions are called, and the caller
 * of any function below holds it, but for the first three. Nothing blocks.
 */
#ifndef TUTTI_NET_GRAPEVINE_H
#define TUTTI_NET_GRAPEVINE_H

#include "net/local.h"
#include "net/switchboard.h"

#define TUTTI_GRAPEVINE_TICK (100 * TUTTI_MILLISECOND)

/* Where a process is reached: by its name on this host, unless it has an address. */
typedef struct tutti_contact {
    char name[TUTTI_LOCAL_NAME_BYTES];
    tutti_ip ip;
} tutti_contact;

typedef struct tutti_topic {
    uint64_t id[2];
    int64_t rank;
} tutti_topic;

typedef enum tutti_loss {
    TUTTI_LOSS_NONE,
    TUTTI_LOSS_FAREWELL, /* the post was closed, or its process exited with status 0 */
    TUTTI_LOSS_ENDED,    /* nobody listens there any more */
    TUTTI_LOSS_SILENT    /* its host does not answer */
} tutti_loss;

typedef struct tutti_post tutti_post;

typedef struct tutti_post_kind {
    /* The bulletin lasts until the next call. */
    const void *(*write)(tutti_post *post, size_t *bytes);
    /* With no bytes, the peer's process lives but has not opened its post yet. */
    void (*hear)(tutti_post *post, int peer, const char *bulletin, size_t bytes);
    /* Unless it `was_followed`, that is, had answered and not been pruned since, a farewell may
     * have been missed. */
    void (*lose)(tutti_post *post, int peer, tutti_loss loss, bool was_followed);
    void (*tick)(tutti_post *post, tutti_time now);
} tutti_post_kind;

struct tutti_post {
    const tutti_post_kind *kind;
    tutti_topic topic;
    tutti_switchboard *board; /* if any peer has an address */
    tutti_time silence;       /* within which a silent host is to be noticed */

    struct interest *interests; /* the rest starts as zeros */
    tutti_post *next;
};

/* Starts the thread, unless it runs, and gives this process's name. */
tutti_status tutti_grapevine_start(char name[TUTTI_LOCAL_NAME_BYTES]);

void tutti_grapevine_lock(void);
void tutti_grapevine_unlock(void);

/* Walks the open posts, starting from NULL. */
tutti_post *tutti_post_next(const tutti_post *previous);

void tutti_post_open(tutti_post *post);
void tutti_post_publish(tutti_post *post);
void tutti_post_close(tutti_post *post); /* publishes once more; not for a post's own functions */

/* Asks a peer for its bulletin, unless an answer is still due. */
void tutti_post_ask(tutti_post *post, int peer, const tutti_contact *contact);

/* Stops following those peers for which `keeps` is false. */
void tutti_post_prune(tutti_post *post, bool (*keeps)(const tutti_post *post, int peer));

#endif
