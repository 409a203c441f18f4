/* compare.c - Tutti against the installed MPI, in one run. race.h has the method. */
#include "lineup.h"
#include "race.h"

#include "cli/args.h"

#include <err.h>
#include <limits.h>
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_SIZES = 64 };

static const char usage[] =
    "Usage: bench/compare.sh [-n RANKS] [--tcp] [OPTION]... [SIZE]...\n"
    "Times Tutti and MPI in turn. A SIZE is that of a rank's larger buffer (8 1K 32K 1M 16M "
    "128M).\n"
    "\n"
    "  --tcp            have both use TCP on the loopback interface, and no shared memory\n"
    "  --op OPERATOR    AllReduce, AllGather or ReduceScatter, which are the default; or "
    "Broadcast,\n"
    "                   Reduce, Scatter, Gather (all with root 0) or AlltoAll; may be repeated\n"
    "  --alg NAMES      force Tutti's families or executors\n"
    "  --step           time a whole step: write the input, call, read the output\n"
    "  --time MS        how long to measure each row (400)\n"
    "  --near NS        cores are near if a flag crosses in at most this time, and else far (80)\n"
    "  --await CORES    near, which is the default, or far\n"
    "  --patience MS    how much longer to wait for such cores, in each row (0)\n";

static const char *const placement_names[] = {"near", "far", NULL};

typedef struct options {
    unsigned operators; /* a bit for each of cli_operators */
    size_t sizes[MAX_SIZES];
    int size_count;
    const char *algorithm;
    race_rules rules;
} options;

/* How one of Tutti's contenders has fared against MPI. */
typedef struct score {
    double log_sum, worst;
    int races;
    const cli_operator *worst_op;
    size_t worst_bytes;
} score;

static void parse_sizes(options *o, int count, const char *const *texts)
{
    if (count > MAX_SIZES)
        errx(CLI_EXIT_USAGE, "there are %d sizes; give at most %d", count, MAX_SIZES);
    for (o->size_count = 0; o->size_count < count; o->size_count++) {
        const char *text = texts[o->size_count];
        o->sizes[o->size_count] = cli_parse_size("a size", text);
        if (o->sizes[o->size_count] / sizeof(float) > INT_MAX)
            errx(CLI_EXIT_USAGE, "%s is too much for MPI's counts; stay below 8G", text);
    }
}

static int parse_operator(const char *text)
{
    const int index = CLI_PARSE_NAME("--op", text, cli_operators);

    if (!race_has_twin(&cli_operators[index]))
        errx(CLI_EXIT_USAGE, "%s is not compared with MPI; --help lists the operators that are",
             cli_operators[index].name);
    return index;
}

static options parse_options(int argc, char **argv)
{
    static const char *const default_sizes[] = {"8", "1K", "32K", "1M", "16M", "128M"};
    static const struct option known[] = {
        {"op", required_argument, NULL, 'o'},
        {"alg", required_argument, NULL, 'a'},
        {"step", no_argument, NULL, 's'},
        {"time", required_argument, NULL, 't'},
        {"near", required_argument, NULL, 'n'},
        {"patience", required_argument, NULL, 'p'},
        {"await", required_argument, NULL, 'w'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    options o = {.rules = {.seconds = 0.4, .near_ns = 80}};

    for (int option; (option = cli_next_option(argc, argv, ":h", known)) != -1;) {
        switch (option) {
        case 'o':
            o.operators |= 1U << parse_operator(optarg);
            break;
        case 'a':
            o.algorithm = optarg;
            break;
        case 's':
            o.rules.whole_step = true;
            break;
        case 't':
            o.rules.seconds = cli_parse_int("--time", optarg, 0, INT_MAX) / 1e3;
            break;
        case 'n':
            o.rules.near_ns = cli_parse_int("--near", optarg, 0, INT_MAX);
            break;
        case 'w':
            o.rules.awaited = CLI_PARSE_NAME("--await", optarg, placement_names);
            break;
        case 'p':
            o.rules.patience = cli_parse_int("--patience", optarg, 0, INT_MAX) / 1e3;
            break;
        default:
            fputs(usage, stdout);
            exit(EXIT_SUCCESS);
        }
    }
    if (!o.operators)
        o.operators = (1U << CLI_MAIN_OPERATORS) - 1;
    if (optind < argc)
        parse_sizes(&o, argc - optind, (const char *const *)argv + optind);
    else
        parse_sizes(&o, sizeof default_sizes / sizeof *default_sizes, default_sizes);
    return o;
}

static cli_member join(void)
{
    HcclRootInfo root;
    HcclComm comm;
    int rank, ranks;

    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (rank == 0)
        cli_require(HcclGetRootInfo(&root), "open a meeting place");
    MPI_Bcast(&root, sizeof root, MPI_BYTE, 0, MPI_COMM_WORLD);
    cli_require(HcclCommInitRootInfo(ranks, &root, rank, &comm), "join the job");
    return cli_member_open(comm);
}

static double speedup(const race_times *times, enum contender contender)
{
    return times->seconds[BY_MPI] / times->seconds[contender];
}

static void add_to_score(score *s, double ratio, const cli_operator *op, size_t bytes)
{
    s->log_sum += log(ratio);
    if (s->races++ == 0 || ratio < s->worst) {
        s->worst = ratio;
        s->worst_op = op;
        s->worst_bytes = bytes;
    }
}

static void print_heading(int ranks, const race_rules *rules)
{
    char library[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;

    MPI_Get_library_version(library, &length);
    printf("Tutti against %.*s on %d ranks: microseconds for %s, and MPI's over Tutti's\n\n",
           (int)strcspn(library, ",\n"), library, ranks,
           rules->whole_step ? "write, call and read" : "a call");
    printf("%-14s %9s %5s %4s %10s %10s %6s %10s %6s  %s\n", "operator", "size", "cores", "ns",
           "MPI", "malloc", "ratio", "acl", "ratio", "executor");
}

static void print_row(const cli_operator *op, size_t bytes, const race_result *result,
                      enum placement placement)
{
    const race_times *times = &result->times[placement];

    printf("%-14s %9s %5s %4.0f %10.3f", op->name, cli_format_size(bytes).text,
           placement_names[placement], times->distance_ns, times->seconds[BY_MPI] * 1e6);
    for (int i = BY_TUTTI_MALLOC; i < CONTENDERS; i++)
        printf(" %10.3f %6.2f", times->seconds[i] * 1e6, speedup(times, i));
    printf("  %s\n", result->executor);
    fflush(stdout);
}

static void print_score(const char *memory, enum placement placement, const score *s)
{
    if (s->races > 0)
        printf("%s memory, %s cores: geometric mean %.2f of %d rows, worst %.2f (%s %s)\n", memory,
               placement_names[placement], exp(s->log_sum / s->races), s->races, s->worst,
               s->worst_op->name, cli_format_size(s->worst_bytes).text);
}

static void compare_at(const cli_member *member, const cli_operator *op, size_t bytes,
                       const race_rules *rules, score scores[PLACEMENTS][CONTENDERS])
{
    const race_result result = race(member, op, bytes, rules);

    for (int p = 0; p < PLACEMENTS && member->rank == 0; p++) {
        if (!result.times[p].is_known)
            continue;
        for (int i = BY_TUTTI_MALLOC; i < CONTENDERS; i++)
            add_to_score(&scores[p][i], speedup(&result.times[p], i), op, bytes);
        print_row(op, bytes, &result, p);
    }
}

static void compare(const cli_member *member, const options *o)
{
    score scores[PLACEMENTS][CONTENDERS] = {0};

    if (member->rank == 0)
        print_heading(member->ranks, &o->rules);
    for (const cli_operator *op = cli_operators; op->name; op++)
        for (int i = 0; i < o->size_count && o->operators & 1U << (op - cli_operators); i++)
            compare_at(member, op, o->sizes[i], &o->rules, scores);
    if (member->rank != 0)
        return;
    putchar('\n');
    for (int p = 0; p < PLACEMENTS; p++) {
        print_score("Ordinary", p, &scores[p][BY_TUTTI_MALLOC]);
        print_score("aclrtMalloc", p, &scores[p][BY_TUTTI_ACL]);
    }
}

int main(int argc, char **argv)
{
    setvbuf(stderr, NULL, _IOLBF, 0); /* keeps the lines of different ranks apart */
    const options o = parse_options(argc, argv);

    MPI_Init(NULL, NULL);
    lineup_open();
    const cli_member member = join();
    if (o.algorithm)
        cli_require(tutti_comm_set_algorithm(member.comm, o.algorithm), "use --alg");

    compare(&member, &o);

    cli_member_close(&member);
    lineup_close();
    MPI_Finalize();
    return EXIT_SUCCESS;
}
