/* Finding types, reductions and instruction sets. */
#include "../tap.h"
#include "kernel/kernel.h"
#include "reference.h"

#include <string.h>

static void test_types(void)
{
    for (const format *of = formats; of < formats + FORMAT_COUNT; of++) {
        const tutti_type *type = tutti_type_of(of->type);
        tap_ok(type && strcmp(type->name, of->name) == 0 && type->bytes == of->bytes &&
                   type->wide_bytes == wide_format(of)->bytes && type->reduces,
               "%s has its name and widths, and reduces", of->name);
    }
    tap_is(tutti_type_of(HCCL_DATA_TYPE_INT128)->bytes, 16, "int128 has 16 bytes");
    tap_ok(!tutti_type_of(HCCL_DATA_TYPE_INT128)->reduces &&
               !tutti_type_of(HCCL_DATA_TYPE_HIF8)->reduces &&
               !tutti_type_of(HCCL_DATA_TYPE_FP8E8M0)->reduces,
           "int128, hif8 and fp8e8m0 only move");
    tap_ok(!tutti_type_of(HCCL_DATA_TYPE_INT128 + 1), "the hole among the types names none");
    tap_ok(!tutti_type_of(HCCL_DATA_TYPE_FP8E8M0 + 1) && !tutti_type_of((HcclDataType)-1),
           "values beyond the types name none");
}

static void test_reductions(void)
{
    static const char *const names[] = {"sum", "prod", "max", "min"};
    for (HcclReduceOp reduction = HCCL_REDUCE_SUM; reduction <= HCCL_REDUCE_MIN; reduction++)
        tap_contains(tutti_reduction_name(reduction), names[reduction], "%s has its name",
                     names[reduction]);
    tap_ok(!tutti_reduction_name(HCCL_REDUCE_MIN + 1) && !tutti_reduction_name((HcclReduceOp)-1),
           "values beyond the reductions name none");
}

static void test_instruction_sets(void)
{
    const tutti_kernels *best = NULL, *found = NULL;
    tap_ok(tutti_kernels_find("scalar", &best) == TUTTI_OK && strcmp(best->isa, "scalar") == 0,
           "every CPU has the scalar kernels");
    if (tutti_kernels_find("avx2", &found) == TUTTI_OK)
        best = found;
    if (tutti_kernels_find("avx512", &found) == TUTTI_OK)
        best = found;
    if (tutti_kernels_find("neon", &found) == TUTTI_OK)
        best = found;
    tap_ok(tutti_kernels_find("", &found) == TUTTI_OK && found == best,
           "no name finds the widest instruction set");

    tap_is(tutti_kernels_find("mmx", &found), HCCL_E_PARA, "an unknown one is refused");
    tap_contains(tutti_error_message(), "\"mmx\"", "the message names it");
    tap_contains(tutti_error_message(), "scalar", "the message lists the choices");
}

int main(void)
{
    test_types();
    test_reductions();
    test_instruction_sets();
    return tap_done();
}
