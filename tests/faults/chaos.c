/* Rounds of random calls, during which random mishaps strike. See chaos.test.
 *
 * No round may hang, or report a wrong result as a success. Where the mishaps leave a way, every
 * rank that lives must also get to the end, by shrinking as often as it takes.
 */
#include "support.h"

#include "../hccl/harness/executors.h"
#include "../hccl/harness/random.h"
#include "../hccl/harness/trial.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum { MOST_MISHAPS = 3, MOST_SOCKETS = 256, CALLS_PER_POLL = 6, MOST_VAIN_SHRINKS = 4 };

/* The first two do no harm. */
typedef enum kind { STOP, LATE, KILL, ABORT, RESET, OUTAGE, KIND_COUNT } kind;

typedef struct mishap {
    kind kind;
    int rank;
    double at, lasts; /* seconds */
} mishap;

typedef struct plot {
    int size, count;
    const char *transports;
    bool has_hosts, uses_variables;
    bool strikes_at_start; /* times count from before the ranks meet, and not from after */
    mishap mishaps[MOST_MISHAPS];
    uint64_t seed;
} plot;

/* ---- Drawing a round ---- */

static double draw_seconds(uint64_t *dice, double most)
{
    const double share = (double)draw_below(dice, 1000) / 1000;
    return 1e-6 + most * share * share;
}

static kind draw_kind(uint64_t *dice, bool uses_tcp)
{
    static const kind kinds[] = {STOP, STOP,  LATE,  LATE,  KILL,  KILL,  KILL,
                                 KILL, ABORT, ABORT, RESET, RESET, RESET, OUTAGE};

    return kinds[draw_below(dice, LENGTH(kinds) - (uses_tcp ? 0 : 4))];
}

static plot draw_plot(uint64_t seed)
{
    uint64_t dice = mix(seed, 0);
    const uint64_t network = draw_below(&dice, 3);
    plot p = {.transports = network == 1 ? "tcp" : "shm,tcp", .has_hosts = network == 2};

    p.seed = seed;
    p.size = 2 + (int)draw_below(&dice, 6);
    p.uses_variables = draw_below(&dice, 2);
    p.strikes_at_start = draw_below(&dice, 3) == 0;
    p.count = 1 + (int)draw_below(&dice, MOST_MISHAPS);
    for (mishap *m = p.mishaps; m < p.mishaps + p.count; m++) {
        m->kind = draw_kind(&dice, network != 0);
        m->rank = (int)draw_below(&dice, (uint64_t)p.size);
        m->at = draw_seconds(&dice, 0.06);
        m->lasts = draw_seconds(&dice, m->kind == OUTAGE ? 4 : 0.4);
    }
    return p;
}

static bool has(const plot *p, kind wanted, int id)
{
    for (const mishap *m = p->mishaps; m < p->mishaps + p->count; m++)
        if (m->kind == wanted && (id < 0 || m->rank == id))
            return true;
    return false;
}

static bool is_harmless(const plot *p)
{
    return !has(p, KILL, -1) && !has(p, ABORT, -1) && !has(p, RESET, -1) && !has(p, OUTAGE, -1);
}

/* There is nothing to shrink before the ranks have met, and nobody to agree with in an outage. */
static bool leaves_a_way(const plot *p)
{
    return is_harmless(p) || (!p->strikes_at_start && !has(p, OUTAGE, -1));
}

/* ---- Mishaps ---- */

static _Atomic(HcclComm) present_comm;
static atomic_int late_by_us, mishaps_to_come;

/* A timer's signal also comes while the process is stopped. */
static void signal_in(double seconds, int signal)
{
    const long nanoseconds = (long)(seconds * 1e9);
    const struct itimerspec when = {
        .it_value = {nanoseconds / 1000000000, nanoseconds % 1000000000}};
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = signal};
    struct itimerspec again = when;
    timer_t timer;

    again.it_interval = when.it_value; /* the first may come before the stop that it is to end */
    expect(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    expect(timer_settime(timer, 0, &again, NULL) == 0);
}

/* Resets one of this process's TCP connections, as a firewall might. */
static void reset_a_connection(uint64_t dice)
{
    int sockets[MOST_SOCKETS], count = 0;

    for (int fd = 0; fd < MOST_SOCKETS; fd++) {
        struct sockaddr_storage peer = {0};
        socklen_t bytes = sizeof peer;
        if (getpeername(fd, (struct sockaddr *)&peer, &bytes) == 0 && peer.ss_family != AF_UNIX)
            sockets[count++] = fd;
    }
    if (count)
        (void)!connect(sockets[draw_below(&dice, (uint64_t)count)],
                       &(struct sockaddr){.sa_family = AF_UNSPEC}, sizeof(struct sockaddr));
}

static void *strike(void *argument)
{
    const mishap *m = argument;

    pause_for(m->at);
    if (m->kind == STOP) {
        signal_in(m->lasts + 1e-3, SIGCONT);
        raise(SIGSTOP);
    } else if (m->kind == LATE) {
        late_by_us += (int)(m->lasts * 1e6);
    } else if (m->kind == KILL) {
        die();
    } else if (m->kind == ABORT) {
        tutti_comm_abort(present_comm);
    } else if (m->kind == RESET) {
        reset_a_connection((uint64_t)(m->at * 1e9));
    } else {
        set_interface("lo", false);
        pause_for(m->lasts);
        set_interface("lo", true);
    }
    mishaps_to_come--;
    return NULL;
}

static void unleash(const plot *p, int id)
{
    for (const mishap *m = p->mishaps; m < p->mishaps + p->count; m++) {
        pthread_t thread;
        if (m->rank != id)
            continue;
        mishaps_to_come++;
        expect(pthread_create(&thread, NULL, strike, (void *)m) == 0);
        pthread_detach(thread);
    }
}

static void dawdle(void)
{
    pause_for(atomic_exchange(&late_by_us, 0) / 1e6);
}

/* ---- A rank ---- */

static void set_number(const char *name, int value)
{
    char text[16];

    snprintf(text, sizeof text, "%d", value);
    setenv(name, text, 1);
}

static void set_environment(const plot *p, int id)
{
    setenv("TUTTI_TRANSPORTS", p->transports, 1);
    if (p->has_hosts)
        set_number("TUTTI_HOST_ID", (int)(mix(p->seed, (uint64_t)id) % 3));
    set_number("RANK", id);
    set_number("WORLD_SIZE", p->size);
    setenv("MASTER_ADDR", "127.0.0.1", 1);
    setenv("MASTER_PORT", "20000", 1);
    if (!leaves_a_way(p)) {
        setenv("HCCL_CONNECT_TIMEOUT", "1", 1); /* for a rank that never comes */
        setenv("TUTTI_SILENCE_TIMEOUT", "2", 1);
    }
}

static bool join_in(rank *self, const plot *p)
{
    set_environment(p, self->id);
    const HcclRootInfo info = p->uses_variables ? (HcclRootInfo){0} : share_root_info(self);
    meet();
    if (p->strikes_at_start) {
        unleash(p, self->id);
        pause_for(has(p, LATE, self->id) ? 0.06 : 0);
        dawdle();
    }
    if (p->uses_variables ? tutti_comm_init(&self->comm)
                          : HcclCommInitRootInfo(self->size, &info, self->id, &self->comm))
        return false;
    present_comm = self->comm;
    if (!p->strikes_at_start) {
        meet();
        unleash(p, self->id);
    }
    return true;
}

static bool try_call(rank *self)
{
    const operation *op = &operations[draw_below(&self->common_dice, OPERATION_COUNT)];
    const size_t bytes = (size_t)4 << draw_below(&self->common_dice, 17);
    const executor *forced = draw_executor(&self->common_dice, op);
    call what = call_with_blocks(op, self, bytes);

    what.input.device = what.output.device = draw_below(&self->own_dice, 2);
    dawdle();
    trial t = trial_prepare(self, what);
    const bool is_issued = tutti_comm_set_algorithm(self->comm, forced->name) == HCCL_SUCCESS &&
                           trial_issue(&t) == HCCL_SUCCESS;
    const bool is_done = aclrtSynchronizeStream(self->stream) == ACL_SUCCESS && is_issued;
    if (is_done)
        trial_verify(&t);
    else
        trial_abandon(&t);
    return is_done;
}

/* Until a call fails, or no rank has a mishap to come. */
static bool work(rank *self, bool *may_be_over)
{
    for (int32_t to_come = 1; to_come;) {
        for (int i = 0; i < CALLS_PER_POLL; i++)
            if (!try_call(self))
                return false;
        const int32_t own = mishaps_to_come;
        *may_be_over = *may_be_over || !own;
        if (sum(self->comm, own, &to_come) != HCCL_SUCCESS)
            return false;
    }
    return true;
}

/* `ids` has the first number of each present rank. */
static void strike_off(rank *self, const plot *p, int *ids, bool may_be_over)
{
    uint32_t departed[MOST_RANKS], count, id;

    expect_success(tutti_comm_departed(self->comm, departed, MOST_RANKS, &count));
    while (count--) {
        int *gone = &ids[departed[count]];
        if (leaves_a_way(p) && !may_be_over && !has(p, KILL, *gone) && !has(p, ABORT, *gone))
            fail("rank %d was left behind for no reason", *gone);
        memmove(gone, gone + 1, (size_t)(ids + --self->size - gone) * sizeof *ids);
    }
    expect_success(HcclGetRankId(self->comm, &id));
    self->id = (int)id;
}

static bool shrink(rank *self)
{
    HcclComm survivors;

    if (tutti_comm_shrink(self->comm, &survivors) != HCCL_SUCCESS)
        return false;
    expect_success(HcclCommDestroy(self->comm));
    present_comm = self->comm = survivors;
    return true;
}

static bool get_through(rank *self, const plot *p)
{
    const int own_id = self->id;
    int ids[MOST_RANKS];
    bool may_be_over = false;

    for (int i = 0; i < self->size; i++)
        ids[i] = i;
    for (uint64_t shrinks = 1; !work(self, &may_be_over); shrinks++) {
        /* An outage never ends if its rank is killed, yet ranks of one host can still shrink. */
        const bool is_in_vain = has(p, OUTAGE, -1) && shrinks > MOST_VAIN_SHRINKS;
        if (is_harmless(p) || is_in_vain || !shrink(self))
            return false;
        strike_off(self, p, ids, may_be_over);
        expect(ids[self->id] == own_id);
        self->common_dice = mix(p->seed, shrinks);
    }
    return true;
}

static void play(rank *self)
{
    const plot *p = self->subject;
    const bool may_fail = !leaves_a_way(p) || has(p, ABORT, self->id); /* in its shrink */

    if (!(join_in(self, p) && get_through(self, p)) && !may_fail)
        fail("it gave up: %s", tutti_last_error());
    if (self->comm)
        expect_success(HcclCommDestroy(self->comm));
}

static void run_round(uint64_t seed)
{
    static const char *const names[] = {"stop", "late", "kill", "abort", "reset", "outage"};
    const plot p = draw_plot(seed);
    char story[128] = "";

    for (const mishap *m = p.mishaps; m < p.mishaps + p.count; m++)
        snprintf(story + strlen(story), 16, ", %s %d", names[m->kind], m->rank);
    set_interface("lo", true);
    test_job((job){play, p.size, .bare = true, .has_deaths = has(&p, KILL, -1), .subject = &p},
             "round %d: %d ranks on %s%s%s", (int)seed, p.size,
             p.has_hosts ? "several hosts" : p.transports, story,
             p.strikes_at_start ? ", from the start" : "");
}

int main(int argc, char **argv)
{
    if (argc < 2 || !getenv("TUTTI_TEST_IS_PRIVATE")) {
        fputs("This takes the loopback interface down, so only chaos.test may run it.\n", stderr);
        return 2;
    }
    load_executors();
    for (int i = 1; i < argc; i++)
        run_round(strtoull(argv[i], NULL, 10));
    return tap_done();
}
