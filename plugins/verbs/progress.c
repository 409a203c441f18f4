/* A link's dealings with the device and with its socket, and how it fails. */
#include "link.h"

#include <arpa/inet.h>
#include <errno.h>
#include <string.h>
#include <sys/socket.h>

/* ---- Failures ---- */

/* Only the first counts, as the device then fails all other work too. */
static void note_failure(tutti_link *link, HcclResult failure, const char *cause)
{
    if (link->failure)
        return;
    link->failure = failure;
    link->cause = cause;
}

void link_refuse(tutti_link *link, const char *cause)
{
    note_failure(link, HCCL_E_ROCE_TRANSFER, cause);
}

static HcclResult explain_failure(const tutti_link *link)
{
    const tutti_endpoint *endpoint = link->endpoint;

    if (link->failure == HCCL_E_ROCE_TRANSFER)
        services->report("rank %d has sent %s; see that all ranks run one version of Tutti",
                         link->peer, link->cause);
    else
        services->report("the RDMA link from rank %d to rank %d by %s has failed: %s; see whether "
                         "that rank lives, and check the network, or leave verbs out of "
                         "TUTTI_TRANSPORTS",
                         endpoint->spec.rank, link->peer, port_device(endpoint->port), link->cause);
    return link->failure;
}

HcclResult link_await(tutti_link *link)
{
    /* That a peer has gone is no fault of the link's, and the library tells it better. */
    if (link->failure == HCCL_E_REMOTE)
        link_hear_receipts(link);
    if (link->failure == HCCL_E_ROCE_TRANSFER || (link->failure && !link->has_gone))
        return explain_failure(link);

    if (!link->is_awaited) {
        link->is_awaited = true;
        link->next_awaited = link->endpoint->awaited;
        link->endpoint->awaited = link;
    }
    return HCCL_E_AGAIN;
}

/* ---- The socket ---- */

bool link_hear(tutti_link *link, void *message, size_t bytes)
{
    if (link->has_gone)
        return false;

    const ssize_t got =
        recv(link->socket, link->heard + link->heard_bytes, bytes - link->heard_bytes, 0);
    if (got <= 0) {
        link->has_gone = got == 0 || (errno != EAGAIN && errno != EINTR);
        return false;
    }
    link->heard_bytes += (size_t)got;
    if (link->heard_bytes < bytes)
        return false;
    memcpy(message, link->heard, bytes);
    link->heard_bytes = 0;
    return true;
}

void link_hear_receipts(tutti_link *link)
{
    for (uint64_t count; link->stage == READY && link_hear(link, &count, sizeof count);) {
        if (count < link->out.receipted || count > link->out.posted)
            link_refuse(link, "a receipt for packets that it was never sent");
        else
            link->out.receipted = count;
    }
}

/* The peer reads them before it asks for more, so the socket has room. */
void link_send_receipt(const tutti_link *link)
{
    send(link->socket, &link->in.released, sizeof link->in.released, MSG_NOSIGNAL);
}

/* ---- The device ---- */

/* A failed completion tells nothing but this. */
static uint64_t work_id(work_kind kind, int index)
{
    return (uint64_t)index << 8 | kind;
}

void link_submit(tutti_link *link, int pair, work w)
{
    const bool is_inline = w.kind != FETCH && w.bytes <= link->pairs[pair].inline_bytes;
    struct ibv_sge local = {(uintptr_t)w.local, (uint32_t)w.bytes, link->memory->lkey};
    struct ibv_send_wr request = {
        .wr_id = work_id(w.kind, w.slot),
        .sg_list = &local,
        .num_sge = 1,
        .opcode = w.opcode,
        .send_flags = is_inline ? IBV_SEND_INLINE : 0,
        .imm_data = htonl(w.immediate),
        .wr.rdma = {w.remote, w.key},
    };
    struct ibv_send_wr *refused;

    if (!link->failure && ibv_post_send(link->pairs[pair].qp, &request, &refused) != 0)
        note_failure(link, HCCL_E_REMOTE, "the device takes no more work");
    link->endpoint->has_moved = true;
}

void link_expect_arrival(tutti_link *link, int pair)
{
    struct ibv_recv_wr request = {.wr_id = work_id(ARRIVAL, pair)};
    struct ibv_recv_wr *refused;

    if (!link->failure && ibv_post_recv(link->pairs[pair].qp, &request, &refused) != 0)
        note_failure(link, HCCL_E_REMOTE, "the device takes no more work");
}

static void take_arrival(tutti_link *link, int pair, const struct ibv_wc *arrival)
{
    if (arrival->opcode != IBV_WC_RECV_RDMA_WITH_IMM)
        link_refuse(link, "what is no packet");
    else if (ntohl(arrival->imm_data) != CREDIT_NOTICE)
        take_packet(link, pair, ntohl(arrival->imm_data), arrival->byte_len);
    link_expect_arrival(link, pair);
}

static void complete(tutti_link *link, const struct ibv_wc *completion)
{
    const int index = (int)(completion->wr_id >> 8);

    if (completion->status != IBV_WC_SUCCESS) {
        note_failure(link, HCCL_E_REMOTE, ibv_wc_status_str(completion->status));
        return;
    }
    switch ((work_kind)(completion->wr_id & 0xff)) {
    case PACKET:
        link->out.unconfirmed--;
        break;
    case CREDIT:
        link->in.unconfirmed--;
        give_credit_if_due(link);
        break;
    case FETCH:
        link->in.states[index] = FULL;
        break;
    case ARRIVAL:
        take_arrival(link, index, completion);
        break;
    }
    link->endpoint->has_moved = true;
}

void link_advance(tutti_link *link)
{
    struct ibv_wc completions[2 * SLOTS];
    int count;

    do {
        count = ibv_poll_cq(link->completions, TUTTI_COUNT(completions), completions);
        for (int i = 0; i < count; i++)
            complete(link, &completions[i]);
    } while (count == TUTTI_COUNT(completions));
    if (count < 0)
        note_failure(link, HCCL_E_REMOTE, "the device gives no completions");
    take_credit(link);
    continue_loan(link);
}
