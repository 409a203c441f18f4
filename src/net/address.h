/* address.h - IP addresses, and the TCP sockets that the settings allow. Sockets never block. */
#ifndef TUTTI_NET_ADDRESS_H
#define TUTTI_NET_ADDRESS_H

#include "base/settings.h"

/* The same bytes on every host. All zeros is no address. */
typedef struct tutti_ip {
    uint8_t bytes[16]; /* IPv6, or IPv4 mapped into it */
    uint16_t port;
} tutti_ip;

typedef struct tutti_ip_words {
    char text[64];
} tutti_ip_words;

bool tutti_ip_parse(const char *text, tutti_ip *ip); /* numeric, with no port */
bool tutti_ip_is_set(const tutti_ip *ip);            /* whatever the port */
bool tutti_ip_is_ipv4(const tutti_ip *ip);
bool tutti_ip_is_loopback(const tutti_ip *ip);
bool tutti_ip_is_same_host(const tutti_ip *a, const tutti_ip *b);
tutti_ip_words tutti_ip_in_words(const tutti_ip *ip); /* with its port, if it has one */

struct sockaddr;
tutti_ip tutti_ip_from_system(const struct sockaddr *address); /* none, for another family */

/* Listens on a port that the settings allow. If they name an address or interface, it listens
 * there alone; otherwise on all, and *is_everywhere is set. `own` becomes the address to give out.
 */
tutti_status tutti_tcp_listen(const tutti_settings *settings, int *listener, tutti_ip *own,
                              bool *is_everywhere);

/* Each returns a listener, or -1 with errno. No address means all, and no port means any. */
int tutti_tcp_listen_at(const tutti_ip *address);
int tutti_tcp_listen_between(tutti_ip address, int first_port, int last_port);

/* No address, for a local socket or for an end that is not connected. */
tutti_ip tutti_tcp_own_end(int socket);
tutti_ip tutti_tcp_other_end(int socket);

/* Each returns a socket with TCP_NODELAY, or -1 with errno. Dialling only starts to connect. */
int tutti_tcp_accept(int listener);
int tutti_tcp_dial(const tutti_ip *ip);

/* Whether this errno says that no way leads to the host, which may pass with an outage. */
bool tutti_is_out_of_reach(int error);

#endif
