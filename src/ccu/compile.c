/* The frame of a compiled program: its passes, their steps, and the strands of those. */
#include "ccu/compile_state.h"

#include <stdlib.h>

enum { FLAGS_IN_EVENT = 16 };

/* As much as a staging slot, so that a packet is one piece. Very many strands have one each. */
enum { BUFFERS_FOR_STRAND = 16, BUFFERS_FOR_STEP = 256 };

/* Each crossing has a flag of its own, as a wait clears it. */
static tutti_ccu_signal flag_of(tutti_ccu_compiler *c, size_t crossing)
{
    const uint32_t event = (uint32_t)(crossing / FLAGS_IN_EVENT);

    if (event >= c->builder.program.events)
        tutti_ccu_new_events(&c->builder, event + 1 - c->builder.program.events);
    return tutti_ccu_event(event, (uint16_t)(1U << crossing % FLAGS_IN_EVENT));
}

static void write_strand(tutti_ccu_compiler *c, int head)
{
    const tutti_weave *weave = &c->weave;

    c->first_buffer = c->taken.buffers;
    for (int task = head; task != TUTTI_NO_TASK; task = weave->stitches.at[task].next) {
        for (size_t i = 0; i < weave->crossings.count; i++)
            if (weave->crossings.at[i].to == task)
                tutti_ccu_wait(&c->builder, flag_of(c, i));
        tutti_ccu_write_task(c, task);
        for (size_t i = 0; i < weave->crossings.count; i++)
            if (weave->crossings.at[i].from == task)
                tutti_ccu_record(&c->builder, flag_of(c, i));
    }
}

static void write_strands_as_group(tutti_ccu_compiler *c)
{
    tutti_ccu_builder *b = &c->builder;
    const tutti_ccu_value total = tutti_ccu_constant(c->weave.strands);
    const uint32_t group =
        tutti_ccu_run_group(b, (tutti_ccu_cloning){.total = total, .first_cloned = total});

    for (int task = c->weave.first; task < c->weave.end; task++) {
        if (c->weave.stitches.at[task].head != task)
            continue;
        const tutti_ccu_label body = tutti_ccu_begin_body(b);
        write_strand(c, task);
        tutti_ccu_end_body(b, body);
        tutti_ccu_add_loop(b, group, (tutti_ccu_loop){body, .iterations = tutti_ccu_constant(1)});
    }
}

static void write_step(tutti_ccu_compiler *c)
{
    const tutti_ccu_registers of_pass = c->taken;
    const uint32_t share = BUFFERS_FOR_STEP / c->weave.strands;

    c->buffer_count = TUTTI_MAX(TUTTI_MIN(share, (uint32_t)BUFFERS_FOR_STRAND), 1);
    tutti_ccu_comment(&c->builder, "step %d", c->source.plan->tasks.at[c->weave.first].step);
    if (c->weave.strands == 1)
        write_strand(c, c->weave.first);
    else
        write_strands_as_group(c);
    c->taken = of_pass;
}

static void write_opening(tutti_ccu_compiler *c)
{
    tutti_ccu_builder *b = &c->builder;

    tutti_ccu_comment(b, "arguments 0 to 5: input, output, scratch, bytes of a slot, count, tile");
    tutti_ccu_comment(b, "6 to 10: log2 of an element's bytes, of its widening; type, reduction, "
                         "blocks");
    for (uint32_t i = 0; i < TUTTI_CCU_CALL_ARGUMENTS; i++) {
        c->arguments[i] = tutti_ccu_take_variable(c);
        tutti_ccu_load_argument(b, c->arguments[i], i);
    }
    c->input = c->arguments[TUTTI_CCU_INPUT_ADDRESS];
    c->output = c->arguments[TUTTI_CCU_OUTPUT_ADDRESS];
    c->block_bytes = tutti_ccu_evaluate(c, c->arguments[TUTTI_CCU_COUNT], TUTTI_CCU_SHL,
                                        c->arguments[TUTTI_CCU_SHIFT]);
    c->start = tutti_ccu_take_variable(c);
    tutti_ccu_assign(b, c->start, tutti_ccu_constant(0));
}

static void write_passes(tutti_ccu_compiler *c)
{
    tutti_ccu_builder *b = &c->builder;
    const tutti_ccu_value count = c->arguments[TUTTI_CCU_COUNT];

    tutti_ccu_comment(b, "a pass, over one tile of every block");
    const tutti_ccu_label passes = tutti_ccu_do(b);
    c->tile = tutti_ccu_tile_of(c, count);
    while (!b->is_out_of_memory && (size_t)c->weave.end < c->source.plan->tasks.count) {
        if (tutti_weave_next_step(&c->weave))
            write_step(c);
        else
            b->is_out_of_memory = true;
    }
    tutti_ccu_comment(b, "on to the next tile");
    tutti_ccu_compute(b, c->input, c->input, TUTTI_CCU_ADD, c->tile.bytes);
    tutti_ccu_compute(b, c->output, c->output, TUTTI_CCU_ADD, c->tile.bytes);
    tutti_ccu_compute(b, c->start, c->start, TUTTI_CCU_ADD, c->tile.elements);
    tutti_ccu_end_do(b, passes, (tutti_ccu_condition){c->start, TUTTI_CCU_LT, count});
}

tutti_status tutti_ccu_compile(const tutti_ccu_source *source, tutti_ccu_program *program)
{
    const tutti_plan *plan = source->plan;
    tutti_ccu_compiler c = {
        .source = *source,
        .traits = &tutti_operators[source->op],
        .weave.plan = plan,
        .places = calloc(TUTTI_MAX(plan->most_sources, plan->peers.count) + 1, sizeof *c.places),
    };

    c.builder.is_out_of_memory = !c.places;
    write_opening(&c);
    write_passes(&c);
    tutti_ccu_exchange(&c.builder, TUTTI_CCU_SETTLE, (tutti_ccu_message){0}, NULL);
    tutti_weave_free(&c.weave);
    free(c.places);
    return tutti_ccu_finish(&c.builder, program);
}
