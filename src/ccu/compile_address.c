/* The arithmetic of a compiled program: which bytes a task works on, and where they lie. */
#include "ccu/compile_state.h"
#include "engine/run.h"

static tutti_ccu_value take(tutti_ccu_bank bank, uint32_t *taken)
{
    return (tutti_ccu_value){.bank = (uint8_t)bank, .number = (*taken)++};
}

tutti_ccu_value tutti_ccu_take_variable(tutti_ccu_compiler *c)
{
    if (c->taken.variables == c->builder.program.variables)
        tutti_ccu_new_variable(&c->builder);
    return take(TUTTI_CCU_VARIABLE, &c->taken.variables);
}

static tutti_ccu_value take_address(tutti_ccu_compiler *c)
{
    if (c->taken.addresses == c->builder.program.addresses)
        tutti_ccu_new_address(&c->builder);
    return take(TUTTI_CCU_ADDRESS, &c->taken.addresses);
}

static bool is_constant(tutti_ccu_value value, uint64_t number)
{
    return value.bank == TUTTI_CCU_CONSTANT && value.number == number;
}

tutti_ccu_value tutti_ccu_evaluate(tutti_ccu_compiler *c, tutti_ccu_value left,
                                   tutti_ccu_operation operation, tutti_ccu_value right)
{
    const bool adds = operation == TUTTI_CCU_ADD || operation == TUTTI_CCU_SUB;
    const bool scales = operation == TUTTI_CCU_MUL || operation == TUTTI_CCU_SHL;

    if ((adds && is_constant(right, 0)) || (scales && is_constant(left, 0)))
        return left;
    if ((operation == TUTTI_CCU_ADD && is_constant(left, 0)) ||
        (operation == TUTTI_CCU_MUL && is_constant(left, 1)))
        return right;

    const tutti_ccu_value result = tutti_ccu_take_variable(c);
    tutti_ccu_compute(&c->builder, result, left, operation, right);
    return result;
}

static tutti_ccu_value in_bytes(tutti_ccu_compiler *c, tutti_ccu_value elements)
{
    return tutti_ccu_evaluate(c, elements, TUTTI_CCU_SHL, c->arguments[TUTTI_CCU_SHIFT]);
}

tutti_ccu_value tutti_ccu_widened(tutti_ccu_compiler *c, tutti_ccu_value bytes, bool wide)
{
    return wide ? tutti_ccu_evaluate(c, bytes, TUTTI_CCU_SHL, c->arguments[TUTTI_CCU_WIDENING])
                : bytes;
}

static tutti_ccu_value load_from_block(tutti_ccu_compiler *c, int block, size_t member)
{
    const tutti_ccu_value address =
        tutti_ccu_evaluate(c, c->arguments[TUTTI_CCU_BLOCKS_ADDRESS], TUTTI_CCU_ADD,
                           tutti_ccu_constant((size_t)block * sizeof(tutti_block) + member));
    const tutti_ccu_value word = tutti_ccu_take_variable(c);

    tutti_ccu_load(&c->builder, address, word, 1);
    return word;
}

tutti_ccu_tile tutti_ccu_tile_of(tutti_ccu_compiler *c, tutti_ccu_value count)
{
    const tutti_ccu_value elements = tutti_ccu_evaluate(c, count, TUTTI_CCU_MIN, c->start);

    tutti_ccu_compute(&c->builder, elements, count, TUTTI_CCU_SUB, elements);
    tutti_ccu_compute(&c->builder, elements, elements, TUTTI_CCU_MIN, c->arguments[TUTTI_CCU_TILE]);
    return (tutti_ccu_tile){elements, in_bytes(c, elements)};
}

/* As tutti_element_at, but in bytes. */
static tutti_ccu_value byte_at(tutti_ccu_compiler *c, uint32_t cut, tutti_ccu_tile tile)
{
    tutti_ccu_builder *b = &c->builder;

    if (cut == 0 || cut == TUTTI_WHOLE)
        return cut ? tile.bytes : tutti_ccu_constant(0);

    const tutti_ccu_value at =
        tutti_ccu_evaluate(c, tile.elements, TUTTI_CCU_MUL, tutti_ccu_constant(cut));
    tutti_ccu_compute(b, at, at, TUTTI_CCU_SHR, tutti_ccu_constant(__builtin_ctz(TUTTI_WHOLE)));
    const tutti_ccu_label is_long =
        tutti_ccu_if(b, tutti_ccu_is(tile.elements, TUTTI_CCU_GE, TUTTI_LONG_TILE));
    tutti_ccu_compute(b, at, at, TUTTI_CCU_AND, tutti_ccu_constant(-(uint64_t)TUTTI_CUT_GRAIN));
    tutti_ccu_end_if(b, is_long);
    return in_bytes(c, at);
}

/* Even an empty block is a packet in the first pass, so that both ends compare their counts. */
static tutti_ccu_value need_for_start(tutti_ccu_compiler *c, tutti_ccu_value count,
                                      tutti_ccu_value bytes)
{
    tutti_ccu_builder *b = &c->builder;
    const tutti_ccu_value one = tutti_ccu_constant(1);
    const tutti_ccu_value need = tutti_ccu_evaluate(c, count, TUTTI_CCU_OR, c->start);

    tutti_ccu_compute(b, need, need, TUTTI_CCU_MIN, one);
    tutti_ccu_compute(b, need, need, TUTTI_CCU_XOR, one);
    tutti_ccu_compute(b, need, need, TUTTI_CCU_OR, bytes);
    return need;
}

static tutti_ccu_extent cut_out(tutti_ccu_compiler *c, tutti_span span, tutti_ccu_tile tile)
{
    const tutti_ccu_value offset = byte_at(c, span.from, tile), end = byte_at(c, span.to, tile);
    const tutti_ccu_value bytes = tutti_ccu_evaluate(c, end, TUTTI_CCU_SUB, offset);

    return (tutti_ccu_extent){offset, bytes, .is_needed = bytes};
}

tutti_ccu_extent tutti_ccu_extent_of(tutti_ccu_compiler *c, const tutti_task *task)
{
    if (!c->source.has_blocks)
        return cut_out(c, task->span, c->tile);

    const tutti_ccu_value count = load_from_block(c, task->block, offsetof(tutti_block, count));
    tutti_ccu_extent extent = cut_out(c, task->span, tutti_ccu_tile_of(c, count));
    if (task->span.from == 0)
        extent.is_needed = need_for_start(c, count, extent.bytes);
    return extent;
}

/* Of a block from the start of its buffer, or of a slot from the start of scratch. */
static tutti_ccu_value distance_of(tutti_ccu_compiler *c, const tutti_operand *operand)
{
    const tutti_ccu_value index = tutti_ccu_constant((uint64_t)operand->index);
    const bool is_output = operand->space == TUTTI_OUTPUT;

    if (operand->space == TUTTI_SCRATCH)
        return tutti_ccu_evaluate(c, index, TUTTI_CCU_MUL, c->arguments[TUTTI_CCU_SLOT_BYTES]);
    if (!c->source.has_blocks ||
        !(is_output ? c->traits->output_per_rank : c->traits->input_per_rank))
        return tutti_ccu_evaluate(c, index, TUTTI_CCU_MUL, c->block_bytes);

    const int first = is_output && c->traits->pairwise ? c->source.ranks : 0;
    return in_bytes(c, load_from_block(c, first + operand->index, offsetof(tutti_block, offset)));
}

tutti_ccu_place tutti_ccu_place_of(tutti_ccu_compiler *c, const tutti_operand *operand,
                                   tutti_ccu_value offset)
{
    if (operand->space == TUTTI_PEER)
        return tutti_ccu_peer((uint32_t)operand->index);

    const tutti_ccu_value bases[] = {[TUTTI_INPUT] = c->input,
                                     [TUTTI_OUTPUT] = c->output,
                                     [TUTTI_SCRATCH] = c->arguments[TUTTI_CCU_SCRATCH_ADDRESS]};
    const tutti_ccu_value distance = distance_of(c, operand);
    tutti_ccu_place place = tutti_ccu_local(take_address(c));

    place.wide = operand->wide && c->traits->reduces;
    tutti_ccu_compute(
        &c->builder, place.address, bases[operand->space], TUTTI_CCU_ADD,
        tutti_ccu_evaluate(c, distance, TUTTI_CCU_ADD, tutti_ccu_widened(c, offset, place.wide)));
    return place;
}
