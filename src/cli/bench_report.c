#include "cli/bench_report.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* In GB/s, as the next. */
static double algorithm_bandwidth(const bench_row *row, bench_timing timing)
{
    return (double)row->shape.bytes / timing.seconds / 1e9;
}

static double bus_bandwidth(const bench_row *row, bench_timing timing, int ranks)
{
    return algorithm_bandwidth(row, timing) * row->shape.op->bus_factor(ranks);
}

static const char *reduction_name(const bench_row *row)
{
    return row->shape.op->reduces ? cli_reduction_names[row->shape.reduction] : "none";
}

static const char *type_name(const bench_row *row)
{
    return cli_is_barrier(row->shape.op) ? "none" : row->shape.type->name;
}

static int root_of(const bench_row *row)
{
    return cli_is_rooted(row->shape.op) ? row->shape.root : -1;
}

static void print_heading(const bench_options *options, int ranks)
{
    printf("# %s on %d rank%s, %s memory, %d warm-up and %d timed calls\n#\n", options->op->name,
           ranks, ranks == 1 ? "" : "s", cli_memory_names[options->memory], options->warmups,
           options->iterations);
    puts("#                                                      out-of-place"
         "                       in-place\n"
         "#       size       count     type redop root       time   algbw   busbw #wrong"
         "       time   algbw   busbw #wrong  algorithm\n"
         "#        (B)  (elements)                           (us)  (GB/s)  (GB/s)       "
         "       (us)  (GB/s)  (GB/s)");
}

static void print_timing(const bench_row *row, bench_timing timing, int ranks)
{
    if (!timing.is_measured)
        printf(" %10s %7s %7s %6s", "N/A", "N/A", "N/A", "N/A");
    else
        printf(" %10.2f %7.2f %7.2f %6zu", timing.seconds * 1e6, algorithm_bandwidth(row, timing),
               bus_bandwidth(row, timing, ranks), timing.wrong);
}

static void print_row(const bench_row *row, int ranks)
{
    printf("%12zu %11zu %8s %5s %4d", row->shape.bytes, row->count, type_name(row),
           reduction_name(row), root_of(row));
    print_timing(row, row->out_of_place, ranks);
    print_timing(row, row->in_place, ranks);
    printf("  %s\n", row->algorithm);
    fflush(stdout);
}

static json_t *timing_to_json(const bench_row *row, bench_timing timing, int ranks)
{
    if (!timing.is_measured)
        return json_null();
    return json_pack("{sf sf sf sI}",                                //
                     "time_us", timing.seconds * 1e6,                //
                     "algbw_gbs", algorithm_bandwidth(row, timing),  //
                     "busbw_gbs", bus_bandwidth(row, timing, ranks), //
                     "wrong", (json_int_t)timing.wrong);
}

static json_t *row_to_json(const bench_row *row, int ranks)
{
    return json_pack("{sI sI ss ss si ss ss? so so}",                               //
                     "size", (json_int_t)row->shape.bytes,                          //
                     "count", (json_int_t)row->count,                               //
                     "type", type_name(row),                                        //
                     "redop", reduction_name(row),                                  //
                     "root", root_of(row),                                          //
                     "algorithm", row->algorithm,                                   //
                     "fallback", *row->fallback ? row->fallback : NULL,             //
                     "out_of_place", timing_to_json(row, row->out_of_place, ranks), //
                     "in_place", timing_to_json(row, row->in_place, ranks));
}

static void print_json(const bench_report *report, double mean_bus_bandwidth)
{
    const bench_options *options = report->options;
    json_t *document = json_pack("{ss si ss si si so sI sf}",                 //
                                 "operator", options->op->name,               //
                                 "ranks", report->ranks,                      //
                                 "memory", cli_memory_names[options->memory], //
                                 "warmup_iters", options->warmups,            //
                                 "iters", options->iterations,                //
                                 "results", report->rows,                     //
                                 "wrong", (json_int_t)report->wrong,          //
                                 "avg_busbw_gbs", mean_bus_bandwidth);

    if (json_dumpf(document, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(6)) != 0)
        errx(EXIT_FAILURE, "cannot write the results as JSON");
    putchar('\n');
    json_decref(document);
}

bench_report bench_report_begin(const bench_options *options, int ranks)
{
    if (!options->json)
        print_heading(options, ranks);
    return (bench_report){options, ranks, .rows = options->json ? json_array() : NULL,
                          .fallback = ""};
}

static void tally(bench_report *report, const bench_row *row, bench_timing timing)
{
    if (!timing.is_measured)
        return;
    report->timings++;
    report->wrong += timing.wrong;
    report->bus_bandwidth_sum += bus_bandwidth(row, timing, report->ranks);
}

/* Whatever the level of the log, and in a saved table too. */
static void announce_fallback(bench_report *report, const bench_row *row)
{
    if (!*row->fallback || strcmp(row->fallback, report->fallback) == 0)
        return;
    report->fallback = row->fallback;
    warnx("measuring %s, which is not what was forced, as %s", row->algorithm, row->fallback);
    if (!report->options->json)
        printf("# Not what was forced, as %s\n", row->fallback);
}

void bench_report_add(bench_report *report, const bench_row *row)
{
    announce_fallback(report, row);
    tally(report, row, row->out_of_place);
    tally(report, row, row->in_place);
    if (!report->options->json)
        print_row(row, report->ranks);
    else if (json_array_append_new(report->rows, row_to_json(row, report->ranks)) != 0)
        errx(EXIT_FAILURE, "cannot write the results as JSON");
}

void bench_report_end(bench_report *report)
{
    const double mean = report->bus_bandwidth_sum / (double)report->timings;

    if (report->options->json)
        print_json(report, mean);
    else
        printf("# Out of bounds values : %zu %s\n# Avg bus bandwidth    : %.3f\n", report->wrong,
               report->wrong ? "FAILED" : "OK", mean);
}
