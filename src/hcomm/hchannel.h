/* hchannel.h - an HCOMM channel: a remote, and what its ends have told each other.
 *
 * Each time a channel is acquired, its end sends a letter with its number of notifies and the
 * memory that it has not shown before. Any thread may call these functions, and only those block
 * that say so.
 */
#ifndef TUTTI_HCOMM_HCHANNEL_H
#define TUTTI_HCOMM_HCHANNEL_H

#include "base/clock.h"
#include "base/lock.h"
#include "base/pool.h"
#include "hcomm/memory.h"
#include "remote/remote.h"

typedef struct tutti_hchannel_spec {
    CommEngine engine;
    bool maps;                           /* the program may dereference the peer's addresses */
    tutti_time patience;                 /* for a transfer that does not move */
    tutti_regions *exposed;              /* held; NULL for a set of its own, which letters fill */
    tutti_regions *imported;             /* held, or NULL: more that the peer may have */
    struct tutti_connection *connection; /* its maker's, if it has no communicator */
} tutti_hchannel_spec;

/* A region of the peer's. */
typedef struct tutti_view_of_peer {
    tutti_region region;
    uint64_t seen_at; /* the address that the program uses for its start */
    CommMemType type;
    char *tag;
} tutti_view_of_peer;

/* What an end shows in its next letter. */
typedef struct tutti_showing {
    uint32_t notifies;
    const tutti_exhibit *exhibits;
    size_t count;
    const void *note; /* the program's exchange info */
    uint32_t note_bytes;
} tutti_showing;

typedef struct tutti_hchannel {
    tutti_pooled pooled;
    atomic_int users;
    ChannelHandle handle;
    tutti_hchannel_spec spec;
    tutti_remote *_Atomic remote; /* NULL until it is attached */
    _Atomic uint32_t notifies, peer_notifies;
    atomic_bool is_ready; /* the peer's first letter has been read */

    tutti_lock lock; /* for all below */
    struct {
        uint64_t letters, with_news;
    } told, heard;
    uint64_t given_up_on; /* the latest letter whose answer it has awaited in vain */
    bool awaits_news;     /* the latest letter that it sent had some */
    bool has_own_regions;
    TUTTI_ARRAY(tutti_exhibit) shown;
    TUTTI_ARRAY(tutti_view_of_peer) views;
    struct {
        void *data;
        uint32_t bytes;
        uint64_t serial; /* the later it came, the higher; 0 if there is none */
    } note;
    struct {
        CommMem *memories;
        char **tags;
        size_t count;
    } lists; /* as the program was last given them */
} tutti_hchannel;

/* ---- hchannel.c ---- */

/* The caller is its first user. */
tutti_status tutti_hchannel_create(const tutti_hchannel_spec *spec, tutti_hchannel **result);
tutti_status tutti_hchannel_attach(tutti_hchannel *channel, tutti_hub *hub, int peer, uint64_t key);

/* Blocks as tutti_hub_linger does, if something that was posted has yet to go. */
void tutti_hchannel_linger(const tutti_hchannel *channel);

/* Ends the handle and the remote. False if that had been done. */
bool tutti_hchannel_close(tutti_hchannel *channel);

/* Whether it is attached, and has neither failed nor been closed. It raises nothing. */
bool tutti_hchannel_is_sound(const tutti_hchannel *channel);

/* Checks a user's handle. The caller becomes a user. */
tutti_status tutti_hchannel_find(ChannelHandle handle, tutti_hchannel **result);
void tutti_hchannel_hold(tutti_hchannel *channel);
void tutti_hchannel_release(tutti_hchannel *channel);

/* ---- letters.c, for an attached channel ---- */

tutti_status tutti_hchannel_tell(tutti_hchannel *channel, const tutti_showing *showing);

/* Reads what has come. HCCL_E_AGAIN, with no message, while the answer to a letter with news is
 * missing. */
tutti_status tutti_hchannel_listen(tutti_hchannel *channel);

/* Blocks until the answer to any letter is there too, or for a second: an end that has no news does
 * not wait when it is acquired, yet its peer may have some. False after that second, which it
 * spends only once for a letter. */
bool tutti_hchannel_catch_up(tutti_hchannel *channel);

/* Checks a range or a notify of the peer's, and gives the address that the peer knows it by. Both
 * catch up before they refuse. */
tutti_status tutti_hchannel_locate(tutti_hchannel *channel, const void *seen_at, uint64_t bytes,
                                   uint64_t *address);
tutti_status tutti_hchannel_check_peer_notify(tutti_hchannel *channel, uint32_t index);

tutti_view_of_peer tutti_hchannel_first_view(tutti_hchannel *channel); /* or zeros */

/* The lists last until a later call finds that they have grown. */
tutti_status tutti_hchannel_list(tutti_hchannel *channel, uint32_t *count, CommMem **memories,
                                 char ***tags);

uint64_t tutti_hchannel_note_serial(tutti_hchannel *channel);

/* With NULL for `into`, the note is dropped. If there is too little room, it stays. */
tutti_status tutti_hchannel_take_note(tutti_hchannel *channel, void *into, uint32_t room,
                                      uint32_t *bytes);

#endif
