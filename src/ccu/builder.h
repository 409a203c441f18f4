/* builder.h - writes a CCU program, instruction by instruction.
 *
 * A zeroed builder is ready. It trusts its caller, and can only run out of memory, which it keeps
 * quiet about until tutti_ccu_finish. This copies v0 bytes, 4096 at a time:
 *
 *     const tutti_ccu_value left = tutti_ccu_argument(b, 0), part = tutti_ccu_new_variable(b);
 *     const tutti_ccu_value to = tutti_ccu_argument(b, 1), from = tutti_ccu_argument(b, 2);
 *
 *     const tutti_ccu_label loop = tutti_ccu_while(b, tutti_ccu_is(left, TUTTI_CCU_NE, 0));
 *     tutti_ccu_compute(b, part, left, TUTTI_CCU_MIN, tutti_ccu_constant(4096));
 *     tutti_ccu_copy(b, tutti_ccu_local(to), tutti_ccu_local(from), part, TUTTI_CCU_UNSIGNALLED);
 *     ...
 *     tutti_ccu_end_while(b, loop);
 */
#ifndef TUTTI_CCU_BUILDER_H
#define TUTTI_CCU_BUILDER_H

#include "ccu/program.h"

typedef struct tutti_ccu_builder {
    tutti_ccu_program program;
    bool is_out_of_memory;
} tutti_ccu_builder;

/* Hands the program over, or frees it and fails. Either way the builder is as new. */
tutti_status tutti_ccu_finish(tutti_ccu_builder *b, tutti_ccu_program *program);

/* A line for the listing, ahead of the next instruction. */
void tutti_ccu_comment(tutti_ccu_builder *b, const char *format, ...) TUTTI_PRINTF(2);

/* Registers. Those of one kind are consecutive in the order in which they are made. */

tutti_ccu_value tutti_ccu_new_variable(tutti_ccu_builder *b);
tutti_ccu_value tutti_ccu_new_address(tutti_ccu_builder *b);
uint32_t tutti_ccu_new_events(tutti_ccu_builder *b, uint32_t count);  /* returns the first */
uint32_t tutti_ccu_new_buffers(tutti_ccu_builder *b, uint32_t count); /* returns the first */

/* The cells must outlive the program. Returns the `owner` by which values and signals name them. */
uint32_t tutti_ccu_new_share(tutti_ccu_builder *b, _Atomic uint64_t *cells, uint32_t count,
                             const char *name);

/* Has a register take an argument at the start of each run. The second makes a variable for it. */
void tutti_ccu_load_argument(tutti_ccu_builder *b, tutti_ccu_value variable, uint32_t argument);
tutti_ccu_value tutti_ccu_argument(tutti_ccu_builder *b, uint32_t argument);

/* Operands. */

#define TUTTI_CCU_UNSIGNALLED ((tutti_ccu_signal){0})

static inline tutti_ccu_value tutti_ccu_constant(uint64_t number)
{
    return (tutti_ccu_value){.bank = TUTTI_CCU_CONSTANT, .number = number};
}

static inline tutti_ccu_value tutti_ccu_channel_variable(uint32_t channel, uint32_t number)
{
    return (tutti_ccu_value){
        .bank = TUTTI_CCU_CHANNEL_VARIABLE, .owner = channel, .number = number};
}

/* Bits `high` down to `low` of a value, for reading only. */
static inline tutti_ccu_value tutti_ccu_bits(tutti_ccu_value value, unsigned high, unsigned low)
{
    value.low_bit = (uint8_t)low;
    value.bits = (uint8_t)(high - low + 1);
    return value;
}

static inline tutti_ccu_signal tutti_ccu_event(uint32_t number, uint16_t mask)
{
    return (tutti_ccu_signal){.kind = TUTTI_CCU_EVENT, .number = number, .mask = mask};
}

static inline tutti_ccu_signal tutti_ccu_notify(uint32_t channel, uint32_t number, uint16_t mask)
{
    return (tutti_ccu_signal){
        .kind = TUTTI_CCU_NOTIFY, .owner = channel, .number = number, .mask = mask};
}

static inline tutti_ccu_place tutti_ccu_local(tutti_ccu_value address)
{
    return (tutti_ccu_place){.space = TUTTI_CCU_LOCAL, .address = address};
}

static inline tutti_ccu_place tutti_ccu_remote(uint32_t channel, tutti_ccu_value address,
                                               tutti_ccu_value token)
{
    return (tutti_ccu_place){
        .space = TUTTI_CCU_REMOTE, .number = channel, .address = address, .token = token};
}

static inline tutti_ccu_place tutti_ccu_buffer(uint32_t number)
{
    return (tutti_ccu_place){.space = TUTTI_CCU_BUFFER, .number = number};
}

static inline tutti_ccu_place tutti_ccu_peer(uint32_t rank)
{
    return (tutti_ccu_place){.space = TUTTI_CCU_PEER, .number = rank};
}

static inline tutti_ccu_condition tutti_ccu_is(tutti_ccu_value left, tutti_ccu_relation relation,
                                               uint64_t constant)
{
    return (tutti_ccu_condition){left, relation, tutti_ccu_constant(constant)};
}

/* Arithmetic, and words of memory. Each word is read with acquire and written with release. */

void tutti_ccu_assign(tutti_ccu_builder *b, tutti_ccu_value result, tutti_ccu_value value);
void tutti_ccu_compute(tutti_ccu_builder *b, tutti_ccu_value result, tutti_ccu_value left,
                       tutti_ccu_operation operation, tutti_ccu_value right);
void tutti_ccu_load(tutti_ccu_builder *b, tutti_ccu_value address, tutti_ccu_value first,
                    uint32_t count);
void tutti_ccu_store(tutti_ccu_builder *b, tutti_ccu_value address, tutti_ccu_value first,
                     uint32_t count);

/* Transfers. One that stays at this end is complete before the next instruction. One over a channel
 * is complete, and its local side free, when `done` is recorded; whatever is recorded or told on
 * that channel after a write arrives after its data. A length of 0 only records `done`. */

void tutti_ccu_copy(tutti_ccu_builder *b, tutti_ccu_place to, tutti_ccu_place from,
                    tutti_ccu_value bytes, tutti_ccu_signal done);
void tutti_ccu_reduce(tutti_ccu_builder *b, tutti_ccu_place to, tutti_ccu_place from,
                      tutti_ccu_value bytes, tutti_ccu_reduction reduction, tutti_ccu_signal done);

/* As a tutti_fold_kernel. `bytes` is the length of a place that is not wide. */
void tutti_ccu_fold_places(tutti_ccu_builder *b, tutti_ccu_place to, const tutti_ccu_place *sources,
                           uint32_t count, tutti_ccu_value bytes, tutti_ccu_reduction reduction,
                           tutti_ccu_signal done);

/* Sums up to a buffer's length of each source into elements of a wider type. */
void tutti_ccu_widening_sum(tutti_ccu_builder *b, tutti_ccu_place to,
                            const tutti_ccu_place *sources, uint32_t count, tutti_ccu_value bytes,
                            HcclDataType type, HcclDataType wider_type, tutti_ccu_signal done);

/* A SEND, RECEIVE or SETTLE. There are `message.count` places. */
void tutti_ccu_exchange(tutti_ccu_builder *b, tutti_ccu_opcode opcode, tutti_ccu_message message,
                        const tutti_ccu_place *places);

/* Signals. Recording sets flags. A wait ends when all of its flags are set, and clears them. */

void tutti_ccu_record(tutti_ccu_builder *b, tutti_ccu_signal signal);
void tutti_ccu_wait(tutti_ccu_builder *b, tutti_ccu_signal signal);

/* Sets a variable at the far end of the notify's channel, and then records the notify. */
void tutti_ccu_tell_peer(tutti_ccu_builder *b, uint32_t variable, tutti_ccu_value value,
                         tutti_ccu_signal notify);

/* Control flow. What opens a construct returns the label that the next part of it takes. */

tutti_ccu_label tutti_ccu_if(tutti_ccu_builder *b, tutti_ccu_condition condition);
tutti_ccu_label tutti_ccu_else(tutti_ccu_builder *b, tutti_ccu_label opening);
void tutti_ccu_end_if(tutti_ccu_builder *b, tutti_ccu_label opening);

tutti_ccu_label tutti_ccu_while(tutti_ccu_builder *b, tutti_ccu_condition condition);
void tutti_ccu_end_while(tutti_ccu_builder *b, tutti_ccu_label opening);

tutti_ccu_label tutti_ccu_do(const tutti_ccu_builder *b);
void tutti_ccu_end_do(tutti_ccu_builder *b, tutti_ccu_label opening, tutti_ccu_condition again);

/* Ends the run, once its transfers are complete. Running off the end has the verdict 0. */
void tutti_ccu_halt(tutti_ccu_builder *b, tutti_ccu_value verdict);

/* A subroutine is passed over where it is written. It may call others, but not itself, and a loop's
 * body calls none. */
typedef struct tutti_ccu_subroutine {
    tutti_ccu_label entry;
    tutti_ccu_value link;
} tutti_ccu_subroutine;

tutti_ccu_subroutine tutti_ccu_begin_subroutine(tutti_ccu_builder *b);
void tutti_ccu_end_subroutine(tutti_ccu_builder *b, tutti_ccu_subroutine subroutine);
void tutti_ccu_call(tutti_ccu_builder *b, tutti_ccu_subroutine subroutine);

/* So is the body of a loop, which holds no group. It runs as part of each group that it is added
 * to. A group runs where it is made, and its loops may be added at any time after. */
tutti_ccu_label tutti_ccu_begin_body(tutti_ccu_builder *b);
void tutti_ccu_end_body(tutti_ccu_builder *b, tutti_ccu_label body);
uint32_t tutti_ccu_run_group(tutti_ccu_builder *b, tutti_ccu_cloning cloning);
void tutti_ccu_add_loop(tutti_ccu_builder *b, uint32_t group, tutti_ccu_loop loop);

#endif
