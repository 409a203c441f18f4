/* wire.h - moves a block whose size both ends know, over a TCP or local socket, without blocking.
 *
 * `done` counts the bytes so far. Each returns HCCL_E_AGAIN until all have moved, or
 * HCCL_E_TCP_CONNECT, with errno and no message, if the connection has ended.
 */
#ifndef TUTTI_NET_WIRE_H
#define TUTTI_NET_WIRE_H

#include "base/error.h"

tutti_status tutti_wire_send(int socket, const void *block, size_t bytes, size_t *done);
tutti_status tutti_wire_receive(int socket, void *block, size_t bytes, size_t *done);

#endif
