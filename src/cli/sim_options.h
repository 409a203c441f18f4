/* sim_options.h - the command line of tutti sim. */
#ifndef TUTTI_CLI_SIM_OPTIONS_H
#define TUTTI_CLI_SIM_OPTIONS_H

#include "cli/study.h"
#include "cli/types.h"

typedef struct sim_options {
    tutti_operator op;
    cli_study study; /* not yet open */
    size_t min_bytes, max_bytes;
    size_t step_bytes; /* if 0, sizes grow by the factor */
    int step_factor;
    const cli_type *type;
    const char *root;  /* whose bounds depend on the cluster */
    const char *trace; /* or NULL */
    bool in_place, can_lend, json;
} sim_options;

/* Ends the program after --help or a bad argument. */
sim_options sim_parse_options(int argc, char **argv);

static inline size_t sim_next_size(const sim_options *options, size_t bytes)
{
    return options->step_bytes ? bytes + options->step_bytes : bytes * options->step_factor;
}

#endif
