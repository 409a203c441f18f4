/* isa.h - the kernels of each instruction set. Only isa.c knows which of them this CPU can run.
 *
 * To add one, write a file like avx2.c (vector.h says what it defines), give it a library in
 * local.mk, and list it here and in isa.c.
 */
#ifndef TUTTI_KERNEL_ISA_H
#define TUTTI_KERNEL_ISA_H

#include "kernel/kernel.h"

extern const tutti_kernels tutti_kernels_scalar;
extern const tutti_kernels tutti_kernels_avx2;
extern const tutti_kernels tutti_kernels_avx512;
extern const tutti_kernels tutti_kernels_neon;

#endif
