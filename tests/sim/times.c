/* The simulator's times against figures worked out by hand.
 *
 * Links are so slow that what a CPU spends on tasks and copies is lost in the tolerance. So no
 * figure here depends on the costs that Tutti assumes.
 */
#include "rig.h"

#include <math.h>

/* In seconds: a step's latency, a byte's time, and a CPU's time for one end of a message. */
static const double alpha = 0.05, beta = 1e-6, overhead = 0.02;

static const double tolerance = 0.002;

static uint64_t picoseconds(double seconds)
{
    return (uint64_t)llround(seconds * 1e12);
}

static tutti_machine cluster_of(int hosts, int ranks_on_host, double latency, double byte_time)
{
    tutti_machine machine = machine_of(1, hosts, ranks_on_host);

    machine.tariffs[1].latency = picoseconds(latency);
    machine.tariffs[1].wire = picoseconds(1024 * byte_time);
    return machine;
}

static void expect_near(double got, double want, const char *promise)
{
    if (!tap_ok(fabs(got / want - 1) < tolerance, "%s", promise))
        tap_note("%.6f s, not %.6f", got, want);
}

/* Takes the machine over. */
static void expect(tutti_machine machine, const char *name, double bytes, double seconds,
                   const char *promise)
{
    expect_near(result_of(&machine, call_of(name, &machine, bytes)).seconds, seconds, promise);
    tutti_topology_free(&machine.topology);
}

static void test_a_rank_on_each_host(void)
{
    const double b = 100000; /* more than a packet */

    expect(cluster_of(5, 1, alpha, beta), "HostAllReduceSoleRing", 5 * b, 8 * (alpha + b * beta),
           "a ring pays latency and one block in each of 2(p-1) steps");
    expect(cluster_of(7, 1, alpha, beta), "HostReduceScatterSoleNHR", 7 * b,
           3 * alpha + 6 * b * beta, "NHR sends p-1 blocks, but pays latency only log p times");
    expect(cluster_of(8, 1, alpha, beta), "HostAllReduceSoleRHD", 8 * b, 6 * alpha + 14 * b * beta,
           "RHD does so twice");
    expect(cluster_of(8, 1, alpha, beta), "HostAllReduceSoleRecursiveDoubling", b,
           3 * (alpha + b * beta), "recursive doubling sends the whole vector log p times");
    expect(cluster_of(6, 1, alpha, beta), "HostAlltoAllSolePairwise", 6 * b, 5 * (alpha + b * beta),
           "Pairwise takes p-1 exchanges");
    expect(cluster_of(6, 1, alpha, beta), "HostAllGatherSoleMesh", 6 * b, alpha + 5 * b * beta,
           "a mesh pays latency once");
    expect(cluster_of(6, 1, alpha, beta), "HostScatterSoleStar", 6 * b, alpha + 5 * b * beta,
           "a root's messages leave its NIC in turn");
    expect(cluster_of(6, 1, alpha, beta), "HostGatherSoleStar", 6 * b, alpha + 5 * b * beta,
           "and enter it in turn");
}

static void test_shared_nics(void)
{
    const double n = 960000;

    expect(cluster_of(4, 1, 0, beta), "HostAllReduceSequenceMeshRing", n, 1.5 * n * beta,
           "each of 4 hosts sends 3/2 of the vector");
    expect(cluster_of(4, 6, 0, beta), "HostAllReduceSequenceMeshRing", n, 1.5 * n * beta,
           "and 6 ranks that share its NIC are no faster");
    expect(cluster_of(2, 4, alpha, beta), "HostAlltoAllSoleMesh", n, alpha + 16 * n / 8 * beta,
           "an AlltoAll between two hosts of 4 puts 16 blocks through a NIC");
    expect(cluster_of(2, 4, alpha, beta), "HostScatterSoleStar", n, alpha + 4 * n / 8 * beta,
           "what stays within a host does not pass its NIC");
}

static void test_layers(void)
{
    tutti_machine machine = machine_of(4, 3, 2);

    for (int layer = 0; layer < 3; layer++)
        machine.tariffs[layer].latency = picoseconds(alpha * pow(3, layer));
    expect(machine, "HostAllReduceSequenceMeshRingNHR", 96, 2 * (1 + 2 * 3 + 2 * 9) * alpha,
           "each step pays the latency of its own layer");

    machine = machine_of(2, 2, 1);
    machine.tariffs[1].wire = picoseconds(1024 * beta);
    machine.tariffs[2].wire = picoseconds(1024 * 5 * beta);
    expect(machine, "HostReduceScatterSequenceMeshRingRing", 400000, (200000 + 5 * 100000) * beta,
           "and each byte the bandwidth of its own");
}

static tutti_machine host_of(int ranks, int cpus, double message_time, double byte_time)
{
    tutti_machine machine = machine_of(1, 1, ranks);

    machine.cpus = cpus;
    machine.tariffs[0].sending = machine.tariffs[0].receiving = picoseconds(message_time);
    machine.tariffs[0].writing = machine.tariffs[0].reading = picoseconds(1024 * byte_time);
    return machine;
}

/* Messages go both ways here, so that none has to be acknowledged by itself. */
static void test_cpus(void)
{
    static const char doubling[] = "HostAllReduceSoleRecursiveDoubling";
    const double n = 40000, message = overhead + n * beta;

    expect(host_of(5, 5, overhead, 0), "HostAllGatherSoleMesh", 20, (4 + 4) * overhead,
           "a CPU sends and receives one message after another");
    expect(host_of(4, 4, overhead, beta), doubling, n, 2 * 2 * message,
           "in each of 2 exchanges a CPU writes the vector and reads one");
    expect(host_of(4, 2, overhead, beta), doubling, n, 2 * 2 * 2 * message,
           "4 ranks on 2 CPUs take twice as long");
    expect(host_of(4, 1, overhead, beta), doubling, n, 4 * 2 * 2 * message, "and on one, 4 times");
}

/* Cuts keep to cache lines, so half of 128 ranks get 16 elements each, and the others none. */
static void test_rounded_pieces(void)
{
    const double n = 4096, slow = 1000 * beta;
    tutti_machine machine = host_of(128, 1, 0, slow);

    machine.tariffs[0].writing = 0;
    expect(machine, "HostAllReduceSoleMeshTwoShot", n, 2 * 127 * n * slow,
           "a CPU pays for the bytes that move, however the cuts are rounded");
}

static void test_loans(void)
{
    const double b = PACKET;
    tutti_machine machine = host_of(2, 2, 0, beta);
    tutti_sim_call call = call_of("HostAllGatherSoleMeshMem2Mem", &machine, 2 * b);

    expect_near(result_of(&machine, call).seconds, 2 * b * beta, "ordinary memory is copied twice");
    call.can_lend = true;
    expect_near(result_of(&machine, call).seconds, b * beta, "and what a peer can read, once");
    tutti_topology_free(&machine.topology);
}

static void test_passes(void)
{
    const double tile = 40000, many = 1e6;
    tutti_machine machine = cluster_of(5, 1, alpha, beta);
    tutti_sim_call call = call_of("HostBroadcastSoleRing", &machine, 10 * tile);

    call.tile_bytes = (uint64_t)tile;
    expect_near(result_of(&machine, call).seconds, 4 * alpha + (5 + 10 - 2) * tile * beta,
                "s passes flow down a chain in the time of p+s-2");

    call = call_of("HostAllGatherSoleRing", &machine, 5 * 2.5 * tile);
    call.tile_bytes = (uint64_t)tile;
    expect_near(result_of(&machine, call).seconds, 4 * (3 * alpha + 2.5 * tile * beta),
                "round a ring each pass pays its latencies, the short last one too");

    call.count = (uint64_t)(many * tile / sizeof(float));
    const tutti_sim_result result = result_of(&machine, call);
    tap_ok(result.passes_run < result.passes, "of a million passes, only some are run");
    expect_near(result.seconds, many * 4 * (alpha + tile * beta), "but all are counted");
    tutti_topology_free(&machine.topology);
}

int main(void)
{
    test_a_rank_on_each_host();
    test_shared_nics();
    test_layers();
    test_cpus();
    test_rounded_pieces();
    test_loans();
    test_passes();
    return tap_done();
}
