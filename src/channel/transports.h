/* transports.h - finding and starting transport plugins. Any thread may call these functions. */
#ifndef TUTTI_CHANNEL_TRANSPORTS_H
#define TUTTI_CHANNEL_TRANSPORTS_H

#include "base/settings.h"
#include "net/address.h"

#include <tutti/transport.h>

enum { TUTTI_MOST_TRANSPORTS = 4 };

/* The transports that a rank can use, the best first. At most one is for within a host. */
typedef struct tutti_offer {
    const tutti_transport *transports[TUTTI_MOST_TRANSPORTS];
    int count;
    tutti_address local; /* that one's address */

    const tutti_transport *withdrawn; /* a network transport that it would have preferred */
    tutti_reason reason;
    tutti_failure listening; /* if that is why it offers no network */
} tutti_offer;

/* A failure is quiet, and its message completes "FILE is not used: ...". */
tutti_status tutti_transport_load(const char *file, const tutti_transport **transport);

/* Starts those that the settings allow. It fails if there is none. */
tutti_status tutti_transports_start(const tutti_settings *settings, tutti_offer *offer);

/* Withdraws those that this rank cannot use. That may leave none, which the others must learn. */
void tutti_transports_probe(const tutti_lane_spec *spec, tutti_offer *offer);

/* What a network transport is given as its peer's address. A detour that is not set goes to `ip`.
 */
tutti_address tutti_address_of_ip(const tutti_ip *ip, const tutti_ip detours[TUTTI_MOST_DETOURS]);

#endif
