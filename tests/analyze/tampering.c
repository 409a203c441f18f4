/* Lowering makes every schedule safe in place, so the checker's watch on memory is tested with
 * plans that are damaged after it. */
#include "../tap.h"
#include "analyze/check.h"

/* Two ranks exchange their inputs, and add. */
static void exchange(tutti_schedule *s, const tutti_shape *shape)
{
    tutti_send(s, shape->rank + 1, tutti_part(tutti_input(0), 1, 2));
    tutti_send(s, shape->rank + 1, tutti_part(tutti_input(0), 0, 2));
    for (int half = 1; half >= 0; half--) {
        tutti_recv(s, shape->rank + 1, tutti_part(tutti_scratch(0), half, 2));
        tutti_reduce(s, tutti_part(tutti_output(0), half, 2), tutti_part(tutti_input(0), half, 2),
                     tutti_part(tutti_scratch(0), half, 2));
    }
}

/* The tasks of its plan. In place, copies to the output follow. */
enum { SEND_HIGH, SEND_LOW, RECEIVE_HIGH, ADD_HIGH, RECEIVE_LOW, ADD_LOW };

static tutti_operand *sources_of(tutti_plan *plan, int task)
{
    return &plan->sources.at[plan->tasks.at[task].first_source];
}

static void nothing(tutti_plan *plan)
{
    (void)plan;
}

static void add_into_the_output(tutti_plan *plan)
{
    plan->tasks.at[ADD_LOW].sink = (tutti_operand){TUTTI_OUTPUT, .after = TUTTI_NO_TASK};
}

static void receive_into_the_output(tutti_plan *plan)
{
    plan->tasks.at[RECEIVE_LOW].sink = (tutti_operand){TUTTI_OUTPUT, .after = TUTTI_NO_TASK};
    sources_of(plan, SEND_LOW)->after = RECEIVE_LOW;
}

static void add_into_the_input(tutti_plan *plan)
{
    plan->tasks.at[ADD_LOW].sink.space = TUTTI_INPUT;
}

static void add_before_receiving(tutti_plan *plan)
{
    sources_of(plan, ADD_HIGH)[1].after = TUTTI_NO_TASK;
}

static void add_what_never_comes(tutti_plan *plan)
{
    sources_of(plan, ADD_LOW)[1].index = plan->scratch_slots++;
}

static void add_over_what_arrives(tutti_plan *plan)
{
    plan->tasks.at[ADD_LOW].sink = plan->tasks.at[RECEIVE_LOW].sink;
}

static void send_both_at_once(tutti_plan *plan)
{
    plan->tasks.at[SEND_LOW].sink.after = TUTTI_NO_TASK;
}

static void hide_the_overwriting(tutti_plan *plan)
{
    sources_of(plan, SEND_LOW)->overwritten = false;
}

static void take_away_scratch(tutti_plan *plan)
{
    plan->scratch_slots = 0;
}

static void drop_the_last_task(tutti_plan *plan)
{
    plan->tasks.count--;
}

/* Tampers with the plan of rank 1. */
static const char *fault_after(void (*tamper)(tutti_plan *), int alias)
{
    const tutti_algorithm algorithm = {"Pair", "", TUTTI_ALL_REDUCE, .expand = exchange};
    tutti_plan plans[2];
    const tutti_trial trial = {&tutti_operators[TUTTI_ALL_REDUCE], .size = 2, .plans = plans,
                               .aliases = (int[]){alias, alias}};

    for (int rank = 0; rank < 2; rank++)
        if (tutti_plan_make(&algorithm, &(tutti_shape){rank, .size = 2}, alias, &plans[rank]) !=
            TUTTI_OK)
            return "no plan";
    tamper(&plans[1]);
    const tutti_status status = tutti_check_trial(&trial);
    tutti_plan_free(&plans[0]);
    tutti_plan_free(&plans[1]);
    return status == TUTTI_OK ? "no fault" : tutti_error_message();
}

int main(void)
{
    static const struct {
        const char *promise;
        void (*tamper)(tutti_plan *);
        int alias;
        const char *words;
    } cases[] = {
        {"the plan is sound apart", nothing, TUTTI_APART, "no fault"},
        {"and in place", nothing, 0, "no fault"},
        {"a result may go straight to an output that is apart", add_into_the_output, TUTTI_APART,
         "no fault"},
        {"but not over an input that is being sent", add_into_the_output, 0,
         "in step 0, rank 1 writes output block 0 part 0/2..1/2, while another task reads"},
        {"an input is not read once it is overwritten", receive_into_the_output, 0,
         "in step 0, rank 1 reads input block 0 part 0/2..1/2, which the output has overwritten"},
        {"an overwritten input is marked so", hide_the_overwriting, 0,
         "in step 1, rank 1 writes output block 0 part 0/2..1/2, in place, over an input"},
        {"the input is never a sink", add_into_the_input, TUTTI_APART,
         "in step 0, rank 1 writes input block 0 part 0/2..1/2, which is not its to write"},
        {"only what was written is read", add_what_never_comes, TUTTI_APART,
         "in step 0, rank 1 reads scratch slot 1 part 0/2..1/2, which holds nothing yet"},
        {"a reader waits for its data", add_before_receiving, TUTTI_APART,
         "in step 0, rank 1 reads scratch slot 0 part 1/2..2/2, while another task writes it"},
        {"a step writes a place once", add_over_what_arrives, TUTTI_APART,
         "in step 0, rank 1 writes scratch slot 0 part 0/2..1/2, while another task writes it"},
        {"sends to one peer have an order", send_both_at_once, TUTTI_APART,
         "in step 0, rank 1 has two transfers with rank 0 in no fixed order"},
        {"scratch is as large as the plan says", take_away_scratch, TUTTI_APART,
         "in step 0, rank 1 writes scratch slot 0 part 1/2..2/2, which is not its to write"},
        {"all of the output is written", drop_the_last_task, TUTTI_APART,
         "on rank 1, output block 0 part 0/2..1/2, which no step changes, holds nothing"},
    };

    for (size_t i = 0; i < TUTTI_COUNT(cases); i++)
        tap_contains(fault_after(cases[i].tamper, cases[i].alias), cases[i].words, "%s",
                     cases[i].promise);
    return tap_done();
}
