/* The settings that choose addresses and ports, and the whitelist. */
#include "net/whitelist.h"

#include "../tap.h"
#include "private.h"

#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Further addresses of the loopback interface, under names of their own. */
static void add_interface(const char *name, const char *address)
{
    struct sockaddr_in system = {.sin_family = AF_INET};
    struct ifreq request = {0};
    tutti_ip ip;

    tutti_ip_parse(address, &ip);
    memcpy(&system.sin_addr, ip.bytes + 12, sizeof system.sin_addr);
    memcpy(&request.ifr_addr, &system, sizeof system);
    snprintf(request.ifr_name, sizeof request.ifr_name, "%s", name);
    const int fd = socket(AF_INET, SOCK_DGRAM, 0);
    ioctl(fd, SIOCSIFADDR, &request);
    close(fd);
}

static void set(const char *name, const char *value)
{
    clearenv();
    setenv("TUTTI_LOG", "off", 1);
    setenv(name, value, 1);
}

/* The address that it gives out, or the failure. The listener stays open. */
static const char *listen_somewhere(void)
{
    static tutti_ip_words words;
    tutti_settings settings;
    tutti_ip own;
    int listener;
    bool is_everywhere;

    if (tutti_settings_read(&settings) != TUTTI_OK ||
        tutti_tcp_listen(&settings, &listener, &own, &is_everywhere) != TUTTI_OK)
        return tutti_error_message();
    words = tutti_ip_in_words(&own);
    return words.text;
}

static void test_addresses_and_ports(void)
{
    static const struct {
        const char *name, *value, *outcome;
    } cases[] = {
        {"HCCL_IF_IP", "10.0.0.2", "10.0.0.2:"},
        {"HCCL_IF_IP", "127.0.0.9", "127.0.0.9:"},
        {"HCCL_IF_IP", "10.9.9.9", "choose from: lo 127.0.0.1, lo:ab 10.0.0.1, lo:b 10.0.0.2"},
        {"HCCL_IF_IP", "0.0.0.0", "no address of this host"},
        {"HCCL_IF_IP", "node7", "no address of this host"},
        {"HCCL_SOCKET_IFNAME", "lo:a", "10.0.0.1:"},
        {"HCCL_SOCKET_IFNAME", "eth,lo:b,lo:a", "10.0.0.2:"},
        {"HCCL_SOCKET_IFNAME", "=lo:a,lo:b", "10.0.0.2:"},
        {"HCCL_SOCKET_IFNAME", "^=lo,lo:ab", "10.0.0.2:"},
        {"HCCL_SOCKET_IFNAME", "^lo", "choose from: lo 127.0.0.1"},
        {"HCCL_SOCKET_FAMILY", "AF_UNIX", "must be one of auto, AF_INET, AF_INET6"},
        {"HCCL_IF_BASE_PORT", "7000", ":7000"},
        {"HCCL_IF_BASE_PORT", "7000", ":7001"},
        {"HCCL_IF_BASE_PORT", "80", "1024 to 65520"},
        {"HCCL_HOST_SOCKET_PORT_RANGE", "7001, 7100-7101", ":7100"},
        {"HCCL_HOST_SOCKET_PORT_RANGE", "7001, 7100-7101", ":7101"},
        {"HCCL_HOST_SOCKET_PORT_RANGE", "7001, 7100-7101", "RANGE allows is taken"},
        {"HCCL_HOST_SOCKET_PORT_RANGE", "auto", "127.0.0.1:"},
        {"HCCL_HOST_SOCKET_PORT_RANGE", "7300-7200", "must be auto"},
        {"HCCL_HOST_SOCKET_PORT_RANGE", "7200-", "must be auto"},
        {"HCCL_HOST_SOCKET_PORT_RANGE", "7200,65536", "must be auto"},
    };

    add_interface("lo:ab", "10.0.0.1");
    add_interface("lo:b", "10.0.0.2");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        set(cases[i].name, cases[i].value);
        tap_contains(listen_somewhere(), cases[i].outcome, "%s=%s gives \"%s\"", cases[i].name,
                     cases[i].value, cases[i].outcome);
    }
    set("HCCL_IF_BASE_PORT", "7000");
    setenv("HCCL_HOST_SOCKET_PORT_RANGE", "7400", 1);
    tap_contains(listen_somewhere(), ":7400", "a range of ports beats the base port");
}

/* "admitted", "barred", or the failure. */
static const char *consult(const char *json, const char *caller)
{
    const int fd = memfd_create("whitelist", 0);
    tutti_settings settings;
    tutti_whitelist list;
    char file[32];
    tutti_ip ip;

    dprintf(fd, "%s", json);
    snprintf(file, sizeof file, "/proc/self/fd/%d", fd);
    set("HCCL_WHITELIST_DISABLE", "0");
    setenv("HCCL_WHITELIST_FILE", *json ? file : "", 1);
    tutti_settings_read(&settings);
    const tutti_status status = tutti_whitelist_read(&settings, &list);
    close(fd);
    if (status != TUTTI_OK)
        return tutti_error_message();

    tutti_ip_parse(caller, &ip);
    const bool is_admitted = tutti_whitelist_admits(&list, &ip);
    tutti_whitelist_free(&list);
    return is_admitted ? "admitted" : "barred";
}

static void test_whitelist(void)
{
    const char *list = "{\"host_ip\": [\"10.0.0.1\", \"fd00::1\"], \"device_ip\": []}";

    tap_contains(consult(list, "10.0.0.1"), "admitted", "a listed host is admitted");
    tap_contains(consult(list, "fd00:0::1"), "admitted", "so is one with IPv6");
    tap_contains(consult(list, "10.0.0.10"), "barred", "another is not");
    tap_contains(consult(list, "127.0.0.1"), "barred", "nor is this host");
    tap_contains(consult("{\"host_ip\": [\"::1\", \"127.0.0.2\"]}", "127.0.0.1"), "admitted",
                 "unless one of its addresses is listed");
    tap_contains(consult("\xEF\xBB\xBF{\r\n\"host_ip\": [\"10.0.0.1\"]\r\n}\r\n", "10.0.0.1"),
                 "admitted", "a byte-order mark and CRLF make no difference");
    tap_contains(consult("", ""), "HCCL_WHITELIST_FILE", "a whitelist needs its file");
    tap_contains(consult("{", ""), "cannot read the whitelist", "broken JSON is refused");
    tap_contains(consult("[]", ""), "names no host", "so is a list of nobody");
    tap_contains(consult("{\"host_ip\": [\"::1\", \"node7\"]}", ""), "host_ip[1] is node7",
                 "a bad entry is named");
}

int main(void)
{
    test_whitelist();
    if (enter_private_network())
        test_addresses_and_ports();
    else
        tap_skip("addresses and ports", "no network namespace can be made");
    return tap_done();
}
