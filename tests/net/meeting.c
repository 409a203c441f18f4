/* Meetings over TCP, and the strangers that call at them. One thread plays all guests. */
#include "comm/search.h"
#include "comm/venue.h"
#include "net/wire.h"

#include "../tap.h"
#include "private.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { MOST_GUESTS = 256, CROWD = 400, PORT = 5000 };

#define PATIENCE (60 * TUTTI_SECOND)
#define SHORT_PATIENCE (20 * TUTTI_MILLISECOND)

static tutti_visit visits[MOST_GUESTS];
static tutti_card cards[MOST_GUESTS];

/* As a guest on another host sees it: the local socket is not there. */
static tutti_venue from_afar(tutti_venue venue)
{
    snprintf(venue.name, sizeof venue.name, "elsewhere");
    venue.is_host = false;
    return venue;
}

static tutti_venue open_meeting(void)
{
    tutti_venue venue;

    if (tutti_meeting_open_anywhere(&venue) != TUTTI_OK) {
        printf("Bail out! %s\n", tutti_error_message());
        exit(EXIT_FAILURE);
    }
    return from_afar(venue);
}

static tutti_status arrive(const tutti_venue *venue, int rank, int size)
{
    tutti_arrival arrival = {TUTTI_MEETING_VERSION, rank, size, .patience = PATIENCE};

    arrival.card.buffer_mib = 1000 + rank;
    return tutti_visit_begin(&visits[rank], venue, &arrival);
}

static tutti_status leave(int rank)
{
    uint64_t id[2];
    return tutti_visit_end(&visits[rank], cards, id);
}

/* Brings the ranks from `first` on, and sees that all get all cards. */
static bool complete(const tutti_venue *venue, int first, int size)
{
    bool is_right = true;

    for (int rank = first; rank < size; rank++)
        if (arrive(venue, rank, size) != TUTTI_OK)
            return false;
    for (int rank = size; rank-- > 0;) {
        memset(cards, 0, (size_t)size * sizeof *cards);
        is_right &= leave(rank) == TUTTI_OK;
        for (int other = 0; other < size; other++)
            is_right &= cards[other].buffer_mib == 1000 + other;
    }
    return is_right;
}

static void await(int fd, short event)
{
    poll(&(struct pollfd){fd, event, 0}, 1, -1);
}

static int call_and_say(const tutti_venue *venue, size_t bytes)
{
    static const char junk[4096] = "GET / HTTP/1.1";
    const int fd = tutti_tcp_dial(&venue->address);

    await(fd, POLLOUT);
    tutti_wire_send(fd, junk, bytes, &(size_t){0});
    return fd;
}

static tutti_status shake_hands(const tutti_venue *venue, tutti_dialect dialect, int *fd)
{
    tutti_handshake handshake = {tutti_tcp_dial(&venue->address), true, venue->secret, .stage = 0};
    tutti_status status;

    memcpy(handshake.purpose, &dialect, sizeof dialect);
    *fd = handshake.socket;
    while ((status = tutti_handshake_advance(&handshake)) == HCCL_E_AGAIN)
        await(*fd, POLLIN);
    return status;
}

static int stay_silent(const tutti_venue *venue)
{
    return call_and_say(venue, 0);
}

static int talk_junk(const tutti_venue *venue)
{
    return call_and_say(venue, 4096);
}

static int greet_by_half(const tutti_venue *venue)
{
    return call_and_say(venue, 44);
}

static int reset(const tutti_venue *venue)
{
    const int fd = call_and_say(venue, 1);

    setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){true, 0}, sizeof(struct linger));
    close(fd);
    return -1;
}

static int greet_as_other_job(const tutti_venue *venue)
{
    const tutti_arrival arrival = {TUTTI_MEETING_VERSION, 1, 3, .patience = PATIENCE};
    tutti_venue other = *venue;
    int fd;

    other.secret.bytes[0]++;
    shake_hands(&other, TUTTI_OWN_DIALECT, &fd);
    tutti_wire_send(fd, &arrival, sizeof arrival, &(size_t){0});
    return fd;
}

static int bring_wild_card(const tutti_venue *venue)
{
    const tutti_arrival arrival = {TUTTI_MEETING_VERSION, 1, INT32_MAX, .patience = PATIENCE};
    int fd;

    shake_hands(venue, TUTTI_OWN_DIALECT, &fd);
    tutti_wire_send(fd, &arrival, sizeof arrival, &(size_t){0});
    return fd;
}

static void test_strangers(int (*call)(const tutti_venue *), const char *what_they_do)
{
    const tutti_venue venue = open_meeting();
    int crowd[CROWD];

    for (int i = 0; i < CROWD / 2; i++)
        crowd[i] = call(&venue);
    const bool has_begun = arrive(&venue, 0, 3) == TUTTI_OK;
    for (int i = CROWD / 2; i < CROWD; i++)
        crowd[i] = call(&venue);
    tap_ok(has_begun && complete(&venue, 1, 3), "ranks meet among %d callers that %s", CROWD,
           what_they_do);
    for (int i = 0; i < CROWD; i++)
        if (crowd[i] >= 0)
            close(crowd[i]);
}

static void test_plain_meeting(void)
{
    const tutti_venue venue = open_meeting();

    tap_ok(complete(&venue, 0, MOST_GUESTS), "%d guests get all cards over TCP", MOST_GUESTS);
    tap_is(arrive(&venue, 0, 1), HCCL_E_TCP_CONNECT, "a meeting that is over is not waited for");
}

static void test_addresses(void)
{
    tutti_venue venue = open_meeting();

    venue.other_addresses[0] = venue.address;
    tutti_ip_parse("192.0.2.1", &venue.address);
    venue.address.port = venue.other_addresses[0].port;
    tap_ok(complete(&venue, 0, 2), "if one address of the host has no route, another serves");

    setenv("HCCL_SOCKET_FAMILY", "AF_INET6", 1);
    if (access("/proc/net/if_inet6", F_OK) == 0) {
        venue = open_meeting();
        tap_ok(!tutti_ip_is_ipv4(&venue.address) && complete(&venue, 0, 2), "IPv6 serves");
    } else {
        tap_is(tutti_meeting_open_anywhere(&venue), HCCL_E_PARA, "a missing IPv6 is refused");
    }
    unsetenv("HCCL_SOCKET_FAMILY");

    setenv("TUTTI_TRANSPORTS", "shm", 1);
    tutti_meeting_open_anywhere(&venue);
    tap_ok(!venue.ports && complete(&venue, 0, 2), "with only shm, no TCP port is opened");
    setenv("TUTTI_TRANSPORTS", "shm,tcp", 1);
}

static tutti_venue agreed_venue(const char *key, unsigned number)
{
    tutti_venue venue = {.ports = 4, .is_host = true};

    tutti_ip_parse("127.0.0.1", &venue.address);
    venue.address.port = PORT;
    tutti_venue_derive(&venue, &key, 1, number);
    return venue;
}

static void test_shared_ports(void)
{
    const tutti_venue jobs[] = {agreed_venue("a", 0), agreed_venue("b", 0), agreed_venue("b", 1)};
    const tutti_venue stranger = from_afar(agreed_venue("c", 0));
    const int silent = tutti_tcp_listen_at(&jobs[0].address);
    int fd;

    for (size_t i = 0; i < TUTTI_COUNT(jobs); i++)
        tutti_meeting_open(&jobs[i]);
    tap_is(tutti_meeting_open(&stranger), HCCL_E_UNAVAIL, "a host may find all its ports taken");
    tap_is(tutti_search(&stranger, tutti_deadline(SHORT_PATIENCE), &fd), HCCL_E_TIMEOUT,
           "a guest with another key gets in nowhere");
    for (size_t i = TUTTI_COUNT(jobs); i-- > 0;) {
        const tutti_venue venue = from_afar(jobs[i]);
        tap_ok(complete(&venue, 0, 2 + (int)i),
               "guests find their meeting behind a silent port and %zu other meetings", i);
    }
    close(silent);
}

static void test_different_tables(void)
{
    tutti_venue venue = open_meeting();
    int told = 0;

    for (int rank = 0; rank < 4; rank++) {
        venue.table = rank == 1;
        arrive(&venue, rank, 4);
    }
    for (int rank = 0; rank < 4; rank++)
        told += leave(rank) == HCCL_E_PARA &&
                strstr(tutti_error_message(), "ranks 0 and 1 hold different rank tables");
    tap_is(told, 4, "all ranks hear of a different table, the late ones too");
}

static void test_other_version(void)
{
    const tutti_venue venue = open_meeting();
    tutti_dialect dialect = TUTTI_OWN_DIALECT;
    int fd;

    arrive(&venue, 0, 2);
    dialect.version++;
    shake_hands(&venue, dialect, &fd);
    leave(0);
    tap_contains(tutti_error_message(), "different versions", "another version of Tutti is named");
    close(fd);
}

static void test_leaving(void)
{
    const tutti_venue venue = open_meeting();

    arrive(&venue, 0, 3);
    arrive(&venue, 2, 3);
    close(visits[2].socket);
    leave(0);
    tap_contains(tutti_error_message(), "rank 2 left", "a rank that leaves early is named");
}

int main(void)
{
    struct rlimit files;

    if (!enter_private_network()) {
        tap_skip("meetings over TCP", "no network namespace can be made");
        return tap_done();
    }
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = 2 * CROWD - 100; /* too few for both ends of a whole crowd */
    setrlimit(RLIMIT_NOFILE, &files);
    clearenv();
    setenv("TUTTI_TRANSPORTS", "shm,tcp", 1);
    setenv("TUTTI_LOG", "off", 1);

    test_plain_meeting();
    test_strangers(stay_silent, "stay silent");
    test_strangers(talk_junk, "talk junk");
    test_strangers(greet_by_half, "send half a greeting");
    test_strangers(reset, "reset");
    test_strangers(greet_as_other_job, "belong to another job");
    test_strangers(bring_wild_card, "claim an impossible number of ranks");
    test_addresses();
    test_shared_ports();
    test_different_tables();
    test_other_version();
    test_leaving();
    return tap_done();
}
