/* The instructions of one task: a send, or the making of a result. */
#include "ccu/compile_state.h"
#include "plan/words.h"

/* In a pairwise operator, the signature of a message has its length. */
static tutti_ccu_value length_to_sign(const tutti_ccu_compiler *c, tutti_ccu_extent extent)
{
    return c->traits->pairwise ? extent.bytes : tutti_ccu_constant(0);
}

static tutti_ccu_loan loan_of(const tutti_operand *source)
{
    if (source->space == TUTTI_SCRATCH)
        return TUTTI_CCU_NO_LOAN;
    if (source->overwritten)
        return TUTTI_CCU_SHORT_LOAN;
    return source->space == TUTTI_OUTPUT ? TUTTI_CCU_LOAN_OF_RESULT : TUTTI_CCU_LOAN;
}

static void write_send(tutti_ccu_compiler *c, int number, tutti_ccu_extent extent)
{
    const tutti_task *tasks = c->source.plan->tasks.at, *task = &tasks[number];
    const tutti_operand *source = tutti_sources_of(c->source.plan, task);
    tutti_ccu_message message = {
        .own = tutti_ccu_place_of(c, source, extent.offset),
        .bytes = extent.bytes,
        .signed_bytes = length_to_sign(c, extent),
        .more = (uint32_t)task->more,
        .loan = (uint8_t)loan_of(source),
        .has_company = task->more || task->sink.after >= c->weave.first,
    };

    for (int i = number; i != TUTTI_NO_TASK; i = c->weave.stitches.at[i].companion)
        c->places[message.count++] = tutti_ccu_peer((uint32_t)tasks[i].sink.index);
    tutti_ccu_exchange(&c->builder, TUTTI_CCU_SEND, message, c->places);
}

/* to = fold(the compiler's places). */
static void write_fold(tutti_ccu_compiler *c, const tutti_task *task, tutti_ccu_place to,
                       tutti_ccu_value bytes, tutti_ccu_value signed_bytes)
{
    const tutti_ccu_reduction reduction = {c->arguments[TUTTI_CCU_TYPE],
                                           c->arguments[TUTTI_CCU_REDUCTION]};
    const tutti_ccu_message message = {
        .own = to, .count = task->source_count, .bytes = bytes, .signed_bytes = signed_bytes};
    bool receives = false;

    for (uint32_t i = 0; i < task->source_count; i++)
        receives |= c->places[i].space == TUTTI_CCU_PEER;
    if (receives)
        tutti_ccu_exchange(&c->builder, TUTTI_CCU_RECEIVE, message, c->places);
    else if (task->source_count == 1 && !to.wide && !c->places->wide)
        tutti_ccu_copy(&c->builder, to, *c->places, bytes, TUTTI_CCU_UNSIGNALLED);
    else
        tutti_ccu_fold_places(&c->builder, to, c->places, task->source_count, bytes, reduction,
                              TUTTI_CCU_UNSIGNALLED);
}

static void step_over(tutti_ccu_compiler *c, tutti_ccu_place place, tutti_ccu_value bytes)
{
    if (place.space == TUTTI_CCU_LOCAL)
        tutti_ccu_compute(&c->builder, place.address, place.address, TUTTI_CCU_ADD,
                          tutti_ccu_widened(c, bytes, place.wide));
}

/* A strand takes its buffers when it first needs them. */
static tutti_ccu_place strand_buffer(tutti_ccu_compiler *c, bool wide)
{
    tutti_ccu_place buffer = tutti_ccu_buffer(c->first_buffer);

    c->taken.buffers = c->first_buffer + c->buffer_count;
    if (c->taken.buffers > c->builder.program.buffers)
        tutti_ccu_new_buffers(&c->builder, c->taken.buffers - c->builder.program.buffers);
    buffer.wide = wide;
    return buffer;
}

static void write_fold_in_pieces(tutti_ccu_compiler *c, const tutti_task *task, tutti_ccu_place to,
                                 tutti_ccu_extent extent)
{
    tutti_ccu_builder *b = &c->builder;
    const tutti_ccu_place buffer = strand_buffer(c, to.wide);
    const tutti_ccu_value left = tutti_ccu_take_variable(c);
    tutti_ccu_value room = tutti_ccu_constant((uint64_t)c->buffer_count * TUTTI_CCU_BUFFER_BYTES);

    if (to.wide)
        room = tutti_ccu_evaluate(c, room, TUTTI_CCU_SHR, c->arguments[TUTTI_CCU_WIDENING]);
    tutti_ccu_assign(b, left, extent.bytes);

    const tutti_ccu_label pieces = tutti_ccu_do(b);
    const tutti_ccu_value piece = tutti_ccu_evaluate(c, left, TUTTI_CCU_MIN, room);
    write_fold(c, task, buffer, piece, length_to_sign(c, extent));
    tutti_ccu_copy(b, to, buffer, tutti_ccu_widened(c, piece, to.wide), TUTTI_CCU_UNSIGNALLED);
    step_over(c, to, piece);
    for (uint32_t i = 0; i < task->source_count; i++)
        step_over(c, c->places[i], piece);
    tutti_ccu_compute(b, left, left, TUTTI_CCU_SUB, piece);
    tutti_ccu_end_do(b, pieces, tutti_ccu_is(left, TUTTI_CCU_NE, 0));
}

static bool is_read_again(const tutti_plan *plan, const tutti_task *task)
{
    return task->rider != TUTTI_NO_TASK &&
           tutti_sources_of(plan, &plan->tasks.at[task->rider])->space == TUTTI_OUTPUT;
}

/* A rank's copy of its own block gains nothing from a stay in buffers. */
static bool uses_buffers(const tutti_ccu_compiler *c, const tutti_task *task)
{
    return c->source.engine == TUTTI_MODE_CCU_MS &&
           (task->source_count > 1 || tutti_sources_of(c->source.plan, task)->space == TUTTI_PEER);
}

static void write_result(tutti_ccu_compiler *c, const tutti_task *task, tutti_ccu_extent extent)
{
    const tutti_plan *plan = c->source.plan;
    tutti_ccu_place to = tutti_ccu_place_of(c, &task->sink, extent.offset);

    to.is_final = task->sink.space == TUTTI_OUTPUT && !is_read_again(plan, task);
    for (uint32_t i = 0; i < task->source_count; i++)
        c->places[i] = tutti_ccu_place_of(c, &tutti_sources_of(plan, task)[i], extent.offset);
    if (uses_buffers(c, task))
        write_fold_in_pieces(c, task, to, extent);
    else
        write_fold(c, task, to, extent.bytes, length_to_sign(c, extent));
}

void tutti_ccu_write_task(tutti_ccu_compiler *c, int number)
{
    const tutti_task *task = &c->source.plan->tasks.at[number];
    const bool may_be_empty =
        c->source.has_blocks || task->span.from != 0 || task->span.to != TUTTI_WHOLE;
    tutti_ccu_label is_needed = 0;

    tutti_ccu_comment(&c->builder, "task #%d: %s", number,
                      tutti_piece_in_words(task->block, task->span, c->source.ranks).text);
    const tutti_ccu_extent extent = tutti_ccu_extent_of(c, task);
    if (may_be_empty)
        is_needed = tutti_ccu_if(&c->builder, tutti_ccu_is(extent.is_needed, TUTTI_CCU_NE, 0));
    if (task->sink.space == TUTTI_PEER)
        write_send(c, number, extent);
    else
        write_result(c, task, extent);
    if (may_be_empty)
        tutti_ccu_end_if(&c->builder, is_needed);
}
