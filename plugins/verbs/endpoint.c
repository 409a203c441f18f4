/* The verbs transport: whether it can be used, making and ending endpoints and links, and waiting.
 */
#include "link.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>

#define HEARTBEAT_PERIOD TUTTI_SECOND

/* A generous guess at what a driver pins for the queues of one queue pair. */
enum { PAIR_BYTES = 16 << 10 };

const tutti_services *services;

static HcclResult start(const tutti_services *library, tutti_address *own)
{
    (void)own;
    __atomic_store_n(&services, library, __ATOMIC_RELAXED); /* always the same */
    return HCCL_SUCCESS;
}

/* ---- Probing ---- */

static bool is_capable(const rdma_port *port, tutti_reason *reason)
{
    const struct ibv_device_attr *limits = &port->limits;

    if (limits->max_qp_wr >= QUEUE_DEPTH && limits->max_cqe >= COMPLETIONS_PER_PAIR &&
        limits->max_qp_rd_atom > 0 && limits->max_qp_init_rd_atom > 0 &&
        port->state.max_msg_sz >= sizeof(header) + LEAST_PACKET_BYTES)
        return true;
    snprintf(reason->text, sizeof reason->text, "%s lacks RDMA READ, or its queues are too short",
             port_device(port));
    return false;
}

/* Only trying tells, as privilege lifts the limit and other libraries share it. */
static bool can_pin_enough(const rdma_port *port, const tutti_lane_spec *spec, tutti_reason *reason)
{
    const size_t links = 2 * (size_t)TUTTI_MAX(spec->size - 1, 1); /* in a communicator's lanes */
    const size_t need =
        links * (link_bytes(LEAST_PACKET_BYTES) + PAIR_BYTES * (size_t)spec->rdma.queue_pairs);

    if (pinned_limit() == SIZE_MAX)
        return true;
    struct ibv_mr *trial = pinned_make(port, need);
    if (trial) {
        pinned_free(trial);
        return true;
    }
    snprintf(reason->text, sizeof reason->text,
             "it needs to lock %zu KiB more of memory, and its limit is %zu KiB (raise ulimit -l)",
             (need + 1023) / 1024, pinned_limit() / 1024);
    return false;
}

static bool probe(const tutti_lane_spec *spec, tutti_reason *reason)
{
    const rdma_port *port = port_find(&spec->rdma, reason);

    return port && is_capable(port, reason) && can_pin_enough(port, spec, reason);
}

/* ---- Endpoints and links ---- */

static void measure(const tutti_lane_spec *spec, size_t *packet_bytes, size_t *window_bytes)
{
    size_t bytes = MOST_PACKET_BYTES;

    while (bytes > LEAST_PACKET_BYTES && link_bytes(bytes) * (size_t)spec->size > spec->most_bytes)
        bytes /= 2;
    *packet_bytes = bytes;
    *window_bytes = SLOTS * bytes;
}

static size_t packet_bytes_on(const rdma_port *port, const tutti_lane_spec *spec)
{
    size_t bytes, window_bytes;

    measure(spec, &bytes, &window_bytes);
    while (bytes > LEAST_PACKET_BYTES && sizeof(header) + bytes > port->state.max_msg_sz)
        bytes /= 2;
    return bytes;
}

static HcclResult open_endpoint(const tutti_lane_spec *spec, tutti_endpoint **result)
{
    tutti_reason reason;
    const rdma_port *port = port_find(&spec->rdma, &reason);
    if (!port) {
        services->report("rank %d can no longer use verbs, as %s", spec->rank, reason.text);
        return HCCL_E_ROCE_CONNECT;
    }

    tutti_endpoint *endpoint = malloc(sizeof *endpoint);
    struct ibv_comp_channel *events = endpoint ? ibv_create_comp_channel(port->context) : NULL;
    if (!events) {
        services->report_errno("make an RDMA endpoint");
        free(endpoint);
        return HCCL_E_ROCE_CONNECT;
    }
    fcntl(events->fd, F_SETFL, O_NONBLOCK);
    *endpoint = (tutti_endpoint){*spec, port, events, .packet_bytes = packet_bytes_on(port, spec)};
    *result = endpoint;
    return HCCL_SUCCESS;
}

/* The queue pairs stay until the endpoint closes, so that what was posted still arrives. */
static void leave(const tutti_lane_spec *spec, tutti_endpoint *endpoint)
{
    services->hang_up(spec);
    for (tutti_link *link = endpoint ? endpoint->links : NULL; link; link = link->next) {
        if (link->stage == READY)
            link_send_receipt(link);
        if (link->socket >= 0)
            shutdown(link->socket, SHUT_WR);
        recall_loans(link);
    }
}

static void log_traffic(const tutti_link *link)
{
    for (int i = 0; link->stage == READY && i < link->pair_count; i++)
        services->inform("rank %d wrote %" PRIu64 " bytes and lent %" PRIu64
                         " to rank %d by queue pair %d of %s:%d, GID %" PRIu32,
                         link->endpoint->spec.rank, link->pairs[i].written, link->pairs[i].lent,
                         link->peer, i, port_device(link->endpoint->port),
                         link->endpoint->port->number, link->endpoint->port->address.gid_index);
}

static void close_endpoint(tutti_endpoint *endpoint)
{
    for (tutti_link *link = endpoint->links, *next; link; link = next) {
        next = link->next;
        log_traffic(link);
        link_dismantle(link);
        free(link);
    }
    ibv_destroy_comp_channel(endpoint->events);
    free(endpoint);
}

static HcclResult add_link(tutti_endpoint *endpoint, int peer, tutti_link **result)
{
    tutti_link *link = malloc(sizeof *link);
    if (!link) {
        services->report_errno("make a link");
        return HCCL_E_OOM;
    }

    *link = (tutti_link){.endpoint = endpoint, .peer = peer, .socket = -1, .next = endpoint->links};
    *result = endpoint->links = link;
    return HCCL_SUCCESS;
}

static HcclResult connect_link(tutti_endpoint *endpoint, int peer, const tutti_address *address,
                               tutti_link **link)
{
    HcclResult status = *link ? HCCL_SUCCESS : add_link(endpoint, peer, link);

    if (status == HCCL_SUCCESS && (*link)->socket < 0)
        status = services->connect(&endpoint->spec, peer, address, 0, &(*link)->socket);
    return status == HCCL_SUCCESS ? link_pair(*link) : status;
}

/* ---- Waiting ---- */

/* Only a sender learns that a cable is cut, so one who waits repeats its credit now and then. The
 * peer's device answers, however late the peer is. */
static bool has_left(tutti_link *link)
{
    const tutti_time now = tutti_now_roughly();

    link_hear_receipts(link);
    if (link->stage == READY && now - link->in.reported_at > HEARTBEAT_PERIOD) {
        link->in.reported_at = now;
        give_credit(link);
    }
    return link->has_gone;
}

/* An event may be for a link that another call awaits, which must then look again. */
static void clear_events(tutti_endpoint *endpoint)
{
    struct ibv_cq *completions;
    void *context;

    while (ibv_get_cq_event(endpoint->events, &completions, &context) == 0) {
        ibv_ack_cq_events(completions, 1);
        endpoint->has_moved = true;
    }
}

/* Only completions after the request make an event, so it takes one more look. */
static void attend_to(tutti_link *link, bool may_sleep)
{
    if (link->stage != READY) {
        if (!link->has_gone)
            services->watch(link->socket, true, false);
        return;
    }
    if (may_sleep)
        ibv_req_notify_cq(link->completions, false);
    if (may_sleep || link->out.loan_bytes)
        link_advance(link);
    if (link->out.loan_bytes && !link->failure)
        link_await(link);
}

static void flush(tutti_endpoint *endpoint)
{
    const bool may_sleep = endpoint->awaited && services->may_sleep();
    tutti_link *link = endpoint->awaited;

    endpoint->awaited = NULL;
    endpoint->has_moved = false;
    if (may_sleep)
        clear_events(endpoint);
    for (tutti_link *next; link; link = next) {
        next = link->next_awaited;
        link->is_awaited = false;
        attend_to(link, may_sleep);
    }
    if (may_sleep)
        services->watch(endpoint->events->fd, true, false);
    if (endpoint->has_moved)
        services->wake();
}

const tutti_transport tutti_transport_plugin = {
    .abi = TUTTI_TRANSPORT_ABI,
    .name = "verbs",
    .help = "RDMA over InfiniBand or RoCE, between hosts",
    .is_network = true,
    .start = start,
    .probe = probe,
    .measure = measure,
    .open = open_endpoint,
    .leave = leave,
    .close = close_endpoint,
    .connect = connect_link,
    .has_left = has_left,
    .claim = verbs_claim,
    .post = verbs_post,
    .reaches = verbs_reaches,
    .lend = verbs_lend,
    .settle = verbs_settle,
    .peek = verbs_peek,
    .release = verbs_release,
    .flush = flush,
};
