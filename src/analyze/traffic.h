/* traffic.h - what schedules ask of the links. It is read from them without making plans. */
#ifndef TUTTI_ANALYZE_TRAFFIC_H
#define TUTTI_ANALYZE_TRAFFIC_H

#include "analyze/machine.h"
#include "plan/schedule.h"

/* One rank's, for one pass and in picoseconds. The last three are for each KiB of a block. */
typedef struct tutti_traffic {
    uint64_t steps;
    uint64_t latency;   /* of the steps in which it has a peer */
    uint64_t messaging; /* for its CPU to send and receive messages, whatever their sizes */
    uint64_t moving;    /* and to read what arrives, and write what cannot be lent */
    uint64_t wire_out, wire_in;
} tutti_traffic;

/* That of all ranks, as a few hosts tell it. */
typedef struct tutti_network_use {
    uint64_t latency; /* of the slowest link of each step */
    uint64_t wire;    /* of the busiest NIC, for each KiB of a block */
} tutti_network_use;

/* For root 0. These fail as tutti_script_write does. */
tutti_status tutti_traffic_of(const tutti_algorithm *algorithm, const tutti_machine *machine,
                              int rank, tutti_traffic *traffic);

tutti_status tutti_network_use_of(const tutti_algorithm *algorithm, const tutti_machine *machine,
                                  uint64_t steps, tutti_network_use *use);

#endif
