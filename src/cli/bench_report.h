/* bench_report.h - the output of tutti bench: nccl-tests' table row by row, or JSON at the end. */
#ifndef TUTTI_CLI_BENCH_REPORT_H
#define TUTTI_CLI_BENCH_REPORT_H

#include "cli/bench_options.h"

#include <jansson.h>

typedef struct bench_timing {
    bool is_measured; /* not if the operator lacks this placement */
    double seconds;
    size_t wrong; /* elements, over all ranks */
} bench_timing;

typedef struct bench_row {
    cli_shape shape;
    size_t count;
    const char *algorithm;
    const char *fallback; /* why that is not what was forced, or "" */
    bench_timing out_of_place, in_place;
} bench_row;

typedef struct bench_report {
    const bench_options *options;
    int ranks;
    json_t *rows;         /* NULL for a table */
    const char *fallback; /* the latest that has been announced */
    size_t timings, wrong;
    double bus_bandwidth_sum;
} bench_report;

bench_report bench_report_begin(const bench_options *options, int ranks);
void bench_report_add(bench_report *report, const bench_row *row);
void bench_report_end(bench_report *report);

#endif
