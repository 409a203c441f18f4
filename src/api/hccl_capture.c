#include "api/hccl_capture.h"

#include "api/hccl_group.h"
#include "engine/collective.h"
#include "stream/capture.h"

#include <assert.h>
#include <stdlib.h>

typedef struct operator_recipe {
    HcclComm comm;
    bool on_aicpu; /* of a transfer */
    union {
        tutti_call call;
        tutti_transfer transfer;
    };
} operator_recipe;

static_assert(sizeof(operator_recipe) <= TUTTI_TASK_BYTES, "a recipe must fit a node");

static tutti_status lock_comm(const operator_recipe *recipe, tutti_comm **comm)
{
    *comm = tutti_comm_try_lock(recipe->comm);
    if (!*comm)
        return tutti_fail(HCCL_E_PARA, "a communicator of the graph has been destroyed; destroy "
                                       "the graph first, and capture another");

    const tutti_status status = tutti_comm_status(*comm);
    if (status != TUTTI_OK)
        tutti_comm_unlock(*comm);
    return status;
}

static tutti_status check(const void *recipe)
{
    /* The replay would be queued ahead of the group's calls, and wait for them. */
    if (tutti_group_is_open())
        return tutti_fail(HCCL_E_NOT_SUPPORT, "a graph with operators cannot be executed inside a "
                                              "group; call HcclGroupEnd first");

    tutti_comm *comm;
    const tutti_status status = lock_comm(recipe, &comm);

    if (status == TUTTI_OK)
        tutti_comm_unlock(comm);
    return status;
}

static tutti_status add(const tutti_target *target, const tutti_recipe_kind *kind,
                        operator_recipe recipe)
{
    recipe.comm = tutti_pool_handle(&target->comm->pooled);
    if (tutti_group_is_open())
        return tutti_group_capture(target, TUTTI_RECIPE(*kind, recipe));
    return tutti_capture_add(target->stream, TUTTI_RECIPE(*kind, recipe), false);
}

/* ---- Collectives ---- */

/* A task uses up its blocks. */
static tutti_status copy_blocks(const tutti_comm *comm, tutti_call *call)
{
    const size_t sides = tutti_operators[call->op].pairwise ? 2 : 1;
    const size_t bytes = sides * (size_t)comm->size * sizeof *call->blocks;
    tutti_block *copy = malloc(bytes);

    if (!copy)
        return tutti_fail_memory("the counts of a call");
    call->blocks = memcpy(copy, call->blocks, bytes);
    return TUTTI_OK;
}

static tutti_status prepare(tutti_comm *comm, tutti_call call)
{
    if (call.op == TUTTI_BARRIER) /* resuming replaces the engine */
        call.output = &comm->engine->barrier_result;
    if (!call.blocks)
        return tutti_memo_fits(&comm->memos[call.op], &call, comm->is_strict)
                   ? TUTTI_OK
                   : tutti_call_prepare(comm, &call);

    tutti_status status = copy_blocks(comm, &call);
    if (status != TUTTI_OK)
        return status;
    status = tutti_call_prepare(comm, &call);
    if (status != TUTTI_OK)
        free(call.blocks);
    return status;
}

static void issue_job(tutti_comm *comm, const tutti_job *job, tutti_issued *issued)
{
    tutti_collective task;

    comm->last_algorithm = job->executor->name;
    tutti_collective_issue(comm->engine, job, &task);
    tutti_collective_detach(&task);
    issued->on_aicpu = job->executor->engine == TUTTI_MODE_AI_CPU;
    memcpy(issued->task, &task, sizeof task);
}

static tutti_status issue_call(const void *recipe, tutti_issued *issued)
{
    const tutti_call *call = &((const operator_recipe *)recipe)->call;
    tutti_comm *comm;
    tutti_status status = lock_comm(recipe, &comm);
    if (status != TUTTI_OK)
        return status;

    status = prepare(comm, *call);
    if (status == TUTTI_OK)
        issue_job(comm, &comm->memos[call->op].job, issued);
    tutti_comm_unlock(comm);
    return status;
}

static void release_call(const void *recipe)
{
    free(((const operator_recipe *)recipe)->call.blocks);
}

tutti_status tutti_capture_call(const tutti_target *target, const tutti_call *call)
{
    static const tutti_recipe_kind kind = {"collective", &tutti_collective_kind, check, issue_call,
                                           .release = release_call};

    return add(target, &kind, (operator_recipe){.call = *call});
}

static tutti_status issue_empty_call(const void *recipe, tutti_issued *issued)
{
    const tutti_operator op = ((const operator_recipe *)recipe)->call.op;
    tutti_comm *comm;
    const tutti_status status = lock_comm(recipe, &comm);

    (void)issued;
    if (status != TUTTI_OK)
        return status;
    tutti_engine_count_call(comm->engine, &(tutti_signature){.op = (uint8_t)op});
    tutti_comm_unlock(comm);
    return TUTTI_OK;
}

tutti_status tutti_capture_empty_call(const tutti_target *target, tutti_operator op)
{
    static const tutti_recipe_kind kind = {"empty collective", .check = check,
                                           .issue = issue_empty_call};

    return add(target, &kind, (operator_recipe){.call.op = op});
}

/* ---- Transfers ---- */

static tutti_status issue_transfer(const void *argument, tutti_issued *issued)
{
    const operator_recipe *recipe = argument;
    tutti_transfer task = recipe->transfer;
    tutti_comm *comm;
    const tutti_status status = lock_comm(recipe, &comm);
    if (status != TUTTI_OK)
        return status;

    tutti_transfer_issue(comm->engine, &task);
    tutti_comm_unlock(comm);
    issued->on_aicpu = recipe->on_aicpu;
    memcpy(issued->task, &task, sizeof task);
    return TUTTI_OK;
}

tutti_status tutti_capture_transfer(const tutti_target *target, const tutti_transfer *task)
{
    static const tutti_recipe_kind kind = {"transfer", &tutti_transfer_kind, check,
                                           .issue = issue_transfer};

    return add(target, &kind, (operator_recipe){.on_aicpu = target->on_aicpu, .transfer = *task});
}
