/* The collectives whose blocks are all of one size.
 *
 * From here a call becomes a job (comm/call.c), unless it repeats the last one, and then a task
 * (engine/collective.c). engine/run.c takes that through its plan, in one sprint or in rounds, and
 * channel/channel.c turns its bytes into the packets of a transport (plugins/).
 */
#include "api/hccl_collective.h"

#include "api/hccl_capture.h"
#include "api/hccl_check.h"
#include "api/hccl_log.h"
#include "api/hccl_pedantic.h"
#include "base/paths.h"
#include "engine/collective.h"

#include <tutti/tutti.h>

#include <inttypes.h>
#include <stdlib.h>

static tutti_status check_buffers(const tutti_call *call)
{
    const tutti_traits *traits = &tutti_operators[call->op];
    const bool is_one_buffer = call->op == TUTTI_BROADCAST;

    tutti_status status =
        tutti_check_buffer(is_one_buffer ? "buf" : "sendBuf", call->input, call->input_bytes);
    if (status == TUTTI_OK)
        status =
            tutti_check_buffer(is_one_buffer ? "buf" : "recvBuf", call->output, call->output_bytes);
    if (status == TUTTI_OK && traits->input_per_rank && traits->output_per_rank &&
        call->input == call->output && call->input_bytes && call->output_bytes)
        return tutti_fail(HCCL_E_PARA,
                          "sendBuf is recvBuf, which %s does not allow; pass two buffers",
                          traits->name);
    return status;
}

TUTTI_SLOW_PATH static tutti_status submit(tutti_target target, tutti_collective *task)
{
    target.on_aicpu = task->job.executor->engine == TUTTI_MODE_AI_CPU;
    tutti_collective_detach(task);
    return tutti_target_submit(&target, &tutti_collective_kind, task, sizeof *task);
}

TUTTI_FAST_PATH static tutti_status launch_job(const tutti_target *target, const tutti_job *job)
{
    tutti_collective task;

    target->comm->last_algorithm = job->executor->name;
    tutti_collective_issue(target->comm->engine, job, &task);
    if (job->executor->engine != TUTTI_MODE_AI_CPU && tutti_target_is_idle(target) &&
        tutti_collective_try(&task))
        return TUTTI_OK;
    return submit(*target, &task);
}

TUTTI_SLOW_PATH tutti_status tutti_launch_call(const tutti_target *target, const tutti_call *call)
{
    tutti_comm *comm = target->comm;
    tutti_status status = check_buffers(call);

    if (status == TUTTI_OK && comm->is_scrutinized)
        status = tutti_pedantic_check_call(call);
    if (status == TUTTI_OK)
        status = tutti_call_prepare(comm, call);
    if (status != TUTTI_OK) {
        free(call->blocks);
        return status;
    }
    if (comm->is_scrutinized)
        tutti_log_collective(target, &comm->memos[call->op].job);
    if (tutti_stream_is_capturing(target->stream))
        return tutti_capture_call(target, call);
    return launch_job(target, &comm->memos[call->op].job);
}

tutti_status tutti_count_empty_call(const tutti_target *target, tutti_operator op)
{
    if (target->comm->is_scrutinized)
        tutti_log_about(TUTTI_TOPIC_ENTRY, "%s of nothing", tutti_operators[op].name);
    if (target->stream && tutti_stream_is_capturing(target->stream))
        return tutti_capture_empty_call(target, op);
    tutti_engine_count_call(target->comm->engine, &(tutti_signature){.op = (uint8_t)op});
    return TUTTI_OK;
}

/* As upstream, it succeeds whatever its other arguments are. */
TUTTI_SLOW_PATH static HcclResult pass_empty_call(HcclComm comm, aclrtStream stream,
                                                  tutti_operator op)
{
    const tutti_target target = {tutti_comm_try_lock(comm), .stream = tutti_stream_find(stream)};
    if (!target.comm)
        return HCCL_SUCCESS;

    const tutti_status status = tutti_count_empty_call(&target, op);
    tutti_comm_unlock(target.comm);
    return status;
}

TUTTI_SLOW_PATH static tutti_status check_and_measure(const tutti_comm *comm, tutti_call *call)
{
    const tutti_traits *traits = &tutti_operators[call->op];
    const bool is_root = (uint32_t)comm->rank == call->root;
    const tutti_type *type;

    tutti_status status = tutti_check_count(call->count);
    if (status == TUTTI_OK)
        status = tutti_check_rank(comm, "root", call->root);
    if (status == TUTTI_OK)
        status = tutti_check_type(call->type, &type);
    if (status == TUTTI_OK && traits->reduces)
        status = tutti_check_reduction(type, call->reduction);
    if (status != TUTTI_OK)
        return status;

    const size_t block = call->count * type->bytes, all = block * (size_t)comm->size;
    if (is_root || !traits->input_on_root)
        call->input_bytes = traits->input_per_rank ? all : block;
    if (is_root || !traits->output_on_root)
        call->output_bytes = traits->output_per_rank ? all : block;
    return TUTTI_OK;
}

TUTTI_FAST_PATH static HcclResult collective(tutti_call *call, HcclComm comm, aclrtStream stream)
{
    if (call->count == 0)
        return pass_empty_call(comm, stream, call->op);

    tutti_target target;
    tutti_status status = tutti_target_open(&target, comm, stream);
    if (status != TUTTI_OK)
        return status;

    const tutti_memo *memo = &target.comm->memos[call->op];
    if (!target.comm->is_scrutinized && !tutti_stream_is_capturing(target.stream) &&
        tutti_memo_fits(memo, call, target.comm->is_strict))
        return tutti_target_close(&target, launch_job(&target, &memo->job));
    status = check_and_measure(target.comm, call);
    if (status == TUTTI_OK)
        status = tutti_launch_call(&target, call);
    return tutti_target_close(&target, status);
}

HcclResult HcclAllReduce(void *sendBuf, void *recvBuf, uint64_t count, HcclDataType dataType,
                         HcclReduceOp op, HcclComm comm, aclrtStream stream)
{
    tutti_call call = {TUTTI_ALL_REDUCE, dataType,          op,
                       .input = sendBuf, .output = recvBuf, .count = count};
    return collective(&call, comm, stream);
}

HcclResult HcclAllGather(void *sendBuf, void *recvBuf, uint64_t sendCount, HcclDataType dataType,
                         HcclComm comm, aclrtStream stream)
{
    tutti_call call = {TUTTI_ALL_GATHER, dataType, .input = sendBuf, .output = recvBuf,
                       .count = sendCount};
    return collective(&call, comm, stream);
}

HcclResult HcclReduceScatter(void *sendBuf, void *recvBuf, uint64_t recvCount,
                             HcclDataType dataType, HcclReduceOp op, HcclComm comm,
                             aclrtStream stream)
{
    tutti_call call = {TUTTI_REDUCE_SCATTER, dataType,          op,
                       .input = sendBuf,     .output = recvBuf, .count = recvCount};
    return collective(&call, comm, stream);
}

HcclResult HcclBroadcast(void *buf, uint64_t count, HcclDataType dataType, uint32_t root,
                         HcclComm comm, aclrtStream stream)
{
    tutti_call call = {TUTTI_BROADCAST, dataType,      .root = root,
                       .input = buf,    .output = buf, .count = count};
    return collective(&call, comm, stream);
}

HcclResult HcclReduce(void *sendBuf, void *recvBuf, uint64_t count, HcclDataType dataType,
                      HcclReduceOp op, uint32_t root, HcclComm comm, aclrtStream stream)
{
    tutti_call call = {TUTTI_REDUCE,      dataType,      op, root, .input = sendBuf,
                       .output = recvBuf, .count = count};
    return collective(&call, comm, stream);
}

HcclResult HcclScatter(void *sendBuf, void *recvBuf, uint64_t recvCount, HcclDataType dataType,
                       uint32_t root, HcclComm comm, aclrtStream stream)
{
    tutti_call call = {TUTTI_SCATTER,    dataType,          .root = root,
                       .input = sendBuf, .output = recvBuf, .count = recvCount};
    return collective(&call, comm, stream);
}

HcclResult tutti_gather(void *sendBuf, void *recvBuf, uint64_t sendCount, HcclDataType dataType,
                        uint32_t root, HcclComm comm, aclrtStream stream)
{
    tutti_call call = {TUTTI_GATHER,     dataType,          .root = root,
                       .input = sendBuf, .output = recvBuf, .count = sendCount};
    return collective(&call, comm, stream);
}

HcclResult HcclAlltoAll(const void *sendBuf, uint64_t sendCount, HcclDataType sendType,
                        const void *recvBuf, uint64_t recvCount, HcclDataType recvType,
                        HcclComm comm, aclrtStream stream)
{
    tutti_call call = {TUTTI_ALL_TO_ALL, sendType, .input = sendBuf, .output = (void *)recvBuf,
                       .count = sendCount};

    if (sendCount != recvCount)
        return tutti_fail(HCCL_E_PARA,
                          "sendCount is %" PRIu64 " but recvCount is %" PRIu64
                          "; make them equal, or use HcclAlltoAllV",
                          sendCount, recvCount);
    if (sendCount && sendType != recvType)
        return tutti_fail(HCCL_E_PARA, "sendType is %d but recvType is %d; give both the same type",
                          (int)sendType, (int)recvType);
    return collective(&call, comm, stream);
}

HcclResult HcclBarrier(HcclComm comm, aclrtStream stream)
{
    static const int32_t nothing;
    tutti_target target;
    const tutti_status status = tutti_target_open(&target, comm, stream);
    if (status != TUTTI_OK)
        return status;

    const tutti_call call = {TUTTI_BARRIER, HCCL_DATA_TYPE_INT32, .input = &nothing,
                             .output = &target.comm->engine->barrier_result, .count = 1};
    return tutti_target_close(&target, tutti_launch_call(&target, &call));
}
