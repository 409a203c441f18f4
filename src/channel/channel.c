#include "channel/channel.h"

#include "base/paths.h"
#include "channel/virtual.h"

#include <stdlib.h>

/* Below this, copying takes less time than the system call that fetches a header apart from its
 * payload. */
enum { LEAST_READ = 32 << 10 };

/* A loan is a message of its own. Below this, it is quicker to copy several into one. */
enum { LEAST_LOAN_IN_COMPANY = 64 << 10 };

/* Common room is worth waiting for, as it spares a copy for each peer. But not for ever: the peer
 * that holds it may be waiting for what another is to get. */
enum { MOST_REFUSALS = 16 };

void tutti_channel_init(tutti_channel *channel, const tutti_lane_spec *spec,
                        const tutti_route *routes)
{
    *channel = (tutti_channel){.spec = *spec,
                               .routes = routes,
                               .failed_peer = TUTTI_NOBODY,
                               .awaited = TUTTI_NOBODY,
                               .stranger.peer = TUTTI_NOBODY};
    for (int peer = 0; peer < spec->size; peer++)
        channel->ways[routes[peer].transport->is_network].transport = routes[peer].transport;
}

void tutti_channel_leave(tutti_channel *channel)
{
    for (int i = 0; i < TUTTI_WAYS; i++)
        if (channel->ways[i].transport)
            channel->ways[i].transport->leave(&channel->spec, channel->ways[i].endpoint);
}

void tutti_channel_close(tutti_channel *channel)
{
    for (int i = 0; i < TUTTI_WAYS; i++)
        if (channel->ways[i].endpoint)
            channel->ways[i].transport->close(channel->ways[i].endpoint);
    free(channel->ports);
    free((void *)channel->links);
}

static bool succeeded(tutti_channel *channel, int peer, tutti_status status)
{
    if (status == TUTTI_OK)
        return true;
    if (status != HCCL_E_AGAIN) {
        channel->status = status;
        channel->failed_peer = peer;
    } else if (channel->awaited == TUTTI_NOBODY ||
               (channel->has_waited_long && tutti_channel_has_left(channel, peer))) {
        channel->awaited = peer;
    }
    return false;
}

static tutti_status make_ports(tutti_channel *channel)
{
    const size_t size = (size_t)channel->spec.size;

    channel->links = (tutti_link **)calloc(size, sizeof(tutti_link *));
    channel->ports = channel->links ? calloc(size, sizeof *channel->ports) : NULL;
    if (!channel->ports)
        return tutti_fail_memory("a channel");
    for (size_t peer = 0; peer < size; peer++)
        channel->ports[peer].transport = channel->routes[peer].transport;
    return TUTTI_OK;
}

static tutti_status open_link(tutti_channel *channel, int peer)
{
    const tutti_route *route = &channel->routes[peer];
    tutti_endpoint **endpoint = &channel->ways[route->transport->is_network].endpoint;
    tutti_status status = channel->ports ? TUTTI_OK : make_ports(channel);

    if (status == TUTTI_OK && !*endpoint)
        status = route->transport->open(&channel->spec, endpoint);
    if (status == TUTTI_OK)
        status =
            route->transport->connect(*endpoint, peer, &route->address, &channel->ports[peer].link);
    if (status == TUTTI_OK)
        channel->ports[peer].is_connected = true;
    return status;
}

bool tutti_channel_connect(tutti_channel *channel, int peer)
{
    return (channel->ports && channel->ports[peer].is_connected) ||
           succeeded(channel, peer, open_link(channel, peer));
}

TUTTI_SLOW_PATH bool tutti_channel_has_left(const tutti_channel *channel, int peer)
{
    tutti_link *link = channel->ports[peer].link;
    return link && channel->ports[peer].transport->has_left(link);
}

/* There is one writer, so this needs no atomic addition. */
static void count_traffic(tutti_channel *channel, tutti_path path, size_t bytes)
{
    const uint64_t before = atomic_load_explicit(&channel->traffic[path], memory_order_relaxed);
    atomic_store_explicit(&channel->traffic[path], before + bytes, memory_order_relaxed);
}

static void note_debt(tutti_channel *channel, tutti_port *port)
{
    channel->debtors += !port->has_loans;
    port->has_loans = true;
}

static void post(tutti_channel *channel, tutti_port *port)
{
    port->transport->post(port->link, &port->room, port->filled, &port->tag);
    count_traffic(channel, port->room.path, port->filled);
    if (port->room.path == TUTTI_PATH_NETWORK)
        note_debt(channel, port);
    port->filled = 0;
    if (channel->unposted == port)
        channel->unposted = NULL;
}

static void post_what_waits(tutti_channel *channel)
{
    if (channel->unposted)
        post(channel, channel->unposted);
}

static tutti_tag with_width(const tutti_tag *tag, bool wide)
{
    return (tutti_tag){{tag->words[0] | (wide ? TUTTI_TAG_WIDE : 0), tag->words[1]}};
}

bool tutti_channel_reserve(tutti_channel *channel, int peer, const tutti_tag *tag, size_t wanted,
                           tutti_view *view)
{
    tutti_port *port = &channel->ports[peer];
    const tutti_tag full_tag = with_width(tag, view->wide);
    const bool is_cramped =
        port->room.path == TUTTI_PATH_INLINE && port->room.bytes - port->filled < wanted;

    if (port->filled && (is_cramped || !wanted || port->tag.words[0] != full_tag.words[0]))
        post(channel, port);
    if (!port->filled &&
        !succeeded(channel, peer, port->transport->claim(port->link, wanted, &port->room)))
        return false;

    port->tag = full_tag;
    view->data = port->room.data + port->filled;
    view->bytes = port->room.bytes - port->filled;
    return true;
}

tutti_status tutti_channel_reserve_common(tutti_channel *channel, const int *peers, size_t count,
                                          const tutti_tag *tag, size_t wanted, tutti_view *view)
{
    tutti_room room;
    const tutti_transport *transport = channel->ports[peers[0]].transport;

    post_what_waits(channel);
    for (size_t i = 0; i < count; i++) {
        if (channel->ports[peers[i]].transport != transport || !transport->claim_common)
            return HCCL_E_NOT_FOUND;
        channel->links[i] = channel->ports[peers[i]].link;
    }
    const tutti_status status = transport->claim_common(channel->links, count, wanted, &room);
    if (status == HCCL_E_NOT_FOUND ||
        (status == HCCL_E_AGAIN && ++channel->refusals > MOST_REFUSALS))
        return HCCL_E_NOT_FOUND;
    if (!succeeded(channel, peers[0], status))
        return status;
    channel->refusals = 0;

    for (size_t i = 0; i < count; i++) {
        channel->ports[peers[i]].room = room;
        channel->ports[peers[i]].tag = with_width(tag, view->wide);
    }
    view->data = room.data;
    view->bytes = room.bytes;
    return TUTTI_OK;
}

void tutti_channel_commit(tutti_channel *channel, int peer, size_t bytes, bool more)
{
    tutti_port *port = &channel->ports[peer];

    port->filled += bytes;
    if (!more || !bytes || port->filled == port->room.bytes) {
        post(channel, port);
    } else if (channel->unposted != port) {
        post_what_waits(channel);
        channel->unposted = port;
    }
}

/* Another process sees mapped memory only at its place in the arena. */
static const void *as_lent(const tutti_port *port, const void *data, size_t bytes)
{
    return port->transport->is_network ? data : tutti_virtual_home(data, bytes);
}

bool tutti_channel_can_lend(const tutti_channel *channel, int peer, const void *data, size_t bytes,
                            bool wishes, bool has_company)
{
    const tutti_port *port = &channel->ports[peer];
    const bool is_network = port->transport->is_network;
    const size_t least = is_network && has_company ? LEAST_LOAN_IN_COMPANY : TUTTI_LEAST_LOAN;

    return bytes >= least && (wishes || is_network) &&
           port->transport->reaches(port->link, as_lent(port, data, bytes), bytes);
}

bool tutti_channel_lend(tutti_channel *channel, int peer, const tutti_tag *tag, const void *data,
                        size_t bytes)
{
    tutti_port *port = &channel->ports[peer];

    post_what_waits(channel);
    data = as_lent(port, data, bytes);
    if (!succeeded(channel, peer, port->transport->lend(port->link, data, bytes, tag)))
        return false;
    note_debt(channel, port);
    count_traffic(channel, port->transport->is_network ? TUTTI_PATH_NETWORK : TUTTI_PATH_DIRECT,
                  bytes);
    return true;
}

TUTTI_SLOW_PATH bool tutti_channel_is_repaid(tutti_channel *channel, int peer)
{
    tutti_port *port = &channel->ports[peer];

    if (port->has_loans && succeeded(channel, peer, port->transport->settle(port->link))) {
        port->has_loans = false;
        channel->debtors--;
    }
    return !port->has_loans;
}

size_t tutti_channel_owed(const tutti_channel *channel, int peer)
{
    const tutti_port *port = &channel->ports[peer];

    return port->has_loans && port->transport->owed ? port->transport->owed(port->link) : 0;
}

bool tutti_channel_peek(tutti_channel *channel, int peer, const tutti_tag *expected,
                        tutti_view *view)
{
    tutti_port *port = &channel->ports[peer];
    tutti_packet packet;

    if (!succeeded(channel, peer, port->transport->peek(port->link, &packet)))
        return false;
    if ((packet.tag.words[0] & ~TUTTI_TAG_WIDE) != expected->words[0] ||
        packet.tag.words[1] != expected->words[1]) {
        channel->stranger.peer = peer;
        channel->stranger.tag = packet.tag;
        return succeeded(channel, peer, HCCL_E_PARA);
    }
    port->arrived = packet.bytes;
    *view = (tutti_view){(char *)packet.data + port->consumed, packet.bytes - port->consumed,
                         packet.tag.words[0] & TUTTI_TAG_WIDE};
    return true;
}

void tutti_channel_consume(tutti_channel *channel, int peer, size_t bytes)
{
    tutti_port *port = &channel->ports[peer];

    port->consumed += bytes;
    if (port->consumed < port->arrived)
        return;
    port->consumed = 0;
    succeeded(channel, peer, port->transport->release(port->link));
}

tutti_status tutti_channel_read(tutti_channel *channel, int peer, const tutti_tag *expected,
                                void *into, size_t most, size_t *got)
{
    const tutti_port *port = &channel->ports[peer];

    if (!port->transport->read || port->consumed || most < LEAST_READ)
        return HCCL_E_NOT_FOUND;
    const tutti_status status = port->transport->read(port->link, expected, into, most, got);
    if (status != HCCL_E_NOT_FOUND)
        succeeded(channel, peer, status);
    return status;
}

bool tutti_channel_settle(tutti_channel *channel)
{
    post_what_waits(channel);
    for (int peer = 0; channel->debtors && !channel->status && peer < channel->spec.size; peer++)
        tutti_channel_is_repaid(channel, peer);
    return !channel->debtors;
}

void tutti_channel_flush(tutti_channel *channel)
{
    post_what_waits(channel);
    for (int i = 0; i < TUTTI_WAYS; i++)
        if (channel->ways[i].endpoint)
            channel->ways[i].transport->flush(channel->ways[i].endpoint);
}
