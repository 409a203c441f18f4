#include "comm/doors.h"

#include "net/interface.h"

#include <errno.h>
#include <string.h>

static bool allows_only_shm(const char *names)
{
    static const char separators[] = ", \t\r\n";

    while (*(names += strspn(names, separators))) {
        const size_t length = strcspn(names, separators);
        if (length != strlen("shm") || strncasecmp(names, "shm", length) != 0)
            return false;
        names += length;
    }
    return true;
}

static tutti_status listen_anywhere(const tutti_settings *settings, tutti_venue *venue,
                                    int *listener)
{
    bool is_everywhere;
    const tutti_status status =
        tutti_tcp_listen(settings, listener, &venue->address, &is_everywhere);

    if (status == TUTTI_OK && is_everywhere)
        tutti_interface_list_others(settings, &venue->address, venue->other_addresses,
                                    TUTTI_OTHER_ADDRESSES);
    return status;
}

/* The address that guests dial may be unknown here or, as behind NAT, not this host's own. So it
 * listens on all, unless that address is loopback or the settings ask for one interface. */
static tutti_status listen_as_agreed(const tutti_settings *settings, const tutti_venue *venue,
                                     int *listener)
{
    const bool is_confined = tutti_interface_is_named(settings) && tutti_ip_is_set(&venue->address);
    const int first = venue->address.port, last = first + venue->ports - 1;
    tutti_ip address = {0};

    if (is_confined || tutti_ip_is_loopback(&venue->address))
        address = venue->address;
    if (is_confined && !tutti_interface_owns_any(&address, 1)) {
        const tutti_status status = tutti_interface_choose(settings, &address);
        if (status != TUTTI_OK)
            return status;
    }
    *listener = tutti_tcp_listen_between(address, first, last);
    if (*listener < 0 && errno == EADDRINUSE)
        return tutti_fail(
            HCCL_E_UNAVAIL,
            "the ranks cannot meet, as TCP ports %d to %d are all taken; give the job "
            "another MASTER_PORT or HCCL_HOST_SOCKET_PORT_RANGE, or rank 0 another host_port in "
            "the rank table",
            first, last);
    return *listener < 0 ? tutti_fail_system("listen for the ranks") : TUTTI_OK;
}

static tutti_status open_tcp_door(tutti_doors *doors, tutti_venue *venue)
{
    int *listener = &doors->listeners[TUTTI_TCP_DOOR];
    tutti_settings settings;

    tutti_status status = tutti_settings_read(&settings);
    if (status != TUTTI_OK)
        return status;
    if (allows_only_shm(settings.transports)) {
        venue->ports = 0;
        return TUTTI_OK;
    }
    status = tutti_whitelist_read(&settings, &doors->whitelist);
    if (status != TUTTI_OK)
        return status;
    return venue->address.port ? listen_as_agreed(&settings, venue, listener)
                               : listen_anywhere(&settings, venue, listener);
}

tutti_status tutti_doors_open(tutti_doors *doors, tutti_venue *venue)
{
    *doors = (tutti_doors){.listeners = {tutti_local_listen(venue->name), -1}};
    if (doors->listeners[TUTTI_LOCAL_DOOR] < 0)
        return errno == EADDRINUSE ? HCCL_E_AGAIN : tutti_fail_system("listen for the ranks");

    const tutti_status status = venue->ports ? open_tcp_door(doors, venue) : TUTTI_OK;
    if (status != TUTTI_OK)
        tutti_doors_close(doors);
    return status;
}

void tutti_doors_close(tutti_doors *doors)
{
    for (int door = 0; door < TUTTI_DOORS; door++)
        if (doors->listeners[door] >= 0)
            tutti_local_stop_listening(doors->listeners[door]); /* right for TCP too */
    tutti_whitelist_free(&doors->whitelist);
}

int tutti_doors_accept(tutti_doors *doors, int door)
{
    const int listener = doors->listeners[door];

    return door == TUTTI_LOCAL_DOOR ? tutti_local_accept(listener)
                                    : tutti_whitelist_accept(&doors->whitelist, listener);
}
