/* check.c - tutti check: verifies algorithms, several at a time, and reports on each. */
#include "analyze/check.h"
#include "cli/args.h"
#include "cli/cli.h"
#include "cli/subject.h"

#include <err.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_SIZES "1-64,127-129"
#define NOT_COVERED                                                                        \
    "Not covered: sizes and roots that were not tried; real data, counts and types; the\n" \
    "engines and transports; speed; and a plugin's own crashes or data races.\n"

static const char usage[] =
    "Usage: tutti check [-n SIZES] NAME|FILE.so...\n"
    "       tutti check [-n SIZES] --all\n"
    "Verifies the schedules of a family, an executor or a plugin file. No data is moved.\n"
    "\n"
    "  -n, --ranks SIZES   the numbers of ranks to try, up to 1024 (default " DEFAULT_SIZES ")\n"
    "      --all           every family that is installed or in TUTTI_PLUGIN_PATH\n"
    "\n"
    "The plans of all ranks are run on symbols, with buffers apart and in place, to verify that\n"
    "  - every send meets a receive of the same block and part;\n"
    "  - nothing deadlocks, even if no link buffers anything;\n"
    "  - no data is overwritten while it is needed;\n"
    "  - each output holds every contribution once, folded in one order on all ranks, and in\n"
    "    strict mode's order if the entry promises that;\n"
    "  - a schedule depends on its shape alone, and all ranks and roots decline alike.\n"
    "Up to 9 ranks every root is tried, and above that two. A V form or a Barrier that shares its\n"
    "functions with another algorithm is tried only at the first 9 sizes. A failure is shown at "
    "the\n"
    "smallest size that has one, and makes the exit status 1.\n"
    "\n" NOT_COVERED;

enum { MOST_THREADS = 8 };

typedef struct item {
    const tutti_algorithm *algorithm;
    size_t size_count;
    tutti_verdict verdict;
} item;

typedef struct agenda {
    int sizes[TUTTI_CHECK_MOST_RANKS]; /* rising */
    size_t size_count;
    TUTTI_ARRAY(item) items;
    atomic_size_t next_item;
    int unusable; /* plugins that could not be loaded */
} agenda;

static void parse_sizes(agenda *a, const char *text)
{
    bool wanted[TUTTI_CHECK_MOST_RANKS + 1] = {false};
    char *list = strdup(text);

    if (!list)
        err(EXIT_FAILURE, "cannot read -n");
    for (char *rest = list, *range; (range = strsep(&rest, ","));) {
        const char *start = strsep(&range, "-");
        const int first = cli_parse_int("a size in -n", start, 1, TUTTI_CHECK_MOST_RANKS);
        const int last =
            range ? cli_parse_int("the end of a range in -n", range, first, TUTTI_CHECK_MOST_RANKS)
                  : first;
        for (int size = first; size <= last; size++)
            wanted[size] = true;
    }
    free(list);

    for (int size = 1; size <= TUTTI_CHECK_MOST_RANKS; size++)
        if (wanted[size])
            a->sizes[a->size_count++] = size;
}

/* The operator whose rules and results are the same as those of this one, or stricter. */
static tutti_operator kin_of(tutti_operator op)
{
    switch (op) {
    case TUTTI_ALL_GATHER_V:
        return TUTTI_ALL_GATHER;
    case TUTTI_REDUCE_SCATTER_V:
        return TUTTI_REDUCE_SCATTER;
    case TUTTI_ALL_TO_ALL:
    case TUTTI_ALL_TO_ALL_VC:
        return TUTTI_ALL_TO_ALL_V;
    case TUTTI_BARRIER:
        return TUTTI_ALL_REDUCE;
    default:
        return op;
    }
}

static bool has_twin(const agenda *a, const tutti_algorithm *algorithm)
{
    for (size_t i = 0; i < a->items.count; i++) {
        const tutti_algorithm *other = a->items.at[i].algorithm;
        if (other->op == kin_of(algorithm->op) && other->expand == algorithm->expand &&
            other->then == algorithm->then && other->strict == algorithm->strict)
            return true;
    }
    return false;
}

static void add_subject(agenda *a, tutti_meaning subject)
{
    for (size_t i = 0; i < subject.plugin->algorithms.count; i++) {
        const tutti_algorithm *algorithm = &subject.plugin->algorithms.at[i];
        const size_t most = has_twin(a, algorithm) ? TUTTI_CHECK_SMALL : SIZE_MAX;
        const item next = {algorithm, .size_count = TUTTI_MIN(a->size_count, most)};

        if (cli_subject_includes(&subject, algorithm) && !tutti_array_push(&a->items, next))
            err(EXIT_FAILURE, "cannot list the algorithms");
    }
}

static void add_all(agenda *a)
{
    tutti_registry registry;

    cli_open_registry(&registry);
    for (size_t i = 0; i < registry.plugins.count; i++)
        add_subject(a, (tutti_meaning){.plugin = registry.plugins.at[i]});
    for (size_t i = 0; i < registry.refusals.count; i++)
        printf("FAILED  %s\n", registry.refusals.at[i].reason);
    a->unusable = (int)registry.refusals.count;
    tutti_registry_close(&registry);
    if (!a->items.count && !a->unusable)
        errx(EXIT_FAILURE, "no family is installed; add their folder to TUTTI_PLUGIN_PATH");
}

static void *work(void *argument)
{
    agenda *a = argument;

    for (size_t i; (i = atomic_fetch_add(&a->next_item, 1)) < a->items.count;) {
        item *it = &a->items.at[i];
        tutti_check_algorithm(it->algorithm, a->sizes, it->size_count, &it->verdict);
        if (it->verdict.declined == (int)it->size_count) /* a twin may serve only larger sizes */
            tutti_check_algorithm(it->algorithm, a->sizes, a->size_count, &it->verdict);
    }
    return NULL;
}

static void work_on_all_cores(agenda *a)
{
    pthread_t threads[MOST_THREADS];
    cpu_set_t cpus;
    const int cores = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
    int started = 0;

    /* Each trial needs again what the last has freed: giving that back would double the time. */
    mallopt(M_TOP_PAD, 64 << 20);
    mallopt(M_MMAP_THRESHOLD, 16 << 20);

    while (started + 1 < TUTTI_MIN(cores, MOST_THREADS) &&
           pthread_create(&threads[started], NULL, work, a) == 0)
        started++;
    work(a);
    while (started > 0)
        pthread_join(threads[--started], NULL);
}

static const char *plural(long count)
{
    return count == 1 ? "" : "s";
}

/* An algorithm that declines all of the usual sizes is of no use. It may decline the user's. */
static bool report(const item *it, bool has_usual_sizes)
{
    const tutti_verdict *verdict = &it->verdict;
    const cli_title title = cli_title_of(it->algorithm);

    if (verdict->failure.status != TUTTI_OK) {
        printf("FAILED  %s, %s\n", title.text, verdict->failure.message);
        return false;
    }
    if (!verdict->sizes) {
        printf("%-8s%s declines every size tried: %s\n", has_usual_sizes ? "FAILED" : "skipped",
               title.text, verdict->reason);
        return !has_usual_sizes;
    }
    printf("ok      %-40s %3d size%s, %d trial%s", title.text, verdict->sizes,
           plural(verdict->sizes), verdict->trials, plural(verdict->trials));
    if (verdict->declined)
        printf("; declines %d, as %s", verdict->declined, verdict->reason);
    putchar('\n');
    return true;
}

static int report_all(const agenda *a, const char *sizes)
{
    int failed = a->unusable, passed = 0;

    for (size_t i = 0; i < a->items.count; i++) {
        const bool is_sound = report(&a->items.at[i], strcmp(sizes, DEFAULT_SIZES) == 0);
        failed += !is_sound;
        passed += is_sound && a->items.at[i].verdict.sizes;
    }
    printf("\n%d algorithm%s passed and %d failed, on %s ranks.\n" NOT_COVERED, passed,
           plural(passed), failed, sizes);
    return failed || !passed ? EXIT_FAILURE : EXIT_SUCCESS;
}

int tutti_cli_check(int argc, char **argv)
{
    static const struct option options[] = {
        {"ranks", required_argument, NULL, 'n'},
        {"all", no_argument, NULL, 'a'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    static agenda a;
    const char *sizes = DEFAULT_SIZES;
    bool all = false;

    for (int option; (option = cli_next_option(argc, argv, ":n:h", options)) != -1;) {
        switch (option) {
        case 'n':
            sizes = optarg;
            break;
        case 'a':
            all = true;
            break;
        default:
            fputs(usage, stdout);
            return EXIT_SUCCESS;
        }
    }
    if (all == (optind < argc))
        errx(CLI_EXIT_USAGE, "give either names or --all; for example, tutti check ring");

    parse_sizes(&a, sizes);
    if (all)
        add_all(&a);
    for (int i = optind; i < argc; i++)
        add_subject(&a, cli_find_subject(argv[i]));
    work_on_all_cores(&a);
    return report_all(&a, sizes);
}
