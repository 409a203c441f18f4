#include "analyze/traffic.h"

#include <stdlib.h>

enum { OUT, IN, DIRECTIONS };
enum { MOST_SURVEYED = 8 }; /* ranks of one host */

typedef struct tally {
    const tutti_machine *machine;
    tutti_traffic traffic;
    int (*latest)[DIRECTIONS]; /* by peer: one more than the step of the latest message */
    int *reaches;              /* by step: one more than the outermost layer that it uses */
    uint64_t steps;
} tally;

static void count_transfer(tally *t, int rank, const tutti_verb *verb, int peer, int direction)
{
    const int layer = tutti_layer_of_link(t->machine, rank, peer);
    const tutti_tariff *tariff = &t->machine->tariffs[layer];
    const uint64_t share = verb->span.to - verb->span.from;

    if (t->latest[peer][direction] != verb->step + 1)
        t->traffic.messaging += direction == OUT ? tariff->sending : tariff->receiving;
    t->latest[peer][direction] = verb->step + 1;
    if ((uint64_t)verb->step < t->steps)
        t->reaches[verb->step] = TUTTI_MAX(t->reaches[verb->step], layer + 1);

    if (direction == OUT) {
        t->traffic.wire_out += tariff->wire * share / TUTTI_WHOLE;
        t->traffic.moving += tariff->is_network ? tariff->writing * share / TUTTI_WHOLE : 0;
    } else {
        t->traffic.wire_in += tariff->wire * share / TUTTI_WHOLE;
        t->traffic.moving += tariff->reading * share / TUTTI_WHOLE;
    }
}

static tutti_status count_script(tally *t, const tutti_script *script)
{
    t->latest = calloc((size_t)script->shape.size, sizeof *t->latest);
    if (!t->latest)
        return tutti_fail_memory("the cost of an algorithm");

    for (size_t i = 0; i < script->verbs.count; i++) {
        const tutti_verb *verb = &script->verbs.at[i];
        const tutti_ref *sources = &script->sources.at[verb->first_source];

        if (verb->sink.space == TUTTI_PEER)
            count_transfer(t, script->shape.rank, verb, verb->sink.index, OUT);
        for (uint32_t k = 0; k < verb->source_count; k++)
            if (sources[k].space == TUTTI_PEER)
                count_transfer(t, script->shape.rank, verb, sources[k].index, IN);
    }
    free(t->latest);
    return TUTTI_OK;
}

static tutti_status open_tally(tally *t, const tutti_machine *machine, uint64_t steps)
{
    *t = (tally){machine, .reaches = calloc(steps + 1, sizeof *t->reaches), .steps = steps};
    return t->reaches ? TUTTI_OK : tutti_fail_memory("the cost of an algorithm");
}

static uint64_t latency_of(const tally *t, uint64_t of_idle_step)
{
    uint64_t sum = 0;

    for (uint64_t step = 0; step < t->steps; step++)
        sum += t->reaches[step] ? t->machine->tariffs[t->reaches[step] - 1].latency : of_idle_step;
    return sum;
}

static tutti_status write_script(const tutti_algorithm *algorithm, const tutti_machine *machine,
                                 int rank, tutti_script *script)
{
    const tutti_shape shape = tutti_shape_in(&machine->topology, rank, machine->ranks, 0);

    return tutti_script_write(algorithm, &shape, script);
}

tutti_status tutti_traffic_of(const tutti_algorithm *algorithm, const tutti_machine *machine,
                              int rank, tutti_traffic *traffic)
{
    tutti_script script;
    tally t = {0};

    tutti_status status = write_script(algorithm, machine, rank, &script);
    if (status == TUTTI_OK)
        status = open_tally(&t, machine, (uint64_t)script.steps);
    if (status == TUTTI_OK)
        status = count_script(&t, &script);
    *traffic = t.traffic;
    traffic->steps = t.steps;
    traffic->latency = status == TUTTI_OK ? latency_of(&t, 0) : 0;
    free(t.reaches);
    tutti_script_free(&script);
    return status;
}

/* ---- The network ---- */

static tutti_status count_rank(tally *t, const tutti_algorithm *algorithm, int rank)
{
    tutti_script script;
    tutti_status status = write_script(algorithm, t->machine, rank, &script);

    if (status == TUTTI_OK)
        status = count_script(t, &script);
    tutti_script_free(&script);
    return status;
}

/* On a large host a few ranks stand for all, with the first and the last among them. That overrates
 * a flat algorithm, in which only those two may leave the host. */
static tutti_status survey_host(tally *t, const tutti_algorithm *algorithm,
                                const tutti_shape *shape, int host, uint64_t *wire)
{
    const int size = tutti_host_size(shape, host), count = TUTTI_MIN(size, MOST_SURVEYED);
    tutti_status status = TUTTI_OK;

    t->traffic = (tutti_traffic){0};
    for (int i = 0; status == TUTTI_OK && i < count; i++) {
        const int place = i * (size - 1) / TUTTI_MAX(count - 1, 1);
        status = count_rank(t, algorithm, tutti_host_rank(shape, host, place));
    }
    const uint64_t busier = TUTTI_MAX(t->traffic.wire_out, t->traffic.wire_in);
    *wire = TUTTI_MAX(*wire, busier * (uint64_t)size / (uint64_t)TUTTI_MAX(count, 1));
    return status;
}

static bool is_regular(const tutti_shape *shape, int largest)
{
    const bool is_power_of_two = (shape->size & (shape->size - 1)) == 0;

    return is_power_of_two && shape->hosts * tutti_host_size(shape, largest) == shape->size;
}

/* The first host has the root, and the last whatever an uneven number of ranks leaves over. */
static tutti_status survey(tally *t, const tutti_algorithm *algorithm, uint64_t *wire)
{
    tutti_shape shape = tutti_shape_in(&t->machine->topology, 0, t->machine->ranks, 0);
    int *tables = tutti_shape_complete(&shape), largest = 0;
    if (!tables)
        return tutti_fail_memory("the cost of an algorithm");

    for (int host = 1; host < shape.hosts; host++)
        if (tutti_host_size(&shape, host) > tutti_host_size(&shape, largest))
            largest = host;
    tutti_status status = survey_host(t, algorithm, &shape, 0, wire);
    if (status == TUTTI_OK && largest != 0)
        status = survey_host(t, algorithm, &shape, largest, wire);
    if (status == TUTTI_OK && largest != shape.hosts - 1 && !is_regular(&shape, largest))
        status = survey_host(t, algorithm, &shape, shape.hosts - 1, wire);
    free(tables);
    return status;
}

/* A step in which no surveyed rank takes part is taken to go as far as any can. */
tutti_status tutti_network_use_of(const tutti_algorithm *algorithm, const tutti_machine *machine,
                                  uint64_t steps, tutti_network_use *use)
{
    tally t;
    tutti_status status = open_tally(&t, machine, steps);
    if (status != TUTTI_OK)
        return status;

    *use = (tutti_network_use){0};
    if (machine->topology.layers > 1)
        status = survey(&t, algorithm, &use->wire);
    use->latency = latency_of(&t, machine->tariffs[tutti_outermost_layer(machine)].latency);
    free(t.reaches);
    return status;
}
