/* Setting a link up. Each end makes its queue pairs and greets the other, pairs them with those of
 * the greeting that it hears, and then sends a first receipt to say that packets may come. */
#include "link.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

enum { INLINE_BYTES = 188, HOP_LIMIT = 255 };

/* A receiver that is not ready is tried again every 0.64 ms, without end. */
enum { NOT_READY_DELAY = 12, NOT_READY_RETRIES = 7 };

static HcclResult fail_to(const tutti_link *link, const char *action)
{
    const bool is_scarce = errno == ENOMEM || errno == EPERM || errno == EAGAIN;

    services->report("rank %d cannot %s on %s for its link to rank %d: %m; %s, or leave verbs out "
                     "of TUTTI_TRANSPORTS",
                     link->endpoint->spec.rank, action, port_device(link->endpoint->port),
                     link->peer,
                     is_scarce ? "raise ulimit -l, use fewer communicators or queue pairs"
                               : "check TUTTI_RDMA_DEVICE, TUTTI_RDMA_GID_INDEX and the route");
    return HCCL_E_ROCE_CONNECT;
}

/* ---- This end ---- */

/* A communicator has two lanes, and half of what may be pinned is left for later ones. */
static bool make_memory(tutti_link *link)
{
    const tutti_endpoint *endpoint = link->endpoint;
    const size_t share = pinned_room() / 4 / (size_t)TUTTI_MAX(endpoint->spec.size - 1, 1);
    size_t bytes = endpoint->packet_bytes;

    while (bytes > LEAST_PACKET_BYTES && link_bytes(bytes) > share)
        bytes /= 2;
    while (!(link->memory = pinned_make(endpoint->port, link_bytes(bytes))) &&
           bytes > LEAST_PACKET_BYTES)
        bytes /= 2;
    link->slot_bytes = bytes;
    return link->memory;
}

static bool make_pair(const tutti_link *link, queue_pair *pair)
{
    struct ibv_pd *domain = link->endpoint->port->domain;
    struct ibv_qp_init_attr wanted = {
        .send_cq = link->completions,
        .recv_cq = link->completions,
        .cap = {QUEUE_DEPTH, QUEUE_DEPTH, 1, 1, INLINE_BYTES},
        .qp_type = IBV_QPT_RC,
        .sq_sig_all = true,
    };

    pair->qp = ibv_create_qp(domain, &wanted);
    if (!pair->qp) { /* no query tells how much a device takes inline */
        wanted.cap.max_inline_data = 0;
        pair->qp = ibv_create_qp(domain, &wanted);
    }
    pair->inline_bytes = wanted.cap.max_inline_data;
    return pair->qp;
}

/* Makes do with fewer if the device has no more. */
static bool make_pairs(tutti_link *link)
{
    const tutti_endpoint *endpoint = link->endpoint;
    const int count = TUTTI_MIN(endpoint->spec.rdma.queue_pairs,
                                endpoint->port->limits.max_cqe / COMPLETIONS_PER_PAIR);

    link->completions = ibv_create_cq(endpoint->port->context, count * COMPLETIONS_PER_PAIR, NULL,
                                      endpoint->events, 0);
    while (link->completions && link->pair_count < count &&
           make_pair(link, &link->pairs[link->pair_count]))
        link->pair_count++;
    return link->pair_count > 0;
}

static greeting make_greeting(const tutti_link *link)
{
    const rdma_port *port = link->endpoint->port;
    greeting own = {
        .mark = GREETING_MARK,
        .memory = (uintptr_t)link->memory->addr,
        .key = link->memory->rkey,
        .packet_bytes = (uint32_t)link->slot_bytes,
        .lid = port->state.lid,
        .address_kind = (uint8_t)kind_of_address(&port->address),
        .needs_global_route = (port->state.flags & IBV_QPF_GRH_REQUIRED) != 0,
        .mtu = (uint8_t)port->state.active_mtu,
        .reads_served = (uint8_t)TUTTI_MIN(port->limits.max_qp_rd_atom, SLOTS),
        .pair_count = (uint16_t)link->pair_count,
    };

    memcpy(own.gid, port->address.gid.raw, sizeof own.gid);
    for (int i = 0; i < link->pair_count; i++)
        own.pairs[i] = link->pairs[i].qp->qp_num;
    return own;
}

static HcclResult greet(tutti_link *link)
{
    if (!make_pairs(link))
        return fail_to(link, "make a queue pair");
    if (!make_memory(link))
        return fail_to(link, "pin memory");

    /* A new socket has room for all of it. */
    const greeting own = make_greeting(link);
    link->has_gone = send(link->socket, &own, sizeof own, MSG_NOSIGNAL) != sizeof own;
    link->stage = GREETED;
    return HCCL_SUCCESS;
}

/* ---- The other end ---- */

static bool is_sound(const greeting *g)
{
    return g->mark == GREETING_MARK && g->packet_bytes >= LEAST_PACKET_BYTES &&
           g->packet_bytes <= MOST_PACKET_BYTES && __builtin_popcount(g->packet_bytes) == 1 &&
           g->memory <= UINT64_MAX - link_bytes(g->packet_bytes) &&
           g->address_kind < ADDRESS_KINDS && g->mtu >= IBV_MTU_256 && g->mtu <= IBV_MTU_4096 &&
           g->reads_served >= 1 && g->pair_count >= 1 && g->pair_count <= TUTTI_MOST_QUEUE_PAIRS;
}

static HcclResult refuse_kind(const tutti_link *link, const greeting *own)
{
    static const char *const names[ADDRESS_KINDS] = {
        "RoCE v1", "link-local RoCE v2", "RoCE v2 over IPv6", "RoCE v2 over IPv4", "InfiniBand"};

    services->report(
        "rank %d uses %s, but rank %d uses %s; choose alike with TUTTI_RDMA_DEVICE and "
        "TUTTI_RDMA_GID_INDEX, or leave verbs out of TUTTI_TRANSPORTS",
        link->endpoint->spec.rank, names[own->address_kind], link->peer,
        names[link->theirs.address_kind]);
    return HCCL_E_ROCE_CONNECT;
}

static struct ibv_ah_attr route_to_peer(const tutti_link *link, const greeting *own)
{
    const tutti_endpoint *endpoint = link->endpoint;
    const greeting *theirs = &link->theirs;
    const bool shares_subnet =
        own->address_kind == INFINIBAND && memcmp(own->gid, theirs->gid, sizeof own->gid / 2) == 0;
    struct ibv_ah_attr route = {
        .grh = {.sgid_index = (uint8_t)endpoint->port->address.gid_index,
                .hop_limit = HOP_LIMIT,
                .traffic_class = (uint8_t)endpoint->spec.rdma.traffic_class},
        .dlid = theirs->lid,
        .sl = (uint8_t)endpoint->spec.rdma.service_level,
        .is_global = !shares_subnet || own->needs_global_route || theirs->needs_global_route,
        .port_num = endpoint->port->number,
    };

    memcpy(route.grh.dgid.raw, theirs->gid, sizeof theirs->gid);
    return route;
}

/* Returns an errno. */
static int start_pair(const tutti_link *link, const greeting *own, int index)
{
    static const struct {
        enum ibv_qp_state state;
        int fields;
    } steps[] = {
        {IBV_QPS_INIT, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS},
        {IBV_QPS_RTR, IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
                          IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER},
        {IBV_QPS_RTS, IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
                          IBV_QP_MAX_QP_RD_ATOMIC},
    };
    const tutti_endpoint *endpoint = link->endpoint;
    const int most_reads = endpoint->port->limits.max_qp_init_rd_atom;
    struct ibv_qp_attr wanted = {
        .port_num = endpoint->port->number,
        .qp_access_flags = IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ,
        .ah_attr = route_to_peer(link, own),
        .path_mtu = TUTTI_MIN(own->mtu, link->theirs.mtu),
        .dest_qp_num = link->theirs.pairs[index],
        .max_dest_rd_atomic = own->reads_served,
        .max_rd_atomic = (uint8_t)TUTTI_MIN(most_reads, link->theirs.reads_served),
        .min_rnr_timer = NOT_READY_DELAY,
        .rnr_retry = NOT_READY_RETRIES,
        .timeout = (uint8_t)endpoint->spec.rdma.timeout,
        .retry_cnt = (uint8_t)endpoint->spec.rdma.retries,
    };
    int error = 0;

    for (size_t i = 0; !error && i < TUTTI_COUNT(steps); i++) {
        wanted.qp_state = steps[i].state;
        error = ibv_modify_qp(link->pairs[index].qp, &wanted, IBV_QP_STATE | steps[i].fields);
    }
    return error;
}

static void keep_pairs(tutti_link *link, int count)
{
    while (link->pair_count > count)
        ibv_destroy_qp(link->pairs[--link->pair_count].qp);
}

static HcclResult answer(tutti_link *link)
{
    const greeting own = make_greeting(link);

    if (!is_sound(&link->theirs)) {
        link_refuse(link, "a greeting that makes no sense");
        return link_await(link);
    }
    if (own.address_kind != link->theirs.address_kind)
        return refuse_kind(link, &own);

    link->packet_bytes = TUTTI_MIN(link->slot_bytes, link->theirs.packet_bytes);
    keep_pairs(link, link->theirs.pair_count);
    for (int i = 0; i < link->pair_count; i++) {
        errno = start_pair(link, &own, i);
        if (errno)
            return fail_to(link, "start a queue pair");
        for (int k = 0; k < QUEUE_DEPTH; k++)
            link_expect_arrival(link, i);
    }
    link->stage = PAIRED;
    link->in.reported_at = tutti_now_roughly();
    link_send_receipt(link);
    return HCCL_SUCCESS;
}

HcclResult link_pair(tutti_link *link)
{
    HcclResult status = link->stage == DIALLING ? greet(link) : HCCL_SUCCESS;
    uint64_t first_receipt;

    if (link->stage == GREETED && link_hear(link, &link->theirs, sizeof link->theirs))
        status = answer(link);
    if (link->stage == PAIRED && link_hear(link, &first_receipt, sizeof first_receipt))
        link->stage = READY;
    return status != HCCL_SUCCESS || link->stage == READY ? status : link_await(link);
}

void link_dismantle(tutti_link *link)
{
    keep_pairs(link, 0);
    if (link->completions)
        ibv_destroy_cq(link->completions);
    if (link->memory)
        pinned_free(link->memory);
    if (link->socket >= 0)
        services->disconnect(link->socket);
}
