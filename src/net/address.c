#include "net/address.h"

#include "net/descriptors.h"
#include "net/interface.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { SOCKET_FLAGS = SOCK_NONBLOCK | SOCK_CLOEXEC, BASE_PORTS = 32, LONGEST_QUEUE = 65535 };

static const uint8_t ipv4_prefix[12] = {[10] = 0xff, 0xff};

typedef union socket_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} socket_address;

static tutti_ip from_ipv4(const struct in_addr *address)
{
    tutti_ip ip = {0};

    memcpy(ip.bytes, ipv4_prefix, sizeof ipv4_prefix);
    memcpy(ip.bytes + sizeof ipv4_prefix, address, sizeof *address);
    return ip;
}

bool tutti_ip_parse(const char *text, tutti_ip *ip)
{
    struct in_addr v4;

    *ip = (tutti_ip){0};
    if (inet_pton(AF_INET, text, &v4) != 1)
        return inet_pton(AF_INET6, text, ip->bytes) == 1;
    *ip = from_ipv4(&v4);
    return true;
}

bool tutti_ip_is_ipv4(const tutti_ip *ip)
{
    return memcmp(ip->bytes, ipv4_prefix, sizeof ipv4_prefix) == 0;
}

bool tutti_ip_is_set(const tutti_ip *ip)
{
    for (size_t i = tutti_ip_is_ipv4(ip) ? sizeof ipv4_prefix : 0; i < sizeof ip->bytes; i++)
        if (ip->bytes[i])
            return true;
    return false;
}

bool tutti_ip_is_loopback(const tutti_ip *ip)
{
    if (tutti_ip_is_ipv4(ip))
        return ip->bytes[sizeof ipv4_prefix] == IN_LOOPBACKNET;
    return memcmp(ip->bytes, &in6addr_loopback, sizeof ip->bytes) == 0;
}

bool tutti_ip_is_same_host(const tutti_ip *a, const tutti_ip *b)
{
    return memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0;
}

tutti_ip_words tutti_ip_in_words(const tutti_ip *ip)
{
    const bool is_ipv4 = tutti_ip_is_ipv4(ip);
    char host[INET6_ADDRSTRLEN];
    tutti_ip_words words;

    inet_ntop(is_ipv4 ? AF_INET : AF_INET6, ip->bytes + (is_ipv4 ? sizeof ipv4_prefix : 0), host,
              sizeof host);
    if (ip->port)
        snprintf(words.text, sizeof words.text, is_ipv4 ? "%s:%d" : "[%s]:%d", host, ip->port);
    else
        snprintf(words.text, sizeof words.text, "%s", host);
    return words;
}

tutti_ip tutti_ip_from_system(const struct sockaddr *address)
{
    socket_address copy;
    tutti_ip ip = {0};

    if (address->sa_family == AF_INET) {
        memcpy(&copy, address, sizeof copy.v4);
        ip = from_ipv4(&copy.v4.sin_addr);
        ip.port = ntohs(copy.v4.sin_port);
    } else if (address->sa_family == AF_INET6) {
        memcpy(&copy, address, sizeof copy.v6);
        memcpy(ip.bytes, &copy.v6.sin6_addr, sizeof ip.bytes);
        ip.port = ntohs(copy.v6.sin6_port);
    }
    return ip;
}

static socket_address for_system(const tutti_ip *ip)
{
    socket_address address = {.v6 = {.sin6_family = AF_INET6, .sin6_port = htons(ip->port)}};

    if (tutti_ip_is_ipv4(ip)) {
        address.v4 = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(ip->port)};
        memcpy(&address.v4.sin_addr, ip->bytes + sizeof ipv4_prefix, sizeof address.v4.sin_addr);
    } else {
        memcpy(&address.v6.sin6_addr, ip->bytes, sizeof ip->bytes);
    }
    return address;
}

tutti_ip tutti_tcp_own_end(int socket)
{
    socket_address address = {0};
    socklen_t bytes = sizeof address;

    getsockname(socket, &address.any, &bytes);
    return tutti_ip_from_system(&address.any);
}

tutti_ip tutti_tcp_other_end(int socket)
{
    socket_address address = {0};
    socklen_t bytes = sizeof address;

    getpeername(socket, &address.any, &bytes);
    return tutti_ip_from_system(&address.any);
}

bool tutti_is_out_of_reach(int error)
{
    return error == EHOSTUNREACH || error == ENETUNREACH || error == EHOSTDOWN || error == ENETDOWN;
}

static void set_option(int fd, int level, int name, int value)
{
    setsockopt(fd, level, name, &value, sizeof value);
}

static int give_up(int fd)
{
    const int error = errno;

    close(fd);
    errno = error;
    return -1;
}

static int open_socket(const socket_address *address)
{
    return tutti_descriptors_keep_ahead(
        socket(address->any.sa_family, SOCK_STREAM | SOCKET_FLAGS, 0));
}

static int listen_in_family(const tutti_ip *ip)
{
    const socket_address address = for_system(ip);
    const int fd = open_socket(&address);

    if (fd < 0)
        return -1;
    set_option(fd, SOL_SOCKET, SO_REUSEADDR, true); /* the last job's connections may linger */
    if (address.any.sa_family == AF_INET6)
        set_option(fd, IPPROTO_IPV6, IPV6_V6ONLY, false);
    if (bind(fd, &address.any, sizeof address) != 0 || listen(fd, LONGEST_QUEUE) != 0)
        return give_up(fd);
    return fd;
}

int tutti_tcp_listen_at(const tutti_ip *address)
{
    const int fd = listen_in_family(address);
    if (fd >= 0 || errno != EAFNOSUPPORT || tutti_ip_is_set(address))
        return fd;

    tutti_ip all_ipv4 = from_ipv4(&(struct in_addr){INADDR_ANY});
    all_ipv4.port = address->port;
    return listen_in_family(&all_ipv4);
}

static bool is_port_taken(void)
{
    return errno == EADDRINUSE || errno == EACCES;
}

int tutti_tcp_listen_between(tutti_ip address, int first_port, int last_port)
{
    for (int port = first_port; port <= last_port && port <= UINT16_MAX; port++) {
        address.port = (uint16_t)port;
        const int fd = tutti_tcp_listen_at(&address);
        if (fd >= 0 || !is_port_taken())
            return fd;
    }
    errno = EADDRINUSE;
    return -1;
}

static int listen_on_allowed_port(const tutti_settings *settings, tutti_ip address)
{
    const char *ranges = settings->port_ranges;
    const int base = *ranges ? 0 : settings->base_port;
    int first, last;

    if (!tutti_next_port_range(&ranges, &first, &last))
        return tutti_tcp_listen_between(address, base, base ? base + BASE_PORTS - 1 : 0);
    int fd = tutti_tcp_listen_between(address, first, last);
    while (fd < 0 && is_port_taken() && tutti_next_port_range(&ranges, &first, &last))
        fd = tutti_tcp_listen_between(address, first, last);
    return fd;
}

tutti_status tutti_tcp_listen(const tutti_settings *settings, int *listener, tutti_ip *own,
                              bool *is_everywhere)
{
    const tutti_status status = tutti_interface_choose(settings, own);
    if (status != TUTTI_OK)
        return status;

    *is_everywhere = !tutti_interface_is_named(settings);
    *listener = listen_on_allowed_port(settings, *is_everywhere ? (tutti_ip){0} : *own);
    if (*listener < 0 && errno == EADDRINUSE)
        return tutti_fail(HCCL_E_UNAVAIL,
                          "every TCP port that %s allows is taken; each rank needs one, and so "
                          "does their meeting; allow more with HCCL_HOST_SOCKET_PORT_RANGE",
                          *settings->port_ranges ? "HCCL_HOST_SOCKET_PORT_RANGE"
                          : settings->base_port  ? "HCCL_IF_BASE_PORT"
                                                 : "the system");
    if (*listener < 0)
        return tutti_fail_system("listen on a TCP port");
    own->port = tutti_tcp_own_end(*listener).port;
    return TUTTI_OK;
}

int tutti_tcp_accept(int listener)
{
    const int fd = tutti_descriptors_keep_ahead(accept4(listener, NULL, NULL, SOCKET_FLAGS));

    if (fd >= 0)
        set_option(fd, IPPROTO_TCP, TCP_NODELAY, true);
    return fd;
}

int tutti_tcp_dial(const tutti_ip *ip)
{
    const socket_address address = for_system(ip);
    const int fd = open_socket(&address);

    if (fd < 0)
        return -1;
    set_option(fd, IPPROTO_TCP, TCP_NODELAY, true);
    set_option(fd, SOL_SOCKET, SO_REUSEADDR, true); /* or its port would be barred to listeners */
    if (connect(fd, &address.any, sizeof address) != 0 && errno != EINPROGRESS)
        return give_up(fd);

    /* Dialling a closed port of one's own host can, by chance, connect a socket to itself. */
    const tutti_ip own = tutti_tcp_own_end(fd);
    if (own.port != ip->port || !tutti_ip_is_same_host(&own, ip))
        return fd;
    errno = ECONNREFUSED;
    return give_up(fd);
}
