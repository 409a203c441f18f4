/* status.c - tutti status: what the running ranks of this host do, and who holds them up. */
#include "cli/args.h"
#include "cli/cli.h"
#include "cli/survey.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const char usage[] =
    "Usage: tutti status [--calls N]\n"
    "Shows each communicator of your jobs on this host: for each rank its last calls and what it\n"
    "waits for, and the rank that is likely to blame. The jobs need not answer, and go "
    "undisturbed.\n"
    "\n"
    "  -c, --calls N   how many calls to show for each rank, up to 30 (3)\n"
    "\n"
    "Example:\n"
    "  tutti status --calls 10\n";

enum { DEFAULT_CALLS = 3, MOST_CALLS = 30 };

/* Shorter waits are part of any job. */
#define NOTABLE_WAIT (200 * TUTTI_MILLISECOND)

/* The ranks of one communicator, in order. */
typedef struct group {
    const cli_rank *ranks;
    size_t count;
    const cli_survey *all;
} group;

static tutti_wait_note wait_of(const cli_rank *rank)
{
    for (int lane = 0; lane < TUTTI_LANES && !rank->record.has_stopped; lane++) {
        const tutti_wait_note wait = tutti_record_read_wait(&rank->record.lanes[lane]);
        if (wait.since && tutti_now() - wait.since >= NOTABLE_WAIT)
            return wait;
    }
    return (tutti_wait_note){0};
}

static void print_calls(const tutti_lane_record *lane, const char *kind, int most)
{
    tutti_tag calls[MOST_CALLS];

    for (size_t i = tutti_record_read_calls(lane, calls, (size_t)most); i-- > 0;) {
        const tutti_signature call = tutti_signature_of(&calls[i]);
        printf("    %s %" PRIu32 ": %s\n", kind, call.sequence,
               tutti_signature_in_words(&call).text);
    }
}

static void print_rank(const cli_rank *rank, int calls)
{
    const tutti_record *record = &rank->record;
    const tutti_wait_note wait = wait_of(rank);

    printf("  rank %d, pid %d (%s)%s: ", record->rank, rank->pid, rank->program,
           rank->is_stopped ? ", stopped" : "");
    if (record->has_stopped)
        printf("has failed: %s\n", record->failure.message);
    else if (wait.since)
        printf("has waited %.1f s for rank %d in call %" PRIu32 " (%s)\n",
               tutti_seconds(tutti_now() - wait.since), wait.peer, wait.call.sequence,
               tutti_signature_operator(&wait.call));
    else
        puts("waits for nobody");
    print_calls(&record->lanes[TUTTI_COLLECTIVES], "call", calls);
    print_calls(&record->lanes[TUTTI_TRANSFERS], "transfer", calls);
}

/* ---- The culprit ---- */

static const cli_rank *find_rank(const group *g, int number)
{
    for (size_t i = 0; i < g->count; i++)
        if (g->ranks[i].record.rank == number)
            return &g->ranks[i];
    return NULL;
}

static void print_other_waits(const group *g, const cli_rank *culprit)
{
    for (const cli_rank *r = g->all->at; r < g->all->at + g->all->count; r++)
        if (r->pid == culprit->pid && r->record.id != culprit->record.id && wait_of(r).since)
            printf("  Its process waits in \"%s\", for rank %d of that.\n", r->record.name,
                   wait_of(r).peer);
}

static void blame(const group *g, const cli_rank *culprit, const tutti_wait_note *wait)
{
    const uint32_t latest = (uint32_t)culprit->record.lanes[TUTTI_COLLECTIVES].issued;

    printf("  Likely culprit: rank %d (pid %d), which ", culprit->record.rank, culprit->pid);
    if (culprit->is_stopped)
        puts("is stopped, by a signal or a debugger.");
    else if (culprit->record.has_stopped)
        puts("has failed.");
    else if (wait->call.op == TUTTI_TRANSFER)
        puts("has not made the matching Send or Recv, or has it queued behind other work.");
    else if ((int32_t)(wait->call.sequence - latest) > 0)
        printf("has not made call %" PRIu32 ".\n", wait->call.sequence);
    else
        printf("has call %" PRIu32 " queued behind other work, or is slow.\n", wait->call.sequence);
    print_other_waits(g, culprit);
}

/* Follows the waits until one ends at a rank that does not wait. */
static void print_culprit(const group *g)
{
    tutti_wait_note wait = {0};

    for (size_t i = 0; i < g->count && !wait.since; i++)
        wait = g->ranks[i].is_stopped ? wait : wait_of(&g->ranks[i]);
    if (!wait.since)
        return;
    for (size_t steps = 0; steps <= g->count; steps++) {
        const cli_rank *awaited = find_rank(g, wait.peer);
        if (!awaited) {
            printf("  Likely culprit: rank %d or one that it waits for. It is on another host, or "
                   "has not made the communicator.\n",
                   wait.peer);
            return;
        }
        if (awaited->is_stopped || !wait_of(awaited).since) {
            blame(g, awaited, &wait);
            return;
        }
        wait = wait_of(awaited);
    }
    printf(
        "  Likely culprit: the order of the calls, as rank %d waits for ranks that wait for it.\n",
        wait.peer);
}

static void print_group(const group *g, int calls)
{
    const tutti_record *first = &g->ranks->record;

    printf("Communicator \"%s\", with %zu of its %d ranks on this host\n", first->name, g->count,
           first->size);
    for (size_t i = 0; i < g->count; i++)
        print_rank(&g->ranks[i], calls);
    print_culprit(g);
}

static void print_groups(const cli_survey *all, int calls)
{
    for (size_t first = 0, end = 0; first < all->count; first = end) {
        while (end < all->count && all->at[end].record.id == all->at[first].record.id)
            end++;
        if (first)
            putchar('\n');
        print_group(&(group){&all->at[first], end - first, all}, calls);
    }
}

int tutti_cli_status(int argc, char **argv)
{
    static const struct option options[] = {
        {"calls", required_argument, NULL, 'c'}, {"help", no_argument, NULL, 'h'}, {0}};
    int calls = DEFAULT_CALLS;

    for (int option; (option = cli_next_option(argc, argv, ":c:h", options)) != -1;) {
        if (option != 'c') {
            fputs(usage, stdout);
            return EXIT_SUCCESS;
        }
        calls = cli_parse_int("--calls", optarg, 0, MOST_CALLS);
    }
    if (optind < argc)
        errx(CLI_EXIT_USAGE, "\"%s\" is not an option; see tutti status --help", argv[optind]);

    cli_survey all = cli_survey_take();
    if (!all.count)
        puts("None of your processes on this host has a communicator.");
    print_groups(&all, calls);
    free(all.at);
    return EXIT_SUCCESS;
}
