/* hccl_pedantic.h - what upstream's HCCL refuses and Tutti otherwise takes.
 *
 * The arguments have passed the usual checks. Each function succeeds unless TUTTI_PEDANTIC is set,
 * and reports what it refuses. `name` is the argument's.
 */
#ifndef TUTTI_API_HCCL_PEDANTIC_H
#define TUTTI_API_HCCL_PEDANTIC_H

#include "comm/comm.h"

tutti_status tutti_pedantic_check_device(void);
tutti_status tutti_pedantic_check_stream(const void *stream); /* and the device */
tutti_status tutti_pedantic_check_memory(const char *name, const void *buffer, size_t bytes);
tutti_status tutti_pedantic_check_type(HcclDataType type); /* to be moved */
tutti_status tutti_pedantic_check_call(const tutti_call *call);

tutti_status tutti_pedantic_check_split(const tutti_comm *parent);
tutti_status tutti_pedantic_check_one_host(const tutti_comm *comm); /* for a zero-copy range */

#endif
