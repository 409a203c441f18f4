/* Links over the two devices of vm.sh. It runs without the privilege that lifts ulimit -l. */
#include "support.h"

#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

enum { COPIED_BYTES = 512 * KIB, LENT_BYTES = 5 * MIB + 1 }; /* a loan is pinned in two parts */

static void plug_in(const rank *self)
{
    take_own_host(self);
    set("TUTTI_LOG", "info");
    set("TUTTI_RDMA_DEVICE", self->id % 2 ? "rxe1:1" : "rxe0");
}

static call bytes(size_t count, uint64_t seed)
{
    return (call){.type = type_of(HCCL_DATA_TYPE_UINT8), .count = count, .seed = seed};
}

/* From rank 0 to rank 1. */
static call half_of(const rank *self, size_t count)
{
    return self->id ? receive_from(0, bytes(count, count)) : send_to(1, bytes(count, count));
}

/* Sets up the links of both lanes. Nothing else is sent before all ranks are done with that. */
static void join_and_link(rank *self)
{
    self->comm = join(self, NULL);
    expect_success(HcclBarrier(self->comm, NULL));
    run(self, half_of(self, 1));
    meet();
}

static void shell(const char *command)
{
    expect(system(command) == 0); /* NOLINT(cert-env33-c): the commands are fixed */
}

static size_t number_after(const char *line, const char *word)
{
    expect(line && strstr(line, word));
    return strtoull(strstr(line, word) + strlen(word), NULL, 10);
}

static size_t number_in(const char *name, const char *word)
{
    char text[4096] = "";
    FILE *file = fopen(name, "r");

    expect(file && fread(text, 1, sizeof text - 1, file) > 0);
    fclose(file);
    return number_after(text, word);
}

/* ---- Queue pairs ---- */

static size_t counted(int pair, const char *verb)
{
    char text[64];

    snprintf(text, sizeof text, "to rank 1 by queue pair %d of rxe0:1, GID 1", pair);
    return number_after(find_logged(text), verb);
}

static void spread_evenly(rank *self)
{
    static const char wire[] = "/sys/class/net/wire0/statistics/tx_bytes";
    const size_t before = number_in(wire, "");

    plug_in(self);
    set("HCCL_RDMA_QPS_PER_CONNECTION", self->id ? "4" : "32");
    set("HCCL_MULTI_QP_THRESHOLD", "256");
    self->comm = join(self, NULL);
    for (int i = 0; i < 2; i++)
        run(self, half_of(self, COPIED_BYTES));
    run(self, half_of(self, 2 * MIB));
    part(self);

    expect(count_logged("to rank 1 by queue pair") == 4);
    for (int pair = 0; pair < 4; pair++)
        expect(counted(pair, "wrote ") == 256 * KIB && counted(pair, "lent ") == 512 * KIB);
    expect(number_in(wire, "") - before >= 3 * MIB);
    expect(number_in("/proc/self/status", "VmPin:") == 0);
}

static void stay_below_threshold(rank *self)
{
    plug_in(self);
    set("HCCL_RDMA_QPS_PER_CONNECTION", "2");
    self->comm = join(self, NULL);
    run(self, half_of(self, 300 * KIB));
    part(self);
    expect(counted(0, "wrote ") == 300 * KIB && counted(1, "wrote ") == 0);
}

/* Lost packets are sent again, so that those of other queue pairs overtake them. */
static void keep_order(rank *self)
{
    plug_in(self);
    set("HCCL_RDMA_QPS_PER_CONNECTION", "3");
    set("HCCL_MULTI_QP_THRESHOLD", "1");
    set("HCCL_BUFFSIZE", "1");
    set("HCCL_RDMA_TIMEOUT", "16");
    set("HCCL_RDMA_RETRY_CNT", "7");
    join_and_link(self);
    if (self->id == 0)
        shell("tc qdisc add dev wire0 root netem loss 2%");
    run(self, call_with_blocks(&operations[ALL_REDUCE], self, 400 * KIB));
    run(self, half_of(self, MIB));
    part(self);
    if (self->id == 0)
        shell("tc qdisc delete dev wire0 root");
}

/* Tiles are too short to lend, and the AlltoAllV forms have none. So loans follow copies. */
static void lend_in_collectives(rank *self)
{
    static const int tested[] = {ALL_REDUCE, ALL_TO_ALL_V, ALL_GATHER, ALL_TO_ALL_VC};

    plug_in(self);
    self->comm = join(self, NULL);
    for (size_t i = 0; i < LENGTH(tested); i++) {
        call what = call_with_blocks(&operations[tested[i]], self, MIB + 4);
        what.placement = IN_PLACE;
        run(self, what);
    }
    part(self);
    expect(counted(0, "lent ") >= 2 * MIB);
}

static void mix_with_shm(rank *self)
{
    uint64_t within_host, between_hosts;

    set("TUTTI_LOG", "info");
    set("TUTTI_HOST_ID", self->id < 2 ? "a" : "b");
    self->comm = join(self, NULL);
    run(self, call_with_blocks(&operations[ALL_TO_ALL], self, 8 * KIB));
    expect_success(tutti_comm_traffic(self->comm, TUTTI_PATH_STAGED, &within_host));
    expect_success(tutti_comm_traffic(self->comm, TUTTI_PATH_NETWORK, &between_hosts));
    expect(between_hosts > 0 && (within_host > 0) == (self->id < 2));
    part(self);
    expect(count_logged("by queue pair") > 0 && count_logged("warn") == 0);
}

/* ---- Limits ---- */

static void limit_locking(size_t bytes)
{
    expect(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){bytes, bytes}) == 0);
}

static void pin_less(rank *self)
{
    plug_in(self);
    limit_locking(self->id ? 8 * MIB : 512 * KIB);
    self->comm = join(self, NULL);
    run(self, call_with_blocks(&operations[ALL_TO_ALL], self, 200 * KIB));
    if (self->id < 2)
        run(self, half_of(self, MIB));
    part(self);
    expect(counted(0, "wrote ") > 0 && count_logged("warn") == 0);
}

static void fall_back(rank *self)
{
    plug_in(self);
    if (self->id > 0)
        limit_locking(64 * KIB);
    self->comm = join(self, NULL);
    expect_working(self);
    part(self);
    expect(count_logged("by queue pair") == 0 && count_logged("all ranks use tcp") == 1);
    expect(find_logged("rank 1 cannot, as it needs to lock") && find_logged("limit is 64 KiB"));
}

static void demand_verbs(rank *self)
{
    plug_in(self);
    set("TUTTI_TRANSPORTS", "verbs");
    if (self->id == 1)
        limit_locking(64 * KIB);
    expect_no_communicator(self, HCCL_E_NOT_SUPPORT,
                           self->id == 1 ? "ulimit -l" : "rank 1 does not offer verbs");
}

static void differ_in_address(rank *self)
{
    plug_in(self);
    set("TUTTI_RDMA_GID_INDEX", self->id ? "0" : "1");
    self->comm = join(self, NULL);

    /* The one that is slower to notice may hear it from the other first. */
    uint64_t results[MOST_RANKS];
    const HcclResult result = HcclBarrier(self->comm, NULL);
    expect_failure(result, result == HCCL_E_REMOTE ? result : HCCL_E_ROCE_CONNECT,
                   "link-local RoCE v2");
    exchange(self, result, results);
    expect(results[0] == HCCL_E_ROCE_CONNECT || results[1] == HCCL_E_ROCE_CONNECT);
    part(self);
}

/* ---- Ends ---- */

static void be_late(rank *self)
{
    plug_in(self);
    join_and_link(self);
    if (self->id == 0)
        sleep(3); /* some heartbeats */
    run(self, half_of(self, 2));
    part(self);
}

static void exit_at_once(rank *self)
{
    const size_t count = *(const size_t *)self->subject;

    plug_in(self);
    self->comm = join(self, NULL);
    self->stream = NULL;
    trial t = trial_start(self, half_of(self, count));
    if (count < MIB) /* else that would take too long for "at once" */
        trial_verify(&t);
    _exit(EXIT_SUCCESS);
}

/* To its peer, that is the same as being killed. The victim's call is under way, as its peer has
 * not begun. */
static void die(rank *self)
{
    const bool is_victim = self->id == *(const int *)self->subject;
    uint64_t processes[MOST_RANKS];

    plug_in(self);
    join_and_link(self);
    trial t = trial_prepare(self, half_of(self, LENT_BYTES));
    if (is_victim)
        expect_success(trial_issue(&t));
    exchange(self, (uint64_t)getpid(), processes);
    if (is_victim)
        _exit(EXIT_SUCCESS);
    while (kill((pid_t)processes[!self->id], 0) == 0)
        usleep(10000);

    t.arguments.stream = NULL;
    expect_failure(trial_issue(&t), HCCL_E_REMOTE, "rank");
    trial_abandon(&t);
    expect_success(HcclCommDestroy(self->comm));
}

static void recall_loan(rank *self)
{
    plug_in(self);
    join_and_link(self);
    trial t = trial_prepare(self, half_of(self, MIB));
    if (self->id == 0) {
        expect_success(trial_issue(&t));
        expect_success(HcclCommDestroy(self->comm));
        expect(aclrtSynchronizeStream(self->stream) != ACL_SUCCESS);
    }
    meet();
    if (self->id == 1) {
        t.arguments.stream = NULL;
        expect_failure(trial_issue(&t), HCCL_E_REMOTE, "rank 0");
        expect_success(HcclCommDestroy(self->comm));
    }
    trial_abandon(&t);
    meet();
}

typedef struct outage {
    const char *cut, *mend;
    call (*waits)(int peer, call what);
} outage;

/* The ranks' sockets go by loopback, and stay up. Only rank 0 calls, so that nobody tells it. */
static void lose_link(rank *self)
{
    const outage *how = self->subject;

    plug_in(self);
    set("HCCL_RDMA_TIMEOUT", "16");
    set("HCCL_RDMA_RETRY_CNT", "6");
    join_and_link(self);
    if (self->id == 0) {
        shell(how->cut);
        trial t = trial_prepare(self, how->waits(1, bytes(100, 1)));
        t.arguments.stream = NULL;
        expect_failure(trial_issue(&t), HCCL_E_REMOTE, "RDMA link from rank 0 to rank 1 by rxe0");
        trial_abandon(&t);
        shell(how->mend);
    }
    meet();
    part(self);
}

static void test(void (*body)(rank *self), int size, const void *subject, const char *promise)
{
    test_job((job){body, size, .bare = true, .subject = subject}, "%s", promise);
}

int main(void)
{
    static const outage silent = {"tc qdisc add dev wire0 root netem loss 100%",
                                  "tc qdisc delete dev wire0 root", receive_from};
    static const outage down = {"ip link set wire1 down", "ip link set wire1 up", send_to};

    test(spread_evenly, 2, NULL, "writes and reads are spread evenly over the queue pairs");
    test(stay_below_threshold, 2, NULL, "less than the threshold takes one queue pair");
    test(keep_order, 2, NULL, "a lossy cable changes no result");
    test(lend_in_collectives, 2, NULL, "collectives lend long blocks, and write tiles");
    test(mix_with_shm, 3, NULL, "by default, one collective mixes shm and verbs");
    test(pin_less, 3, NULL, "under ulimit -l of 512 KiB and 8 MiB, links pin less");
    test(fall_back, 3, NULL, "if some ranks may lock only 64 KiB, all use TCP and say why once");
    test(demand_verbs, 3, NULL, "and if only verbs is allowed, all fail");
    test(differ_in_address, 2, NULL, "GIDs of different kinds are reported");
    test(be_late, 2, NULL, "a late peer is waited for");
    test(exit_at_once, 2, &(size_t){COPIED_BYTES}, "ranks may exit as soon as a copy has passed");
    test(exit_at_once, 2, &(size_t){LENT_BYTES}, "ranks may exit as soon as a loan has passed");
    test(die, 2, &(int){0}, "a sender's death fails its receiver");
    test(die, 2, &(int){1}, "a receiver's death fails its sender");
    test(recall_loan, 2, NULL, "a loan that was called back cannot be read");
    test(lose_link, 2, &silent, "a rank that only waits notices a cut cable");
    test(lose_link, 2, &down, "a link that goes down fails its sender");
    return tap_done();
}
