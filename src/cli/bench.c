/* bench.c - tutti bench: times an operator over a range of sizes and verifies its results. */
#include "cli/args.h"
#include "cli/bench_report.h"
#include "cli/cli.h"
#include "cli/subject.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEFAULT_RANKS = 2, LATENESS_US = 20000 };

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

static size_t count_wrong_elements(cli_workload *work)
{
    cli_workload_fill(work); /* so that no earlier result can pass */
    cli_workload_run(work);
    return cli_workload_count_wrong(work);
}

/* Each rank in turn comes late to a barrier. Counts the times that this one did not wait. Hosts
 * share no clock, but the late rank falls asleep only after all have read their own. */
static size_t count_early_leaves(const cli_workload *work)
{
    const cli_member *member = work->call.member;
    size_t early = 0;

    for (int late = 0; late < member->ranks; late++) {
        const double start = cli_now();
        cli_combine(member, 0, HCCL_REDUCE_MAX);
        if (member->rank == late)
            usleep(LATENESS_US);
        cli_workload_run(work);
        early += cli_now() - start < LATENESS_US * 1e-6;
    }
    return early;
}

/* Completes the row's description, and returns its timing for one placement of the buffers. */
static bench_timing measure(const bench *b, bench_row *row, bool in_place)
{
    row->shape.in_place = in_place;
    cli_workload work = cli_workload_open(&b->member, row->shape);
    const double seconds = time_calls(b, &work);

    row->shape = work.shape;
    row->count = work.call.count;
    row->algorithm = tutti_comm_last_algorithm(b->member.comm);
    row->fallback = b->options->algorithm && strstr(row->shape.op->name, "SendRecv")
                        ? "a transfer between two ranks has no algorithm to choose"
                        : tutti_comm_last_fallback(b->member.comm);

    const double slowest = cli_combine(&b->member, seconds, HCCL_REDUCE_MAX);
    const size_t wrong =
        cli_is_barrier(row->shape.op) ? count_early_leaves(&work) : count_wrong_elements(&work);
    cli_workload_close(&work);
    return (bench_timing){true, slowest,
                          (size_t)cli_combine(&b->member, (double)wrong, HCCL_REDUCE_SUM)};
}

static void sweep_sizes(bench *b, cli_shape shape)
{
    const bench_options *options = b->options;

    for (shape.bytes = options->sizes.min_bytes; shape.bytes <= options->sizes.max_bytes;
         shape.bytes = cli_sizes_next(&options->sizes, shape.bytes)) {
        bench_row row = {.shape = shape};
        if (shape.op->placement != CLI_ONLY_IN_PLACE)
            row.out_of_place = measure(b, &row, false);
        if (shape.op->placement != CLI_ONLY_APART)
            row.in_place = measure(b, &row, true);
        if (b->member.rank == 0)
            bench_report_add(&b->report, &row);
    }
}

static bool is_chosen(int choice, int index)
{
    return choice == BENCH_ALL || choice == index;
}

static void sweep_roots(bench *b, const cli_type *type, HcclReduceOp reduction)
{
    cli_shape shape = {b->options->op, type, reduction, .memory = b->options->memory};

    for (shape.root = 0; shape.root < b->member.ranks; shape.root++)
        if (is_chosen(b->options->root, shape.root))
            sweep_sizes(b, shape);
}

static void sweep(bench *b)
{
    for (int type = 0; cli_types[type].name; type++)
        for (int reduction = 0; cli_reduction_names[reduction]; reduction++)
            if (is_chosen(b->options->type, type) && is_chosen(b->options->reduction, reduction))
                sweep_roots(b, &cli_types[type], reduction);
}

static void check_root(const bench_options *options, int ranks)
{
    if (options->root >= ranks)
        errx(CLI_EXIT_USAGE, "-r is %d, but must be below the number of ranks, which is %d",
             options->root, ranks);
}

static int run_rank(const bench_options *options)
{
    HcclComm comm;
    cli_require(tutti_comm_init(&comm), "join the job");
    bench b = {options, .member = cli_member_open(comm)};

    if (options->ranks && options->ranks != b.member.ranks)
        errx(CLI_EXIT_USAGE, "-n is %d, but the launcher started %d ranks; leave -n out",
             options->ranks, b.member.ranks);
    check_root(options, b.member.ranks);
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
    const int ranks = options.ranks ? options.ranks : DEFAULT_RANKS;

    if (cli_is_rank())
        return run_rank(&options);
    check_root(&options, ranks);
    cli_check_algconfig(options.algorithm);
    return cli_launch_self(ranks, options.bind, argc, argv);
}
