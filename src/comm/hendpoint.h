/* hendpoint.h - an HCOMM endpoint: an address, its listeners and its memory, with no communicator.
 *
 * One lock guards all endpoints and their connections. The caller of the other functions holds it.
 */
#ifndef TUTTI_COMM_HENDPOINT_H
#define TUTTI_COMM_HENDPOINT_H

#include "base/pool.h"
#include "comm/card.h"
#include "hcomm/memory.h"
#include "kernel/kernel.h"
#include "net/switchboard.h"

/* What a CommAddr stands for. */
typedef struct tutti_haddress {
    tutti_ip ip;       /* loopback, unless it is an IP address */
    uint64_t identity; /* the same for all descriptions of it */
} tutti_haddress;

typedef struct tutti_listener {
    tutti_switchboard *board;
    uint16_t port;
} tutti_listener;

typedef struct tutti_hendpoint {
    tutti_pooled pooled;
    int users;
    CommProtocol protocol;
    tutti_haddress address;
    tutti_options options;
    tutti_offer offer;
    tutti_whereabouts whereabouts;
    const tutti_kernels *kernels;
    TUTTI_ARRAY(tutti_listener) listeners;
    tutti_registrations registrations;
    tutti_regions *exposed, *imported;
} tutti_hendpoint;

void tutti_hendpoints_lock(void);
tutti_status tutti_hendpoints_unlock(tutti_status status); /* returns it */

/* `name` is the argument's. */
tutti_status tutti_haddress_read(const char *name, const CommAddr *given, tutti_haddress *address);

/* The handle is its first user. */
tutti_status tutti_hendpoint_create(const EndpointDesc *desc, EndpointHandle *handle);
tutti_status tutti_hendpoint_find(EndpointHandle handle, tutti_hendpoint **endpoint);
void tutti_hendpoint_release(tutti_hendpoint *endpoint);

/* Ends the handle, and with it the peers' access to its memory. */
void tutti_hendpoint_destroy(tutti_hendpoint *endpoint);

/* Finds or opens a listener, which lasts as long as the endpoint. Port 0 is any. */
tutti_status tutti_hendpoint_listen(tutti_hendpoint *endpoint, uint16_t port,
                                    tutti_listener *listener);

tutti_status tutti_hendpoint_register(tutti_hendpoint *endpoint, const tutti_exhibit *exhibit,
                                      void **handle);
tutti_status tutti_hendpoint_unregister(tutti_hendpoint *endpoint, const void *handle);

#endif
