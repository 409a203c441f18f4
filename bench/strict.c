/* strict.c - what strict mode costs against the default, in one run. */
#include "cli/args.h"
#include "cli/launch.h"
#include "rivals.h"

#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT, STRICT, MODES };

static const char usage[] =
    "Usage: bench/strict [OPTION]...\n"
    "Times AllReduce and ReduceScatter on fp32 in the default mode and in strict mode, in turn.\n"
    "\n" RIVALS_HELP;

static const size_t sizes[] = {1 << 10, 16 << 10, 256 << 10, 4 << 20, 64 << 20};

/* The config outweighs HCCL_DETERMINISTIC. */
static rival join_in_mode(cli_member *job, int mode)
{
    HcclCommConfig config;

    HcclCommConfigInit(&config);
    config.hcclDeterministic = mode == STRICT ? 2 : 0;
    return rival_join(job, mode, config);
}

static void measure_row(rival *rivals, cli_shape shape, double seconds)
{
    const rival *usual = &rivals[DEFAULT], *strict = &rivals[STRICT];

    rivals_measure_row(rivals, MODES, shape, seconds);
    if (usual->member.rank == 0)
        printf("%-14s %5s %11.3f %11.3f %6.2f  %s / %s\n", shape.op->name,
               cli_format_size(shape.bytes).text, usual->us, strict->us, strict->us / usual->us,
               usual->executor, strict->executor);
    fflush(stdout);
}

static void print_heading(int ranks, cli_memory memory)
{
    printf("Strict mode against the default on %d rank%s, %s memory: microseconds for a call, and "
           "strict over default\n\n",
           ranks, ranks == 1 ? "" : "s", cli_memory_names[memory]);
    printf("%-14s %5s %11s %11s %6s  %s\n", "operator", "size", "default", "strict", "ratio",
           "executor (default / strict)");
}

static void run_rank(const rival_options *o)
{
    HcclComm comm;

    cli_require(tutti_comm_init(&comm), "join the job");
    cli_member job = cli_member_open(comm);
    rival rivals[MODES];
    for (int mode = 0; mode < MODES; mode++)
        rivals[mode] = join_in_mode(&job, mode);

    if (job.rank == 0)
        print_heading(job.ranks, o->memory);
    for (const cli_operator *op = cli_operators; op < cli_operators + CLI_MAIN_OPERATORS; op++) {
        cli_shape shape = {op, &cli_types[0], HCCL_REDUCE_SUM, .memory = o->memory};
        for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
            shape.bytes = sizes[i];
            if (op->reduces && shape.bytes <= o->max_bytes)
                measure_row(rivals, shape, o->seconds);
        }
    }
    for (int mode = 0; mode < MODES; mode++)
        cli_member_close(&rivals[mode].member);
    cli_member_close(&job);
}

int main(int argc, char **argv)
{
    return rivals_main(argc, argv, usage, sizes[0], run_rank);
}
