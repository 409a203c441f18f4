/* port.h - choosing an RDMA device, one of its ports, and a GID. Any thread may call this. */
#ifndef TUTTI_VERBS_PORT_H
#define TUTTI_VERBS_PORT_H

#include <tutti/transport.h>

#include <infiniband/verbs.h>

/* Opening a device is slow, so a port stays open for the life of the process. */
typedef struct rdma_port {
    struct ibv_context *context;
    struct ibv_pd *domain;
    struct ibv_device_attr limits;
    uint8_t number;
    struct ibv_port_attr state;
    struct ibv_gid_entry address;
} rdma_port;

/* The best active port that the options allow, or NULL and a reason. */
const rdma_port *port_find(const tutti_rdma_options *options, tutti_reason *reason);

static inline const char *port_device(const rdma_port *port)
{
    return ibv_get_device_name(port->context->device);
}

/* Ports can talk only if their addresses are of one kind. Better kinds come later. */
typedef enum address_kind {
    ROCE_V1,
    ROCE_LINK_LOCAL,
    ROCE_IPV6,
    ROCE_IPV4,
    INFINIBAND,
    ADDRESS_KINDS
} address_kind;

address_kind kind_of_address(const struct ibv_gid_entry *address);

#endif
