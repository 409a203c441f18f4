#include "cli/cluster.h"

#include "base/module.h"
#include "channel/transports.h"
#include "cli/args.h"
#include "cli/failure.h"
#include "cli/hosts.h"
#include "cli/units.h"
#include "comm/table.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <tutti/tutti.h>

enum { MOST_NICS = 64 };

bool cli_cluster_take(cli_cluster *cluster, int option, const char *value)
{
    static const char *const transports[] = {"shm", "tcp", NULL};

    switch (option) {
    case 'n':
        cluster->ranks = cli_parse_int("-n", value, 1, CLI_CLUSTER_MOST_RANKS);
        return true;
    case CLI_CLUSTER_HOSTS:
        cluster->hosts = value;
        return true;
    case CLI_CLUSTER_TABLE:
        cluster->table = value;
        return true;
    case CLI_CLUSTER_CPUS:
        cluster->cpus = cli_parse_int("--cpus", value, 1, CLI_CLUSTER_MOST_RANKS);
        return true;
    case CLI_CLUSTER_TRANSPORT:
        cluster->uses_tcp = CLI_PARSE_NAME("--transport", value, transports) == 1;
        return true;
    case CLI_CLUSTER_LATENCY:
        cluster->latency = value;
        return true;
    case CLI_CLUSTER_BANDWIDTH:
        cluster->bandwidth = value;
        return true;
    case CLI_CLUSTER_OVERHEAD:
        cluster->overhead = value;
        return true;
    case CLI_CLUSTER_NICS:
        cluster->nics = cli_parse_int("--nics", value, 1, MOST_NICS);
        return true;
    default:
        return false;
    }
}

const char *cli_layer_name(const tutti_topology *topology, int layer)
{
    static const char *const names[TUTTI_MOST_NET_LAYERS] = {
        "host", "pod", "layer2", "layer3", "layer4", "layer5", "layer6", "layer7",
    };

    return layer > 0 && layer == topology->layers - 1 ? "cluster" : names[layer];
}

/* ---- Where the ranks are ---- */

/* With no table, they are all on one host. */
static tutti_topology place_ranks(int size, const tutti_table_rank *table)
{
    tutti_place *places = calloc((size_t)size, sizeof *places);
    tutti_topology topology;

    if (!places)
        err(EXIT_FAILURE, "cannot place the ranks");
    for (int rank = 0; table && rank < size; rank++)
        places[rank] = table[rank].place;
    if (tutti_topology_make(places, size, &topology) != TUTTI_OK)
        cli_fail(EXIT_FAILURE, NULL);
    free(places);
    return topology;
}

static tutti_topology read_table(const char *file, int most_ranks)
{
    tutti_table table;

    if (tutti_table_load(file, 0, &table) != TUTTI_OK)
        cli_fail(CLI_EXIT_USAGE, NULL);
    if (table.size > most_ranks)
        errx(CLI_EXIT_USAGE, "the rank table has %d ranks, but may have at most %d here",
             table.size, most_ranks);
    const tutti_topology topology = place_ranks(table.size, table.ranks);
    tutti_table_free(&table);
    return topology;
}

static tutti_topology topology_of(const cli_cluster *cluster, int most_ranks)
{
    if (!!cluster->ranks + !!cluster->hosts + !!cluster->table != 1)
        errx(CLI_EXIT_USAGE, "say where the ranks are with one of --rank-table, -n or --hosts; for "
                             "example, -n 8 or --hosts 4x8");
    if (cluster->hosts)
        return cli_parse_hosts(cluster->hosts, most_ranks);
    if (cluster->table)
        return read_table(cluster->table, most_ranks);
    if (cluster->ranks > most_ranks)
        errx(CLI_EXIT_USAGE, "-n is %d, but must be a whole number from 1 to %d", cluster->ranks,
             most_ranks);
    return place_ranks(cluster->ranks, NULL);
}

/* As a communicator counts them: as if all hosts were as crowded as the worst. */
static int count_cpus(const tutti_topology *topology, int cpus_of_host)
{
    int *ranks = calloc((size_t)topology->counts[0], sizeof *ranks), most = 1;

    if (!ranks)
        err(EXIT_FAILURE, "cannot count the CPUs");
    for (int rank = 0; rank < topology->size; rank++) {
        const int count = ++ranks[tutti_instances_at(topology, 0)[rank]];
        most = TUTTI_MAX(most, count);
    }
    free(ranks);
    return (int)TUTTI_MIN((int64_t)cpus_of_host * topology->size / most, INT32_MAX);
}

/* ---- Links ---- */

static void measure_packets(tutti_machine *machine, const char *name)
{
    const tutti_transport *transport = NULL;
    tutti_settings settings;
    tutti_files files;

    if (tutti_settings_read(&settings) != TUTTI_OK ||
        tutti_modules_list(settings.plugin_path, &files) != TUTTI_OK)
        cli_fail(EXIT_FAILURE, NULL);
    for (size_t i = 0; !transport && i < files.count; i++)
        if (!tutti_module_has_prefix(files.at[i], TUTTI_TRANSPORT_PREFIX) ||
            tutti_transport_load(files.at[i], &transport) != TUTTI_OK ||
            strcmp(transport->name, name) != 0)
            transport = NULL;
    tutti_files_free(&files);
    if (!transport)
        errx(EXIT_FAILURE, "the %s transport is not installed; `tutti info` tells more", name);

    const tutti_lane_spec lane = {.size = machine->ranks,
                                  .most_bytes = (size_t)settings.buffer_mib << 20};
    transport->measure(&lane, &machine->packet_bytes, &machine->window_bytes);
}

typedef void tariff_setter(tutti_tariff *tariff, int layer, const char *text);

static void set_latency(tutti_tariff *tariff, int layer, const char *text)
{
    (void)layer;
    tariff->latency =
        (uint64_t)llround(cli_parse_time("--latency", text) * TUTTI_PICOSECONDS_PER_S);
}

static void set_overhead(tutti_tariff *tariff, int layer, const char *text)
{
    (void)layer;
    tariff->sending =
        (uint64_t)llround(cli_parse_time("--overhead", text) * TUTTI_PICOSECONDS_PER_S / 2);
    tariff->receiving = tariff->sending;
}

/* Within a host it is the two CPUs that move the bytes. Between hosts it is the NICs alone, or else
 * the CPU's cost of TCP would cap whatever the user states. */
static void set_bandwidth(tutti_tariff *tariff, int layer, const char *text)
{
    const double per_kib = 1024 * TUTTI_PICOSECONDS_PER_S / cli_parse_rate("--bandwidth", text);

    tariff->wire = layer == 0 ? 0 : (uint64_t)llround(per_kib);
    tariff->writing = tariff->reading = layer == 0 ? (uint64_t)llround(per_kib / 2) : 0;
}

static void set_each_layer(tutti_machine *machine, const char *option, const char *text,
                           tariff_setter *set)
{
    const int layers = machine->topology.layers;
    char *list = strdup(text), *rest = list;
    int count = 0;

    if (!list)
        err(EXIT_FAILURE, "cannot read %s", option);
    for (const char *word; (word = strsep(&rest, ",")); count++)
        if (count < layers && word[strspn(word, " ")])
            set(&machine->tariffs[count], count, word);
    free(list);
    if (count != layers)
        errx(CLI_EXIT_USAGE,
             "%s has %d values, but these ranks have %d layer%s; give one for each layer, from the "
             "host outwards, or a single one",
             option, count, layers, layers == 1 ? "" : "s");
}

static void set_layers(tutti_machine *machine, const char *option, const char *text,
                       tariff_setter *set)
{
    const int layers = machine->topology.layers;

    if (!text)
        return;
    if (strchr(text, ',')) {
        set_each_layer(machine, option, text, set);
        return;
    }
    for (int layer = layers > 1; layer < layers; layer++)
        set(&machine->tariffs[layer], layer, text);
}

tutti_machine cli_cluster_machine(const cli_cluster *cluster, int most_ranks)
{
    const tutti_topology topology = topology_of(cluster, most_ranks);
    tutti_machine machine = {
        .ranks = topology.size,
        .cpus = cluster->cpus ? count_cpus(&topology, cluster->cpus) : topology.size,
        .topology = topology,
    };

    measure_packets(&machine, topology.layers > 1 || cluster->uses_tcp ? "tcp" : "shm");
    tutti_machine_assume(&machine, !cluster->uses_tcp);
    return machine;
}

void cli_cluster_state_links(const cli_cluster *cluster, tutti_machine *machine)
{
    set_layers(machine, "--latency", cluster->latency, set_latency);
    set_layers(machine, "--overhead", cluster->overhead, set_overhead);
    set_layers(machine, "--bandwidth", cluster->bandwidth, set_bandwidth);
    for (int layer = 1; cluster->nics && layer < machine->topology.layers; layer++)
        machine->tariffs[layer].wire /= (uint64_t)cluster->nics;
}
