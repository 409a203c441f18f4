/* bench.c - tutti bench: times an operator over a range of sizes and verifies its results. */
#include "cli/args.h"
#include "cli/bench_report.h"
#include "cli/cli.h"

#include <err.h>
#include <stdlib.h>

enum { DEFAULT_RANKS = 2 };

typedef struct bench {
    const bench_options *options;
    cli_member member;
    bench_report report; /* only rank 0 has one */
} bench;

static double time_calls(const bench *b, cli_workload *work)
{
    cli_workload_fill(work);
    for (int i = 0; i < b->options->warmups; i++)
        cli_workload_run(work);
    cli_barrier(&b->member);

    const double start = cli_now();
    for (int i = 0; i < b->options->iterations; i++)
        cli_workload_run(work);
    return (cli_now() - start) / b->options->iterations;
}

/* Completes the row's description, and returns its timing for one placement of the buffers. */
static bench_timing measure(const bench *b, bench_row *row, bool in_place)
{
    row->shape.in_place = in_place;
    cli_workload work = cli_workload_open(&b->member, row->shape);
    const double seconds = time_calls(b, &work);

    cli_workload_fill(&work); /* so that no earlier result can pass */
    cli_workload_run(&work);
    const double wrong = (double)cli_workload_count_wrong(&work);

    row->shape = work.shape;
    row->count = work.call.count;
    row->algorithm = tutti_comm_last_algorithm(b->member.comm);
    cli_workload_close(&work);

    const double slowest = cli_combine(&b->member, seconds, HCCL_REDUCE_MAX);
    return (bench_timing){slowest, (size_t)cli_combine(&b->member, wrong, HCCL_REDUCE_SUM)};
}

static size_t next_size(const bench_options *options, size_t bytes)
{
    return options->step_bytes ? bytes + options->step_bytes : bytes * options->step_factor;
}

static void sweep_sizes(bench *b, const cli_type *type, HcclReduceOp reduction)
{
    const bench_options *options = b->options;

    for (size_t bytes = options->min_bytes; bytes <= options->max_bytes;
         bytes = next_size(options, bytes)) {
        bench_row row = {.shape = {options->op, type, reduction, bytes, .memory = options->memory}};
        row.out_of_place = measure(b, &row, false);
        row.in_place = measure(b, &row, true);
        if (b->member.rank == 0)
            bench_report_add(&b->report, &row);
    }
}

static bool is_chosen(int choice, int index)
{
    return choice == BENCH_ALL || choice == index;
}

static void sweep(bench *b)
{
    for (int type = 0; cli_types[type].name; type++)
        for (int reduction = 0; cli_reduction_names[reduction]; reduction++)
            if (is_chosen(b->options->type, type) && is_chosen(b->options->reduction, reduction))
                sweep_sizes(b, &cli_types[type], reduction);
}

static int run_rank(const bench_options *options)
{
    HcclComm comm;
    cli_require(tutti_comm_init(&comm), "join the job");
    bench b = {options, .member = cli_member_open(comm)};

    if (options->ranks && options->ranks != b.member.ranks)
        errx(CLI_EXIT_USAGE, "-n is %d, but the launcher started %d ranks; leave -n out",
             options->ranks, b.member.ranks);
    if (options->algorithm)
        cli_require(tutti_comm_set_algorithm(comm, options->algorithm), "use --alg");

    if (b.member.rank == 0)
        b.report = bench_report_begin(options, b.member.ranks);
    sweep(&b);
    if (b.member.rank == 0)
        bench_report_end(&b.report);
    cli_member_close(&b.member);
    return b.report.wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}

int tutti_cli_bench(int argc, char **argv)
{
    const bench_options options = bench_parse_options(argc, argv);

    if (cli_is_rank())
        return run_rank(&options);
    return cli_launch_self(options.ranks ? options.ranks : DEFAULT_RANKS, options.bind, argc, argv);
}
