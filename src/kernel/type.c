/* The data types, and the names of the reductions. */
#include "kernel/kernel.h"

static const tutti_type types[] = {
    [HCCL_DATA_TYPE_INT8] = {"int8", 1, 1, true, false},
    [HCCL_DATA_TYPE_INT16] = {"int16", 2, 2, true, false},
    [HCCL_DATA_TYPE_INT32] = {"int32", 4, 4, true, false},
    [HCCL_DATA_TYPE_INT64] = {"int64", 8, 8, true, false},
    [HCCL_DATA_TYPE_INT128] = {"int128", 16, 16, false, false},
    [HCCL_DATA_TYPE_UINT8] = {"uint8", 1, 1, true, false},
    [HCCL_DATA_TYPE_UINT16] = {"uint16", 2, 2, true, false},
    [HCCL_DATA_TYPE_UINT32] = {"uint32", 4, 4, true, false},
    [HCCL_DATA_TYPE_UINT64] = {"uint64", 8, 8, true, false},
    [HCCL_DATA_TYPE_FP16] = {"fp16", 2, 4, true, true},
    [HCCL_DATA_TYPE_BFP16] = {"bf16", 2, 4, true, true},
    [HCCL_DATA_TYPE_FP32] = {"fp32", 4, 4, true, true},
    [HCCL_DATA_TYPE_FP64] = {"fp64", 8, 8, true, true},
    [HCCL_DATA_TYPE_HIF8] = {"hif8", 1, 1, false, true},
    [HCCL_DATA_TYPE_FP8E4M3] = {"fp8e4m3", 1, 4, true, true},
    [HCCL_DATA_TYPE_FP8E5M2] = {"fp8e5m2", 1, 4, true, true},
    [HCCL_DATA_TYPE_FP8E8M0] = {"fp8e8m0", 1, 1, false, true},
};

static const char *const reductions[] = {
    [HCCL_REDUCE_SUM] = "sum",
    [HCCL_REDUCE_PROD] = "prod",
    [HCCL_REDUCE_MAX] = "max",
    [HCCL_REDUCE_MIN] = "min",
};

const tutti_type *tutti_type_of(HcclDataType type)
{
    const size_t index = (size_t)type;
    return index < sizeof types / sizeof *types && types[index].name ? &types[index] : NULL;
}

const char *tutti_reduction_name(HcclReduceOp reduction)
{
    const size_t index = (size_t)reduction;
    return index < sizeof reductions / sizeof *reductions ? reductions[index] : NULL;
}
