/* Connections between two ranks' switchboards, and the strangers that call at them. */
#include "net/switchboard.h"

#include "../tap.h"
#include "base/wait.h"
#include "net/wire.h"
#include "private.h"
#include "strangers.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#define PATIENCE (60 * TUTTI_SECOND)

static const tutti_secret secret = {"the job's"};

typedef struct party {
    tutti_switchboard *board;
    tutti_ip address;
} party;

static party open_party(const tutti_secret *its_secret)
{
    tutti_settings settings;
    party p;

    if (tutti_settings_read(&settings) != TUTTI_OK ||
        tutti_switchboard_open(&settings, its_secret, &p.board, &p.address, &(bool){false})) {
        printf("Bail out! %s\n", tutti_error_message());
        exit(EXIT_FAILURE);
    }
    return p;
}

static tutti_line line_of(int rank, int index)
{
    return (tutti_line){{1, 2}, rank, !rank, index};
}

static tutti_status connect_as(const party *own, tutti_line line, const tutti_ip *peer, int *fd)
{
    const tutti_time deadline = tutti_deadline(PATIENCE);
    tutti_waiter waiter = {0};
    tutti_status status;

    while ((status = tutti_switchboard_connect(own->board, &line, peer, fd)) == HCCL_E_AGAIN)
        if (!tutti_wait(&waiter, deadline))
            break;
    return status;
}

/* Whether what rank 0 says on the line is what rank 1 hears. */
static bool converse(const party ranks[2], int index)
{
    int from, to, heard = -1;

    if (connect_as(&ranks[0], line_of(0, index), &ranks[1].address, &from) != TUTTI_OK ||
        connect_as(&ranks[1], line_of(1, index), &ranks[0].address, &to) != TUTTI_OK)
        return false;
    tutti_wire_send(from, &index, sizeof index, &(size_t){0});
    poll(&(struct pollfd){to, POLLIN, 0}, 1, PATIENCE / TUTTI_MILLISECOND);
    tutti_wire_receive(to, &heard, sizeof heard, &(size_t){0});
    tutti_switchboard_close(from);
    tutti_switchboard_close(to);
    return heard == index;
}

static void test_strangers(const party ranks[2], const stranger *kind)
{
    const tutti_line claim = line_of(0, 0);
    int crowd[CROWD];

    for (int i = 0; i < CROWD; i++)
        crowd[i] = kind->call(&ranks[1].address, &claim);
    tap_ok(converse(ranks, 0), "ranks connect among %d callers that %s", CROWD, kind->what_they_do);
    send_home(crowd);
}

static void test_many_lines(const party ranks[2])
{
    enum { LINES = 150 };
    int unasked = 0, right = 0;

    for (int index = 0; index < LINES; index++) {
        const tutti_line line = line_of(0, index);
        unasked += tutti_switchboard_connect(ranks[0].board, &line, &ranks[1].address, &(int){0}) ==
                   HCCL_E_AGAIN;
    }
    for (int index = unasked; index-- > 0;)
        right += converse(ranks, index);
    tap_is(right, LINES, "lines that are dialled at once may be asked for in any order");
}

static void test_no_descriptors(const party ranks[2])
{
    int crowd[CROWD], hoard[CROWD], hoarded = 0;

    for (int i = 0; i < CROWD; i++)
        crowd[i] = strangers[0].call(&ranks[1].address, NULL);
    poll(&(struct pollfd){crowd[CROWD - 1], POLLIN, 0}, 1, -1);
    while (hoarded < CROWD && (hoard[hoarded] = dup(STDOUT_FILENO)) >= 0)
        hoarded++;
    tap_ok(hoarded < CROWD && converse(ranks, 0), "strangers give up the last descriptors");
    while (hoarded)
        close(hoard[--hoarded]);
    send_home(crowd);
}

/* The test plays a listener so crowded that it drops each caller after the challenge. */
static void test_being_pushed_out(const party *own)
{
    enum { TIMES = 20 };
    static const char challenge[32] = "tutti 1\n";
    const tutti_line line = line_of(0, 0);
    tutti_ip address = own->address;
    const int listener = tutti_tcp_listen_between(address, 0, 0);
    int dials = 0;

    address = tutti_tcp_own_end(listener);
    while (dials < TIMES &&
           tutti_switchboard_connect(own->board, &line, &address, &(int){0}) == HCCL_E_AGAIN) {
        if (poll(&(struct pollfd){listener, POLLIN, 0}, 1, 1) != 1)
            continue;
        const int caller = tutti_tcp_accept(listener);
        tutti_wire_send(caller, challenge, sizeof challenge, &(size_t){0});
        close(caller);
        dials++;
    }
    tap_is(dials, TIMES, "a member that is pushed out keeps dialling");
    close(listener);
    tutti_switchboard_hang_up(own->board, line.id, 0);
}

static void test_failures(const party *own)
{
    const party other = open_party(&(tutti_secret){"another job's"});
    int fd;

    tap_is(connect_as(own, line_of(0, 1), &other.address, &fd), HCCL_E_TCP_CONNECT,
           "a rank of another job is not taken for a peer");
    tutti_switchboard_release(other.board);
    tap_is(connect_as(own, line_of(0, 2), &other.address, &fd), HCCL_E_REMOTE,
           "a rank that dials finds out that its peer has gone");
    tap_is(connect_as(own, line_of(1, 2), &other.address, &fd), HCCL_E_REMOTE,
           "so does one that waits to be dialled");
}

static void test_fork(void)
{
    const party ranks[] = {open_party(&secret), open_party(&secret)};
    int to_child[2], fd;

    socketpair(AF_UNIX, SOCK_STREAM, 0, to_child);
    const pid_t child = fork();
    close(to_child[child == 0]);
    if (child == 0)
        _exit(write(to_child[0], "", 1) != 1 || read(to_child[0], &fd, 1) != 0);

    tap_ok(read(to_child[1], &fd, 1) == 1 && converse(ranks, 0), "a fork does the parent no harm");
    tutti_switchboard_release(ranks[1].board);
    tap_is(connect_as(&ranks[0], line_of(0, 1), &ranks[1].address, &fd), HCCL_E_REMOTE,
           "a child does not keep its parent's port open");
    tutti_switchboard_release(ranks[0].board);
    close(to_child[1]);
    waitpid(child, NULL, 0);
}

int main(void)
{
    if (!enter_private_network()) {
        tap_skip("connections over TCP", "no network namespace can be made");
        return tap_done();
    }
    limit_descriptors();
    clearenv();
    setenv("TUTTI_LOG", "off", 1);

    const party ranks[] = {open_party(&secret), open_party(&secret)};
    for (int i = 0; i < KINDS_OF_STRANGER; i++)
        test_strangers(ranks, &strangers[i]);
    test_many_lines(ranks);
    test_no_descriptors(ranks);
    test_being_pushed_out(&ranks[0]);
    test_failures(&ranks[0]);
    test_fork();
    tutti_switchboard_release(ranks[0].board);
    tutti_switchboard_release(ranks[1].board);
    return tap_done();
}
