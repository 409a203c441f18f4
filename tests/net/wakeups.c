/* Nobody sleeps on a socket that is not watched. A miss costs only time, so no other test sees it.
 */
#include "../../plugins/tcp/link.h"
#include "../tap.h"
#include "base/wait.h"

#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

static const tutti_transport *const tcp = &tutti_transport_plugin;
static int pair[2], watches;
static bool is_drowsy;

static void watch(int fd, bool reading, bool writing)
{
    watches += fd == pair[0] && reading && !writing;
}

static bool may_sleep(void)
{
    return is_drowsy;
}

static void disconnect(int socket)
{
    close(socket);
}

static HcclResult connect_pair(const tutti_lane_spec *spec, int peer, const tutti_address *address,
                               int index, int *socket)
{
    (void)spec, (void)peer, (void)address, (void)index;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, pair) != 0)
        return HCCL_E_SYSCALL;
    *socket = pair[0];
    return HCCL_SUCCESS;
}

/* One byte of a header moves the transport, but gives the caller nothing. */
static int watches_after_a_byte(tutti_endpoint *endpoint, tutti_link *link, bool drowsy)
{
    tutti_packet packet;

    watches = 0;
    is_drowsy = drowsy;
    if (write(pair[1], "", 1) != 1 || tcp->peek(link, &packet) != HCCL_E_AGAIN)
        return -1;
    tcp->flush(endpoint);
    return watches;
}

static void test_tcp(void)
{
    static const tutti_services library = {
        .connect = connect_pair, .disconnect = disconnect, .watch = watch, .may_sleep = may_sleep};
    tutti_endpoint *endpoint;
    tutti_link *link = NULL;

    tcp->start(&library, NULL);
    if (!tap_ok(tcp->open(&(tutti_lane_spec){.size = 2}, &endpoint) == HCCL_SUCCESS &&
                    tcp->connect(endpoint, 1, NULL, &link) == HCCL_SUCCESS,
                "a link opens"))
        return;
    tap_is(watches_after_a_byte(endpoint, link, false), 0, "a busy caller needs no watch");
    tap_is(watches_after_a_byte(endpoint, link, true), 1,
           "one who may sleep gets one, though bytes have just moved");
    tcp->close(endpoint);
    close(pair[1]);
}

static long times_slept(void)
{
    struct rusage usage;

    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

static void test_waiter(void)
{
    tutti_waiter waiter = {.longest = TUTTI_MILLISECOND};

    tap_ok(!tutti_may_sleep(), "a thread that has not waited will not sleep");
    while (!tutti_may_sleep())
        tutti_wait(&waiter, TUTTI_FOREVER);
    tap_ok(!waiter.has_settled, "a waiter says that it may before it can");

    bool has_warned = true;
    for (const long before = times_slept(); times_slept() < before + 3;) {
        has_warned &= tutti_may_sleep();
        tutti_wait(&waiter, TUTTI_FOREVER);
    }
    tap_ok(has_warned, "and goes on saying so between its naps");
    tutti_wake();
    tap_ok(!tutti_may_sleep(), "until the bell rings");
}

int main(void)
{
    test_tcp();
    test_waiter();
    return tap_done();
}
