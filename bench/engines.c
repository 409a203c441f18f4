/* engines.c - what each engine costs against HOST, in one run. */
#include "cli/args.h"
#include "cli/launch.h"
#include "rivals.h"

#include <stdio.h>
#include <stdlib.h>

static const char usage[] =
    "Usage: bench/engines [OPTION]...\n"
    "Times AllReduce, AllGather and ReduceScatter on fp32 in each expansion mode, in turn. Each\n"
    "mode chooses its algorithms, unless HCCL_ALGO names a family.\n"
    "\n" RIVALS_HELP;

/* HOST is the first. The numbers are those of hcclOpExpansionMode. */
static const struct {
    const char *name;
    uint32_t number;
} modes[] = {{"HOST", 1}, {"AIV", 3}, {"AI_CPU", 2}, {"CCU_MS", 5}, {"CCU_SCHED", 6}};

enum { MODES = sizeof modes / sizeof *modes, LARGE = 1 << 20 };

static const size_t sizes[] = {1 << 10, 64 << 10, LARGE, 4 << 20, 16 << 20, 64 << 20};

static void print_heading(int ranks, cli_memory memory)
{
    printf("Engines on %d rank%s, %s memory: microseconds for a call on HOST, and each other "
           "engine's time over that\n\n%-14s %5s",
           ranks, ranks == 1 ? "" : "s", cli_memory_names[memory], "operator", "size");
    for (int i = 0; i < MODES; i++)
        printf(" %10s", modes[i].name);
    puts("  executor on HOST");
}

static void print_row(const rival *rivals, cli_shape shape, double *worst)
{
    printf("%-14s %5s %10.2f", shape.op->name, cli_format_size(shape.bytes).text, rivals->us);
    for (int i = 1; i < MODES; i++) {
        const double ratio = rivals[i].us / rivals->us;

        printf(" %10.2f", ratio);
        if (shape.bytes >= LARGE && ratio > worst[i])
            worst[i] = ratio;
    }
    printf("  %s\n", rivals->executor);
    fflush(stdout);
}

static void print_worst(const double *worst)
{
    printf("\n%-31s", "worst from 1M up");
    for (int i = 1; i < MODES; i++)
        printf(" %10.2f", worst[i]);
    putchar('\n');
}

static void measure(rival *rivals, const rival_options *o)
{
    const bool prints = rivals->member.rank == 0;
    double worst[MODES] = {0};

    if (prints)
        print_heading(rivals->member.ranks, o->memory);
    for (const cli_operator *op = cli_operators; op < cli_operators + CLI_MAIN_OPERATORS; op++) {
        for (size_t i = 0; i < sizeof sizes / sizeof *sizes && sizes[i] <= o->max_bytes; i++) {
            const cli_shape shape = {op, cli_types, HCCL_REDUCE_SUM, sizes[i], .memory = o->memory};

            rivals_measure_row(rivals, MODES, shape, o->seconds);
            if (prints)
                print_row(rivals, shape, worst);
        }
    }
    if (prints && o->max_bytes >= LARGE)
        print_worst(worst);
}

static void run_rank(const rival_options *o)
{
    HcclCommConfig config;
    HcclComm comm;
    rival rivals[MODES];

    cli_require(tutti_comm_init(&comm), "join the job");
    cli_member job = cli_member_open(comm);
    HcclCommConfigInit(&config);
    for (int i = 0; i < MODES; i++) {
        config.hcclOpExpansionMode = modes[i].number;
        rivals[i] = rival_join(&job, i, config);
    }
    measure(rivals, o);
    for (int i = 0; i < MODES; i++)
        cli_member_close(&rivals[i].member);
    cli_member_close(&job);
}

int main(int argc, char **argv)
{
    return rivals_main(argc, argv, usage, sizes[0], run_rank);
}
