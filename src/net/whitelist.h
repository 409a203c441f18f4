/* whitelist.h - the hosts that may call. With the whitelist disabled, it admits all. */
#ifndef TUTTI_NET_WHITELIST_H
#define TUTTI_NET_WHITELIST_H

#include "net/address.h"

typedef struct tutti_whitelist {
    bool is_enabled;
    tutti_ip *hosts;
    size_t count;
    bool has_this_host; /* whose ranks may call from a loopback address */
    bool has_warned;
} tutti_whitelist;

tutti_status tutti_whitelist_read(const tutti_settings *settings, tutti_whitelist *list);
bool tutti_whitelist_admits(const tutti_whitelist *list, const tutti_ip *caller);

/* As tutti_tcp_accept. A caller that is not admitted is turned away, and errno is EACCES. */
int tutti_whitelist_accept(tutti_whitelist *list, int listener);

void tutti_whitelist_free(tutti_whitelist *list);

#endif
