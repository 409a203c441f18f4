#include "engine/round.h"

enum { MOST_COPIES = 4 };

typedef struct round {
    tutti_run *run;
    const tutti_task *task;
    uint64_t start, length;   /* the task's elements, within the tile */
    uint64_t done, count;     /* before this round, and in it */
    size_t sinks, senders;    /* how many the run's arrays of these names hold */
    bool leaves_rider_behind; /* which will read the output again */
    bool may_hold_back;       /* its one packet, for the bytes of the next task */
    size_t copies;
    int copiers[MOST_COPIES]; /* the riders whose sinks are local */
} round;

static const tutti_operand *sources_of(const tutti_run *run, const tutti_task *task)
{
    return &run->operands[task->first_source];
}

static bool has_ended(const tutti_run *run, int task)
{
    return task == TUTTI_NO_TASK || run->done.at[task] == TUTTI_ENDED;
}

static bool may_start(const tutti_run *run, const tutti_task *task)
{
    const tutti_operand *sources = sources_of(run, task);

    for (uint32_t i = 0; i < task->source_count; i++)
        if (!has_ended(run, sources[i].after))
            return false;
    return has_ended(run, task->sink.after);
}

static void find_elements(round *r)
{
    const tutti_run *run = r->run;
    const uint64_t block =
        run->job->blocks ? run->job->blocks[r->task->block].count : run->job->count;
    const uint64_t tile = TUTTI_MIN(block - TUTTI_MIN(block, run->pass_start), run->job->tile);

    r->start = tutti_element_at(r->task->span.from, tile);
    r->length = tutti_element_at(r->task->span.to, tile) - r->start;
}

/* Where this round's first element lies in a local operand. */
static char *address_of(const round *r, const tutti_operand *operand)
{
    const tutti_run *run = r->run;
    const uint64_t element = r->start + r->done;

    if (operand->space == TUTTI_SCRATCH)
        return tutti_scratch_at(run, operand, element);

    const bool is_output = operand->space == TUTTI_OUTPUT;
    uint64_t offset = (uint64_t)operand->index * run->job->count;
    if (run->job->blocks &&
        (is_output ? run->traits->output_per_rank : run->traits->input_per_rank)) {
        const int first = is_output && run->traits->pairwise ? run->channel->spec.size : 0;
        offset = run->job->blocks[first + operand->index].offset;
    }
    char *buffer = is_output ? run->job->output : (char *)run->job->input;
    return buffer + ((offset + run->pass_start + element) << run->shifts[TUTTI_NARROW]);
}

static void fit_into(round *r, const tutti_view *view)
{
    r->count = TUTTI_MIN(r->count, view->bytes >> r->run->shifts[view->wide]);
}

static bool gather_sources(round *r)
{
    tutti_run *run = r->run;
    const tutti_operand *operands = sources_of(run, r->task);

    for (uint32_t i = 0; i < r->task->source_count; i++) {
        tutti_view view;
        if (operands[i].space != TUTTI_PEER) {
            run->sources.at[i] = (tutti_source){address_of(r, &operands[i]), operands[i].wide};
        } else if (tutti_channel_peek(run->channel, operands[i].index, &run->tag, &view)) {
            run->sources.at[i] = (tutti_source){view.data, view.wide};
            fit_into(r, &view);
        } else {
            return false;
        }
    }
    return true;
}

/* ---- Loans ---- */

static size_t bytes_left(const round *r)
{
    return (r->length - r->done) << r->run->shifts[TUTTI_NARROW];
}

/* Output that bypasses the cache is not lent, as the peer would have to fetch it from memory. */
static bool would_lend(const round *r, const tutti_task *send)
{
    const tutti_run *run = r->run;
    const tutti_operand *source = sources_of(run, send);
    const bool wishes =
        run->is_direct && !(source->space == TUTTI_OUTPUT && run->job->bypass_cache);
    const int before = send->sink.after;
    const bool has_company = send->more || (before != TUTTI_NO_TASK && run->tasks[before].more);

    return source->space != TUTTI_SCRATCH &&
           tutti_channel_can_lend(run->channel, send->sink.index, address_of(r, source),
                                  bytes_left(r), wishes, has_company);
}

/* What this call will overwrite must be repaid first. Other loans can wait until its end. */
static bool end_loan(const round *r, int number)
{
    if (sources_of(r->run, r->task)->overwritten &&
        !tutti_channel_is_repaid(r->run->channel, r->task->sink.index))
        return false;
    r->run->done.at[number] = TUTTI_ENDED;
    return true;
}

static bool lend(const round *r, int number)
{
    tutti_run *run = r->run;
    const char *data = address_of(r, sources_of(run, r->task));

    if (!tutti_channel_lend(run->channel, r->task->sink.index, &run->tag, data, bytes_left(r)))
        return false;
    run->done.at[number] = r->length;
    end_loan(r, number);
    return true;
}

/* A network can put what it receives where it belongs. Returns as tutti_channel_read does. */
static tutti_status receive_in_place(const round *r, int number)
{
    tutti_run *run = r->run;
    const tutti_operand *source = sources_of(run, r->task), *sink = &r->task->sink;
    size_t bytes;

    if (r->task->source_count > 1 || source->space != TUTTI_PEER ||
        run->shifts[sink->wide] != run->shifts[TUTTI_NARROW])
        return HCCL_E_NOT_FOUND;
    const tutti_status status = tutti_channel_read(run->channel, source->index, &run->tag,
                                                   address_of(r, sink), bytes_left(r), &bytes);
    if (status == TUTTI_OK) {
        const uint64_t done = r->done + (bytes >> run->shifts[TUTTI_NARROW]);
        run->done.at[number] = done == r->length ? TUTTI_ENDED : done;
        run->budget -= TUTTI_MIN(run->budget, bytes);
    }
    return status;
}

/* ---- Sinks ---- */

static void add_sink(round *r, void *data, bool wide, bool bypass_cache)
{
    r->run->sinks.at[r->sinks++] = (tutti_sink){data, wide, bypass_cache};
}

static void add_local_sink(round *r, const tutti_operand *sink)
{
    const bool bypass_cache =
        r->run->job->bypass_cache && sink->space == TUTTI_OUTPUT && !r->leaves_rider_behind;
    add_sink(r, address_of(r, sink), sink->wide, bypass_cache);
}

/* HOST stages a block once for all its receivers. AIV also fuses them with copies and folds. */
static bool can_ride(const round *r, int number)
{
    const tutti_run *run = r->run;
    const tutti_task *rider = &run->tasks[number];

    if (run->done.at[number] != r->done || !has_ended(run, rider->sink.after))
        return false;
    if (rider->sink.space != TUTTI_PEER)
        return run->is_fused && rider->step == r->task->step && r->copies < MOST_COPIES;
    return (run->is_fused || r->task->sink.space == TUTTI_PEER) && !would_lend(r, rider);
}

static void gather_riders(round *r)
{
    tutti_run *run = r->run;
    const tutti_task *tasks = run->tasks;

    for (int i = r->task->rider; i != TUTTI_NO_TASK; i = tasks[i].rider) {
        if (!can_ride(r, i))
            r->leaves_rider_behind |= sources_of(run, &tasks[i])->space == TUTTI_OUTPUT;
        else if (tasks[i].sink.space == TUTTI_PEER)
            run->senders.at[r->senders++] = i;
        else
            r->copiers[r->copies++] = i;
    }
}

static tutti_status reserve_common(round *r)
{
    tutti_run *run = r->run;
    const tutti_task *tasks = run->tasks;
    tutti_view view = tutti_view_for(run, &tasks[run->senders.at[0]]);

    for (size_t i = 0; i < r->senders; i++)
        run->peers.at[i] = tasks[run->senders.at[i]].sink.index;
    const tutti_status status =
        tutti_channel_reserve_common(run->channel, run->peers.at, r->senders, &run->tag,
                                     r->count << run->shifts[view.wide], &view);
    if (status == TUTTI_OK) {
        fit_into(r, &view);
        add_sink(r, view.data, view.wide, false);
    }
    return status;
}

/* Riders that find no room stay behind. False if the task itself finds none. */
static bool reserve_each(round *r)
{
    tutti_run *run = r->run;
    size_t kept = 0;

    for (size_t i = 0; i < r->senders; i++) {
        const tutti_task *send = &run->tasks[run->senders.at[i]];
        tutti_view view = tutti_view_for(run, send);
        const size_t pieces = send == r->task ? 1 + (size_t)send->more : 1;

        if (tutti_channel_reserve(run->channel, send->sink.index, &run->tag,
                                  pieces * r->count << run->shifts[view.wide], &view)) {
            fit_into(r, &view);
            add_sink(r, view.data, view.wide, false);
            run->senders.at[kept++] = run->senders.at[i];
        } else if (send == r->task) {
            return false;
        }
    }
    r->senders = kept;
    return true;
}

static bool gather_sinks(round *r, int number)
{
    const bool sends = r->task->sink.space == TUTTI_PEER;

    if (sends)
        r->run->senders.at[r->senders++] = number;
    gather_riders(r);
    r->may_hold_back = r->senders == 1;
    const tutti_status common = r->senders > 1 ? reserve_common(r) : HCCL_E_NOT_FOUND;
    if (common == HCCL_E_AGAIN)
        r->run->held_rider = r->task->rider;
    if (common == HCCL_E_NOT_FOUND ? !reserve_each(r) : common != TUTTI_OK)
        return false;
    if (!sends)
        add_local_sink(r, &r->task->sink);
    for (size_t i = 0; i < r->copies; i++)
        add_local_sink(r, &r->run->tasks[r->copiers[i]].sink);
    return true;
}

/* ---- The round ---- */

static bool is_plain_copy(const round *r)
{
    const tutti_run *run = r->run;

    if (r->task->source_count > 1)
        return false;
    for (size_t i = 0; run->shifts[TUTTI_NARROW] != run->shifts[TUTTI_WIDE] && i < r->sinks; i++)
        if (run->sinks.at[i].wide != run->sources.at[0].wide)
            return false;
    return true;
}

static void compute(const round *r)
{
    tutti_run *run = r->run;
    const size_t bytes = r->count << run->shifts[run->sources.at[0].wide];

    if (is_plain_copy(r))
        run->kernels->copy(run->sinks.at, r->sinks, run->sources.at[0].data, bytes);
    else
        run->fold(run->sinks.at, r->sinks, run->sources.at, r->task->source_count, r->count);
    run->budget -= TUTTI_MIN(run->budget, bytes);
}

static void conclude(const round *r, int number)
{
    tutti_run *run = r->run;
    const tutti_operand *operands = sources_of(run, r->task);
    const uint64_t done = r->done + r->count == r->length ? TUTTI_ENDED : r->done + r->count;

    for (size_t i = 0; i < r->senders; i++) {
        const tutti_task *send = &run->tasks[run->senders.at[i]];
        tutti_channel_commit(run->channel, send->sink.index,
                             r->count << run->shifts[send->sink.wide],
                             r->may_hold_back && send->more && done == TUTTI_ENDED);
        run->done.at[run->senders.at[i]] = done;
    }
    for (uint32_t i = 0; i < r->task->source_count; i++)
        if (operands[i].space == TUTTI_PEER)
            tutti_channel_consume(run->channel, operands[i].index,
                                  r->count << run->shifts[run->sources.at[i].wide]);
    for (size_t i = 0; i < r->copies; i++)
        run->done.at[r->copiers[i]] = done;
    run->done.at[number] = done;
}

/* In an uneven operator even an empty block is a packet, so that both ends compare their counts. */
static bool starts_empty_block(const round *r)
{
    const tutti_run *run = r->run;

    return run->job->blocks && run->job->blocks[r->task->block].count == 0 &&
           run->pass_start == 0 && r->task->span.from == 0;
}

static bool pass_nothing(round *r, int number)
{
    tutti_run *run = r->run;

    if (starts_empty_block(r)) {
        if (r->task->sink.space == TUTTI_PEER)
            run->senders.at[r->senders++] = number;
        if (!gather_sources(r) || !reserve_each(r))
            return false;
        conclude(r, number);
    }
    run->done.at[number] = TUTTI_ENDED;
    return true;
}

bool tutti_run_round(tutti_run *run, int number)
{
    round r = {.run = run, .task = &run->tasks[number], .done = run->done.at[number]};

    if (number == run->held_rider) {
        run->held_rider = r.task->rider;
        return false;
    }
    if (!may_start(run, r.task))
        return false;
    find_elements(&r);
    if (run->traits->pairwise) {
        run->job->signature.count = r.length;
        run->tag = tutti_tag_of(&run->job->signature);
    }
    if (r.length == 0)
        return pass_nothing(&r, number);
    if (r.done == r.length)
        return end_loan(&r, number);
    if (r.task->sink.space == TUTTI_PEER && would_lend(&r, r.task))
        return lend(&r, number);
    const tutti_status in_place = receive_in_place(&r, number);
    if (in_place != HCCL_E_NOT_FOUND)
        return in_place == TUTTI_OK;

    r.count = TUTTI_MIN(r.length - r.done, run->round_bytes >> run->shifts[TUTTI_NARROW]);
    if (!gather_sources(&r) || !gather_sinks(&r, number))
        return false;
    compute(&r);
    conclude(&r, number);
    return true;
}
