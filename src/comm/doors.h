/* doors.h - the sockets on which a meeting listens. */
#ifndef TUTTI_COMM_DOORS_H
#define TUTTI_COMM_DOORS_H

#include "comm/meeting.h"
#include "net/whitelist.h"

enum { TUTTI_LOCAL_DOOR, TUTTI_TCP_DOOR, TUTTI_DOORS };

typedef struct tutti_doors {
    int listeners[TUTTI_DOORS]; /* or -1 */
    tutti_whitelist whitelist;
} tutti_doors;

/* If the venue has ports but no first one, the settings choose, and the venue is told the result.
 * HCCL_E_AGAIN, with no message, if its name is taken. A failure leaves nothing to close. */
tutti_status tutti_doors_open(tutti_doors *doors, tutti_venue *venue);
void tutti_doors_close(tutti_doors *doors);

/* A socket, or -1 with errno, which is EACCES for a caller that may not come in. */
int tutti_doors_accept(tutti_doors *doors, int door);

#endif
