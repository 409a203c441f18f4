#include "select/tuning_site.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define PICOSECONDS_PER_KIB_AT_1_GB_PER_S 1024e3

/* These keep the cost model's integers from overflowing. */
#define MOST_US 1e6
#define LEAST_GB_PER_S 1e-3

#define FIELD(name) offsetof(tutti_tariff, name)

const tutti_link_parameter tutti_link_parameters[] = {
    {"latency_us", FIELD(latency), false},
    {"sending_us", FIELD(sending), false},
    {"receiving_us", FIELD(receiving), false},
    {"writing_gb_per_s", FIELD(writing), true},
    {"reading_gb_per_s", FIELD(reading), true},
    {"wire_gb_per_s", FIELD(wire), true},
    {0},
};

const char *tutti_site_transport(const tutti_site *site, int layer)
{
    if (site->machine->tariffs[layer].is_network)
        return site->network ? site->network : "";
    return site->local ? site->local : "shm";
}

int *tutti_site_count_ranks(const tutti_site *site, int *hosts, int *pods)
{
    const tutti_shape shape = tutti_shape_in(&site->machine->topology, 0, site->machine->ranks, 0);
    int *counts = calloc((size_t)shape.hosts, sizeof *counts);

    for (int rank = 0; counts && rank < shape.size; rank++)
        counts[shape.host_of ? shape.host_of[rank] : 0]++;
    *hosts = shape.hosts;
    *pods = shape.pods;
    return counts;
}

const tutti_link_parameter *tutti_link_parameter_named(const char *name)
{
    for (const tutti_link_parameter *p = tutti_link_parameters; name && p->name; p++)
        if (strcmp(p->name, name) == 0)
            return p;
    return NULL;
}

double tutti_link_parameter_get(const tutti_link_parameter *parameter, const tutti_tariff *tariff)
{
    uint64_t picoseconds;

    memcpy(&picoseconds, (const char *)tariff + parameter->offset, sizeof picoseconds);
    if (!parameter->is_rate)
        return (double)picoseconds / TUTTI_PICOSECONDS_PER_US;
    return picoseconds ? PICOSECONDS_PER_KIB_AT_1_GB_PER_S / (double)picoseconds : 0;
}

const char *tutti_link_parameter_set(const tutti_link_parameter *parameter, tutti_tariff *tariff,
                                     double value)
{
    uint64_t picoseconds = 0;

    if (parameter->is_rate && !(value == 0 || value >= LEAST_GB_PER_S))
        return "be at least 0.001 GB/s, or 0 for no limit";
    if (!parameter->is_rate && !(value >= 0 && value <= MOST_US))
        return "be from 0 to 1000000 microseconds";

    if (!parameter->is_rate)
        picoseconds = (uint64_t)llround(value * TUTTI_PICOSECONDS_PER_US);
    else if (value != 0)
        picoseconds = (uint64_t)llround(PICOSECONDS_PER_KIB_AT_1_GB_PER_S / value);
    memcpy((char *)tariff + parameter->offset, &picoseconds, sizeof picoseconds);
    return NULL;
}
