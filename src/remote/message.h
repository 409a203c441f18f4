/* message.h - what hubs say to each other: a stream of messages, some followed by a payload.
 *
 * Each message starts a packet, and its size is a multiple of 16. So wherever a transport cuts a
 * payload, the parts hold whole elements.
 */
#ifndef TUTTI_REMOTE_MESSAGE_H
#define TUTTI_REMOTE_MESSAGE_H

#include "remote/window.h"

#include <tutti/transport.h>

#include <assert.h>

typedef enum tutti_message_kind {
    /* Between hubs */
    TUTTI_SAY_HELLO,   /* the first; its payload is a tutti_hello */
    TUTTI_SAY_WELCOME, /* the hello has been answered */
    TUTTI_SAY_PING,
    TUTTI_SAY_PONG,
    TUTTI_SAY_OPEN, /* the sender's next end has the key `value` */

    /* To an end */
    TUTTI_SAY_WRITE,   /* its payload, which may be empty, to `address`; then the signal */
    TUTTI_SAY_READ,    /* `bytes` at `address` */
    TUTTI_SAY_LETTER,  /* its payload */
    TUTTI_SAY_REPLY,   /* its payload is what read `ticket` asked for */
    TUTTI_SAY_RECEIPT, /* for all up to `ticket` */
    TUTTI_SAY_CLOSE,   /* the same, and the last */
    TUTTI_SAY_REFUSAL  /* of `bytes` at `address`; also the last */
} tutti_message_kind;

typedef struct tutti_message {
    uint8_t kind;
    uint8_t reduces, type, reduction;
    uint32_t end; /* as the receiver numbers them */
    uint8_t signal, index, variable, wants_receipt;
    uint32_t mask;
    uint64_t value, address, bytes, ticket;
} tutti_message;

static_assert(sizeof(tutti_message) % 16 == 0, "a payload starts where a packet may be cut");

typedef struct tutti_hello {
    uint64_t token;
    tutti_window_card window;
} tutti_hello;

enum { TUTTI_MOST_LETTER_BYTES = 64 << 20 };

/* Of every packet. The second word is the protocol's version. */
#define TUTTI_MESSAGE_TAG (&(const tutti_tag){{0, 1}})

static inline uint64_t tutti_payload_bytes(const tutti_message *message)
{
    const bool has_payload = message->kind == TUTTI_SAY_HELLO || message->kind == TUTTI_SAY_WRITE ||
                             message->kind == TUTTI_SAY_LETTER || message->kind == TUTTI_SAY_REPLY;
    return has_payload ? message->bytes : 0;
}

#endif
