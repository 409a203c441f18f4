#include "port.h"

#include <netinet/in.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct choice {
    rdma_port port;
    tutti_rdma_options options;
    pid_t owner; /* a forked child cannot use its parent's device */
    struct choice *next;
} choice;

/* Only ever added to. Threads that choose at once may each add one, which does no harm. */
static choice *_Atomic choices;

address_kind kind_of_address(const struct ibv_gid_entry *address)
{
    struct in6_addr ip;

    if (address->gid_type != IBV_GID_TYPE_ROCE_V2)
        return address->gid_type == IBV_GID_TYPE_IB ? INFINIBAND : ROCE_V1;
    memcpy(&ip, address->gid.raw, sizeof ip);
    if (IN6_IS_ADDR_V4MAPPED(&ip))
        return ROCE_IPV4;
    return IN6_IS_ADDR_LINKLOCAL(&ip) ? ROCE_LINK_LOCAL : ROCE_IPV6;
}

/* Speeds are bits in rising order, each about twice the last. Widths are bits in no order. */
static int rate_of(const struct ibv_port_attr *state)
{
    static const int lanes[] = {1, 4, 8, 12, 2};

    for (size_t bit = 0; bit < sizeof lanes / sizeof *lanes; bit++)
        if (state->active_width == 1U << bit)
            return lanes[bit] * state->active_speed;
    return 0;
}

static bool is_better(const rdma_port *a, const rdma_port *b)
{
    const address_kind kind = kind_of_address(&a->address), other = kind_of_address(&b->address);

    if (!b->context)
        return true;
    return kind != other ? kind > other : rate_of(&a->state) > rate_of(&b->state);
}

/* The option is empty, or "DEVICE", or "DEVICE:PORT". Port 0 stands for any. */
static bool is_allowed(const tutti_rdma_options *options, const char *device, int port)
{
    const size_t length = strcspn(options->device, ":");
    char suffix[16];

    if (!*options->device)
        return true;
    if (strlen(device) != length || strncmp(device, options->device, length) != 0)
        return false;
    snprintf(suffix, sizeof suffix, ":%d", port);
    return !port || !options->device[length] || strcmp(options->device + length, suffix) == 0;
}

static bool is_active(rdma_port *port)
{
    return ibv_query_port(port->context, port->number, &port->state) == 0 &&
           port->state.state == IBV_PORT_ACTIVE;
}

/* Tries each GID of a device. */
static void consider(rdma_port candidate, const tutti_rdma_options *options, rdma_port *best)
{
    size_t room = 0;

    for (int number = 1; number <= candidate.limits.phys_port_cnt; number++)
        if (ibv_query_port(candidate.context, (uint8_t)number, &candidate.state) == 0)
            room += (size_t)candidate.state.gid_tbl_len;
    struct ibv_gid_entry *gids = room ? calloc(room, sizeof *gids) : NULL;
    const ssize_t count = gids ? ibv_query_gid_table(candidate.context, gids, room, 0) : 0;

    for (ssize_t i = 0; i < count; i++) {
        candidate.address = gids[i];
        candidate.number = (uint8_t)gids[i].port_num;
        if ((options->gid_index < 0 || gids[i].gid_index == (uint32_t)options->gid_index) &&
            is_allowed(options, port_device(&candidate), candidate.number) &&
            is_active(&candidate) && is_better(&candidate, best))
            *best = candidate;
    }
    free(gids);
}

/* Of this device and the best so far, the worse is closed. */
static void try_device(struct ibv_device *device, const tutti_rdma_options *options,
                       rdma_port *best, tutti_reason *reason)
{
    rdma_port candidate = {.context = ibv_open_device(device)};
    struct ibv_context *former = best->context;

    if (!candidate.context) {
        snprintf(reason->text, sizeof reason->text,
                 "%s cannot be opened: %m (see that /dev/infiniband is there, and writable)",
                 ibv_get_device_name(device));
        return;
    }
    if (ibv_query_device(candidate.context, &candidate.limits) == 0)
        consider(candidate, options, best);
    if (best->context == former)
        ibv_close_device(candidate.context);
    else if (former)
        ibv_close_device(former);
}

static void explain_absence(int devices, const tutti_rdma_options *options, tutti_reason *reason)
{
    const bool is_narrowed = *options->device || options->gid_index >= 0;

    if (!devices)
        *reason = (tutti_reason){"its host has no InfiniBand or RoCE device"};
    else if (!*reason->text)
        snprintf(reason->text, sizeof reason->text,
                 "no RDMA port%s is active (`ibv_devinfo -v` lists them)",
                 is_narrowed ? " that fits TUTTI_RDMA_DEVICE and TUTTI_RDMA_GID_INDEX" : "");
}

static bool open_best(const tutti_rdma_options *options, rdma_port *best, tutti_reason *reason)
{
    struct ibv_device **devices = ibv_get_device_list(NULL);
    int count = 0;

    *reason = (tutti_reason){""};
    for (size_t i = 0; devices && devices[i]; i++) {
        if (devices[i]->transport_type != IBV_TRANSPORT_IB) /* such as iWARP and EFA */
            continue;
        count++;
        if (is_allowed(options, ibv_get_device_name(devices[i]), 0))
            try_device(devices[i], options, best, reason);
    }
    if (devices)
        ibv_free_device_list(devices);
    if (!best->context) {
        explain_absence(count, options, reason);
        return false;
    }

    best->domain = ibv_alloc_pd(best->context);
    if (best->domain)
        return true;
    snprintf(reason->text, sizeof reason->text, "%s has no protection domain to spare: %m",
             port_device(best));
    ibv_close_device(best->context);
    return false;
}

/* A link that went down may have come back with other GIDs. */
static bool still_serves(const choice *c, const tutti_rdma_options *options)
{
    rdma_port now = c->port;

    return c->owner == getpid() && c->options.gid_index == options->gid_index &&
           strcmp(c->options.device, options->device) == 0 && is_active(&now) &&
           ibv_query_gid_ex(now.context, now.number, now.address.gid_index, &now.address, 0) == 0 &&
           memcmp(now.address.gid.raw, c->port.address.gid.raw, sizeof now.address.gid) == 0 &&
           now.address.gid_type == c->port.address.gid_type && now.state.lid == c->port.state.lid &&
           now.state.active_mtu == c->port.state.active_mtu;
}

const rdma_port *port_find(const tutti_rdma_options *options, tutti_reason *reason)
{
    for (const choice *c = choices; c; c = c->next)
        if (still_serves(c, options))
            return &c->port;

    choice *c = malloc(sizeof *c);
    if (!c) {
        *reason = (tutti_reason){"it is out of memory"};
        return NULL;
    }
    *c = (choice){.options = *options, .owner = getpid(), .next = choices};
    if (!open_best(options, &c->port, reason)) {
        free(c);
        return NULL;
    }
    while (!atomic_compare_exchange_weak(&choices, &c->next, c))
        continue;
    return &c->port;
}
