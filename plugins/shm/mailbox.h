/* mailbox.h - how endpoints hand each other their memory.
 *
 * Each process listens on one socket. A letter brings the sender's segment, bell and arena; a
 * thread maps them at once, so that no descriptors pile up, and keeps them until the addressee
 * asks. Any thread may call these functions.
 */
#ifndef TUTTI_SHM_MAILBOX_H
#define TUTTI_SHM_MAILBOX_H

#include "mapping.h"
#include "segment.h"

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
    char *common, *half; /* the parts of its segment that concern the addressee */
    size_t common_bytes, half_bytes;
    mapping *mapping; /* in which they lie, if the sender is of this process */
    int error;        /* an errno, if the above could not be mapped; EPIPE if the sender has left */
    struct letter *next;
} letter;

HcclResult mailbox_open(const tutti_services *library, tutti_address *own);

HcclResult mailbox_send(const tutti_lane_spec *spec, int peer, const tutti_address *address,
                        const geometry *g, int segment_fd);

/* False if that process has ended. */
bool mailbox_exists(const tutti_address *address);

/* Answers the letters for this lane, present and future, with word that it has been left. */
void mailbox_leave(const tutti_lane_spec *spec);

/* NULL if it has not come. */
letter *mailbox_take(const tutti_lane_spec *spec, int peer);

void letter_discard(letter *l);

#endif
