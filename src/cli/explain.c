/* explain.c - tutti explain: why a call gets its algorithm, and what an algorithm does. */
#include "analyze/check.h"
#include "cli/args.h"
#include "cli/cli.h"
#include "cli/hosts.h"
#include "cli/ranking.h"
#include "cli/walk.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

static const char usage[] =
    "Usage: tutti explain OPERATOR -n N|--hosts HOSTS|--rank-table FILE [OPTION]...\n"
    "       tutti explain NAME|FILE.so [OPERATOR] -n N|--hosts HOSTS [OPTION]...\n"
    "The first ranks the candidates for a call, with their predicted times and why each loses.\n"
    "The second prints the schedules of a family, an executor or a plugin file, step by step.\n"
    "\n" CLI_CLUSTER_HELP "\n"
    "For a ranking:\n"
    "  -s, --size SIZE          of the larger buffer, such as 8, 32K or 1G (1M)\n"
    "  -d, --datatype TYPE      as for `tutti bench` (float)\n"
    "      --alg ALGCONFIG      force algorithms (HCCL_ALGO)\n"
    "      --tuning FILE        take links and choices from `tutti tune` (TUTTI_TUNING)\n"
    "      --all                every executor, and not just the best of each algorithm\n"
    "      --json               print one JSON object instead of the table\n"
    "\n"
    "For schedules:\n"
    "      --rank R             only this rank (each in turn)\n"
    "      --root R             the root, where the operator has one (0)\n"
    "      --primitives         also the plan that is run: its tasks, their order and its scratch\n"
    "      --in-place           the plan for a call whose input and output share memory\n"
    "      --program ENGINE     also the program that is compiled for CCU_MS or CCU_SCHED; the\n"
    "                           name of a CCU executor implies it\n"
    "\n"
    "Without OPERATOR, every algorithm of the family is shown. Blocks are as <tutti/algorithm.h>\n"
    "counts them: in AllReduce, Reduce and Broadcast the whole vector is block 0. `+` stands for\n"
    "the reduction, and is applied from left to right.\n"
    "\n" CLI_HOSTS_HELP "\n" CLI_LAYERS_HELP "\n"
    "Examples:\n"
    "  tutti explain allreduce --hosts 16x8 --size 4M\n"
    "  tutti explain ring allgather -n 4\n"
    "  tutti explain CcuAllGatherMesh1DMem2Mem -n 4 --rank 0\n";

static const struct option long_options[] = {
    CLI_CLUSTER_OPTIONS,
    {"size", required_argument, NULL, 's'},
    {"datatype", required_argument, NULL, 'd'},
    {"alg", required_argument, NULL, 'A'},
    {"tuning", required_argument, NULL, 'U'},
    {"all", no_argument, NULL, 'a'},
    {"json", no_argument, NULL, 'J'},
    {"rank", required_argument, NULL, 'r'},
    {"root", required_argument, NULL, 'R'},
    {"primitives", no_argument, NULL, 'p'},
    {"in-place", no_argument, NULL, 'i'},
    {"program", required_argument, NULL, 'P'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

typedef struct request {
    cli_study study;
    cli_ranking_request ranking;
    cli_walk walk;
    const char *rank, *root; /* whose bounds depend on the cluster */
    bool has_ranking_option, has_walk_option;
} request;

static bool take_for_ranking(request *q, int option, const char *value)
{
    if (option == 's' || option == 'b') /* -b is what the other commands start from */
        q->ranking.bytes = cli_parse_size("--size", value);
    else if (option == 'd')
        q->ranking.type = &cli_types[CLI_PARSE_NAME("-d", value, cli_types)];
    else if (option == 'A')
        q->study.algorithm = value;
    else if (option == 'U')
        q->study.table = value;
    else if (option == 'a')
        q->ranking.lists_all = true;
    else if (option == 'J')
        q->ranking.json = true;
    else
        return false;
    return q->has_ranking_option = true;
}

static tutti_mode parse_engine(const char *value)
{
    static const struct {
        const char *name;
        tutti_mode mode;
    } engines[] = {{"CCU_MS", TUTTI_MODE_CCU_MS}, {"CCU_SCHED", TUTTI_MODE_CCU_SCHED}, {0}};

    return engines[CLI_PARSE_NAME("--program", value, engines)].mode;
}

static bool take_for_walk(request *q, int option, const char *value)
{
    if (option == 'r')
        q->rank = value;
    else if (option == 'R')
        q->root = value;
    else if (option == 'i')
        q->walk.in_place = q->walk.primitives = true; /* the schedule itself is the same */
    else if (option == 'p')
        q->walk.primitives = true;
    else if (option == 'P')
        q->walk.engine = parse_engine(value);
    else
        return false;
    return q->has_walk_option = true;
}

static int rank_candidates(request *q, const char *op)
{
    if (q->has_walk_option)
        errx(CLI_EXIT_USAGE,
             "--rank, --root, --primitives, --program and --in-place are for schedules; "
             "name an algorithm too, as in tutti explain ring allgather -n 4 --rank 0");
    q->ranking.op = cli_parse_operator(op);
    cli_study_open(&q->study);
    cli_print_ranking(&q->study, &q->ranking);
    cli_study_close(&q->study);
    return EXIT_SUCCESS;
}

static int show_schedules(request *q, const char *name, const char *op)
{
    cli_walk *walk = &q->walk;

    if (q->has_ranking_option)
        errx(CLI_EXIT_USAGE,
             "\"%s\" is no operator, and only an operator's ranking takes --size, "
             "-d, --alg, --tuning, --all or --json; write, for example, tutti "
             "explain allreduce -n 4 --size 1M --alg ring",
             name);
    walk->topology = cli_cluster_machine(&q->study.cluster, TUTTI_CHECK_MOST_RANKS).topology;
    walk->rank = q->rank ? cli_parse_int("--rank", q->rank, 0, walk->topology.size - 1) : CLI_ANY;
    walk->root = cli_parse_int("--root", q->root, 0, walk->topology.size - 1);
    walk->op = op ? (int)cli_parse_operator(op) : CLI_ANY;

    const int status = cli_walk_through(walk, name);
    tutti_topology_free(&walk->topology);
    return status;
}

int tutti_cli_explain(int argc, char **argv)
{
    request q = {.ranking = {.type = cli_types, .bytes = 1 << 20}, .root = "0"};

    for (int option; (option = cli_next_option(argc, argv, ":n:s:b:d:h", long_options)) != -1;) {
        if (!cli_cluster_take(&q.study.cluster, option, optarg) &&
            !take_for_ranking(&q, option, optarg) && !take_for_walk(&q, option, optarg)) {
            fputs(usage, stdout);
            return EXIT_SUCCESS;
        }
    }
    if (optind == argc || argc - optind > 2)
        errx(CLI_EXIT_USAGE, "give an operator, an algorithm or both, and -n or --hosts; for "
                             "example, tutti explain allreduce -n 4 --size 1M");
    if (optind + 1 == argc && cli_resembles_operator(argv[optind]))
        return rank_candidates(&q, argv[optind]);
    return show_schedules(&q, argv[optind], argv[optind + 1]);
}
