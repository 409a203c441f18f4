/* No bytes get past a handshake without its secret, or make it read beyond its own.
 *
 * The first byte says which end listens to the rest, and in what pieces that comes. */
#include "net/handshake.h"
#include "base/array.h"
#include "target.h"

#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

enum { SAID_BY_LISTENER = 64, SAID_BY_DIALLER = 88 };

static size_t bytes_unread(int socket)
{
    int bytes = 0;

    ioctl(socket, FIONREAD, &bytes);
    return (size_t)bytes;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    static const char greeting[] = "tutti 1\n";
    int pair[2];
    size_t given = 0;

    if (bytes-- == 0)
        return 0;
    require(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0, "there are sockets");
    const size_t piece = 1 + *data / 2;
    tutti_handshake end = {pair[0], .dials = *data++ % 2, .secret = {"the job's"}};

    tutti_status status = tutti_handshake_advance(&end);
    while (status == HCCL_E_AGAIN && given < bytes) {
        given += (size_t)write(pair[1], data + given, TUTTI_MIN(piece, bytes - given));
        status = tutti_handshake_advance(&end);
    }

    const size_t due = end.dials ? SAID_BY_LISTENER : SAID_BY_DIALLER;
    const bool was_greeted = given >= strlen(greeting) && !memcmp(data, greeting, strlen(greeting));
    require(status == HCCL_E_PARA || (status == HCCL_E_AGAIN && given < due), "nobody gets in");
    require(given - bytes_unread(pair[0]) <= due, "only the handshake's bytes are read");
    require(!end.dials || was_greeted || !bytes_unread(pair[1]), "another program is told nothing");
    close(pair[0]);
    close(pair[1]);
    return 0;
}
