/* run.c - tutti run: starts the ranks of a program on this host. */
#include "cli/args.h"
#include "cli/cli.h"
#include "cli/launch.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

static const char usage[] =
    "Usage: tutti run -n N [--bind cores|none] PROGRAM [ARGUMENT]...\n"
    "Starts N ranks of PROGRAM on this host. They meet by calling tutti_comm_init.\n"
    "\n"
    "  -n, --ranks N    the number of ranks\n"
    "      --bind HOW   cores: each rank gets its share of the cores (default); none: all of them\n"
    "\n"
    "A rank is given RANK, WORLD_SIZE, LOCAL_RANK, LOCAL_WORLD_SIZE, MASTER_ADDR, MASTER_PORT and\n"
    "TUTTI_JOB_ID. Standard input goes to rank 0. The first rank to fail ends the job, and its\n"
    "status is returned. Whatever still runs two seconds after the job's end is killed.\n";

int tutti_cli_run(int argc, char **argv)
{
    static const struct option options[] = {
        {"ranks", required_argument, NULL, 'n'},
        {"bind", required_argument, NULL, 'B'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    int ranks = 0;
    cli_bind bind = CLI_BIND_CORES;

    for (int option; (option = cli_next_option(argc, argv, "+:n:h", options)) != -1;) {
        switch (option) {
        case 'n':
            ranks = cli_parse_int("-n", optarg, 1, CLI_MAX_RANKS);
            break;
        case 'B':
            bind = CLI_PARSE_NAME("--bind", optarg, cli_bind_names);
            break;
        default:
            fputs(usage, stdout);
            return EXIT_SUCCESS;
        }
    }
    if (ranks == 0 || optind == argc)
        errx(CLI_EXIT_USAGE, "%s is missing; write, for example, tutti run -n 4 ./program",
             ranks == 0 ? "the number of ranks" : "the program");
    return cli_launch(ranks, bind, argv + optind);
}
