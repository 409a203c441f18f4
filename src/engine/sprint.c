#include "engine/sprint.h"

static char *address_of(const tutti_run *run, const tutti_operand *operand, uint64_t start)
{
    const tutti_job *job = run->job;

    if (operand->space == TUTTI_SCRATCH)
        return tutti_scratch_at(run, operand, start);
    char *buffer = operand->space == TUTTI_OUTPUT ? job->output : (char *)job->input;
    return buffer + (((uint64_t)operand->index * job->count + start) << run->shifts[0]);
}

static bool await_whole(tutti_run *run, int peer, uint64_t count, int looks, tutti_source *source)
{
    tutti_view view;

    while (!tutti_channel_peek(run->channel, peer, &run->tag, &view))
        if (looks-- == 0 || run->channel->status != TUTTI_OK)
            return false;
    *source = (tutti_source){view.data, view.wide};
    return view.bytes >= count << run->shifts[view.wide];
}

static bool send_whole(tutti_run *run, const tutti_task *task, uint64_t start, uint64_t count)
{
    const size_t bytes = count << run->shifts[task->sink.wide];
    tutti_view view = tutti_view_for(run, task);

    if (!tutti_channel_reserve(run->channel, task->sink.index, &run->tag,
                               (1 + (size_t)task->more) * bytes, &view) ||
        view.bytes < bytes)
        return false;
    run->kernels->copy(&(tutti_sink){.data = view.data}, 1,
                       address_of(run, &run->operands[task->first_source], start), bytes);
    tutti_channel_commit(run->channel, task->sink.index, bytes, task->more);
    return true;
}

static bool make_whole(tutti_run *run, const tutti_task *task, uint64_t start, uint64_t count,
                       int looks)
{
    const tutti_operand *operands = &run->operands[task->first_source];
    const tutti_sink sink = {address_of(run, &task->sink, start), task->sink.wide, false};
    tutti_source *sources = run->sources.at;

    for (uint32_t i = 0; i < task->source_count; i++) {
        if (operands[i].space != TUTTI_PEER)
            sources[i] = (tutti_source){address_of(run, &operands[i], start), operands[i].wide};
        else if (!await_whole(run, operands[i].index, count, looks, &sources[i]))
            return false;
    }
    if (task->source_count == 1 && run->shifts[sources->wide] == run->shifts[sink.wide])
        run->kernels->copy(&sink, 1, sources->data, count << run->shifts[sink.wide]);
    else
        run->fold(&sink, 1, sources, task->source_count, count);

    for (uint32_t i = 0; i < task->source_count; i++)
        if (operands[i].space == TUTTI_PEER)
            tutti_channel_consume(run->channel, operands[i].index,
                                  count << run->shifts[sources[i].wide]);
    return true;
}

void tutti_run_sprint(tutti_run *run, int looks)
{
    for (; run->first < run->task_count && run->channel->status == TUTTI_OK; run->first++) {
        const tutti_task *task = &run->tasks[run->first];
        const uint64_t start = tutti_element_at(task->span.from, run->job->count);
        const uint64_t count = tutti_element_at(task->span.to, run->job->count) - start;

        if (count && !(task->sink.space == TUTTI_PEER ? send_whole(run, task, start, count)
                                                      : make_whole(run, task, start, count, looks)))
            return;
    }
}
