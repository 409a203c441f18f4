#include "cli/sim_options.h"

#include "cli/args.h"
#include "cli/hosts.h"
#include "cli/workload.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_SIZES = 4096 };

static const char usage[] =
    "Usage: tutti sim OPERATOR -n N|--hosts HOSTS|--rank-table FILE [OPTION]...\n"
    "Predicts the time and the traffic of a call on a cluster that you describe, by running the\n"
    "plans of all its ranks with clocks in place of data.\n"
    "\n" CLI_CLUSTER_HELP
    "      --tuning FILE        take links and choices from `tutti tune` (TUTTI_TUNING)\n"
    "\n"
    "  -s, --size SIZE          one size of the larger buffer, such as 8, 32K or 1G\n"
    "  -b, --minbytes SIZE      or the first of a range (8)\n"
    "  -e, --maxbytes SIZE      and the last (32M)\n"
    "  -f, --stepfactor N       multiply the size by N each time (2)\n"
    "  -i, --stepbytes SIZE     add SIZE instead\n"
    "  -d, --datatype TYPE      as for `tutti bench` (float)\n"
    "  -r, --root RANK          the root, where there is one (0)\n"
    "      --alg ALGCONFIG      force algorithms (HCCL_ALGO)\n"
    "      --mem malloc|acl     ordinary memory, or that of aclrtMalloc (malloc)\n"
    "      --in-place           input and output share memory\n"
    "      --trace FILE         write one size's call as a trace for ui.perfetto.dev\n"
    "      --json               print one JSON object instead of the table\n"
    "\n" CLI_HOSTS_HELP "\n" CLI_LAYERS_HELP "\n"
    "Examples:\n"
    "  tutti sim allreduce --hosts 4x8 --size 4M --bandwidth 100Gbit\n"
    "  tutti sim allgather -n 8 -s 1M --alg ring --trace ring.json\n";

static const struct option long_options[] = {
    CLI_CLUSTER_OPTIONS,
    {"tuning", required_argument, NULL, 'U'},
    {"size", required_argument, NULL, 's'},
    {"minbytes", required_argument, NULL, 'b'},
    {"maxbytes", required_argument, NULL, 'e'},
    {"stepfactor", required_argument, NULL, 'f'},
    {"stepbytes", required_argument, NULL, 'i'},
    {"datatype", required_argument, NULL, 'd'},
    {"root", required_argument, NULL, 'r'},
    {"alg", required_argument, NULL, 'A'},
    {"mem", required_argument, NULL, 'M'},
    {"in-place", no_argument, NULL, 'P'},
    {"trace", required_argument, NULL, 'T'},
    {"json", no_argument, NULL, 'J'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static void apply(sim_options *options, int option, const char *value)
{
    switch (option) {
    case 'U':
        options->study.table = value;
        break;
    case 's':
        options->sizes.min_bytes = options->sizes.max_bytes = cli_parse_size("--size", value);
        break;
    case 'd':
        options->type = &cli_types[CLI_PARSE_NAME("-d", value, cli_types)];
        break;
    case 'r':
        options->root = value;
        break;
    case 'A':
        options->study.algorithm = value;
        break;
    case 'M':
        options->can_lend = CLI_PARSE_NAME("--mem", value, cli_memory_names) == CLI_MEMORY_ACL;
        break;
    case 'P':
        options->in_place = true;
        break;
    case 'T':
        options->trace = value;
        break;
    case 'J':
        options->json = true;
        break;
    default:
        fputs(usage, stdout);
        exit(EXIT_SUCCESS);
    }
}

static void settle_sizes(sim_options *options)
{
    cli_sizes *sizes = &options->sizes;

    cli_sizes_settle(sizes);
    if (options->op == TUTTI_BARRIER) { /* which reduces one element of 32 bits */
        options->type = &cli_types[CLI_PARSE_NAME("", "int32", cli_types)];
        sizes->min_bytes = sizes->max_bytes = options->type->bytes;
    }
    if (sizes->step_bytes &&
        (sizes->max_bytes - sizes->min_bytes) / sizes->step_bytes >= MOST_SIZES)
        errx(CLI_EXIT_USAGE, "-i is %s, which makes over %d sizes; give a larger step",
             cli_format_size(sizes->step_bytes).text, MOST_SIZES);
    if (options->trace && cli_sizes_next(sizes, sizes->min_bytes) <= sizes->max_bytes)
        errx(CLI_EXIT_USAGE, "--trace shows one call; give its size, as in --size 1M");
}

sim_options sim_parse_options(int argc, char **argv)
{
    static const char letters[] = ":n:s:b:e:f:i:d:r:h";
    sim_options options = {.type = cli_types, .root = "0"};

    for (int option; (option = cli_next_option(argc, argv, letters, long_options)) != -1;)
        if (!cli_cluster_take(&options.study.cluster, option, optarg) &&
            !cli_sizes_take(&options.sizes, option, optarg))
            apply(&options, option, optarg);
    if (optind != argc - 1)
        errx(CLI_EXIT_USAGE,
             "name one operator; write, for example, tutti sim allreduce --hosts 16x8 --size 1M");
    options.op = cli_parse_operator(argv[optind]);
    settle_sizes(&options);
    return options;
}
