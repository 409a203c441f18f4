/* strict.c - what strict mode costs against the default, in one run.
 *
 * One job makes a communicator in each mode. The two take turns with short batches of calls, so
 * that they meet the same machine. Each batch has fresh fp32 input, and its result is checked. A
 * figure is the median over the batches of the slowest rank's mean for a call and its wait.
 */
#include "cli/args.h"
#include "cli/launch.h"
#include "cli/stopwatch.h"

#include <err.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_RANKS = 2, MIN_ROUNDS = 5 };
enum { DEFAULT, STRICT, MODES };

static const char usage[] =
    "Usage: bench/strict [OPTION]...\n"
    "Times AllReduce and ReduceScatter on fp32 in the default mode and in strict mode, in turn.\n"
    "\n"
    "  -n, --ranks N         the number of ranks (2)\n"
    "  -e, --maxbytes SIZE   leave out larger messages (64M)\n"
    "      --mem malloc|acl  ordinary memory, or that of aclrtMalloc (malloc)\n"
    "      --time MS         how long to measure each row (400)\n";

static const size_t sizes[] = {1 << 10, 16 << 10, 256 << 10, 4 << 20, 64 << 20};

typedef struct options {
    int ranks;
    size_t max_bytes;
    cli_memory memory;
    double seconds;
} options;

static options parse_options(int argc, char **argv)
{
    static const struct option known[] = {
        {"ranks", required_argument, NULL, 'n'}, {"maxbytes", required_argument, NULL, 'e'},
        {"mem", required_argument, NULL, 'm'},   {"time", required_argument, NULL, 't'},
        {"help", no_argument, NULL, 'h'},        {0},
    };
    options o = {DEFAULT_RANKS, SIZE_MAX, .seconds = 0.4};

    for (int option; (option = cli_next_option(argc, argv, ":n:e:h", known)) != -1;) {
        switch (option) {
        case 'n':
            o.ranks = cli_parse_int("-n", optarg, 1, CLI_MAX_RANKS);
            break;
        case 'e':
            o.max_bytes = cli_parse_size("-e", optarg);
            break;
        case 'm':
            o.memory = CLI_PARSE_NAME("--mem", optarg, cli_memory_names);
            break;
        case 't':
            o.seconds = cli_parse_int("--time", optarg, 0, INT_MAX) / 1e3;
            break;
        default:
            fputs(usage, stdout);
            exit(EXIT_SUCCESS);
        }
    }
    if (optind < argc)
        errx(CLI_EXIT_USAGE, "\"%s\" is not an option; see --help", argv[optind]);
    if (o.max_bytes < sizes[0])
        errx(CLI_EXIT_USAGE, "-e leaves out every size; give at least %s",
             cli_format_size(sizes[0]).text);
    return o;
}

/* A communicator of all ranks. Its config outweighs HCCL_DETERMINISTIC. */
static cli_member join_in_mode(cli_member *job, int mode)
{
    uint32_t everyone[job->ranks];
    HcclCommConfig config;
    HcclComm comm;

    for (int rank = 0; rank < job->ranks; rank++)
        everyone[rank] = rank;
    HcclCommConfigInit(&config);
    config.hcclDeterministic = mode == STRICT ? 2 : 0;
    cli_require(
        HcclCreateSubCommConfig(&job->comm, job->ranks, everyone, mode, job->rank, &config, &comm),
        "make a communicator");
    return cli_member_open(comm);
}

static void measure_row(const cli_member *members, cli_shape shape, double seconds)
{
    cli_workload works[MODES];
    cli_runner runners[MODES];
    double us[MODES];

    for (int mode = 0; mode < MODES; mode++) {
        works[mode] = cli_workload_open(&members[mode], shape);
        runners[mode] = (cli_runner){&works[mode], .verifies = true};
        cli_warm_up(&runners[mode]);
    }
    cli_time_in_turn(runners, MODES, MIN_ROUNDS, seconds);
    for (int mode = 0; mode < MODES; mode++) {
        us[mode] = cli_time_of(&runners[mode]) * 1e6;
        cli_workload_close(&works[mode]);
    }
    if (members->rank == 0)
        printf("%-14s %5s %11.3f %11.3f %6.2f  %s / %s\n", shape.op->name,
               cli_format_size(shape.bytes).text, us[DEFAULT], us[STRICT], us[STRICT] / us[DEFAULT],
               runners[DEFAULT].executor, runners[STRICT].executor);
    fflush(stdout);
}

static void print_heading(int ranks, cli_memory memory)
{
    printf("Strict mode against the default on %d rank%s, %s memory: microseconds for a call, and "
           "strict over default\n\n",
           ranks, ranks == 1 ? "" : "s", cli_memory_names[memory]);
    printf("%-14s %5s %11s %11s %6s  %s\n", "operator", "size", "default", "strict", "ratio",
           "executor (default / strict)");
}

static void run_rank(const options *o)
{
    HcclComm comm;

    cli_require(tutti_comm_init(&comm), "join the job");
    cli_member job = cli_member_open(comm), members[MODES];
    for (int mode = 0; mode < MODES; mode++)
        members[mode] = join_in_mode(&job, mode);

    if (job.rank == 0)
        print_heading(job.ranks, o->memory);
    for (const cli_operator *op = cli_operators; op < cli_operators + CLI_MAIN_OPERATORS; op++) {
        cli_shape shape = {op, &cli_types[0], HCCL_REDUCE_SUM, .memory = o->memory};
        for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
            shape.bytes = sizes[i];
            if (op->reduces && shape.bytes <= o->max_bytes)
                measure_row(members, shape, o->seconds);
        }
    }
    for (int mode = 0; mode < MODES; mode++)
        cli_member_close(&members[mode]);
    cli_member_close(&job);
}

int main(int argc, char **argv)
{
    setvbuf(stderr, NULL, _IOLBF, 0); /* keeps the lines of different ranks apart */
    const options o = parse_options(argc, argv);

    if (!cli_is_rank())
        return cli_launch_self(o.ranks, CLI_BIND_CORES, argc - 1, argv + 1);
    run_rank(&o);
    return EXIT_SUCCESS;
}
