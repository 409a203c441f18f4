/* Receiving on a link: checking packets, showing them, and returning their slots. */
#include "link.h"

#include <string.h>

static bool is_sound(const tutti_link *link, const header *h, size_t bytes_written)
{
    if (h->bytes > link->packet_bytes)
        return false;
    if (h->flags & IS_LENT)
        return h->bytes > 0 && bytes_written == sizeof *h;
    return bytes_written == sizeof *h + h->bytes;
}

/* The lender's device checks the address against what was lent. */
static void fetch(tutti_link *link, int pair, int slot)
{
    const header *h = &link->in.headers[slot];

    link_submit(link, pair,
                (work){.kind = FETCH,
                       .slot = slot,
                       .opcode = IBV_WR_RDMA_READ,
                       .local = incoming_slot(link, (uint64_t)slot) + sizeof *h,
                       .bytes = h->bytes,
                       .remote = h->address,
                       .key = h->key});
}

void take_packet(tutti_link *link, int pair, uint32_t number, size_t bytes)
{
    receiving *in = &link->in;
    const uint32_t ahead = (number - (uint32_t)in->released) & ~CREDIT_NOTICE;
    const int slot = (int)(number % SLOTS);
    header *h = &in->headers[slot];

    if (ahead >= SLOTS || in->states[slot] != EMPTY) {
        link_refuse(link, "a packet out of turn");
        return;
    }
    memcpy(h, incoming_slot(link, number), sizeof *h);
    if (!is_sound(link, h, bytes)) {
        link_refuse(link, "a packet of a wrong length");
        return;
    }
    if (h->flags & WANTS_CREDIT)
        in->last_urgent = TUTTI_MAX(in->last_urgent, in->released + ahead + 1);
    in->states[slot] = h->flags & IS_LENT ? FETCHING : FULL;
    if (h->flags & IS_LENT)
        fetch(link, pair, slot);
    give_credit_if_due(link);
}

/* Always by the first queue pair, so that no credit overtakes another. */
void give_credit(tutti_link *link)
{
    receiving *in = &link->in;
    const bool is_urgent = in->reported < in->last_urgent;

    if (in->unconfirmed == SLOTS)
        return;
    in->unconfirmed++;
    in->reported = in->released;
    credits_of(link)->outgoing = (uint8_t)in->released;
    link_submit(link, 0,
                (work){.kind = CREDIT,
                       .opcode = is_urgent ? IBV_WR_RDMA_WRITE_WITH_IMM : IBV_WR_RDMA_WRITE,
                       .immediate = CREDIT_NOTICE,
                       .local = &credits_of(link)->outgoing,
                       .bytes = 1,
                       .remote = link->theirs.memory + offsetof(credits, incoming),
                       .key = link->theirs.key});
}

void give_credit_if_due(tutti_link *link)
{
    const receiving *in = &link->in;
    const uint64_t owed = in->released - in->reported;

    if (owed >= SLOTS / 2 || (owed && in->reported < in->last_urgent))
        give_credit(link);
}

HcclResult verbs_peek(tutti_link *link, tutti_packet *packet)
{
    const receiving *in = &link->in;
    const size_t slot = in->released % SLOTS;

    if (in->states[slot] != FULL)
        link_advance(link);
    if (in->states[slot] != FULL)
        return link_await(link);
    *packet = (tutti_packet){incoming_slot(link, slot) + sizeof(header), in->headers[slot].bytes,
                             in->headers[slot].tag};
    return HCCL_SUCCESS;
}

HcclResult verbs_release(tutti_link *link)
{
    const size_t slot = link->in.released++ % SLOTS;

    link->in.states[slot] = EMPTY;
    give_credit_if_due(link);
    if (link->in.headers[slot].flags & WANTS_RECEIPT)
        link_send_receipt(link);
    return HCCL_SUCCESS;
}
