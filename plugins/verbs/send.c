/* Sending on a link: packets from its slots, and loans of pinned memory. */
#include "link.h"

#include <stdatomic.h>
#include <string.h>

/* Pinning costs system calls, so less than this is copied. */
enum { LEAST_LOAN = 1 << 20, PART_BYTES = 4 << 20 };

/* Loans must not take the room that later links need. */
enum { ROOM_KEPT = 256 << 20 };

static void withdraw(struct ibv_mr **part)
{
    if (*part)
        pinned_withdraw(*part);
    *part = NULL;
}

void take_credit(tutti_link *link)
{
    sending *out = &link->out;
    const uint8_t count = atomic_load_explicit(&credits_of(link)->incoming, memory_order_acquire);
    const uint8_t gain = (uint8_t)(count - out->credited);

    if (gain > out->posted - out->credited) {
        link_refuse(link, "a credit for packets that it was never sent");
        return;
    }
    out->credited += gain;
    link->endpoint->has_moved |= gain > 0;
    while (out->repaid < TUTTI_MAX(out->credited, out->receipted))
        withdraw(&out->parts[out->repaid++ % SLOTS]);
}

static bool has_slot(const tutti_link *link)
{
    const sending *out = &link->out;

    return out->posted - out->credited < SLOTS && out->unconfirmed < SLOTS && !link->failure;
}

/* The queue pairs take turns, each for at least the threshold. */
static int choose_pair(tutti_link *link, size_t bytes)
{
    sending *out = &link->out;

    if (out->stripe_bytes >= link->endpoint->spec.rdma.stripe_bytes) {
        out->pair = (out->pair + 1) % link->pair_count;
        out->stripe_bytes = 0;
    }
    out->stripe_bytes += bytes;
    return out->pair;
}

static void send_packet(tutti_link *link, header h)
{
    const uint64_t number = link->out.posted++;
    const int pair = choose_pair(link, h.bytes);
    const greeting *theirs = &link->theirs;
    const size_t written = h.flags & IS_LENT ? 0 : h.bytes;

    if (link->out.posted - link->out.credited == SLOTS)
        h.flags |= WANTS_CREDIT;
    memcpy(outgoing_slot(link, number), &h, sizeof h);
    link->out.unconfirmed++;
    link->pairs[pair].written += written;
    link->pairs[pair].lent += h.bytes - written;
    link_submit(link, pair,
                (work){.kind = PACKET,
                       .opcode = IBV_WR_RDMA_WRITE_WITH_IMM,
                       .immediate = (uint32_t)number & ~CREDIT_NOTICE,
                       .local = outgoing_slot(link, number),
                       .bytes = sizeof h + written,
                       .remote = theirs->memory + slot_offset(theirs->packet_bytes, number % SLOTS),
                       .key = theirs->key});
}

static char *next_payload(const tutti_link *link)
{
    return outgoing_slot(link, link->out.posted) + sizeof(header);
}

static HcclResult make_way(tutti_link *link)
{
    if (link->out.loan_bytes || !has_slot(link))
        link_advance(link);
    return link->out.loan_bytes || !has_slot(link) ? link_await(link) : HCCL_SUCCESS;
}

HcclResult verbs_claim(tutti_link *link, size_t wanted, tutti_room *room)
{
    const HcclResult status = make_way(link);

    (void)wanted;
    *room = (tutti_room){next_payload(link), link->packet_bytes, TUTTI_PATH_NETWORK, 0};
    return status;
}

void verbs_post(tutti_link *link, const tutti_room *room, size_t bytes, const tutti_tag *tag)
{
    (void)room;
    send_packet(link, (header){*tag, .bytes = (uint32_t)bytes});
}

/* ---- Loans ---- */

bool verbs_reaches(const tutti_link *link, const void *data, size_t bytes)
{
    (void)link;
    (void)data;
    return bytes >= LEAST_LOAN && pinned_room() >= ROOM_KEPT;
}

/* No pin is kept for a later call, as the program may unmap its memory meanwhile. */
static void pin_part(tutti_link *link)
{
    sending *out = &link->out;

    link_hear_receipts(link);
    out->part = pinned_expose(link->endpoint->port, out->loan,
                              TUTTI_MIN(out->loan_bytes, (size_t)PART_BYTES));
}

static void offer(tutti_link *link, size_t bytes)
{
    sending *out = &link->out;
    header h = {out->tag, (uint32_t)bytes, IS_LENT, (uintptr_t)out->loan, .key = out->part->rkey};

    if (out->loan + bytes == (char *)out->part->addr + out->part->length) {
        h.flags |= WANTS_CREDIT | WANTS_RECEIPT;
        out->parts[out->posted % SLOTS] = out->part;
        out->part = NULL;
    }
    send_packet(link, h);
    out->last_lent = out->posted;
}

/* What cannot be pinned is copied. */
void continue_loan(tutti_link *link)
{
    sending *out = &link->out;

    while (out->loan_bytes && has_slot(link)) {
        const size_t bytes = TUTTI_MIN(out->loan_bytes, link->packet_bytes);

        if (!out->part)
            pin_part(link);
        if (out->part) {
            offer(link, bytes);
        } else {
            memcpy(next_payload(link), out->loan, bytes);
            verbs_post(link, NULL, bytes, &out->tag);
        }
        out->loan += bytes;
        out->loan_bytes -= bytes;
    }
}

HcclResult verbs_lend(tutti_link *link, const void *data, size_t bytes, const tutti_tag *tag)
{
    const HcclResult status = make_way(link);
    if (status != HCCL_SUCCESS)
        return status;

    link->out.loan = data;
    link->out.loan_bytes = bytes;
    link->out.tag = *tag;
    continue_loan(link);
    link_await(link);
    return HCCL_SUCCESS;
}

HcclResult verbs_settle(tutti_link *link)
{
    const sending *out = &link->out;

    link_advance(link);
    const bool has_arrived =
        out->repaid == out->posted || (!out->unconfirmed && out->repaid >= out->last_lent);
    return has_arrived && !out->loan_bytes ? HCCL_SUCCESS : link_await(link);
}

/* The peer's READ then fails. */
void recall_loans(tutti_link *link)
{
    link->out.loan_bytes = 0;
    withdraw(&link->out.part);
    for (size_t i = 0; i < SLOTS; i++)
        withdraw(&link->out.parts[i]);
}
