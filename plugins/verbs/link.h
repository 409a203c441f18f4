/* link.h - reliable queue pairs to one peer, as a FIFO each way.
 *
 * Packet n goes from the sender's slot n % SLOTS to the receiver's by one WRITE_WITH_IMM, whose
 * immediate value is n. So any queue pair may carry it. Of a loan only the header goes that way,
 * and the receiver fills the rest of the slot with a READ. It returns slots by writing its count of
 * released packets into the sender's memory: a credit.
 *
 * A TCP socket carries the greetings, and then receipts. These repeat a credit where the sender
 * depends on it, as the kernel delivers them even after the receiver has exited. The socket's end
 * tells that the peer has gone.
 */
#ifndef TUTTI_VERBS_LINK_H
#define TUTTI_VERBS_LINK_H

#include "pinned.h"

#include "base/array.h"
#include "base/clock.h"

extern const tutti_services *services;

enum { SLOTS = 8, MOST_PACKET_BYTES = 256 << 10, LEAST_PACKET_BYTES = 4 << 10 };

/* A send queue holds up to SLOTS each of packets, reads and credits. */
enum { QUEUE_DEPTH = 3 * SLOTS };

/* Of two queues, for each queue pair. */
enum { COMPLETIONS_PER_PAIR = 2 * QUEUE_DEPTH };

/* ---- On the wire ---- */

#define GREETING_MARK UINT64_C(0x3162767469747574)

typedef struct greeting {
    uint64_t mark;
    uint64_t memory; /* where the link's starts */
    uint32_t key, packet_bytes;
    uint8_t gid[16];
    uint16_t lid;
    uint8_t address_kind, needs_global_route, mtu, reads_served;
    uint16_t pair_count;
    uint32_t pairs[TUTTI_MOST_QUEUE_PAIRS]; /* their numbers */
} greeting;

enum {
    IS_LENT = 1,
    WANTS_CREDIT = 2, /* at once, and with a completion, as the sender may be asleep */
    WANTS_RECEIPT = 4
};

typedef struct header {
    tutti_tag tag;
    uint32_t bytes, flags;
    uint64_t address; /* of a loan */
    uint32_t key;
    uint32_t unused[7]; /* the payload starts a cache line */
} header;

/* An immediate value is this, or a packet's number without this bit. */
#define CREDIT_NOTICE UINT32_C(0x80000000)

/* A link's memory starts with this. Its incoming slots follow, and then its outgoing ones. A count
 * is one byte, so that it never arrives torn. */
typedef struct credits {
    _Atomic uint8_t incoming;
    uint8_t outgoing, unused[62];
} credits;

static inline size_t slot_offset(size_t packet_bytes, size_t slot)
{
    return sizeof(credits) + slot * (sizeof(header) + packet_bytes);
}

static inline size_t link_bytes(size_t packet_bytes)
{
    return slot_offset(packet_bytes, 2 * SLOTS);
}

/* ---- At either end ---- */

struct tutti_endpoint {
    tutti_lane_spec spec;
    const rdma_port *port;
    struct ibv_comp_channel *events;
    size_t packet_bytes; /* that links have, if there is room */
    tutti_link *links;
    tutti_link *awaited; /* those that have held something up since the last flush */
    bool has_moved;      /* since then */
};

typedef struct queue_pair {
    struct ibv_qp *qp;
    uint32_t inline_bytes;
    uint64_t written, lent; /* bytes of payload */
} queue_pair;

typedef struct sending {
    uint64_t posted, credited, receipted, repaid; /* counts of packets */
    int unconfirmed;                              /* those that the device has yet to deliver */
    int pair;                                     /* in use */
    size_t stripe_bytes;                          /* that it has taken in this turn */

    /* What is left of a loan. It is pinned in parts, so that pinning overlaps with reading. */
    const char *loan;
    size_t loan_bytes;
    tutti_tag tag;
    struct ibv_mr *part;
    struct ibv_mr *parts[SLOTS]; /* those wholly offered, by the slot of their last packet */
    uint64_t last_lent;
} sending;

typedef enum slot_state { EMPTY, FETCHING, FULL } slot_state;

typedef struct receiving {
    uint64_t released, reported; /* counts of packets */
    uint64_t last_urgent;
    int unconfirmed; /* credits */
    tutti_time reported_at;
    slot_state states[SLOTS];
    header headers[SLOTS]; /* checked copies, out of the peer's reach */
} receiving;

typedef enum stage { DIALLING, GREETED, PAIRED, READY } stage;

struct tutti_link {
    tutti_endpoint *endpoint;
    int peer, socket;
    stage stage;
    greeting theirs;
    char heard[sizeof(greeting)]; /* the start of the socket's next message */
    size_t heard_bytes;

    struct ibv_mr *memory;
    size_t slot_bytes;   /* of payload, here */
    size_t packet_bytes; /* the less of that and the peer's */
    struct ibv_cq *completions;
    queue_pair pairs[TUTTI_MOST_QUEUE_PAIRS];
    int pair_count;

    sending out;
    receiving in;

    /* What has arrived can be read after either. */
    bool has_gone;
    HcclResult failure;
    const char *cause;

    bool is_awaited;
    tutti_link *next_awaited, *next;
};

static inline credits *credits_of(const tutti_link *link)
{
    return link->memory->addr;
}

static inline char *incoming_slot(const tutti_link *link, uint64_t packet)
{
    return (char *)link->memory->addr + slot_offset(link->slot_bytes, packet % SLOTS);
}

static inline char *outgoing_slot(const tutti_link *link, uint64_t packet)
{
    return (char *)link->memory->addr + slot_offset(link->slot_bytes, SLOTS + packet % SLOTS);
}

/* ---- connect.c ---- */

/* Does what it can of setting a link up, once it has its socket. */
HcclResult link_pair(tutti_link *link);
void link_dismantle(tutti_link *link);

/* ---- progress.c ---- */

typedef enum work_kind { PACKET, CREDIT, FETCH, ARRIVAL } work_kind;

typedef struct work {
    work_kind kind;
    int slot; /* of a fetch */
    enum ibv_wr_opcode opcode;
    uint32_t immediate;
    void *local; /* in the link's memory */
    size_t bytes;
    uint64_t remote;
    uint32_t key;
} work;

void link_submit(tutti_link *link, int pair, work w);
void link_expect_arrival(tutti_link *link, int pair);

/* Sees to completions and credits, and goes on with a loan. */
void link_advance(tutti_link *link);

/* Whether the socket has brought a whole message. */
bool link_hear(tutti_link *link, void *message, size_t bytes);
void link_hear_receipts(tutti_link *link);
void link_send_receipt(const tutti_link *link);

/* Notes that the peer has broken the protocol. `cause` completes "it has sent ...". */
void link_refuse(tutti_link *link, const char *cause);

/* Has the link seen to at the next flush. HCCL_E_AGAIN, unless waiting is of no use. */
HcclResult link_await(tutti_link *link);

/* ---- send.c ---- */

void take_credit(tutti_link *link);
void continue_loan(tutti_link *link);
void recall_loans(tutti_link *link);

HcclResult verbs_claim(tutti_link *link, size_t wanted, tutti_room *room);
void verbs_post(tutti_link *link, const tutti_room *room, size_t bytes, const tutti_tag *tag);
bool verbs_reaches(const tutti_link *link, const void *data, size_t bytes);
HcclResult verbs_lend(tutti_link *link, const void *data, size_t bytes, const tutti_tag *tag);
HcclResult verbs_settle(tutti_link *link);

/* ---- receive.c ---- */

void take_packet(tutti_link *link, int pair, uint32_t number, size_t bytes);
void give_credit(tutti_link *link);
void give_credit_if_due(tutti_link *link);

HcclResult verbs_peek(tutti_link *link, tutti_packet *packet);
HcclResult verbs_release(tutti_link *link);

#endif
