/* mailbox.h - how endpoints hand each other their memory.
 *
 * Each process listens on one socket. A letter brings the sender's segment, bell and arena; a
 * thread maps them at once, so that no descriptors pile up, and keeps them until the addressee
 * asks. Any thread may call these functions.
 */
#ifndef TUTTI_SHM_MAILBOX_H
#define TUTTI_SHM_MAILBOX_H

#include <tutti/transport.h>

extern const tutti_services *services;

/* A process with which this one has links. */
typedef struct neighbour {
    tutti_address address;
    bool is_this_process;
    void *bell;
    const char *arena; /* NULL if it could not be mapped */
    size_t arena_bytes;
    int users;
    struct neighbour *next;
} neighbour;

typedef struct letter {
    uint64_t id[2];
    int from, to;
    neighbour *sender;
    char *segment;
    size_t segment_bytes;
    int error; /* an errno, if the above could not be mapped */
    struct letter *next;
} letter;

HcclResult mailbox_open(const tutti_services *library, tutti_address *own);

HcclResult mailbox_send(const tutti_lane_spec *spec, int peer, const tutti_address *address,
                        int segment_fd);

/* NULL if it has not come. With a negative peer, any letter for this endpoint. */
letter *mailbox_take(const tutti_lane_spec *spec, int peer);

void letter_discard(letter *l);

#endif
