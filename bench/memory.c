/* memory.c - the memory that a job takes beyond its user's buffers.
 *
 * A figure is the ranks' summed proportional set size (PSS), which counts a shared page once, less
 * their buffers, over the number of ranks. It includes the program, the C library and the stacks.
 * All figures for one number of ranks come from one communicator, so what it keeps adds up.
 */
#include "cli/args.h"
#include "cli/launch.h"
#include "cli/workload.h"

#include <err.h>
#include <limits.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

enum { KIB = 1 << 10, MIB = 1 << 20, CALLS = 3, DEFAULT_MOST_RANKS = 8, DEFAULT_LIMIT_MIB = 24 };

static const char usage[] =
    "Usage: bench/memory [OPTION]...\n"
    "Prints the MiB that each rank takes beyond the user's buffers.\n"
    "\n"
    "  -n, --ranks N         the number of ranks (2, 4 and 8 in turn)\n"
    "  -e, --maxbytes SIZE   leave out larger messages (128M; they go up to 1280M)\n"
    "      --alg NAMES       force families or executors\n"
    "      --limit MIB       exit with status 1 if a figure is above this (24)\n";

static const size_t sizes[] = {8,        1 << 10,   32 << 10,  1 << 20,
                               16 << 20, 128 << 20, 512 << 20, 1280 << 20};

typedef struct options {
    int ranks; /* 0 if not given */
    size_t max_bytes;
    const char *algorithm;
    int limit_mib;
} options;

static options parse_options(int argc, char **argv)
{
    static const struct option known[] = {
        {"ranks", required_argument, NULL, 'n'}, {"maxbytes", required_argument, NULL, 'e'},
        {"alg", required_argument, NULL, 'a'},   {"limit", required_argument, NULL, 'l'},
        {"help", no_argument, NULL, 'h'},        {0},
    };
    options o = {.max_bytes = 128 << 20, .limit_mib = DEFAULT_LIMIT_MIB};

    for (int option; (option = cli_next_option(argc, argv, ":n:e:h", known)) != -1;) {
        switch (option) {
        case 'n':
            o.ranks = cli_parse_int("-n", optarg, 1, CLI_MAX_RANKS);
            break;
        case 'e':
            o.max_bytes = MAX(cli_parse_size("-e", optarg), sizes[0]);
            break;
        case 'a':
            o.algorithm = optarg;
            break;
        case 'l':
            o.limit_mib = cli_parse_int("--limit", optarg, 0, INT_MAX);
            break;
        default:
            fputs(usage, stdout);
            exit(EXIT_SUCCESS);
        }
    }
    if (optind < argc)
        errx(CLI_EXIT_USAGE, "\"%s\" is not an option; see --help", argv[optind]);
    return o;
}

static double read_pss_bytes(void)
{
    static const char path[] = "/proc/self/smaps_rollup", label[] = "Pss:";
    FILE *file = fopen(path, "r");
    char line[256];

    if (!file)
        err(EXIT_FAILURE, "cannot read %s", path);
    while (fgets(line, sizeof line, file)) {
        if (strncmp(line, label, strlen(label)) == 0) {
            fclose(file);
            return strtod(line + strlen(label), NULL) * KIB;
        }
    }
    errx(EXIT_FAILURE, "%s does not give the PSS", path);
}

/* Returns MiB per rank. */
static double measure(const cli_member *member, cli_shape shape)
{
    cli_workload work = cli_workload_open(member, shape);

    cli_workload_fill(&work);
    for (int i = 0; i < CALLS; i++)
        cli_workload_run(&work);
    if (cli_workload_count_wrong(&work) != 0)
        errx(EXIT_FAILURE, "%s of %zu bytes gave a wrong result", shape.op->name, shape.bytes);

    cli_barrier(member); /* a page's share changes while peers still map it in */
    const double own = read_pss_bytes() - (double)work.allocated_bytes;
    const double total = cli_combine(member, own, HCCL_REDUCE_SUM);
    cli_workload_close(&work);
    return total / member->ranks / MIB;
}

/* Prints one row, and returns its largest figure. */
static double measure_row(const cli_member *member, cli_shape shape, size_t size_count)
{
    double peak = 0;

    if (member->rank == 0)
        printf("%-14s %-7s", shape.op->name, cli_memory_names[shape.memory]);
    for (size_t i = 0; i < size_count; i++) {
        shape.bytes = sizes[i];
        const double mib = measure(member, shape);
        peak = MAX(peak, mib);
        if (member->rank == 0)
            printf(" %6.1f%s", mib, i + 1 == size_count ? "\n" : "");
    }
    return peak;
}

static void print_heading(size_t size_count)
{
    printf("%-14s %-7s", "operator", "memory");
    for (size_t i = 0; i < size_count; i++)
        printf(" %6s", cli_format_size(sizes[i]).text);
    putchar('\n');
}

static void run_rank(const options *o)
{
    size_t size_count = 0;
    double peak = 0;
    HcclComm comm;

    mallopt(M_MMAP_THRESHOLD, 128 * KIB); /* or malloc would keep the buffers that we free */
    cli_require(tutti_comm_init(&comm), "join the job");
    const cli_member member = cli_member_open(comm);
    if (o->algorithm)
        cli_require(tutti_comm_set_algorithm(comm, o->algorithm), "use --alg");

    while (size_count < sizeof sizes / sizeof *sizes && sizes[size_count] <= o->max_bytes)
        size_count++;
    if (member.rank == 0)
        print_heading(size_count);
    for (const cli_operator *op = cli_operators; op < cli_operators + CLI_MAIN_OPERATORS; op++) {
        for (int memory = 0; cli_memory_names[memory]; memory++) {
            const cli_shape shape = {op, &cli_types[0], HCCL_REDUCE_SUM, .memory = memory};
            const double mib = measure_row(&member, shape, size_count);
            peak = MAX(peak, mib);
        }
    }
    if (member.rank == 0)
        printf("%d ranks: at most %.1f MiB per rank beyond the buffers\n\n", member.ranks, peak);
    fflush(stdout);
    cli_member_close(&member);
    if (member.rank == 0 && peak > o->limit_mib)
        errx(EXIT_FAILURE, "%.1f MiB per rank is above the limit of %d", peak, o->limit_mib);
}

int main(int argc, char **argv)
{
    const options o = parse_options(argc, argv);
    int status = EXIT_SUCCESS;

    if (cli_is_rank())
        run_rank(&o);
    else if (o.ranks)
        status = cli_launch_self(o.ranks, CLI_BIND_CORES, argc - 1, argv + 1);
    else
        for (int ranks = 2; ranks <= DEFAULT_MOST_RANKS && status == EXIT_SUCCESS; ranks *= 2)
            status = cli_launch_self(ranks, CLI_BIND_CORES, argc - 1, argv + 1);
    return status;
}
