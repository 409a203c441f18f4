#include "ccu/weave.h"

#include <stdlib.h>

/* A send that has its link to itself, so that it holds nothing up by waiting for companions. */
static bool is_lone_send(const tutti_weave *weave, const tutti_task *task)
{
    return task->sink.space == TUTTI_PEER && task->more == 0 && task->sink.after < weave->first;
}

static bool have_one_source(const tutti_plan *plan, const tutti_task *a, const tutti_task *b)
{
    const tutti_operand *x = tutti_sources_of(plan, a), *y = tutti_sources_of(plan, b);

    return x->space == y->space && x->index == y->index && x->after == y->after &&
           x->overwritten == y->overwritten;
}

static void gather_companions(tutti_weave *weave, int leader)
{
    const tutti_task *tasks = weave->plan->tasks.at;
    tutti_stitch *stitches = weave->stitches.at;
    int last = leader;

    for (int i = tasks[leader].rider; i != TUTTI_NO_TASK && i < weave->end; i = tasks[i].rider) {
        if (stitches[i].head == i && is_lone_send(weave, &tasks[i]) &&
            have_one_source(weave->plan, &tasks[leader], &tasks[i])) {
            stitches[i].head = TUTTI_NO_TASK;
            last = stitches[last].companion = i;
        }
    }
}

static bool put_after(tutti_weave *weave, int number, int before)
{
    tutti_stitch *own = &weave->stitches.at[number];

    if (before < weave->first)
        return true;

    tutti_stitch *other = &weave->stitches.at[before];
    if (own->head == number && other->next == TUTTI_NO_TASK) {
        other->next = number;
        own->head = other->head;
    }
    return own->head == other->head ||
           tutti_array_push(&weave->crossings, (tutti_crossing){before, number});
}

static bool stitch(tutti_weave *weave, int number)
{
    const tutti_task *task = &weave->plan->tasks.at[number];
    bool has_room = put_after(weave, number, task->sink.after);

    for (uint32_t i = 0; has_room && i < task->source_count; i++)
        has_room = put_after(weave, number, tutti_sources_of(weave->plan, task)[i].after);
    if (is_lone_send(weave, task))
        gather_companions(weave, number);
    weave->strands += weave->stitches.at[number].head == number;
    return has_room;
}

bool tutti_weave_next_step(tutti_weave *weave)
{
    const tutti_task *tasks = weave->plan->tasks.at;
    const size_t count = weave->plan->tasks.count;

    if (!tutti_array_reserve(&weave->stitches, count))
        return false;
    weave->first = weave->end;
    weave->strands = 0;
    weave->crossings.count = 0;
    for (; weave->end < (int)count && tasks[weave->end].step == tasks[weave->first].step;
         weave->end++)
        weave->stitches.at[weave->end] = (tutti_stitch){weave->end, TUTTI_NO_TASK, TUTTI_NO_TASK};

    for (int i = weave->first; i < weave->end; i++)
        if (weave->stitches.at[i].head != TUTTI_NO_TASK && !stitch(weave, i))
            return false;
    return true;
}

void tutti_weave_free(tutti_weave *weave)
{
    free(weave->stitches.at);
    free(weave->crossings.at);
}
