/* run.c - tutti run: starts the ranks of a program on this host. */
#include "cli/args.h"
#include "cli/cli.h"
#include "cli/failure.h"
#include "cli/spawn.h"
#include "comm/table.h"

#include <tutti/tutti.h>

#include <err.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static const char usage[] =
    "Usage: tutti run -n N [OPTION]... PROGRAM [ARGUMENT]...\n"
    "       tutti run --rank-table FILE [OPTION]... PROGRAM [ARGUMENT]...\n"
    "Starts N ranks of PROGRAM on this host. They meet by calling tutti_comm_init.\n"
    "\n"
    "  -n, --ranks N          the number of ranks\n"
    "      --rank-table FILE  rehearse a cluster job: start all ranks of the table here, keep its\n"
    "                         topology, and dial none of its addresses\n"
    "      --bind HOW         cores: each rank gets its share of the cores (default); none: all\n"
    "      --keep-going       let the others go on when a rank fails, as after tutti_comm_shrink;\n"
    "                         the status is then 0 if the last rank to end gives that\n"
    "\n"
    "A rank is given RANK, WORLD_SIZE, LOCAL_RANK, LOCAL_WORLD_SIZE, MASTER_ADDR, MASTER_PORT and\n"
    "TUTTI_JOB_ID; with a table also RANK_ID, RANK_SIZE and RANK_TABLE_FILE, for\n"
    "HcclCommInitClusterInfo. Standard input goes to rank 0. The first rank to fail ends the job,\n"
    "and its status is returned. Whatever still runs two seconds after the job's end is killed.\n"
    "\n"
    "Examples:\n"
    "  tutti run -n 2 printenv RANK\n"
    "  tutti run -n 4 ./allreduce\n"
    "  tutti run --rank-table cluster.json ./train\n";

/* The job's ranks are what -n said, or 0. */
static int rehearse(const char *file, cli_job job)
{
    char path[PATH_MAX];
    tutti_table table;

    if (tutti_table_load(file, 0, &table) != TUTTI_OK)
        cli_fail(CLI_EXIT_USAGE, NULL);
    tutti_table_free(&table);
    if (job.ranks && job.ranks != table.size)
        errx(CLI_EXIT_USAGE, "-n is %d, but the rank table has %d ranks; leave -n out", job.ranks,
             table.size);
    if (table.size > CLI_MAX_RANKS)
        errx(CLI_EXIT_USAGE, "the rank table has %d ranks, but at most %d can be started here",
             table.size, CLI_MAX_RANKS);
    if (!realpath(file, path))
        err(CLI_EXIT_USAGE, "cannot find the full path of the rank table");
    if (table.servers > 1 && table.dialling.status != TUTTI_OK)
        warnx("only a rehearsal accepts this %s", table.dialling.message);
    job.ranks = table.size;
    job.table = path;
    return cli_launch_job(job);
}

int tutti_cli_run(int argc, char **argv)
{
    static const struct option options[] = {
        {"ranks", required_argument, NULL, 'n'}, {"rank-table", required_argument, NULL, 'T'},
        {"bind", required_argument, NULL, 'B'},  {"keep-going", no_argument, NULL, 'K'},
        {"help", no_argument, NULL, 'h'},        {0},
    };
    const char *table = NULL;
    cli_job job = {.bind = CLI_BIND_CORES};

    for (int option; (option = cli_next_option(argc, argv, "+:n:h", options)) != -1;) {
        switch (option) {
        case 'n':
            job.ranks = cli_parse_int("-n", optarg, 1, CLI_MAX_RANKS);
            break;
        case 'T':
            table = optarg;
            break;
        case 'B':
            job.bind = CLI_PARSE_NAME("--bind", optarg, cli_bind_names);
            break;
        case 'K':
            job.keeps_going = true;
            break;
        default:
            fputs(usage, stdout);
            return EXIT_SUCCESS;
        }
    }
    const bool lacks_ranks = job.ranks == 0 && !table;
    if (lacks_ranks || optind == argc)
        errx(CLI_EXIT_USAGE, "%s is missing; write, for example, tutti run -n 4 ./program",
             lacks_ranks ? "the number of ranks" : "the program");
    job.command = argv + optind;
    return table ? rehearse(table, job) : cli_launch_job(job);
}
