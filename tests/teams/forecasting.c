/* Costs on large clusters, which are extrapolated, against those of the real plans. */
#include "analyze/cost.h"
#include "analyze/forecast.h"
#include "select/selector.h"
#include "setting.h"

#include <math.h>

enum { KIB = 1 << 10, MIB = 1 << 20, MOST_RANKS = 1024 };

static tutti_selector selector_for(const tutti_registry *families, int hosts, int on_host)
{
    const int ranks = hosts * on_host;
    tutti_machine machine = {ranks, ranks, .packet_bytes = 256 * KIB, .window_bytes = MIB / 2};
    int host_of[MOST_RANKS];

    for (int rank = 0; rank < ranks; rank++)
        host_of[rank] = rank / on_host;
    machine.topology = topology_of(host_of, ranks, hosts);
    tutti_machine_assume(&machine, true);

    tutti_selector selector = {.machine = machine};
    require(tutti_registry_copy(&selector.registry, families));
    return selector;
}

static double real_cost(const tutti_executor *executor, const tutti_machine *machine,
                        uint64_t bytes)
{
    tutti_profile profile;

    require(tutti_profile_make(executor->algorithm, machine, 0, &profile));
    const uint64_t tile = tutti_tile_bytes(&profile, machine, 0);
    return (double)tutti_cost(executor, &profile, machine, tile, bytes).total;
}

/* Of each algorithm, only its first executor is looked at. */
static bool is_first_of_its_kind(const tutti_bids *bids, const tutti_bid *bid)
{
    for (const tutti_bid *other = bids->at; other < bid; other++)
        if (other->candidate == bid->candidate)
            return false;
    return !bid->obstacle;
}

static void test_choice(tutti_selector *selector, tutti_operator op, uint64_t bytes)
{
    const tutti_machine *machine = &selector->machine;
    tutti_bids bids = {0};
    double best = INFINITY;

    require(tutti_selector_rank(selector, (tutti_question){op, .block_bytes = bytes}, &bids));
    for (const tutti_bid *bid = bids.at; bid < bids.at + bids.count; bid++)
        if (is_first_of_its_kind(&bids, bid))
            best = fmin(best, real_cost(bid->executor, machine, bytes));

    const double chosen = real_cost(bids.at->executor, machine, bytes);
    const double forecast = (double)bids.at->estimate;
    tap_note("%s: %.0f us forecast, %.0f real; the best takes %.0f", bids.at->executor->name,
             forecast / 1e6, chosen / 1e6, best / 1e6);
    tap_ok(chosen <= 1.25 * best && fabs(forecast / chosen - 1) <= 0.25,
           "on %d ranks of %d hosts, the choice for %s of %zu bytes and its cost are within 25%%",
           machine->ranks, machine->topology.counts[0], tutti_operators[op].name, (size_t)bytes);
    free(bids.at);
}

static void test_cluster(const tutti_registry *families, int hosts, int on_host)
{
    tutti_selector selector = selector_for(families, hosts, on_host);

    tap_ok(tutti_needs_forecast(&selector.machine), "%d hosts of %d are forecast", hosts, on_host);
    test_choice(&selector, TUTTI_ALL_REDUCE, KIB);
    test_choice(&selector, TUTTI_ALL_REDUCE, 64 * MIB);
    test_choice(&selector, TUTTI_ALL_GATHER, 64 * KIB);
    test_choice(&selector, TUTTI_BROADCAST, KIB);
    tutti_topology_free(&selector.machine.topology);
    tutti_selector_close(&selector);
}

int main(void)
{
    tutti_registry families = built_families();

    test_cluster(&families, 128, 8);
    test_cluster(&families, 1024, 1);
    test_cluster(&families, 100, 6);
    tutti_registry_close(&families);
    return tap_done();
}
