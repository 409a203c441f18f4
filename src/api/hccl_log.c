#include "api/hccl_log.h"

#include <inttypes.h>

static void *stream_as_given(const tutti_target *target)
{
    return target->is_blocking ? NULL : tutti_stream_handle(target->stream);
}

void tutti_log_collective(const tutti_target *target, const tutti_job *job)
{
    const tutti_call_words call = tutti_signature_in_words(&job->signature);
    const tutti_plan *plan = job->plan;

    if (job->signature.op == TUTTI_BARRIER)
        tutti_log_about(TUTTI_TOPIC_ENTRY, "%s; stream %p", call.text, stream_as_given(target));
    else
        tutti_log_about(TUTTI_TOPIC_ENTRY, "%s; sendBuf %p, recvBuf %p, stream %p", call.text,
                        (const void *)job->input, (void *)job->output, stream_as_given(target));
    tutti_log_about(TUTTI_TOPIC_ALG, "%s runs as %s", call.text, job->executor->name);
    tutti_log_about(TUTTI_TOPIC_TASK, "%s has %zu tasks in %d steps, with %zu peers", call.text,
                    plan->tasks.count, plan->steps, plan->peers.count);
}

void tutti_log_transfer(const tutti_target *target, const HcclSendRecvItem *item)
{
    const bool sends = item->sendRecvType == HCCL_SEND;

    tutti_log_about(TUTTI_TOPIC_ENTRY, "%s of %" PRIu64 " %s %s rank %u; buf %p, stream %p",
                    sends ? "Send" : "Recv", item->count, tutti_type_of(item->dataType)->name,
                    sends ? "to" : "from", item->remoteRank, item->buf, stream_as_given(target));
}
