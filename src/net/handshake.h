/* handshake.h - both ends of a new connection prove that they know the job's secret.
 *
 * The listener speaks first, with a challenge, so a dialler that has reached another program says
 * nothing. Nothing blocks, and nothing beyond the handshake's own bytes is read from the socket.
 */
#ifndef TUTTI_NET_HANDSHAKE_H
#define TUTTI_NET_HANDSHAKE_H

#include "base/error.h"

typedef struct tutti_secret {
    uint8_t bytes[32];
} tutti_secret;

void tutti_random_bytes(void *data, size_t bytes);
void tutti_secret_make(tutti_secret *secret); /* at random */

/* Turns it into a secret that depends on the old one and on the data, and betrays neither. */
void tutti_secret_mix(tutti_secret *secret, const void *data, size_t bytes);

enum { TUTTI_PURPOSE_BYTES = 32 };

/* The socket stays the caller's. The struct may be moved. */
typedef struct tutti_handshake {
    int socket;
    bool dials;
    tutti_secret secret;
    uint8_t purpose[TUTTI_PURPOSE_BYTES]; /* the dialler's; the listener has it after success */

    int stage; /* the rest starts as zeros */
    size_t heard;
    uint8_t transcript[192];
} tutti_handshake;

/* Call it at once, and again whenever the socket is readable or has an error. HCCL_E_AGAIN while
 * it goes on. It fails with no message: HCCL_E_TCP_CONNECT, with errno, if the connection could not
 * be made or ended; HCCL_E_PARA if the other end is no member. */
tutti_status tutti_handshake_advance(tutti_handshake *handshake);

/* Whether a dialler has heard the challenge. A listener that hangs up after that is crowded. */
bool tutti_handshake_has_begun(const tutti_handshake *handshake);

#endif
