/* check.h - what any collective takes, whoever asks for it. Each function reports what it refuses.
 */
#ifndef TUTTI_COMM_CHECK_H
#define TUTTI_COMM_CHECK_H

#include "kernel/kernel.h"

#define tutti_fail_null(name) tutti_fail(HCCL_E_PTR, "%s is NULL; pass a valid pointer", name)

tutti_status tutti_check_type(HcclDataType type, const tutti_type **found);
tutti_status tutti_check_reduction(const tutti_type *type, HcclReduceOp reduction);
tutti_status tutti_check_count(uint64_t count);

/* A buffer of no bytes may be anything. `name` is the argument's. */
tutti_status tutti_check_buffer(const char *name, const void *buffer, size_t bytes);

#endif
