/* choice.c - how much slower the automatic choice is than the best executor that can be forced.
 *
 * In each cell, all the executors that can run play a tournament. Its winner has been lucky as well
 * as fast, so it is then timed afresh, in turn with the automatic choice. TUTTI_TUNING counts.
 */
#include "cli/args.h"
#include "cli/launch.h"
#include "cli/study.h"
#include "cli/tournament.h"

#include <err.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char usage[] =
    "Usage: bench/choice [OPERATOR]... [OPTION]...\n"
    "Times the automatic choice against the best forced executor, on fp32, from 8 bytes up. The\n"
    "usual operators are AllReduce, AllGather, ReduceScatter, Broadcast and AlltoAll.\n"
    "\n"
    "  -n, --ranks N         the number of ranks (2)\n"
    "  -e, --maxbytes SIZE   leave out larger messages (64M)\n"
    "      --mem malloc|acl  ordinary memory, or that of aclrtMalloc (malloc)\n"
    "      --time MS         for each tournament, and for each final, at least (200)\n";

static const char *const usual_operators[] = {"AllReduce", "AllGather", "ReduceScatter",
                                              "Broadcast", "AlltoAll",  NULL};
static const size_t sizes[] = {8,        128,       1 << 10, 4 << 10, 16 << 10,
                               64 << 10, 256 << 10, 1 << 20, 8 << 20, 64 << 20};

enum { DEFAULT_RANKS = 2, FINAL_ROUNDS = 7 };

typedef struct options {
    int ranks;
    size_t max_bytes;
    cli_memory memory;
    double seconds;
    const char *const *operators;
} options;

typedef struct tally {
    int cells;
    double log_sum, worst;
} tally;

static options parse_options(int argc, char **argv)
{
    static const struct option known[] = {
        {"ranks", required_argument, NULL, 'n'}, {"maxbytes", required_argument, NULL, 'e'},
        {"mem", required_argument, NULL, 'm'},   {"time", required_argument, NULL, 't'},
        {"help", no_argument, NULL, 'h'},        {0},
    };
    options o = {DEFAULT_RANKS, SIZE_MAX, .seconds = 0.2, .operators = usual_operators};

    for (int option; (option = cli_next_option(argc, argv, ":n:e:h", known)) != -1;) {
        if (option == 'n') {
            o.ranks = cli_parse_int("-n", optarg, 2, CLI_MAX_RANKS);
        } else if (option == 'e') {
            o.max_bytes = TUTTI_MAX(cli_parse_size("-e", optarg), sizes[0]);
        } else if (option == 'm') {
            o.memory = CLI_PARSE_NAME("--mem", optarg, cli_memory_names);
        } else if (option == 't') {
            o.seconds = cli_parse_int("--time", optarg, 0, INT_MAX) / 1e3;
        } else {
            fputs(usage, stdout);
            exit(EXIT_SUCCESS);
        }
    }
    if (optind < argc)
        o.operators = (const char *const *)argv + optind;
    return o;
}

/* Where nothing can be lent, Mem2Mem runs just as its twin does, which stands for both. */
static bool is_twin(const cli_workload *work, const tutti_executor *executor)
{
    const tutti_machine *machine = &cli_comm_of(work->call.member)->selector.machine;

    return executor->direct &&
           (work->shape.memory != CLI_MEMORY_ACL || machine->tariffs[0].is_network);
}

static const char *find_best(const cli_runner *automatic, double seconds)
{
    tutti_bids bids = cli_entrants_for(automatic->work);
    cli_runner *runners = calloc(bids.count, sizeof *runners);
    size_t count = 0;

    if (!runners)
        err(EXIT_FAILURE, "cannot list the executors");
    for (const tutti_bid *bid = bids.at; bid < bids.at + bids.count; bid++)
        if (!is_twin(automatic->work, bid->executor))
            runners[count++] =
                (cli_runner){automatic->work, bid->executor->name, .calls = automatic->calls};
    cli_hold_tournament(runners, count, seconds);

    const char *best = runners[0].forced;
    free(runners);
    free(bids.at);
    return best;
}

static void measure_cell(const cli_member *job, cli_shape shape, double seconds, tally *t)
{
    cli_workload work = cli_workload_open(job, shape);
    cli_runner final[2] = {{&work, .forced = ""}};

    cli_workload_fill(&work);
    cli_warm_up(&final[0]);
    final[1] = (cli_runner){&work, find_best(&final[0], seconds), .calls = final[0].calls};
    cli_time_in_turn(final, 2, FINAL_ROUNDS, seconds);

    /* The automatic choice can be forced too, so the best is never slower than it. */
    const double own = cli_time_of(&final[0]), rival = cli_time_of(&final[1]);
    const double ratio = final[0].executor == final[1].executor ? 1 : fmax(own / rival, 1);

    *t = (tally){t->cells + 1, t->log_sum + log(ratio), fmax(t->worst, ratio)};
    if (job->rank == 0)
        printf("%-14s %5s %12.3f %12.3f %6.2f  %s / %s\n", shape.op->name,
               cli_format_size(shape.bytes).text, own * 1e6, rival * 1e6, ratio, final[0].executor,
               final[1].executor);
    fflush(stdout);
    cli_workload_close(&work);
}

static void run_rank(const options *o)
{
    HcclComm comm;
    tally t = {0};

    cli_require(tutti_comm_init(&comm), "join the job");
    const cli_member job = cli_member_open(comm);

    if (job.rank == 0)
        printf("%-14s %5s %12s %12s %6s  %s\n", "operator", "size", "choice us", "winner us",
               "ratio", "executor (choice / winner)");
    for (const char *const *name = o->operators; *name; name++) {
        cli_shape shape = {cli_operator_of(cli_parse_operator(*name)), cli_types,
                           .memory = o->memory};
        for (size_t i = 0; i < TUTTI_COUNT(sizes) && sizes[i] <= o->max_bytes; i++) {
            shape.bytes = sizes[i];
            measure_cell(&job, shape, o->seconds, &t);
        }
    }
    if (job.rank == 0)
        printf("\nOn %d ranks the choice takes %.3f times the best in the geometric mean of %d "
               "cells, and %.2f at worst.\n",
               job.ranks, exp(t.log_sum / t.cells), t.cells, t.worst);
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
