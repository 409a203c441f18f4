/* Meetings over TCP, and the strangers that call at them. One thread plays all guests. */
#include "comm/search.h"
#include "comm/venue.h"
#include "net/switchboard.h"
#include "net/wire.h"

#include "../tap.h"
#include "private.h"
#include "strangers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_GUESTS = 256, PORT = 5000 };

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

static tutti_arrival arrival_of(int rank, int size)
{
    return (tutti_arrival){TUTTI_MEETING_VERSION, rank, size, PATIENCE,
                           .card.buffer_mib = 1000 + rank};
}

static tutti_status arrive(const tutti_venue *venue, int rank, int size)
{
    const tutti_arrival arrival = arrival_of(rank, size);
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

typedef struct purpose {
    tutti_dialect dialect;
    uint8_t rest[TUTTI_PURPOSE_BYTES - sizeof(tutti_dialect)];
} purpose;

static void test_strangers(const stranger *kind)
{
    const tutti_venue venue = open_meeting();
    const purpose claim = {.dialect = TUTTI_OWN_DIALECT};
    const tutti_arrival as_rank_1 = arrival_of(1, 3);
    int crowd[CROWD];
    bool has_begun = false;

    for (int i = 0; i < CROWD; i++) {
        crowd[i] = kind->call(&venue.address, &claim);
        if (kind == &strangers[KINDS_OF_STRANGER - 1]) /* it has got through all but the proof */
            tutti_wire_send(crowd[i], &as_rank_1, sizeof as_rank_1, &(size_t){0});
        if (i == CROWD / 2)
            has_begun = arrive(&venue, 0, 3) == TUTTI_OK;
    }
    tap_ok(has_begun && complete(&venue, 1, 3), "ranks meet among %d callers that %s", CROWD,
           kind->what_they_do);
    send_home(crowd);
}

static void test_unsound_arrivals(void)
{
    const tutti_venue venue = open_meeting();
    tutti_arrival arrivals[] = {arrival_of(1, INT32_MAX), arrival_of(-1, 2), arrival_of(2, 2),
                                arrival_of(1, 2), arrival_of(1, 2)};
    size_t dropped = 0;

    arrivals[3].card.family_count = TUTTI_MOST_FAMILIES + 1;
    arrivals[4].patience = -1;
    for (size_t i = 0; i < TUTTI_COUNT(arrivals); i++)
        dropped += tutti_visit_begin(&visits[0], &venue, &arrivals[i]) == TUTTI_OK &&
                   leave(0) == HCCL_E_TCP_CONNECT;
    tap_ok(dropped == TUTTI_COUNT(arrivals) && complete(&venue, 0, 2),
           "impossible numbers get a caller dropped, and use up no place");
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

static tutti_venue agreed_venue(const char *key)
{
    tutti_venue venue = {.ports = 4, .is_host = true};

    tutti_ip_parse("127.0.0.1", &venue.address);
    venue.address.port = PORT;
    tutti_venue_derive(&venue, &key, 1, "");
    return venue;
}

static void test_shared_ports(void)
{
    const tutti_venue jobs[] = {agreed_venue("a"), agreed_venue("b"), agreed_venue("")};
    const tutti_venue outsider = from_afar(agreed_venue("c"));
    const int silent = tutti_tcp_listen_at(&jobs[0].address);
    int fd;

    for (size_t i = 0; i < TUTTI_COUNT(jobs); i++)
        tutti_meeting_open(&jobs[i]);
    tap_is(tutti_meeting_open(&outsider), HCCL_E_UNAVAIL, "a host may find all its ports taken");
    tap_is(tutti_search(&outsider, tutti_deadline(SHORT_PATIENCE), &fd), HCCL_E_TIMEOUT,
           "a guest with another key gets in nowhere");
    for (size_t i = TUTTI_COUNT(jobs); i-- > 0;) {
        const tutti_venue venue = from_afar(jobs[i]);
        tap_ok(complete(&venue, 0, 2 + (int)i),
               "guests find their meeting behind a silent port and %zu other meetings", i);
    }
    close(silent);
}

static void test_port_of_a_rank(void)
{
    const tutti_venue venue = agreed_venue("a"), seen = from_afar(venue);
    tutti_settings settings;
    tutti_switchboard *board = NULL;

    tutti_settings_read(&settings);
    settings.base_port = PORT;
    tutti_switchboard_open(&settings, &venue.secret, &board, &(tutti_ip){0}, &(bool){false});
    tutti_meeting_open(&venue);
    tap_ok(board && complete(&seen, 0, 2), "a rank's own port is not taken for the job's meeting");
    tutti_switchboard_release(board);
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
    purpose newer = {.dialect = TUTTI_OWN_DIALECT};

    arrive(&venue, 0, 2);
    newer.dialect.version++;
    const int fd = shake_hands(&venue.address, &venue.secret, &newer);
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
    if (!enter_private_network()) {
        tap_skip("meetings over TCP", "no network namespace can be made");
        return tap_done();
    }
    limit_descriptors();
    clearenv();
    setenv("TUTTI_TRANSPORTS", "shm,tcp", 1);
    setenv("TUTTI_LOG", "off", 1);

    for (int i = 0; i < KINDS_OF_STRANGER; i++)
        test_strangers(&strangers[i]);
    test_unsound_arrivals();
    test_plain_meeting();
    test_addresses();
    test_shared_ports();
    test_port_of_a_rank();
    test_different_tables();
    test_other_version();
    test_leaving();
    return tap_done();
}
