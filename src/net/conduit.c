#include "net/conduit.h"

#include "net/local.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* A local socket keeps the bounds of each write, and drops what a read has no room for. */
enum { CHUNK_BYTES = 2048 };

typedef uint32_t length; /* goes before each message */

int tutti_conduit_dial_local(tutti_conduit *conduit, const char *name)
{
    conduit->socket = tutti_local_connect(name);
    return conduit->socket < 0 ? errno : 0;
}

/* The other kernel is asked each second. */
static void limit_silence(tutti_conduit *conduit, tutti_time silence)
{
    const int one = 1, socket = conduit->socket;

    conduit->silent_ms = (unsigned)TUTTI_MIN(silence / TUTTI_MILLISECOND, INT32_MAX);
    setsockopt(socket, SOL_SOCKET, SO_KEEPALIVE, &one, sizeof one);
    setsockopt(socket, IPPROTO_TCP, TCP_KEEPIDLE, &one, sizeof one);
    setsockopt(socket, IPPROTO_TCP, TCP_KEEPINTVL, &one, sizeof one);
    setsockopt(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, &conduit->silent_ms, sizeof(unsigned));
}

/* The kernel's own count begins anew when a message is sent, and so may take twice as long. */
bool tutti_conduit_is_silent(const tutti_conduit *conduit)
{
    struct tcp_info info;
    socklen_t bytes = sizeof info;

    return conduit->silent_ms &&
           getsockopt(conduit->socket, IPPROTO_TCP, TCP_INFO, &info, &bytes) == 0 &&
           info.tcpi_state == TCP_ESTABLISHED &&
           TUTTI_MIN(info.tcpi_last_ack_recv, info.tcpi_last_data_recv) > conduit->silent_ms;
}

int tutti_conduit_dial(tutti_conduit *conduit, const tutti_ip *ip, const tutti_handshake *handshake,
                       tutti_time silence)
{
    conduit->socket = tutti_tcp_dial(ip);
    if (conduit->socket < 0)
        return errno;

    limit_silence(conduit, silence);
    conduit->handshake = *handshake;
    conduit->handshake.socket = conduit->socket;
    conduit->is_shaking = true;
    return 0;
}

void tutti_conduit_flush(tutti_conduit *conduit)
{
    while (conduit->out.count && !conduit->is_shaking) {
        const ssize_t sent = send(conduit->socket, conduit->out.at,
                                  TUTTI_MIN(conduit->out.count, CHUNK_BYTES), MSG_NOSIGNAL);
        if (sent <= 0)
            return;
        conduit->out.count -= (size_t)sent;
        memmove(conduit->out.at, conduit->out.at + sent, conduit->out.count);
    }
}

static void append(tutti_conduit *conduit, const void *data, size_t bytes)
{
    if (bytes)
        memcpy(conduit->out.at + conduit->out.count, data, bytes);
    conduit->out.count += bytes;
}

void tutti_conduit_send(tutti_conduit *conduit, const void *head, size_t head_bytes,
                        const void *body, size_t body_bytes)
{
    const length bytes = (length)(head_bytes + body_bytes);

    if (!tutti_array_reserve(&conduit->out, conduit->out.count + sizeof bytes + bytes)) {
        shutdown(conduit->socket, SHUT_RDWR); /* so that no message goes missing unnoticed */
        return;
    }
    append(conduit, &bytes, sizeof bytes);
    append(conduit, head, head_bytes);
    append(conduit, body, body_bytes);
    tutti_conduit_flush(conduit);
}

static int shake(tutti_conduit *conduit)
{
    const tutti_status status = tutti_handshake_advance(&conduit->handshake);

    if (status == HCCL_E_AGAIN)
        return EAGAIN;
    if (status != TUTTI_OK)
        return status == HCCL_E_TCP_CONNECT ? errno : EACCES;
    conduit->is_shaking = false;
    tutti_conduit_flush(conduit);
    return 0;
}

static int read_more(tutti_conduit *conduit)
{
    if (conduit->taken) {
        conduit->in.count -= conduit->taken;
        memmove(conduit->in.at, conduit->in.at + conduit->taken, conduit->in.count);
        conduit->taken = 0;
    }
    if (!tutti_array_reserve(&conduit->in, conduit->in.count + CHUNK_BYTES))
        return ENOMEM;

    const ssize_t got =
        tutti_socket_receive(conduit->socket, conduit->in.at + conduit->in.count, CHUNK_BYTES);
    if (got < 0) /* a reset is told once, and ahead of the last words that came before it */
        return errno == ECONNRESET ? 0 : errno;
    conduit->in.count += (size_t)got;
    return got ? 0 : EPIPE;
}

int tutti_conduit_receive(tutti_conduit *conduit, const char **message, size_t *bytes)
{
    int error = conduit->is_shaking ? shake(conduit) : 0;

    for (; !error; error = read_more(conduit)) {
        const size_t present = conduit->in.count - conduit->taken;
        length wanted;

        if (present < sizeof wanted)
            continue;
        memcpy(&wanted, conduit->in.at + conduit->taken, sizeof wanted);
        if (wanted > TUTTI_MOST_MESSAGE_BYTES)
            return EPROTO;
        if (present - sizeof wanted >= wanted) {
            *message = conduit->in.at + conduit->taken + sizeof wanted;
            *bytes = wanted;
            conduit->taken += sizeof wanted + wanted;
            return 0;
        }
    }
    return error;
}

void tutti_conduit_close(tutti_conduit *conduit)
{
    if (conduit->socket >= 0)
        close(conduit->socket);
    free(conduit->in.at);
    free(conduit->out.at);
    *conduit = (tutti_conduit){.socket = -1};
}
