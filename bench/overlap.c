/* overlap.c - how much of the wait for a transfer each engine hides behind computation.
 *
 * Two ranks compute tile after tile, and sum each tile with an AllReduce. A tile takes about as
 * long to compute as to sum. "Serial" waits for each sum before it computes on, and "overlapped"
 * waits once, at the end. The hidden share is (serial - overlapped) / (serial - compute). Computing
 * is a fixed amount of work, so CPU time that the library takes from it counts against the engine.
 * Every sum is checked. overlap.sh runs this over a slow link.
 */
#include "cli/args.h"
#include "cli/launch.h"
#include "cli/member.h"
#include "cli/units.h"

#include <tutti/mc2.h>

#include <err.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { RANKS = 2, MOST_TILES = 255, MOST_ROUNDS = 99 };

static const char usage[] =
    "Usage: bench/overlap.sh [--rate RATE] [OPTION]...\n"
    "Times computing and summing tiles one after the other, and overlapped, on two ranks.\n"
    "\n"
    "      --rate RATE    of the link, which both directions share, as tc takes it (200mbit)\n"
    "      --tile SIZE    of a tile (512K)\n"
    "      --tiles N      how many there are (16)\n"
    "      --rounds N     a figure is the fastest of so many runs (3)\n";

typedef struct options {
    size_t tile_bytes;
    int tiles, rounds;
} options;

static const struct way {
    const char *name;
    const char *algorithm; /* for calls on a stream */
    uint8_t server;        /* or else the engine of an MC2 context */
} ways[] = {
    {"HOST", .algorithm = "HostAllReduceSoleMeshOneShot"},
    {"AICPU", .algorithm = "AicpuAllReduceSoleMeshOneShot"},
    {"MC2 on AICPU", .server = TUTTI_MC2_AICPU},
    {"MC2 on CCU", .server = TUTTI_MC2_CCU},
};

typedef enum style { COMPUTE_ONLY, SERIAL, OVERLAPPED, STYLES } style;

typedef struct bench {
    cli_member member;
    int tiles;
    size_t count; /* of a tile */
    uint32_t *input, *output;
    uint64_t steps;       /* of computing, for a tile */
    uint32_t run;         /* so that no run finds its results there already */
    void *context;        /* or NULL, for calls on the stream */
    const char *executor; /* of the latest sum */
} bench;

static options parse_options(int argc, char **argv)
{
    static const struct option known[] = {
        {"tile", required_argument, NULL, 's'},
        {"tiles", required_argument, NULL, 't'},
        {"rounds", required_argument, NULL, 'r'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    options o = {512 << 10, 16, 3};

    for (int option; (option = cli_next_option(argc, argv, ":h", known)) != -1;) {
        switch (option) {
        case 's':
            o.tile_bytes = cli_parse_size("--tile", optarg);
            break;
        case 't':
            o.tiles = cli_parse_int("--tiles", optarg, 1, MOST_TILES);
            break;
        case 'r':
            o.rounds = cli_parse_int("--rounds", optarg, 1, MOST_ROUNDS);
            break;
        default:
            fputs(usage, stdout);
            exit(EXIT_SUCCESS);
        }
    }
    if (optind < argc)
        errx(CLI_EXIT_USAGE, "\"%s\" is not an option; see --help", argv[optind]);
    if (o.tile_bytes < sizeof(uint32_t))
        errx(CLI_EXIT_USAGE, "--tile holds no element; give at least 4");
    return o;
}

/* ---- One run ---- */

static uint32_t element(const bench *b, int rank, size_t index)
{
    return (uint32_t)index * (2U * rank + 3) + b->run;
}

static void work(uint64_t steps)
{
    static volatile uint64_t kept; /* or the compiler would drop the loop */
    uint64_t state = kept;

    for (uint64_t i = 0; i < steps; i++)
        state = (state ^ state >> 29) * 6364136223846793005 + 1;
    kept = state;
}

static void compute(const bench *b, int tile)
{
    work(b->steps);
    for (size_t i = tile * b->count; i < (tile + 1) * b->count; i++)
        b->input[i] = element(b, b->member.rank, i);
}

static void verify(const bench *b)
{
    for (size_t i = 0; i < b->tiles * b->count; i++)
        if (b->output[i] != element(b, 0, i) + element(b, 1, i))
            errx(EXIT_FAILURE, "rank %d has a wrong sum in element %zu", b->member.rank, i);
}

static void run_on_stream(bench *b, style how)
{
    const cli_member *m = &b->member;

    for (int tile = 0; tile < b->tiles; tile++) {
        compute(b, tile);
        cli_require(HcclAllReduce(b->input + tile * b->count, b->output + tile * b->count, b->count,
                                  HCCL_DATA_TYPE_INT32, HCCL_REDUCE_SUM, m->comm, m->stream),
                    "sum a tile");
        if (how == SERIAL || tile == b->tiles - 1)
            cli_require(aclrtSynchronizeStream(m->stream), "wait for a sum");
    }
    b->executor = tutti_comm_last_algorithm(m->comm);
}

static void run_on_server(bench *b, style how)
{
    const tutti_mc2_handle handle = tutti_mc2_prepare_all_reduce(
        b->context, b->input, b->output, b->count, HCCL_DATA_TYPE_INT32, HCCL_REDUCE_SUM, b->tiles);

    cli_require(handle < 0, "prepare the sums");
    for (int tile = 0; tile < b->tiles; tile++) {
        compute(b, tile);
        cli_require(tutti_mc2_commit(b->context, handle), "commit a tile");
        if (how == SERIAL)
            cli_require(tutti_mc2_wait(b->context, handle), "wait for a sum");
    }
    cli_require(tutti_mc2_finalize(b->context), "finalize");
    b->executor = tutti_mc2_last_algorithm(b->context);
}

/* The slower rank's seconds. */
static double time_run(bench *b, style how)
{
    b->run++;
    cli_barrier(&b->member);

    const double start = cli_now();
    if (how == COMPUTE_ONLY)
        for (int tile = 0; tile < b->tiles; tile++)
            compute(b, tile);
    else
        (b->context ? run_on_server : run_on_stream)(b, how);
    const double seconds = cli_combine(&b->member, cli_now() - start, HCCL_REDUCE_MAX);

    if (how != COMPUTE_ONLY)
        verify(b);
    return seconds;
}

/* ---- The table ---- */

/* Makes computing last as long as summing does, when the CPU is at its fastest: a wait can only
 * hide behind work that is there. */
static void calibrate(bench *b)
{
    enum { TRIALS = 4, FIRST_STEPS = 1 << 20 };

    b->steps = 0;
    const double transfer = time_run(b, SERIAL);
    b->steps = FIRST_STEPS;
    for (int i = 0; i < TRIALS; i++) {
        const double scale = transfer / time_run(b, COMPUTE_ONLY);
        if (i == 0 || scale > 1)
            b->steps = (uint64_t)((double)b->steps * scale);
    }
}

static void *make_context(const cli_member *member, uint8_t server)
{
    const struct {
        tutti_mc2_tiling head;
        tutti_mc2_tiling_entry entry;
    } tiling = {
        {server == TUTTI_MC2_CCU ? TUTTI_MC2_CCU_VERSION : TUTTI_MC2_AICPU_VERSION, 1,
         .offset = {sizeof(tutti_mc2_tiling)}},
        {.commEngine = server, .srcDataType = HCCL_DATA_TYPE_INT32, .opType = HCCL_CMD_ALLREDUCE},
    };
    void *context;

    cli_require(
        HcclAllocComResourceByTiling(member->comm, member->stream, (void *)&tiling, &context),
        "make an MC2 context");
    return context;
}

static void measure_row(bench *b, const struct way *way, int rounds)
{
    double ms[STYLES] = {DBL_MAX, DBL_MAX, DBL_MAX};

    b->context = way->server ? make_context(&b->member, way->server) : NULL;
    cli_require(tutti_comm_set_algorithm(b->member.comm, way->server ? "" : way->algorithm),
                "choose the engine");
    for (int round = 0; round < rounds; round++)
        for (style how = 0; how < STYLES; how++)
            ms[how] = fmin(ms[how], time_run(b, how) * 1e3);

    if (b->member.rank == 0)
        printf("%-13s %8.0f %8.0f %11.0f %6.0f%%  %s\n", way->name, ms[COMPUTE_ONLY], ms[SERIAL],
               ms[OVERLAPPED],
               100 * (ms[SERIAL] - ms[OVERLAPPED]) / (ms[SERIAL] - ms[COMPUTE_ONLY]), b->executor);
    fflush(stdout);
}

static void run_rank(const options *o)
{
    HcclComm comm;

    cli_require(tutti_comm_init(&comm), "join the job");
    bench b = {cli_member_open(comm), o->tiles, .count = o->tile_bytes / sizeof(uint32_t)};
    if (b.member.ranks != RANKS)
        errx(CLI_EXIT_USAGE, "the job has %d ranks; launch %d", b.member.ranks, RANKS);
    b.input = calloc(b.count, o->tiles * sizeof *b.input);
    b.output = calloc(b.count, o->tiles * sizeof *b.output);
    if (!b.input || !b.output)
        errx(EXIT_FAILURE, "no memory for the tiles; ask for fewer or smaller ones");

    calibrate(&b);
    if (b.member.rank == 0)
        printf("AllReduce of %d tiles of %s on %d ranks: milliseconds, and the share of the wait "
               "that is hidden\n\n%-13s %8s %8s %11s %7s  %s\n",
               o->tiles, cli_format_size(o->tile_bytes).text, RANKS, "engine", "compute", "serial",
               "overlapped", "hidden", "executor");
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
        measure_row(&b, &ways[i], o->rounds);

    cli_member_close(&b.member);
    free(b.input);
    free(b.output);
}

int main(int argc, char **argv)
{
    setvbuf(stderr, NULL, _IOLBF, 0); /* keeps the lines of different ranks apart */
    const options o = parse_options(argc, argv);

    if (!cli_is_rank())
        return cli_launch_self(RANKS, CLI_BIND_CORES, argc - 1, argv + 1);
    run_rank(&o);
    return EXIT_SUCCESS;
}
