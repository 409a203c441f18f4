/* The tcp transport: making and ending endpoints and links, and waiting for their sockets. */
#include "link.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/socket.h>

/* Large enough to spread the cost of a system call, and small enough to stay in a core's cache. */
enum { PACKET_BYTES = 256 << 10, LEAST_PACKET_BYTES = 4 << 10 };

const tutti_services *services;

static HcclResult start(const tutti_services *library, tutti_address *own)
{
    (void)own;
    __atomic_store_n(&services, library, __ATOMIC_RELAXED); /* always the same */
    return HCCL_SUCCESS;
}

static void measure(const tutti_lane_spec *spec, size_t *packet_bytes, size_t *window_bytes)
{
    size_t bytes = PACKET_BYTES;

    while (bytes > LEAST_PACKET_BYTES && 2 * bytes * (size_t)spec->size > spec->most_bytes)
        bytes /= 2;
    *packet_bytes = bytes;
    *window_bytes = 2 * bytes;
}

static HcclResult open_endpoint(const tutti_lane_spec *spec, tutti_endpoint **result)
{
    size_t window_bytes;
    tutti_endpoint *endpoint = calloc(1, sizeof *endpoint);
    if (!endpoint) {
        services->report_errno("make an endpoint");
        return HCCL_E_OOM;
    }

    endpoint->spec = *spec;
    measure(spec, &endpoint->packet_bytes, &window_bytes);
    endpoint->buffer_bytes = sizeof(header) + endpoint->packet_bytes;
    *result = endpoint;
    return HCCL_SUCCESS;
}

/* What the socket has taken still arrives. A loan's rest does not, so its reader fails. */
static void leave(const tutti_lane_spec *spec, tutti_endpoint *endpoint)
{
    services->hang_up(spec);
    for (tutti_link *link = endpoint ? endpoint->links : NULL; link; link = link->next) {
        link->error = ESHUTDOWN;
        for (int i = 0; i < link->socket_count; i++)
            shutdown(link->sockets[i], SHUT_WR);
    }
}

static void close_link(tutti_link *link)
{
    for (int i = 0; i < link->socket_count; i++) {
        if (link->socket_count > 1)
            services->inform("rank %d sent %" PRIu64 " bytes to rank %d by TCP connection %d",
                             link->endpoint->spec.rank, link->sent_by[i], link->peer, i);
        services->disconnect(link->sockets[i]);
    }
    free(link->out.data);
    free(link);
}

static void close_endpoint(tutti_endpoint *endpoint)
{
    for (tutti_link *link = endpoint->links, *next; link; link = next) {
        next = link->next;
        close_link(link);
    }
    free(endpoint);
}

static HcclResult add_link(tutti_endpoint *endpoint, int peer, tutti_link **result)
{
    tutti_link *link = malloc(sizeof *link);
    char *buffers = malloc(2 * endpoint->buffer_bytes);

    if (!link || !buffers) {
        services->report_errno("make a link");
        free(buffers);
        free(link);
        return HCCL_E_OOM;
    }
    *link = (tutti_link){.endpoint = endpoint,
                         .peer = peer,
                         .out.data = buffers,
                         .in.data = buffers + endpoint->buffer_bytes,
                         .next = endpoint->links};
    *result = endpoint->links = link;
    return HCCL_SUCCESS;
}

static HcclResult connect_link(tutti_endpoint *endpoint, int peer, const tutti_address *address,
                               tutti_link **result)
{
    HcclResult status = *result ? HCCL_SUCCESS : add_link(endpoint, peer, result);
    tutti_link *link = *result;

    while (status == HCCL_SUCCESS && link->socket_count <= endpoint->spec.detours) {
        status = services->connect(&endpoint->spec, peer, address, link->socket_count,
                                   &link->sockets[link->socket_count]);
        link->socket_count += status == HCCL_SUCCESS;
    }
    return status;
}

HcclResult link_fail(const tutti_link *link, int error)
{
    const int rank = link->endpoint->spec.rank;

    if (error == 0 || error == EPIPE || error == ECONNRESET) {
        services->report("rank %d awaits rank %d, but that rank has destroyed the communicator, "
                         "failed or ended; its own output may say why",
                         rank, link->peer);
        return HCCL_E_REMOTE;
    }
    errno = error;
    services->report("the connection from rank %d to rank %d has failed: %m; check the network",
                     rank, link->peer);
    return HCCL_E_TCP_TRANSFER;
}

static bool has_left(tutti_link *link)
{
    return link->error != 0; /* one who reads learns it from the socket */
}

static bool reaches(const tutti_link *link, const void *data, size_t bytes)
{
    (void)link;
    (void)data;
    (void)bytes;
    return true;
}

static HcclResult settle(tutti_link *link)
{
    return tcp_push(link) ? HCCL_SUCCESS : HCCL_E_AGAIN;
}

static size_t owed(const tutti_link *link)
{
    return link->loan_bytes;
}

void link_block(tutti_link *link)
{
    if (link->is_blocked)
        return;
    link->is_blocked = true;
    link->next_blocked = link->endpoint->blocked;
    link->endpoint->blocked = link;
}

static void watch(const tutti_link *link, bool has_output)
{
    const int in = link->wants_input ? link->sockets[stripe_at(link, link->received).index] : -1;
    const int out = has_output ? link->sockets[stripe_at(link, link->sent).index] : -1;

    if (in >= 0)
        services->watch(in, true, out == in);
    if (out >= 0 && out != in)
        services->watch(out, false, true);
}

static void flush(tutti_endpoint *endpoint)
{
    const bool may_sleep = endpoint->blocked && services->may_sleep();
    tutti_link *link = endpoint->blocked;

    endpoint->blocked = NULL;
    for (tutti_link *next; link; link = next) {
        next = link->next_blocked;
        link->is_blocked = false;
        const bool has_output = !tcp_push(link) && !link->error;
        if (may_sleep)
            watch(link, has_output);
        link->wants_input = false;
    }
}

const tutti_transport tutti_transport_plugin = {
    .abi = TUTTI_TRANSPORT_ABI,
    .name = "tcp",
    .help = "TCP over IPv4 or IPv6, between hosts",
    .is_network = true,
    .start = start,
    .measure = measure,
    .open = open_endpoint,
    .leave = leave,
    .close = close_endpoint,
    .connect = connect_link,
    .has_left = has_left,
    .claim = tcp_claim,
    .post = tcp_post,
    .reaches = reaches,
    .lend = tcp_lend,
    .settle = settle,
    .peek = tcp_peek,
    .release = tcp_release,
    .read = tcp_read,
    .flush = flush,
    .owed = owed,
};
