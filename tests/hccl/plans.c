/* A plan knows no count and no address, so a few serve any number of calls. */
#include "harness/draw.h"
#include "harness/executors.h"
#include "harness/random.h"
#include "harness/trial.h"

#include <stdlib.h>

enum { CALLS = 10000 };

typedef struct workload {
    const char *promise, *forced;
    int operations[3];
    long most_plans;
} workload;

/* Ranks take turns, so that the last line is their own. */
static long destroy_and_count_plans(const rank *self)
{
    long plans = 0;

    for (int turn = 0; turn < self->size; turn++) {
        meet();
        if (turn != self->id)
            continue;
        expect_success(HcclCommDestroy(self->comm));
        const char *line = find_logged(" plans");
        expect(line && strstr(line, "made "));
        plans = strtol(strstr(line, "made ") + strlen("made "), NULL, 10);
    }
    return plans;
}

static void many_calls(rank *self)
{
    const workload *given = self->subject;

    self->comm = join(self, NULL);
    force(self, given->forced);
    for (int i = 0; i < CALLS; i++) {
        const operation *op = &operations[given->operations[i % LENGTH(given->operations)]];
        call what = draw_call(self, op, i % 100 ? 2 * KIB : MIB);
        what.type = type_of(HCCL_DATA_TYPE_UINT8);
        what.placement = draw_below(&self->own_dice, 2) ? IN_PLACE : APART;
        run(self, what);
    }

    const long plans = destroy_and_count_plans(self);
    if (plans < 1 || plans > given->most_plans)
        fail("%d calls made %ld plans", CALLS, plans);
}

int main(void)
{
    /* An algorithm has one plan for buffers that lie apart, and one for in place. */
    static const workload workloads[] = {
        {"of AlltoAllV share one plan", "", {ALL_TO_ALL_V, ALL_TO_ALL_V, ALL_TO_ALL_V}, 1},
        {"of three operators on Ring make five plans",
         "ring",
         {ALL_REDUCE, ALL_GATHER_V, ALL_TO_ALL_V},
         5},
        {"with a free choice make a handful", "", {ALL_REDUCE, ALL_GATHER, ALL_TO_ALL_V}, 12},
    };

    for (const workload *w = workloads; w < workloads + LENGTH(workloads); w++)
        test_job((job){many_calls, 3, .bare = true, .subject = w, .setting = {"TUTTI_LOG", "info"}},
                 "%d calls %s", CALLS, w->promise);
    return tap_done();
}
