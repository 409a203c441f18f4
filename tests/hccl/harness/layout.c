#include "layout.h"

#include "random.h"

uint64_t count_between(const call *what, int from, int to)
{
    const operation *op = what->operation;
    const uint64_t noise =
        mix(mix(~what->seed, op->output_per_rank ? from : 0), op->input_per_rank ? to : 0);

    if (!op->uneven || what->spread == EVEN)
        return op->has_data ? what->count : 0;
    if (noise % 4 < (what->spread == SPARSE ? 3 : 1))
        return 0;
    return what->count - noise / 4 % (what->count + 1);
}

static void shuffle(int *order, int size, uint64_t *dice)
{
    for (int i = 1; i < size; i++) {
        const int other = (int)draw_below(dice, i + 1), moved = order[other];
        order[other] = order[i];
        order[i] = moved;
    }
}

/* The blocks of the input or the output of rank `id`. */
static blocks arrange(const call *what, int size, int id, bool input)
{
    const operation *op = what->operation;
    const bool scattered = op->uneven && what->spread != EVEN && op != &operations[ALL_TO_ALL_VC];
    uint64_t dice = mix(what->seed, op == &operations[ALL_TO_ALL_V] ? 2 * id + input : -1);
    int order[MOST_RANKS];
    blocks result = {0};
    uint64_t end = 0;

    if (!(input ? op->input_per_rank : op->output_per_rank))
        return result;
    for (int i = 0; i < size; i++)
        order[i] = i;
    if (scattered)
        shuffle(order, size, &dice);
    for (int i = 0; i < size; i++) {
        const int peer = order[i];
        result.counts[peer] = input ? count_between(what, id, peer) : count_between(what, peer, id);
        result.displacements[peer] = end + (scattered ? draw_below(&dice, 3) * 7 : 0);
        end = result.displacements[peer] + result.counts[peer];
    }
    return result;
}

static uint64_t end_of(const blocks *all)
{
    uint64_t end = 0;

    for (int i = 0; i < MOST_RANKS; i++)
        if (all->counts[i] && all->displacements[i] + all->counts[i] > end)
            end = all->displacements[i] + all->counts[i];
    return end;
}

static void add_span(layout *l, const call *what, const rank *self, int from)
{
    const int sender = from == REDUCED ? self->id : from;
    const span part = {from, arrange(what, self->size, sender, true).displacements[self->id],
                       l->received.displacements[sender], count_between(what, sender, self->id)};

    if (part.count)
        l->spans[l->span_count++] = part;
}

layout lay_out(const call *what, const rank *self)
{
    const operation *op = what->operation;
    const uint64_t own_count = count_between(what, self->id, self->id);
    const bool is_root = self->id == what->root;
    layout l = {.sent = arrange(what, self->size, self->id, true),
                .received = arrange(what, self->size, self->id, false)};

    if (op != &receiving && (is_root || !op->from_root))
        l.input_count = op->input_per_rank ? end_of(&l.sent) : own_count;
    l.output_count = op->output_per_rank ? end_of(&l.received) : own_count;

    if (op == &sending || (op->to_root && !is_root))
        return l;
    if (op->output_per_rank)
        for (int from = 0; from < self->size; from++)
            add_span(&l, what, self, from);
    else
        add_span(&l, what, self, op->reduces ? REDUCED : what->root);
    return l;
}
