/* bench_options.h - the command line of tutti bench. */
#ifndef TUTTI_CLI_BENCH_OPTIONS_H
#define TUTTI_CLI_BENCH_OPTIONS_H

#include "cli/launch.h"
#include "cli/sizes.h"
#include "cli/workload.h"

enum { BENCH_ALL = -1 };

typedef struct bench_options {
    const cli_operator *op;
    int ranks; /* 0 if not given */
    cli_bind bind;
    cli_sizes sizes;
    int type, reduction; /* indices into cli_types and cli_reduction_names, or BENCH_ALL */
    int root;            /* a rank, or BENCH_ALL */
    int warmups, iterations;
    const char *algorithm; /* NULL if not given */
    cli_memory memory;
    bool json;
} bench_options;

/* Ends the program after --help or a bad argument. */
bench_options bench_parse_options(int argc, char **argv);

#endif
