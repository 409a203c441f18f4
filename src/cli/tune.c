/* tune.c - tutti tune: measures a job's links and executors, and writes a tuning table. */
#include "cli/args.h"
#include "cli/cli.h"
#include "cli/launch.h"
#include "cli/study.h"
#include "cli/tournament.h"
#include "cli/tune_rules.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char usage[] =
    "Usage: tutti tune [OPERATOR]... [OPTION]...\n"
    "Times the links and the candidates of every operator, or of those named, and writes a table\n"
    "that TUTTI_TUNING loads. Run it with the ranks, the hosts and the settings of the real job:\n"
    "under a launcher it joins that job, and otherwise it starts its own ranks.\n"
    "\n"
    "  -n, --ranks N          the number of ranks to start (2)\n"
    "  -o, --output FILE      where rank 0 writes the table (tutti-tuning.json)\n"
    "  -t, --time SECONDS     about how long to take (90)\n"
    "  -b, --minbytes SIZE    the least size of the larger buffer (one element)\n"
    "  -e, --maxbytes SIZE    and the greatest (64M)\n"
    "  -d, --datatype TYPE    as for `tutti bench` (float)\n"
    "      --mem malloc|acl   the memory that the job uses: ordinary, or aclrtMalloc's (malloc)\n"
    "      --bind cores|none  as for `tutti run` (cores)\n"
    "\n"
    "Examples:\n"
    "  tutti tune -n 8 -o eight.json && TUTTI_TUNING=eight.json tutti run -n 8 ./train\n"
    "  mpirun -n 64 tutti tune allreduce allgather\n";

enum { DEFAULT_RANKS = 2, MOST_SECONDS = 86400 };

typedef struct options {
    int ranks; /* 0 if not given */
    cli_bind bind;
    const char *output;
    int seconds;
    tune_request request;
} options;

static void apply(options *o, int option, const char *value)
{
    switch (option) {
    case 'n':
        o->ranks = cli_parse_int("-n", value, 2, CLI_MAX_RANKS);
        break;
    case 'o':
        o->output = value;
        break;
    case 't':
        o->seconds = cli_parse_int("--time", value, 1, MOST_SECONDS);
        break;
    case 'b':
        o->request.min_bytes = cli_parse_size("-b", value);
        break;
    case 'e':
        o->request.max_bytes = cli_parse_size("-e", value);
        break;
    case 'd':
        o->request.type = &cli_types[CLI_PARSE_NAME("-d", value, cli_types)];
        break;
    case 'M':
        o->request.memory = CLI_PARSE_NAME("--mem", value, cli_memory_names);
        break;
    case 'B':
        o->bind = CLI_PARSE_NAME("--bind", value, cli_bind_names);
        break;
    default:
        fputs(usage, stdout);
        exit(EXIT_SUCCESS);
    }
}

static options parse_options(int argc, char **argv)
{
    static const struct option known[] = {
        {"ranks", required_argument, NULL, 'n'},    {"output", required_argument, NULL, 'o'},
        {"time", required_argument, NULL, 't'},     {"minbytes", required_argument, NULL, 'b'},
        {"maxbytes", required_argument, NULL, 'e'}, {"datatype", required_argument, NULL, 'd'},
        {"mem", required_argument, NULL, 'M'},      {"bind", required_argument, NULL, 'B'},
        {"help", no_argument, NULL, 'h'},           {0},
    };
    options o = {.output = "tutti-tuning.json", .seconds = 90, .request.type = cli_types};
    tune_request *request = &o.request;

    for (int option; (option = cli_next_option(argc, argv, ":n:o:t:b:e:d:h", known)) != -1;)
        apply(&o, option, optarg);
    for (int op = 0; op < TUTTI_OPERATORS; op++)
        request->operators[op] = optind == argc;
    for (int i = optind; i < argc; i++)
        request->operators[cli_parse_operator(argv[i])] = true;
    if (!request->max_bytes)
        request->max_bytes = TUTTI_MAX(request->min_bytes, (size_t)64 << 20);
    if (request->min_bytes > request->max_bytes)
        errx(CLI_EXIT_USAGE, "-b is %s, but must not exceed -e, which is %s",
             cli_format_size(request->min_bytes).text, cli_format_size(request->max_bytes).text);
    return o;
}

/* What an earlier tuning or a forced algorithm says must not sway this one. */
static cli_member join(const options *o)
{
    HcclComm comm;

    unsetenv("TUTTI_TUNING");
    unsetenv("HCCL_TUNER_PLUGIN");
    unsetenv("HCCL_ALGO");
    cli_require(tutti_comm_init(&comm), "join the job");

    const cli_member job = cli_member_open(comm);
    if (o->ranks && o->ranks != job.ranks)
        errx(CLI_EXIT_USAGE, "-n is %d, but the launcher started %d ranks; leave -n out", o->ranks,
             job.ranks);
    if (job.ranks == 1)
        errx(CLI_EXIT_USAGE, "a job of one rank has nothing to tune; start at least 2");
    return job;
}

static void report(const options *o, const tune_findings *found)
{
    printf("Wrote %s, with %zu rule%s from %d measured call%s.\n", o->output, found->rules.count,
           found->rules.count == 1 ? "" : "s", found->cells, found->cells == 1 ? "" : "s");
    if (found->changed)
        printf("In %d of those another executor beat the automatic choice, by %.0f%% in the "
               "geometric mean.\n",
               found->changed, 100 * expm1(found->log_gain / found->changed));
    if (found->left_out)
        printf("%d call%s found no time, and got no rule; give a longer --time.\n", found->left_out,
               found->left_out == 1 ? "" : "s");
    printf("Set TUTTI_TUNING to that file to use it.\n");
}

static bool write_table(const options *o, const cli_member *job, tutti_machine *fitted,
                        const tune_findings *found)
{
    const tutti_roster *roster = &cli_comm_of(job)->roster;
    const cli_tuning tuning = {
        .site = {fitted, roster->local ? roster->local->name : NULL,
                 roster->network ? roster->network->name : NULL},
        .type = o->request.type->code,
        .rules = found->rules.at,
        .rule_count = found->rules.count,
    };

    return cli_tuning_write(o->output, &tuning);
}

static int run_rank(const options *o)
{
    const cli_member job = join(o);
    const bool is_first = job.rank == 0;
    cli_progress progress = {0};

    if (cli_combine(&job, is_first && !cli_tuning_can_write(o->output), HCCL_REDUCE_MAX) > 0) {
        cli_member_close(&job);
        return EXIT_FAILURE;
    }
    if (is_first)
        cli_progress_show(&progress, 0, "links");
    tune_links *links = tune_links_open(&job);
    const tune_findings found =
        tune_rules(&job, &o->request, o->seconds, links, is_first ? &progress : NULL);
    tutti_machine fitted = tune_links_close(links);
    if (is_first)
        cli_progress_show(&progress, 1, "done");

    const bool has_failed = is_first && !write_table(o, &job, &fitted, &found);
    if (is_first && !has_failed)
        report(o, &found);
    free(found.rules.at);
    cli_member_close(&job);
    return has_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

int tutti_cli_tune(int argc, char **argv)
{
    const options o = parse_options(argc, argv);

    if (cli_is_rank())
        return run_rank(&o);
    if (!cli_tuning_can_write(o.output))
        return EXIT_FAILURE;
    return cli_launch_self(o.ranks ? o.ranks : DEFAULT_RANKS, o.bind, argc, argv);
}
