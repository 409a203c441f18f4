/* tuning_site.h - a machine as tuners and tuning tables see it: its topology, and its link
 * parameters by name and in plain units.
 */
#ifndef TUTTI_SELECT_TUNING_SITE_H
#define TUTTI_SELECT_TUNING_SITE_H

#include "analyze/machine.h"

typedef struct tutti_site {
    tutti_machine *machine;
    const char *local, *network; /* the names of its transports; NULL if absent or not known */
} tutti_site;

static inline int tutti_site_layers(const tutti_site *site)
{
    return tutti_outermost_layer(site->machine) + 1;
}

/* "" for a network that is not known. */
const char *tutti_site_transport(const tutti_site *site, int layer);

/* The number of ranks on each host, which the caller frees. NULL if memory ran out. */
int *tutti_site_count_ranks(const tutti_site *site, int *hosts, int *pods);

typedef struct tutti_link_parameter {
    const char *name;
    size_t offset; /* in a tutti_tariff */
    bool is_rate;  /* in GB/s, where 0 is no limit; otherwise in microseconds */
} tutti_link_parameter;

/* Ended by an entry with no name. */
extern const tutti_link_parameter tutti_link_parameters[];

const tutti_link_parameter *tutti_link_parameter_named(const char *name); /* or NULL */
double tutti_link_parameter_get(const tutti_link_parameter *parameter, const tutti_tariff *tariff);

/* Returns NULL, or words that complete "it must ...". */
const char *tutti_link_parameter_set(const tutti_link_parameter *parameter, tutti_tariff *tariff,
                                     double value);

#endif
