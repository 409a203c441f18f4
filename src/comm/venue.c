#include "comm/venue.h"

#include "base/hash.h"

#include <assert.h>
#include <sodium.h>
#include <stdio.h>

typedef struct root_info {
    uint64_t checksum; /* of the rest */
    uint64_t version;
    char name[TUTTI_LOCAL_NAME_BYTES];
    tutti_secret secret;
    tutti_ip address, other_addresses[TUTTI_OTHER_ADDRESSES];
} root_info;

static_assert(sizeof(root_info) <= sizeof(HcclRootInfo), "it must fit");

static uint64_t checksum_of(const root_info *info)
{
    return tutti_hash(TUTTI_HASH_START, &info->version, sizeof *info - sizeof info->checksum);
}

tutti_status tutti_root_info_make(HcclRootInfo *result)
{
    tutti_venue venue;
    const tutti_status status = tutti_meeting_open_anywhere(&venue);
    if (status != TUTTI_OK)
        return status;

    root_info info = {0, TUTTI_MEETING_VERSION, .secret = venue.secret, .address = venue.address};
    memcpy(info.name, venue.name, sizeof info.name);
    memcpy(info.other_addresses, venue.other_addresses, sizeof info.other_addresses);
    info.checksum = checksum_of(&info);
    memset(result, 0, sizeof *result);
    memcpy(result, &info, sizeof info);
    return TUTTI_OK;
}

tutti_status tutti_root_info_read(const HcclRootInfo *given, tutti_venue *venue)
{
    root_info info;

    memcpy(&info, given, sizeof info);
    if (info.checksum != checksum_of(&info))
        return tutti_fail(HCCL_E_PARA,
                          "rootInfo is not what HcclGetRootInfo made; call that on one "
                          "rank, and copy all its bytes to the others");
    if (info.version != TUTTI_MEETING_VERSION)
        return tutti_fail(
            HCCL_E_PARA, "rootInfo comes from another version of Tutti; run the same on all ranks");
    *venue = (tutti_venue){
        .secret = info.secret,
        .address = info.address,
        .ports = info.address.port != 0,
        .was_opened = true,
    };
    memcpy(venue->name, info.name, sizeof venue->name);
    memcpy(venue->other_addresses, info.other_addresses, sizeof venue->other_addresses);
    return TUTTI_OK;
}

void tutti_venue_derive(tutti_venue *venue, const char *const *identity, size_t count,
                        const char *locality)
{
    char digits[33];

    venue->secret = (tutti_secret){0};
    for (size_t i = 0; i < count; i++)
        tutti_secret_mix(&venue->secret, identity[i] ? identity[i] : "",
                         identity[i] ? strlen(identity[i]) : 0);

    tutti_secret shown = venue->secret; /* any user can list the names of local sockets */
    tutti_secret_mix(&shown, locality, strlen(locality));
    snprintf(venue->name, sizeof venue->name, "tutti-job-%s",
             sodium_bin2hex(digits, sizeof digits, shown.bytes, sizeof digits / 2));
}

void tutti_venue_choose_ports(tutti_venue *venue, const tutti_settings *settings, int fallback)
{
    const char *ranges = settings->port_ranges;
    int first = settings->base_port && !*ranges ? settings->base_port : fallback;
    int last = first + TUTTI_MEETING_PORTS - 1;

    while (tutti_next_port_range(&ranges, &first, &last))
        first = TUTTI_MAX(first, last - TUTTI_MEETING_PORTS + 1);
    venue->address.port = (uint16_t)first;
    venue->ports = last - first + 1;
}
