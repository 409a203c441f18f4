#include "cli/listing.h"

#include "plan/words.h"

#include <stdio.h>

static const char *plural(bool is_one)
{
    return is_one ? "" : "s";
}

/* As in <tutti/algorithm.h>, a buffer with one block of many holds block `rank`. */
static int block_number(const tutti_script *script, tutti_space space, int index)
{
    const int size = script->shape.size;
    const bool is_own =
        space < TUTTI_SCRATCH && tutti_block_count(script->traits, size, space) <
                                     tutti_block_count(script->traits, size, TUTTI_SCRATCH);
    return is_own ? script->shape.rank : index;
}

static void print_ref(const tutti_script *script, const char *before, tutti_ref ref)
{
    ref.index = block_number(script, ref.space, ref.index);
    printf("%s%s", before, tutti_ref_in_words(ref).text);
}

static void print_verb(const tutti_script *script, const tutti_verb *verb)
{
    const tutti_ref *sources = &script->sources.at[verb->first_source];
    const tutti_words part = tutti_span_in_words(verb->span);

    if (verb->source_count > 1) {
        print_ref(script, "    reduce   ", verb->sink);
        fputs(part.text, stdout);
        for (uint32_t i = 0; i < verb->source_count; i++) {
            fputs(i ? " + " : " = ", stdout);
            print_ref(script, sources[i].space == TUTTI_PEER ? "from " : "", sources[i]);
        }
    } else if (sources->space == TUTTI_PEER) {
        print_ref(script, "    receive  ", verb->sink);
        fputs(part.text, stdout);
        print_ref(script, " from ", *sources);
    } else {
        print_ref(script, verb->sink.space == TUTTI_PEER ? "    send     " : "    copy     ",
                  *sources);
        fputs(part.text, stdout);
        print_ref(script, " to ", verb->sink);
    }
    putchar('\n');
}

static double blocks_sent(const tutti_script *script)
{
    uint64_t sent = 0;

    for (size_t i = 0; i < script->verbs.count; i++)
        if (script->verbs.at[i].sink.space == TUTTI_PEER)
            sent += script->verbs.at[i].span.to - script->verbs.at[i].span.from;
    return (double)sent / TUTTI_WHOLE;
}

void cli_list_script(const tutti_script *script)
{
    const double sent = blocks_sent(script);
    size_t next = 0;

    printf("\nRank %d: %d step%s, %.4g block%s sent\n", script->shape.rank, script->steps,
           plural(script->steps == 1), sent, plural(sent > 0.9999 && sent < 1.0001));
    for (int step = 0; step < script->steps; step++) {
        const size_t first = next;

        while (next < script->verbs.count && script->verbs.at[next].step == step)
            next++;
        printf("  step %d%s\n", step, next == first ? ": idle" : "");
        for (size_t i = first; i < next; i++)
            print_verb(script, &script->verbs.at[i]);
    }
}

static const char *primitive_of(const tutti_task *task, const tutti_operand *sources)
{
    bool reads = false;

    for (uint32_t i = 0; i < task->source_count; i++)
        reads |= sources[i].space == TUTTI_PEER;
    if (task->sink.space == TUTTI_PEER)
        return "write";
    if (task->source_count == 1)
        return reads ? "read" : "local copy";
    return reads ? "read with reduce" : "local reduce";
}

static void print_operand(const tutti_script *script, const char *before, tutti_operand operand)
{
    operand.index = block_number(script, operand.space, operand.index);
    printf("%s%s", before, tutti_operand_in_words(&operand).text);
}

/* The end of a step orders everything, so only tasks of the same step are worth naming. */
static void print_order(const tutti_plan *plan, const tutti_task *task)
{
    const tutti_operand *sources = tutti_sources_of(plan, task);
    const char *before = "; after ";
    int named = TUTTI_NO_TASK;

    for (uint32_t i = 0; i <= task->source_count; i++) {
        const int after = i < task->source_count ? sources[i].after : task->sink.after;
        if (after == TUTTI_NO_TASK || after == named || plan->tasks.at[after].step != task->step)
            continue;
        printf("%s#%d", before, after);
        before = ", ";
        named = after;
    }
}

static void print_task(const tutti_script *script, const tutti_plan *plan, size_t number)
{
    const tutti_task *task = &plan->tasks.at[number];
    const tutti_operand *sources = tutti_sources_of(plan, task);
    const tutti_task *rider = task->rider == TUTTI_NO_TASK ? NULL : &plan->tasks.at[task->rider];

    printf("    #%-4zu%-18s%s:", number, primitive_of(task, sources),
           tutti_piece_in_words(task->block, task->span, script->shape.size).text);
    for (uint32_t i = 0; i < task->source_count; i++)
        print_operand(script, i ? " + " : " ", sources[i]);
    print_operand(script, " -> ", task->sink);
    print_order(plan, task);
    if (rider && (rider->sink.space == TUTTI_PEER || rider->step == task->step))
        printf("; on AIV, #%d rides along", task->rider);
    putchar('\n');
}

void cli_list_plan(const tutti_script *script, const tutti_plan *plan)
{
    printf("\nRank %d as primitives: %zu task%s, %d scratch slot%s\n", script->shape.rank,
           plan->tasks.count, plural(plan->tasks.count == 1), plan->scratch_slots,
           plural(plan->scratch_slots == 1));
    for (size_t i = 0; i < plan->tasks.count; i++) {
        const int step = plan->tasks.at[i].step;

        if (step == plan->steps && (i == 0 || plan->tasks.at[i - 1].step != step))
            puts("  at the end, once the input is no longer needed");
        else if (i == 0 || plan->tasks.at[i - 1].step != step)
            printf("  step %d\n", step);
        print_task(script, plan, i);
    }
}
