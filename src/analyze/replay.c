#include "analyze/replay.h"

#include "analyze/stall.h"
#include "plan/words.h"

#include <stdlib.h>

/* A task, as far as it has come. */
typedef struct job {
    const tutti_task *task;
    const tutti_operand *sources;
    tutti_access access;
    int atom;         /* the next to move */
    uint32_t cleared; /* so many of its sources come after nothing that is unfinished */
    int absent;       /* arriving sources whose send is not under way */
    bool ended;
    struct job *followers; /* those that wait for it to end */
    struct job *next;      /* among followers, or in the queue */
} job;

typedef struct rank_state {
    job *jobs;
    int step_start, step_end; /* tasks */
    int unfinished;           /* of those */
} rank_state;

/* What is under way between a sender and a receiver. */
typedef struct fifo {
    job *send, *receive;
    int last_send, last_receive; /* the latest tasks to start, which the next must come after */
} fifo;

typedef struct replayer {
    const tutti_trial *trial;
    tutti_memory *memory;
    rank_state *ranks;
    fifo *fifos;
    job *queue; /* those to look at: they may be able to start, or to move data */
} replayer;

enum { NOT_STARTED = -1 }; /* as a job's `absent` */

static fifo *fifo_of(const replayer *r, int sender, int receiver)
{
    return &r->fifos[sender * r->trial->size + receiver];
}

static void push(job **list, job *j)
{
    j->next = *list;
    *list = j;
}

static void begin_step(replayer *r, int rank)
{
    const tutti_plan *plan = &r->trial->plans[rank];
    const tutti_task *tasks = plan->tasks.at;
    rank_state *state = &r->ranks[rank];
    const int first = state->step_start = state->step_end;

    while (state->step_end < (int)plan->tasks.count &&
           tasks[state->step_end].step == tasks[first].step)
        state->step_end++;
    state->unfinished = state->step_end - first;

    for (int i = state->step_end; i-- > first;) {
        state->jobs[i - first] = (job){
            .task = &tasks[i],
            .sources = tutti_sources_of(plan, &tasks[i]),
            .access = {rank, i, first},
            .atom = tutti_cuts_find(&r->memory->cuts, tasks[i].span.from),
            .absent = NOT_STARTED,
        };
        push(&r->queue, &state->jobs[i - first]);
    }
}

static bool is_through(const replayer *r, const job *j)
{
    return r->memory->cuts.at[j->atom] == j->task->span.to;
}

static tutti_span rest_of(const replayer *r, const job *j)
{
    return (tutti_span){r->memory->cuts.at[j->atom], j->task->span.to};
}

/* Ending the last job of a step replaces all of that rank's jobs. */
static void end(replayer *r, job *j)
{
    j->ended = true;
    for (job *follower = j->followers, *next; follower; follower = next) {
        next = follower->next;
        push(&r->queue, follower);
    }
    if (--r->ranks[j->access.rank].unfinished == 0)
        begin_step(r, j->access.rank);
}

/* True if the job must wait, and has joined the followers of the task that it waits for. */
static bool follows(replayer *r, job *j, const tutti_operand *operand)
{
    const int place = operand->after - j->access.step_start;
    if (place < 0 || r->ranks[j->access.rank].jobs[place].ended)
        return false;
    push(&r->ranks[j->access.rank].jobs[place].followers, j);
    return true;
}

static bool must_wait(replayer *r, job *j)
{
    for (; j->cleared < j->task->source_count; j->cleared++)
        if (follows(r, j, &j->sources[j->cleared]))
            return true;
    return follows(r, j, &j->task->sink);
}

static tutti_status report_disorder(const job *j, int peer)
{
    return tutti_fault("in step %d, rank %d has two transfers with rank %d in no fixed order; the "
                       "fault is in Tutti's plan, not in the schedule",
                       j->task->step, j->access.rank, peer);
}

static tutti_status start_send(replayer *r, job *j)
{
    fifo *f = fifo_of(r, j->access.rank, j->task->sink.index);

    if (j->task->sink.after != f->last_send)
        return report_disorder(j, j->task->sink.index);
    f->last_send = j->access.task;
    f->send = j;
    if (f->receive && --f->receive->absent == 0)
        push(&r->queue, f->receive);
    return TUTTI_OK;
}

static tutti_status start_fold(replayer *r, job *j)
{
    j->absent = 0;
    for (uint32_t i = 0; i < j->task->source_count; i++) {
        if (j->sources[i].space != TUTTI_PEER)
            continue;
        fifo *f = fifo_of(r, j->sources[i].index, j->access.rank);
        if (j->sources[i].after != f->last_receive)
            return report_disorder(j, j->sources[i].index);
        f->last_receive = j->access.task;
        f->receive = j;
        j->absent += !f->send;
    }
    return TUTTI_OK;
}

static bool blocks_match(const tutti_trial *trial, const job *send, const job *receive)
{
    if (trial->traits->pairwise)
        return send->task->block == receive->access.rank &&
               receive->task->block == trial->size + send->access.rank;
    return send->task->block == receive->task->block ||
           trial->traits == &tutti_operators[TUTTI_ALL_TO_ALL];
}

static tutti_status report_mismatch(const replayer *r, const job *send, const job *receive)
{
    const int size = r->trial->size;

    return tutti_fault(
        "in step %d, rank %d sends %s to rank %d, which in step %d takes it as %s; %s",
        send->task->step, send->access.rank,
        tutti_piece_in_words(send->task->block, rest_of(r, send), size).text, receive->access.rank,
        receive->task->step,
        tutti_piece_in_words(receive->task->block, rest_of(r, receive), size).text,
        r->trial->traits->pairwise
            ? "input block j must go to rank j, and arrive in the sender's block of the output"
            : "both must name the same blocks and parts, in the same order");
}

/* Takes the next atom of what a peer sends. */
static tutti_status take(replayer *r, job *j, int peer, tutti_term *term)
{
    fifo *f = fifo_of(r, peer, j->access.rank);
    job *send = f->send;

    if (send->atom != j->atom || !blocks_match(r->trial, send, j))
        return report_mismatch(r, send, j);
    const tutti_status status =
        tutti_memory_read(r->memory, &send->access, send->sources, send->atom++, term);
    if (is_through(r, send)) {
        f->send = NULL;
        j->absent++;
        end(r, send);
    }
    return status;
}

static tutti_status fold_atom(replayer *r, job *j)
{
    tutti_term sum = TUTTI_NO_TERM;

    for (uint32_t i = 0; i < j->task->source_count; i++) {
        const tutti_operand *source = &j->sources[i];
        tutti_term term = TUTTI_NO_TERM;
        const tutti_status status =
            source->space == TUTTI_PEER
                ? take(r, j, source->index, &term)
                : tutti_memory_read(r->memory, &j->access, source, j->atom, &term);
        if (status != TUTTI_OK)
            return status;
        sum = i ? tutti_terms_join(&r->memory->terms, sum, term, j->access.rank, j->task->step)
                : term;
    }
    if (sum == TUTTI_NO_TERM)
        return tutti_fail_memory("the checker");
    return tutti_memory_write(r->memory, &j->access, j->atom++, sum);
}

static void end_fold(replayer *r, job *j)
{
    for (uint32_t i = 0; i < j->task->source_count; i++)
        if (j->sources[i].space == TUTTI_PEER)
            fifo_of(r, j->sources[i].index, j->access.rank)->receive = NULL;
    end(r, j);
}

/* A send only offers its data: the fold that receives it does the moving. */
static tutti_status advance(replayer *r, job *j)
{
    tutti_status status = TUTTI_OK;

    if (j->absent == NOT_STARTED) {
        if (must_wait(r, j))
            return TUTTI_OK;
        if (j->task->sink.space == TUTTI_PEER)
            return start_send(r, j);
        status = start_fold(r, j);
    }
    while (status == TUTTI_OK && !j->absent && !is_through(r, j))
        status = fold_atom(r, j);
    if (status == TUTTI_OK && is_through(r, j))
        end_fold(r, j);
    return status;
}

static bool has_ended(const rank_state *state, int task)
{
    return task < state->step_end && state->jobs[task - state->step_start].ended;
}

static bool names_peer(const tutti_operand *operands, uint32_t count, int peer)
{
    for (uint32_t i = 0; i < count; i++)
        if (operands[i].space == TUTTI_PEER && operands[i].index == peer)
            return true;
    return false;
}

/* Whether the peer still has the other half of that job to do. */
static bool will_answer(const replayer *r, int peer, const job *j)
{
    const tutti_plan *plan = &r->trial->plans[peer];

    for (int i = r->ranks[peer].step_start; i < (int)plan->tasks.count; i++) {
        const tutti_task *task = &plan->tasks.at[i];
        const bool answers =
            j->task->sink.space == TUTTI_PEER
                ? names_peer(tutti_sources_of(plan, task), task->source_count, j->access.rank)
                : names_peer(&task->sink, 1, j->access.rank);
        if (answers && !has_ended(&r->ranks[peer], i))
            return true;
    }
    return false;
}

static int awaited_peer(const replayer *r, const job *j)
{
    for (uint32_t i = 0; i < j->task->source_count; i++)
        if (j->sources[i].space == TUTTI_PEER &&
            !fifo_of(r, j->sources[i].index, j->access.rank)->send)
            return j->sources[i].index;
    return j->task->sink.index;
}

/* A task follows only earlier ones, so the first that has not ended waits for a peer. */
static tutti_stall stall_of(const replayer *r, int rank)
{
    const job *j = r->ranks[rank].jobs;

    if (!r->ranks[rank].unfinished)
        return (tutti_stall){.task = TUTTI_NO_TASK};
    while (j->ended)
        j++;
    const int peer = awaited_peer(r, j);
    return (tutti_stall){j->access.task, rest_of(r, j), peer, !will_answer(r, peer, j)};
}

static tutti_status report_stall(const replayer *r)
{
    tutti_stall stalls[r->trial->size];

    for (int rank = 0; rank < r->trial->size; rank++)
        stalls[rank] = stall_of(r, rank);
    return tutti_stall_report(r->trial, stalls);
}

static tutti_status run(replayer *r)
{
    for (int i = 0; i < r->trial->size * r->trial->size; i++)
        r->fifos[i] = (fifo){.last_send = TUTTI_NO_TASK, .last_receive = TUTTI_NO_TASK};
    for (int rank = r->trial->size; rank-- > 0;)
        begin_step(r, rank);
    while (r->queue) {
        job *j = r->queue;
        r->queue = j->next;
        const tutti_status status = advance(r, j);
        if (status != TUTTI_OK)
            return status;
    }
    for (int rank = 0; rank < r->trial->size; rank++)
        if (r->ranks[rank].unfinished)
            return report_stall(r);
    return TUTTI_OK;
}

static size_t longest_step(const tutti_plan *plan)
{
    size_t longest = 1;

    for (size_t first = 0, i = 0; i < plan->tasks.count; i++) {
        if (plan->tasks.at[i].step != plan->tasks.at[first].step)
            first = i;
        longest = TUTTI_MAX(longest, i + 1 - first);
    }
    return longest;
}

tutti_status tutti_replay(tutti_memory *memory)
{
    const size_t size = (size_t)memory->trial->size;
    replayer r = {
        .trial = memory->trial,
        .memory = memory,
        .ranks = calloc(size, sizeof *r.ranks),
        .fifos = calloc(size * size, sizeof *r.fifos),
    };
    bool made = r.ranks && r.fifos;

    for (size_t rank = 0; made && rank < size; rank++) {
        r.ranks[rank].jobs = malloc(longest_step(&r.trial->plans[rank]) * sizeof(job));
        made = r.ranks[rank].jobs != NULL;
    }
    const tutti_status status = made ? run(&r) : tutti_fail_memory("the checker");

    for (size_t rank = 0; r.ranks && rank < size; rank++)
        free(r.ranks[rank].jobs);
    free(r.ranks);
    free(r.fifos);
    return status;
}
