#include "ccu/builder.h"

#include <stdarg.h>
#include <stdio.h>

#define APPEND(b, array, ...) ((b)->is_out_of_memory |= !tutti_array_push(array, __VA_ARGS__))

static tutti_ccu_label here(const tutti_ccu_builder *b)
{
    return (tutti_ccu_label)b->program.instructions.count;
}

static tutti_ccu_label emit(tutti_ccu_builder *b, tutti_ccu_instruction instruction)
{
    const tutti_ccu_label at = here(b);

    APPEND(b, &b->program.instructions, instruction);
    return at;
}

tutti_status tutti_ccu_finish(tutti_ccu_builder *b, tutti_ccu_program *program)
{
    const bool is_whole = !b->is_out_of_memory;

    if (!is_whole)
        tutti_ccu_program_free(&b->program);
    *program = b->program;
    *b = (tutti_ccu_builder){0};
    return is_whole ? TUTTI_OK : tutti_fail_memory("a CCU program");
}

void tutti_ccu_comment(tutti_ccu_builder *b, const char *format, ...)
{
    tutti_ccu_remark remark = {.before = here(b)};
    va_list args;

    va_start(args, format);
    vsnprintf(remark.text, sizeof remark.text, format, args);
    va_end(args);
    APPEND(b, &b->program.remarks, remark);
}

tutti_ccu_value tutti_ccu_new_variable(tutti_ccu_builder *b)
{
    return (tutti_ccu_value){.bank = TUTTI_CCU_VARIABLE, .number = b->program.variables++};
}

tutti_ccu_value tutti_ccu_new_address(tutti_ccu_builder *b)
{
    return (tutti_ccu_value){.bank = TUTTI_CCU_ADDRESS, .number = b->program.addresses++};
}

uint32_t tutti_ccu_new_events(tutti_ccu_builder *b, uint32_t count)
{
    b->program.events += count;
    return b->program.events - count;
}

uint32_t tutti_ccu_new_buffers(tutti_ccu_builder *b, uint32_t count)
{
    b->program.buffers += count;
    return b->program.buffers - count;
}

uint32_t tutti_ccu_new_share(tutti_ccu_builder *b, _Atomic uint64_t *cells, uint32_t count,
                             const char *name)
{
    const uint32_t owner = (uint32_t)b->program.shares.count;
    tutti_ccu_share share = {.cells = cells, .count = count};

    snprintf(share.name, sizeof share.name, "%s", name);
    APPEND(b, &b->program.shares, share);
    return owner;
}

void tutti_ccu_load_argument(tutti_ccu_builder *b, tutti_ccu_value variable, uint32_t argument)
{
    APPEND(b, &b->program.inputs, (tutti_ccu_input){variable, argument});
}

tutti_ccu_value tutti_ccu_argument(tutti_ccu_builder *b, uint32_t argument)
{
    const tutti_ccu_value variable = tutti_ccu_new_variable(b);

    tutti_ccu_load_argument(b, variable, argument);
    return variable;
}

void tutti_ccu_assign(tutti_ccu_builder *b, tutti_ccu_value result, tutti_ccu_value value)
{
    emit(b, (tutti_ccu_instruction){.opcode = TUTTI_CCU_ASSIGN,
                                    .arithmetic = {.result = result, .left = value}});
}

void tutti_ccu_compute(tutti_ccu_builder *b, tutti_ccu_value result, tutti_ccu_value left,
                       tutti_ccu_operation operation, tutti_ccu_value right)
{
    emit(b, (tutti_ccu_instruction){.opcode = TUTTI_CCU_COMPUTE,
                                    .arithmetic = {operation, result, left, right}});
}

void tutti_ccu_load(tutti_ccu_builder *b, tutti_ccu_value address, tutti_ccu_value first,
                    uint32_t count)
{
    emit(b, (tutti_ccu_instruction){.opcode = TUTTI_CCU_LOAD, .words = {address, first, count}});
}

void tutti_ccu_store(tutti_ccu_builder *b, tutti_ccu_value address, tutti_ccu_value first,
                     uint32_t count)
{
    emit(b, (tutti_ccu_instruction){.opcode = TUTTI_CCU_STORE, .words = {address, first, count}});
}

void tutti_ccu_copy(tutti_ccu_builder *b, tutti_ccu_place to, tutti_ccu_place from,
                    tutti_ccu_value bytes, tutti_ccu_signal done)
{
    emit(b, (tutti_ccu_instruction){.opcode = TUTTI_CCU_COPY,
                                    .signal = done,
                                    .transfer = {.to = to, .from = from, .bytes = bytes}});
}

void tutti_ccu_reduce(tutti_ccu_builder *b, tutti_ccu_place to, tutti_ccu_place from,
                      tutti_ccu_value bytes, tutti_ccu_reduction reduction, tutti_ccu_signal done)
{
    emit(b, (tutti_ccu_instruction){.opcode = TUTTI_CCU_REDUCE,
                                    .signal = done,
                                    .transfer = {to, from, bytes, reduction}});
}

/* A fold that lacks only its reduction. */
static tutti_ccu_fold fold_of(tutti_ccu_builder *b, tutti_ccu_place to,
                              const tutti_ccu_place *sources, uint32_t count, tutti_ccu_value bytes)
{
    const uint32_t first = (uint32_t)b->program.sources.count;

    for (uint32_t i = 0; i < count; i++)
        APPEND(b, &b->program.sources, sources[i]);
    b->program.most_sources = TUTTI_MAX(b->program.most_sources, count);
    return (tutti_ccu_fold){.to = to, .first_source = first, .source_count = count, .bytes = bytes};
}

void tutti_ccu_fold_places(tutti_ccu_builder *b, tutti_ccu_place to, const tutti_ccu_place *sources,
                           uint32_t count, tutti_ccu_value bytes, tutti_ccu_reduction reduction,
                           tutti_ccu_signal done)
{
    tutti_ccu_fold fold = fold_of(b, to, sources, count, bytes);

    fold.reduction = reduction;
    emit(b, (tutti_ccu_instruction){.opcode = TUTTI_CCU_FOLD, .signal = done, .fold = fold});
}

void tutti_ccu_widening_sum(tutti_ccu_builder *b, tutti_ccu_place to,
                            const tutti_ccu_place *sources, uint32_t count, tutti_ccu_value bytes,
                            HcclDataType type, HcclDataType wider_type, tutti_ccu_signal done)
{
    tutti_ccu_fold fold = fold_of(b, to, sources, count, bytes);

    fold.reduction.type = tutti_ccu_constant(type);
    fold.reduction.op = tutti_ccu_constant(HCCL_REDUCE_SUM);
    fold.wider_type = wider_type;
    emit(b,
         (tutti_ccu_instruction){.opcode = TUTTI_CCU_WIDENING_SUM, .signal = done, .fold = fold});
}

void tutti_ccu_exchange(tutti_ccu_builder *b, tutti_ccu_opcode opcode, tutti_ccu_message message,
                        const tutti_ccu_place *places)
{
    message.first = fold_of(b, message.own, places, message.count, message.bytes).first_source;
    emit(b, (tutti_ccu_instruction){.opcode = opcode, .message = message});
}

void tutti_ccu_record(tutti_ccu_builder *b, tutti_ccu_signal signal)
{
    emit(b, (tutti_ccu_instruction){.opcode = TUTTI_CCU_RECORD, .signal = signal});
}

void tutti_ccu_wait(tutti_ccu_builder *b, tutti_ccu_signal signal)
{
    emit(b, (tutti_ccu_instruction){.opcode = TUTTI_CCU_WAIT, .signal = signal});
}

void tutti_ccu_tell_peer(tutti_ccu_builder *b, uint32_t variable, tutti_ccu_value value,
                         tutti_ccu_signal notify)
{
    emit(b, (tutti_ccu_instruction){
                .opcode = TUTTI_CCU_TELL, .signal = notify, .tell = {value, variable}});
}

static tutti_ccu_label emit_jump(tutti_ccu_builder *b, tutti_ccu_opcode opcode, tutti_ccu_jump jump)
{
    return emit(b, (tutti_ccu_instruction){.opcode = opcode, .jump = jump});
}

/* Jumps ahead, to where land() is called. */
static tutti_ccu_label leap(tutti_ccu_builder *b)
{
    return emit_jump(b, TUTTI_CCU_JUMP, (tutti_ccu_jump){0});
}

static void land(tutti_ccu_builder *b, tutti_ccu_label jump)
{
    if (!b->is_out_of_memory)
        b->program.instructions.at[jump].jump.target = here(b);
}

tutti_ccu_label tutti_ccu_if(tutti_ccu_builder *b, tutti_ccu_condition condition)
{
    static const tutti_ccu_relation opposites[] = {
        [TUTTI_CCU_EQ] = TUTTI_CCU_NE, [TUTTI_CCU_NE] = TUTTI_CCU_EQ, [TUTTI_CCU_LT] = TUTTI_CCU_GE,
        [TUTTI_CCU_LE] = TUTTI_CCU_GT, [TUTTI_CCU_GT] = TUTTI_CCU_LE, [TUTTI_CCU_GE] = TUTTI_CCU_LT,
    };

    condition.relation = opposites[condition.relation];
    return emit_jump(b, TUTTI_CCU_BRANCH, (tutti_ccu_jump){.condition = condition});
}

tutti_ccu_label tutti_ccu_else(tutti_ccu_builder *b, tutti_ccu_label opening)
{
    const tutti_ccu_label past_else = leap(b);

    land(b, opening);
    return past_else;
}

void tutti_ccu_end_if(tutti_ccu_builder *b, tutti_ccu_label opening)
{
    land(b, opening);
}

tutti_ccu_label tutti_ccu_while(tutti_ccu_builder *b, tutti_ccu_condition condition)
{
    return tutti_ccu_if(b, condition);
}

void tutti_ccu_end_while(tutti_ccu_builder *b, tutti_ccu_label opening)
{
    emit_jump(b, TUTTI_CCU_JUMP, (tutti_ccu_jump){.target = opening});
    land(b, opening);
}

tutti_ccu_label tutti_ccu_do(const tutti_ccu_builder *b)
{
    return here(b);
}

void tutti_ccu_end_do(tutti_ccu_builder *b, tutti_ccu_label opening, tutti_ccu_condition again)
{
    emit_jump(b, TUTTI_CCU_BRANCH, (tutti_ccu_jump){.target = opening, .condition = again});
}

void tutti_ccu_halt(tutti_ccu_builder *b, tutti_ccu_value verdict)
{
    emit(b, (tutti_ccu_instruction){.opcode = TUTTI_CCU_HALT, .verdict = verdict});
}

tutti_ccu_subroutine tutti_ccu_begin_subroutine(tutti_ccu_builder *b)
{
    const tutti_ccu_label entry = leap(b) + 1;

    return (tutti_ccu_subroutine){entry, tutti_ccu_new_variable(b)};
}

void tutti_ccu_end_subroutine(tutti_ccu_builder *b, tutti_ccu_subroutine subroutine)
{
    emit_jump(b, TUTTI_CCU_RETURN, (tutti_ccu_jump){.link = subroutine.link});
    land(b, subroutine.entry - 1);
}

void tutti_ccu_call(tutti_ccu_builder *b, tutti_ccu_subroutine subroutine)
{
    emit_jump(b, TUTTI_CCU_CALL,
              (tutti_ccu_jump){.target = subroutine.entry, .link = subroutine.link});
}

tutti_ccu_label tutti_ccu_begin_body(tutti_ccu_builder *b)
{
    return leap(b) + 1;
}

void tutti_ccu_end_body(tutti_ccu_builder *b, tutti_ccu_label body)
{
    emit(b, (tutti_ccu_instruction){.opcode = TUTTI_CCU_END_BODY});
    land(b, body - 1);
}

uint32_t tutti_ccu_run_group(tutti_ccu_builder *b, tutti_ccu_cloning cloning)
{
    const uint32_t group = (uint32_t)b->program.groups.count;

    APPEND(b, &b->program.groups, (tutti_ccu_group){.cloning = cloning});
    emit(b, (tutti_ccu_instruction){.opcode = TUTTI_CCU_RUN_GROUP, .group = group});
    return group;
}

void tutti_ccu_add_loop(tutti_ccu_builder *b, uint32_t group, tutti_ccu_loop loop)
{
    if (!b->is_out_of_memory)
        APPEND(b, &b->program.groups.at[group].loops, loop);
}
