/* What is sent just before a local socket closes must arrive, even at a reader that is polling. */
#include "net/local.h"
#include "net/wire.h"

#include "../tap.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/socket.h>
#include <unistd.h>

enum { ROUNDS = 30000, NONE = -1, STOP = -2 };

static atomic_int speaker = NONE;

static void *speak_and_close(void *unused)
{
    for (int socket; (socket = atomic_exchange(&speaker, NONE)) != STOP; sched_yield()) {
        if (socket != NONE) {
            tutti_local_send(socket, "x", 1, NULL);
            close(socket);
        }
    }
    return unused;
}

static tutti_status read_wire(int socket)
{
    char word;
    size_t done = 0;

    return tutti_wire_receive(socket, &word, 1, &done);
}

static tutti_status read_message(int socket)
{
    char word;

    if (tutti_local_receive(socket, &word, 1, NULL))
        return TUTTI_OK;
    return errno == EAGAIN ? HCCL_E_AGAIN : HCCL_E_TCP_CONNECT;
}

static bool hears(tutti_status (*read_word)(int socket))
{
    int ends[2];
    tutti_status status;

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK, 0, ends) != 0)
        return false;
    speaker = ends[1];
    for (int tries = 1; (status = read_word(ends[0])) == HCCL_E_AGAIN; tries++)
        if (tries % 64 == 0)
            sched_yield();
    close(ends[0]);
    return status == TUTTI_OK;
}

static int count_losses(tutti_status (*read_word)(int socket))
{
    int losses = 0;

    for (int round = 0; round < ROUNDS; round++)
        losses += !hears(read_word);
    return losses;
}

int main(void)
{
    pthread_t thread;

    pthread_create(&thread, NULL, speak_and_close, NULL);
    tap_is(count_losses(read_wire), 0, "a block is not overtaken by the end of its socket");
    tap_is(count_losses(read_message), 0, "nor is a message");
    speaker = STOP;
    pthread_join(thread, NULL);
    return tap_done();
}
