/* explain.c - tutti explain: prints what each rank of an algorithm does. */
#include "analyze/check.h"
#include "cli/args.h"
#include "cli/cli.h"
#include "cli/hosts.h"
#include "cli/listing.h"
#include "cli/subject.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <tutti/tutti.h>

static const char usage[] =
    "Usage: tutti explain NAME|FILE.so [OPERATOR] -n N|--hosts HOSTS [OPTION]...\n"
    "Prints the schedules of a family, an executor or a plugin file, step by step.\n"
    "\n"
    "  -n, --ranks N      the number of ranks, on one host\n"
    "      --hosts HOSTS  the ranks of several hosts\n"
    "      --rank R       only this rank (default: each in turn)\n"
    "      --root R       the root, where the operator has one (default 0)\n"
    "      --primitives   also the plan that is run: its tasks, their order and its scratch\n"
    "      --in-place     the plan for a call whose input and output share memory\n"
    "\n"
    "Without OPERATOR, every algorithm of the family is shown. Blocks are as <tutti/algorithm.h>\n"
    "counts them: in AllReduce, Reduce and Broadcast the whole vector is block 0. `+` stands for\n"
    "the reduction, and is applied from left to right.\n"
    "\n" CLI_HOSTS_HELP;

enum { ANY = -1 };

typedef struct request {
    int op, rank; /* or ANY */
    int size, root;
    tutti_topology topology;
    bool in_place, primitives;
} request;

static int alias_for(const request *q, const tutti_script *script)
{
    const tutti_traits *traits = script->traits;

    if (!q->in_place && traits != &tutti_operators[TUTTI_BROADCAST])
        return TUTTI_APART;
    if (traits->input_per_rank && traits->output_per_rank)
        return TUTTI_APART;
    return traits->input_per_rank || traits->output_per_rank ? script->shape.rank : 0;
}

static tutti_status explain_plan(const request *q, const tutti_script *script)
{
    tutti_plan plan;
    const tutti_status status = tutti_plan_lower(script, alias_for(q, script), &plan);

    if (status == TUTTI_OK)
        cli_list_plan(script, &plan);
    tutti_plan_free(&plan);
    return status;
}

static tutti_status explain_rank(const request *q, const tutti_algorithm *algorithm, int rank)
{
    const bool is_rooted = tutti_is_rooted(&tutti_operators[algorithm->op]);
    const tutti_shape shape = tutti_shape_in(&q->topology, rank, q->size, is_rooted ? q->root : 0);
    tutti_script script;

    tutti_status status = tutti_script_write(algorithm, &shape, &script);
    if (status != TUTTI_OK)
        return status;
    cli_list_script(&script);
    if (q->primitives)
        status = explain_plan(q, &script);
    tutti_script_free(&script);
    return status;
}

static tutti_status explain_algorithm(const request *q, const tutti_algorithm *algorithm)
{
    const tutti_traits *traits = &tutti_operators[algorithm->op];
    tutti_status status = TUTTI_OK;

    printf("%s on %d rank%s", cli_title_of(algorithm).text, q->size, q->size == 1 ? "" : "s");
    if (q->topology.layers > 1)
        printf(" of %d hosts", q->topology.counts[0]);
    if (tutti_is_rooted(traits))
        printf(", root %d", q->root);
    if (q->in_place)
        fputs(traits->input_per_rank && traits->output_per_rank ? ", never in place" : ", in place",
              stdout);
    putchar('\n');

    for (int rank = 0; status == TUTTI_OK && rank < q->size; rank++)
        if (q->rank == ANY || q->rank == rank)
            status = explain_rank(q, algorithm, rank);
    if (status == HCCL_E_NOT_SUPPORT)
        printf("\nDeclined: %s.\n", tutti_last_error());
    else if (status != TUTTI_OK)
        printf("\nFAILED: %s.\n", tutti_last_error());
    return status;
}

/* Succeeds if some algorithm serves the shape, and none breaks a rule. */
static int explain(const request *q, const tutti_meaning *subject, const char *name)
{
    int shown = 0, served = 0, failed = 0;

    for (size_t i = 0; i < subject->plugin->algorithms.count; i++) {
        const tutti_algorithm *algorithm = &subject->plugin->algorithms.at[i];
        if (!cli_subject_includes(subject, algorithm) ||
            (q->op != ANY && q->op != (int)algorithm->op))
            continue;
        if (shown++)
            fputs("\n\n", stdout);
        const tutti_status status = explain_algorithm(q, algorithm);
        served += status == TUTTI_OK;
        failed += status != TUTTI_OK && status != HCCL_E_NOT_SUPPORT;
    }
    if (!shown)
        errx(CLI_EXIT_USAGE, "%s has no %s; leave the operator out to see what it has", name,
             tutti_operators[q->op].name);
    return served && !failed ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int parse_operator(const char *text)
{
    const char *names[TUTTI_OPERATORS + 1] = {NULL};

    for (int op = 0; op < TUTTI_OPERATORS; op++)
        names[op] = tutti_operators[op].name;
    return CLI_PARSE_NAME("the operator", text, names);
}

int tutti_cli_explain(int argc, char **argv)
{
    static const struct option options[] = {
        {"ranks", required_argument, NULL, 'n'}, {"hosts", required_argument, NULL, 'H'},
        {"rank", required_argument, NULL, 'r'},  {"root", required_argument, NULL, 'R'},
        {"primitives", no_argument, NULL, 'p'},  {"in-place", no_argument, NULL, 'i'},
        {"help", no_argument, NULL, 'h'},        {0},
    };
    request q = {0};
    const char *rank = NULL, *root = "0", *hosts = NULL;

    for (int option; (option = cli_next_option(argc, argv, ":n:h", options)) != -1;) {
        switch (option) {
        case 'n':
            q.size = cli_parse_int("-n", optarg, 1, TUTTI_CHECK_MOST_RANKS);
            break;
        case 'H':
            hosts = optarg;
            break;
        case 'r':
            rank = optarg;
            break;
        case 'R':
            root = optarg;
            break;
        case 'i':
            q.in_place = q.primitives = true; /* the schedule itself is the same */
            break;
        case 'p':
            q.primitives = true;
            break;
        default:
            fputs(usage, stdout);
            return EXIT_SUCCESS;
        }
    }
    if (!q.size == !hosts || optind == argc || argc - optind > 2)
        errx(CLI_EXIT_USAGE,
             "give one name, at most one operator, and -n or --hosts; for example, tutti "
             "explain ring allgather -n 4");

    if (hosts) {
        q.topology = cli_parse_hosts(hosts, TUTTI_CHECK_MOST_RANKS);
        q.size = q.topology.size;
    }
    q.rank = rank ? cli_parse_int("--rank", rank, 0, q.size - 1) : ANY;
    q.root = cli_parse_int("--root", root, 0, q.size - 1);
    q.op = optind + 1 < argc ? parse_operator(argv[optind + 1]) : ANY;
    const tutti_meaning subject = cli_find_subject(argv[optind]);
    const int status = explain(&q, &subject, argv[optind]);
    tutti_topology_free(&q.topology);
    return status;
}
