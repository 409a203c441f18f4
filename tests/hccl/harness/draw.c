#include "draw.h"

#include "random.h"

#include <math.h>

const operation *draw_operation(rank *self)
{
    return &operations[draw_below(&self->common_dice, OPERATION_COUNT)];
}

/* Often a power of two or its neighbour, since slots and passes end there. */
static uint64_t draw_count(uint64_t *dice, uint64_t most)
{
    const uint64_t power = UINT64_C(1) << draw_below(dice, ilogb((double)most + 1) + 1);

    if (draw_below(dice, 3) == 0)
        return power - 1 + draw_below(dice, 3);
    return power - draw_below(dice, power / 2 + 1);
}

call draw_call(rank *self, const operation *op, size_t most_bytes)
{
    uint64_t *dice = &self->common_dice;
    call what = {.operation = op};

    do
        what.type = &data_types[draw_below(dice, TYPE_COUNT)];
    while (!accepts(op, what.type));
    what.reduction = (HcclReduceOp)draw_below(dice, REDUCTION_COUNT);
    what.values = (values)draw_below(dice, VALUES_COUNT);
    what.root = (int)draw_below(dice, self->size);
    what.spread = (spread)draw_below(dice, SPREAD_COUNT);
    what.count =
        draw_count(dice, most_bytes / what.type->bytes / (counts_one_block(op) ? self->size : 1));
    return draw_buffers(self, what);
}

static memory draw_memory(uint64_t *dice)
{
    memory kind = {.device = draw_below(dice, 2)};

    if (draw_below(dice, 4) == 0)
        kind.skew = (unsigned)draw_below(dice, 64);
    return kind;
}

call draw_buffers(rank *self, call what)
{
    static const placement placements[] = {APART,    APART,       APART,  IN_PLACE,
                                           IN_PLACE, OTHER_BLOCK, SHIFTED};

    what.placement = placements[draw_below(&self->own_dice, LENGTH(placements))];
    what.input = draw_memory(&self->own_dice);
    what.output = draw_memory(&self->own_dice);
    what.omits_unused = draw_below(&self->own_dice, 2);
    return what;
}
