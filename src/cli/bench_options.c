#include "cli/bench_options.h"

#include "cli/args.h"

#include <err.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { NAMES_PER_LINE = 8 };

static const char usage[] =
    "Usage: tutti bench OPERATOR [OPTION]...\n"
    "Times an operator over a range of sizes, and verifies its results. It starts its own\n"
    "ranks, unless it runs under `tutti run`, mpirun, srun or torchrun.\n"
    "\n"
    "  -n, --ranks N          the number of ranks (2)\n"
    "  -b, --minbytes SIZE    the first size of the larger buffer, such as 8, 32K or 1G (8)\n"
    "  -e, --maxbytes SIZE    the last (32M)\n"
    "  -f, --stepfactor N     multiply the size by N each time (2)\n"
    "  -i, --stepbytes SIZE   add SIZE instead\n"
    "  -d, --datatype TYPE    one of the types below, or all (float)\n"
    "  -o, --op REDUCTION     sum, prod, max, min or all (sum)\n"
    "  -r, --root RANK        the root, where there is one, or all (0)\n"
    "  -w, --warmup_iters N   calls before the timing (5)\n"
    "      --iters N          timed calls (20)\n"
    "      --alg ALGORITHM    force it, as HCCL_ALGO does: ring, 'level0:mesh;level1:NHR',\n"
    "                         'sequence{mesh,nhr}', or an executor that `tutti info` lists\n"
    "      --mem malloc|acl   ordinary memory, or that of aclrtMalloc (malloc)\n"
    "      --bind cores|none  as for `tutti run` (cores)\n"
    "      --json             print one JSON object instead of the table\n"
    "\n"
    "A time is the slowest rank's mean for a call and the wait for its stream. The exit status\n"
    "is 1 if any result is wrong. N/A marks a placement of buffers that the operator lacks.\n"
    "\n"
    "In the V forms, blocks range from 1/N of the count shown to nearly twice it. SendRecv goes\n"
    "round a ring, and BatchSendRecv from all to all. A Barrier is wrong if a rank leaves it\n"
    "before the last has come. An operator may be written in any case, or as in all_reduce.\n";

static const char examples[] = "Examples:\n"
                               "  tutti bench allreduce -n 4 -b 8 -e 64K\n"
                               "  mpirun -n 16 tutti bench allgather -d half --alg ring --json\n";

static const struct option long_options[] = {
    {"ranks", required_argument, NULL, 'n'},
    {"minbytes", required_argument, NULL, 'b'},
    {"maxbytes", required_argument, NULL, 'e'},
    {"stepfactor", required_argument, NULL, 'f'},
    {"stepbytes", required_argument, NULL, 'i'},
    {"datatype", required_argument, NULL, 'd'},
    {"op", required_argument, NULL, 'o'},
    {"root", required_argument, NULL, 'r'},
    {"warmup_iters", required_argument, NULL, 'w'},
    {"iters", required_argument, NULL, 'I'},
    {"alg", required_argument, NULL, 'A'},
    {"mem", required_argument, NULL, 'M'},
    {"bind", required_argument, NULL, 'B'},
    {"json", no_argument, NULL, 'J'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static void print_usage(void)
{
    printf("%s\nOperators:", usage);
    for (const cli_operator *op = cli_operators; op->name; op++)
        printf("%s%s", (op - cli_operators) % NAMES_PER_LINE ? " " : "\n  ", op->name);
    printf("\nTypes:\n ");
    for (const cli_type *type = cli_types; type->name; type++)
        printf(" %s", type->name);
    printf("\n\n%s", examples);
}

static bool is_all(const char *text)
{
    return strcasecmp(text, "all") == 0;
}

static void apply(bench_options *options, int option, const char *value)
{
    switch (option) {
    case 'n':
        options->ranks = cli_parse_int("-n", value, 1, CLI_MAX_RANKS);
        break;
    case 'd':
        options->type = is_all(value) ? BENCH_ALL : CLI_PARSE_NAME("-d", value, cli_types);
        break;
    case 'o':
        options->reduction =
            is_all(value) ? BENCH_ALL : CLI_PARSE_NAME("-o", value, cli_reduction_names);
        break;
    case 'r':
        options->root =
            is_all(value) ? BENCH_ALL : cli_parse_int("-r", value, 0, CLI_MAX_RANKS - 1);
        break;
    case 'w':
        options->warmups = cli_parse_int("-w", value, 0, INT_MAX);
        break;
    case 'I':
        options->iterations = cli_parse_int("--iters", value, 1, INT_MAX);
        break;
    case 'A':
        options->algorithm = value;
        break;
    case 'M':
        options->memory = CLI_PARSE_NAME("--mem", value, cli_memory_names);
        break;
    case 'B':
        options->bind = CLI_PARSE_NAME("--bind", value, cli_bind_names);
        break;
    case 'J':
        options->json = true;
        break;
    default:
        print_usage();
        exit(EXIT_SUCCESS);
    }
}

/* Leaves one value for each choice that the operator does not have. */
static void settle_choices(bench_options *options)
{
    if (!options->op->reduces)
        options->reduction = HCCL_REDUCE_SUM;
    if (!cli_is_rooted(options->op))
        options->root = 0;
    if (cli_is_barrier(options->op)) {
        options->type = 0;
        options->sizes.max_bytes = options->sizes.min_bytes;
    }
}

bench_options bench_parse_options(int argc, char **argv)
{
    static const char letters[] = ":n:b:e:f:i:d:o:r:w:h";
    bench_options options = {.warmups = 5, .iterations = 20};

    for (int option; (option = cli_next_option(argc, argv, letters, long_options)) != -1;)
        if (!cli_sizes_take(&options.sizes, option, optarg))
            apply(&options, option, optarg);
    if (optind != argc - 1)
        errx(CLI_EXIT_USAGE, "name one operator; write, for example, tutti bench allreduce -n 4");
    options.op = &cli_operators[CLI_PARSE_NAME("the operator", argv[optind], cli_operators)];
    cli_sizes_settle(&options.sizes);
    settle_choices(&options);
    return options;
}
