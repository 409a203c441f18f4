/* startup.c - how long a job takes to start and do a first AllReduce, and what it connects. */
#include "cli/args.h"
#include "cli/launch.h"
#include "cli/member.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>

static const char usage[] =
    "Usage: [TUTTI_TRANSPORTS=tcp] bench/startup [-n RANKS]\n"
    "Launches a job of 8 ranks, or RANKS, five times. Prints the time from the launch until the\n"
    "last rank has the result of an AllReduce, and the TCP connections that a rank has then.\n";

enum { DEFAULT_RANKS = 8, RUNS = 5, MOST_FILES = 4096 };

static int count_connections(void)
{
    int count = 0;

    for (int fd = 0; fd < MOST_FILES; fd++) {
        struct sockaddr_storage peer = {0};
        socklen_t bytes = sizeof peer;
        if (getpeername(fd, (struct sockaddr *)&peer, &bytes) == 0)
            count += peer.ss_family == AF_INET || peer.ss_family == AF_INET6;
    }
    return count;
}

static void run_rank(double launch_time)
{
    float one = 1, sum = 0;
    HcclComm comm;

    cli_require(tutti_comm_init(&comm), "join the job");
    cli_require(HcclAllReduce(&one, &sum, 1, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM, comm, NULL),
                "do an AllReduce");
    const double seconds = cli_now() - launch_time;
    const char *executor = tutti_comm_last_algorithm(comm);

    /* The same call again keeps the ranks from connecting further while others still count. */
    float connections = (float)count_connections(), total = 0;
    cli_require(
        HcclAllReduce(&connections, &total, 1, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM, comm, NULL),
        "count the connections");

    const cli_member member = cli_member_open(comm);
    if (sum != (float)member.ranks)
        errx(EXIT_FAILURE, "rank %d got a sum of %g", member.rank, sum);
    const double longest = cli_combine(&member, seconds, HCCL_REDUCE_MAX);
    const double most = cli_combine(&member, connections, HCCL_REDUCE_MAX);
    if (member.rank == 0)
        printf("%d ranks: %.0f ms, %.1f connections on average and %.0f at most, %s\n",
               member.ranks, longest * 1e3, total / sum, most, executor);
    cli_member_close(&member);
}

static int parse_ranks(int argc, char **argv)
{
    static const struct option known[] = {
        {"ranks", required_argument, NULL, 'n'}, {"help", no_argument, NULL, 'h'}, {0}};
    int ranks = DEFAULT_RANKS;

    for (int option; (option = cli_next_option(argc, argv, ":n:h", known)) != -1;) {
        if (option != 'n') {
            fputs(usage, stdout);
            exit(EXIT_SUCCESS);
        }
        ranks = cli_parse_int("-n", optarg, 1, CLI_MAX_RANKS);
    }
    if (optind < argc)
        errx(CLI_EXIT_USAGE, "\"%s\" is not an option; see --help", argv[optind]);
    return ranks;
}

int main(int argc, char **argv)
{
    if (cli_is_rank() && argc == 2) {
        run_rank(strtod(argv[1], NULL));
        return EXIT_SUCCESS;
    }

    const int ranks = parse_ranks(argc, argv);
    int status = EXIT_SUCCESS;
    for (int run = 0; run < RUNS && status == EXIT_SUCCESS; run++) {
        char now[32];
        snprintf(now, sizeof now, "%f", cli_now());
        status = cli_launch_self(ranks, CLI_BIND_CORES, 1, (char *[]){now});
    }
    return status;
}
