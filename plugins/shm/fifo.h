/* fifo.h - the packets of a link. The functions are those of tutti_transport.
 *
 * Writing to memory that one has just read is several times faster than writing to memory that the
 * peer has in its cache. So a rank that also sends keeps the slot which it has read, and fills that
 * next. Each side always owns at least half its share, so neither direction can starve the other.
 */
#ifndef TUTTI_SHM_FIFO_H
#define TUTTI_SHM_FIFO_H

#include "mailbox.h"
#include "segment.h"

enum { NO_SLOT = -1 };

struct tutti_endpoint {
    tutti_lane_spec spec;
    geometry geometry;
    int fd;
    mapping *mapping;
    char *segment;
    const char *arena;
    size_t arena_bytes;

    tutti_link *links;
    tutti_link *touched; /* since the last flush */

    int next_common;
    uint32_t reserved_commons;          /* a bit for each that has its pages */
    int common_readers[2 * MOST_SLOTS]; /* links whose receipt is still to come */
};

struct tutti_link {
    tutti_endpoint *endpoint;
    board *own, *peers;
    uint64_t sent, confirmed, received; /* numbers of cells */
    uint64_t last_loan;                 /* `sent` after the latest loan */
    uint32_t kept;                      /* the high half of the receipt */
    bool is_touched, holds_loan;
    tutti_link *next_touched;

    int claimed;                  /* a slot, or NO_SLOT */
    int owned;                    /* slots that are free, claimed or under way to the peer */
    int free_count;               /* the last of them is the warmest */
    uint8_t free[2 * MOST_SLOTS]; /* those of the lower rank's half are numbered first */
    uint32_t unreserved;          /* a bit for each own slot that has no pages yet */
    char *slots[2 * MOST_SLOTS];
    struct {
        uint8_t cargo, slot;
    } under_way[CELLS];

    int peer;
    bool has_written; /* its letter */
    letter *letter;   /* the peer's */
    const tutti_address *address;
    int64_t probed_at; /* when the peer's process was last looked for */
    bool has_ended;
    tutti_link *next;
};

/* Makes sure that using a part of the own segment will bring no SIGBUS. */
HcclResult fifo_reserve(const tutti_endpoint *endpoint, const char *memory, size_t bytes);

/* Sets up a link whose two boards are known. */
void fifo_start(tutti_link *link);

/* Has the peer's bell rung at the next flush. */
void fifo_touch(tutti_link *link);

HcclResult fifo_claim(tutti_link *link, size_t wanted, tutti_room *room);
HcclResult fifo_claim_common(tutti_link *const *links, size_t count, size_t wanted,
                             tutti_room *room);
void fifo_post(tutti_link *link, const tutti_room *room, size_t bytes, const tutti_tag *tag);
bool fifo_reaches(const tutti_link *link, const void *data, size_t bytes);
HcclResult fifo_lend(tutti_link *link, const void *data, size_t bytes, const tutti_tag *tag);
HcclResult fifo_settle(tutti_link *link);
HcclResult fifo_peek(tutti_link *link, tutti_packet *packet);
HcclResult fifo_release(tutti_link *link);
void fifo_flush(tutti_endpoint *endpoint);

#endif
