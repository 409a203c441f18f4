/* Random sequences of calls on one communicator, where any call may follow any other. */
#include "harness/draw.h"
#include "harness/executors.h"
#include "harness/random.h"
#include "harness/trial.h"

/* Divided by the rank count, so that all jobs take about as long. */
enum { CALLS_OF_ALL_RANKS = 1200, LONGEST_QUEUE = 12 };

/* All ranks draw it, but only the two ends take part. Returns whether this rank is one. */
static bool start_random_transfer(rank *self, trial *t)
{
    call what = draw_call(self, &sending, 2 * MIB);
    const int receiver = what.root;
    const int sender =
        (receiver + 1 + (int)draw_below(&self->common_dice, self->size - 1)) % self->size;

    what.seed = draw(&self->common_dice);
    if (self->id != sender && self->id != receiver)
        return false;
    *t = trial_start(self,
                     self->id == sender ? send_to(receiver, what) : receive_from(sender, what));
    return true;
}

static bool start_random_call(rank *self, trial *t)
{
    if (self->size > 1 && draw_below(&self->common_dice, 5) == 0)
        return start_random_transfer(self, t);

    const operation *op = draw_operation(self);
    const bool automatic = draw_below(&self->common_dice, 5) == 0;

    force(self, automatic ? "" : draw_executor(&self->common_dice, op)->name);
    *t = trial_start(self, draw_call(self, op, 2 * MIB));
    return true;
}

/* Each rank synchronizes when it likes, so ranks run ahead of each other. */
static void random_sequence(rank *self)
{
    trial queue[LONGEST_QUEUE];

    for (int left = CALLS_OF_ALL_RANKS / self->size / shrinkage(); left > 0;) {
        const int wanted = 1 + (int)draw_below(&self->own_dice, LONGEST_QUEUE);
        int queued = 0;

        for (; queued < wanted && left > 0; left--)
            queued += start_random_call(self, &queue[queued]);
        finish_all(queue, queued);
    }
}

int main(void)
{
    static const int sizes[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 16};

    load_executors();
    for (size_t i = 0; i < LENGTH(sizes); i++) {
        for (int threads = 0; threads <= 1; threads++)
            test_job((job){random_sequence, sizes[i], .threads = threads},
                     "a random sequence is right on %d %s", sizes[i], kind_of_ranks(threads));
        test_job((job){random_sequence, sizes[i], .setting = {"HCCL_BUFFSIZE", "1"}},
                 "a random sequence is right on %d processes with little staging memory", sizes[i]);
    }
    return tap_done();
}
