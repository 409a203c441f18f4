/* strangers.h - callers that do not belong at a listener. */
#ifndef NET_STRANGERS_H
#define NET_STRANGERS_H

#include "net/address.h"
#include "net/handshake.h"

enum { CROWD = 400, KINDS_OF_STRANGER = 5 };

typedef struct stranger {
    /* Returns a socket or -1. `purpose` is what a member would state. */
    int (*call)(const tutti_ip *listener, const void *purpose);
    const char *what_they_do;
} stranger;

extern const stranger strangers[KINDS_OF_STRANGER];

/* Returns the socket, however the handshake has ended. */
int shake_hands(const tutti_ip *listener, const tutti_secret *secret, const void *purpose);

void send_home(const int *crowd);

/* Leaves too few descriptors for both ends of a whole crowd. */
void limit_descriptors(void);

#endif
