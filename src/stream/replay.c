#include "stream/replay.h"

#include "base/wait.h"
#include "stream/capture.h"
#include "stream/dag.h"

#include <stdlib.h>

/* A turn is short, so that a long graph holds up neither other streams nor an abort. */
enum { NEW_STEPS_PER_TURN = 16 };

typedef struct step {
    tutti_issued issued; /* its kind is NULL once it has ended */
    size_t awaited;      /* predecessors that have not */
} step;

typedef struct replay {
    tutti_dag *dag;
    tutti_stream *stream;
    size_t count;  /* of the steps that have been issued */
    size_t *ready; /* those that await none and have not ended, behind the steps */
    size_t ready_count;
    step steps[]; /* one for each node */
} replay;

/* ---- Running ---- */

static void end(void *task)
{
    replay *r = *(replay **)task;

    for (size_t i = 0; i < r->count; i++) {
        tutti_issued *left = &r->steps[i].issued;
        if (left->kind && left->kind->cancel)
            left->kind->cancel(left->task);
    }
    r->dag->replays--;
    tutti_dag_release(r->dag);
    free(r);
}

static tutti_progress advance_step(replay *r, size_t index)
{
    tutti_issued *issued = &r->steps[index].issued;
    tutti_status status = TUTTI_OK;
    const tutti_progress progress =
        issued->kind ? issued->kind->advance(issued->task, &status) : TUTTI_FINISHED;

    if (progress != TUTTI_FINISHED)
        return progress;
    issued->kind = NULL;
    if (status != TUTTI_OK) /* now, so that the graph's later events tell of it */
        tutti_stream_keep_failure(r->stream, status);

    const tutti_node *node = &r->dag->nodes.at[index];
    for (size_t i = 0; i < node->successors.count; i++)
        if (--r->steps[node->successors.at[i]].awaited == 0)
            r->ready[r->ready_count++] = node->successors.at[i];
    return TUTTI_FINISHED;
}

static tutti_progress advance(void *task, tutti_status *status)
{
    replay *r = *(replay **)task;
    const size_t most = r->ready_count + NEW_STEPS_PER_TURN;
    bool moved = false, has_ended_one = false;
    size_t kept = 0;

    (void)status;
    for (size_t i = 0; i < r->ready_count && !tutti_stream_has_stopped(r->stream); i++) {
        const tutti_progress progress = i < most ? advance_step(r, r->ready[i]) : TUTTI_MOVED;

        moved |= progress != TUTTI_STALLED;
        has_ended_one |= progress == TUTTI_FINISHED;
        if (progress != TUTTI_FINISHED)
            r->ready[kept++] = r->ready[i];
    }
    r->ready_count = kept;
    if (!kept || tutti_stream_has_stopped(r->stream)) {
        end(task);
        return TUTTI_FINISHED;
    }
    if (has_ended_one)
        tutti_wake(); /* a task of another stream may have waited for it */
    return moved ? TUTTI_MOVED : TUTTI_STALLED;
}

/* ---- Issuing. A recipe is the handle of a graph. ---- */

static tutti_status hold(const void *recipe, tutti_dag **dag)
{
    *dag = tutti_dag_hold(*(void *const *)recipe);
    return *dag ? TUTTI_OK
                : tutti_fail(HCCL_E_PARA, "the graph executes another that has been destroyed; "
                                          "destroy the outer one first");
}

static tutti_status check(const void *recipe)
{
    tutti_dag *dag;
    tutti_status status = hold(recipe, &dag);
    if (status != TUTTI_OK)
        return status;

    for (size_t i = 0; status == TUTTI_OK && i < dag->nodes.count; i++)
        if (dag->nodes.at[i].kind->check)
            status = dag->nodes.at[i].kind->check(dag->nodes.at[i].recipe);
    tutti_dag_release(dag);
    return status;
}

static tutti_status issue_steps(replay *r, bool *on_aicpu)
{
    for (; r->count < r->dag->nodes.count; r->count++) {
        const tutti_node *node = &r->dag->nodes.at[r->count];
        step *s = &r->steps[r->count];
        const tutti_status status = tutti_recipe_issue(
            (tutti_task_recipe){node->kind, node->recipe, node->bytes}, r->stream, &s->issued);

        if (status != TUTTI_OK)
            return status;
        s->awaited = node->predecessors;
        *on_aicpu |= s->issued.on_aicpu;
    }
    return TUTTI_OK;
}

static tutti_status issue(const void *recipe, tutti_issued *issued)
{
    tutti_dag *dag;
    tutti_status status = hold(recipe, &dag);
    if (status != TUTTI_OK)
        return status;

    replay *r = malloc(sizeof *r + dag->nodes.count * (sizeof *r->steps + sizeof *r->ready));
    if (!r) {
        tutti_dag_release(dag);
        return tutti_fail_memory("a replay of the graph");
    }
    *r = (replay){dag, issued->stream, 0, (size_t *)&r->steps[dag->nodes.count], 1};
    r->ready[0] = 0;
    dag->replays++;
    memcpy(issued->task, &r, sizeof(replay *));

    status = issue_steps(r, &issued->on_aicpu);
    if (status != TUTTI_OK) {
        const tutti_saved_message saved = tutti_message_save();
        end(&r);
        tutti_message_restore(&saved);
    }
    return status;
}

tutti_status tutti_dag_replay(void *graph, tutti_stream *stream)
{
    static const tutti_task_kind task_kind = {advance, end};
    static const tutti_recipe_kind kind = {"graph", &task_kind, .check = check, .issue = issue};
    const tutti_status status = check(&graph);

    return status == TUTTI_OK ? tutti_queue_or_capture(stream, TUTTI_RECIPE(kind, graph)) : status;
}
