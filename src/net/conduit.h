/* conduit.h - messages between two processes, over a local socket or authenticated TCP.
 *
 * Nothing blocks. What the socket does not take waits for the next send or flush. Failures are
 * told as an errno. One thread at a time uses a conduit.
 */
#ifndef TUTTI_NET_CONDUIT_H
#define TUTTI_NET_CONDUIT_H

#include "base/array.h"
#include "net/address.h"
#include "net/handshake.h"

enum { TUTTI_MOST_MESSAGE_BYTES = 16 << 10 };

/* It starts as zeros, with a socket of -1 or one that has been accepted. */
typedef struct tutti_conduit {
    int socket;
    unsigned silent_ms; /* 0 unless it was dialled over TCP */
    bool is_shaking;
    tutti_handshake handshake;
    TUTTI_ARRAY(char) in, out;
    size_t taken; /* of `in` */
} tutti_conduit;

/* Each returns an errno, or 0. */
int tutti_conduit_dial_local(tutti_conduit *conduit, const char *name);
int tutti_conduit_dial(tutti_conduit *conduit, const tutti_ip *ip, const tutti_handshake *handshake,
                       tutti_time silence);

/* Once the other host's kernel stops answering, whatever its process does, this is true or
 * receiving gives ETIMEDOUT, within `silence`. */
bool tutti_conduit_is_silent(const tutti_conduit *conduit);

/* Sends the two parts as one message. A failure shows when receiving. */
void tutti_conduit_send(tutti_conduit *conduit, const void *head, size_t head_bytes,
                        const void *body, size_t body_bytes);
void tutti_conduit_flush(tutti_conduit *conduit);

/* The next message, unaligned, which lasts until the next call. EAGAIN if there is none, EPIPE at
 * the end, and EACCES if the other end is no member. */
int tutti_conduit_receive(tutti_conduit *conduit, const char **message, size_t *bytes);

void tutti_conduit_close(tutti_conduit *conduit);

#endif
