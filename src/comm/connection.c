#include "comm/connection.h"

#include "base/hash.h"
#include "net/wire.h"

#include <stdlib.h>

enum { CLIENT, SERVER, GREETING_VERSION = 1 };

#define REDIAL_PERIOD (10 * TUTTI_MILLISECOND)

typedef struct greeting {
    uint64_t version, lane_id[2]; /* the server's counts */
    tutti_card card;
} greeting;

typedef enum stage { CALLING, GREETING, OPENING, OVER } stage;

struct tutti_connection {
    tutti_hchannel *channel; /* held, as is the endpoint */
    tutti_hendpoint *endpoint;
    tutti_switchboard *board;
    tutti_line line;
    tutti_ip server;
    tutti_rdma_options rdma;
    uint32_t notifies;
    TUTTI_ARRAY(tutti_exhibit) exhibits;

    stage stage;
    tutti_time deadline, redial_at;
    int socket; /* while they greet */
    greeting own, peers;
    size_t sent, heard;
    tutti_failure outcome;
    struct tutti_connection *next;
};

static tutti_connection *pending; /* the oldest first */

static void forget_in_child(void)
{
    pending = NULL;
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_in_child);
}

/* ---- Stages. Each gives HCCL_E_AGAIN until it is over ---- */

/* Channels that are alike pair up in the order in which they were made. */
static bool must_queue(const tutti_connection *c)
{
    for (const tutti_connection *older = pending; older != c; older = older->next)
        if (older->stage == CALLING && older->board == c->board &&
            older->line.rank == c->line.rank && older->line.id[0] == c->line.id[0] &&
            older->line.id[1] == c->line.id[1])
            return true;
    return false;
}

static tutti_status call(tutti_connection *c)
{
    if (must_queue(c) || tutti_now() < c->redial_at)
        return HCCL_E_AGAIN;
    if (c->line.rank == SERVER)
        return tutti_switchboard_answer(c->board, &c->line, &c->socket);

    const tutti_status status =
        tutti_switchboard_connect(c->board, &c->line, &c->server, &c->socket);
    if (status != HCCL_E_REMOTE)
        return status;
    tutti_switchboard_hang_up(c->board, c->line.id, CLIENT); /* the server does not listen yet */
    c->redial_at = tutti_deadline(REDIAL_PERIOD);
    return HCCL_E_AGAIN;
}

static tutti_status make_hub(const tutti_connection *c, tutti_hub **hub)
{
    const bool is_server = c->line.rank == SERVER;
    const greeting *clients = is_server ? &c->peers : &c->own;
    const greeting *servers = is_server ? &c->own : &c->peers;
    const tutti_card cards[] = {clients->card, servers->card};
    const int mib = TUTTI_MIN(cards[CLIENT].buffer_mib, cards[SERVER].buffer_mib);
    tutti_roster roster;

    tutti_status status = tutti_roster_make(&roster, cards, 2, c->line.rank, &c->endpoint->offer);
    const tutti_hub_spec spec = {
        .lane = {{servers->lane_id[0], servers->lane_id[1]},
                 c->line.rank,
                 2,
                 (size_t)mib << 20,
                 .network = c->board,
                 .rdma = c->rdma},
        .routes = roster.routes,
        .kernels = c->endpoint->kernels,
        .maps_peers = false, /* or HcommMemUnreg could not keep the peer out */
    };
    if (status == TUTTI_OK)
        status = tutti_hub_create(&spec, hub);
    tutti_roster_free(&roster);
    return status;
}

static tutti_status attach(tutti_connection *c)
{
    const tutti_showing showing = {c->notifies, c->exhibits.at, c->exhibits.count, NULL, 0};
    tutti_hub *hub;

    if (c->peers.version != GREETING_VERSION || !tutti_card_is_sound(&c->peers.card))
        return tutti_fail(HCCL_E_INTERNAL, "the peer's greeting makes no sense; see that both ends "
                                           "run one version of Tutti");
    tutti_status status = make_hub(c, &hub);
    if (status != TUTTI_OK)
        return status;

    status = tutti_hchannel_attach(c->channel, hub, c->line.peer, 0);
    tutti_hub_release(hub);
    return status == TUTTI_OK ? tutti_hchannel_tell(c->channel, &showing) : status;
}

/* The server speaks first, and so passes over a caller that has given up meanwhile. */
static tutti_status greet(tutti_connection *c)
{
    tutti_status status = TUTTI_OK;

    if (c->line.rank == SERVER)
        status = tutti_wire_send(c->socket, &c->own, sizeof c->own, &c->sent);
    if (status == TUTTI_OK)
        status = tutti_wire_receive(c->socket, &c->peers, sizeof c->peers, &c->heard);
    if (status == TUTTI_OK)
        status = tutti_wire_send(c->socket, &c->own, sizeof c->own, &c->sent);
    if (status == HCCL_E_AGAIN)
        return status;

    tutti_switchboard_close(c->socket);
    c->socket = -1;
    if (status == TUTTI_OK)
        return attach(c);
    c->sent = c->heard = 0;
    c->stage = CALLING;
    return HCCL_E_AGAIN;
}

static tutti_status open_ends(tutti_connection *c)
{
    tutti_hub_advance(tutti_remote_hub(c->channel->remote));
    return tutti_hchannel_listen(c->channel);
}

static tutti_status take_steps(tutti_connection *c)
{
    static tutti_status (*const steps[])(tutti_connection *) = {call, greet, open_ends};
    tutti_status status = TUTTI_OK;

    while (c->stage != OVER && (status = steps[c->stage](c)) == TUTTI_OK)
        c->stage++;
    if (status != HCCL_E_AGAIN || tutti_now() < c->deadline)
        return status;
    return tutti_fail(HCCL_E_TIMEOUT,
                      "the channel's %s has not come to %s in %g s; see that the ends name each "
                      "other's address, and the same port and channelName, and that both poll",
                      c->line.rank == SERVER ? "client" : "server",
                      tutti_ip_in_words(&c->server).text,
                      tutti_seconds(c->endpoint->options.patience.meeting));
}

static void stop_pending(tutti_connection *c)
{
    tutti_connection **place = &pending;

    if (c->stage == CALLING && c->line.rank == CLIENT && !must_queue(c))
        tutti_switchboard_hang_up(c->board, c->line.id, CLIENT);
    if (c->socket >= 0)
        tutti_switchboard_close(c->socket);
    while (*place != c)
        place = &(*place)->next;
    *place = c->next;
}

/* All of them, as the program may poll one whose peer is another of its own. */
void tutti_connections_advance(void)
{
    const tutti_saved_message saved = tutti_message_save();

    for (tutti_connection *c = pending; c; c = c->next) {
        const tutti_status status = take_steps(c);
        if (status == HCCL_E_AGAIN)
            continue;
        tutti_failure_keep(&c->outcome, status);
        stop_pending(c);
        if (status != TUTTI_OK && c->channel->remote)
            tutti_remote_close(c->channel->remote);
    }
    tutti_message_restore(&saved);
}

tutti_status tutti_connection_status(const tutti_connection *c)
{
    const tutti_status status = c->outcome.status;
    return status == TUTTI_OK || status == HCCL_E_AGAIN ? status : tutti_failure_raise(&c->outcome);
}

/* ---- Beginning and ending ---- */

static tutti_status list_exhibits(tutti_connection *c, const HcommChannelDesc *desc)
{
    const tutti_registrations *all = &c->endpoint->registrations;
    const size_t count = desc->exchangeAllMems ? all->count : desc->memHandleNum;

    for (size_t i = 0; i < count; i++) {
        tutti_exhibit *found;
        const tutti_status status = tutti_registrations_find(
            all, desc->exchangeAllMems ? all->at[i].handle : desc->memHandles[i], &found);
        if (status != TUTTI_OK)
            return status;
        if (!tutti_array_push(&c->exhibits, *found))
            return tutti_fail_memory("a list of memory");
    }
    return TUTTI_OK;
}

static void take_if_within(int *option, uint32_t value, uint32_t least, uint32_t most)
{
    if (value >= least && value <= most)
        *option = (int)value;
}

static tutti_rdma_options rdma_of(const tutti_hendpoint *endpoint, const HcommChannelDesc *desc)
{
    tutti_rdma_options rdma = endpoint->options.rdma;

    if (endpoint->protocol != COMM_PROTOCOL_ROCE)
        return rdma;
    take_if_within(&rdma.queue_pairs, desc->roceAttr.queueNum, 1, TUTTI_MOST_QUEUE_PAIRS);
    take_if_within(&rdma.retries, desc->roceAttr.retryCnt, 1, 7);
    take_if_within(&rdma.timeout, desc->roceAttr.retryInterval, 5, 24);
    take_if_within(&rdma.service_level, desc->roceAttr.sl, 0, TUTTI_MOST_SERVICE_LEVEL);
    if (tutti_is_traffic_class(desc->roceAttr.tc))
        rdma.traffic_class = desc->roceAttr.tc;
    return rdma;
}

/* Both ends work out the same line. */
static tutti_status find_line(tutti_connection *c, const HcommChannelDesc *desc)
{
    const int rank = desc->role == HCOMM_SOCKET_ROLE_SERVER ? SERVER : CLIENT;
    tutti_haddress ends[2];
    tutti_listener listener;

    ends[rank] = c->endpoint->address;
    tutti_status status =
        tutti_haddress_read("remoteEndpoint", &desc->remoteEndpoint.commAddr, &ends[!rank]);
    if (status == TUTTI_OK)
        status = tutti_hendpoint_listen(c->endpoint, rank == SERVER ? desc->port : 0, &listener);
    if (status != TUTTI_OK)
        return status;

    c->board = listener.board;
    c->own.card.ip = ends[rank].ip;
    c->own.card.ip.port = listener.port;
    c->server = ends[SERVER].ip;
    c->server.port = rank == SERVER ? listener.port : desc->port;
    c->line = (tutti_line){
        {tutti_hash_text(ends[CLIENT].identity, desc->channelName ? desc->channelName : ""),
         tutti_hash(ends[SERVER].identity, &c->server.port, sizeof c->server.port)},
        rank,
        !rank,
        0};
    return TUTTI_OK;
}

static tutti_status set_up(tutti_connection *c, CommEngine engine, const HcommChannelDesc *desc)
{
    const tutti_hendpoint *endpoint = c->endpoint;
    const tutti_hchannel_spec spec = {.engine = engine,
                                      .patience = endpoint->options.exec_timeout,
                                      .exposed = endpoint->exposed,
                                      .imported = endpoint->imported,
                                      .connection = c};

    c->rdma = rdma_of(endpoint, desc);
    c->notifies = desc->notifyNum;
    c->deadline = tutti_deadline(endpoint->options.patience.meeting);
    c->socket = -1;
    c->outcome.status = HCCL_E_AGAIN;
    c->own.version = GREETING_VERSION;
    c->own.card.where = endpoint->whereabouts;
    c->own.card.buffer_mib = endpoint->options.buffer_mib;
    tutti_random_bytes(c->own.lane_id, sizeof c->own.lane_id);

    tutti_status status = list_exhibits(c, desc);
    if (status == TUTTI_OK)
        status = find_line(c, desc);
    return status == TUTTI_OK ? tutti_hchannel_create(&spec, &c->channel) : status;
}

static void discard(tutti_connection *c)
{
    tutti_hendpoint_release(c->endpoint);
    free(c->exhibits.at);
    free(c);
}

tutti_status tutti_connection_begin(tutti_hendpoint *endpoint, CommEngine engine,
                                    const HcommChannelDesc *desc, ChannelHandle *handle)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    tutti_connection *c = calloc(1, sizeof *c), **place = &pending;
    if (!c)
        return tutti_fail_memory("a channel");

    pthread_once(&once, watch_forks);
    c->endpoint = endpoint;
    endpoint->users++;
    const tutti_status status = set_up(c, engine, desc);
    if (status != TUTTI_OK) {
        discard(c);
        return status;
    }
    while (*place)
        place = &(*place)->next;
    *place = c;
    *handle = c->channel->handle;
    return TUTTI_OK;
}

/* The hub goes with the channel, so the peer must first have all that it was sent. */
void tutti_connection_end(tutti_hchannel *channel)
{
    tutti_hchannel_linger(channel);
    tutti_hendpoints_lock();
    const bool was_open = tutti_hchannel_close(channel);
    if (was_open) {
        if (channel->spec.connection->outcome.status == HCCL_E_AGAIN)
            stop_pending(channel->spec.connection);
        discard(channel->spec.connection);
    }
    tutti_hendpoints_unlock(TUTTI_OK);

    if (was_open && channel->is_ready)
        tutti_hub_linger(tutti_remote_hub(channel->remote));
    if (was_open)
        tutti_hchannel_release(channel);
}
