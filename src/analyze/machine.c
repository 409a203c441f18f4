#include "analyze/machine.h"

/* Measured between two cores of one package. A rank is charged at once for posting a packet and for
 * releasing the one that it gets in return. */
static const tutti_tariff shared_memory = {
    .latency = 110000,
    .sending = 80000,
    .writing = 15000,
    .reading = 25000,
};

/* Measured over the loopback interface: 8 us a message, and 3 GB/s. */
static const tutti_tariff loopback = {
    .is_network = true,
    .latency = 1000000,
    .sending = 5000000,
    .receiving = 2000000,
    .writing = 190000,
    .reading = 150000,
};

/* Assumed: 25 Gbit/s between the hosts of a pod. Each further layer is as far again. */
enum { HOP = 10000000, WIRE = 330000 };

void tutti_machine_assume(tutti_machine *machine, bool shares_memory)
{
    machine->tariffs[0] = shares_memory ? shared_memory : loopback;
    for (uint64_t layer = 1; layer < TUTTI_MOST_NET_LAYERS; layer++) {
        machine->tariffs[layer] = loopback;
        machine->tariffs[layer].latency = layer * HOP;
        machine->tariffs[layer].wire = layer * WIRE;
    }
}
