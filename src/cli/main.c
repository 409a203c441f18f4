/* main.c - the tutti command: finds the subcommand and hands over. */
#include "cli/args.h"
#include "cli/cli.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct command {
    const char *name, *summary;
    int (*main)(int argc, char **argv);
} commands[] = {
    {"run", "start the ranks of a program on this host", tutti_cli_run},
    {"bench", "time an operator and verify its results", tutti_cli_bench},
    {"info", "list the executors, transports and settings", tutti_cli_info},
    {"check", "verify an algorithm's schedules, without running them", tutti_cli_check},
    {"explain", "rank the algorithms for a call, or print one's schedule", tutti_cli_explain},
    {"sim", "predict a call on a cluster that you describe", tutti_cli_sim},
    {"tune", "time the links and the algorithms of a job, and remember the best", tutti_cli_tune},
    {"status", "show what the running ranks do, and who holds them up", tutti_cli_status},
    {0},
};

static void print_usage(FILE *out)
{
    fputs("Usage: tutti COMMAND [ARGUMENT]...\n\n", out);
    for (const struct command *command = commands; command->name; command++)
        fprintf(out, "  %-9s%s\n", command->name, command->summary);
    fputs("\n`tutti COMMAND --help` says more, and `tutti --version` prints the version.\n", out);
}

static int dispatch(int argc, char **argv)
{
    if (strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0) {
        print_usage(stdout);
        return EXIT_SUCCESS;
    }
    if (strcmp(argv[0], "--version") == 0) {
        puts("tutti " PACKAGE_VERSION);
        return EXIT_SUCCESS;
    }
    for (const struct command *command = commands; command->name; command++)
        if (strcmp(argv[0], command->name) == 0)
            return command->main(argc, argv);
    errx(CLI_EXIT_USAGE, "there is no command \"%s\"; `tutti --help` lists them", argv[0]);
}

int main(int argc, char **argv)
{
    setvbuf(stderr, NULL, _IOLBF, 0); /* keeps the lines of different ranks apart */
    if (argc < 2) {
        print_usage(stderr);
        return CLI_EXIT_USAGE;
    }

    const int status = dispatch(argc - 1, argv + 1);
    if (fflush(stdout) != 0 || ferror(stdout))
        errx(EXIT_FAILURE, "cannot write the output");
    return status;
}
