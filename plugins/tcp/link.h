/* link.h - TCP connections to one peer, as a FIFO each way. The functions are those of
 * tutti_transport.
 *
 * On the wire a packet is a header and its payload. Flow control is TCP's own. A packet is shown
 * to its reader in parts as it arrives, so reducing overlaps with receiving. With detours the
 * stream of bytes is dealt out to the connections in stripes, whatever packets it holds.
 */
#ifndef TUTTI_TCP_LINK_H
#define TUTTI_TCP_LINK_H

#include <tutti/transport.h>

extern const tutti_services *services;

enum { WHOLE_ELEMENTS = 16 }; /* any multiple of this many bytes holds whole elements */

enum { STRIPE_BYTES = 128 << 10 };

typedef struct header {
    tutti_tag tag;
    uint64_t bytes;
    uint64_t mark; /* by which a stream that has lost its place is recognised */
} header;

#define HEADER_MARK UINT64_C(0x3170637469747574)

/* Holds the bytes from `start` up to `end`. */
typedef struct buffer {
    char *data;
    size_t start, end;
} buffer;

struct tutti_endpoint {
    tutti_lane_spec spec;
    size_t packet_bytes, buffer_bytes;
    tutti_link *links;
    tutti_link *blocked; /* those that the socket has held up, and maybe still does */
};

struct tutti_link {
    tutti_endpoint *endpoint;
    int peer;
    int sockets[1 + TUTTI_MOST_DETOURS], socket_count;
    uint64_t sent_by[1 + TUTTI_MOST_DETOURS];
    uint64_t sent, received; /* positions in the two streams */
    int error;               /* an errno with which sending has failed */

    buffer out;
    const char *loan; /* follows what is in `out` */
    size_t loan_bytes;

    buffer in;
    bool has_header;
    tutti_tag tag;
    uint64_t bytes_to_come; /* of the present packet, those in `in` included */
    size_t shown;

    bool is_blocked, wants_input;
    tutti_link *next_blocked, *next;
};

/* Where a stream goes on from a position: by which socket, and for how many bytes. */
typedef struct stripe {
    int index;
    size_t bytes;
} stripe;

static inline stripe stripe_at(const tutti_link *link, uint64_t position)
{
    if (link->socket_count == 1)
        return (stripe){0, SIZE_MAX};
    return (stripe){(int)(position / STRIPE_BYTES % (uint64_t)link->socket_count),
                    STRIPE_BYTES - position % STRIPE_BYTES};
}

static inline size_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* Has the link seen to at the next flush. */
void link_block(tutti_link *link);

/* `error` is an errno, or 0 if the peer has closed the connection. */
HcclResult link_fail(const tutti_link *link, int error);

/* Gives the socket what it will take. False if something is left. */
bool tcp_push(tutti_link *link);

HcclResult tcp_claim(tutti_link *link, size_t wanted, tutti_room *room);
void tcp_post(tutti_link *link, const tutti_room *room, size_t bytes, const tutti_tag *tag);
HcclResult tcp_lend(tutti_link *link, const void *data, size_t bytes, const tutti_tag *tag);

HcclResult tcp_peek(tutti_link *link, tutti_packet *packet);
HcclResult tcp_release(tutti_link *link);
HcclResult tcp_read(tutti_link *link, const tutti_tag *tag, void *into, size_t most, size_t *got);

#endif
