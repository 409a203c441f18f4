#include "net/wire.h"

#include "base/array.h"
#include "net/local.h"

#include <errno.h>
#include <sys/socket.h>

enum { LARGEST_PIECE = 32768 }; /* a local socket takes a message whole or not at all */

static tutti_status stop(void)
{
    return errno == EAGAIN || errno == EINTR ? HCCL_E_AGAIN : HCCL_E_TCP_CONNECT;
}

tutti_status tutti_wire_send(int socket, const void *block, size_t bytes, size_t *done)
{
    while (*done < bytes) {
        const ssize_t sent =
            send(socket, (const char *)block + *done, TUTTI_MIN(bytes - *done, LARGEST_PIECE),
                 MSG_NOSIGNAL | MSG_DONTWAIT);
        if (sent < 0)
            return stop();
        *done += (size_t)sent;
    }
    return TUTTI_OK;
}

tutti_status tutti_wire_receive(int socket, void *block, size_t bytes, size_t *done)
{
    while (*done < bytes) {
        const ssize_t got = tutti_socket_receive(socket, (char *)block + *done, bytes - *done);
        if (got == 0)
            errno = ECONNRESET;
        if (got <= 0)
            return stop();
        *done += (size_t)got;
    }
    return TUTTI_OK;
}
