#include "net/interface.h"

#include <ifaddrs.h>
#include <net/if.h>
#include <stdio.h>
#include <string.h>

bool tutti_interface_is_named(const tutti_settings *settings)
{
    return *settings->interface_ip || *settings->interface_names;
}

/* An IPv6 link-local address means nothing without the caller's own interface, so it is left out.
 */
static bool read_address(const struct ifaddrs *entry, tutti_ip *ip)
{
    if (!entry->ifa_addr || !(entry->ifa_flags & IFF_UP))
        return false;
    *ip = tutti_ip_from_system(entry->ifa_addr);
    return tutti_ip_is_set(ip) && !(ip->bytes[0] == 0xfe && (ip->bytes[1] & 0xc0) == 0x80);
}

/* The place in HCCL_SOCKET_IFNAME of the first name that admits the interface, or -1. */
static int place_in_list(const char *list, const char *interface)
{
    const bool excludes = *list == '^';
    list += excludes;
    const bool is_exact = *list == '=';
    list += is_exact;

    for (int place = 0; *(list += strspn(list, ", ")); place++) {
        const size_t length = strcspn(list, ", ");
        if (strncmp(list, interface, length) == 0 && (!is_exact || !interface[length]))
            return excludes ? -1 : place;
        list += length;
    }
    return excludes ? 0 : -1;
}

/* Lower is better, and negative is not allowed. */
static int rate(const tutti_settings *settings, const struct ifaddrs *entry, const tutti_ip *ip)
{
    const int family = tutti_ip_is_ipv4(ip) ? TUTTI_SOCKET_IPV4 : TUTTI_SOCKET_IPV6;
    const char *names = settings->interface_names;
    const int place = *names ? place_in_list(names, entry->ifa_name) : 0;

    if (place < 0 ||
        (settings->socket_family != TUTTI_SOCKET_ANY && settings->socket_family != family))
        return -1;
    const bool is_loopback = entry->ifa_flags & IFF_LOOPBACK;
    const bool is_unplugged = !(entry->ifa_flags & IFF_RUNNING);
    const bool is_docker = strncmp(entry->ifa_name, "docker", strlen("docker")) == 0;
    return place << 4 | is_loopback << 3 | is_unplugged << 2 | is_docker << 1 |
           (family == TUTTI_SOCKET_IPV6);
}

static bool find_best(const tutti_settings *settings, const struct ifaddrs *all, tutti_ip *best)
{
    const char *best_name = NULL;
    int best_rate = 0;
    tutti_ip ip;

    for (const struct ifaddrs *entry = all; entry; entry = entry->ifa_next) {
        const int its_rate = read_address(entry, &ip) ? rate(settings, entry, &ip) : -1;
        if (its_rate < 0)
            continue;
        if (!best_name || its_rate < best_rate ||
            (its_rate == best_rate && strcmp(entry->ifa_name, best_name) < 0)) {
            best_name = entry->ifa_name;
            best_rate = its_rate;
            *best = ip;
        }
    }
    return best_name;
}

/* The loopback interface owns all of 127.0.0.0/8, though it lists one address. */
static bool is_own(const struct ifaddrs *all, const tutti_ip *wanted)
{
    tutti_ip ip;

    for (const struct ifaddrs *entry = all; entry; entry = entry->ifa_next)
        if (read_address(entry, &ip) && tutti_ip_is_same_host(&ip, wanted))
            return true;
    return tutti_ip_is_ipv4(wanted) && tutti_ip_is_loopback(wanted);
}

bool tutti_interface_owns_any(const tutti_ip *addresses, size_t count)
{
    struct ifaddrs *all;
    bool owns = false;

    if (getifaddrs(&all) != 0)
        return false;
    for (size_t i = 0; i < count && !owns; i++)
        owns = is_own(all, &addresses[i]);
    freeifaddrs(all);
    return owns;
}

static tutti_status refuse(const char *setting, const char *value, const char *fault,
                           const struct ifaddrs *all)
{
    char list[600] = "";
    tutti_ip ip;

    for (const struct ifaddrs *entry = all; entry; entry = entry->ifa_next) {
        const size_t used = strlen(list);
        if (read_address(entry, &ip))
            snprintf(list + used, sizeof list - used, "%s%s %s", used ? ", " : "", entry->ifa_name,
                     tutti_ip_in_words(&ip).text);
    }
    return tutti_fail(HCCL_E_PARA, "%s is \"%.200s\", which %s; unset it, or choose from: %s",
                      setting, value, fault, *list ? list : "nothing, as no interface is up");
}

static tutti_status choose_among(const tutti_settings *settings, const struct ifaddrs *all,
                                 tutti_ip *ip)
{
    const bool has_family = settings->socket_family != TUTTI_SOCKET_ANY;

    if (*settings->interface_ip) {
        if (tutti_ip_parse(settings->interface_ip, ip) && is_own(all, ip))
            return TUTTI_OK;
        return refuse("HCCL_IF_IP", settings->interface_ip, "is no address of this host", all);
    }
    if (find_best(settings, all, ip))
        return TUTTI_OK;
    if (*settings->interface_names)
        return refuse("HCCL_SOCKET_IFNAME", settings->interface_names,
                      has_family ? "matches no interface with an address of HCCL_SOCKET_FAMILY"
                                 : "matches no interface with an address",
                      all);
    if (has_family)
        return refuse("HCCL_SOCKET_FAMILY", tutti_socket_family_names[settings->socket_family],
                      "no interface has an address of", all);
    tutti_ip_parse("127.0.0.1", ip); /* ranks of one host need no network */
    return TUTTI_OK;
}

tutti_status tutti_interface_choose(const tutti_settings *settings, tutti_ip *ip)
{
    struct ifaddrs *all = NULL;

    if (getifaddrs(&all) != 0 && tutti_interface_is_named(settings))
        return tutti_fail_system("list the network interfaces");
    const tutti_status status = choose_among(settings, all, ip);
    freeifaddrs(all);
    return status;
}

void tutti_interface_list_others(const tutti_settings *settings, const tutti_ip *chosen,
                                 tutti_ip *others, size_t room)
{
    struct ifaddrs *all;
    size_t count = 0;
    tutti_ip ip;

    if (getifaddrs(&all) != 0)
        return;
    for (const struct ifaddrs *entry = all; entry && count < room; entry = entry->ifa_next)
        if (read_address(entry, &ip) && rate(settings, entry, &ip) >= 0 &&
            !tutti_ip_is_loopback(&ip) && !tutti_ip_is_same_host(&ip, chosen))
            others[count++] = ip;
    freeifaddrs(all);
}
