/* local.h - messages, with files attached, between processes of one user on one host.
 *
 * Sockets have abstract names, so that nothing is left on disk, and never block. Failures are told
 * through errno alone, as the shm plugin is built with this file too.
 */
#ifndef TUTTI_NET_LOCAL_H
#define TUTTI_NET_LOCAL_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

enum { TUTTI_LOCAL_NAME_BYTES = 64, TUTTI_LOCAL_MOST_FILES = 3 };

typedef struct tutti_attachments {
    int fds[TUTTI_LOCAL_MOST_FILES];
    size_t count;
} tutti_attachments;

/* Makes a name that nobody can guess. */
bool tutti_local_new_name(char name[TUTTI_LOCAL_NAME_BYTES]);

/* Each returns a socket or -1. If the other side is another user's, errno is EACCES. */
int tutti_local_listen(const char *name);
int tutti_local_accept(int listener);
int tutti_local_connect(const char *name);

/* Closes a listener, and turns callers away even if a forked child still holds a copy. */
void tutti_local_stop_listening(int listener);

bool tutti_local_peer_is_this_process(int socket);

bool tutti_local_send(int socket, const void *data, size_t bytes, const tutti_attachments *files);

/* Takes a message of exactly that size. Otherwise errno is EAGAIN if none has come, or EPROTO for
 * any other message or the end. Files that found no descriptor are missing. */
bool tutti_local_receive(int socket, void *data, size_t bytes, tutti_attachments *files);

/* For any socket that may be a local one, in place of recv, which can tell its end too early. */
ssize_t tutti_socket_receive(int socket, void *data, size_t most);

void tutti_attachments_close(tutti_attachments *files);

#endif
