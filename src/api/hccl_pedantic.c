#include "api/hccl_pedantic.h"

#include "base/paths.h"
#include "base/pedantic.h"
#include "channel/arena.h"
#include "channel/virtual.h"
#include "stream/device.h"

#define refuse(code, ...) tutti_fail(code, "TUTTI_PEDANTIC: " __VA_ARGS__)

tutti_status tutti_pedantic_check_device(void)
{
    if (!tutti_is_pedantic() || tutti_device_current() != TUTTI_NO_DEVICE)
        return TUTTI_OK;
    return refuse(HCCL_E_RUNTIME, "this thread has no device; call aclrtSetDevice first");
}

TUTTI_SLOW_PATH tutti_status tutti_pedantic_check_stream(const void *stream)
{
    if (tutti_is_pedantic() && !stream)
        return refuse(HCCL_E_PTR, "stream is NULL; pass one from aclrtCreateStream");
    return tutti_pedantic_check_device();
}

static bool is_on_device(const char *address)
{
    int owner;

    return (tutti_arena_owner(address, &owner) || tutti_virtual_owner(address, &owner)) &&
           owner != TUTTI_NO_DEVICE;
}

/* Mappings may be joined end to end, but allocations are neighbours only by chance. */
static bool is_whole(const char *buffer, size_t bytes)
{
    if (tutti_arena_holds(buffer, 1))
        return tutti_arena_holds(buffer, bytes);
    return is_on_device(buffer + bytes - 1) && !tutti_virtual_has_gap(buffer, bytes);
}

tutti_status tutti_pedantic_check_memory(const char *name, const void *buffer, size_t bytes)
{
    if (!tutti_is_pedantic() || !bytes)
        return TUTTI_OK;
    if (!is_on_device(buffer))
        return refuse(HCCL_E_PARA, "%s is not device memory; get it from aclrtMalloc", name);
    if (!is_whole(buffer, bytes))
        return refuse(HCCL_E_PARA,
                      "%s has fewer than the %zu bytes of device memory that the call needs; "
                      "allocate more, or check the count",
                      name, bytes);
    return TUTTI_OK;
}

tutti_status tutti_pedantic_check_type(HcclDataType type)
{
    if (tutti_is_pedantic() && type == HCCL_DATA_TYPE_INT128)
        return refuse(HCCL_E_NOT_SUPPORT, "an NPU cannot move int128; pass twice as many int64");
    return TUTTI_OK;
}

/* As the Ascend 950 does, which takes the most. */
static bool npu_reduces(const tutti_call *call)
{
    switch (call->type) {
    case HCCL_DATA_TYPE_INT8:
    case HCCL_DATA_TYPE_INT32:
    case HCCL_DATA_TYPE_INT64:
    case HCCL_DATA_TYPE_FP16:
    case HCCL_DATA_TYPE_FP32:
        return true;
    case HCCL_DATA_TYPE_INT16:
    case HCCL_DATA_TYPE_BFP16:
        return call->reduction != HCCL_REDUCE_PROD;
    case HCCL_DATA_TYPE_UINT64:
    case HCCL_DATA_TYPE_FP64:
        return call->op != TUTTI_REDUCE_SCATTER_V;
    default:
        return false;
    }
}

static tutti_status check_reduction(const tutti_call *call)
{
    const tutti_type *type = tutti_type_of(call->type);
    const bool is_input_aligned = !call->input_bytes || (uintptr_t)call->input % type->bytes == 0;

    if (!npu_reduces(call))
        return refuse(
            HCCL_E_NOT_SUPPORT, "an NPU has no %s of %s with %s; convert the data to fp32 or int64",
            tutti_operators[call->op].name, type->name, tutti_reduction_name(call->reduction));
    if (!is_input_aligned || (call->output_bytes && (uintptr_t)call->output % type->bytes))
        return refuse(HCCL_E_PARA, "%s is not aligned; put it at a multiple of %d bytes",
                      is_input_aligned ? "recvBuf" : "sendBuf", type->bytes);
    return TUTTI_OK;
}

static tutti_status check_buffers(const tutti_call *call)
{
    const bool is_one_buffer = call->op == TUTTI_BROADCAST;

    if (call->op == TUTTI_REDUCE && !call->output)
        return refuse(HCCL_E_PTR, "recvBuf is NULL; pass one on every rank, not only the root");
    if (tutti_operators[call->op].uneven && call->input && call->input == call->output)
        return refuse(HCCL_E_PARA, "sendBuf is recvBuf, which %s does not allow; pass two buffers",
                      tutti_operators[call->op].name);

    const tutti_status status = tutti_pedantic_check_memory(is_one_buffer ? "buf" : "sendBuf",
                                                            call->input, call->input_bytes);
    if (status != TUTTI_OK)
        return status;
    return tutti_pedantic_check_memory("recvBuf", call->output, call->output_bytes);
}

tutti_status tutti_pedantic_check_call(const tutti_call *call)
{
    if (!tutti_is_pedantic())
        return TUTTI_OK;
    const tutti_status status = tutti_operators[call->op].reduces
                                    ? check_reduction(call)
                                    : tutti_pedantic_check_type(call->type);
    return status == TUTTI_OK ? check_buffers(call) : status;
}

/* Shrinking is Tutti's own, and its result stands for the communicator that it replaces. */
tutti_status tutti_pedantic_check_split(const tutti_comm *parent)
{
    if (tutti_is_pedantic() && parent->ancestor.id != parent->id && !parent->shrinks)
        return refuse(HCCL_E_NOT_SUPPORT, "\"%s\" is a sub-communicator; split its parent instead",
                      parent->name);
    return TUTTI_OK;
}

tutti_status tutti_pedantic_check_one_host(const tutti_comm *comm)
{
    const tutti_place *places = comm->roster.places;

    for (int rank = 1; tutti_is_pedantic() && rank < comm->size; rank++)
        if (places[rank].keys[0] != places[0].keys[0])
            return refuse(HCCL_E_NOT_SUPPORT,
                          "\"%s\" spans several hosts; set ranges on a communicator of one host",
                          comm->name);
    return TUTTI_OK;
}
