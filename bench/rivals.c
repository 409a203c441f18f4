#include "rivals.h"

#include "cli/args.h"
#include "cli/launch.h"
#include "cli/stopwatch.h"

#include <err.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_RANKS = 2, MIN_ROUNDS = 5 };

static rival_options parse_options(int argc, char **argv, const char *usage, size_t least_bytes)
{
    static const struct option known[] = {
        {"ranks", required_argument, NULL, 'n'}, {"maxbytes", required_argument, NULL, 'e'},
        {"mem", required_argument, NULL, 'm'},   {"time", required_argument, NULL, 't'},
        {"help", no_argument, NULL, 'h'},        {0},
    };
    rival_options o = {DEFAULT_RANKS, SIZE_MAX, .seconds = 0.4};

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
    if (o.max_bytes < least_bytes)
        errx(CLI_EXIT_USAGE, "-e leaves out every size; give at least %s",
             cli_format_size(least_bytes).text);
    return o;
}

int rivals_main(int argc, char **argv, const char *usage, size_t least_bytes,
                void (*run_rank)(const rival_options *))
{
    setvbuf(stderr, NULL, _IOLBF, 0); /* keeps the lines of different ranks apart */
    const rival_options o = parse_options(argc, argv, usage, least_bytes);

    if (!cli_is_rank())
        return cli_launch_self(o.ranks, CLI_BIND_CORES, argc - 1, argv + 1);
    run_rank(&o);
    return EXIT_SUCCESS;
}

rival rival_join(cli_member *job, int id, HcclCommConfig config)
{
    uint32_t everyone[job->ranks];
    HcclComm comm;

    for (int rank = 0; rank < job->ranks; rank++)
        everyone[rank] = rank;
    cli_require(
        HcclCreateSubCommConfig(&job->comm, job->ranks, everyone, id, job->rank, &config, &comm),
        "make a communicator");
    return (rival){.member = cli_member_open(comm)};
}

void rivals_measure_row(rival *rivals, size_t count, cli_shape shape, double seconds)
{
    cli_workload works[count];
    cli_runner runners[count];

    for (size_t i = 0; i < count; i++) {
        works[i] = cli_workload_open(&rivals[i].member, shape);
        runners[i] = (cli_runner){&works[i], .verifies = true};
        cli_warm_up(&runners[i]);
    }
    cli_time_in_turn(runners, count, MIN_ROUNDS, seconds);
    for (size_t i = 0; i < count; i++) {
        rivals[i].us = cli_time_of(&runners[i]) * 1e6;
        rivals[i].executor = runners[i].executor;
        cli_workload_close(&works[i]);
    }
}
