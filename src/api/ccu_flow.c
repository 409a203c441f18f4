/* A CCU kernel's calls for branches, for loops that test a condition, and for subroutines. */
#include "ccu/recorder.h"

#include <hcomm/ccu/ccu_primitives_impl.h>

#include <inttypes.h>

static tutti_ccu_condition condition_of(CcuVariableHandle left, CcuConditionType type,
                                        tutti_ccu_value right)
{
    if ((unsigned)type > CCU_CONDITION_GE)
        tutti_ccu_refuse(HCCL_E_PARA, "there is no condition %d; pass a CcuConditionType", type);
    return (tutti_ccu_condition){tutti_ccu_variable_of(left), (tutti_ccu_relation)type, right};
}

static tutti_ccu_recorder *admit_labelled(const char *label)
{
    return tutti_ccu_require(label, "label") ? tutti_ccu_admit() : NULL;
}

static tutti_ccu_construct labelled(tutti_ccu_construct_kind kind, const char *label)
{
    return (tutti_ccu_construct){.kind = kind, .label = label};
}

static CcuResult begin(tutti_ccu_construct_kind kind, tutti_ccu_condition condition,
                       const char *label)
{
    tutti_ccu_recorder *r = admit_labelled(label);
    tutti_ccu_construct construct = labelled(kind, label);

    if (r) {
        construct.opening = kind == TUTTI_CCU_IN_IF      ? tutti_ccu_if(&r->builder, condition)
                            : kind == TUTTI_CCU_IN_WHILE ? tutti_ccu_while(&r->builder, condition)
                                                         : tutti_ccu_do(&r->builder);
        tutti_ccu_open(r, construct);
    }
    return tutti_ccu_conclude();
}

/* ---- If ---- */

CcuResult CcuIfBegin(CcuVariableHandle variable, uint64_t immediate, CcuConditionType condType,
                     const char *label)
{
    return begin(TUTTI_CCU_IN_IF, condition_of(variable, condType, tutti_ccu_constant(immediate)),
                 label);
}

CcuResult CcuIfBeginVar(CcuVariableHandle lhs, CcuVariableHandle rhs, CcuConditionType condType,
                        const char *label)
{
    return begin(TUTTI_CCU_IN_IF, condition_of(lhs, condType, tutti_ccu_variable_of(rhs)), label);
}

CcuResult CcuIfElse(const char *label)
{
    if (!label)
        tutti_ccu_refuse(HCCL_E_PTR,
                         "an else has no if; put it right after one, or pass its label");

    tutti_ccu_recorder *r = tutti_ccu_admit();
    tutti_ccu_construct *open = r ? tutti_ccu_expect(r, labelled(TUTTI_CCU_IN_IF, label)) : NULL;
    if (open && open->kind == TUTTI_CCU_IN_ELSE) {
        tutti_ccu_refuse(HCCL_E_INTERNAL, "the if \"%s\" has an else already; end it", label);
    } else if (open) {
        open->kind = TUTTI_CCU_IN_ELSE;
        open->opening = tutti_ccu_else(&r->builder, open->opening);
    }
    return tutti_ccu_conclude();
}

CcuResult CcuIfEnd(const char *label)
{
    tutti_ccu_recorder *r = admit_labelled(label);
    const tutti_ccu_construct *closed =
        r ? tutti_ccu_close(r, labelled(TUTTI_CCU_IN_IF, label)) : NULL;

    if (closed)
        tutti_ccu_end_if(&r->builder, closed->opening);
    return tutti_ccu_conclude();
}

CcuResult CcuFlushPendingIfs(void)
{
    tutti_ccu_admit();
    return tutti_ccu_conclude();
}

/* ---- While, and do ---- */

CcuResult CcuWhileBegin(CcuVariableHandle variable, uint64_t immediate, CcuConditionType condType,
                        const char *label)
{
    return begin(TUTTI_CCU_IN_WHILE,
                 condition_of(variable, condType, tutti_ccu_constant(immediate)), label);
}

CcuResult CcuWhileBeginVar(CcuVariableHandle lhs, CcuVariableHandle rhs, CcuConditionType condType,
                           const char *label)
{
    return begin(TUTTI_CCU_IN_WHILE, condition_of(lhs, condType, tutti_ccu_variable_of(rhs)),
                 label);
}

CcuResult CcuWhileEnd(const char *label)
{
    tutti_ccu_recorder *r = admit_labelled(label);
    const tutti_ccu_construct *closed =
        r ? tutti_ccu_close(r, labelled(TUTTI_CCU_IN_WHILE, label)) : NULL;

    if (closed)
        tutti_ccu_end_while(&r->builder, closed->opening);
    return tutti_ccu_conclude();
}

CcuResult CcuDoWhileBegin(const char *label)
{
    return begin(TUTTI_CCU_IN_DO, (tutti_ccu_condition){0}, label);
}

static CcuResult end_do(tutti_ccu_condition again, const char *label)
{
    tutti_ccu_recorder *r = admit_labelled(label);
    const tutti_ccu_construct *closed =
        r ? tutti_ccu_close(r, labelled(TUTTI_CCU_IN_DO, label)) : NULL;

    if (closed)
        tutti_ccu_end_do(&r->builder, closed->opening, again);
    return tutti_ccu_conclude();
}

CcuResult CcuDoWhileEnd(CcuVariableHandle variable, uint64_t immediate, CcuConditionType condType,
                        const char *label)
{
    return end_do(condition_of(variable, condType, tutti_ccu_constant(immediate)), label);
}

CcuResult CcuDoWhileEndVar(CcuVariableHandle lhs, CcuVariableHandle rhs, CcuConditionType condType,
                           const char *label)
{
    return end_do(condition_of(lhs, condType, tutti_ccu_variable_of(rhs)), label);
}

/* ---- For the macros, and the C++ layer ---- */

bool _CcuInsist(CcuResult result)
{
    tutti_ccu_recorder *r = tutti_ccu_recording();

    if (r && result != CCU_SUCCESS)
        tutti_ccu_doom(r, (tutti_status)result);
    return result == CCU_SUCCESS;
}

CcuResult _CcuRefuse(CcuResult result, const char *reason)
{
    if (tutti_ccu_require(reason, "reason"))
        tutti_ccu_refuse((tutti_status)result, "%s", reason);
    return tutti_ccu_conclude();
}

static tutti_ccu_construct *innermost_if_labelled(tutti_ccu_construct_kind kind, const char *label)
{
    tutti_ccu_recorder *r = tutti_ccu_recording();
    if (!r)
        return NULL;

    tutti_ccu_construct *open =
        admit_labelled(label) ? tutti_ccu_expect(r, labelled(kind, label)) : NULL;
    _CcuInsist(tutti_ccu_conclude());
    return open;
}

void _CcuIfStackPush(const char *label)
{
    tutti_ccu_construct *open = innermost_if_labelled(TUTTI_CCU_IN_IF, label);

    if (open)
        open->is_of_macro = true;
}

/* An `if` that ends the body of an `else` stays open, so that `else if` can have an `else`. */
void _CcuIfStackMarkBodyDone(void)
{
    tutti_ccu_recorder *r = tutti_ccu_recording();
    size_t depth = r ? r->constructs.count : 0;

    while (depth && r->constructs.at[depth - 1].is_body_done)
        depth--;
    if (!depth || !r->constructs.at[depth - 1].is_of_macro)
        return;

    tutti_ccu_construct *open = &r->constructs.at[depth - 1];
    if (open->kind == TUTTI_CCU_IN_IF)
        tutti_ccu_end_pending_ifs(r);
    open->is_body_done = true;
}

static tutti_ccu_construct *pending(const tutti_ccu_recorder *r, tutti_ccu_construct_kind kind)
{
    tutti_ccu_construct *open = r ? tutti_ccu_innermost(r) : NULL;

    return open && open->kind == kind && open->is_body_done ? open : NULL;
}

const char *_CcuIfStackPopForElse(void)
{
    tutti_ccu_construct *open = pending(tutti_ccu_recording(), TUTTI_CCU_IN_IF);

    if (!open)
        return NULL;
    open->is_body_done = false;
    return open->label;
}

void _CcuDoWhileStackPush(const char *label)
{
    tutti_ccu_construct *open = innermost_if_labelled(TUTTI_CCU_IN_DO, label);

    if (open) {
        open->is_body_done = true;
        open->body_end = tutti_ccu_recording()->builder.program.instructions.count;
    }
}

const char *_CcuDoWhileStackPopForWhile(void)
{
    const tutti_ccu_recorder *r = tutti_ccu_recording();
    tutti_ccu_construct *open = pending(r, TUTTI_CCU_IN_DO);

    if (!open || open->body_end != r->builder.program.instructions.count)
        return NULL;
    open->is_body_done = false;
    return open->label;
}

/* ---- Subroutines ---- */

static uint64_t handle_of(const tutti_ccu_recorder *r, const void *key)
{
    for (size_t i = 0; i < r->functions.count; i++)
        if (r->functions.at[i].key == key)
            return i + 1;
    return 0;
}

static tutti_ccu_construct subroutine(uint64_t handle)
{
    return (tutti_ccu_construct){.kind = TUTTI_CCU_IN_SUBROUTINE, .handle = handle};
}

static tutti_ccu_function *function_of(uint64_t handle)
{
    const tutti_ccu_recorder *r = tutti_ccu_recording();

    if (!r || !tutti_ccu_knows("subroutine", handle, handle ? r->functions.count + 1 : 0))
        return NULL;
    return &r->functions.at[handle - 1];
}

static void refuse_in_body(void)
{
    const tutti_ccu_recorder *r = tutti_ccu_recording();

    if (r && (tutti_ccu_is_inside(r, TUTTI_CCU_IN_SUBROUTINE) ||
              tutti_ccu_is_inside(r, TUTTI_CCU_IN_LOOP)))
        tutti_ccu_refuse(HCCL_E_INTERNAL, "a subroutine is used inside another, or inside a loop's "
                                          "body; record its instructions in place");
}

CcuResult CcuFuncBlockLookup(const void *funcPtr, uint64_t *outHandle)
{
    tutti_ccu_require(funcPtr, "funcPtr");
    tutti_ccu_require(outHandle, "outHandle");

    const tutti_ccu_recorder *r = tutti_ccu_admit();
    if (r)
        *outHandle = handle_of(r, funcPtr);
    return tutti_ccu_conclude();
}

CcuResult CcuFuncBlockBegin(const void *funcPtr, uint64_t *outHandle)
{
    tutti_ccu_require(funcPtr, "funcPtr");
    tutti_ccu_require(outHandle, "outHandle");
    refuse_in_body();

    tutti_ccu_recorder *r = tutti_ccu_admit();
    if (r && handle_of(r, funcPtr)) {
        tutti_ccu_refuse(HCCL_E_PARA, "that subroutine has been recorded already; find it with "
                                      "CcuFuncBlockLookup");
    } else if (r && tutti_ccu_append(&r->functions, (tutti_ccu_function){.key = funcPtr})) {
        *outHandle = r->functions.count;
        r->functions.at[*outHandle - 1].subroutine = tutti_ccu_begin_subroutine(&r->builder);
        tutti_ccu_open(r, subroutine(*outHandle));
    }
    return tutti_ccu_conclude();
}

CcuResult CcuFuncDefineInArg(uint64_t handle, CcuVariableHandle formal)
{
    tutti_ccu_function *function = function_of(handle);
    const tutti_ccu_value variable = tutti_ccu_variable_of(formal);
    tutti_ccu_recorder *r = tutti_ccu_admit();

    if (r && function && tutti_ccu_expect(r, subroutine(handle)))
        (void)tutti_ccu_append(&function->formals, variable);
    return tutti_ccu_conclude();
}

CcuResult CcuFuncBlockEnd(uint64_t handle)
{
    const tutti_ccu_function *function = function_of(handle);
    tutti_ccu_recorder *r = tutti_ccu_admit();

    if (r && function && tutti_ccu_close(r, subroutine(handle)))
        tutti_ccu_end_subroutine(&r->builder, function->subroutine);
    return tutti_ccu_conclude();
}

CcuResult CcuFuncCall(uint64_t handle, const CcuVariableHandle *inArgs, uint32_t numIn)
{
    refuse_in_body();
    const tutti_ccu_function *function = function_of(handle);
    if (!function || (numIn && !tutti_ccu_require(inArgs, "inArgs")))
        return tutti_ccu_conclude();

    if (numIn != function->formals.count)
        tutti_ccu_refuse(HCCL_E_PARA,
                         "subroutine %" PRIu64 " takes %zu arguments, not %u; pass one for each",
                         handle, function->formals.count, numIn);
    for (uint32_t i = 0; i < numIn && tutti_ccu_recording(); i++)
        tutti_ccu_variable_of(inArgs[i]);

    tutti_ccu_recorder *r = tutti_ccu_admit();
    for (uint32_t i = 0; r && i < numIn; i++)
        tutti_ccu_assign(&r->builder, function->formals.at[i], tutti_ccu_variable_of(inArgs[i]));
    if (r)
        tutti_ccu_call(&r->builder, function->subroutine);
    return tutti_ccu_conclude();
}
