#include "strangers.h"

#include "net/wire.h"

#include <poll.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

static void await(int fd, short event)
{
    poll(&(struct pollfd){fd, event, 0}, 1, -1);
}

static int call_and_say(const tutti_ip *listener, size_t bytes)
{
    static const char junk[4096] = "GET / HTTP/1.1";
    const int fd = tutti_tcp_dial(listener);

    await(fd, POLLOUT);
    tutti_wire_send(fd, junk, bytes, &(size_t){0});
    return fd;
}

int shake_hands(const tutti_ip *listener, const tutti_secret *secret, const void *purpose)
{
    tutti_handshake handshake = {tutti_tcp_dial(listener), .dials = true, .secret = *secret};

    memcpy(handshake.purpose, purpose, sizeof handshake.purpose);
    while (tutti_handshake_advance(&handshake) == HCCL_E_AGAIN)
        await(handshake.socket, POLLIN);
    return handshake.socket;
}

static int stay_silent(const tutti_ip *listener, const void *purpose)
{
    (void)purpose;
    return call_and_say(listener, 0);
}

static int talk_junk(const tutti_ip *listener, const void *purpose)
{
    (void)purpose;
    return call_and_say(listener, 4096);
}

static int greet_by_half(const tutti_ip *listener, const void *purpose)
{
    (void)purpose;
    return call_and_say(listener, 44);
}

static int reset(const tutti_ip *listener, const void *purpose)
{
    const int fd = greet_by_half(listener, purpose);

    setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){true, 0}, sizeof(struct linger));
    close(fd);
    return -1;
}

static int greet_as_other_job(const tutti_ip *listener, const void *purpose)
{
    return shake_hands(listener, &(tutti_secret){"another job's"}, purpose);
}

const stranger strangers[] = {
    {stay_silent, "stay silent"},
    {talk_junk, "talk junk"},
    {greet_by_half, "send half a greeting"},
    {reset, "reset"},
    {greet_as_other_job, "belong to another job"},
};

void send_home(const int *crowd)
{
    for (int i = 0; i < CROWD; i++)
        if (crowd[i] >= 0)
            close(crowd[i]);
}

void limit_descriptors(void)
{
    struct rlimit files;

    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = CROWD + CROWD / 2;
    setrlimit(RLIMIT_NOFILE, &files);
}
