/* cluster.h - selectors for made-up clusters, and what they choose when something is forced. */
#ifndef TESTS_ALGCONFIG_CLUSTER_H
#define TESTS_ALGCONFIG_CLUSTER_H

#include "../teams/setting.h"
#include "base/hash.h"
#include "select/selector.h"

typedef struct cluster {
    const char *name;
    int pods, hosts_in_pod, ranks_on_host;
} cluster;

static inline tutti_selector selector_for(const cluster *c, const tutti_registry *families)
{
    const int ranks = c->pods * c->hosts_in_pod * c->ranks_on_host;
    tutti_selector selector = {
        .machine = {
            .ranks = ranks, .cpus = ranks, .packet_bytes = 1 << 16, .window_bytes = 1 << 19}};
    int hosts[ranks];

    for (int rank = 0; rank < ranks; rank++)
        hosts[rank] = rank / c->ranks_on_host;
    selector.machine.topology = topology_of(hosts, ranks, c->hosts_in_pod);
    tutti_machine_assume(&selector.machine, true);
    require(tutti_registry_copy(&selector.registry, families));
    return selector;
}

static inline void close_selector(tutti_selector *selector)
{
    tutti_topology_free(&selector->machine.topology);
    tutti_selector_close(selector);
}

/* The executor's name, or the message if the text is refused. */
static inline const char *choice_under(tutti_selector *selector, const char *text,
                                       tutti_question question)
{
    tutti_choice choice = {0};

    if (tutti_selector_force(selector, text) != TUTTI_OK)
        return tutti_error_message();
    require(tutti_select(selector, question, &choice));
    return choice.executor->name;
}

static inline tutti_operator operator_named(const char *name)
{
    tutti_operator op = 0;

    while (strcmp(tutti_operators[op].name, name) != 0)
        op++;
    return op;
}

static inline uint64_t hash_of(const tutti_registry *families, const char *text)
{
    tutti_algconfig config;
    uint64_t hashes[TUTTI_OPERATORS];

    require(tutti_algconfig_parse(families, text, &config));
    for (int op = 0; op < TUTTI_OPERATORS; op++)
        hashes[op] = tutti_algconfig_hash(&config, op);
    tutti_algconfig_free(&config);
    return tutti_hash(TUTTI_HASH_START, hashes, sizeof hashes);
}

#endif
