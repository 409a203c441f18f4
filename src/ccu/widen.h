/* widen.h - sums of CCU buffers whose result has a wider type than their terms. */
#ifndef TUTTI_CCU_WIDEN_H
#define TUTTI_CCU_WIDEN_H

#include "kernel/kernel.h"

bool tutti_ccu_can_widen(HcclDataType type, HcclDataType wider_type);

/* Each source is `count` elements, within one buffer. The result may overlap them. */
void tutti_ccu_widen(const tutti_kernels *kernels, void *result, HcclDataType wider_type,
                     const tutti_source *sources, size_t source_count, HcclDataType type,
                     size_t count);

#endif
