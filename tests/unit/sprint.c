/* A sprint that lingers keeps the transport's rule: a packet is not read after a flush. */
#include "engine/sprint.h"
#include "../tap.h"
#include "base/wait.h"

enum { RANKS = 3, SPOILT = -1000 };

struct tutti_link {
    int32_t value, shown;
    int delay; /* in peeks */
};

static tutti_link links[RANKS];
static int flushes;
static bool gets_crowded; /* at the next peek, as if by another thread's new communicator */

static HcclResult open_links(const tutti_lane_spec *spec, tutti_endpoint **endpoint)
{
    (void)spec;
    *endpoint = (tutti_endpoint *)links;
    return HCCL_SUCCESS;
}

static void close_nothing(tutti_endpoint *endpoint)
{
    (void)endpoint;
}

static HcclResult connect_at_once(tutti_endpoint *endpoint, int peer, const tutti_address *address,
                                  tutti_link **link)
{
    (void)endpoint, (void)address;
    *link = &links[peer];
    return HCCL_SUCCESS;
}

static HcclResult peek(tutti_link *link, tutti_packet *packet)
{
    tutti_wait_count_crowd(gets_crowded);
    gets_crowded = false;
    if (link->delay-- > 0)
        return HCCL_E_AGAIN;
    link->shown = link->value;
    *packet = (tutti_packet){.data = (const char *)&link->shown, .bytes = sizeof link->shown};
    return HCCL_SUCCESS;
}

static HcclResult release(tutti_link *link)
{
    (void)link;
    return HCCL_SUCCESS;
}

static void flush(tutti_endpoint *endpoint)
{
    (void)endpoint;
    flushes++;
    for (int peer = 0; peer < RANKS; peer++)
        links[peer].shown = SPOILT;
}

/* Adds 20 from rank 1, which is there at once, and 3 from rank 2, which is late. */
static int32_t sprint_to_sum(tutti_channel *channel, const tutti_kernels *kernels)
{
    const tutti_operand operands[] = {{TUTTI_PEER, .index = 1}, {TUTTI_PEER, .index = 2}};
    const tutti_task task = {.span.to = TUTTI_WHOLE, .sink.space = TUTTI_OUTPUT, .source_count = 2};
    tutti_source sources[2];
    int32_t sum = 0;
    tutti_run run = {.channel = channel,
                     .job = &(tutti_job){.output = (char *)&sum, .count = 1},
                     .tasks = &task,
                     .operands = operands,
                     .task_count = 1,
                     .fold = kernels->fold[HCCL_DATA_TYPE_INT32][HCCL_REDUCE_SUM],
                     .shifts = {2, 2},
                     .sources.at = sources};

    links[1] = (tutti_link){.value = 20};
    links[2] = (tutti_link){.value = 3, .delay = 2};
    flushes = 0;
    tutti_run_sprint(&run);
    return sum;
}

int main(void)
{
    const tutti_transport transport = {.open = open_links,
                                       .close = close_nothing,
                                       .connect = connect_at_once,
                                       .peek = peek,
                                       .release = release,
                                       .flush = flush};
    const tutti_route route = {.transport = &transport}, routes[RANKS] = {route, route, route};
    const tutti_kernels *kernels;
    tutti_channel channel;

    tutti_channel_init(&channel, &(tutti_lane_spec){.size = RANKS}, routes);
    if (!tap_ok(tutti_kernels_find("", &kernels) == TUTTI_OK &&
                    tutti_channel_connect(&channel, 1) && tutti_channel_connect(&channel, 2),
                "connects"))
        return tap_done();

    gets_crowded = true;
    tap_is(sprint_to_sum(&channel, kernels), 23, "a sprint that spins awaits a late peer");
    tap_is(flushes, 0, "and does not turn to yielding, for which it has far too many looks");

    tap_is(sprint_to_sum(&channel, kernels), 23, "one that yields reads no packet past a flush");
    tap_ok(flushes > 0, "though it does flush");

    tutti_channel_close(&channel);
    return tap_done();
}
