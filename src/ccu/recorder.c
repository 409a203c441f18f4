#include "ccu/recorder.h"

#include "ccu/guard.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static _Thread_local tutti_ccu_recorder *current;

CcuResult tutti_ccu_result(tutti_status status)
{
    switch (status) {
    case HCCL_SUCCESS:
    case HCCL_E_PARA:
    case HCCL_E_PTR:
    case HCCL_E_INTERNAL:
    case HCCL_E_NOT_SUPPORT:
    case HCCL_E_NOT_FOUND:
    case HCCL_E_UNAVAIL:
        return (CcuResult)status;
    case HCCL_E_OOM:
        return CCU_E_UNAVAIL;
    default:
        return status >= (tutti_status)CCU_E_DRV_START ? (CcuResult)status : CCU_E_RUNTIME;
    }
}

tutti_ccu_recorder *tutti_ccu_recording(void)
{
    return current && current->refusal == TUTTI_OK ? current : NULL;
}

tutti_ccu_recorder *tutti_ccu_admit(void)
{
    tutti_ccu_recorder *r = tutti_ccu_recording();

    if (r)
        tutti_ccu_end_pending_ifs(r);
    return r;
}

void tutti_ccu_refuse(tutti_status status, const char *format, ...)
{
    char reason[TUTTI_MESSAGE_BYTES];
    va_list args;

    if (!tutti_ccu_recording())
        return;
    va_start(args, format);
    vsnprintf(reason, sizeof reason, format, args);
    va_end(args);
    current->refusal =
        tutti_fail(status, "in the CCU kernel \"%s\", %s", current->kernel->name, reason);
}

void tutti_ccu_refuse_with(tutti_status status)
{
    if (tutti_ccu_recording())
        current->refusal = status;
}

bool tutti_ccu_require(const void *pointer, const char *name)
{
    if (!pointer)
        tutti_ccu_refuse(HCCL_E_PTR, "%s is NULL; pass a valid pointer", name);
    return pointer != NULL;
}

void tutti_ccu_doom(tutti_ccu_recorder *r, tutti_status status)
{
    if (r->failure.status == TUTTI_OK)
        tutti_failure_keep(&r->failure, status);
}

CcuResult tutti_ccu_conclude(void)
{
    if (!current)
        return tutti_fail(CCU_E_PTR, "this thread is not recording a CCU kernel; make the call in "
                                     "a function that you pass to HcommCcuKernelRegister");

    const tutti_status refusal = current->refusal;
    if (refusal == TUTTI_OK)
        return CCU_SUCCESS;
    current->refusal = TUTTI_OK;
    current->has_refused = true;

    /* In C++ such a body returns nothing, so the failure would be lost. */
    if (tutti_ccu_is_inside(current, TUTTI_CCU_IN_SUBROUTINE) ||
        tutti_ccu_is_inside(current, TUTTI_CCU_IN_LOOP))
        tutti_ccu_doom(current, refusal);
    return tutti_ccu_result(refusal);
}

typedef struct invocation {
    const void *function, *argument;
    CcuResult result;
} invocation;

static void invoke(void *data)
{
    invocation *call = data;

    if (call->argument)
        call->result = ((CcuResult(*)(CcuKernelArg))call->function)((CcuKernelArg)call->argument);
    else
        call->result = ((CcuResult(*)(void))call->function)();
}

static tutti_status run_function(tutti_ccu_recorder *r, invocation *call)
{
    tutti_ccu_recorder *outer = current;

    current = r;
    const bool has_returned = tutti_call_guarded(invoke, call);
    current = outer;

    if (!has_returned)
        return tutti_fail(HCCL_E_INTERNAL, "the CCU kernel \"%s\" has thrown an exception; %s%s",
                          r->kernel->name,
                          r->has_refused ? "before that, " : "catch it there to learn more",
                          r->has_refused ? tutti_message_save().text : "");
    if (call->result != CCU_SUCCESS && r->has_refused)
        return (tutti_status)call->result;
    if (call->result != CCU_SUCCESS)
        return tutti_fail((tutti_status)call->result,
                          "the CCU kernel \"%s\" has returned %d; have it return CCU_SUCCESS",
                          r->kernel->name, call->result);
    if (r->failure.status != TUTTI_OK)
        return tutti_failure_raise(&r->failure);
    return tutti_ccu_check_all_closed(r);
}

/* Groups run one at a time, so they share the loop engines. */
static tutti_ccu_amounts needs_of(const tutti_ccu_recorder *r)
{
    const tutti_ccu_program *program = &r->builder.program;
    uint32_t loops = 0;

    for (size_t i = 0; i < r->most_loops.count; i++)
        loops = TUTTI_MAX(loops, r->most_loops.at[i]);
    return (tutti_ccu_amounts){{
        [HCOMM_CCU_RES_TYPE_LOOP] = loops,
        [HCOMM_CCU_RES_TYPE_CCU_BUF] = program->buffers,
        [HCOMM_CCU_RES_TYPE_VARIABLE] = program->variables,
        [HCOMM_CCU_RES_TYPE_ADDRESS] = program->addresses,
        [HCOMM_CCU_RES_TYPE_EVENT] = program->events,
        [HCOMM_CCU_RES_TYPE_CCU_THREAD] = 1,
        [HCOMM_CCU_RES_TYPE_INSTRUCTION] =
            (uint32_t)(program->instructions.count + program->inputs.count),
    }};
}

static void free_recorder(tutti_ccu_recorder *r)
{
    for (size_t i = 0; i < r->functions.count; i++)
        free(r->functions.at[i].formals.at);
    for (size_t i = 0; i < r->labels.count; i++)
        free(r->labels.at[i]);
    for (size_t i = 0; i < TUTTI_COUNT(r->pairs); i++)
        free(r->pairs[i].at);
    free(r->variables.at);
    free(r->events.at);
    free(r->functions.at);
    free(r->bodies.at);
    free(r->most_loops.at);
    free(r->constructs.at);
    free((void *)r->labels.at);
    tutti_ccu_program_free(&r->builder.program);
}

tutti_status tutti_ccu_record_kernel(tutti_ccu_kernel *kernel, int device, const void *function,
                                     const void *argument)
{
    tutti_ccu_recorder r = {.kernel = kernel, .device = device};

    tutti_status status = run_function(&r, &(invocation){function, argument, CCU_SUCCESS});
    if (status == TUTTI_OK) {
        kernel->needs = needs_of(&r);
        status = tutti_ccu_finish(&r.builder, &kernel->program);
    }
    free_recorder(&r);
    return status;
}
