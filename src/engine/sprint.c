#include "engine/sprint.h"

#include "engine/linger.h"

#include <string.h>

enum { LOOKS = 200 }; /* they take about a microsecond */
enum { SMALL_BLOCK_BYTES = 2 << 10, FIRST_LEVEL_CACHE_BYTES = 32 << 10 };

/* A sprint lends nothing and copies a block once for each peer, which is cheap if it is small. */
bool tutti_run_can_sprint(const tutti_run *run)
{
    const tutti_job *job = run->job;
    const uint64_t bytes = job->count << run->shifts[TUTTI_NARROW];

    if (job->blocks || job->count > job->tile)
        return false;
    return bytes <= SMALL_BLOCK_BYTES ||
           (!run->is_direct && tutti_channel_is_local(run->channel) &&
            bytes * (uint64_t)run->channel->spec.size <= FIRST_LEVEL_CACHE_BYTES);
}

static char *address_of(const tutti_run *run, const tutti_operand *operand, uint64_t start)
{
    const tutti_job *job = run->job;

    if (operand->space == TUTTI_SCRATCH)
        return tutti_scratch_at(run, operand, start);
    char *buffer = operand->space == TUTTI_OUTPUT ? job->output : (char *)job->input;
    return buffer + (((uint64_t)operand->index * job->count + start) << run->shifts[TUTTI_NARROW]);
}

static void copy(const tutti_run *run, void *to, const void *from, size_t bytes)
{
    if (bytes <= SMALL_BLOCK_BYTES)
        memcpy(to, from, bytes);
    else
        run->kernels->copy(&(tutti_sink){.data = to}, 1, from, bytes);
}

static bool await_whole(tutti_run *run, int peer, uint64_t count, int *looks, tutti_source *source)
{
    tutti_view view;

    while (!tutti_channel_peek(run->channel, peer, &run->tag, &view)) {
        if ((*looks)-- == 0 || run->channel->status != TUTTI_OK)
            return false;
        tutti_linger(run);
    }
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
    copy(run, view.data, address_of(run, &run->operands[task->first_source], start), bytes);
    tutti_channel_commit(run->channel, task->sink.index, bytes, task->more);
    return true;
}

static bool find_whole(tutti_run *run, const tutti_operand *operand, uint64_t start, uint64_t count,
                       int *looks, tutti_source *source)
{
    if (operand->space == TUTTI_PEER)
        return await_whole(run, operand->index, count, looks, source);
    *source = (tutti_source){address_of(run, operand, start), operand->wide};
    return true;
}

static void be_done_with(tutti_run *run, const tutti_operand *operand, uint64_t count,
                         const tutti_source *source)
{
    if (operand->space == TUTTI_PEER)
        tutti_channel_consume(run->channel, operand->index, count << run->shifts[source->wide]);
}

static bool copy_whole(tutti_run *run, const tutti_task *task, uint64_t start, uint64_t count,
                       int *looks)
{
    const tutti_operand *operand = &run->operands[task->first_source];
    const tutti_sink sink = {address_of(run, &task->sink, start), task->sink.wide, false};
    tutti_source source;

    if (!find_whole(run, operand, start, count, looks, &source))
        return false;
    if (run->shifts[source.wide] == run->shifts[sink.wide])
        copy(run, sink.data, source.data, count << run->shifts[sink.wide]);
    else
        run->fold(&sink, 1, &source, 1, count);
    be_done_with(run, operand, count, &source);
    return true;
}

static bool fold_whole(tutti_run *run, const tutti_task *task, uint64_t start, uint64_t count,
                       int *looks)
{
    const tutti_operand *operands = &run->operands[task->first_source];
    const tutti_sink sink = {address_of(run, &task->sink, start), task->sink.wide, false};
    tutti_source *sources = run->sources.at;
    int looks_before;

    do { /* yielding for one source ends the views of those before it */
        looks_before = *looks;
        for (uint32_t i = 0; i < task->source_count; i++)
            if (!find_whole(run, &operands[i], start, count, looks, &sources[i]))
                return false;
    } while (run->yields && *looks != looks_before);
    run->fold(&sink, 1, sources, task->source_count, count);
    for (uint32_t i = 0; i < task->source_count; i++)
        be_done_with(run, &operands[i], count, &sources[i]);
    return true;
}

static bool run_whole(tutti_run *run, const tutti_task *task, int *looks)
{
    const uint64_t start = tutti_element_at(task->span.from, run->job->count);
    const uint64_t count = tutti_element_at(task->span.to, run->job->count) - start;

    if (!count)
        return true;
    if (task->sink.space == TUTTI_PEER)
        return send_whole(run, task, start, count);
    return task->source_count == 1 ? copy_whole(run, task, start, count, looks)
                                   : fold_whole(run, task, start, count, looks);
}

void tutti_run_sprint(tutti_run *run)
{
    int looks = tutti_linger_begin(run, LOOKS);
    const bool lingers = looks > 0;

    while (run->first < run->task_count && run->channel->status == TUTTI_OK &&
           run_whole(run, &run->tasks[run->first], &looks))
        run->first++;
    if (lingers)
        tutti_linger_end(run, run->first < run->task_count);
}
