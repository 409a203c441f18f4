/* pinned.h - memory that the device may reach, which counts against `ulimit -l`.
 *
 * Any thread may call these functions. Those that return NULL have set errno.
 */
#ifndef TUTTI_VERBS_PINNED_H
#define TUTTI_VERBS_PINNED_H

#include "port.h"

/* The limit, or SIZE_MAX; and what this plugin has left of it. */
size_t pinned_limit(void);
size_t pinned_room(void);

/* New zeroed memory that peers may write. */
struct ibv_mr *pinned_make(const rdma_port *port, size_t bytes);
void pinned_free(struct ibv_mr *region);

/* The program's memory, for peers to read. */
struct ibv_mr *pinned_expose(const rdma_port *port, const void *data, size_t bytes);
void pinned_withdraw(struct ibv_mr *region);

#endif
