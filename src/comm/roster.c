#include "comm/roster.h"

#include "base/hash.h"
#include "comm/card.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Host names prove nothing: containers of one machine differ in them, and clones share them. */
static uint64_t identify_kernel(void)
{
    char id[256] = "";
    const int fd = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);

    if (fd < 0 || read(fd, id, sizeof id - 1) <= 0)
        gethostname(id, sizeof id - 1);
    if (fd >= 0)
        close(fd);
    return tutti_hash_text(TUTTI_HASH_START, id);
}

static uint64_t identify_network(uint64_t kernel)
{
    struct stat space = {0};

    stat("/proc/thread-self/ns/net", &space);
    return tutti_hash(kernel, &space.st_ino, sizeof space.st_ino);
}

static uint64_t hash_of(const tutti_transport *transport)
{
    return tutti_hash_text(TUTTI_HASH_START, transport->name);
}

void tutti_whereabouts_find(const tutti_settings *settings, const tutti_place *given,
                            const tutti_offer *offer, tutti_whereabouts *own)
{
    const uid_t user = geteuid();

    *own = (tutti_whereabouts){.kernel = identify_kernel(), .local = offer->local};
    own->person.pid = getpid();
    gethostname(own->person.host, sizeof own->person.host - 1);
    own->network = identify_network(own->kernel);
    if (given)
        own->place = *given;
    else if (*settings->pod_id)
        own->place.keys[1] = tutti_hash_text(TUTTI_HASH_START, settings->pod_id);

    /* Ranks share a host only if they can hand each other memory. */
    uint64_t host = tutti_hash(own->network, &user, sizeof user);
    host = tutti_hash_text(host, settings->host_id);
    own->place.keys[0] = tutti_hash(host, &own->place.keys[0], sizeof host);
    for (int i = 0; i < offer->count; i++)
        own->transports[i] = hash_of(offer->transports[i]);
}

static tutti_status make_room(tutti_roster *roster, int size)
{
    *roster = (tutti_roster){
        .places = calloc((size_t)size, sizeof *roster->places),
        .devices = calloc((size_t)size, sizeof *roster->devices),
        .ips = calloc((size_t)size, sizeof *roster->ips),
        .routes = calloc((size_t)size, sizeof *roster->routes),
        .people = calloc((size_t)size, sizeof *roster->people),
    };
    return roster->places && roster->devices && roster->ips && roster->routes && roster->people
               ? TUTTI_OK
               : tutti_fail_memory("a communicator");
}

static bool offers(const tutti_card *card, uint64_t transport)
{
    for (int i = 0; i < TUTTI_MOST_TRANSPORTS; i++)
        if (card->where.transports[i] == transport)
            return true;
    return false;
}

/* The size, if there is none. */
static int first_without(const tutti_card *cards, int size, uint64_t transport)
{
    int rank = 0;

    while (rank < size && offers(&cards[rank], transport))
        rank++;
    return rank;
}

/* In the order of rank 0's offer, as the others' may differ. */
static const tutti_transport *find_common(const tutti_card *cards, int size,
                                          const tutti_offer *offer, bool is_network)
{
    for (int i = 0; i < TUTTI_MOST_TRANSPORTS; i++) {
        const uint64_t wanted = cards[0].where.transports[i];
        const bool is_common = first_without(cards, size, wanted) == size;

        for (int k = 0; is_common && k < offer->count; k++)
            if (hash_of(offer->transports[k]) == wanted &&
                offer->transports[k]->is_network == is_network)
                return offer->transports[k];
    }
    return NULL;
}

static bool share_host(const tutti_card *a, const tutti_card *b)
{
    return memcmp(&a->where.place, &b->where.place, sizeof(tutti_place)) == 0;
}

static tutti_ip ip_to_dial(const tutti_card *own, const tutti_card *peer)
{
    tutti_ip ip = peer->ip;

    if (peer->where.listens_everywhere && peer->where.network == own->where.network) {
        tutti_ip_parse("127.0.0.1", &ip);
        ip.port = peer->ip.port;
    }
    return ip;
}

static tutti_route route_to(const tutti_roster *roster, const tutti_card *own,
                            const tutti_card *peer)
{
    const tutti_ip ip = ip_to_dial(own, peer);

    if (roster->local && share_host(own, peer))
        return (tutti_route){roster->local, peer->where.local};
    return (tutti_route){roster->network, tutti_address_of_ip(&ip, peer->detours)};
}

static tutti_person person_of(const tutti_card *own, const tutti_card *peer)
{
    tutti_person person = peer->where.person;

    person.contact.ip = share_host(own, peer) ? (tutti_ip){0} : ip_to_dial(own, peer);
    return person;
}

static tutti_status explain_gap(const tutti_roster *roster, const tutti_card *cards, int size,
                                int rank, int peer, const tutti_offer *offer)
{
    static const char cure[] = "allow tcp in TUTTI_TRANSPORTS on every rank";

    if (offer->listening.status != TUTTI_OK)
        return tutti_fail(offer->listening.status, "%s", offer->listening.message);
    for (int i = 0; i < offer->count; i++)
        if (offer->transports[i]->is_network)
            return tutti_fail(
                HCCL_E_NOT_SUPPORT,
                "no transport joins rank %d to rank %d, as rank %d does not offer %s; "
                "its own output may say why, or else %s",
                rank, peer, first_without(cards, size, hash_of(offer->transports[i])),
                offer->transports[i]->name, cure);
    if (offer->withdrawn)
        return tutti_fail(HCCL_E_NOT_SUPPORT, "rank %d cannot use %s, as %s; mend that, or %s",
                          rank, offer->withdrawn->name, offer->reason.text, cure);
    return tutti_fail(HCCL_E_NOT_SUPPORT,
                      "no transport that all ranks offer joins rank %d to rank %d%s; %s, and see "
                      "that each can listen",
                      rank, peer, roster->local ? ", which is on another host" : "", cure);
}

static tutti_status check_addresses(const tutti_card *cards, int size)
{
    int stranger = 0, hidden = 0;

    while (stranger < size && cards[stranger].where.network == cards[0].where.network)
        stranger++;
    while (hidden < size && !tutti_ip_is_loopback(&cards[hidden].ip))
        hidden++;
    if (stranger == size || hidden == size)
        return TUTTI_OK;
    return tutti_fail(HCCL_E_PARA,
                      "rank %d gives out the loopback address %s, which other hosts cannot reach; "
                      "correct the rank table, HCCL_IF_IP or HCCL_SOCKET_IFNAME",
                      hidden, tutti_ip_in_words(&cards[hidden].ip).text);
}

/* One rank speaks for all, and only for its first communicator. */
static void explain_fallback(const tutti_roster *roster, const tutti_card *cards, int size,
                             int rank, const tutti_offer *offer)
{
    static atomic_flag has_warned = ATOMIC_FLAG_INIT;

    if (offer->withdrawn && first_without(cards, size, hash_of(offer->withdrawn)) == rank &&
        !atomic_flag_test_and_set(&has_warned))
        tutti_log(TUTTI_LOG_WARN,
                  "all ranks use %s, and not %s: rank %d cannot, as %s; to choose so, leave %s out "
                  "of TUTTI_TRANSPORTS",
                  roster->network->name, offer->withdrawn->name, rank, offer->reason.text,
                  offer->withdrawn->name);
}

/* The first rank of each machine speaks for it, and only for its first communicator. */
static void explain_containers(const tutti_roster *roster, const tutti_card *cards, int size,
                               int rank)
{
    static atomic_flag has_warned = ATOMIC_FLAG_INIT;
    const tutti_whereabouts *own = &cards[rank].where;

    for (int peer = 0; roster->local && peer < size; peer++) {
        if (cards[peer].where.kernel != own->kernel)
            continue;
        if (peer < rank)
            return;
        if (cards[peer].where.network != own->network && !atomic_flag_test_and_set(&has_warned))
            tutti_log(TUTTI_LOG_WARN,
                      "ranks %d and %d share a machine, but talk by %s, as they are in different "
                      "network namespaces; for shared memory, give their containers the same one",
                      rank, peer, roster->network->name);
    }
}

tutti_status tutti_roster_make(tutti_roster *roster, const tutti_card *cards, int size, int rank,
                               const tutti_offer *offer)
{
    const tutti_status status = make_room(roster, size);
    if (status != TUTTI_OK)
        return status;

    bool needs_network = false;
    roster->local = find_common(cards, size, offer, false);
    roster->network = find_common(cards, size, offer, true);
    for (int peer = 0; peer < size; peer++) {
        roster->places[peer] = cards[peer].where.place;
        roster->devices[peer] = cards[peer].where.device;
        roster->ips[peer] = cards[peer].ip;
        roster->people[peer] = person_of(&cards[rank], &cards[peer]);
        roster->routes[peer] = route_to(roster, &cards[rank], &cards[peer]);
        if (!roster->routes[peer].transport)
            return explain_gap(roster, cards, size, rank, peer, offer);
        needs_network |= roster->routes[peer].transport->is_network;
    }
    if (!needs_network) {
        roster->network = NULL;
        return TUTTI_OK;
    }
    explain_fallback(roster, cards, size, rank, offer);
    explain_containers(roster, cards, size, rank);
    return check_addresses(cards, size);
}

tutti_status tutti_roster_copy(tutti_roster *copy, const tutti_roster *roster,
                               const uint32_t *members, int size)
{
    const tutti_status status = make_room(copy, size);

    copy->local = roster->local;
    for (int i = 0; status == TUTTI_OK && i < size; i++) {
        const uint32_t member = members ? members[i] : (uint32_t)i;
        copy->places[i] = roster->places[member];
        copy->devices[i] = roster->devices[member];
        copy->ips[i] = roster->ips[member];
        copy->routes[i] = roster->routes[member];
        copy->people[i] = roster->people[member];
        if (copy->routes[i].transport->is_network)
            copy->network = roster->network;
    }
    return status;
}

void tutti_roster_free(tutti_roster *roster)
{
    free(roster->places);
    free(roster->devices);
    free(roster->ips);
    free(roster->routes);
    free(roster->people);
    *roster = (tutti_roster){0};
}
