#include "ccu/listing.h"

#include "kernel/kernel.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A line in the making. What does not fit is cut off. */
typedef struct pen {
    const tutti_ccu_program *program;
    tutti_ccu_line line;
} pen;

static void say(pen *p, const char *format, ...) TUTTI_PRINTF(2);
static void say(pen *p, const char *format, ...)
{
    const size_t used = strlen(p->line.text);
    va_list args;

    va_start(args, format);
    vsnprintf(p->line.text + used, sizeof p->line.text - used, format, args);
    va_end(args);
}

/* A token is a random word, and must not reach a log. No address or small difference looks so. */
static bool may_be_token(uint64_t constant)
{
    return constant >> 48 != 0 && constant >> 48 != UINT16_MAX;
}

/* Each of these says `lead`, and then its operand. */

static void say_value(pen *p, const char *lead, tutti_ccu_value value)
{
    say(p, "%s", lead);
    switch (value.bank) {
    case TUTTI_CCU_CONSTANT:
        if (may_be_token(value.number))
            say(p, "a long constant");
        else
            say(p, value.number >> 24 ? "%#" PRIx64 : "%" PRIu64, value.number);
        break;
    case TUTTI_CCU_VARIABLE:
        say(p, "v%" PRIu64, value.number);
        break;
    case TUTTI_CCU_ADDRESS:
        say(p, "a%" PRIu64, value.number);
        break;
    case TUTTI_CCU_SHARED_VARIABLE:
        say(p, "%s variable %" PRIu64, p->program->shares.at[value.owner].name, value.number);
        break;
    default:
        say(p, "channel %u variable %" PRIu64, value.owner, value.number);
    }
    if (value.bits)
        say(p, "[%d:%d]", value.low_bit + value.bits - 1, value.low_bit);
}

static void say_signal(pen *p, const char *lead, tutti_ccu_signal signal)
{
    switch (signal.kind) {
    case TUTTI_CCU_NO_SIGNAL:
        return;
    case TUTTI_CCU_EVENT:
        say(p, "%sevent %u", lead, signal.number);
        break;
    case TUTTI_CCU_SHARED_EVENT:
        say(p, "%s%s event %u", lead, p->program->shares.at[signal.owner].name, signal.number);
        break;
    case TUTTI_CCU_TAG:
        say(p, "%stag \"%s\"", lead, p->program->shares.at[signal.owner].name);
        break;
    default:
        say(p, "%schannel %u notify %u", lead, signal.owner, signal.number);
    }
    say(p, " mask %#x", signal.mask);
}

static void say_place(pen *p, const char *lead, const tutti_ccu_place *place)
{
    say(p, "%s%s", lead, place->wide ? "wide " : "");
    if (place->space == TUTTI_CCU_BUFFER || place->space == TUTTI_CCU_PEER) {
        say(p, "%s %u", place->space == TUTTI_CCU_PEER ? "rank" : "buffer", place->number);
        return;
    }
    if (place->space == TUTTI_CCU_REMOTE)
        say(p, "channel %u ", place->number);
    say_value(p, "[", place->address);
    say(p, "]");
}

static void say_reduction(pen *p, tutti_ccu_reduction reduction)
{
    const char *op = reduction.op.bank == TUTTI_CCU_CONSTANT
                         ? tutti_reduction_name((HcclReduceOp)reduction.op.number)
                         : NULL;
    const tutti_type *type = reduction.type.bank == TUTTI_CCU_CONSTANT
                                 ? tutti_type_of((HcclDataType)reduction.type.number)
                                 : NULL;
    if (op)
        say(p, ", %s", op);
    else
        say_value(p, ", reduction ", reduction.op);
    if (type)
        say(p, " of %s", type->name);
    else
        say_value(p, " of type ", reduction.type);
}

static void say_arithmetic(pen *p, const tutti_ccu_instruction *instruction)
{
    static const char *const signs[] = {
        [TUTTI_CCU_ADD] = " + ",  [TUTTI_CCU_SUB] = " - ",  [TUTTI_CCU_MUL] = " * ",
        [TUTTI_CCU_AND] = " & ",  [TUTTI_CCU_OR] = " | ",   [TUTTI_CCU_XOR] = " ^ ",
        [TUTTI_CCU_SHL] = " << ", [TUTTI_CCU_SHR] = " >> ", [TUTTI_CCU_MIN] = " min ",
    };
    const tutti_ccu_arithmetic *arithmetic = &instruction->arithmetic;

    say_value(p, "", arithmetic->result);
    say_value(p, " = ", arithmetic->left);
    if (instruction->opcode == TUTTI_CCU_COMPUTE)
        say_value(p, signs[arithmetic->operation], arithmetic->right);
}

static void say_words(pen *p, const tutti_ccu_instruction *instruction)
{
    const bool loads = instruction->opcode == TUTTI_CCU_LOAD;

    say_value(p, loads ? "load " : "store ", instruction->words.first);
    if (instruction->words.count > 1)
        say(p, " and the next %u", instruction->words.count - 1);
    say_value(p, loads ? " from [" : " at [", instruction->words.address);
    say(p, "]");
}

static void say_transfer(pen *p, const tutti_ccu_instruction *instruction)
{
    const tutti_ccu_transfer *transfer = &instruction->transfer;
    const bool reduces = instruction->opcode == TUTTI_CCU_REDUCE;

    if (transfer->to.space == TUTTI_CCU_REMOTE)
        say_value(p, "write ", transfer->bytes);
    else if (transfer->from.space == TUTTI_CCU_REMOTE)
        say_value(p, "read ", transfer->bytes);
    else
        say_value(p, reduces ? "reduce " : "copy ", transfer->bytes);
    say_place(p, " bytes from ", &transfer->from);
    say_place(p, reduces ? " into " : " to ", &transfer->to);
    if (reduces)
        say_reduction(p, transfer->reduction);
    say_signal(p, ", then record ", instruction->signal);
}

static void say_places(pen *p, const char *lead, uint32_t first, uint32_t count)
{
    enum { MOST_NAMED = 8 };

    for (uint32_t i = 0; i < TUTTI_MIN(count, MOST_NAMED); i++)
        say_place(p, i ? ", " : lead, &p->program->sources.at[first + i]);
    if (count > MOST_NAMED)
        say(p, " and %u more", count - MOST_NAMED);
}

static void say_send(pen *p, const tutti_ccu_message *message)
{
    say_value(p, message->loan == TUTTI_CCU_NO_LOAN ? "send " : "send or lend ", message->bytes);
    say_place(p, " bytes from ", &message->own);
    say_places(p, " to ", message->first, message->count);
    if (message->loan == TUTTI_CCU_SHORT_LOAN)
        say(p, ", and wait until they are read");
}

static void say_receive(pen *p, const tutti_ccu_message *message)
{
    say_value(p, message->count > 1 ? "receive and fold " : "receive ", message->bytes);
    say_places(p, " bytes from ", message->first, message->count);
    say_place(p, " to ", &message->own);
}

static void say_fold(pen *p, const tutti_ccu_instruction *instruction)
{
    const tutti_ccu_fold *fold = &instruction->fold;

    say_value(p, "fold ", fold->bytes);
    say_places(p, " bytes of ", fold->first_source, fold->source_count);
    say_place(p, " to ", &fold->to);
    say_reduction(p, fold->reduction);
    if (instruction->opcode == TUTTI_CCU_WIDENING_SUM)
        say(p, " as %s", tutti_type_of(fold->wider_type)->name);
    say_signal(p, ", then record ", instruction->signal);
}

static void say_branch(pen *p, const tutti_ccu_jump *jump)
{
    static const char *const signs[] = {
        [TUTTI_CCU_EQ] = " == ", [TUTTI_CCU_NE] = " != ", [TUTTI_CCU_LT] = " < ",
        [TUTTI_CCU_LE] = " <= ", [TUTTI_CCU_GT] = " > ",  [TUTTI_CCU_GE] = " >= ",
    };

    say_value(p, "if ", jump->condition.left);
    say_value(p, signs[jump->condition.relation], jump->condition.right);
    say(p, " go to %u", jump->target);
}

static bool is_constant(tutti_ccu_value value, uint64_t least, uint64_t most)
{
    return value.bank == TUTTI_CCU_CONSTANT && value.number >= least && value.number <= most;
}

static void say_group(pen *p, const tutti_ccu_group *group)
{
    const tutti_ccu_cloning *cloning = &group->cloning;

    say(p, "run");
    if (!is_constant(cloning->total, group->loops.count, UINT64_MAX)) {
        say_value(p, " the first ", cloning->total);
        say(p, " of");
    }
    for (size_t i = 0; i < group->loops.count; i++) {
        say(p, "%s the loop at %u", i ? " and" : "", group->loops.at[i].body);
        say_value(p, " (times ", group->loops.at[i].iterations);
        say_value(p, ", step ", group->loops.at[i].address_step);
        say(p, ")");
    }
    if (is_constant(cloning->clones, 0, 0))
        return;
    say_value(p, ", with ", cloning->clones);
    say_value(p, " more copies from loop ", cloning->first_cloned);
    say_value(p, " on, each ", cloning->address_step);
    say_value(p, " bytes, ", cloning->buffer_step);
    say_value(p, " buffers and ", cloning->event_step);
    say(p, " events further");
}

static void say_instruction(pen *p, const tutti_ccu_instruction *instruction)
{
    switch (instruction->opcode) {
    case TUTTI_CCU_ASSIGN:
    case TUTTI_CCU_COMPUTE:
        say_arithmetic(p, instruction);
        break;
    case TUTTI_CCU_LOAD:
    case TUTTI_CCU_STORE:
        say_words(p, instruction);
        break;
    case TUTTI_CCU_COPY:
    case TUTTI_CCU_REDUCE:
        say_transfer(p, instruction);
        break;
    case TUTTI_CCU_FOLD:
    case TUTTI_CCU_WIDENING_SUM:
        say_fold(p, instruction);
        break;
    case TUTTI_CCU_RECORD:
        say_signal(p, "record ", instruction->signal);
        break;
    case TUTTI_CCU_WAIT:
        say_signal(p, "wait for ", instruction->signal);
        break;
    case TUTTI_CCU_TELL:
        say_value(p, "write ", instruction->tell.value);
        say(p, " to the peer's variable %u", instruction->tell.variable);
        say_signal(p, ", then record ", instruction->signal);
        break;
    case TUTTI_CCU_SEND:
        say_send(p, &instruction->message);
        break;
    case TUTTI_CCU_RECEIVE:
        say_receive(p, &instruction->message);
        break;
    case TUTTI_CCU_SETTLE:
        say(p, "wait until all loans are repaid");
        break;
    case TUTTI_CCU_JUMP:
        say(p, "go to %u", instruction->jump.target);
        break;
    case TUTTI_CCU_BRANCH:
        say_branch(p, &instruction->jump);
        break;
    case TUTTI_CCU_CALL:
        say(p, "call %u", instruction->jump.target);
        break;
    case TUTTI_CCU_RETURN:
        say(p, "return");
        break;
    case TUTTI_CCU_RUN_GROUP:
        say_group(p, &p->program->groups.at[instruction->group]);
        break;
    case TUTTI_CCU_END_BODY:
        say(p, "end of the loop");
        break;
    case TUTTI_CCU_HALT:
        say_value(p, "halt with ", instruction->verdict);
        break;
    }
}

tutti_ccu_line tutti_ccu_instruction_in_words(const tutti_ccu_program *program, tutti_ccu_label at)
{
    pen p = {.program = program};

    if (at < program->instructions.count)
        say_instruction(&p, &program->instructions.at[at]);
    else
        say(&p, "the end");
    return p.line;
}

static void list(FILE *file, const tutti_ccu_program *program)
{
    size_t remark = 0;

    for (size_t i = 0; i < program->inputs.count; i++) {
        pen p = {.program = program};
        say_value(&p, "", program->inputs.at[i].variable);
        fprintf(file, "       %s = argument %u\n", p.line.text, program->inputs.at[i].argument);
    }
    for (tutti_ccu_label at = 0; at < program->instructions.count; at++) {
        for (; remark < program->remarks.count && program->remarks.at[remark].before == at;
             remark++)
            fprintf(file, "       # %s\n", program->remarks.at[remark].text);
        fprintf(file, "%5u  %s\n", at, tutti_ccu_instruction_in_words(program, at).text);
    }
}

char *tutti_ccu_program_in_words(const tutti_ccu_program *program)
{
    char *text = NULL;
    size_t bytes;
    FILE *file = open_memstream(&text, &bytes);

    if (file) {
        list(file, program);
        const bool is_whole = !ferror(file);
        if (fclose(file) == 0 && is_whole)
            return text;
    }
    free(text);
    (void)tutti_fail_memory("the listing of a CCU program");
    return NULL;
}
