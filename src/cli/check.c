/* check.c - tutti check: verifies algorithms, several at a time, and reports on each. */
#include "analyze/check.h"
#include "cli/args.h"
#include "cli/cli.h"
#include "cli/failure.h"
#include "cli/hosts.h"
#include "cli/subject.h"
#include "select/composite.h"

#include <err.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_SIZES "1-64,127-129"
#define NOT_COVERED                                                                                \
    "Not covered: sizes, topologies and roots that were not tried; real data, counts and types;\n" \
    "the engines and transports; speed; and a plugin's own endless loops or data races.\n"

static const char usage[] =
    "Usage: tutti check [-n SIZES] [--hosts HOSTS]... NAME|FILE.so...\n"
    "       tutti check [-n SIZES] [--hosts HOSTS]... --all\n"
    "Verifies the schedules of a family, a composition, an executor or a plugin file.\n"
    "No data is moved.\n"
    "\n"
    "  -n, --ranks SIZES   the numbers of ranks to try, up to 1024 (default " DEFAULT_SIZES ")\n"
    "      --hosts HOSTS   a topology to try (default, without -n: a set of uneven and even ones)\n"
    "      --all           every family that is installed or in TUTTI_PLUGIN_PATH, alone and at\n"
    "                      each level of a Sequence; and a Parallel and a Concur\n"
    "\n" CLI_HOSTS_HELP "\n"
    "The plans of all ranks are run on symbols, with buffers apart and in place, to verify that\n"
    "  - every send meets a receive of the same block and part;\n"
    "  - nothing deadlocks, even if no link buffers anything;\n"
    "  - no data is overwritten while it is needed;\n"
    "  - each output holds every contribution once, folded in one order on all ranks, and in\n"
    "    strict mode's order if the entry promises that;\n"
    "  - a schedule depends on its shape alone, and all ranks and roots decline alike.\n"
    "Up to 9 ranks every root is tried, and above that two. Only the first 9 sizes are tried for\n"
    "what is made for several hosts, and for a V form or a Barrier that shares its functions with\n"
    "another algorithm. A failure is shown at the smallest size that has one, and makes the exit\n"
    "status 1.\n"
    "\n" NOT_COVERED "\n"
    "Examples:\n"
    "  tutti check -n 1-9 ring\n"
    "  tutti check --hosts 3,2,1 ./swing.so\n";

static const char *const usual_hosts[] = {
    "2,2",     "3,2,1",   "1,4",         "a,b,a,b,a,b",     "a,b,c,b,a,a,c",
    "1,1,1",   "2,2/2,2", "3,1/2/1,2,2", "a,b/c,d,a,c,b,a", "4,4,4,4,4",
    "5,3,7,2",
};

enum { MOST_THREADS = 8 };

typedef struct site {
    char name[128];
    tutti_topology topology;
} site;

typedef struct item {
    const tutti_algorithm *algorithm;
    size_t size_count;
    tutti_verdict verdict;
} item;

typedef struct agenda {
    int sizes[TUTTI_CHECK_MOST_RANKS]; /* rising */
    size_t size_count;
    TUTTI_ARRAY(site) sites;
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

static void add_site(agenda *a, const char *hosts)
{
    site next = {.topology = cli_parse_hosts(hosts, TUTTI_CHECK_MOST_RANKS)};

    snprintf(next.name, sizeof next.name, "hosts %s", hosts);
    if (!tutti_array_push(&a->sites, next))
        err(EXIT_FAILURE, "cannot list the topologies");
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
        const bool is_brief =
            algorithm->composition || algorithm->hierarchical || has_twin(a, algorithm);
        const size_t most = is_brief ? TUTTI_CHECK_SMALL : SIZE_MAX;
        const item next = {algorithm, .size_count = TUTTI_MIN(a->size_count, most)};

        if (cli_subject_includes(&subject, algorithm) && !tutti_array_push(&a->items, next))
            err(EXIT_FAILURE, "cannot list the algorithms");
    }
}

static void add_composite(agenda *a, tutti_recipe recipe)
{
    tutti_meaning subject = {0};

    for (int i = 0; i < recipe.count; i++)
        if (!recipe.ingredients[i].plugin)
            return;
    if (tutti_composite_get(&recipe, &subject.plugin) != TUTTI_OK)
        cli_fail(EXIT_FAILURE, NULL);
    for (size_t i = 0; i < a->items.count; i++)
        if (a->items.at[i].algorithm == subject.plugin->algorithms.at)
            return;
    add_subject(a, subject);
}

/* Its plugin is NULL if there is no such family. */
static tutti_ingredient family_named(const tutti_registry *registry, const char *name)
{
    tutti_meaning meaning;
    const bool is_there = tutti_registry_find(registry, name, &meaning) == TUTTI_OK;

    return (tutti_ingredient){is_there ? meaning.plugin : NULL, ""};
}

/* Every family at every level of a Sequence, and one example of each other manner. */
static void add_composites(agenda *a, const tutti_registry *registry)
{
    const tutti_ingredient mesh = family_named(registry, "Mesh"),
                           nhr = family_named(registry, "NHR");

    for (size_t i = 0; i < registry->plugins.count; i++) {
        const tutti_ingredient each = {registry->plugins.at[i], ""};
        add_composite(a, (tutti_recipe){TUTTI_SEQUENCE, 2, {mesh, each}});
        add_composite(a, (tutti_recipe){TUTTI_SEQUENCE, 3, {each, each, nhr}});
    }
    add_composite(a, (tutti_recipe){TUTTI_PARALLEL, 2, {mesh, nhr}});
    add_composite(a, (tutti_recipe){TUTTI_CONCURRENT, 2, {mesh, nhr}});
    add_composite(a, (tutti_recipe){TUTTI_PIPELINED, 2, {mesh, nhr}});
}

static void add_all(agenda *a)
{
    tutti_registry registry;

    cli_open_registry(&registry);
    for (size_t i = 0; i < registry.plugins.count; i++)
        add_subject(a, (tutti_meaning){.plugin = registry.plugins.at[i]});
    add_composites(a, &registry);
    for (size_t i = 0; i < registry.refusals.count; i++)
        printf("FAILED  %s\n", registry.refusals.at[i].reason);
    a->unusable = (int)registry.refusals.count;
    tutti_registry_close(&registry);
    if (!a->items.count && !a->unusable)
        errx(EXIT_FAILURE, "no family is installed; add their folder to TUTTI_PLUGIN_PATH");
}

static _Thread_local const item *current;

/* A plugin's function is what crashes, and it holds none of the locks that this needs. */
static void report_crash(int signal)
{
    if (!current || !current->verdict.trying)
        return; /* to crash again, with no handler */
    dprintf(STDOUT_FILENO, "FAILED  %s, %s: its function crashed: %s\n",
            cli_title_of(current->algorithm).text, current->verdict.trying, strsignal(signal));
    _exit(EXIT_FAILURE);
}

static void catch_crashes(void)
{
    static const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    const struct sigaction action = {.sa_handler = report_crash, .sa_flags = SA_RESETHAND};

    for (size_t i = 0; i < TUTTI_COUNT(signals); i++)
        sigaction(signals[i], &action, NULL);
}

static void *work(void *argument)
{
    agenda *a = argument;

    for (size_t i; (i = atomic_fetch_add(&a->next_item, 1)) < a->items.count;) {
        item *it = &a->items.at[i];
        current = it;
        tutti_check_algorithm(it->algorithm, a->sizes, it->size_count, &it->verdict);
        if (it->verdict.declined == (int)it->size_count) /* a twin may serve only larger sizes */
            tutti_check_algorithm(it->algorithm, a->sizes, a->size_count, &it->verdict);
        for (const site *s = a->sites.at; s && s < a->sites.at + a->sites.count; s++)
            tutti_check_topology(it->algorithm, &s->topology, s->name, &it->verdict);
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
    printf("ok      %-40s %3d shape%s, %d trial%s", title.text, verdict->sizes,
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
        const bool is_sound = report(&a->items.at[i], sizes && strcmp(sizes, DEFAULT_SIZES) == 0);
        failed += !is_sound;
        passed += is_sound && a->items.at[i].verdict.sizes;
    }
    printf("\n%d algorithm%s passed and %d failed, on ", passed, plural(passed), failed);
    if (sizes)
        printf("%s ranks%s", sizes, a->sites.count ? " and " : "");
    if (a->sites.count)
        printf("%zu topolog%s", a->sites.count, a->sites.count == 1 ? "y" : "ies");
    fputs(".\n" NOT_COVERED, stdout);
    return failed || !passed ? EXIT_FAILURE : EXIT_SUCCESS;
}

int tutti_cli_check(int argc, char **argv)
{
    static const struct option options[] = {
        {"ranks", required_argument, NULL, 'n'},
        {"hosts", required_argument, NULL, 'H'},
        {"all", no_argument, NULL, 'a'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    static agenda a;
    const char *sizes = NULL;
    bool all = false;

    for (int option; (option = cli_next_option(argc, argv, ":n:h", options)) != -1;) {
        switch (option) {
        case 'n':
            sizes = optarg;
            break;
        case 'H':
            add_site(&a, optarg);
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

    if (!sizes && !a.sites.count) {
        sizes = DEFAULT_SIZES;
        for (size_t i = 0; i < TUTTI_COUNT(usual_hosts); i++)
            add_site(&a, usual_hosts[i]);
    }
    if (sizes)
        parse_sizes(&a, sizes);
    if (all)
        add_all(&a);
    for (int i = optind; i < argc; i++)
        add_subject(&a, cli_find_subject(argv[i]));
    catch_crashes();
    work_on_all_cores(&a);
    return report_all(&a, sizes);
}
