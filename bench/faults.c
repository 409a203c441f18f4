/* faults.c - how soon faults are reported, and what waiting costs. See faults.sh.
 *
 * Each figure is the worst of any rank in any run. The jobs are those of the tests' harness.
 */
#include "../tests/faults/support.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

enum { RANKS = 8 };

static struct {
    _Atomic double struck_at;
    double figures[MOST_RANKS];
} * shared;

static double read_clock(clockid_t clock)
{
    struct timespec t;

    clock_gettime(clock, &t);
    return (double)t.tv_sec + (double)t.tv_nsec * 1e-9;
}

static double now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

static void record(const rank *self, double figure)
{
    if (figure > shared->figures[self->id])
        shared->figures[self->id] = figure;
}

static void warm_up(const rank *self)
{
    expect_sum(self->comm, 1, self->size);
    pause_for(0.2);
    meet();
}

static void death(rank *self)
{
    const bool *is_idle = self->subject;

    self->comm = join(self, NULL);
    warm_up(self);
    if (self->id == 0) {
        shared->struck_at = now();
        die();
    }
    expect((*is_idle ? await_failure : sum_until_failure)(self->comm) == HCCL_E_REMOTE);
    record(self, now() - shared->struck_at);
    expect_success(HcclCommDestroy(self->comm));
}

/* The odd one waits for a root that is itself waiting, so no packet shows the mismatch. */
static void mismatch(rank *self)
{
    int32_t value = 0;

    warm_up(self);
    const double start = now();
    HcclBroadcast(&value, 1, HCCL_DATA_TYPE_INT32, self->id == 0, self->comm, NULL);
    expect(await_failure(self->comm) == HCCL_E_PARA);
    record(self, now() - start);
    meet();
}

static void *abort_soon(void *comm)
{
    pause_for(0.2);
    shared->struck_at = now();
    expect_success(tutti_comm_abort(comm));
    return NULL;
}

static void abortion(rank *self)
{
    pthread_t thread;

    warm_up(self);
    if (self->id == 0) {
        expect(pthread_create(&thread, NULL, abort_soon, self->comm) == 0);
        expect(sum_until_failure(self->comm) == HCCL_E_SUSPENDING);
        record(self, now() - shared->struck_at);
        pthread_join(thread, NULL);
    }
    meet();
}

static void silence(rank *self)
{
    const bool is_loner = self->id == self->size - 1;

    warm_up(self);
    if (is_loner) {
        shared->struck_at = now();
        set_interface("wire", false);
    }
    expect(sum_until_failure(self->comm) == HCCL_E_REMOTE);
    record(self, now() - shared->struck_at);
    meet();
    if (is_loner)
        set_interface("wire", true);
}

static void crowd(rank *self)
{
    warm_up(self);
    const double start = now();
    for (int i = 0; i < 10000; i++)
        expect_sum(self->comm, 1, self->size);
    record(self, now() - start);
}

typedef struct waiting {
    int calls;
    double seconds; /* for which rank 0 is late for each */
} waiting;

static void cpu_share(rank *self)
{
    const waiting *w = self->subject;

    warm_up(self);
    const double start = now(), used = read_clock(CLOCK_PROCESS_CPUTIME_ID);
    if (!w->calls)
        pause_for(w->seconds);
    for (int i = 0; i < w->calls; i++) {
        if (self->id == 0)
            pause_for(w->seconds);
        expect_sum(self->comm, 1, self->size);
    }
    record(self, 100 * (read_clock(CLOCK_PROCESS_CPUTIME_ID) - used) / (now() - start));
}

static void measure(const char *what, job spec, int runs, double target, const char *unit)
{
    double worst = 0;

    memset(shared->figures, 0, sizeof shared->figures);
    for (int run = 0; run < runs; run++)
        test_job(spec, "run %d", run + 1);
    for (int id = 0; id < spec.size; id++)
        worst = shared->figures[id] > worst ? shared->figures[id] : worst;
    tap_ok(worst < target, "%s: %.3g %s (target %g)", what, worst, unit, target);
}

static job mortal(bool *is_idle)
{
    return (job){death, RANKS, .bare = true, .has_deaths = true, .subject = is_idle};
}

int main(void)
{
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return EXIT_FAILURE;

    measure("a death, in a call", mortal(&(bool){false}), 10, 1, "s");
    measure("a death, while idle", mortal(&(bool){true}), 10, 1, "s");
    measure("a mismatch", (job){mismatch, .size = RANKS}, 10, 2, "s");
    measure("an abort", (job){abortion, .size = RANKS}, 10, 1, "s");
    if (getenv("TUTTI_TEST_NETWORKS"))
        measure("a silent host", (job){silence, .size = RANKS}, 3, 10, "s");
    else
        measure("10,000 calls on 16 ranks", (job){crowd, .size = 16}, 3, 5, "s");
    measure("idle", (job){cpu_share, RANKS, .subject = &(waiting){0, 3}}, 1, 1, "%");
    measure("a long wait", (job){cpu_share, RANKS, .subject = &(waiting){1, 3}}, 1, 5, "%");
    measure("waits of 5 ms", (job){cpu_share, 2, .subject = &(waiting){400, 0.005}}, 1, 25, "%");
    return tap_done();
}
