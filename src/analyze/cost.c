#include "analyze/cost.h"

#include "analyze/effort.h"

enum { DELAY = 2000 }; /* picoseconds that a task adds to a later send; enough to settle a tie */
enum { LEAST_TILE = 1 << 10, MOST_TILE = 1 << 28 };
enum { LEAST_ON_NETWORK = 256 << 10 }; /* for a message; among many ranks packets are smaller */
enum { UNDER_WAY = 1 << 20 };          /* bytes, from the ranks of one CPU */
enum { LEAST_SCRATCH = 4 << 20, SCRATCH_FOR_RANK = 64 << 10, MOST_SCRATCH = 64 << 20 };

static bool is_crowded(const tutti_machine *machine)
{
    return machine->ranks > machine->cpus;
}

static bool has_network(const tutti_machine *machine)
{
    return machine->tariffs[tutti_outermost_layer(machine)].is_network;
}

/* Little, so that it stays in the cache. But among many ranks that would leave tiny messages. */
static uint64_t scratch_bytes(const tutti_machine *machine)
{
    const uint64_t wanted = (uint64_t)machine->ranks * SCRATCH_FOR_RANK;

    return TUTTI_MIN(TUTTI_MAX(wanted, (uint64_t)LEAST_SCRATCH), (uint64_t)MOST_SCRATCH);
}

/* A message should fill a packet. Ranks that take turns on a CPU send more in a turn, as long as
 * all that is under way stays in the cache. */
static uint64_t message_bytes(const tutti_profile *profile, const tutti_machine *machine)
{
    if (!is_crowded(machine) || !profile->peers)
        return machine->packet_bytes;

    const uint64_t for_rank = UNDER_WAY * (uint64_t)machine->cpus / (uint64_t)machine->ranks;
    const uint64_t bytes = for_rank * TUTTI_SAMPLES / profile->peers;
    return TUTTI_MIN(TUTTI_MAX(bytes, machine->packet_bytes), machine->window_bytes);
}

uint64_t tutti_tile_bytes(const tutti_profile *profile, const tutti_machine *machine,
                          unsigned widening)
{
    const uint64_t message =
        TUTTI_MAX(message_bytes(profile, machine), has_network(machine) ? LEAST_ON_NETWORK : 0);
    const uint64_t share = profile->messages ? profile->sent / profile->messages : 0;
    uint64_t tile = share ? TUTTI_MIN(message * TUTTI_WHOLE / share, (uint64_t)MOST_TILE) : message;

    /* One more slot, which a call in place may need. */
    tile = TUTTI_MIN(tile, scratch_bytes(machine) / ((profile->scratch_slots << widening) + 1));
    return TUTTI_MAX(tile / LEAST_TILE, 1) * LEAST_TILE;
}

typedef struct call {
    const tutti_executor *executor;
    uint64_t bytes, tile_bytes, passes;
} call;

/* Whether the buffers can be lent differs between ranks, so both cases count. */
static tutti_estimate time_for(const call *c, const tutti_load *load)
{
    const uint64_t *cases = load->work[c->executor->fused];

    return (tutti_estimate){
        .messaging = tutti_scaled(load->upkeep, c->passes, 1),
        .moving =
            tutti_scaled(cases[false] / 2 + cases[c->executor->direct] / 2, c->bytes, 1 << 30),
    };
}

/* (m * a + n * b) / d. */
static tutti_estimate blend(uint64_t m, tutti_estimate a, uint64_t n, tutti_estimate b, uint64_t d)
{
    return (tutti_estimate){
        .messaging = tutti_scaled(a.messaging, m, d) + tutti_scaled(b.messaging, n, d),
        .moving = tutti_scaled(a.moving, m, d) + tutti_scaled(b.moving, n, d),
    };
}

static tutti_estimate longer(tutti_estimate a, tutti_estimate b)
{
    return a.messaging + a.moving >= b.messaging + b.moving ? a : b;
}

/* Data that flows from or to a root is a pipeline. Otherwise each pass awaits the last. */
static bool is_pipeline(const call *c)
{
    return tutti_is_rooted(&tutti_operators[c->executor->algorithm->op]);
}

/* The longest path through the work, or else all of it, shared among the CPUs. */
static tutti_estimate time_of_work(const call *c, const tutti_profile *profile,
                                   const tutti_machine *machine)
{
    const tutti_estimate busiest = time_for(c, &profile->busiest);
    const tutti_estimate shared =
        blend(1, time_for(c, &profile->root), (uint64_t)machine->ranks - 1,
              time_for(c, &profile->others), (uint64_t)machine->cpus);
    tutti_estimate chain = time_for(c, &profile->chain);

    if (is_pipeline(c))
        chain = blend(1, chain, c->passes - 1, busiest, c->passes);
    chain = longer(chain, busiest);
    if (!is_crowded(machine))
        return longer(chain, shared);

    /* The rank that all wait for does not always have a CPU, so the two overlap only in part. */
    return longer(blend(4, chain, 1, shared, 4), blend(1, chain, 4, shared, 4));
}

/* In a pipeline, each further pass waits for one step only, unless a half has all ranks exchange.
 * And a sender that has the CPU goes on until its shared memory is full. */
static uint64_t time_of_waits(const call *c, const tutti_profile *profile,
                              const tutti_machine *machine, uint64_t of_pass)
{
    uint64_t overlap = 1;

    if (is_pipeline(c) && !c->executor->algorithm->then) {
        overlap = TUTTI_MAX(profile->steps, 1);
        if (is_crowded(machine) && !has_network(machine))
            overlap = TUTTI_MAX(overlap, machine->window_bytes / c->tile_bytes);
    }
    return of_pass + tutti_scaled(of_pass, c->passes - 1, overlap);
}

/* Ranks that take turns on a CPU mostly find it waiting at their next turn. In an exchange it
 * counts twice, as the next writer of a short buffer loses more than the call gains. */
static uint64_t time_of_receipt(const call *c, const tutti_machine *machine)
{
    const uint64_t signal = tutti_time_of_signal(machine);

    if (is_crowded(machine))
        return signal / 4;
    return (is_pipeline(c) ? 1 : 2) * (signal + machine->tariffs[0].latency);
}

tutti_estimate tutti_cost(const tutti_executor *executor, const tutti_profile *profile,
                          const tutti_machine *machine, uint64_t tile_bytes, uint64_t block_bytes)
{
    const call c = {executor, block_bytes, tile_bytes,
                    block_bytes ? (block_bytes - 1) / tile_bytes + 1 : 1};
    const uint64_t signal = tutti_time_of_signal(machine);
    const uint64_t steps = is_crowded(machine)
                               ? tutti_scaled(profile->waits, signal, TUTTI_ONE_WAIT)
                               : profile->steps * signal;
    const uint64_t receipt = executor->direct && profile->loans ? time_of_receipt(&c, machine) : 0;
    tutti_estimate e = time_of_work(&c, profile, machine);

    /* Ranks that take turns on a CPU find its caches full of each other's data. */
    if (is_crowded(machine) && !machine->tariffs[0].is_network)
        e.moving += e.moving / 2;
    e.waiting = time_of_waits(&c, profile, machine, steps + profile->network.latency) + receipt;
    e.messaging += profile->delays * DELAY;
    e.moving += tutti_time_of_memory(executor->algorithm->op, machine->ranks, block_bytes);
    e.wire = tutti_scaled(profile->network.wire, block_bytes, 1024);
    e.total = e.waiting + e.messaging + e.moving + e.wire;
    return e;
}

/* What tutti_cost would be if one sample were all, took one pass, and had nothing else to do. */
uint64_t tutti_least_cost(tutti_operator op, const tutti_traffic *sketch,
                          const tutti_machine *machine, uint64_t block_bytes)
{
    const uint64_t busy = tutti_scaled(sketch->moving, block_bytes, 1024) + sketch->messaging;
    const uint64_t shared = tutti_scaled(busy / (TUTTI_SAMPLES - 1), (uint64_t)machine->ranks - 1,
                                         (uint64_t)machine->cpus);
    const uint64_t wire = TUTTI_MAX(sketch->wire_out, sketch->wire_in);

    return TUTTI_MAX(busy, shared) + tutti_scaled(wire, block_bytes, 1024) +
           sketch->steps * tutti_time_of_signal(machine) + sketch->latency +
           tutti_time_of_memory(op, machine->ranks, block_bytes);
}
