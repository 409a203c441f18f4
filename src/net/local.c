#include "net/local.h"

#include <errno.h>
#include <inttypes.h>
#include <stdalign.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { SOCKET_FLAGS = SOCK_NONBLOCK | SOCK_CLOEXEC };

typedef struct control {
    alignas(struct cmsghdr) char bytes[CMSG_SPACE(TUTTI_LOCAL_MOST_FILES * sizeof(int))];
} control;

bool tutti_local_new_name(char name[TUTTI_LOCAL_NAME_BYTES])
{
    uint64_t random[2];

    if (getentropy(random, sizeof random) != 0)
        return false;
    memset(name, 0, TUTTI_LOCAL_NAME_BYTES);
    snprintf(name, TUTTI_LOCAL_NAME_BYTES, "tutti-%016" PRIx64 "%016" PRIx64, random[0], random[1]);
    return true;
}

static socklen_t address_of(const char *name, struct sockaddr_un *address)
{
    const size_t length = strnlen(name, TUTTI_LOCAL_NAME_BYTES);

    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    memcpy(address->sun_path + 1, name, length);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length);
}

static int give_up(int fd, int error)
{
    close(fd);
    errno = error;
    return -1;
}

static struct ucred peer_of(int fd)
{
    struct ucred peer = {.uid = (uid_t)-1};
    socklen_t bytes = sizeof peer;

    getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &bytes);
    return peer;
}

static int if_same_user(int fd)
{
    return peer_of(fd).uid == geteuid() ? fd : give_up(fd, EACCES);
}

bool tutti_local_peer_is_this_process(int socket)
{
    return peer_of(socket).pid == getpid();
}

int tutti_local_listen(const char *name)
{
    struct sockaddr_un address;
    const socklen_t bytes = address_of(name, &address);
    const int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCKET_FLAGS, 0);

    if (fd < 0)
        return -1;
    if (bind(fd, (const struct sockaddr *)&address, bytes) != 0 || listen(fd, SOMAXCONN) != 0)
        return give_up(fd, errno);
    return fd;
}

void tutti_local_stop_listening(int listener)
{
    shutdown(listener, SHUT_RDWR);
    for (int caller; (caller = accept4(listener, NULL, NULL, SOCKET_FLAGS)) >= 0;)
        close(caller);
    close(listener);
}

int tutti_local_accept(int listener)
{
    const int fd = accept4(listener, NULL, NULL, SOCKET_FLAGS);
    return fd < 0 ? -1 : if_same_user(fd);
}

int tutti_local_connect(const char *name)
{
    struct sockaddr_un address;
    const socklen_t bytes = address_of(name, &address);
    const int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCKET_FLAGS, 0);

    if (fd < 0)
        return -1;
    if (connect(fd, (const struct sockaddr *)&address, bytes) != 0)
        return give_up(fd, errno);
    return if_same_user(fd);
}

bool tutti_local_send(int socket, const void *data, size_t bytes, const tutti_attachments *files)
{
    struct iovec part = {(void *)data, bytes};
    struct msghdr message = {.msg_iov = &part, .msg_iovlen = 1};
    control space = {0};

    if (files && files->count) {
        message.msg_control = space.bytes;
        message.msg_controllen = CMSG_SPACE(files->count * sizeof(int));
        struct cmsghdr *header = (struct cmsghdr *)space.bytes;
        header->cmsg_level = SOL_SOCKET;
        header->cmsg_type = SCM_RIGHTS;
        header->cmsg_len = CMSG_LEN(files->count * sizeof(int));
        memcpy(CMSG_DATA(header), files->fds, files->count * sizeof(int));
    }
    return sendmsg(socket, &message, MSG_NOSIGNAL) >= 0;
}

/* Linux looks for a message, and only then, under another lock, for the end. What the peer sent
 * between the two, just before it closed, is found by looking again. */
static ssize_t receive(int socket, struct msghdr *message, int flags)
{
    const struct msghdr unused = *message;
    const ssize_t got = recvmsg(socket, message, flags);

    if (got != 0)
        return got;
    *message = unused;
    return recvmsg(socket, message, flags);
}

ssize_t tutti_socket_receive(int socket, void *data, size_t most)
{
    struct iovec part = {data, most};

    return receive(socket, &(struct msghdr){.msg_iov = &part, .msg_iovlen = 1}, MSG_DONTWAIT);
}

bool tutti_local_receive(int socket, void *data, size_t bytes, tutti_attachments *files)
{
    control space;
    struct iovec part = {data, bytes};
    struct msghdr message = {.msg_iov = &part, .msg_iovlen = 1};

    if (files) { /* otherwise the kernel closes whatever is attached */
        files->count = 0;
        message.msg_control = space.bytes;
        message.msg_controllen = CMSG_LEN(sizeof files->fds);
    }
    const ssize_t got = receive(socket, &message, MSG_TRUNC | MSG_CMSG_CLOEXEC);
    if (got < 0 && errno == EAGAIN)
        return false;

    const struct cmsghdr *header = got >= 0 ? CMSG_FIRSTHDR(&message) : NULL;
    if (files && header && header->cmsg_level == SOL_SOCKET && header->cmsg_type == SCM_RIGHTS) {
        files->count = (header->cmsg_len - CMSG_LEN(0)) / sizeof(int);
        memcpy(files->fds, CMSG_DATA(header), files->count * sizeof(int));
    }
    if (got == (ssize_t)bytes)
        return true;
    if (files)
        tutti_attachments_close(files);
    errno = EPROTO;
    return false;
}

void tutti_attachments_close(tutti_attachments *files)
{
    while (files->count)
        close(files->fds[--files->count]);
}
